"""Watching the diagnoses for drift, and the plant's machines for a change."""

import os
from datetime import UTC, datetime, timedelta

from prefect import flow

from faultlens.errors import InputError
from faultlens.faults import RAISED
from faultlens.faults.fault import in_words
from flows.steps import StepFailed, alone, attempt, finish, outbox, publish, say, step
from flows.training import collect, retrain
from pipelines.messages.receivers import Message
from pipelines.registry import Registry
from pipelines.workspace import Workspace
from pipelines.workspace.lock import exclusive
from pipelines.workspace.params import check_declared, load_params
from schemas.params import Params


@flow(name="drift")
def drift(names: list[str] | None = None) -> None:
    """Checks what the service has diagnosed lately. Retrains where there is drift and new labelled data."""
    workspace = Workspace.find()
    params, registry = load_params(workspace), Registry(workspace)
    check_declared(names or [], registry.champions())
    failures: list[StepFailed] = []
    to_retrain = []
    for name in names or registry.champions():
        with alone(failures):
            drifted = attempt(check_for_drift, name, params)
            if not drifted or name in params.simulation or name not in params.datasets:
                continue
            with exclusive(workspace, "the drift check"):
                failures += collect(name, params)
                if attempt(has_new_data, name, params):
                    to_retrain.append(name)
                else:
                    say(f"{name}: there is no new labelled data to retrain on")
    if to_retrain:
        with alone(failures):
            retrain(to_retrain)
    finish(params, failures)


@step("check for drift", retries=2)
def check_for_drift(name: str, params: Params) -> bool:
    from pipelines.history.database import History
    from pipelines.history.features import feature_table
    from pipelines.reports.drift_checks import check_drift

    registry = Registry(Workspace.find())
    days, champion = params.schedule.drift_days, registry.champion(name)
    since = datetime.now(UTC) - timedelta(days=days)
    table = feature_table(History.of(registry.workspace), champion, since)
    if table.empty:
        say(f"{name}: nothing was diagnosed in the last {days:g} days")
        return False

    result = check_drift(registry.workspace, champion, table)
    report = os.path.relpath(result.report, registry.workspace.root)
    say(f"{name}: {result.status}")
    publish(name, "drift", [f"Status: {result.status}", result.summary, f"The report is {report}."])
    if result.status == "drift":
        details = {"conditions": result.conditions, "features": result.features, "report": report}
        message = Message(
            "drift", name, f"{name}: the data has drifted", f"{name}: {result.summary}", details
        )
        outbox(params).tell(message, f"drift {name}", f"{champion.id} {sorted(result.conditions)}")
    elif result.status == "stable":
        outbox(params).settled(f"drift {name}")
    return result.status == "drift"


@step("look for new labelled data")
def has_new_data(name: str, params: Params) -> bool:
    """New since the last version, whether or not that was promoted."""
    from pipelines.datasets.store import load_dataset
    from pipelines.stages.ingest import content_hash

    workspace = Workspace.find()
    trained_on = Registry(workspace).version(name).card.hashes["data"]
    return content_hash(load_dataset(workspace, name).content) != trained_on


@flow(name="monitor")
def monitor() -> None:
    """Adds the new rows of the monitored manifests to the history, and tells of new warnings and alarms."""
    params = load_params(Workspace.find())
    failures: list[StepFailed] = []
    for manifest in params.schedule.monitor_manifests:
        with alone(failures):
            attempt(follow_manifest, manifest, params)
    with alone(failures):
        attempt(tell_of_alarms, "fleet", params)
    finish(params, failures)


@step("monitor", retries=2)
def follow_manifest(name: str, params: Params) -> None:
    from pipelines.history.route import following
    from pipelines.messages.alarms import queue_alarms
    from pipelines.reports.monitor import write_monitor_page
    from pipelines.tables.options import InputOptions
    from pipelines.workspace.plant import load_plant

    workspace, manifest = Workspace.find(), name
    path, messages = workspace.root / manifest, outbox(params)
    page = workspace.page_about(path, "monitor/")
    with following(path, workspace, InputOptions(), load_plant(workspace)) as route:
        assets = [asset for asset, _ in route.assets]
        queue_alarms(messages, route, str(page))
        write_monitor_page(page, manifest, route)
    rows = [[asset.name, asset.headline, " ".join(in_words(asset.faults))] for asset in assets]
    said = [f"The page is {os.path.relpath(page, workspace.root)}."]
    publish(manifest, "monitor", said, [["Asset", "Status", "Faults"], *rows])
    say(f"{manifest}: {sum(asset.status in RAISED for asset in assets)} of {len(assets)} assets need work")
    if route.problems:  # last, so that an unreadable file hides no alarm
        raise InputError(*route.problems)


@step("tell of alarms", retries=2)
def tell_of_alarms(name: str, params: Params) -> None:
    """Also of readings that came in another way."""
    from pipelines.history.upkeep import prune
    from pipelines.messages.alarms import queue_alarms

    queue_alarms(messages := outbox(params))
    prune(messages.history, params.service, params.history)
