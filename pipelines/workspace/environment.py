"""The environment variables under which faultlens and the tools that it starts must run."""

import gc
import os
import sysconfig
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import faultlens
from faultlens.errors import InputError
from pipelines.workspace import Workspace

# Some tools read these once, when they are imported.
SAFE_DEFAULTS = {
    "DO_NOT_TRACK": "1",
    "DVC_NO_ANALYTICS": "1",
    "PREFECT_SERVER_ANALYTICS_ENABLED": "false",
    "BENTOML_DO_NOT_TRACK": "true",
    # Keeps the current folder off the path of `python -m`, where a user's flows.py would shadow ours.
    "PYTHONSAFEPATH": "1",
}


def prepare_process() -> None:
    """Call before any of the tools is imported. Child processes inherit the result."""
    os.environ.update(SAFE_DEFAULTS)
    # numba looks in these two places, and refuses to compile if it can write to neither.
    beside_package = Path(faultlens.__file__).with_name("__pycache__")
    at_home = Path(os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache"), "numba")  # noqa: PTH111
    if not ("NUMBA_CACHE_DIR" in os.environ or _writable(beside_package) or _writable(at_home)):
        os.environ["NUMBA_CACHE_DIR"] = str(_last_resort())


@contextmanager
def loading_libraries() -> Iterator[None]:
    """Imports make millions of lasting objects, and the search for garbage among them is time lost."""
    gc.collect()  # what is frozen is never freed
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()


def tool_environment(workspace: Workspace) -> dict[str, str]:
    """For a subprocess: this installation's commands come first, and state stays in the workspace."""
    return {
        **os.environ,
        **SAFE_DEFAULTS,
        "PATH": os.pathsep.join([sysconfig.get_path("scripts"), *os.get_exec_path()]),
        "DVC_SITE_CACHE_DIR": str(workspace.cache / ".dvc"),
        "BENTOML_HOME": str(workspace.registry),
    }


def _writable(folder: Path) -> bool:
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError:
        return False
    return os.access(folder, os.W_OK)


def _last_resort() -> Path:
    """Never a fixed name in /tmp: numba unpickles what it finds in its cache."""
    import tempfile

    with suppress(InputError):
        if _writable(folder := Workspace.find().cache / ".numba"):
            return folder
    return Path(tempfile.mkdtemp(prefix="faultlens-"))
