import json
import os
import signal
import subprocess
import threading
import time
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, HTTPServer

import httpx
import pytest


@pytest.fixture
def start(environment_for):
    """Starts a command in a process group of its own, which ends with the test. Its stderr is a pipe."""
    started = []

    def start(workspace, *words, env=None):
        environment = environment_for(workspace, words, env)
        options = {"stderr": subprocess.PIPE, "text": True, "start_new_session": True}
        started.append(subprocess.Popen(words, cwd=workspace.root, env=environment, **options))
        return started[-1]

    yield start
    for process in started:
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.communicate()


@pytest.fixture(scope="session")
def read_until():
    def read(process, text):
        lines = []
        for line in process.stderr:
            if text in line:
                return line
            lines.append(line)
        pytest.fail(f"It ended without saying {text!r}:\n{''.join(lines)}")

    return read


class Scheduler(httpx.Client):
    """A running `faultlens schedule`, as its UI sees it."""

    process: subprocess.Popen

    def request(self, *arguments, **options):
        """Tries again while Prefect's database is busy, as Prefect's own clients do."""
        for _ in range(20):
            if (response := super().request(*arguments, **options)).status_code != 503:
                break
            time.sleep(0.5)
        return response

    def list(self, what, **filters):
        return self.post(f"/api/{what}/filter", json=filters).raise_for_status().json()

    def run(self, flow):
        """Starts a run as the UI's button does, and gives it once it has ended."""
        deployment = self.get(f"/api/deployments/name/{flow}/{flow}").json()
        run = (
            self.post(f"/api/deployments/{deployment['id']}/create_flow_run", json={})
            .raise_for_status()
            .json()
        )
        deadline = time.monotonic() + 600
        while run["state_type"] not in ("COMPLETED", "FAILED", "CRASHED") and time.monotonic() < deadline:
            time.sleep(0.5)
            run = self.get(f"/api/flow_runs/{run['id']}").raise_for_status().json()
        return run


@pytest.fixture
def schedule(start, read_until):
    def serve(workspace, env=None):
        process = start(workspace, "faultlens", "schedule", "--port", "0", env=env)
        url = read_until(process, "UI is at").split()[4]
        scheduler = Scheduler(base_url=url, trust_env=False, timeout=60, headers={"Connection": "close"})
        scheduler.process = process
        return scheduler

    return serve


@pytest.fixture
def add_table(command, tmp_path):
    def add(workspace, name, table, *options):
        table.to_csv(file := tmp_path / f"{name}.csv", index=False)
        command(workspace, "faultlens", "data", "add", name, file, *options)
        return file

    return add


@pytest.fixture
def webhook():
    """A receiver with its `url` and its `messages`. It fails the first request, as a busy one would."""

    class Receiver(BaseHTTPRequestHandler):
        def do_POST(self):
            message = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            if server.awake:
                server.messages.append(message)
            self.send_response(204 if server.awake else 503)
            self.end_headers()
            server.awake = True

    server = HTTPServer(("127.0.0.1", 0), Receiver)
    server.url, server.messages, server.awake = f"http://127.0.0.1:{server.server_port}/hook", [], False
    threading.Thread(target=server.serve_forever, daemon=True).start()
    yield server
    server.shutdown()
    server.server_close()
