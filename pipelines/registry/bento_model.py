"""A version as a model of BentoML. Each stored model.yaml names this module, so it must keep its name."""

import importlib.metadata
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pipelines.registry.version import Card, Version

if TYPE_CHECKING:
    import bentoml

    from faultlens.diagnosis import Model


def load_model(stored: "bentoml.Model") -> "Model":
    """What `bentoml.models.get(TAG).load_model()` calls."""
    return Version(Path(stored.path)).model


def description(card: Card) -> dict[str, Any]:
    """The arguments of `bentoml.models.create`, and so what `bentoml models get` shows."""
    from bentoml.models import ModelContext

    scores = {
        split: {
            "balanced_accuracy": each["balanced_accuracy"],
            "standard_error": each["standard_error"],
            "groups": each["groups"],
        }
        for split, each in card.scores.items()
        if each
    }
    metadata = {"score": card.summary, "scores": scores, "features": card.features, "classes": card.classes}
    return {
        "module": __name__,
        "context": ModelContext("faultlens", {"faultlens": importlib.metadata.version("faultlens")}),
        "signatures": {method: {"batchable": False} for method in ("diagnose", "diagnose_recording")},
        "labels": {"dataset": card.name, "ranker": card.ranker, "classifier": card.classifier},
        "metadata": metadata,
    }
