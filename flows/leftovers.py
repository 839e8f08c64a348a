"""What a run or a schedule that was killed has left in Prefect's database."""

import asyncio
from collections.abc import Collection, Iterable
from contextlib import suppress
from uuid import UUID

from httpx import HTTPError
from prefect.client.orchestration import SyncPrefectClient, get_client
from prefect.client.schemas import FlowRun
from prefect.client.schemas.filters import FlowFilter, FlowRunFilter, TaskRunFilter
from prefect.states import Crashed

from pipelines.workspace import Workspace
from pipelines.workspace.lock import if_free

CUT_OFF = "It was cut off, because its process or its computer was stopped. The next run starts afresh."
UNFINISHED = ("PENDING", "RUNNING", "CANCELLING")
STOPPED = ("CRASHED", "CANCELLED")
CHECK_EVERY_S = 5


def clear_leftovers() -> list[str]:
    """For the start of a schedule: ends its unfinished runs, and drops the missed ones. Names the former."""
    with get_client(sync_client=True) as client:
        while missed := client.read_flow_runs(flow_run_filter=_runs_in(["SCHEDULED"])):
            for run in missed:
                client.delete_flow_run(run.id)
        dead = [run for run in _unfinished(client) if run.deployment_id]
        _crash(client, dead)
        return [client.read_flow(run.flow_id).name for run in dead]


def end_killed_commands(workspace: Workspace) -> None:
    """`faultlens run` holds the workspace while its flow runs. So whoever holds it knows that none does."""
    with get_client(sync_client=True) as client:
        if _unfinished(client, "run"):
            with if_free(workspace) as is_free:
                if is_free:
                    _crash(client, _unfinished(client, "run"))


async def keep_ending_killed_runs(workspace: Workspace) -> None:
    """So that the UI shows nothing as running that is not."""
    while True:
        with suppress(HTTPError, OSError):  # the database is busy, or the disk is full
            await asyncio.to_thread(end_killed_commands, workspace)
            await asyncio.to_thread(_end_steps_of_stopped_runs)
        await asyncio.sleep(CHECK_EVERY_S)


def remove_other_deployments(kept: Collection[UUID]) -> None:
    """Their runs stay in the list."""
    with get_client(sync_client=True) as client:
        for deployment in client.read_deployments():
            if deployment.id not in kept:
                client.delete_deployment(deployment.id)


def _end_steps_of_stopped_runs() -> None:
    """Prefect marks a killed run as crashed, but not its tasks, or a flow that it had called."""
    with get_client(sync_client=True) as client:
        steps = client.read_task_runs(
            flow_run_filter=_runs_in(STOPPED),
            task_run_filter=TaskRunFilter.model_validate({"state": {"type": {"any_": UNFINISHED}}}),
        )
        if steps:
            ids = {step.id for step in steps}
            _crash(client, [run for run in _unfinished(client) if run.parent_task_run_id in ids])
        for step in steps:
            client.set_task_run_state(step.id, Crashed(message=CUT_OFF), force=True)


def _crash(client: SyncPrefectClient, runs: Iterable[FlowRun]) -> None:
    for run in runs:
        client.set_flow_run_state(run.id, Crashed(message=CUT_OFF), force=True)


def _unfinished(client: SyncPrefectClient, flow: str | None = None) -> list[FlowRun]:
    named = FlowFilter.model_validate({"name": {"any_": [flow]}}) if flow else None
    return client.read_flow_runs(flow_filter=named, flow_run_filter=_runs_in(UNFINISHED))


def _runs_in(states: Collection[str]) -> FlowRunFilter:
    return FlowRunFilter.model_validate({"state": {"type": {"any_": states}}})
