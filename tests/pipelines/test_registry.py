import errno
import itertools
import json
import os
import re
import shutil
import signal
import sys

import pandas as pd
import pytest
from joblib import parallel_config

from cli.main import main
from faultlens.errors import InputError
from pipelines.datasets.folder import DatasetFolder, Record
from pipelines.registry import Registry, Version, comparison
from pipelines.registry.gate import pass_gate
from pipelines.registry.registration import register
from pipelines.registry.standing import publish_reports
from pipelines.stages import evaluate, features, ingest, report, train
from pipelines.workspace import Workspace
from pipelines.workspace.params import declare_dataset, load_params


@pytest.fixture
def registry(tmp_path, quick_workspace, monkeypatch):
    workspace = quick_workspace(tmp_path / "plant")
    declare_dataset(workspace, "Pumps")
    monkeypatch.chdir(workspace.root)
    with parallel_config(backend="sequential"):
        yield Registry(workspace)


def build(registry, table):
    folder = DatasetFolder(registry.workspace.data("Pumps"))
    folder.write_record(Record())
    folder.write_content(table)
    for stage in (ingest, features, evaluate, train):
        stage.run(registry.workspace, "Pumps")


def offer(registry, table=None, scheduled=False):
    """What the flow does, without DVC."""
    if table is not None:
        build(registry, table)
    params = load_params(registry.workspace)
    version, _ = register(registry, "Pumps", params)
    return pass_gate(registry, version, params.gate, scheduled)


def test_the_same_model_is_registered_once(registry, pump_table):
    first = offer(registry, pump_table())
    assert (first.action, first.version, first.groups) == ("promoted", "v0001", 8)
    assert offer(registry, pump_table()) is None
    assert len(registry.versions("Pumps")) == len(registry.history("Pumps")) == 1


def test_a_version_is_in_bentomls_store_and_needs_nothing_outside_its_folder(registry, pump_table, tmp_path):
    from bentoml._internal.models import ModelStore

    offer(registry, pump_table())
    stored = ModelStore(registry.workspace.registry / "models").get("pumps:latest")
    version = registry.champion("Pumps")
    assert stored.load_model().features == version.model.features
    assert stored.info.labels["classifier"] == version.card.classifier
    assert stored.info.metadata["scores"][version.card.headline].items() <= version.card.score.items()
    alone = Version(shutil.copytree(stored.path, tmp_path / "elsewhere"))
    shutil.rmtree(registry.workspace.root)
    assert (alone.name, alone.id) == ("Pumps", "v0001")
    guesses = [diagnosis.best_guess for diagnosis in alone.model.diagnose(alone.reference())]
    assert guesses == 4 * ["healthy"] + 4 * ["worn"]


def test_the_summary_says_by_what_the_classes_were_really_split(registry, pump_table):
    offer(registry, pump_table(assets=[0]))
    assert registry.version("Pumps").card.summary.endswith(" by stretches of time")
    offer(registry, pump_table().query("label == 'worn' or asset == 'healthy-0'"))
    assert registry.version("Pumps").card.summary.endswith(" by asset, 1 of 2 classes by stretches of time")


def test_new_groups_decide(registry, pump_table):
    offer(registry, pump_table(range(4)))
    decision = offer(registry, pump_table(range(6)))
    assert (decision.action, decision.groups) == ("promoted", 4)
    assert "new to the champion" in decision.reason


def test_a_loss_on_new_groups_is_held(registry, pump_table, set_params):
    offer(registry, pump_table(range(4)))
    set_params(registry.workspace, {"datasets.Pumps.channels": ["speed"]})
    decision = offer(registry, pump_table(range(10)))
    assert (decision.action, decision.groups) == ("held", 12)
    assert "against 1.000 on groups new to the champion: a loss beyond the margin" in decision.reason
    assert registry.champions() == {"Pumps": "v0001"}


