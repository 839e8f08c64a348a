"""The deployments, and the process that runs them."""

import asyncio
import sys
from collections.abc import Callable
from contextlib import suppress
from zoneinfo import ZoneInfo

from prefect import Flow, State
from prefect.client.schemas import FlowRun
from prefect.runner import Runner
from prefect.schedules import Cron
from prefect.types.entrypoint import EntrypointType

from faultlens.errors import InputError, refusal
from flows.leftovers import CUT_OFF, clear_leftovers, keep_ending_killed_runs, remove_other_deployments
from flows.steps import StepFailed
from flows.training import retrain
from flows.watching import drift, monitor
from pipelines.messages.outbox import Outbox
from pipelines.messages.receivers import Message
from pipelines.workspace import Workspace
from pipelines.workspace.params import load_params
from schemas.params import Schedule


def serve_deployments(settings: Schedule, on_deployed: Callable[[dict[str, str | None]], None]) -> None:
    """Runs until it is stopped."""
    crons: dict[Flow, str | None] = {retrain: settings.retrain, drift: settings.drift}
    if settings.monitor_manifests:
        crons[monitor] = settings.monitor
    schedules = {flow: _schedules(flow.name, cron, settings.timezone) for flow, cron in crons.items()}

    # One run at a time. The runner holds the flows itself, and loads no code that the server names.
    runner = Runner(name="faultlens", limit=1)
    cut_off = clear_leftovers()
    deployed = [
        runner.add_flow(
            flow.with_options(on_failure=[_tell_failure], on_crashed=[_tell_failure]),
            flow.name,
            schedules=schedules[flow],
            entrypoint_type=EntrypointType.MODULE_PATH,
        )
        for flow in crons
    ]
    remove_other_deployments(deployed)  # type: ignore[arg-type]
    for name in cut_off:
        _tell(name, CUT_OFF, topic=None)
    on_deployed({flow.name: cron for flow, cron in crons.items()})
    asyncio.run(_serve(runner))


async def _serve(runner: Runner) -> None:
    tidying = asyncio.create_task(keep_ending_killed_runs(Workspace.find()))
    try:
        await runner.start()
    finally:
        tidying.cancel()


def _tell_failure(flow: Flow, flow_run: FlowRun, state: State) -> None:
    """Steps tell their own failures. This is for the rest, such as a run that was killed."""
    if StepFailed.__name__ not in (state.message or ""):
        _tell(flow.name, state.message or "", topic=f"run {flow.name}")


def _tell(name: str, cause: str, topic: str | None) -> None:
    print(text := f"The {name} run failed. {cause}", file=sys.stderr)
    workspace, settings = Workspace.find(), Schedule()
    with suppress(InputError):  # params.yaml may be what is wrong
        settings = load_params(workspace).schedule
    Outbox.of(workspace, settings).tell(Message("failure", name, f"The {name} run failed", text), topic, text)


def _schedules(key: str, cron: str | None, timezone: str) -> list:
    try:
        ZoneInfo(timezone)
    except (ValueError, LookupError, OSError):
        raise refusal(
            f"{timezone!r} is no time zone",
            "Name one like Europe/Warsaw",
            file="params.yaml",
            field="schedule.timezone",
        ) from None
    try:
        return [] if cron is None else [Cron(cron, timezone=timezone)]
    except ValueError:
        remedy = 'Give minute, hour, day, month and weekday, such as "0 2 * * *"'
        raise refusal(
            f"{cron!r} is no cron expression", remedy, file="params.yaml", field=f"schedule.{key}"
        ) from None
