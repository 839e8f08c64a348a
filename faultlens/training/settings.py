"""What the search for a champion may try."""

from dataclasses import dataclass, field
from typing import Literal, get_args

from faultlens.errors import refusal
from faultlens.plugins import added

BUILT_IN_RANKERS = ("forward", "relieff", "mrmr", "lasso", "spike_slab", "ard", "boruta", "invariant")
ClassifierName = Literal["logistic", "discriminant", "knn"]
Inference = Literal["gibbs", "advi", "nuts"]


def ranker_names() -> tuple[str, ...]:
    return (*BUILT_IN_RANKERS, *added("rankers", BUILT_IN_RANKERS))


@dataclass(frozen=True)
class SearchSettings:
    """What the search for a model may try.

    To pin one recipe, give one ranker, one classifier, and `min_features` equal to `max_features`.

    Attributes
    ----------
    rankers
        The ways to put the features in order; by default all.
    classifiers
        Some of `logistic`, `discriminant` and `knn`; by default all.
    min_features, max_features
        The least and the most features that the model may use.
    folds
        The number of folds in which groups are held out.
    inference
        How `spike_slab` and `ard` are fitted: `gibbs`, `advi` or `nuts`. The last two are far slower.
    seed
        The same seed and the same table give the same model.
    binary
        Whether the model tells only healthy from faulty.
    healthy
        The healthy class, unless it is named `healthy` or `normal`.
    """

    rankers: tuple[str, ...] = field(default_factory=ranker_names)
    classifiers: tuple[ClassifierName, ...] = get_args(ClassifierName)
    min_features: int = 1
    max_features: int = 10
    folds: int = 5
    inference: Inference = "gibbs"
    seed: int = 0
    binary: bool = False
    healthy: str | None = None

    def __post_init__(self) -> None:
        if not self.rankers or not self.classifiers:
            raise refusal("The search has nothing to try", "Name at least one ranker and one classifier")
        for key, known in (
            ("rankers", ranker_names()),
            ("classifiers", get_args(ClassifierName)),
            ("inference", get_args(Inference)),
        ):
            given = getattr(self, key)
            for name in [given] if isinstance(given, str) else given:
                if name not in known:
                    raise refusal(f"{name!r} is not known", f"Choose from {', '.join(known)}", field=key)
            if key != "inference":  # one name alone must not be read letter by letter
                object.__setattr__(self, key, (given,) if isinstance(given, str) else tuple(given))
        if not 1 <= self.min_features <= self.max_features:
            raise refusal("It must be from 1 to max_features", field="min_features")
        if self.folds < 2:
            raise refusal("It must be at least 2", field="folds")
