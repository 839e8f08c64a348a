"""How hard the impacts in a signal are."""

import numpy as np
from scipy import fft

from faultlens.signals.arrays import in_blocks, middle
from faultlens.signals.recording import Channel

# Impacts are read from this frequency up, or from their own band if that is lower. Below lie the tones.
RINGING_HZ = 2000
STRETCH_REVOLUTIONS = 3
MOST_SAMPLES = 2**18


def impact_peak(channel: Channel, band_hz: float, rpm: float) -> float:
    """What the signal reaches in most stretches of a few revolutions. One knock does not count."""
    length = fft.prev_fast_len(min(len(channel.samples), MOST_SAMPLES), real=True)
    spectrum = fft.rfft(channel.samples[:length])
    spectrum[: int(min(band_hz, RINGING_HZ) * length / channel.rate_hz) + 1] = 0
    stretches = in_blocks(
        np.abs(fft.irfft(spectrum, length)), int(STRETCH_REVOLUTIONS * 60 / rpm * channel.rate_hz)
    )
    return float(middle(stretches.max(axis=1)))
