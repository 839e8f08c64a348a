"""A user's own family and ranker, from the example in the manual."""

import re
from pathlib import Path

import numpy as np
import pytest
from joblib import parallel_config

from faultlens.errors import InputError
from faultlens.features import FeatureSettings, extract, outline, plan_recipe
from faultlens.parallel import parallel_map
from faultlens.plugins import KNOWN, use_plugins
from faultlens.signals.recording import Channel, Recording
from faultlens.training import SearchSettings, train
from pipelines.registry import Registry
from pipelines.registry.bundle import fill_bento
from pipelines.stages import code, simulate
from pipelines.workspace import Workspace
from pipelines.workspace.params import load_params

EXAMPLE = re.search(
    r"```python\n(.*?)```", (Path(__file__).parents[1] / "docs/plugins.md").read_text(), re.S
)[1]
TONE = Recording((Channel(np.sin(2 * np.pi * 50 * np.arange(3000) / 1000 + 0.1), 1000),))


@pytest.fixture(autouse=True)
def forget_plugins():
    yield
    use_plugins([])
    KNOWN.clear()


def use(folder, source):
    (folder / "mine.py").write_text(source)
    use_plugins([folder / "mine.py"])


def crossings(recording):
    return extract(recording, plan_recipe([outline(recording)], FeatureSettings(families=("crossings",))))


def test_a_family_is_computed_in_workers_that_have_no_file(tmp_path):
    use(tmp_path, EXAMPLE)
    (tmp_path / "mine.py").unlink()
    with parallel_config(backend="loky"):
        tables = parallel_map(crossings, [TONE, TONE])
    assert tables[1]["vibration_crossing_rate"].to_numpy() == pytest.approx(100, abs=1.5)


def test_a_ranker_decides_the_features(tmp_path, pump_table):
    use(tmp_path, "RANKERS = {'last': lambda X, y: range(X.shape[1])}")
    assert "last" in SearchSettings().rankers
    assert train(pump_table(), SearchSettings(rankers=("last",), max_features=1)).features == ("noise",)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("import numpy as np", "import no_such_package", r"mine.py: .*line \d+.*no_such_package"),
        ("windows.rate_hz", "windows.rate", r"mine.py: .*line \d+.*AttributeError"),
        ("windows.rate_hz", "np.nan", "crossing_rate: It must give one finite number"),
        ('"crossings"', '"shape"', "'shape' is taken"),
        ("follows_gain=False", "needs=('speed',)", "`needs` must be a list of: rpm"),
        ("FAMILIES = {", "FAMILIES = {'other': 3, ", "other: This is not a family"),
        ("def ", "deff ", r"SyntaxError.*line \d+"),
    ],
)
def test_a_mistake_is_named(tmp_path, old, new, message):
    assert old in EXAMPLE
    with pytest.raises(InputError, match=message):
        use(tmp_path, EXAMPLE.replace(old, new))
        crossings(TONE)


def test_a_feature_cannot_replace_a_built_in_one(tmp_path):
    use(tmp_path, EXAMPLE.replace("crossing_rate", "rms"))
    with pytest.raises(InputError, match="Two families have the feature vibration_rms"):
        plan_recipe([outline(TONE)], FeatureSettings())


def test_a_version_keeps_its_plugin_when_the_file_changes(
    tmp_path, quick_workspace, set_params, train_and_promote
):
    workspace, name = quick_workspace(tmp_path / "plant"), "simulated-bearing"
    set_params(workspace, {"plugins": ["mine"], "features.families": ["crossings"]})
    with pytest.raises(InputError, match=r"mine\.py: This plugin cannot be read"):
        load_params(workspace)
    (workspace.root / "mine.py").write_text(EXAMPLE)
    assert load_params(workspace).search.rankers == ("mrmr", "anova")
    with parallel_config(backend="sequential"):
        simulate.run(workspace, name)
        train_and_promote(workspace, name)

    def fingerprints():
        load_params(workspace)
        code.run(workspace)
        return {stage: (workspace.build(".code") / stage).read_text() for stage in code.STAGES}

    before = fingerprints()
    (workspace.root / "mine.py").write_text(EXAMPLE.replace("windows.rate_hz", "7 * windows.rate_hz"))
    KNOWN.clear()
    changed = [stage for stage, digest in fingerprints().items() if digest != before[stage]]
    assert changed == ["features", "evaluate", "train", "report"]

    tone = Recording((Channel(np.sin(2 * np.pi * 50 * np.arange(24000) / 12000 + 0.1), 12000),), rpm=1800)
    bento = Workspace(tmp_path / "bento")
    fill_bento(bento.root, Registry(workspace), [Registry(workspace).champion(name)])
    for place in (workspace, bento):
        KNOWN.clear()
        diagnosis = Registry(place).champion(name).model.diagnose_recording(tone, "tone")
        assert diagnosis.features == {"vibration_crossing_rate": pytest.approx(100, abs=2)}