def test_a_held_version_never_passes_for_the_champion(registry, pump_table, set_params, capsys):
    def train(table):
        build(registry, table)
        report.run(registry.workspace, "Pumps")
        return offer(registry)

    train(pump_table())
    set_params(registry.workspace, {"datasets.Pumps.channels": ["noise"]})
    assert train(pump_table()).action == "held"
    pages = {version: page.read_text() for version, page in publish_reports(registry, "Pumps").items()}
    assert "This is Pumps v0001. It is the champion" in pages["v0001"] and "current rms" in pages["v0001"]
    assert "The gate held it, so it gives no answers. The champion is v0001." in pages["v0002"]
    assert "champion" not in (registry.workspace.reports("Pumps") / "metrics.json").read_text()

    assert main(["models", "compare", "Pumps", "2"]) == 0
    assert re.search(
        r"v0002 \(held\) +v0001 \(champion\).*datasets.Pumps.channels +\['noise'\]",
        capsys.readouterr().out,
        re.S,
    )
    assert main(["models", "promote", "Pumps", "2"]) == 0
    assert "former champion" in (registry.workspace.reports("Pumps") / "v0001.html").read_text()


def test_renamed_rows_are_not_new_to_the_champion(registry, pump_table):
    table = pump_table()
    offer(registry, table)
    renamed = table.assign(recording="new " + table["recording"], asset="new " + table["asset"])
    assert "refitted" in offer(registry, renamed).reason


@pytest.mark.parametrize(("margin", "action"), [(0.02, "held"), (0.6, "promoted")])
def test_without_new_groups_both_recipes_are_refitted(registry, pump_table, set_params, margin, action):
    offer(registry, pump_table(range(8)))
    set_params(registry.workspace, {"datasets.Pumps.channels": ["speed"], "gate.margin": margin})
    decision = offer(registry, pump_table(range(8)))
    assert (decision.action, decision.groups) == (action, 16)
    assert "against 1.000 with both recipes refitted" in decision.reason


def test_a_model_no_better_than_chance_is_registered_but_not_promoted(registry, pump_table):
    healthy = pump_table(labels=["healthy"]).assign(noise=lambda table: table["noise"].round(1))
    twins = healthy.assign(label="worn", recording=healthy["recording"] + "2", noise=healthy["noise"] + 1e-6)
    decision = offer(registry, pd.concat([healthy, twins], ignore_index=True))
    assert decision.action == "held" and "no better than chance" in decision.reason
    assert registry.champions() == {} and registry.status("Pumps", "v0001") == "held"


def test_changed_classes_need_a_person(registry, pump_table):
    offer(registry, pump_table())
    decision = offer(registry, pump_table(labels=("healthy", "worn", "bent")))
    assert decision.action == "held" and "needs a person" in decision.reason
    assert main(["models", "promote", "Pumps"]) == 0
    assert registry.champion("Pumps").card.classes == ["bent", "healthy", "worn"]


def test_no_run_undoes_a_rollback(registry, pump_table):
    offer(registry, pump_table(range(4)))
    offer(registry, pump_table(range(5)))
    registry.rollback("Pumps")
    assert offer(registry, scheduled=True) is None and offer(registry) is None
    assert offer(registry, pump_table(range(6)), scheduled=True).action == "held"
    assert offer(registry, scheduled=True) is None
    assert registry.champions() == {"Pumps": "v0001"}

    assert offer(registry).action == "promoted"
    assert offer(registry, pump_table(range(7)), scheduled=True).action == "promoted"


def test_a_rollback_during_the_comparison_stands(registry, pump_table, monkeypatch):
    offer(registry, pump_table(range(4)))
    offer(registry, pump_table(range(5)))
    compare = comparison.compare
    monkeypatch.setattr(comparison, "compare", lambda *given: registry.rollback("Pumps") and compare(*given))
    assert offer(registry, pump_table(range(6)), scheduled=True).action == "held"
    assert registry.champions() == {"Pumps": "v0001"}


