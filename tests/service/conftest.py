import re
import shutil
import subprocess
import time
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass

import httpx
import numpy as np
import pandas as pd
import pytest
from filelock import FileLock
from starlette.testclient import TestClient

from faultlens.simulation import bearing_rig
from pipelines.datasets.store import add_dataset
from pipelines.datasets.writing import write_recordings
from pipelines.registry import Registry
from pipelines.workspace import Workspace
from schemas.service import ServiceSettings
from service.bento import create_service
from service.site import Site

PUMP_CLASSES = {"healthy": (0, 0), "worn": (4, 0), "bent": (0, 4)}
PUMP_COLUMNS = ["Flow", "noise", "heat", "spare"]


def pump_table(seed, assets=4):
    rng = np.random.default_rng(seed)
    return pd.concat(
        pd.DataFrame(rng.normal([*centre, 0, 0], 1, (6, 4)), columns=PUMP_COLUMNS).assign(
            label=label, asset=f"{label}-{seed}-{asset}", recording=f"{label}-{seed}-{asset}-a", rpm=1500.0
        )
        for label, centre in PUMP_CLASSES.items()
        for asset in range(assets)
    )


@pytest.fixture(scope="session")
def plant(shared_tmp, quick_workspace, train_and_promote):
    """Champions for `rig` (signals) and `pumps` (a table, v0002 after v0001). Tests take `workspace`."""
    root, finished = shared_tmp / "served plant", shared_tmp / "served.done"
    with FileLock(shared_tmp / "served.lock"):
        if not finished.exists():
            shutil.rmtree(root, ignore_errors=True)
            workspace = quick_workspace(root)
            write_recordings(root / "rig", bearing_rig(assets_per_class=3, speeds_rpm=[500], rate_hz=12000))
            add_dataset(workspace, "rig", root / "rig" / "manifest.csv")
            train_and_promote(workspace, "rig")
            for seed in (0, 1):
                pump_table(seed).to_csv(root / f"pumps-{seed}.csv", index=False)
                add_dataset(workspace, "pumps", root / f"pumps-{seed}.csv")
                train_and_promote(workspace, "pumps")
            finished.touch()
    return Workspace(root)


@pytest.fixture
def workspace(plant, tmp_path):
    return Workspace(shutil.copytree(plant.root, tmp_path / "plant"))


@pytest.fixture
def open_client(workspace):
    """`open_client(max_rows=5)` runs the service in this process, with no socket."""
    with ExitStack() as stack:

        def start(base_url="http://127.0.0.1", **settings):
            site = Site(workspace, Registry(workspace), ServiceSettings(**settings))
            client = stack.enter_context(TestClient(create_service(site).to_asgi(), base_url))
            client.site = site
            return client

        yield start


@pytest.fixture
def client(open_client):
    return open_client()


@pytest.fixture(scope="session")
def worn_row():
    return {"Flow": 4.1, "noise": 0.2, "heat": 0.1, "spare": -0.3}


@pytest.fixture(scope="session")
def outer_fault():
    """A request with a bearing that is new to `rig`."""
    rig = bearing_rig(seed=0, assets_per_class=4, speeds_rpm=[500], rate_hz=12000)
    recording = next(each for each in rig if each.asset == "outer-4").recording
    samples = recording.channels[0].samples.tolist()
    return {"signal": samples, "sample_rate_hz": 12000, "rpm": recording.rpm, **vars(recording.bearing)}


@dataclass
class Server:
    process: subprocess.Popen
    url: str
    http: httpx.Client


@pytest.fixture(scope="session")
def running(environment_for):
    """`with running(workspace, "faultlens", "serve", "--port", "0")` waits until it tells its address."""

    @contextmanager
    def start(workspace, *words, env=None, **options):
        said = workspace.root / f"{words[1]}.log"
        with said.open("w") as errors:
            environment = environment_for(workspace, words, env)
            process = subprocess.Popen(words, cwd=workspace.root, env=environment, stderr=errors, **options)
        try:
            deadline = time.monotonic() + 300
            while not (url := re.search(r"http://127\.0\.0\.1:\d+(?=\s)", said.read_text())):
                assert process.poll() is None and time.monotonic() < deadline, said.read_text()
                time.sleep(0.05)
            with httpx.Client(base_url=url[0], timeout=300, trust_env=False) as http:
                yield Server(process, url[0], http)
            assert "Traceback" not in said.read_text(), said.read_text()
        finally:
            process.terminate()
            process.wait(60)

    return start


@pytest.fixture(scope="session")
def serving(running):
    return lambda workspace, *words, **options: running(
        workspace, "faultlens", "serve", "--port", "0", *words, **options
    )
