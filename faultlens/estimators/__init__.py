"""The features and the search as scikit-learn estimators, for a Pipeline."""

from faultlens.estimators.classifier import FaultClassifier
from faultlens.estimators.extractor import FeatureExtractor

__all__ = ["FaultClassifier", "FeatureExtractor"]
