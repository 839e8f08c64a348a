"""The packages that a bento needs, at the versions that are installed here."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache
from importlib import metadata

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from faultlens.models.shapley import MOST_EXACT_FEATURES
from pipelines.registry.version import Version

NOT_FOR_SERVING = {"dvc", "pooch", "prefect", "pymc", "rich", "shap", "tqdm", "uv"}
# By `sys_platform`: the `platform_system`, the `os_name` and the usual values of `platform_machine`.
PLATFORMS = {
    "linux": ("Linux", "posix", ("x86_64", "aarch64")),
    "darwin": ("Darwin", "posix", ("arm64",)),
    "win32": ("Windows", "nt", ("AMD64",)),
}


def serving_requirements(versions: Iterable[Version]) -> list[str]:
    """Down to the last dependency. One that only some platforms need has a marker for those."""
    left_out = set(NOT_FOR_SERVING)
    if any(len(version.card.features) > MOST_EXACT_FEATURES for version in versions):
        left_out.remove("shap")
    needed_on = defaultdict(set)
    for platform, (system, os_name, machines) in PLATFORMS.items():
        for machine in machines:
            environment = {
                "sys_platform": platform,
                "platform_system": system,
                "os_name": os_name,
                "platform_machine": machine,
            }
            for line in _needed(environment, left_out):
                needed_on[line].add(platform)
    return [line + _marker(platforms) for line, platforms in sorted(needed_on.items())]


def _needed(environment: dict[str, str], left_out: set[str]) -> Iterator[str]:
    wanted = [each for each in _requirements("faultlens", "", environment) if each.name not in left_out]
    seen: set[tuple[str, str]] = set()
    while wanted:
        requirement = wanted.pop()
        name = canonicalize_name(requirement.name)
        try:
            yield f"{name}=={metadata.version(name)}"
        except metadata.PackageNotFoundError:  # it is for another platform, whose installer picks the version
            yield f"{name}{requirement.specifier}"
            continue
        for extra in ("", *requirement.extras):
            if (name, extra) not in seen:
                seen.add((name, extra))
                wanted += _requirements(name, extra, environment)


def _requirements(distribution: str, extra: str, environment: dict[str, str]) -> list[Requirement]:
    stated = _stated(distribution)
    return [
        each for each in stated if not each.marker or each.marker.evaluate(environment | {"extra": extra})
    ]


@cache
def _stated(distribution: str) -> list[Requirement]:
    return list(map(Requirement, metadata.requires(distribution) or ()))


def _marker(platforms: set[str]) -> str:
    if platforms == set(PLATFORMS):
        return ""
    return " ; " + " or ".join(f'sys_platform == "{each}"' for each in sorted(platforms))
