"""False alarms and detections of the drift check, each over 200 draws.

Each draw trains a model on 20 motors out of 160 simulated ones, and checks it against one batch of every
kind. Recordings have five overlapping windows. Real measurements give the last rows.
"""

from collections.abc import Callable, Iterator

import numpy as np
import pandas as pd

from benchmarks.measure import Result, real_data
from faultlens.drift.assessment import assess_drift
from faultlens.features import FeatureRecipe, FeatureSettings, extract, outline, plan_recipe
from faultlens.parallel import parallel_map
from faultlens.simulation import bldc_rig
from faultlens.training import SearchSettings, train
from pipelines.datasets.cwru import cwru_files
from pipelines.stages.features import feature_table

DRAWS = 200
# The limits of the check were set while looking at the motors of seeds 0 to 2.
RIG_SEED = 3
SEARCH = SearchSettings(rankers=("forward",), classifiers=("discriminant",), max_features=4)
# The rig draws a run by its rounded load, so each pair is one condition recorded on two days.
FIRST_DAY, SECOND_DAY = (50.49, 90.49), (50.51, 90.51)

Statuses = dict[str, list[str]]


def results() -> Iterator[Result]:
    days = [
        list(bldc_rig(RIG_SEED, assets_per_class=40, loads=loads, rate_hz=2500))
        for loads in (FIRST_DAY, SECOND_DAY)
    ]
    days.append(list(bldc_rig(RIG_SEED, assets_per_class=5, loads=FIRST_DAY, rate_hz=2500, rpm=2640)))
    recipe = plan_recipe([outline(run.recording) for run in days[0]], FeatureSettings())
    tables = [
        pd.concat(
            extract(run.recording, recipe).assign(
                recording=run.name, label=run.label, asset=run.asset, load=run.load, rpm=run.recording.rpm
            )
            for run in day
        )
        for day in days
    ]
    per_model = parallel_map(lambda seed: _motor_draws(recipe, *tables, seed), range(DRAWS))
    statuses = {kind: [each[kind] for each in per_model] for kind in per_model[0]}
    for kind, found in (statuses | _cwru_draws()).items():
        wanted, least, most = GOALS.get(kind, ("drift", 0, 0.05))
        share = found.count(wanted) / len(found)
        goal = f"at least {least:.0%}" if least else f"at most {most:.0%}"
        measured = f"{found.count(wanted)} of {len(found)}"
        yield Result(f"Drift: {kind}", f"`{wanted}` in {goal}", measured, least <= share <= most)


GOALS = {
    "only healthy recordings of the trained motors, at one load": ("drift", 0, 0),
    "one recording, 10% above the trained speed": ("drift", 0.95, 1),
    "eight unchanged rows": ("too_little_data", 0.95, 1),
    "the trained motors, with the current's gain up by half": ("drift", 0.95, 1),
    "the same gain, in data that names no assets": ("drift", 0.95, 1),
    "14 unchanged recordings of the trained motors, of every class": ("stable", 0.8, 1),
    "14 such recordings that name no assets": ("stable", 0.8, 1),
    "14 unchanged recordings of other motors, of every class": ("stable", 0.8, 1),
    "the model's first feature up by 1.5 deviations, in 14 recordings": (
        "stable",
        0,
        0.2,
    ),
    "the same shift in other motors": ("stable", 0, 0.2),
    "the same shift in other motors, with labels": ("stable", 0, 0.2),
    "`cwru`, only healthy recordings' later halves": ("drift", 0, 0),
    "`cwru`, the later halves at one load, with and without the assets' names": ("stable", 0.8, 1),
}


