"""A shaft: its speed, what drives it, and the parts on it."""

from collections.abc import Iterator
from functools import cached_property
from typing import Annotated, Any

from pydantic import AfterValidator, Field, create_model

from faultlens.errors import refusal
from faultlens.plant.part import Block, Part, Size
from faultlens.plant.parts import PARTS

_KEYS: dict[str, Any] = {
    key: (Annotated[field.annotation, *field.metadata, Field()] | None, None)
    for kind in PARTS
    for key, field in kind.model_fields.items()
}
_WithPartKeys: Any = create_model("WithPartKeys", __base__=Block, **_KEYS)


def _rising(speeds_rpm: tuple[float, float]) -> tuple[float, float]:
    if speeds_rpm[0] >= speeds_rpm[1]:
        raise refusal("The lowest speed is not below the highest", "Give the lowest speed first")
    return speeds_rpm


class Shaft(_WithPartKeys):
    """With `driven_by` and no part that changes the speed, a coupling joins it to that shaft."""

    rpm: Size | None = None
    rpm_range: Annotated[tuple[Size, Size], AfterValidator(_rising)] | None = None
    driven_by: str | None = None

    @cached_property
    def parts(self) -> list[Part]:
        stated = [(kind, self._stated(kind)) for kind in PARTS]
        return [kind(**keys) for kind, keys in stated if keys and not _lacking(kind, keys)]

    @property
    def speed_ratio(self) -> float:
        return next(filter(None, (part.speed_ratio() for part in self.parts)), 1.0)

    def mistakes(self) -> Iterator[tuple[str, str]]:
        for kind in PARTS:
            if (keys := self._stated(kind)) and (lacking := _lacking(kind, keys)):
                yield f"It has {', '.join(keys)}, but no {lacking[0]}", "Add it"
        drives = [next(iter(type(part).model_fields)) for part in self.parts if part.speed_ratio()]
        if len(drives) > 1:
            yield f"It has both {' and '.join(drives)}", "Keep one. A second stage needs a shaft of its own"
        if drives and not self.driven_by:
            yield f"It has {drives[0]}, but nothing drives it", "Name the driving shaft under driven_by"
        for part in self.parts:
            yield from part.mistakes()

    def _stated(self, kind: type[Part]) -> dict[str, Any]:
        return {key: value for key in kind.model_fields if (value := getattr(self, key)) is not None}


def _lacking(kind: type[Part], keys: dict[str, Any]) -> list[str]:
    return [key for key, field in kind.model_fields.items() if field.is_required() and key not in keys]
