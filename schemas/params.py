"""The contract of params.yaml."""

import re
from dataclasses import asdict
from typing import Annotated, Any, Literal

from pydantic import (
    AfterValidator,
    BaseModel,
    ConfigDict,
    Field,
    HttpUrl,
    PositiveFloat,
    PositiveInt,
    model_validator,
)

from faultlens.drift.settings import DriftSettings
from faultlens.errors import refusal
from faultlens.features.settings import FeatureSettings
from faultlens.studies.settings import StudySettings
from faultlens.training.settings import SearchSettings
from schemas.service import ServiceSettings

FORMAT = 1
# These have folders of their own under reports/.
RESERVED_NAMES = ("studies", "inspect", "monitor")


def check_name(name: str) -> str:
    """A data set's name goes into paths, DVC's commands and URLs, so it is held to what is safe in all."""
    if not re.fullmatch(r"[A-Za-z0-9]([A-Za-z0-9_-]{0,48}[A-Za-z0-9])?", name):
        raise refusal(
            f"{name!r} cannot name a data set",
            "Use at most 50 of a-z, A-Z, 0-9, - and _, with a letter or digit at both ends",
        )
    if name.lower() in RESERVED_NAMES:
        raise refusal(f"The name {name!r} is taken by a folder of reports", "Choose another")
    return name


Name = Annotated[str, AfterValidator(check_name)]


class Block(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False, coerce_numbers_to_str=True)


class RigOptions(Block):
    """What is not set keeps the rig's own default."""

    assets_per_class: PositiveInt | None = None
    rate_hz: Annotated[float, Field(ge=1000)] | None = None
    speeds_rpm: tuple[PositiveFloat, ...] | None = None
    revolutions: Annotated[float, Field(ge=1)] | None = None
    loads: tuple[PositiveFloat, ...] | None = None
    rpm: PositiveFloat | None = None
    duration_s: Annotated[float, Field(ge=0.1)] | None = None


class Simulation(Block):
    rig: Literal["bearing", "bldc"]
    seed: int = Field(default=0, ge=0)
    options: RigOptions = RigOptions()


class DatasetSettings(Block):
    # Required, because DVC cannot depend on a key that is absent.
    channels: Annotated[tuple[str, ...], Field(min_length=1)] | None
    binary: bool = False
    healthy: str | None = None
    search: dict[str, Any] = {}


class Gate(Block):
    margin: float = Field(default=0.02, ge=0, le=1)
    chance_errors: float = Field(default=1.0, ge=0)


class Schedule(Block):
    timezone: str = "UTC"
    retrain: str | None = "0 2 * * 0"
    drift: str | None = "0 6 * * *"
    drift_days: float = Field(default=7, gt=0, le=36500)
    monitor: str | None = "0 * * * *"
    monitor_manifests: tuple[str, ...] = ()
    webhook: HttpUrl | None = None
    notify: tuple[Annotated[str, Field(pattern=r"^\w+://")], ...] = ()


class HistorySettings(Block):
    keep_signals_mb: float = Field(default=20_000, ge=0)


class Dask(Block):
    address: str | None = None


class Params(Block):
    format: Literal[1]
    plugins: tuple[str, ...] = ()
    simulation: dict[Name, Simulation]
    datasets: dict[Name, DatasetSettings]
    features: FeatureSettings
    search: SearchSettings
    gate: Gate = Gate()
    drift: DriftSettings = DriftSettings()
    service: ServiceSettings = ServiceSettings()
    history: HistorySettings = HistorySettings()
    schedule: Schedule = Schedule()
    dask: Dask = Dask()
    studies: StudySettings = StudySettings()

    def default_names(self) -> list[str]:
        """The user's own data sets, or without any the simulated ones."""
        return [name for name in self.datasets if name not in self.simulation] or list(self.simulation)

    def search_for(self, name: str) -> SearchSettings:
        """`search` with what the data set overrides."""
        dataset = self.datasets[name]
        own: dict[str, Any] = {"binary": True} if dataset.binary else {}
        if dataset.healthy is not None:
            own["healthy"] = dataset.healthy
        return _Override.model_validate({"search": asdict(self.search) | dataset.search | own}).search

    @model_validator(mode="after")
    def _names_differ_beyond_case(self) -> "Params":
        seen: dict[str, str] = {}
        for name in self.simulation | self.datasets:
            if (twin := seen.setdefault(name.lower(), name)) != name:
                raise refusal(f"The names {twin!r} and {name!r} differ only in case", "Choose another")
        return self


class _Override(Block):
    search: SearchSettings
