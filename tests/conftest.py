import importlib
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from filelock import FileLock
from ruamel.yaml import YAML

from pipelines.registry import Registry
from pipelines.registry.registration import register
from pipelines.workspace import Workspace
from pipelines.workspace.environment import loading_libraries, prepare_process, tool_environment
from pipelines.workspace.init import init_workspace
from pipelines.workspace.params import load_params

CHECKOUT = Path(__file__).parents[1]
# joblib's limit on cores. Its workers take longer to start than small data takes to train.
MOST_CORES = "LOKY_MAX_CPU_COUNT"
QUICK_TO_TRAIN = {
    "simulation.simulated-bearing.options": {"assets_per_class": 3, "rate_hz": 12000},
    "simulation.simulated-bldc.options": {"assets_per_class": 3, "rate_hz": 5000},
    "search.rankers": ["mrmr"],
    "search.classifiers": ["logistic"],
    "search.max_features": 5,
    "search.folds": 3,
}


def pytest_configure():
    prepare_process()


@pytest.hookimpl(wrapper=True)
def pytest_collection():
    """Collecting imports every library. No test should pay for a search for garbage among those."""
    with loading_libraries():
        return (yield)


@pytest.fixture(scope="session")
def shared_tmp(tmp_path_factory):
    """A folder that all of a test run's worker processes share."""
    base = tmp_path_factory.getbasetemp()
    return base.parent if "PYTEST_XDIST_WORKER" in os.environ else base


@pytest.fixture(scope="session")
def real_data(shared_tmp):
    """The real measurements. FAULTLENS_DATA names their folder, packed or unpacked."""
    source = Path(os.environ.get("FAULTLENS_DATA", CHECKOUT.parent / "shared" / "data"))
    if (source / "cwru").is_dir():
        return source
    if not (source / "unpack").is_file():
        pytest.skip("needs the real measurements: set FAULTLENS_DATA to their folder")
    with FileLock(shared_tmp / "data.lock"):
        subprocess.run(["sh", source / "unpack", shared_tmp / "data"], check=True)
    return shared_tmp / "data"


@pytest.fixture(scope="session")
def environment_for():
    def environment(workspace, words, extra=None):
        trains = words[0] == "dvc" or {"run", "schedule", "reproduce"} & set(words[1:3])
        return tool_environment(workspace) | ({MOST_CORES: "1"} if trains else {}) | (extra or {})

    return environment


@pytest.fixture(scope="session")
def warm_start(tmp_path_factory):
    """Like `subprocess.run`, without the seconds of imports. See warm_start.py."""
    files = [tmp_path_factory.mktemp("output") / name for name in ("stdout", "stderr")]
    script = Path(__file__).with_name("warm_start.py")
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}

    def run(words, folder, environment):
        for file in files:
            file.unlink(missing_ok=True)  # the workers of the last command may still have it open
            file.touch()
        request = {
            "words": words,
            "folder": folder,
            "environment": environment,
            "files": [os.devnull, *files],
        }
        print(json.dumps(request, default=str), file=parent.stdin, flush=True)
        status = int(parent.stdout.readline())
        return subprocess.CompletedProcess(words, status, *(file.read_text() for file in files))

    with subprocess.Popen([sys.executable, script], **pipes) as parent:
        yield run
        parent.kill()  # it would wait for the end of its input, which a fork of this process may hold open


@pytest.fixture(scope="session")
def command(environment_for, warm_start):
    """`command(workspace, "faultlens", "run")` runs it there as a user would, and checks its exit status.

    With `env`, even an empty one, a new Python is started for it.
    """

    def run(workspace, *words, status=0, env=None):
        environment = environment_for(workspace, words, env)
        if env is None and words[0] in ("faultlens", "dvc"):
            done = warm_start(words, workspace.root, environment)
        else:
            done = subprocess.run(words, cwd=workspace.root, env=environment, capture_output=True, text=True)
        assert status in (None, done.returncode), done.stdout + done.stderr
        assert "Traceback" not in done.stderr, done.stderr
        return done

    return run


@pytest.fixture(scope="session")
def set_params():
    """`set_params(workspace, {"search.folds": 3})` edits params.yaml."""

    def edit(workspace, values):
        document = YAML().load(workspace.params_file)
        for key, value in values.items():
            *path, last = key.split(".")
            block = document
            for part in path:
                block = block[part]
            block[last] = value
            block.ca.items.pop(last, None)  # ruamel may misplace the key's comment
        YAML().dump(document, workspace.params_file)

    return edit


@pytest.fixture(scope="session")
def quick_workspace(set_params):
    """`quick_workspace(folder)` makes an untrained workspace with small rigs and a narrow search."""

    def make(folder):
        workspace = init_workspace(folder)
        set_params(workspace, QUICK_TO_TRAIN)
        return workspace

    return make


@pytest.fixture(scope="session")
def pump_table():
    """`pump_table(assets=range(4))` makes a feature table in which `current rms` tells the classes apart."""

    def make(assets=range(4), labels=("healthy", "worn"), gap=6.0):
        rows = []
        for code, label in enumerate(labels):
            for asset in assets:
                random = np.random.default_rng([code, asset])
                name = f"{label}-{asset}"
                for signal, hint, noise in random.normal(size=(8, 3)):
                    values = {"current rms": gap * code + signal, "speed rms": code + hint, "noise": noise}
                    rows.append({"recording": f"{name}-a", "asset": name, "label": label, **values})
        return pd.DataFrame(rows)

    return make


@pytest.fixture(scope="session")
def train_and_register():
    """The stages in this process, which is much sooner done than `faultlens run`. Gives the version."""

    def train(workspace, name):
        for stage in ("ingest", "features", "evaluate", "train"):
            importlib.import_module(f"pipelines.stages.{stage}").run(workspace, name)
        return register(Registry(workspace), name, load_params(workspace))[0]

    return train


@pytest.fixture(scope="session")
def train_and_promote(train_and_register):
    def train(workspace, name):
        version = train_and_register(workspace, name)
        Registry(workspace).promote(name, version.id)

    return train


@pytest.fixture(scope="session")
def trained(shared_tmp, quick_workspace, command):
    """A workspace with champions for both simulated rigs. Tests that change it take `trained_copy`."""
    root, finished = shared_tmp / "trained plant", shared_tmp / "trained.done"
    with FileLock(shared_tmp / "trained.lock"):
        if not finished.exists():
            shutil.rmtree(root, ignore_errors=True)
            command(quick_workspace(root), "faultlens", "run", env={MOST_CORES: "2"})
            finished.touch()
    return Workspace(root)


@pytest.fixture
def trained_copy(trained, tmp_path):
    return Workspace(shutil.copytree(trained.root, tmp_path / "copied plant"))
