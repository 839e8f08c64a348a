"""Named arrays, as MAT and NumPy files hold them: long ones are channels, single values are statements."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
import pandas as pd

from faultlens.io import limits
from faultlens.io.columns import Column, column_traces
from faultlens.io.layout import HEAD_ROWS
from faultlens.io.stated import Stated, is_the_shafts, read_statements
from faultlens.io.trace import PIECE_SAMPLES, Trace

# Shorter arrays are settings, such as a date or a filter's coefficients, if the file has longer ones.
FEWEST_SAMPLES = 32


def variable_traces(variables: Mapping[str, Any]) -> list[Trace]:
    """Each value is text or an array, in memory or on disk. Names are paths such as `run.sensor.x`."""
    statements: dict[str, object] = {
        name: value for name, value in variables.items() if isinstance(value, str)
    }
    numeric = {
        name: value
        for name, value in variables.items()
        if name not in statements and value.dtype.kind in "iufc"
    }
    statements |= {name: float(np.ravel(value)[0].real) for name, value in numeric.items() if value.size == 1}
    arrays = {
        name: value
        for name, value in numeric.items()
        if value.size > 1 and sum(n > 1 for n in value.shape) <= 2
    }
    arrays = {name: value for name, value in arrays.items() if max(value.shape) >= FEWEST_SAMPLES} or arrays

    matrices = [name for name, array in arrays.items() if array.size > max(array.shape)]
    # Variables have no order, so only the columns of a file's one matrix have numbers.
    numbered = matrices if len(matrices) == 1 else list(arrays) if len(arrays) == 1 else []
    columns = [column for name, array in arrays.items() for column in _columns(name, array, name in numbered)]
    limits.within(len(columns), limits.CHANNELS_PER_FILE, "channels")
    columns.sort(key=lambda column: column.number is None)
    read = {name: read_statements([(name.rpartition(".")[2], value)]) for name, value in statements.items()}
    telling = {name: stated for name, stated in read.items() if stated != Stated()}
    return column_traces(columns, lambda name: _stated_for(name, telling))


def _columns(name: str, array: Any, numbered: bool) -> Iterator[Column]:
    length = max(array.shape)
    count = array.size // length
    limits.within(count, limits.CHANNELS_PER_FILE, "channels")
    for place in range(count):
        yield _column(
            f"{name}.{place + 1}".lstrip(".") if count > 1 or not name else name, array, place, numbered
        )


def _column(name: str, array: Any, place: int, numbered: bool) -> Column:
    length = max(array.shape)
    along = array.shape.index(length)
    step = length if type(array) is np.ndarray else PIECE_SAMPLES

    def part(start: int, stop: int) -> np.ndarray:
        index = [
            slice(start, stop) if axis == along else place if n > 1 else 0
            for axis, n in enumerate(array.shape)
        ]
        values = np.asarray(array[tuple(index)])
        return values.astype(values.dtype.newbyteorder("="), copy=False)

    def pieces() -> Iterator[pd.Series]:
        for start in range(0, length, step):
            values = part(start, start + step)
            yield pd.Series(values, index=pd.RangeIndex(start + 1, start + 1 + len(values)), copy=False)

    return Column(name, part(0, HEAD_ROWS), pieces, lambda: length, place + 1 if numbered else None)


def _nearness(name: str, channel: str) -> int:
    """How much of their start two names share, up to the end of a word or a number."""
    return max(end.end() for end in re.finditer(r"^|[\d._]", name) if channel.startswith(name[: end.end()]))


def _stated_for(channel: str, statements: Mapping[str, Stated]) -> Stated:
    """Of several statements, the nearest by name counts: `run2.fs` for `run2.x`, `X098RPM` for `X098_DE`."""

    def nearest(found: dict[str, Any]) -> dict[str, Any]:
        nearness = {name: _nearness(name, channel) for name, value in found.items() if value}
        return {name: found[name] for name, near in nearness.items() if near == max(nearness.values())}

    def only(field: str) -> Any:
        values = set(nearest({name: getattr(each, field) for name, each in statements.items()}).values())
        return values.pop() if len(values) == 1 else None

    # `motor.rpm` is the speed for `motor.x`, but not for `pump.x`.
    speeds = {
        name: rpm
        for name, stated in statements.items()
        for rpm in stated.speeds.values()
        if all(is_the_shafts(part) or part in channel.split(".") for part in name.split(".")[:-1])
    }
    return Stated(only("rate_hz"), nearest(speeds), only("unit"))
