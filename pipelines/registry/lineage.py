"""All that a version was made from, and making it again from that."""

import io
import subprocess
from collections.abc import Callable
from importlib.metadata import version as installed
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML

from faultlens.errors import refusal
from pipelines.datasets.versions import pointer_file
from pipelines.registry.version import Version, sha256
from pipelines.stages import outputs
from pipelines.stages.running import run_stage
from pipelines.workspace import Workspace
from pipelines.workspace.atomic import write_atomically
from pipelines.workspace.dvc import DvcError, reproduce, run_dvc
from pipelines.workspace.init import init_workspace

RESULTS = {"features": outputs.FEATURES, "evaluation": outputs.EVALUATION, "model": outputs.MODEL}


def lineage_of(workspace: Workspace, name: str) -> dict[str, Any]:
    """It does not rest on the commit, because the state that was trained on may never be committed."""
    params, pointer, lock = (
        _yaml(workspace.params_file),
        pointer_file(workspace, name),
        workspace.root / "dvc.lock",
    )
    stages = _yaml(lock).get("stages", {}) if lock.exists() else {}
    own = [stage for key, stage in stages.items() if key.endswith(f"@{name}")]
    return {
        "faultlens": installed("faultlens"),
        "git_commit": _git(workspace, "rev-parse", "--verify", "--quiet", "HEAD") or None,
        "has_uncommitted_changes": bool(
            _git(workspace, "status", "--porcelain", "params.yaml", "dvc.yaml", f"data/{name}.dvc")
        ),
        "dvc_hashes": {
            each["path"]: each.get("md5")
            for stage in own
            for each in (*stage.get("deps", ()), *stage.get("outs", ()))
        },
        "data_pointer": _yaml(pointer) if pointer.exists() else None,
        "params": {key: params[key] for key in ("features", "search")}
        | {
            key: {name: params[key][name]} if name in params[key] else {}
            for key in ("simulation", "datasets")
        },
    }


def make_again(
    workspace: Workspace, version: Version, folder: Path, on_stage: Callable[[str], None]
) -> dict[str, bool]:
    """In a new workspace in `folder`, so the present one is not touched. Says which results are the same."""
    name, lineage = version.name, version.card.lineage
    if not lineage:
        raise refusal(f"{name} {version.id} was made by release 0.1.0, which did not keep its parameters")
    if folder.exists() and (folder.is_file() or any(folder.iterdir())):
        raise refusal("This is not an empty folder", "Name a new one", file=folder)
    again = init_workspace(folder)
    # Numbered, because two of them may have come from different folders under one name.
    plugins = {f"plugin_{place}.py": each.source for place, each in enumerate(version.plugins(), 1)}
    for file, source in plugins.items():
        write_atomically(again.root / file, source.encode())
    _write_yaml(again.params_file, _yaml(again.params_file) | lineage["params"] | {"plugins": list(plugins)})
    if lineage["data_pointer"]:
        _write_yaml(pointer_file(again, name), lineage["data_pointer"])
        _get_data(workspace, again, name)
    reproduce(again, "--no-run-cache", f"report@{name}", on_stage=on_stage, run_stage=run_stage)
    built = outputs.Outputs(again.build(name))
    return {key: sha256(built.content(file)) == version.card.hashes[key] for key, file in RESULTS.items()}


def _get_data(workspace: Workspace, again: Workspace, name: str) -> None:
    """From the workspace's own cache, which is first filled from its remote if need be."""
    cache = workspace.root / run_dvc(workspace, "cache", "dir").strip()
    run_dvc(again, "cache", "dir", "--local", str(cache))
    try:
        run_dvc(again, "checkout", f"data/{name}.dvc")
    except DvcError:
        # DVC fetches only what a pointer inside the workspace names.
        wanted = workspace.registry / f"{name}.dvc"
        write_atomically(wanted, pointer_file(again, name).read_bytes())
        try:
            run_dvc(workspace, "fetch", str(wanted))
            run_dvc(again, "checkout", f"data/{name}.dvc")
        except DvcError:
            cause = "Its data is neither in DVC's cache nor on the remote"
            raise refusal(cause, "Ask whoever trained it to use `dvc push --all-commits`") from None
        finally:
            wanted.unlink()


def _yaml(file: Path) -> dict[str, Any]:
    return YAML(typ="safe").load(file.read_bytes()) or {}


def _write_yaml(file: Path, document: dict[str, Any]) -> None:
    YAML().dump(document, text := io.BytesIO())
    write_atomically(file, text.getvalue())


def _git(workspace: Workspace, *words: str) -> str:
    return subprocess.run(
        ["git", *words], cwd=workspace.root, capture_output=True, text=True, check=False
    ).stdout.strip()
