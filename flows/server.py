"""Prefect's server, in a thread of this process: it starts sooner, and no kill can leave it behind."""

import os
import shutil
import socket
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import chdir, contextmanager
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

from pipelines.workspace import Workspace
from pipelines.workspace.environment import loading_libraries
from pipelines.workspace.lock import exclusive
from service.network import from_another_site, listen

if TYPE_CHECKING:
    from starlette.types import ASGIApp, Receive, Scope, Send


@contextmanager
def prefect_server(
    workspace: Workspace, host: str, port: int, token: str | None, full: bool
) -> Iterator[str]:
    """Gives the server's address. Enter it before Prefect is imported, which reads its settings then.

    Only a `full` server has the UI and runs schedules. Both kinds write to the workspace's one database.
    """
    listener, url = listen(host, port)
    workspace.prefect.mkdir(parents=True, exist_ok=True)
    _configure(workspace, url, token, full)
    # Prefect imports from the current folder, where a user's flows.py would shadow ours, and reads its .env.
    with chdir(workspace.state), _serving(workspace, listener, token is not None, full):
        yield url


@contextmanager
def _serving(workspace: Workspace, listener: socket.socket, has_token: bool, full: bool) -> Iterator[None]:
    with loading_libraries():
        import uvicorn
        from httpx import HTTPStatusError
        from prefect.events.worker import EventsWorker
        from prefect.logging.handlers import APILogWorker
        from prefect.server.api.server import create_app

    advice = f"If the disk is not full, delete {workspace.prefect}: it holds only the list of past runs."
    with exclusive(workspace, "Prefect to start", "prefect"), loading_libraries():
        ready = workspace.prefect / "ready"
        if not ready.exists():  # what a killed start has left may be of no use
            print("Setting up Prefect's database, once for this workspace.", file=sys.stderr)
            from flows.database import make_database

            shutil.rmtree(workspace.prefect, ignore_errors=True)
            make_database(workspace.prefect / "prefect.db")
        app = _guarded(create_app(ephemeral=not full, webserver_only=not full), has_token)
        server = uvicorn.Server(uvicorn.Config(app, log_level="critical", timeout_graceful_shutdown=2))
        thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
        thread.start()
        while not server.started:
            if not thread.is_alive():
                raise OSError(f"Prefect did not start. {advice}")
            time.sleep(0.02)
        ready.touch()
    try:
        yield
    except HTTPStatusError as error:
        raise OSError(f"Prefect could not record the run. {advice}") from error
    finally:
        APILogWorker.drain_all(timeout=5)
        EventsWorker.drain_all(timeout=5)
        server.should_exit = True
        thread.join(timeout=10)


def _configure(workspace: Workspace, url: str, token: str | None, full: bool) -> None:
    # A user's own Prefect settings would point at another server or database.
    for name in [name for name in os.environ if name.startswith("PREFECT_")]:
        del os.environ[name]
    settings = {
        "HOME": str(workspace.prefect),
        "API_URL": f"{url}/api",
        "SERVER_UI_API_URL": "/api",
        "SERVER_UI_STATIC_DIRECTORY": str(workspace.prefect / "ui"),
        "SERVER_UI_SHOW_PROMOTIONAL_CONTENT": "false",
        "SERVER_ANALYTICS_ENABLED": "false",
        "SERVER_CORS_ALLOWED_ORIGINS": url,
        "SERVER_REGISTER_BLOCKS_ON_START": "false",
        "RUNNER_POLL_FREQUENCY": "2",
        # Failures are told in plain words. Their tracebacks are in the UI.
        "LOGGING_HANDLERS_CONSOLE_LEVEL": "CRITICAL",
        "LOGGING_INTERNAL_LEVEL": "CRITICAL",
    }
    if token:
        settings |= {"SERVER_API_AUTH_STRING": token, "API_AUTH_STRING": token}
    os.environ.update({f"PREFECT_{name}": value for name, value in settings.items()})
    os.environ["no_proxy"] = (
        f"{urlsplit(url).hostname},{os.environ.get('no_proxy', os.environ.get('NO_PROXY', ''))}"
    )


def _guarded(app: "ASGIApp", has_token: bool) -> "ASGIApp":
    """Prefect's CORS setting stops neither a simple POST, nor a websocket, nor a rebound name."""
    from starlette.datastructures import Headers
    from starlette.responses import PlainTextResponse
    from starlette.websockets import WebSocketClose

    async def guard(scope: "Scope", receive: "Receive", send: "Send") -> None:
        if scope["type"] == "lifespan" or not from_another_site(
            scope.get("method", ""), Headers(scope=scope), has_token
        ):
            await app(scope, receive, send)
        elif scope["type"] == "websocket":
            await WebSocketClose()(scope, receive, send)
        else:
            await PlainTextResponse("Requests from other sites are refused.", 403)(scope, receive, send)

    return guard
