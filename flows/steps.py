"""What the flows share: steps that fail alone, progress, and artifacts in which users' text stays text."""

import re
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from datetime import timedelta
from typing import Any, TypeVar

from prefect import Task, get_run_logger, task
from prefect.artifacts import create_markdown_artifact
from prefect.cache_policies import NO_CACHE
from prefect.runtime import flow_run

from faultlens.errors import InputError
from faultlens.parallel import stop_workers
from pipelines.history.database import HistoryError
from pipelines.messages.outbox import Outbox, undelivered
from pipelines.messages.receivers import Message
from pipelines.workspace import Workspace
from schemas.params import Params

Result = TypeVar("Result")
RETRY_DELAYS_S = [1.0, 5.0]


class StepFailed(Exception):
    """`refused` tells bad input from anything else."""

    def __init__(self, message: str, refused: bool = False) -> None:
        super().__init__(message)
        self.refused = refused


def outbox(params: Params) -> Outbox:
    return Outbox.of(Workspace.find(), params.schedule)


def step(verb: str, retries: int = 0) -> Callable[[Callable[..., Result]], Task[..., Result]]:
    """Prefect's `task`, for a function that takes `name` and `params` first. It shows as `NAME: verb`."""
    return task(
        name=verb,
        task_run_name=f"{{name}}: {verb}",
        cache_policy=NO_CACHE,  # what is up to date is for DVC to say
        retries=retries,
        retry_delay_seconds=RETRY_DELAYS_S,
        retry_condition_fn=lambda _task, _run, state: may_pass(state.result(raise_on_failure=False)),
    )


def may_pass(error: object) -> bool:
    """A disk, a network share or a busy history may work a moment later. Bad input stays bad."""
    from faultlens.io.failures import NOT_THE_FILES_FAULT

    if not isinstance(error, InputError):
        return isinstance(error, OSError)
    while isinstance(error, InputError):  # a reader refuses a file that the system failed to read
        error = error.__context__
    return isinstance(error, OSError) and error.errno in NOT_THE_FILES_FAULT


def attempt(work: Task[..., Result], name: str, params: Params, *arguments: Any) -> Result:
    """Runs a step. A failure is raised as `StepFailed`, and told once."""
    topic, title = f"{name}: {work.name}", f"{name}: could not {work.name}"
    try:
        result = work(name, params, *arguments)
    except Exception as error:
        cause = str(error) if isinstance(error, InputError | OSError) else repr(error)
        print(message := f"{title}.\n{cause}", file=sys.stderr)
        outbox(params).tell(Message("failure", name, title, message), topic, message)
        raise StepFailed(message, isinstance(error, InputError)) from error
    outbox(params).settled(topic)
    return result


@contextmanager
def alone(failures: list[StepFailed]) -> Iterator[None]:
    """A step that fails in here is noted, and stops nothing outside."""
    try:
        yield
    except StepFailed as failure:
        failures.append(failure)


def finish(params: Params, failures: list[StepFailed]) -> bool:
    """The end of every flow. It fails only here, once every data set has had its turn.

    Says whether every message was delivered.
    """
    stop_workers()  # idle ones would keep this process, and so the schedule's only slot, for minutes
    is_delivered = not (messages := outbox(params)).receivers
    if messages.receivers:
        messages.settled(f"run {flow_run.flow_name}")
        with suppress(HistoryError, InputError):
            messages.deliver(rest=timedelta(seconds=10))
            with messages.history.transaction() as database:
                waiting = undelivered(database)
            is_delivered = not waiting
            for line in waiting:
                get_run_logger().warning(line)
            publish("messages", "undelivered", waiting or ["Every message was delivered."])
    if failures:
        raise StepFailed("\n".join(map(str, failures)), all(failure.refused for failure in failures))
    return is_delivered


def say(message: str) -> None:
    """To the terminal, and to the run's log in the UI."""
    print(message, file=sys.stderr)
    get_run_logger().info(message)


def publish(name: str, topic: str, paragraphs: Iterable[str], table: Sequence[Sequence[object]] = ()) -> None:
    """The first row of `table` is its header."""
    rows = ["| " + " | ".join(_as_text(str(cell)) for cell in row) + " |" for row in table]
    if rows:
        rows.insert(1, "|---" * len(table[0]) + "|")
    markdown = "\n\n".join([f"## {_as_text(name)}: {topic}", *map(_as_text, paragraphs), "\n".join(rows)])
    create_markdown_artifact(markdown, key=re.sub("[^a-z0-9]+", "-", f"{topic} {name}".lower()).strip("-"))


def _as_text(text: str) -> str:
    """Prefect renders both Markdown and HTML."""
    return re.sub(r"[&<>\[\]*_`|\\#~!\n]", lambda found: f"&#{ord(found[0])};", text)
