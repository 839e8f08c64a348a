"""Reading params.yaml, and keeping its list of data sets."""

import io
from collections.abc import Collection, Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any

from pydantic import ValidationError
from ruamel.yaml import YAML, YAMLError

from faultlens.errors import InputError, Problem, refusal
from faultlens.plugins import added, use_plugins
from faultlens.validation import keys_of, problems_of
from pipelines.workspace import Workspace
from pipelines.workspace.atomic import write_atomically
from pipelines.workspace.formats import check_format
from schemas.params import FORMAT, DatasetSettings, Params, check_name


def load_params(workspace: Workspace) -> Params:
    return _validate(_read(workspace.params_file, YAML(typ="safe")), workspace.params_file)


def check_declared(names: Iterable[str], declared: Collection[str]) -> None:
    remedy = f"Choose from: {', '.join(declared)}" if declared else "Add one with `faultlens data add`"
    if unknown := [name for name in names if name not in declared]:
        raise InputError(*(Problem(f"There is no data set {name!r}", remedy) for name in unknown))


def declare_dataset(workspace: Workspace, name: str) -> None:
    """Lists the data set, with default settings, unless it is listed already."""
    yaml = _editor()
    document = _read(workspace.params_file, yaml)
    params, default = _validate(document, workspace.params_file), DatasetSettings(channels=None)
    if check_name(name) in params.datasets:
        return
    datasets = document["datasets"]
    datasets.fa.set_block_style()
    datasets[name] = default.model_dump()
    if name not in params.simulation:
        # Untried rigs make way: `dvc repro` would train them, and `dvc pull` would miss their results.
        for rig in params.simulation:
            if params.datasets.get(rig) == default and not workspace.build(rig).exists():
                del datasets[rig]
    _write(workspace.params_file, document, yaml)


def forget_dataset(workspace: Workspace, name: str) -> None:
    yaml = _editor()
    document = _read(workspace.params_file, yaml)
    for block in ("datasets", "simulation"):
        document.get(block, {}).pop(name, None)
    _write(workspace.params_file, document, yaml)


def _editor() -> YAML:
    """Writes back what it read, comments included."""
    yaml = YAML()
    yaml.preserve_quotes, yaml.width = True, 4096
    yaml.representer.add_representer(
        type(None), lambda dumper, _: dumper.represent_scalar("tag:yaml.org,2002:null", "null")
    )
    return yaml


def _read(file: Path, yaml: YAML) -> Any:
    try:
        document = yaml.load(file.read_bytes())
    except YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        cause = f"It is not valid YAML: {getattr(error, 'problem', error)}"
        raise refusal(cause, "Mend that line", file=file, row=mark and mark.line + 1) from None
    if not isinstance(document, dict):
        raise refusal("It holds no settings", "Restore it with `git checkout params.yaml`", file=file)
    check_format(document.get("format"), FORMAT, file)
    return document


def _write(file: Path, document: Any, yaml: YAML) -> None:
    _validate(document, file)
    text = io.BytesIO()
    yaml.dump(document, text)
    write_atomically(file, text.getvalue())


def _validate(document: Any, file: Path) -> Params:
    place: tuple[str, ...] = ()
    try:
        _use_plugins(document.get("plugins", ()), file)
        params = _with_plugins(Params.model_validate(document))
        for name in params.datasets:
            place = ("datasets", name)
            params.search_for(name)
    except ValidationError as error:
        raise InputError(*problems_of(error, keys_of(Params), str(file), place)) from None
    return params


def _use_plugins(names: object, file: Path) -> None:
    """Before the rest is checked, since that may name their families and rankers."""
    if not isinstance(names, list | tuple):
        raise refusal("It must be a list, such as [my_features.py]", file=file, field="plugins")
    use_plugins(file.parent / f"{str(name).removesuffix('.py')}.py" for name in names)


def _with_plugins(params: Params) -> Params:
    """To name a plugin is enough for its families and rankers to join the lists."""
    families = tuple(dict.fromkeys((*params.features.families, *added("families"))))
    rankers = tuple(dict.fromkeys((*params.search.rankers, *added("rankers"))))
    features, search = replace(params.features, families=families), replace(params.search, rankers=rankers)
    return params.model_copy(update={"features": features, "search": search})
