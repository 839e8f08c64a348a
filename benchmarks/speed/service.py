"""One row of DUDU-BLDC with its explanation over HTTP, and a minute under load.

The peers are BentoML services without an access log: one that does nothing, and a scikit-learn pipeline that
shap's KernelExplainer explains against as many background rows. One client asks each in turn, on connections
that stay open, and the medians are compared. Memory is the service's resident size after 15 s and after 60 s.
"""

import http.client
import importlib
import json
import socket
import statistics
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

import psutil
from ruamel.yaml import YAML

from benchmarks.measure import Result, real_data
from pipelines.datasets.fetching import from_folder, publication
from pipelines.datasets.store import add_content
from pipelines.registry import Registry
from pipelines.registry.registration import register
from pipelines.workspace import Workspace
from pipelines.workspace.environment import prepare_process, tool_environment
from pipelines.workspace.init import init_workspace
from pipelines.workspace.params import load_params

SIZES = (3, 9)
CLIENTS, SOAK_S, SETTLING_S = 8, 60, 15
# Python's allocator and the log's batches move the resident size by a few megabytes either way.
STEADY_MB = 10

PEER = """
import bentoml, numpy as np, shap
from pathlib import Path
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from pipelines.registry import Registry
from pipelines.workspace import Workspace

@bentoml.service(logging={"access": {"enabled": False}})
class Peer:
    def __init__(self):
        self.models = {}
        for version in Registry(Workspace(Path.cwd())).versions("motors"):
            table, features = version.reference(), list(version.model.features)
            X = table[features].to_numpy()
            pipeline = make_pipeline(StandardScaler(), LogisticRegression()).fit(X, table["label"])
            background = shap.sample(X, len(version.model.background))
            explainer = shap.KernelExplainer(pipeline.predict_proba, background)
            self.models[len(features)] = features, pipeline, explainer

    @bentoml.api
    async def empty(self) -> dict:
        return {}

    @bentoml.api
    def explain(self, rows: list[dict[str, float]], size: int) -> dict:
        features, pipeline, explainer = self.models[size]
        X = np.array([[row[name] for name in features] for row in rows])
        shares = explainer.shap_values(X, silent=True, l1_reg=False)
        return {"probabilities": pipeline.predict_proba(X).tolist(), "contributions": shares.tolist()}
"""
DIAGNOSE = "/v1/models/motors/diagnose"


def results() -> Iterator[Result]:
    prepare_process()
    with tempfile.TemporaryDirectory() as folder:
        workspace = trained_motors(Path(folder), SIZES)
        registry = Registry(workspace)
        version = registry.version("motors")
        rows = version.reference()[list(version.model.watched)].head(1).to_dict("records")
        (workspace.root / "peer.py").write_text(PEER)
        with _server(workspace, "faultlens", "serve") as (port, process):
            with _server(workspace, sys.executable, "-m", "bentoml", "serve", "peer:Peer") as (peer, _):
                for size, version in zip(SIZES, registry.versions("motors"), strict=True):
                    registry.promote("motors", version.id)
                    yield from _latency(port, peer, rows, size)
            yield _soak(registry, port, process, rows)


def trained_motors(folder: Path, sizes: Iterable[int]) -> Workspace:
    """A version of each size."""
    workspace = init_workspace(folder)
    add_content(workspace, "motors", from_folder(publication("dudu-bldc"), real_data() / "dudu-bldc"), "")
    for size in sizes:
        params = YAML().load(workspace.params_file)
        params["search"] |= {"rankers": ["mrmr"], "classifiers": ["logistic"]}
        params["search"] |= {"min_features": size, "max_features": size}
        YAML().dump(params, workspace.params_file)
        for stage in ("ingest", "features", "evaluate", "train"):
            importlib.import_module(f"pipelines.stages.{stage}").run(workspace, "motors")
        register(Registry(workspace), "motors", load_params(workspace))
    return workspace


@contextmanager
def _server(workspace: Workspace, *words: str) -> Iterator[tuple[int, psutil.Process]]:
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    command = [*words, "--host", "127.0.0.1", "--port", str(port)]
    quietly = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    process = psutil.Popen(command, cwd=workspace.root, env=tool_environment(workspace), **quietly)
    try:
        while True:
            with socket.socket() as probe:
                if probe.connect_ex(("127.0.0.1", port)) == 0:
                    break
            if process.poll() is not None:
                raise SystemExit(f"{' '.join(words)} did not start.")
            time.sleep(0.2)
        yield port, process
    finally:
        process.terminate()
        process.wait()


def _asker(port: int, path: str, message: dict) -> Callable[[], tuple[int, bytes]]:
    connection, body = http.client.HTTPConnection("127.0.0.1", port), json.dumps(message).encode()

    def ask() -> tuple[int, bytes]:
        connection.request("POST", path, body, {"Content-Type": "application/json"})
        response = connection.getresponse()
        return response.status, response.read()

    return ask


def _latency(port: int, peer: int, rows: list[dict], size: int) -> Iterator[Result]:
    contenders = [(peer, "/explain", {"rows": rows, "size": size}), (peer, "/empty", {})]
    contenders.append((port, DIAGNOSE, {"rows": rows}))
    times: list[list[float]] = [[], [], []]
    for _ in range(10):
        for contender, taken in zip(contenders, times, strict=True):
            ask = _asker(*contender)
            for _ in range(20):
                start = time.perf_counter()
                status, answer = ask()
                taken.append(time.perf_counter() - start)
                assert status == 200, answer
    explainer, empty, ours = (1000 * statistics.median(taken) for taken in times)
    work = f"HTTP, one explained row of {size} features"
    measured = f"{explainer / ours:.1f}x ({ours:.2f} ms, {explainer:.1f} ms)"
    yield Result(f"{work}, beside scikit-learn and KernelExplainer", "5x", measured, explainer >= 5 * ours)
    measured = f"{ours / empty:.1f}x ({ours:.2f} ms, {empty:.2f} ms)"
    yield Result(f"{work}, beside an empty BentoML endpoint", "at most 3x", measured, ours <= 3 * empty)


def _soak(registry: Registry, port: int, process: psutil.Process, rows: list[dict]) -> Result:
    end = time.monotonic() + SOAK_S

    def keep_asking() -> Counter:
        ask, seen = _asker(port, DIAGNOSE, {"rows": rows}), Counter()
        while time.monotonic() < end:
            status, answer = ask()
            seen[json.loads(answer)["diagnoses"][0]["model_version"] if status == 200 else "error"] += 1
        return seen

    registry.promote("motors", "v0001")
    with ThreadPoolExecutor(CLIENTS) as pool:
        clients = [pool.submit(keep_asking) for _ in range(CLIENTS)]
        time.sleep(SETTLING_S)
        before = process.memory_info().rss
        time.sleep(SETTLING_S)
        registry.promote("motors", "v0002")
        seen = sum((client.result() for client in clients), Counter())
    growth_mb = (process.memory_info().rss - before) / 1e6
    return Result(
        "Eight HTTP clients for a minute, across a promotion",
        "no error, no growth in memory",
        f"{seen['error']} errors in {seen.total():,} requests, {growth_mb:+.1f} MB",
        set(seen) == {"v0001", "v0002"} and growth_mb < STEADY_MB,
    )
