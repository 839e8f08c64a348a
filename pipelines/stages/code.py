"""A fingerprint of each stage's code, so that DVC reruns just the stages that a change of code reaches."""

import ast
import hashlib
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from faultlens.plugins import IN_USE
from pipelines.workspace import Workspace
from pipelines.workspace.atomic import write_atomically

STAGES = ("simulate", "ingest", "features", "evaluate", "train", "report")
USE_PLUGINS = ("features", "evaluate", "train", "report")
SOURCE = Path(__file__).parents[2]
PACKAGES = ("faultlens", "schemas", "pipelines")
# These import every part's settings. A stage depends on the values, which DVC tracks.
UNFOLLOWED = ("pipelines.workspace.params", "schemas.params")
# These import their modules by name, which no import statement shows.
WHOLE_FOLDERS = {
    "faultlens.io.signal_file": "faultlens/io/formats",
    "faultlens.inspection.rules": "faultlens/inspection/rules",
    "faultlens.plant.parts": "faultlens/plant/parts",
}
DATA_FILES = ("templates/*.html", "*weights.json")


def run(workspace: Workspace) -> None:
    for stage in STAGES:
        digests = [fingerprint(f"pipelines.stages.{stage}")]
        digests += [plugin.digest for plugin in IN_USE if stage in USE_PLUGINS]
        write_atomically(workspace.build(".code") / stage, " ".join(digests).encode())


def fingerprint(module: str) -> str:
    """Covers the module, all of faultlens that it imports, even inside functions, and their data files."""
    digest = hashlib.sha256()
    for file in sorted(sources(module)):
        digest.update(file.read_bytes())
    return digest.hexdigest()


def sources(module: str) -> set[Path]:
    files: set[Path] = set()
    waiting = [module]
    while waiting:
        if (file := _file(name := waiting.pop())) and file not in files:
            files.add(file)
            waiting += _imports(file)
            if folder := WHOLE_FOLDERS.get(name):
                waiting += [
                    f"{folder}/{each.stem}".replace("/", ".") for each in (SOURCE / folder).glob("*.py")
                ]
    folders = {file.parent for file in files}
    return files | {file for folder in folders for data in DATA_FILES for file in folder.glob(data)}


@cache
def _file(name: str) -> Path | None:
    if name.partition(".")[0] not in PACKAGES or name in UNFOLLOWED:
        return None
    path = SOURCE.joinpath(*name.split("."))
    # Listing the folder tells the class `Lasso` from lasso.py where the file system ignores case.
    candidates = (path.with_name(f"{path.name}.py"), path / "__init__.py")
    return next((file for file in candidates if file.name in _listing(file.parent)), None)


@cache
def _listing(folder: Path) -> set[str]:
    return {file.name for file in folder.iterdir()} if folder.is_dir() else set()


@cache
def _imports(file: Path) -> list[str]:
    return list(_imported_names(ast.parse(file.read_bytes()), file.relative_to(SOURCE).parts))


def _imported_names(tree: ast.AST, place: tuple[str, ...]) -> Iterator[str]:
    for node in ast.iter_child_nodes(tree):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            package = place[: -node.level] if node.level else ()
            module = ".".join(filter(None, (*package, node.module)))
            yield module
            yield from (f"{module}.{alias.name}" for alias in node.names)
        elif not isinstance(node, ast.expr):
            yield from _imported_names(node, place)
