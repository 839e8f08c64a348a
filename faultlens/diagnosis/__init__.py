"""The one path from features to a diagnosis: prediction, novelty, pooling, abstention and explanation."""

from faultlens.diagnosis.judgement import Judgement
from faultlens.diagnosis.model import Model
from faultlens.diagnosis.verdict import Contribution, Diagnosis
from faultlens.faults.words import INCONCLUSIVE

__all__ = ["INCONCLUSIVE", "Contribution", "Diagnosis", "Judgement", "Model"]
