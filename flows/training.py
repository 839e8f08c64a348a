"""Reproduce, register and promote: when a person asks, and on a schedule."""

from prefect import flow

from flows.idle import history_state, note_finished, nothing_new
from flows.steps import StepFailed, alone, attempt, finish, outbox, publish, say, step
from pipelines.registry import Registry
from pipelines.registry.gate import pass_gate
from pipelines.registry.registration import register
from pipelines.registry.sharing import share
from pipelines.registry.standing import publish_reports
from pipelines.stages.running import run_stage
from pipelines.workspace import Workspace
from pipelines.workspace.dvc import reproduce
from pipelines.workspace.lock import exclusive
from pipelines.workspace.params import check_declared, declare_dataset, load_params
from schemas.params import Params


@flow(name="run")
def run(names: list[str] | None = None) -> None:
    """Trains on the data as it is."""
    _train_all(names, scheduled=False)


@flow(name="retrain")
def retrain(names: list[str] | None = None) -> None:
    """Collects new recordings and confirmed findings, then trains. Without names, on all your data."""
    _train_all(names, scheduled=True)


def _train_all(names: list[str] | None, scheduled: bool) -> None:
    workspace = Workspace.find()
    failures: list[StepFailed] = []
    versions, history = {}, history_state(workspace)
    with exclusive(workspace, "the scheduled retraining" if scheduled else "`faultlens run`"):
        params = load_params(workspace)
        check_declared(names or [], params.datasets | params.simulation)
        for name in dict.fromkeys(names or params.default_names()):
            if name not in params.datasets:  # a rig that made way for the user's data
                declare_dataset(workspace, name)
                params = load_params(workspace)
            if scheduled:
                failures += collect(name, params)
            with alone(failures):
                if not scheduled and workspace.history_file.exists() and name not in params.simulation:
                    attempt(follow_corrections, name, params)
                versions[name] = _train(name, params, scheduled)
    if finish(params, failures) and not scheduled:
        note_finished(workspace, versions, history)


def collect(name: str, params: Params) -> list[StepFailed]:
    """A source that cannot be read does not keep confirmed findings from training."""
    failures: list[StepFailed] = []
    if name not in params.simulation:
        for work in (reread, export):
            with alone(failures):
                if added := attempt(work, name, params):
                    say(f"{name}: {added} new ({work.name})")
    return failures


def _train(name: str, params: Params, scheduled: bool) -> str:
    """Gives the version's id."""
    attempt(reproduce_stages, name, params)
    version_id = attempt(register_version, name, params)
    decision = attempt(promote, name, params, version_id, scheduled)
    attempt(share_versions, name, params)
    attempt(publish_results, name, params, version_id, decision)
    return version_id


@step("reread its sources", retries=2)
def reread(name: str, params: Params) -> int:
    from pipelines.datasets.store import reread_sources

    return reread_sources(Workspace.find(), name)


@step("export confirmed findings", retries=2)
def export(name: str, params: Params) -> int:
    from pipelines.history.training import export_findings

    return export_findings(Workspace.find(), name)


@step("follow corrected readings", retries=2)
def follow_corrections(name: str, params: Params) -> None:
    """A model must not learn from a finding that was corrected or removed on the page."""
    from pipelines.history.training import export_findings

    export_findings(Workspace.find(), name, True)


@step("reproduce")
def reproduce_stages(name: str, params: Params) -> None:
    def announce(stage: str) -> None:
        say(f"{name}: {stage.partition('@')[0]}")

    reproduce(Workspace.find(), f"report@{name}", on_stage=announce, run_stage=run_stage)


@step("register")
def register_version(name: str, params: Params) -> str:
    registry = Registry(Workspace.find())
    version, is_new = register(registry, name, params)
    known = nothing_new(name, version.id, registry.status(name, version.id))
    say(f"{name}: registered {version.id}" if is_new else known)
    return version.id


@step("promote")
def promote(name: str, params: Params, version_id: str, scheduled: bool) -> str:
    """Gives the gate's decision in words."""
    registry = Registry(Workspace.find())
    if not (decision := pass_gate(registry, registry.version(name, version_id), params.gate, scheduled)):
        return "This run changed nothing."
    say(f"{name}: {decision.summary}")
    outbox(params).announce(decision)
    return decision.summary


@step("hand the versions to git and DVC", retries=2)
def share_versions(name: str, params: Params) -> None:
    share(Registry(Workspace.find()), name)


@step("publish the reports and scores")
def publish_results(name: str, params: Params, version_id: str, decision: str) -> None:
    registry = Registry(Workspace.find())
    publish_reports(registry, name)
    card = registry.version(name, version_id).card
    paragraphs = [
        f"{card.version} scores {card.summary}.",
        f"It uses {card.ranker}, {card.classifier} and the features {', '.join(card.features)}.",
        decision,
        f"The champion is {registry.champions().get(name, 'not chosen yet')}.",
    ]
    publish(name, "scores", paragraphs, card.score_table())
