"""Universal File Format: the time responses among its data sets 58 and 58b, in the units of its set 164."""

import math
import re
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

# pyuff's own way through a file misses padded lines, and cuts wide numbers at the standard width.
from pyuff.datasets.dataset_58 import _extract58
from pyuff.datasets.dataset_164 import _extract164

from faultlens.errors import refusal
from faultlens.io import limits
from faultlens.io.spectrum import spectrum_refusal
from faultlens.io.trace import Trace, gather, rate_from_interval, truncation_refusal
from faultlens.io.variables import variable_traces
from faultlens.names import tidy
from faultlens.units import LENGTHS, conversion_factor, known_unit, unit_name

# The -1 after binary data is not on a line of its own.
DATA_SET = re.compile(rb"^    -1 *\r?\n *(\d+)(b.*?|.*?\n)    -1 *\r?$", re.MULTILINE | re.DOTALL)
HEADER_LINES = 13
GENERAL, TIME_RESPONSE = 0, 1
FREQUENCY_AXIS = 18
COMPLEX = (5, 6)
# Displacement, velocity and acceleration.
PER_TIME = {8: "", 11: "/s", 12: "/s2"}


def traces(path: Path) -> list[Trace]:
    limits.within(path.stat().st_size, limits.WHOLE_FILE_BYTES["uff"], "bytes for UFF")
    content = path.read_bytes().removeprefix(b"\xef\xbb\xbf").rstrip(b" \r\n\0\x1a")
    found: list[Trace] = []
    end, per_metre, has_spectra = 0, None, False
    for data_set in DATA_SET.finditer(content):
        block, end = content[data_set.start() : data_set.end(2)], data_set.end()
        if data_set[1] == b"164":
            per_metre = _extract164(block.decode(errors="replace"))["length"]
        elif data_set[1] == b"58":
            if _is_waveform(header := _header(block)):
                found.append(_trace(block, header, len(found) + 1, per_metre))
                limits.within(len(found), limits.CHANNELS_PER_FILE, "channels")
            else:
                has_spectra = True
    if b"    -1" in content[end:]:
        raise truncation_refusal("its last data set does not end with -1")
    if has_spectra and not found:
        raise spectrum_refusal("It holds functions of frequency and no time response")
    return found


def _trace(block: bytes, header: dict[str, Any], number: int, per_metre: float | None) -> Trace:
    time_unit = known_unit(header["abscissa_axis_units_lab"]) or "s"
    is_even = bool(header["abscissa_spacing"])

    @cache
    def columns() -> np.ndarray:
        """The samples, after their times if those are uneven."""
        if header["binary"]:
            record = _extract58(block)
            values = record["data"] if is_even else np.column_stack([record["x"], record["data"]]).ravel()
        else:
            values = _numbers(block.split(b"\n", HEADER_LINES)[-1])
        width = 1 if is_even else 2
        announced = width * header["num_pts"]
        # Zeros fill up the last line.
        if len(values) < announced or values[announced:].any():
            raise refusal(
                f"It holds {len(values) // width} samples where its header announces {header['num_pts']}",
                "Export or copy it again",
            )
        return values[:announced].reshape(-1, width).T

    def rate_hz() -> float | None:
        if is_even:
            return rate_from_interval(header["abscissa_inc"] * (conversion_factor(time_unit, "s") or 1))
        return variable_traces({f"time ({time_unit})": columns()[0], "x": columns()[1]})[-1].rate_hz()

    names = (tidy(header[field]) for field in ("rsp_ent_name", "id1"))
    name = next((name for name in names if name.lower() not in ("", "none")), str(number))
    unit, other = _units(header, per_metre)
    return Trace(
        name, lambda: gather([columns()[-1]], header["num_pts"]), rate_hz, number, unit, other_unit=other
    )


def _header(block: bytes) -> dict[str, Any]:
    lines = block.split(b"\n", HEADER_LINES)[:HEADER_LINES]
    kind, count, spacing, _, step, *_ = _numbers(lines[8])
    lines[8] = b"%10d%10d%10d%13d%13d%13d" % (kind, count, spacing, 0, 0, 0)
    return _extract58(b"\n".join(lines), header_only=True) | {"abscissa_inc": float(step)}


def _numbers(text: bytes) -> np.ndarray:
    """Reads numbers of any width. One that fills its field has no space before the next."""
    text = text.replace(b"D", b"E").replace(b"d", b"e")
    return np.array(re.sub(rb"[Ee][-+]\d+?(?=\d\.)|\d(?=[-+])", rb"\g<0> ", text).split(), float)


def _is_waveform(header: dict[str, Any]) -> bool:
    in_hertz = conversion_factor(header["abscissa_axis_units_lab"], "Hz")
    is_spectrum = in_hertz or header["abscissa_spec_data_type"] == FREQUENCY_AXIS
    return header["func_type"] in (GENERAL, TIME_RESPONSE) and not (
        is_spectrum or header["ord_data_type"] in COMPLEX
    )


def _units(header: dict[str, Any], per_metre: float | None) -> tuple[str | None, str | None]:
    """The axis's own, and that of set 164 if it contradicts. Many programs write SI there unasked."""
    label, per_time = (
        unit_name(header["ordinate_axis_units_lab"]),
        PER_TIME.get(header["ordinate_spec_data_type"]),
    )
    if not per_metre or per_time is None:
        return label, None
    lengths = (unit for unit, size in LENGTHS.items() if math.isclose(size * per_metre, 1, rel_tol=1e-4))
    of_file = next(lengths, f"{1 / per_metre:g} m") + per_time
    contradicts = label and per_metre != 1 and conversion_factor(label, of_file) not in (None, 1)
    return label or of_file, of_file if contradicts else None
