"""The drift report: a first screen for a maintenance planner, then Evidently's tests and charts."""

from pathlib import Path

from faultlens.drift import wording
from faultlens.drift.findings import Drift
from faultlens.drift.settings import DriftSettings
from faultlens.features.info import SIGNAL_UNIT
from pipelines.registry import Version
from pipelines.reports.page import write_page

MOVED_ON_FIRST_SCREEN = 6


def write_drift_page(
    path: Path,
    drift: Drift,
    version: Version,
    settings: DriftSettings,
    time: str,
    source: str,
) -> None:
    charts = None
    if drift.batches:
        from pipelines.reports.drift_charts import evidently_run  # Evidently takes seconds to import

        charts = evidently_run(drift, version.model.watched, settings).get_html_str(as_iframe=False)
    first = [
        each
        for at, each in enumerate(drift.features)
        if each.used or ((each.movement or each.finding == "differs") and at < MOVED_ON_FIRST_SCREEN)
    ]
    write_page(
        path,
        "drift.html",
        drift=drift,
        card=version.card,
        time=time,
        source=source,
        summary=wording.summary(drift),
        causes=wording.causes(drift),
        actions=wording.actions(drift),
        first=first,
        rest=[each for each in drift.features if each not in first],
        unknown_unit=SIGNAL_UNIT,
        settings=settings,
        charts=charts,
    )
