import json
import shutil
from dataclasses import replace
from types import SimpleNamespace

import pandas as pd
import pytest
from playwright.sync_api import sync_playwright

from faultlens.drift.assessment import assess_drift
from faultlens.drift.settings import DriftSettings
from faultlens.training import SearchSettings, train
from pipelines.reports.drift_checks import check_drift, list_drift_reports
from pipelines.workspace import Workspace
from pipelines.workspace.init import init_workspace

MARKUP = '</script><img src=x onerror="window.injected=1">'
pytestmark = pytest.mark.slow


@pytest.fixture
def page():
    chromium = shutil.which("chromium") or shutil.which("chromium-browser") or pytest.skip("needs Chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium).new_page()


def version_of(table):
    model = train(table, SearchSettings(rankers=("forward",), classifiers=("logistic",), max_features=1))
    card = SimpleNamespace(name="pump", version="v0001", simulated=False)
    return SimpleNamespace(name="pump", id="v0001", card=card, model=model, reference=table.copy)


def test_the_page_keeps_names_as_text(tmp_path, pump_table, page):
    awkward = {
        MARKUP: 1.0,
        MARKUP.replace("<", ">"): 1e15,
        "nearly constant": lambda table: 1 + 1e-15 * (table.index % 2),
        "count": lambda table: pd.array(table.index % 7, dtype="Int64"),
        "condition:mode": MARKUP,
    }
    table = pump_table(labels=("healthy", MARKUP)).assign(**awkward)
    new = table.assign(noise=table["noise"] + 50, **{"condition:mode": MARKUP + "!"})
    report = check_drift(Workspace(tmp_path), version_of(table), new, MARKUP)
    assert (report.status, report.conditions, report.features) == ("drift", ["mode"], ["noise"])

    requests = []
    page.on("request", lambda request: requests.append(request.url))
    page.goto(report.report.as_uri())
    charts = page.frames[1]
    charts.get_by_text("noise, p =").wait_for()
    assert MARKUP in page.inner_text(".banner")
    assert not any(frame.evaluate("window.injected") for frame in page.frames)
    assert not [url for url in requests if not url.startswith(("file:", "data:"))]


def test_evidently_computes_the_tests_from_the_rows(pump_table):
    from pipelines.reports.drift_charts import evidently_run  # slow to import

    table = pump_table(assets=range(30)).assign(rpm=1000.0, **{"condition:mode": "dry"})
    model, settings = version_of(table).model, DriftSettings()

    def failed(drift):
        results = evidently_run(drift, model.watched, settings).tests_results
        assert len(results) == 6
        return [each.name.partition(": ")[0] for each in results if each.status.value != "SUCCESS"]

    only_healthy = assess_drift(model, table, table[table["label"] == "healthy"])
    assert (only_healthy.status, failed(only_healthy)) == ("stable", [])

    new = table.assign(noise=table["noise"] + 1)
    new.loc[:7, ["rpm", "condition:mode", "speed rms"]] = 2000.0, "wet", 99.0
    drift = assess_drift(model, table, new)
    assert [(each.name, each.finding) for each in drift.moved_features] == [
        ("speed rms", "far"),
        ("noise", "shifted"),
    ]
    speed, mode, *others = failed(drift)
    assert "rpm" in speed and "mode" in mode
    assert others == ["Recordings far outside training", "p-value of a shift in noise"]
    # It is told no verdict: given the unchanged rows with these findings, it finds nothing.
    assert failed(replace(drift, batches=only_healthy.batches)) == []


def test_the_newest_reports_are_kept_and_listed_after_a_move(tmp_path, pump_table, set_params):
    workspace, table = init_workspace(tmp_path / "here"), pump_table()
    set_params(workspace, {"drift.keep_reports": 2})
    version = version_of(table)
    reports = [check_drift(workspace, version, pd.DataFrame()) for _ in range(3)]
    assert list_drift_reports(workspace, "pump") == reports[:0:-1]
    assert not reports[0].report.exists() and "no new data" in reports[2].report.read_text()

    reports[1].report.with_suffix(".json").write_text("{")
    moved = Workspace(shutil.move(workspace.root, tmp_path / "there"))
    assert [each.id for each in list_drift_reports(moved, "pump")] == [reports[2].id]
    assert json.dumps(reports[2].to_dict())
