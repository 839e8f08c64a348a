"""Whether `faultlens run` has anything to do. If it has not, nobody needs to wait for Prefect to start.

A run that finished all its work leaves a note of the files that it saw. Any doubt counts as work.
"""

import hashlib
import json
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from importlib.metadata import version
from pathlib import Path

from faultlens.errors import InputError
from pipelines.stages import code
from pipelines.workspace import Workspace
from pipelines.workspace.atomic import write_atomically
from pipelines.workspace.dvc import run_dvc


def history_state(workspace: Workspace) -> str:
    """Take it before a run: a finding can be corrected at any time, and the next run must follow that."""
    return _state([workspace.history_file])


def note_finished(workspace: Workspace, versions: dict[str, str], history: str) -> None:
    """`versions` has the id of the version that each data set ended with."""
    note = {"versions": versions, "history": history, "files": _files_state(workspace, versions)}
    with suppress(OSError):
        write_atomically(_note_file(workspace), json.dumps(note).encode())


def unchanged_versions(workspace: Workspace, names: list[str]) -> dict[str, str] | None:
    """Each data set's version, or None if there may be work. The caller holds the workspace."""
    with suppress(InputError, OSError, ValueError, LookupError):
        note = json.loads(_note_file(workspace).read_bytes())
        versions = {name: note["versions"][name] for name in names}
        now = (history_state(workspace), _files_state(workspace, note["versions"]))
        if now == (note["history"], note["files"]):
            with ThreadPoolExecutor(1) as pool:
                are_up_to_date = pool.submit(_stages_are_up_to_date, workspace, names)
                from pipelines.registry import Registry  # slow to import, so DVC works meanwhile

                for name, version_id in versions.items():
                    Registry(workspace).version(name, version_id).verify()
                return versions if are_up_to_date.result() else None
    return None


def nothing_new(name: str, version_id: str, status: str) -> str:
    return f"{name}: nothing new, it is still {version_id}" + ("" if status == "champion" else f" ({status})")


def _stages_are_up_to_date(workspace: Workspace, names: list[str]) -> bool:
    code.run(workspace)
    changed = run_dvc(workspace, "status", "--json", "--with-deps", *(f"report@{name}" for name in names))
    return json.loads(changed) == {"code": ["always changed"]}


def _files_state(workspace: Workspace, names: Iterable[str]) -> str:
    """Of all that the steps after the stages read and write."""
    root = workspace.root
    # By content, because DVC writes dvc.lock again even when nothing has changed.
    texts = [workspace.params_file, root / "dvc.lock", root / ".gitignore", *sorted(root.glob("data/*.dvc"))]
    digest = hashlib.sha256(b"".join(file.read_bytes() for file in texts if file.exists())).hexdigest()
    files: list[Path] = []
    for folder in (workspace.registry / "models", workspace.registry / "decisions"):
        files += folder.rglob("*")
    for name in names:
        files += workspace.reports(name).glob("v*.html")
    return f"{version('faultlens')} {digest} {_state(files)}"


def _state(files: list[Path]) -> str:
    found = [(file.name, file.stat()) for file in sorted(files) if file.is_file()]
    listing = [(name, stat.st_size, stat.st_mtime_ns) for name, stat in found]
    return hashlib.sha256(json.dumps(listing).encode()).hexdigest()


def _note_file(workspace: Workspace) -> Path:
    return workspace.cache / ".last-run.json"
