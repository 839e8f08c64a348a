"""A model version: a folder of JSON and Parquet that needs nothing outside itself."""

import hashlib
import io
import json
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from faultlens.errors import InputError, refusal
from faultlens.plugins import Plugin, remember
from faultlens.tables import HEALTHY_LABELS
from pipelines.workspace.formats import NewerFormat, check_format
from pipelines.workspace.pointers import is_whole

if TYPE_CHECKING:
    import pandas as pd

    from faultlens.diagnosis.model import Model

FORMAT = 1
CARD, MODEL, REFERENCE, CHECKSUMS = "card.json", "model.json", "reference.parquet", "checksums.json"
REPORT, PLUGINS = "report.html", "plugins.json"
# From the strictest.
UNIT_WORDS = {
    "asset": "by asset",
    "condition": "by condition",
    "recording": "by recording",
    "time": "by stretches of time",
    "window": "shuffled",
}


@dataclass(frozen=True)
class Card:
    """What a version is and how far to trust it, in JSON's own types.

    `scores` has, for each split, None or its `balanced_accuracy`, `standard_error`, `groups` and `units`;
    `headline` names the strictest. `conditions` has the values that each operating column took in training.
    `lineage` is empty for a version of release 0.1.0.
    """

    name: str
    version: str
    created: str
    ranker: str
    classifier: str
    features: list[str]
    classes: list[str]
    headline: str
    scores: dict[str, dict[str, Any] | None]
    conditions: dict[str, list[float | str]]
    recordings: int | None
    windows: int
    simulated: bool
    credit: str
    search: dict[str, Any]
    hashes: dict[str, str]
    lineage: dict[str, Any] = field(default_factory=dict)

    @property
    def score(self) -> dict[str, Any]:
        """The headline's entry of `scores`."""
        return self.scores[self.headline] or {}

    @property
    def summary(self) -> str:
        """Such as `0.83 ± 0.05 by asset (simulated)`."""
        figure = "{balanced_accuracy:.2f} ± {standard_error:.2f}".format(**self.score)
        return f"{figure} {split_in_words(self.score['units'])}{' (simulated)' if self.simulated else ''}"

    def score_table(self) -> list[list[str]]:
        """A header, and a row for each split that the data allows."""
        measure = "Balanced accuracy (simulated)" if self.simulated else "Balanced accuracy"
        return [["Split", measure, "Standard error", "Groups"]] + [
            [
                split_in_words(score["units"]),
                f"{score['balanced_accuracy']:.3f}",
                f"{score['standard_error']:.3f}",
                str(score["groups"]),
            ]
            for score in self.scores.values()
            if score
        ]


@dataclass(frozen=True)
class Version:
    """Files are read when first needed, and each is checked against its checksum."""

    folder: Path

    @property
    def name(self) -> str:
        return self.card.name

    @property
    def id(self) -> str:
        return self.card.version

    @cached_property
    def card(self) -> Card:
        return Card(**json.loads(self._read(CARD)))

    @cached_property
    def model(self) -> "Model":
        from faultlens.diagnosis.model import Model

        self.plugins()  # its recipe may name their families
        return Model.from_dict(json.loads(self._read(MODEL)))

    def plugins(self) -> list[Plugin]:
        """The workspace's plugins, as they were when it was trained."""
        stored = json.loads(self._read(PLUGINS)) if (self.folder / PLUGINS).exists() else []
        return [remember(**each) for each in stored]

    @cached_property
    def healthy(self) -> str | None:
        """The healthy class; None if it has none, or if nobody has said which it is."""
        named = self.card.search.get("healthy")
        names = [named.casefold()] if named else HEALTHY_LABELS
        return next((label for label in self.card.classes if label.casefold() in names), None)

    def reference(self) -> "pd.DataFrame":
        """The feature table that it was trained on."""
        import pandas as pd

        return pd.read_parquet(io.BytesIO(self._read(REFERENCE)))

    def report(self) -> str | None:
        return self._read(REPORT).decode() if (self.folder / REPORT).exists() else None

    @property
    def has_pointer(self) -> bool:
        return is_whole(self.folder.with_suffix(".dvc"))

    def verify(self) -> None:
        for file in (CARD, MODEL, REFERENCE):
            self._read(file)

    def _read(self, file: str) -> bytes:
        try:
            checksums = json.loads((self.folder / CHECKSUMS).read_bytes())
            check_format(checksums["format"], FORMAT, self.folder)
            expected = checksums["sha256"][file]
        except NewerFormat:
            raise
        except (OSError, ValueError, LookupError, TypeError):
            raise self._damaged(CHECKSUMS) from None
        if not (self.folder / file).is_file():
            raise self._damaged(file)
        content = (self.folder / file).read_bytes()
        if sha256(content) != expected:
            raise self._damaged(file)
        return content

    def _damaged(self, file: str) -> InputError:
        if not self.folder.exists() and self.has_pointer:
            return refusal("This version is not here yet", "Get it with `dvc pull`", file=self.folder)
        return refusal(
            "This model file is damaged or missing",
            "Use `dvc checkout --force`, `faultlens models rollback`, or `faultlens run` again",
            file=self.folder / file,
        )


def split_in_words(units: Mapping[str, str]) -> str:
    """By what the classes were really split, which for some may be less strict than the split's name."""
    counts = Counter(units.values())
    strictest, *others = (unit for unit in UNIT_WORDS if unit in counts)
    exceptions = (f", {counts[unit]} of {len(units)} classes {UNIT_WORDS[unit]}" for unit in others)
    return UNIT_WORDS[strictest] + "".join(exceptions)


def sha256(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def with_checksums(files: Mapping[str, bytes]) -> dict[str, bytes]:
    checksums = {"format": FORMAT, "sha256": {file: sha256(content) for file, content in files.items()}}
    return {**files, CHECKSUMS: json.dumps(checksums, indent=1).encode()}
