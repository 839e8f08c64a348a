"""The lines of one channel: those of its envelopes, and its tones."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from faultlens.signals.combs import BEST_BANDS, FIRST_THREE, Scan
from faultlens.signals.envelope import Bands, Envelopes
from faultlens.signals.orders import OrderSpectra, envelope_orders, tone_orders
from faultlens.signals.spectra import Spectrum
from faultlens.units import MOTION_UNITS, conversion_factor

# Tones are read up to the mesh of a gear with so many teeth.
MOST_TEETH = 200
# Families are looked for while their second harmonic is in view, and tones up to this order.
HIGHEST_TONE = 22
# How much each harmonic counts in a scan.
ENVELOPE_WEIGHTS, TONE_WEIGHTS = np.array([4, 4, 4, 3, 3, 2]), np.array([8, 5, 4, 2, 2, 1])
# Noise stays under this multiple of its floor in 19 bins of 20.
NOISE_POWER = 3
# An accelerometer drifts below this.
DRIFT_HZ = 5


@dataclass(frozen=True, eq=False)
class ShownEnvelope:
    """The envelope spectrum in the bands (rows of low, high) that show one family best."""

    orders: np.ndarray
    height_db: np.ndarray
    bands_hz: np.ndarray


@dataclass(frozen=True, eq=False)
class Lines:
    """`envelope` has a row for each of the `bands`. It and `tones` are in orders of `rpm`.

    `velocity` has the RMS velocity of each bin of `tones`. It is in mm/s if `is_calibrated`. Otherwise its
    scale is unknown, and the signal is taken for an acceleration.
    """

    envelope: OrderSpectra
    tones: OrderSpectra
    velocity: np.ndarray
    is_calibrated: bool
    bands: Bands
    rpm: float

    @classmethod
    def of(cls, envelopes: Envelopes, spectrum: Spectrum, unit: str | None, rpm: float) -> "Lines":
        tones = tone_orders(spectrum, rpm, MOST_TEETH)
        known = [
            (factor, exponent)
            for metric, exponent in MOTION_UNITS.items()
            if (factor := conversion_factor(unit or "", metric))
        ]
        factor, exponent = known[0] if known else (1, -1)
        bins = slice(tones.power.shape[1])
        angular = 2 * np.pi * np.maximum(spectrum.frequencies_hz[bins], spectrum.resolution_hz)
        velocity = factor * angular**exponent * spectrum.amplitude[bins]
        return cls(envelope_orders(envelopes, rpm), tones, velocity, bool(known), envelopes.bands, rpm)

    def at_speed(self, rpm: float) -> "Lines":
        ratio = rpm / self.rpm
        other = replace(
            self, envelope=self.envelope.rescaled(ratio), tones=self.tones.rescaled(ratio), rpm=rpm
        )
        # What the search for the speed has worked out still holds, at the new scale.
        known = {
            name: each for name, each in vars(self).items() if isinstance(each, Scan) or name == "ringing"
        }
        vars(other).update({name: each.rescaled(ratio) for name, each in known.items()})
        return other

    @property
    def revolutions(self) -> float:
        return self.envelope.averages / self.envelope.resolution

    @cached_property
    def quietest(self) -> int:
        """The band in which the machine is heard least, and so the sensor and its cable most."""
        return int(self.bands.level_db.argmin())

    @cached_property
    def ringing(self) -> OrderSpectra:
        """The envelope without the lines that the quietest band shows about best. That leaves out spikes."""
        power, quiet = self.envelope.power, self.envelope.power[self.quietest]
        is_spike = (quiet > NOISE_POWER) & (NOISE_POWER * quiet > self.envelope.tallest.power[0])
        return replace(self.envelope, power=np.where(is_spike, np.minimum(power, 1), power))

    @cached_property
    def envelope_scan(self) -> Scan:
        return Scan.of(self.envelope.tallest, self.envelope.top_order / 2, ENVELOPE_WEIGHTS)

    @cached_property
    def ringing_scan(self) -> Scan:
        return Scan.of(self.ringing.tallest, self.envelope.top_order / 2, ENVELOPE_WEIGHTS)

    @cached_property
    def tone_scan(self) -> Scan:
        return Scan.of(self.tones, HIGHEST_TONE, TONE_WEIGHTS)

    @cached_property
    def loud_tones(self) -> np.ndarray:
        """`velocity` without its noise, which grows without bound towards 0 Hz."""
        lowest = max(1.5 * self.tones.resolution, min(DRIFT_HZ * 60 / self.rpm, 0.5))
        return self.velocity * (self.tones.power[0] > 3 * NOISE_POWER) * (self.tones.orders > lowest)

    def velocity_at(self, orders: np.ndarray) -> np.ndarray:
        return np.append(self.velocity, 0)[self.tones.bins(orders)]

    def shown(self, order: float) -> ShownEnvelope:
        heights = FIRST_THREE.heights_db(self.envelope, np.array([order]))[:-1, 0]
        bands = np.sort(np.argsort(heights)[-BEST_BANDS:])
        height_db = replace(self.envelope, power=self.envelope.power[bands]).merged().heights_db[0, :-1]
        return ShownEnvelope(self.envelope.orders, height_db, self.bands.edges_hz[bands])
