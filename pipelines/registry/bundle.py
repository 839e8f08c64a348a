"""A bento of this installation's code, its dependencies' versions and the champions, and nothing else."""

import shutil
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

from faultlens.errors import refusal
from pipelines.registry import Registry, Version
from pipelines.registry.record import Record
from pipelines.registry.version import CARD, CHECKSUMS, MODEL, PLUGINS, REFERENCE, REPORT
from pipelines.workspace import Workspace
from pipelines.workspace.environment import tool_environment
from pipelines.workspace.init import TEMPLATES
from pipelines.workspace.params import load_params

BUNDLED_SETTINGS, BENTOFILE = "service.json", "bentofile.yaml"
PACKAGES = ("faultlens", "schemas", "pipelines", "service")


@dataclass(frozen=True)
class Bundle:
    tag: str
    file: Path
    versions: list[Version]


def build_bundle(workspace: Workspace, names: list[str], output: Path | None) -> Bundle:
    """`bentoml build` and `bentoml export`. The file is `output`, by default in the workspace."""
    versions = champions_to_bundle(Registry(workspace), names)
    load_params(workspace)  # refused here in plain words
    if output and (output.exists() or not output.absolute().parent.is_dir()):
        raise refusal("It exists already, or its folder does not", "Choose another --output", file=output)
    # A workspace of release 0.1.0 has none.
    bentofile = own if (own := workspace.root / BENTOFILE).exists() else TEMPLATES / BENTOFILE
    chosen = f"champions={','.join(version.name for version in versions)}"

    with tempfile.TemporaryDirectory(prefix="faultlens-bundle-") as scratch:
        archive, home = Path(scratch, "faultlens.bento"), Path(scratch, "home")
        said = _bentoml(workspace, home, "build", "-f", str(bentofile), "--arg", chosen, "--output", "tag")
        tag = said.rpartition("__tag__:")[2].strip()
        _bentoml(workspace, home, "export", tag, str(archive))
        output = output or workspace.root / f"{tag.replace(':', '-')}.bento"
        shutil.move(archive, output)
    return Bundle(tag, output, versions)


def champions_to_bundle(registry: Registry, names: list[str]) -> list[Version]:
    """Those of these names, or all."""
    versions = [registry.champion(name) for name in dict.fromkeys(names or registry.champions())]
    if not versions:
        raise refusal("There is no champion to bundle", "Train one with `faultlens run`")
    for version in versions:
        version.verify()
    return versions


def fill_bento(folder: Path, registry: Registry, versions: list[Version]) -> None:
    """Puts the code, the service's settings and the champions into a bento's source folder."""
    installed, bundled = Path(__file__).parents[2], Registry(Workspace(folder))
    left_out = shutil.ignore_patterns("__pycache__", ".*")
    for package in PACKAGES:
        shutil.copytree(installed / package, folder / package, ignore=left_out, dirs_exist_ok=True)
    (folder / BUNDLED_SETTINGS).write_text(load_params(registry.workspace).service.model_dump_json(indent=1))

    for version in versions:
        copy = bundled.folder(version.name) / version.id
        copy.mkdir(parents=True, exist_ok=True)
        for file in (CARD, MODEL, REFERENCE, CHECKSUMS, REPORT, PLUGINS):
            if (version.folder / file).exists():
                shutil.copyfile(version.folder / file, copy / file)
    history = [decision for version in versions for decision in registry.history(version.name)]
    Record.of(history).write(bundled.workspace.registry)


def _bentoml(workspace: Workspace, home: Path, *arguments: str) -> str:
    done = subprocess.run(
        [sys.executable, "-m", "bentoml", *arguments],
        cwd=workspace.root,
        env=tool_environment(workspace) | {"BENTOML_HOME": str(home)},
        capture_output=True,
        errors="replace",
        check=False,
    )
    if done.returncode:
        raise OSError(f"`bentoml {arguments[0]}` failed: {done.stderr.strip().rpartition(chr(10))[2]}")
    return done.stdout
