"""From the stages' outputs to a version in BentoML's model store."""

import json
import shutil
from dataclasses import asdict, replace

from faultlens.errors import InputError
from faultlens.plain import to_plain
from faultlens.plugins import IN_USE
from faultlens.tables import operating_columns
from pipelines.registry.bento_model import description
from pipelines.registry.lineage import lineage_of
from pipelines.registry.record import now
from pipelines.registry.sharing import gives_plain_numbers
from pipelines.registry.store import Registry
from pipelines.registry.version import (
    CARD,
    MODEL,
    PLUGINS,
    REFERENCE,
    REPORT,
    Card,
    Version,
    sha256,
    with_checksums,
)
from pipelines.stages import outputs
from pipelines.workspace.atomic import write_atomically
from pipelines.workspace.formats import NewerFormat
from schemas.params import Params


def register(registry: Registry, name: str, params: Params) -> tuple[Version, bool]:
    """The version that holds what the stages made last, and whether it is new."""
    built = outputs.Outputs(registry.workspace.build(name))
    model, table = built.content(outputs.MODEL), built.content(outputs.FEATURES)
    search = to_plain(params.search_for(name))
    hashes = {
        "data": built.read(outputs.CONTENTS)["hash"],
        "parameters": sha256(json.dumps([search, built.read(outputs.RECIPE)]).encode()),
        "features": sha256(table),
        "model": sha256(model),
        "evaluation": sha256(built.content(outputs.EVALUATION)),
    }
    with registry.changing():
        versions = registry.versions(name)
        if same := next((version for version in reversed(versions) if _holds(version, hashes)), None):
            return same, False
        # The record counts too, so that the id of a deleted version never comes to mean another model.
        used = [version.folder.name for version in versions] + [
            each.version for each in registry.history(name)
        ]
        version_id = f"v{1 + max((int(each[1:].partition('-')[0]) for each in used), default=0):04}"
        if not gives_plain_numbers(registry.workspace):
            version_id += f"-{sha256(json.dumps(hashes).encode())[:6]}"
        card = replace(
            _card(built, name, version_id, search, hashes), lineage=lineage_of(registry.workspace, name)
        )
        files = {CARD: json.dumps(asdict(card), indent=1).encode(), MODEL: model, REFERENCE: table}
        if IN_USE:
            files[PLUGINS] = json.dumps(list(map(asdict, IN_USE)), indent=1).encode()
        if (report := registry.workspace.reports(name) / "index.html").exists():
            files[REPORT] = report.read_bytes()
        return _save(registry, card, with_checksums(files)), True


def _holds(version: Version, hashes: dict[str, str]) -> bool:
    """A damaged version holds nothing, so the next run registers a sound copy."""
    try:
        if version.card.hashes != hashes:
            return False
        version.verify()
    except NewerFormat:
        raise
    except InputError:
        return False
    return True


def _card(built: outputs.Outputs, name: str, version_id: str, search: dict, hashes: dict[str, str]) -> Card:
    from faultlens.diagnosis import Model

    model, table = Model.from_dict(built.read(outputs.MODEL)), built.table()
    contents, evaluation = built.read(outputs.CONTENTS), built.read(outputs.EVALUATION)
    return Card(
        name=name,
        version=version_id,
        created=now(),
        ranker=model.ranker,
        classifier=model.classifier_name,
        features=list(model.features),
        classes=list(model.classes),
        headline=evaluation["headline"],
        scores=evaluation["splits"],
        conditions={
            column: sorted(set(table[column].dropna().tolist())) for column in operating_columns(table)
        },
        recordings=table["recording"].nunique() if "recording" in table else None,
        windows=len(table),
        simulated=contents["simulated"],
        credit=contents["credit"],
        search=search,
        hashes=hashes,
    )


def _save(registry: Registry, card: Card, files: dict[str, bytes]) -> Version:
    """BentoML copies into its store file by file. So it saves to a draft store, and one rename publishes."""
    import bentoml
    from bentoml._internal.models import ModelStore

    draft = registry.workspace.registry / "draft"
    shutil.rmtree(draft, ignore_errors=True)
    draft.mkdir(parents=True)
    home = registry.folder(card.name)
    try:
        with bentoml.models.create(
            f"{home.name}:{card.version}", **description(card), _model_store=ModelStore(draft)
        ):
            pass
        saved = draft / home.name / card.version
        # Written again, because BentoML does not flush to the disk.
        for file, content in {"model.yaml": (saved / "model.yaml").read_bytes(), **files}.items():
            write_atomically(saved / file, content)
        home.mkdir(parents=True, exist_ok=True)
        saved.rename(home / card.version)
        write_atomically(home / "latest", card.version.encode())
    finally:
        shutil.rmtree(draft, ignore_errors=True)
    return Version(home / card.version)
