"""The fast discrete orthonormal Stockwell transform (DOST) of real signals.

The spectrum is cut into octaves, and each octave is taken back to time by an inverse FFT of its own width.
The octave of bins w to 2w - 1 thus gives w coefficients, evenly spaced in time, stored at those indices.
"""

import numpy as np
from numpy import fft

from faultlens.errors import refusal


def dost(signals: np.ndarray) -> np.ndarray:
    """Take the discrete orthonormal Stockwell transform of real signals.

    Parameters
    ----------
    signals : numpy.ndarray
        Real samples along the last axis. Their number N must be a power of two.

    Returns
    -------
    numpy.ndarray
        N complex coefficients for each signal. Index 0 stands for the mean, and N/2 for the Nyquist
        frequency. Indices w to 2w - 1 hold the octave of those frequency bins, at w moments in time order.
        The second half mirrors the first, as in an FFT.

    Examples
    --------
    >>> signal = np.random.default_rng(0).standard_normal(64)
    >>> coefficients = dost(signal)
    >>> np.allclose(np.sum(np.abs(coefficients) ** 2), np.sum(signal**2))
    True
    >>> np.allclose(inverse_dost(coefficients), signal)
    True
    """
    half = one_sided_dost(signals)
    return np.concatenate([half, half[..., -2:0:-1].conj()], axis=-1)


def one_sided_dost(signals: np.ndarray) -> np.ndarray:
    """The first N/2 + 1 coefficients, which determine the others."""
    if np.iscomplexobj(signals):
        raise refusal("The signal is complex", "Transform its real and imaginary parts separately")
    bands = _octaves(np.shape(signals)[-1])
    coefficients = fft.rfft(signals, norm="ortho")
    for band in bands:
        fft.ifft(coefficients[..., band], norm="ortho", out=coefficients[..., band])
    return coefficients


def inverse_dost(coefficients: np.ndarray) -> np.ndarray:
    """Take Stockwell coefficients back to the signals that they came from.

    Parameters
    ----------
    coefficients : numpy.ndarray
        As `dost` gives them, along the last axis.

    Returns
    -------
    numpy.ndarray
        The real signals, in the same shape.
    """
    length = coefficients.shape[-1]
    spectrum = coefficients[..., : length // 2 + 1].astype(complex)
    for band in _octaves(length):
        spectrum[..., band] = fft.fft(spectrum[..., band], norm="ortho")
    return fft.irfft(spectrum, length, norm="ortho")


def _octaves(length: int) -> list[slice]:
    """The bands of more than one bin."""
    if length < 2 or length & (length - 1):
        raise refusal(
            f"The Stockwell transform needs a power of two of samples, from 2 up, and got {length}",
            "Cut the signal into frames of such a length",
        )
    return [slice(2**octave, 2 ** (octave + 1)) for octave in range(1, length.bit_length() - 2)]
