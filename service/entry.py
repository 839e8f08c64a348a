"""What `bentoml serve` and `bentoml build` load, in a workspace or in a bento. bentofile.yaml names it."""

from pathlib import Path

from bentoml._internal.utils.analytics.usage_stats import do_not_track
from bentoml.exceptions import BentoMLException

from faultlens.errors import InputError
from pipelines.workspace.environment import prepare_process

# BentoML's command has already read whether it may send telemetry, and remembers the answer.
prepare_process()
do_not_track.cache_clear()

from pipelines.registry.bundle import BUNDLED_SETTINGS  # noqa: E402
from service.bento import bundled_service, workspace_service  # noqa: E402

_code = Path(__file__).parents[1]
try:
    service = bundled_service(_code) if (_code / BUNDLED_SETTINGS).exists() else workspace_service()
except InputError as error:
    raise BentoMLException(str(error)) from None