def _motor_draws(
    recipe: FeatureRecipe, first: pd.DataFrame, second: pd.DataFrame, faster: pd.DataFrame, seed: int
) -> dict[str, str]:
    random = np.random.default_rng(seed)
    trained = first.drop_duplicates("asset").groupby("label").sample(5, random_state=random)["asset"]
    reference = first[first["asset"].isin(trained)].reset_index(drop=True)
    model = train(reference, SEARCH, recipe)
    again, others = second[second["asset"].isin(trained)], second[~second["asset"].isin(trained)]
    levels = [name for name, info in recipe.describe().items() if info.follows_gain and "current" in name]

    def some(table: pd.DataFrame, column: str, count: int) -> pd.DataFrame:
        return table[table[column].isin(random.choice(table[column].unique(), count, replace=False))]

    def louder(table: pd.DataFrame) -> pd.DataFrame:
        return table.assign(**{name: 1.5 * table[name] for name in levels})

    def of_every_class(table: pd.DataFrame) -> pd.DataFrame:
        four_each = table.drop_duplicates("recording").groupby("label").sample(4, random_state=random)
        return some(table[table["recording"].isin(four_each["recording"])], "recording", 14)

    def shifted(table: pd.DataFrame) -> pd.DataFrame:
        name = model.features[0]
        residuals = reference[name] - reference.groupby(["label", "load"])[name].transform("mean")
        spread = residuals.groupby(reference["label"]).std(ddof=0)
        return table.assign(**{name: table[name] + 1.5 * table["label"].map(spread)})

    batches: dict[str, Callable[[], pd.DataFrame]] = {
        "unchanged, 1 to 3 other motors": lambda: some(others, "asset", random.integers(1, 4)),
        "unchanged, 20 to 120 other motors": lambda: some(others, "asset", random.integers(20, 121)),
        "unchanged, 1 to 40 new recordings of the trained motors": lambda: some(
            again, "recording", random.integers(1, 41)
        ),
        "only healthy recordings of the trained motors, at one load": lambda: some(
            again.query("label == 'healthy' and load < 60"), "recording", random.integers(1, 6)
        ),
        "one recording, 10% above the trained speed": lambda: some(faster, "recording", 1),
        "eight unchanged rows": lambda: second.sample(8, random_state=random),
        "the trained motors, with the current's gain up by half": lambda: louder(
            some(again, "recording", 20)
        ),
        "the same gain, in data that names no assets": lambda: louder(some(again, "recording", 20)).drop(
            columns="asset"
        ),
        "14 unchanged recordings of the trained motors, of every class": lambda: of_every_class(again),
        "14 such recordings that name no assets": lambda: of_every_class(again).drop(columns="asset"),
        "14 unchanged recordings of other motors, of every class": lambda: of_every_class(others),
        "the model's first feature up by 1.5 deviations, in 14 recordings": lambda: shifted(
            of_every_class(again)
        ),
        "the same shift in other motors": lambda: shifted(of_every_class(others)),
        "the same shift in other motors, with labels": lambda: shifted(of_every_class(others)),
    }
    return {
        kind: assess_drift(
            model, reference, draw().drop(columns=[] if "with labels" in kind else "label")
        ).status
        for kind, draw in batches.items()
    }


def _cwru_draws() -> Statuses:
    """Trained on the first half of each recording, and checked on the second halves of a random few."""
    entries = [
        each.entry(real_data() / "cwru")
        for each in cwru_files()
        if each.fault_end != "FE" and each.bearing("DE")
    ]
    recipe = plan_recipe([outline(entry.read()) for entry in entries], FeatureSettings())
    table = feature_table(entries, recipe, None)
    windows = table.groupby("recording")["recording"]
    early = windows.cumcount() < windows.transform("size") / 2
    reference, later = table[early].reset_index(drop=True), table[~early]
    model, random = train(reference, SEARCH, recipe), np.random.default_rng(0)

    def statuses(pool: pd.DataFrame, draws: int) -> list[str]:
        names = pool["recording"].unique()
        chosen = (random.permutation(names)[: random.integers(len(names)) + 1] for _ in range(draws))
        batches = (pool[pool["recording"].isin(each)].drop(columns="label") for each in chosen)
        return [assess_drift(model, reference, batch).status for batch in batches]

    return {
        "`cwru`, unchanged, the later halves of any number of recordings": statuses(later, DRAWS),
        "`cwru`, only healthy recordings' later halves": statuses(later[later["label"] == "healthy"], 20),
        "`cwru`, the later halves at one load, with and without the assets' names": [
            assess_drift(model, reference, batch.drop(columns=unnamed)).status
            for _, batch in later.groupby("load")
            for unnamed in (["label"], ["label", "asset"])
        ],
    }
