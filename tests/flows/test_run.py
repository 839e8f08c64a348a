import json
import re
import shutil

import pytest

from pipelines.registry import Registry
from pipelines.registry.gate import pass_gate
from pipelines.registry.sharing import share
from pipelines.workspace import Workspace
from pipelines.workspace.dvc import reproduce
from pipelines.workspace.params import load_params

pytestmark = pytest.mark.slow


def stages_run(done):
    return re.findall(r"Running stage '(\w+)@", done.stdout)


def test_a_moved_workspace_has_nothing_to_redo_and_registers_nothing(trained_copy, command):
    assert stages_run(command(trained_copy, "dvc", "repro")) == []
    for shadow in ("flows.py", "schemas.py", "pipelines.py", "dvc.py"):
        (trained_copy.root / shadow).write_text("raise SystemExit('shadowed')")
    record = Registry(trained_copy).history("simulated-bldc")
    runs = (trained_copy.prefect / "prefect.db").read_bytes()
    idle = command(trained_copy, "faultlens", "run", env={})
    assert (trained_copy.prefect / "prefect.db").read_bytes() == runs  # it did not even start Prefect

    shutil.rmtree(trained_copy.cache)  # with the note of the last run
    done = command(trained_copy, "faultlens", "run", env={})
    assert (done.stdout, done.stderr) == (idle.stdout, idle.stderr)

    names = ["simulated-bearing", "simulated-bldc"]
    assert done.stderr.splitlines() == [f"{name}: nothing new, it is still v0001" for name in names]
    for name, row in zip(names, done.stdout.splitlines()[1:], strict=True):
        assert re.match(rf"{name} +v0001 .* by asset \(simulated\) +reports/{name}/v0001.html", row)
    assert Registry(trained_copy).history("simulated-bldc") == record


def test_an_experiment_reruns_only_the_stages_after_its_parameter(trained_copy, command):
    target = "report@simulated-bldc"
    done = command(trained_copy, "dvc", "exp", "run", "-S", "datasets.simulated-bldc.binary=true", target)
    assert stages_run(done) == ["evaluate", "train", "report"]
    assert "faulty" in (trained_copy.reports("simulated-bldc") / "predictions.csv").read_text()

    metrics = json.loads(command(trained_copy, "dvc", "metrics", "show", "--json").stdout)[""]["data"]
    assert 0.5 < metrics["reports/simulated-bldc/metrics.json"]["data"]["balanced_accuracy"]["by_asset"] <= 1
    command(trained_copy, "dvc", "plots", "show")
    assert "best_guess" in (trained_copy.root / "dvc_plots" / "index.html").read_text()


def test_a_stage_leaves_its_work_to_the_run_unless_its_output_is_redirected(trained_copy, set_params):
    stages = trained_copy.root / "dvc.yaml"
    stages.write_text(stages.read_text().replace("stage code", "stage code > code.log"))
    set_params(trained_copy, {"search.seed": 1})
    asked = []

    def fail(workspace, *words):
        asked.append(words)
        raise KeyError("a mistake in a stage")

    with pytest.raises(KeyError, match="a mistake in a stage"):
        reproduce(trained_copy, "report@simulated-bldc", on_stage=print, run_stage=fail)
    assert asked == [("evaluate", "simulated-bldc")]


def test_a_misspelt_key_stops_both_doors(trained_copy, command, set_params):
    set_params(trained_copy, {"search.fold": 2})
    assert (
        "search.fold: There is no such setting" in command(trained_copy, "faultlens", "run", status=2).stderr
    )
    assert "search.fold: There is no such setting" in command(trained_copy, "dvc", "repro", status=255).stderr


def test_a_refused_data_set_does_not_stop_the_others(trained_copy, command, add_table, pump_table, webhook):
    add_table(trained_copy, "few", pump_table(assets=[0]).groupby("label").head(2))
    add_table(trained_copy, "pumps", pump_table())
    done = command(
        trained_copy, "faultlens", "run", "--json", status=2, env={"FAULTLENS_WEBHOOK": webhook.url}
    )

    assert done.stderr.count("There is too little of class 'worn' to split") == 1
    champions = {line["name"]: line["champion"] for line in map(json.loads, done.stdout.splitlines())}
    assert list(champions) == ["few", "pumps"] and champions["few"] is None
    assert champions["pumps"]["features"] == ["current rms"] and not champions["pumps"]["simulated"]
    assert [(each["event"], each["name"]) for each in webhook.messages] == [
        ("failure", "few"),
        ("promoted", "pumps"),
    ]


def test_a_colleague_gets_the_champion_from_git_and_dvc_and_both_can_train(
    quick_workspace, command, add_table, pump_table, set_params, train_and_register, tmp_path
):
    def git(workspace, *words):
        return command(workspace, "git", "-c", "user.name=a", "-c", "user.email=a@localhost", *words)

    def commit(workspace):
        git(workspace, "add", ".")
        git(workspace, "commit", "-m", "Train")
        command(workspace, "dvc", "push")

    def train(workspace):
        registry, version = Registry(workspace), train_and_register(workspace, "pumps")
        decision = pass_gate(registry, version, load_params(workspace).gate, scheduled=False)
        share(registry, "pumps")
        return decision.summary

    first, clone = quick_workspace(tmp_path / "first"), Workspace(tmp_path / "clone")
    for file in (first.root / ".gitignore", first.root / ".dvcignore"):  # as release 0.1.0 wrote them
        kept = file.read_text().replace("/.faultlens/?*\n!/.faultlens/registry/\n", "")
        file.write_text(kept + "/.faultlens/\n")
    command(first, "dvc", "remote", "add", "--default", "backup", tmp_path / "remote")
    table = add_table(first, "pumps", pump_table())
    command(first, "faultlens", "run")
    commit(first)
    command(first, "faultlens", "data", "drop", "pumps", "worn-0-a")
    set_params(first, {"datasets.pumps.channels": ["noise"]})
    assert "held v0002" in train(first)
    commit(first)

    git(first, "clone", ".", clone.root)
    assert "dvc pull" in command(clone, "faultlens", "diagnose", "pumps", table, status=2).stderr
    command(clone, "dvc", "pull")
    assert [Registry(clone).status("pumps", each) for each in ("v0001", "v0002")] == ["champion", "held"]
    assert Registry(clone).champion("pumps").model.features == ("current rms",)
    assert "v0002" in command(clone, "bentoml", "models", "list").stdout
    again = command(clone, "faultlens", "models", "reproduce", "pumps", "1", tmp_path / "again", "--json")
    assert json.loads(again.stdout)["same"] == {"features": True, "evaluation": True, "model": True}

    set_params(clone, {"datasets.pumps.channels": None})
    train(clone)
    commit(clone)
    command(first, "faultlens", "models", "promote", "pumps", "2")
    commit(first)
    git(first, "pull", "--no-rebase", "--no-edit", clone.root)
    assert re.fullmatch(r"v0003-[0-9a-f]{6}", Registry(first).versions("pumps")[-1].folder.name)
    assert len(Registry(first).history("pumps")) == 4 and Registry(first).champions() == {"pumps": "v0002"}
    assert "diagnoses.sqlite" not in git(first, "ls-files").stdout
