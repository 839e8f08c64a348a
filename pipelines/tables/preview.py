"""What a dropped file holds, and what its name suggests, for a person to check before it is stored."""

import re
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from datetime import datetime
from pathlib import Path, PurePosixPath
from typing import Any

from faultlens.errors import InputError
from faultlens.io.agreement import agreed_fields
from faultlens.io.containment import contained
from faultlens.io.fields import AXES, AXIS_WORDS, Fields
from faultlens.io.signal_file import open_traces
from faultlens.plant import Plant
from pipelines.tables.inputs import read_uploaded_manifest
from pipelines.tables.options import InputOptions
from pipelines.tables.overall import read_overall

MOST_CHANNELS = 200
# Only a date that starts with its year is certain.
DATE = re.compile(
    r"(?<!\d)((?:19|20)\d\d)([-_.]?)([01]\d)\2([0-3]\d)"
    r"(?:[T _-]?([0-2]\d)[-_.:h]?([0-5]\d)(?:[-_.:]?([0-5]\d))?)?(?!\d)"
)


def preview(path: Path, name: str, plant: Plant) -> dict[str, Any]:
    """Its `kind` is overall, manifest or signal. No file that a manifest names is opened."""
    if (values := read_overall(path, name, InputOptions(), plant)) is not None:
        return {"kind": "overall", "rows": len(values), "assets": len({each.fields.asset for each in values})}
    if (entries := read_uploaded_manifest(path, name, plant)) is not None:
        recordings = [
            [{"file": each.name, **each.fields.stated()} for each in entry.channels] for entry in entries
        ]
        return {"kind": "manifest", "recordings": recordings}
    return {"kind": "signal", "channels": contained(path, name, _channels, name)}


def _channels(path: Path, name: str) -> list[dict[str, Any]]:
    """`channel` is what chooses it. The rest is what the file states."""
    channels = []
    for trace in open_traces(path, name)[:MOST_CHANNELS]:
        stated = Fields(unit=trace.unit)
        with suppress(InputError):  # storing it will say what is wrong
            stated = agreed_fields(trace, Fields())
        chooses = f"{trace.sheet}!" * bool(trace.sheet) + str(trace.number or trace.name)
        channels.append(
            {"channel": chooses, "name": trace.name, "axis": _axis(_words(trace.name)), **stated.stated()}
        )
    return channels


def suggested_by(name: str, points: Mapping[str, Sequence[str]]) -> dict[str, str | None]:
    """`name` may have folders, and `points` has those of each known asset. What is unclear is None."""
    text, time = str(PurePosixPath(name).with_suffix("")) if PurePosixPath(name).name else "", None
    if date := DATE.search(text):
        with suppress(ValueError):
            time = datetime(*(int(date[at] or 0) for at in (1, 3, 4, 5, 6, 7))).isoformat()  # type: ignore[arg-type]
            text = text.replace(date[0], " ")
    asset, rest = _named(_words(text), points)
    own = points.get(asset or "", ())
    point, rest = _named(rest, own)
    if asset and _names_a_sister(text, asset, point):
        asset, point, own = None, None, ()
    return {
        "asset": asset,
        "point": point or (own[0] if len(own) == 1 else None),
        "axis": _axis(rest),
        "time": time,
    }


def _names_a_sister(text: str, asset: str, point: str | None) -> bool:
    """Whether the words name a similar machine: `P-101B` and `P-101-2` are not `P-101`."""
    between = r"[\W_]*"
    after = re.search(between.join(map(re.escape, _words(asset))) + r"(?!\d)(.*)", text.casefold(), re.DOTALL)
    rest, own = after[1] if after else "", _words(point or "")
    if own and _words(rest)[: len(own)] == own:
        return False
    is_axis = _words(rest)[:1] != ["a"] and _axis(_words(rest)[:1])
    return bool(
        re.match(r"[^\W_]", rest) or (re.match(rf"{between}(\d\d?|[a-z])(?![^\W_])", rest) and not is_axis)
    )


def _words(text: str) -> list[str]:
    return re.findall(r"\d+|[^\W\d_]+", text.casefold())


def _named(words: list[str], names: Iterable[str]) -> tuple[str | None, list[str]]:
    """The longest name whose words stand in a row, and the other words. `P-1` is not in `P-101`."""
    found = [
        (len(own), name, at)
        for name in names
        for at in range(len(words))
        if (own := _words(name)) and words[at : at + len(own)] == own
    ]
    longest = [each for each in found if each[0] == max(found)[0]]
    if len({name for _, name, _ in longest}) != 1:
        return None, words
    length, name, at = longest[0]
    return name, words[:at] + words[at + length :]


def _axis(words: list[str]) -> str | None:
    axes = {AXIS_WORDS.get(word, word) for word in words} & set(AXES)
    return axes.pop() if len(axes) == 1 else None
