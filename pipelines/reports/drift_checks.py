"""Drift checks in a workspace, each kept as a page with a small JSON file beside it."""

import json
import uuid
from dataclasses import asdict, dataclass, field
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any

from faultlens.drift.settings import DriftSettings
from faultlens.errors import InputError
from faultlens.messages import note
from pipelines.registry import Version
from pipelines.workspace import Workspace
from pipelines.workspace.atomic import write_atomically
from pipelines.workspace.params import load_params

if TYPE_CHECKING:
    import pandas as pd

    from pipelines.tables.entry import Entry


@dataclass(frozen=True)
class DriftReport:
    """`conditions` and `features` name those that moved. `causes` has the words for each kind.

    `assets` names the assets that show each kind of finding. Reports of release 0.1.0 lack it.
    """

    status: str
    conditions: list[str]
    features: list[str]
    report: Path
    summary: str
    causes: dict[str, str]
    actions: list[str]
    notes: list[str]
    time: str
    model_version: str
    assets: dict[str, list[str]] = field(default_factory=dict)

    @property
    def id(self) -> str:
        return self.report.stem

    def to_dict(self) -> dict[str, Any]:
        return asdict(self) | {"report": str(self.report)}


def check_drift(
    workspace: Workspace, version: Version, table: "pd.DataFrame", source: str = "The service's log"
) -> DriftReport:
    """Compares a feature table of new data with what `version` was trained on, and writes the report."""
    from faultlens.drift import wording
    from faultlens.drift.assessment import assess_drift
    from pipelines.reports.drift import write_drift_page

    # A deployed bento has a folder for its reports, but no parameters.
    settings = load_params(workspace).drift if workspace.params_file.is_file() else DriftSettings()
    drift = assess_drift(version.model, version.reference(), table, settings)

    now = datetime.now(UTC)
    folder = _folder(workspace, version.name)
    report = DriftReport(
        status=drift.status,
        conditions=[each.name for each in drift.moved_conditions],
        features=[each.name for each in drift.moved_features],
        report=folder / f"{now:%Y%m%d-%H%M%S-%f}-{uuid.uuid4().hex[:4]}.html",
        summary=wording.summary(drift),
        causes={cause.kind: f"{cause.title}. {cause.evidence}" for cause in wording.causes(drift)},
        actions=wording.actions(drift),
        notes=drift.notes,
        time=now.isoformat(timespec="seconds"),
        model_version=version.id,
        assets={str(reason): names for reason, names in drift.assets.items()},
    )
    write_drift_page(report.report, drift, version, settings, report.time, source)
    # Written last, so that a listed report has its page, and without a path, so that the workspace can move.
    saved = {key: value for key, value in asdict(report).items() if key != "report"}
    write_atomically(report.report.with_suffix(".json"), json.dumps(saved, indent=1).encode())
    for old in list_drift_reports(workspace, version.name)[settings.keep_reports :]:
        old.report.with_suffix(".json").unlink(missing_ok=True)
        old.report.unlink(missing_ok=True)
    return report


def list_drift_reports(workspace: Workspace, name: str) -> list[DriftReport]:
    """Newest first."""
    reports = []
    for file in sorted(_folder(workspace, name).glob("[0-9]*.json"), reverse=True):
        try:
            reports.append(DriftReport(**json.loads(file.read_bytes()), report=file.with_suffix(".html")))
        except (OSError, ValueError, TypeError):
            note(f"{file}: This drift report cannot be read, and is left out.")
    return [each for each in reports if each.report.is_file()]


def new_features(version: Version, entries: "list[Entry]") -> "pd.DataFrame":
    """All features of training where the recordings allow it, and otherwise the model's own families."""
    from pipelines.stages.features import feature_table

    model, recipe = version.model, version.model.signal_recipe()
    try:
        return feature_table(entries, recipe, None)
    except InputError:
        return feature_table(entries, recipe.giving(model.watched), None)


def _folder(workspace: Workspace, name: str) -> Path:
    return workspace.reports(name) / "drift"
