"""A registered version's answer to a user's input, the same for the command and the service."""

from typing import Any

import pandas as pd

from faultlens.diagnosis import Diagnosis
from faultlens.diagnosis.faults import faults_of
from faultlens.errors import InputError
from pipelines.registry import Version
from pipelines.tables.batches import each_recording
from pipelines.tables.entry import Entry


def diagnose_content(version: Version, content: list[Entry] | pd.DataFrame) -> list[dict[str, Any]]:
    """An answer per recording, in input order. One that cannot be read has an `error` and no verdict."""
    if isinstance(content, pd.DataFrame):
        return [answer(diagnosis, version) for diagnosis in version.model.diagnose(content)]
    version.model.signal_recipe()  # once, and before any file is read
    outcomes = each_recording(version.model.diagnose_recording, content)
    return [
        answer(outcome, version) if isinstance(outcome, Diagnosis) else _no_answer(entry, outcome, version)
        for entry, outcome in zip(content, outcomes, strict=True)
    ]


def answer(diagnosis: Diagnosis, version: Version) -> dict[str, Any]:
    """In JSON's own types."""
    contributions = [vars(contribution) for contribution in diagnosis.contributions]
    faults = [fault.to_dict() for fault in faults_of(diagnosis, version.name, version.healthy)]
    return vars(diagnosis) | {"contributions": contributions, "faults": faults, **_model_fields(version)}


def _no_answer(entry: Entry, error: InputError, version: Version) -> dict[str, Any]:
    return {
        "source": entry.source,
        "verdict": None,
        "best_guess": None,
        "probabilities": {},
        "reasons": [str(problem) for problem in error.problems],
        "contributions": [],
        "possible": [],
        "action": "",
        "faults": [],
        "error": str(error),
        **_model_fields(version),
    }


def _model_fields(version: Version) -> dict[str, Any]:
    return {"model_version": version.id, "simulated": version.card.simulated}
