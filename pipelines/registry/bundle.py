"""A bento of this installation's code, its dependencies' versions and the champions, and nothing else."""

import importlib.metadata
import shutil
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

import yaml
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from faultlens.errors import refusal
from pipelines.registry import Registry, Version
from pipelines.registry.record import Record
from pipelines.registry.version import CARD, CHECKSUMS, MODEL, PLUGINS, REFERENCE, REPORT
from pipelines.workspace import Workspace
from pipelines.workspace.environment import SAFE_DEFAULTS, tool_environment
from pipelines.workspace.params import load_params

BUNDLED_SETTINGS = "service.json"
PACKAGES = ("faultlens", "schemas", "pipelines", "service")
ONLY_FOR_TRAINING = ("dvc", "pooch", "prefect", "pymc", "uv")

ENTRY = '''"""What `bentoml serve` loads."""

from pathlib import Path

from service.bento import bundled_service

service = bundled_service(Path(__file__).parent)
'''


@dataclass(frozen=True)
class Bundle:
    tag: str
    file: Path
    versions: list[Version]


def build_bundle(workspace: Workspace, names: list[str], output: Path | None) -> Bundle:
    """Of the named champions, or of all. The file is `output`, by default in the workspace."""
    registry = Registry(workspace)
    versions = [registry.champion(name) for name in dict.fromkeys(names or registry.champions())]
    if not versions:
        raise refusal("There is no champion to bundle", "Train one with `faultlens run`")
    if output and (output.exists() or not output.absolute().parent.is_dir()):
        raise refusal("It exists already, or its folder does not", "Choose another --output", file=output)

    # Outside the workspace, whose ignore files and settings BentoML would otherwise find.
    with tempfile.TemporaryDirectory(prefix="faultlens-bundle-") as scratch:
        context, archive = Path(scratch, "context"), Path(scratch, "faultlens.bento")
        _copy_code(context)
        _copy_champions(registry, versions, Registry(Workspace(context)))
        (context / BUNDLED_SETTINGS).write_text(load_params(workspace).service.model_dump_json(indent=1))
        (context / "entry.py").write_text(ENTRY)
        (context / "bentofile.yaml").write_text(yaml.safe_dump(_bentofile(versions)))

        environment = tool_environment(workspace) | {"BENTOML_HOME": str(Path(scratch, "home"))}
        tag = _bentoml(environment, context, "build", "--output", "tag").rpartition("__tag__:")[2].strip()
        _bentoml(environment, context, "export", tag, str(archive))
        output = output or workspace.root / f"{tag.replace(':', '-')}.bento"
        shutil.move(archive, output)
    return Bundle(tag, output, versions)


def pinned_requirements() -> list[str]:
    """The installed versions of all that serving needs, followed down to the last dependency."""
    wanted = [each for each in _requirements("faultlens", "") if each.name not in ONLY_FOR_TRAINING]
    seen: set[tuple[str, str]] = set()
    while wanted:
        requirement = wanted.pop()
        for extra in ("", *requirement.extras):
            if (key := (canonicalize_name(requirement.name), extra)) not in seen:
                seen.add(key)
                wanted += _requirements(*key)
    return sorted({f"{name}=={importlib.metadata.version(name)}" for name, _ in seen})


def _requirements(distribution: str, extra: str) -> list[Requirement]:
    stated = map(Requirement, importlib.metadata.requires(distribution) or ())
    return [each for each in stated if each.marker is None or each.marker.evaluate({"extra": extra})]


def _copy_code(context: Path) -> None:
    installed = Path(__file__).parents[2]
    for package in PACKAGES:
        shutil.copytree(
            installed / package, context / package, ignore=shutil.ignore_patterns("__pycache__", ".*")
        )


def _copy_champions(registry: Registry, versions: list[Version], bundled: Registry) -> None:
    for version in versions:
        folder = bundled.folder(version.name) / version.id
        version.verify()
        folder.mkdir(parents=True)
        for file in (CARD, MODEL, REFERENCE, CHECKSUMS, REPORT, PLUGINS):
            if (version.folder / file).exists():
                shutil.copyfile(version.folder / file, folder / file)
    history = [decision for version in versions for decision in registry.history(version.name)]
    Record.of(history).write(bundled.workspace.registry)


def _bentofile(versions: list[Version]) -> dict:
    return {
        "service": "entry:service",
        "description": "\n".join(f"- {each.name} {each.id}: {each.card.summary}" for each in versions),
        "labels": {"champions": " ".join(f"{each.name}:{each.id}" for each in versions)},
        "include": ["*"],
        "python": {"packages": pinned_requirements(), "lock_packages": False},
        "envs": [{"name": name, "value": value} for name, value in SAFE_DEFAULTS.items()],
    }


def _bentoml(environment: dict[str, str], folder: Path, *arguments: str) -> str:
    command = [sys.executable, "-m", "bentoml", *arguments]
    done = subprocess.run(
        command, cwd=folder, env=environment, capture_output=True, errors="replace", check=False
    )
    if done.returncode:
        raise OSError(f"`bentoml {arguments[0]}` failed: {done.stderr.strip().rpartition(chr(10))[2]}")
    return done.stdout
