"""What can be said about a recording: the one model behind manifests, options, HTTP and the history."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any, Self

from pydantic import BaseModel, ConfigDict, StrictFloat, ValidationError, ValidationInfo, field_validator

from faultlens.errors import InputError, refusal
from faultlens.names import tidy
from faultlens.validation import problems_of

ORDERS = ("bpfo", "bpfi", "bsf", "ftf")
GEOMETRY = ("elements", "element_diameter", "pitch_diameter", "contact_angle_deg")
# The other fields describe the whole recording.
OF_A_CHANNEL = (
    "channel",
    "kind",
    "phase",
    "axis",
    "scale",
    "offset",
    "unit",
    "sample_rate_hz",
    "pulses_per_rev",
)
KINDS = ("vibration", "current", "speed")
AXES = ("h", "v", "a", "x", "y", "z")
AXIS_WORDS = {"horizontal": "h", "vertical": "v", "axial": "a"}


@dataclass(frozen=True)
class Rule:
    """pydantic applies it to one value, and pandera to a table's column."""

    holds: Callable[[Any], bool]
    expected: str
    remedy: str = "Correct it"

    def cause(self, value: object) -> str:
        shown = f"{value:g}" if isinstance(value, float) else repr(value)
        return f"{shown} is not {self.expected}"


def _between(low: float, high: float, unit: str) -> Rule:
    return Rule(lambda value: low <= value <= high, f"from {low:,} to {high:,} {unit}")


def _count(least: int, most: int, what: str) -> Rule:
    return Rule(lambda value: least <= value <= most and value == int(value), f"a count of {what}")


FINITE = Rule(math.isfinite, "a finite number")
POSITIVE = Rule(lambda value: 0 < value < math.inf, "a number above 0")
LEGIBLE = Rule(lambda text: "\ufffd" not in text, "UTF-8 text", "Save the file as CSV UTF-8 or as xlsx")

RULES = {
    "sample_rate_hz": _between(1, 100_000_000, "Hz"),
    "rpm": _between(0, 1_000_000, "rpm"),
    "supply_hz": _between(1, 100_000, "Hz"),
    "load": FINITE,
    "offset": FINITE,
    "scale": Rule(lambda value: math.isfinite(value) and value != 0, "a finite number other than 0"),
    "kind": Rule(lambda text: text in KINDS, "vibration, current or speed"),
    "phase": Rule(
        lambda text: text.isascii() and text.isalnum(), "a name of letters and digits, such as a or x"
    ),
    "axis": Rule(lambda text: text in AXES, "one of h, v, a, x, y and z"),
    "pulses_per_rev": _count(1, 100_000, "pulses"),
    "contact_angle_deg": _between(0, 90, "degrees"),
    "elements": _count(3, 1000, "rolling elements"),
    **dict.fromkeys((*ORDERS, "element_diameter", "pitch_diameter"), POSITIVE),
    **dict.fromkeys(("label", "asset", "point", "recording"), LEGIBLE),
}


def usual_spelling(field: str, text: str) -> str:
    text = tidy(text).lower() if field in ("kind", "phase", "axis") else tidy(text)
    return AXIS_WORDS.get(text, text) if field == "axis" else text


class Fields(BaseModel):
    """A manifest's row. A value is (sample - offset) x scale, in `unit`. A `time` with a zone becomes UTC."""

    model_config = ConfigDict(extra="forbid", frozen=True, coerce_numbers_to_str=True)

    # The hash of a data set follows this order, so new fields go to the end.
    label: str | None = None
    sample_rate_hz: StrictFloat | None = None
    rpm: StrictFloat | None = None
    load: StrictFloat | None = None
    asset: str | None = None
    recording: str | None = None
    time: datetime | None = None
    reset: bool | None = None
    channel: str | None = None
    kind: str | None = None
    phase: str | None = None
    scale: StrictFloat | None = None
    offset: StrictFloat | None = None
    unit: str | None = None
    supply_hz: StrictFloat | None = None
    bearing: str | None = None
    bpfo: StrictFloat | None = None
    bpfi: StrictFloat | None = None
    bsf: StrictFloat | None = None
    ftf: StrictFloat | None = None
    elements: StrictFloat | None = None
    element_diameter: StrictFloat | None = None
    pitch_diameter: StrictFloat | None = None
    contact_angle_deg: StrictFloat | None = None
    point: str | None = None
    axis: str | None = None
    pulses_per_rev: StrictFloat | None = None

    @classmethod
    def of(cls, **stated: Any) -> Self:
        """Like the constructor, but it refuses with an `InputError`."""
        try:
            return cls(**stated)
        except ValidationError as error:
            raise InputError(*problems_of(error, cls.model_fields)) from None

    def stated(self) -> dict[str, Any]:
        return {name: value for name in FIELDS if (value := getattr(self, name)) is not None}

    def changed(self, **values: Any) -> Self:
        return self.model_copy(update=values)

    @field_validator("*")
    @classmethod
    def _follows_its_rule(cls, value: Any, info: ValidationInfo) -> Any:
        name = str(info.field_name)
        if isinstance(value, str):
            value = usual_spelling(name, value) or None
        if isinstance(value, datetime):
            if not 1900 <= value.year < 9999:
                raise refusal(f"The year {value.year} is not possible for a recording", "Correct it")
            value = value.astimezone(UTC).replace(tzinfo=None) if value.tzinfo else value
        if value is not None and name in RULES and not RULES[name].holds(value):
            raise refusal(RULES[name].cause(value), RULES[name].remedy)
        return value


FIELDS = tuple(Fields.model_fields)
NUMBERS = tuple(name for name, field in Fields.model_fields.items() if field.annotation == StrictFloat | None)
