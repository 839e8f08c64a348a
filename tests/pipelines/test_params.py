import pytest

from faultlens.errors import InputError
from faultlens.features import FeatureSettings
from faultlens.training.settings import SearchSettings
from pipelines.workspace.init import init_workspace
from pipelines.workspace.params import declare_dataset, forget_dataset, load_params
from schemas.params import Params


@pytest.fixture
def workspace(tmp_path):
    return init_workspace(tmp_path)


def test_the_template_shows_the_defaults(workspace):
    params = load_params(workspace)
    required = {"simulation": params.simulation, "datasets": params.datasets}
    assert params == Params(format=1, features=FeatureSettings(), search=SearchSettings(), **required)


@pytest.mark.parametrize(
    ("key", "value", "expected"),
    [
        ("serach", {}, "serach: There is no such setting. Did you mean `search`?"),
        (
            "search.max_feature",
            3,
            "search.max_feature: There is no such setting. Did you mean `max_features`?",
        ),
        ("features.window", 3, "features.window: There is no such setting"),
        ("datasets.simulated-bldc.binnary", True, "datasets.simulated-bldc.binnary: There is no"),
        ("datasets.simulated-bldc.search", {"fold": 2}, "datasets.simulated-bldc.search.fold: There is no"),
        ("datasets.simulated-bldc", {}, "datasets.simulated-bldc.channels: This key is missing"),
        ("simulation.simulated-bldc.options", {"rate": 9}, "options.rate: There is no such setting"),
        ("simulation.simulated-bldc.options", {"rate_hz": 0}, "options.rate_hz: Input should be greater"),
        ("search.folds", 1, "search.folds: It must be at least 2"),
        ("search.rankers", ["relief"], "search.rankers: 'relief' is not known. Choose from forward"),
        ("gate.margin", "wide", "gate.margin: Input should be a valid number"),
        ("schedule.webhook", "file:///etc/passwd", "schedule.webhook: URL scheme should be"),
        ("format", 2, "It has format 2, and this faultlens reads formats up to 1. Upgrade faultlens"),
    ],
)
def test_a_mistake_is_named(workspace, set_params, key, value, expected):
    set_params(workspace, {key: value})
    with pytest.raises(InputError) as refused:
        load_params(workspace)
    assert expected in str(refused.value)


@pytest.mark.parametrize(
    ("text", "expected"),
    [("format: 1\nsearch: [1\n", "row 3"), ("format: 1\nformat: 1\n", "duplicate key"), ("", "no settings")],
)
def test_broken_yaml_is_refused(workspace, text, expected):
    workspace.params_file.write_text(text)
    with pytest.raises(InputError, match=expected):
        load_params(workspace)


def test_a_data_set_overrides_the_search(workspace, set_params):
    own = {"channels": None, "binary": True, "healthy": 0, "search": {"rankers": ["mrmr"]}}
    set_params(workspace, {"datasets.simulated-bldc": own, "search.folds": 4})
    params = load_params(workspace)
    assert params.search_for("simulated-bldc") == SearchSettings(("mrmr",), folds=4, binary=True, healthy="0")
    assert params.search_for("simulated-bearing") == SearchSettings(folds=4)


@pytest.mark.parametrize("name", ["pumps", "Line_2", "2024", "null", "1e3"])
def test_declaring_and_forgetting_leave_the_file_as_it_was(workspace, name):
    for rig in load_params(workspace).simulation:
        workspace.build(rig).mkdir(parents=True)
    before = workspace.params_file.read_text()
    declare_dataset(workspace, name)
    declare_dataset(workspace, name)
    assert load_params(workspace).default_names() == [name]
    forget_dataset(workspace, name)
    assert workspace.params_file.read_text() == before
    assert load_params(workspace).default_names() == ["simulated-bearing", "simulated-bldc"]


def test_untried_rigs_make_way_for_the_users_data_and_can_come_back(workspace):
    workspace.build("simulated-bldc").mkdir(parents=True)
    declare_dataset(workspace, "pumps")
    assert list(load_params(workspace).datasets) == ["simulated-bldc", "pumps"]
    declare_dataset(workspace, "simulated-bearing")
    assert list(load_params(workspace).datasets) == ["simulated-bldc", "pumps", "simulated-bearing"]


def test_the_list_of_data_sets_can_be_emptied_and_filled_again(workspace):
    for name in load_params(workspace).datasets:
        forget_dataset(workspace, name)
    assert load_params(workspace).simulation == {}
    declare_dataset(workspace, "pumps")
    assert list(load_params(workspace).datasets) == ["pumps"]


@pytest.mark.parametrize(
    "name", ["", "a b", "../up", "a;b", "$(id)", "a.b", "-x", "studies", "Simulated-BLDC"]
)
def test_unsafe_names_are_refused(workspace, name):
    before = workspace.params_file.read_text()
    with pytest.raises(InputError):
        declare_dataset(workspace, name)
    assert workspace.params_file.read_text() == before