def test_rollbacks_walk_back_through_the_champions(registry, pump_table, capsys):
    for count in (4, 5, 6):
        offer(registry, pump_table(range(count)))
    assert [registry.rollback("Pumps").version for _ in range(2)] == ["v0002", "v0001"]
    assert main(["models", "rollback", "Pumps"]) == 2
    assert main(["models", "promote", "Pumps", "3", "--reason", "checked on the rig"]) == 0
    capsys.readouterr()

    assert main(["models", "list", "--json"]) == 0
    statuses = [json.loads(line)["status"] for line in capsys.readouterr().out.splitlines()]
    assert statuses == ["former champion", "rolled back", "champion"]
    assert main(["models", "show", "Pumps"]) == 0
    assert "A person promoted v0003. checked on the rig" in capsys.readouterr().out
    assert registry.rollback("Pumps").version == "v0001"


@pytest.mark.parametrize(
    "words", ["show ../plant", "show Pumps 7", "promote fans", "rollback fans", "list fans"]
)
def test_unknown_names_are_refused(registry, pump_table, words):
    offer(registry, pump_table())
    assert main(["models", *words.split()]) == 2


@pytest.mark.parametrize("file", ["model.json", "card.json", "reference.parquet", "checksums.json"])
def test_a_damaged_file_is_named_and_the_next_run_replaces_the_version(registry, pump_table, capsys, file):
    offer(registry, pump_table())
    damaged = registry.champion("Pumps").folder / file
    damaged.write_bytes(damaged.read_bytes()[:-2] + b"00")
    with pytest.raises(InputError, match=f"{file}: This model file is damaged"):
        registry.champion("Pumps").verify()
    assert main(["models", "list"]) == 0
    assert str(damaged) in capsys.readouterr().err

    assert offer(registry).action == "promoted"
    registry.champion("Pumps").verify()
    with pytest.raises(InputError, match="damaged"):
        registry.rollback("Pumps")


@pytest.mark.parametrize("file", ["decisions/*.json", "models/pumps/v0001/checksums.json"])
def test_a_newer_format_is_refused_and_left_alone(registry, pump_table, file):
    offer(registry, pump_table())
    [newer] = registry.workspace.registry.glob(file)
    newer.write_text(content := json.dumps(json.loads(newer.read_text()) | {"format": 2}))
    for action in (
        lambda: Registry(registry.workspace).champion("Pumps").model,
        lambda: offer(Registry(registry.workspace)),
    ):
        with pytest.raises(InputError, match=r"format 2.*Upgrade faultlens"):
            action()
    assert newer.read_text() == content


def kill():
    os.kill(os.getpid(), signal.SIGKILL)


def fill_disk():
    raise OSError(errno.ENOSPC, "No space left on device")


def finishes_despite(fault, at, work):
    """Runs `work` in a child process, in which `fault` strikes at the `at`th change of a file."""
    if pid := os.fork():
        return os.waitpid(pid, 0)[1] == 0
    changes, struck = itertools.count(), []

    def audit(event, details):
        writes = event == "open" and details[2] & (os.O_WRONLY | os.O_RDWR)
        if (writes or event in ("os.rename", "os.mkdir", "os.remove", "os.rmdir")) and next(changes) == at:
            struck.append(event)
            fault()

    try:
        sys.addaudithook(audit)
        work()
        os._exit(len(struck))
    finally:
        os._exit(1)


@pytest.mark.slow
@pytest.mark.parametrize("fault", [kill, fill_disk])
def test_a_fault_at_any_write_of_a_promotion_loses_nothing(registry, pump_table, tmp_path, fault):
    from bentoml._internal.models import ModelStore

    offer(registry, pump_table(range(4)))
    build(registry, pump_table(range(5)))
    champions = []
    for at in range(200):
        copy = Registry(Workspace(shutil.copytree(registry.workspace.root, tmp_path / str(at))))
        if finishes_despite(fault, at, lambda copy=copy: offer(copy)):
            break
        copy.champion("Pumps").verify()
        champions.append(copy.champion("Pumps").id)
        offer(copy)
        assert copy.champion("Pumps").id == "v0002"
        assert len(ModelStore(copy.workspace.registry / "models").list()) == 2
    assert 20 < len(champions) < 200 and set(champions) == {"v0001", "v0002"}
