"""The real recordings whose bearings' state is known, and the ways in which a plant might have taken them."""

import zlib
from collections.abc import Iterator
from dataclasses import dataclass, replace
from fractions import Fraction

import numpy as np
from scipy.signal import resample_poly

from benchmarks.measure import real_data
from faultlens.bearings import CATALOGUE, from_geometry
from faultlens.designations import estimated_orders
from faultlens.plant import PointFacts
from faultlens.signals.angle import Rotation, at_steady_speed
from faultlens.signals.recording import Channel, Recording
from faultlens.weighing.candidates import PARTS
from pipelines.datasets.cwru import cwru_files
from pipelines.tables.inputs import read_recordings

RIGS = ("cwru", "paderborn", "hit-sm", "adi-cbm", "ims", "vbl", "axle", "mfs", "cavitation")
RISE = 0.4
# The damage starts at about snapshot 530, and the rig has stopped in the last ones.
IMS_SOUND, IMS_DAMAGED = range(0, 500, 10), range(700, 980, 22)
# Neither set states its bearing. That of `vbl` is thought to be a 6201; `axle`'s orders were read from it.
GEOMETRIES = {"vbl": from_geometry(7, 5.95, 22), "axle": from_geometry(20, 0.14, 1)}
# Model-labelled: these plainly show the outer race. The state of the others is not known.
AXLE_OUTER = ("H.wav", "K.wav", "M.wav")
# By outer-race order. The bearings of `mfs` and `adi-cbm` have the orders of a 6203, and are given its name.
NAMES = {CATALOGUE["6205"].bpfo: "6205", CATALOGUE["6203"].bpfo: "6203"}


@dataclass(frozen=True, eq=False)
class Case:
    """`parts` are the damaged ones: none for a sound bearing, and `bearing` if the part is not known."""

    rig: str
    source: str
    parts: frozenset[str]
    recording: Recording


def cases(rigs: tuple[str, ...] = RIGS) -> Iterator[Case]:
    for rig in rigs:
        yield from _cwru() if rig == "cwru" else _listed(rig)


def _cwru() -> Iterator[Case]:
    for record in cwru_files():
        # The largest faults are in another maker's bearing, whose orders are not published. Its ball faults
        # lie at the order of the 6205, but its inner-race faults show no line at all there.
        if record.diameter_mil == 28 and record.label == "inner":
            continue
        for sensor in [record.fault_end] if record.fault_end else ["DE", "FE"]:
            recording = record.entry(real_data() / "cwru", sensor).read()
            recording = replace(recording, bearing=recording.bearing or CATALOGUE["6205"])
            yield Case("cwru", record.file, frozenset({record.label} & set(PARTS)), recording)


def _listed(rig: str) -> Iterator[Case]:
    for entry in read_recordings(real_data() / rig / "manifest.csv"):
        label = entry.label or ""
        if rig == "ims":
            if (number := int(entry.source.removesuffix(".wav"))) not in (*IMS_SOUND, *IMS_DAMAGED):
                continue
            label = "outer" if number in IMS_DAMAGED else ""
        elif rig == "axle":
            if entry.source not in AXLE_OUTER:
                continue
            label = "outer"
        recording = entry.read()
        recording = replace(recording, bearing=recording.bearing or GEOMETRIES.get(rig))
        yield Case(rig, entry.source, frozenset(label.split("+")) & {*PARTS, "bearing"}, recording)


def as_stated(case: Case) -> Recording:
    return case.recording


def without_geometry(case: Case) -> Recording:
    return replace(case.recording, bearing=None)


def by_name(case: Case) -> Recording:
    """Estimated, though the catalogue has these two bearings."""
    return replace(case.recording, bearing=estimated_orders(name_of(case)))


def name_of(case: Case) -> str | None:
    return next(
        (name for bpfo, name in NAMES.items() if abs(case.recording.bearing.bpfo / bpfo - 1) < 0.01), None
    )


def cut(case: Case, samples: int, rate_hz: int) -> Recording:
    """As a data collector would have taken it, from the start."""
    (channel,) = case.recording.channels
    ratio = Fraction(rate_hz, round(channel.rate_hz))
    slow = resample_poly(channel.samples - channel.samples.mean(), ratio.numerator, ratio.denominator)
    return replace(
        case.recording, channels=(replace(channel, samples=slow[200 : 200 + samples], rate_hz=rate_hz),)
    )


def at_wrong_speed(case: Case, factor: float) -> Recording:
    return replace(case.recording, rpm=factor * case.recording.rpm)


def in_a_range(case: Case) -> Recording:
    """Only a range of a factor of two is stated. The true speed lies at a random place in it."""
    lowest = case.recording.rpm / 2 ** np.random.default_rng(zlib.crc32(case.source.encode())).random()
    return replace(case.recording, rpm=None, facts=PointFacts(rpm_range=(lowest, 2 * lowest)))


def on_a_ramp(case: Case) -> Recording:
    """Played ever faster, at the same mean speed, with a speed channel."""
    (channel,) = case.recording.channels
    share = np.linspace(0, 1, 2001)
    played = (share + RISE * share**2 / 2) / (1 + RISE / 2)
    replayed = at_steady_speed(channel, Rotation(played * channel.duration_s, share))
    speeds_rpm = case.recording.rpm * (1 + RISE * share[1:]) / (1 + RISE / 2)
    speed = Channel(speeds_rpm, len(speeds_rpm) / channel.duration_s, "speed", unit="rpm")
    return replace(case.recording, channels=(replayed, speed), rpm=None)


def on_a_ramp_unmeasured(case: Case) -> Recording:
    return replace(case.recording, channels=on_a_ramp(case).channels[:1])
