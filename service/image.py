"""What `bentoml build` adds to a bento. BentoML itself packs only files from the workspace."""

from pathlib import Path
from typing import Any

import attrs
from bentoml.exceptions import BentoMLException
from bentoml.images import Image

from faultlens.errors import InputError
from pipelines.registry import Registry
from pipelines.registry.bundle import champions_to_bundle, fill_bento
from pipelines.registry.requirements import serving_requirements


@attrs.define
class ServingImage(Image):
    """With the champions of these `names`, or all. Its packages are pinned, so building needs no network."""

    registry: Registry = attrs.field(kw_only=True)
    names: list[str] = attrs.field(kw_only=True)
    lock_python_packages: bool = False

    def freeze(self, bento_fs: Path, *arguments: Any, **options: Any) -> Any:
        """BentoML calls this once in a build, to write the requirements and the Dockerfile."""
        try:
            versions = champions_to_bundle(self.registry, self.names)
            fill_bento(bento_fs / "src", self.registry, versions)
        except InputError as error:
            raise BentoMLException(str(error)) from None
        self.python_requirements += "\n".join([*serving_requirements(versions), ""])
        self.commands[:] = dict.fromkeys(self.commands)  # each copy of an image repeats its first one
        return super().freeze(bento_fs, *arguments, **options)
