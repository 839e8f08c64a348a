import os
import shutil
import socket
import subprocess
import sys
import tarfile
import time
from contextlib import contextmanager
from types import SimpleNamespace

import httpx
import numpy as np
import pandas as pd
import psutil
import pytest
from packaging.requirements import Requirement

from pipelines.registry import Registry
from pipelines.registry.requirements import serving_requirements

pytestmark = pytest.mark.slow


@contextmanager
def bentoml_serve(python, folder, environment, *target):
    """With BentoML's own defaults, which faultlens must make safe. Telemetry is printed in place of sent."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    environment = {name: value for name, value in environment.items() if "DO_NOT_TRACK" not in name}
    server = subprocess.Popen(
        [python, "-m", "bentoml", "serve", *target, "--port", str(port)],
        cwd=folder,
        env=environment | {"__BENTOML_DEBUG_USAGE": "true"},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    )
    try:
        with httpx.Client(base_url=f"http://127.0.0.1:{port}", timeout=300, trust_env=False) as http:
            while server.poll() is None:
                try:
                    assert "faultlens" in http.get("/").text
                    break
                except httpx.ConnectError:
                    time.sleep(0.2)
            sockets = psutil.Process(server.pid).net_connections()
            assert {each.laddr.ip for each in sockets if each.status == "LISTEN"} == {"127.0.0.1"}
            yield http
    finally:
        server.terminate()
        print(said := server.communicate(timeout=60)[0])
    assert "Tracking Payload" not in said


def check_dockerfile(bento):
    lines = (bento / "env" / "docker" / "Dockerfile").read_text().splitlines()
    assert f"FROM python:3.{sys.version_info.minor}-slim AS base-container" in lines
    assert {"ARG BENTOML_DO_NOT_TRACK=true", "USER bentoml"} <= set(lines)
    copied = [line.split()[-2] for line in lines if line.startswith("COPY")]
    assert copied and all((bento / source).exists() for source in copied)
    assert any("pip install -r $BENTO_PATH/env/python/requirements.txt" in line for line in lines)


def test_bentoml_serves_a_workspace_with_safe_defaults(workspace, tmp_path, worn_row):
    environment = os.environ | {"BENTOML_HOME": str(tmp_path / "home")}
    with bentoml_serve(sys.executable, workspace.root, environment) as http:
        ask = {"url": "/v1/models/pumps/diagnose", "json": {"rows": [worn_row]}}
        assert http.post(**ask).json()["diagnoses"][0]["model_version"] == "v0002"
        assert http.post(**ask, headers={"Origin": "http://other.example"}).status_code == 403
    assert workspace.history_file.is_file()


def test_the_requirements_keep_their_platforms_and_leave_out_training():
    def wanted(features):
        version = SimpleNamespace(card=SimpleNamespace(features=range(features)))
        return {each.name: each for each in map(Requirement, serving_requirements([version]))}

    few = wanted(3)
    assert not few.keys() & {"dvc", "prefect", "pymc", "shap", "faultlens"} and "shap" in wanted(20)
    assert str(few["numpy"]) == f"numpy=={np.__version__}"
    on_windows = {"sys_platform": "win32"}
    assert few["colorama"].marker.evaluate(on_windows) and not few["uvloop"].marker.evaluate(on_windows)


def test_the_bento_holds_only_code_and_champions_and_serves_in_a_clean_environment(
    workspace, command, client, tmp_path, worn_row, outer_fault
):
    requests = {"pumps": {"rows": [worn_row]}, "rig": outer_fault}
    expected = {
        name: client.post(f"/v1/models/{name}/diagnose", json=body).json() for name, body in requests.items()
    }
    secret = "a-secret-of-this-plant"
    (workspace.root / ".env").write_text(secret)
    command(workspace, "faultlens", "bundle", env={"FAULTLENS_TOKEN": secret})
    Registry(workspace).rollback("pumps")

    [archive] = workspace.root.glob("*.bento")
    with tarfile.open(archive) as packed:
        packed.extractall(bento := tmp_path / "bento", filter="data")
    files = [file for file in bento.rglob("*") if file.is_file()]
    assert not [
        file for file in files if file.suffix in (".npy", ".sqlite") or secret.encode() in file.read_bytes()
    ]
    assert sorted(file.parent.name for file in files if file.name == "model.json") == ["v0001", "v0002"]
    requirements = bento / "env" / "python" / "requirements.txt"
    check_dockerfile(bento)

    uv, python = shutil.which("uv") or pytest.skip("needs uv"), tmp_path / "clean" / "bin" / "python"
    subprocess.run(
        [uv, "venv", "-q", "--python", sys.executable, tmp_path / "clean"], check=True, cwd=tmp_path
    )
    subprocess.run(
        [uv, "pip", "install", "-q", "--python", python, "-r", requirements], check=True, cwd=tmp_path
    )
    environment = {"PATH": os.defpath, "HOME": str(tmp_path)}
    with bentoml_serve(python, tmp_path, environment, bento) as http:
        for name, body in requests.items():
            answer = http.post(f"/v1/models/{name}/diagnose", json=body).json()
            [there], [here] = answer["diagnoses"], expected[name]["diagnoses"]
            assert (there["verdict"], there["model_version"]) == (here["verdict"], here["model_version"])
            # Another environment may choose another BLAS kernel, which rounds differently.
            for key in ("probabilities", "features"):
                assert there[key] == pytest.approx(here[key], rel=1e-4, abs=1e-5)
        # Files are read in a process of their own, which must find the bento's code too.
        table = pd.DataFrame([worn_row]).to_parquet()
        assert http.post("/v1/models/pumps/upload", files={"file": ("a.parquet", table)}).status_code == 200
        assert http.post("/v1/models/rig/drift", json={}).status_code == 200
    assert (tmp_path / "bentoml" / "faultlens" / ".faultlens" / "log" / "diagnoses.sqlite").is_file()


def test_there_must_be_a_champion_and_no_file_is_overwritten(workspace, command):
    assert "exists" in command(workspace, "faultlens", "bundle", "--output", "params.yaml", status=2).stderr
    shutil.rmtree(workspace.registry)
    assert "no champion" in command(workspace, "faultlens", "bundle", status=2).stderr
