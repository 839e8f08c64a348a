"""The application as a BentoML service, for `faultlens serve`, for `bentoml serve` and inside a bento."""

import os
from contextlib import suppress
from pathlib import Path
from typing import Any

import bentoml
from starlette.types import Receive, Scope, Send

from faultlens.errors import InputError
from pipelines.registry import Registry, Version
from pipelines.registry.bundle import BUNDLED_SETTINGS, champions_to_bundle
from pipelines.workspace import Workspace
from pipelines.workspace.environment import SAFE_DEFAULTS
from pipelines.workspace.params import load_params
from schemas.service import ServiceSettings
from service.app import create_app
from service.guard import Guard
from service.image import ServingImage
from service.site import Site

WORKSPACE_VARIABLE = "FAULTLENS_WORKSPACE"


class _Service(bentoml.Service):
    def to_asgi(self, is_main: bool = True) -> Any:
        """Without BentoML's middleware. Its timeout stops no work and keeps each request in memory until
        it is due, its metrics have a label for each path, and its tracing takes longer than a diagnosis.
        """
        app: Any = super().to_asgi(is_main)
        app.user_middleware = [each for each in app.user_middleware if each.cls is Guard]
        return app


def create_service(site: Site, **for_building: Any) -> bentoml.Service:
    """It has no BentoML API of its own, since those can fetch URLs and unpickle."""

    class Faultlens:
        def __init__(self) -> None:
            site.start()

        @bentoml.on_shutdown
        def stop(self) -> None:
            site.close()

    app = create_app(site)

    # As a plain function it gets every path but health, so BentoML's page and its tracker never show.
    async def everything(scope: Scope, receive: Receive, send: Send) -> None:
        await app(scope, receive, send)

    config: Any = {"metrics": {"enabled": False}}
    if site.token is None:  # BentoML's own default is every address
        config["http"] = {"host": "127.0.0.1"}
    service = _Service("faultlens", config=config, inner=Faultlens, **for_building)
    service.mount_asgi_app(everything)
    service.add_asgi_middleware(Guard, site=site)
    return service


def workspace_service() -> bentoml.Service:
    """Of the workspace that holds the current folder. `--arg champions=A,B` picks those for a build."""
    workspace = Workspace.find()
    registry, params = Registry(workspace), load_params(workspace)
    names = [name for name in getattr(bentoml.use_arguments(), "champions", "").split(",") if name]
    versions: list[Version] = []
    with suppress(InputError):  # that stops a build later on, but the service works without champions
        versions = champions_to_bundle(registry, names)
    return create_service(
        Site(workspace, registry, params.service, params),
        image=ServingImage(registry=registry, names=names),
        description="\n".join(f"- {each.name} {each.id}: {each.card.summary}" for each in versions),
        labels={"champions": " ".join(f"{each.name}:{each.id}" for each in versions)},
        envs=[{"name": name, "value": value} for name, value in SAFE_DEFAULTS.items()],
    )


def bundled_service(folder: Path) -> bentoml.Service:
    """A bento is read-only, so its history and its drift reports lie outside."""
    home = Path(os.environ.get("BENTOML_HOME") or Path.home() / "bentoml")
    workspace = Workspace(Path(os.environ.get(WORKSPACE_VARIABLE) or home / "faultlens").absolute())
    settings = ServiceSettings.model_validate_json((folder / BUNDLED_SETTINGS).read_bytes())
    return create_service(Site(workspace, Registry(Workspace(folder)), settings))
