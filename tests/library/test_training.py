import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from joblib import parallel_config

from faultlens.diagnosis import Model
from faultlens.diagnosis.confidence import fit_confidence
from faultlens.diagnosis.faults import faults_of
from faultlens.errors import InputError
from faultlens.evaluation import Evaluation, evaluate
from faultlens.training import SearchSettings, train

NARROW = SearchSettings(rankers=("forward",), max_features=4, folds=3)


@pytest.fixture(autouse=True)
def one_process():
    with parallel_config(backend="sequential"):
        yield


def plant(labels=("healthy", "inner", "outer"), assets=6, gap=8.0, fingerprint=0.3, windows=8, seed=0):
    """Each fault raises its own feature, and each asset shifts all of them a little."""
    random = np.random.default_rng(seed)
    blocks = []
    for code, label in enumerate(labels):
        for asset in range(assets):
            values = random.normal(size=(windows, 6)) + fingerprint * random.normal(size=6)
            values[:, code] += gap * (code > 0)
            names = {"label": label, "asset": f"{label}{asset}", "recording": f"{label}{asset}.wav"}
            blocks.append(pd.DataFrame(values, columns=[f"f{n}" for n in range(6)]).assign(**names))
    return pd.concat(blocks, ignore_index=True)


@pytest.fixture(scope="module")
def model():
    return train(plant(), NARROW)


def test_fingerprints_with_random_labels_score_at_chance_in_the_headline_and_high_when_shuffled():
    tables = (plant(("a", "b"), assets=20, gap=0, fingerprint=20, windows=30, seed=seed) for seed in range(4))
    runs = [evaluate(table, replace(NARROW, max_features=6)) for table in tables]
    assert {run.headline for run in runs} == {"by_asset"}
    assert runs[0].splits["by_condition"] is None
    # 160 assets: chance has a standard error of 0.04.
    assert np.mean([run.score.balanced_accuracy for run in runs]) == pytest.approx(0.5, abs=0.1)
    assert min(run.splits["shuffled"].balanced_accuracy for run in runs) > 0.85
    assert np.mean([run.score.windows.given / run.score.windows.held_out for run in runs]) < 0.3


def test_the_full_search_takes_just_the_features_that_matter():
    assert set(train(plant(), SearchSettings(folds=3)).features) == {"f1", "f2"}


@pytest.mark.parametrize("ranker", SearchSettings().rankers)
def test_any_recipe_can_be_pinned(ranker):
    pinned = SearchSettings((ranker,), ("knn",), min_features=2, max_features=2, folds=2)
    model = train(plant(), pinned)
    assert (model.ranker, model.classifier_name, set(model.features)) == (ranker, "knn", {"f1", "f2"})


def test_windows_are_pooled_and_contributions_add_up(model):
    new = plant(assets=1, seed=1)
    diagnoses = model.diagnose(new.sample(frac=1, random_state=0).sort_values("label"))
    assert [(each.source, each.verdict) for each in diagnoses] == [(f"{c}0.wav", c) for c in model.classes]
    for each in diagnoses:
        total = each.baseline + sum(part.contribution for part in each.contributions)
        assert total == pytest.approx(each.probabilities[each.best_guess])
    assert diagnoses[1].contributions[0].feature == "f1"
    assert len(model.diagnose(new.drop(columns="recording"))) == len(new)


def test_a_feature_that_the_model_does_not_use_still_reveals_another_machine(model):
    other = plant(assets=1, seed=1).assign(f5=40.0)
    for diagnosis, label in zip(model.diagnose(other), model.classes, strict=True):
        assert (diagnosis.verdict, diagnosis.best_guess) == ("inconclusive", label)
        assert "f5 is 40" in diagnosis.reasons[0]
    assert [each.verdict for each in model.diagnose(other[["recording", "f1", "f2"]])] == list(model.classes)


def test_a_row_between_two_classes_is_inconclusive():
    model = train(plant(gap=3), NARROW)
    steps = np.linspace(0, 3, 31)
    diagnoses = model.diagnose({name: steps * (name == "f1") for name in model.features})
    assert list(dict.fromkeys(each.verdict for each in diagnoses)) == ["healthy", "inconclusive", "inner"]
    assert all("cannot be told apart" in reason for each in diagnoses for reason in each.reasons)


def test_absurd_values_are_inconclusive_and_not_a_crash(model):
    [diagnosis] = model.diagnose({"f1": [1e308], "f2": [-1e308]})
    assert diagnosis.verdict == "inconclusive"
    json.dumps(diagnosis.probabilities, allow_nan=False)


def test_probabilities_are_softened_but_never_sharpened():
    y = np.arange(100) % 2
    timid = np.where(np.eye(2)[y], 0.6, 0.4)
    cocky = np.where(np.eye(2)[np.where(np.arange(100) < 30, 1 - y, y)], 0.999, 0.001)
    assert fit_confidence(timid, y, True).temperature == 1
    softened = fit_confidence(cocky, y, True)
    assert softened.soften(cocky).max() == pytest.approx(0.7, abs=0.03)
    assert not softened.suffices(softened.soften(cocky)).any()


def test_few_groups_are_called_uncalibrated(model):
    assert model.confidence.calibrated
    assert not train(plant(assets=2), NARROW).confidence.calibrated


@pytest.mark.parametrize(("assets", "windows", "unit"), [(1, 4, "time"), (2, 1, "asset")])
def test_the_least_data_that_can_be_split_is_scored(assets, windows, unit):
    table = plant(assets=assets, windows=windows, gap=50)[["label", "asset", "recording", "f1", "f2"]]
    score = evaluate(table, NARROW).score
    assert set(score.units.values()) == {unit}
    assert score.balanced_accuracy > 0.6
    assert score.windows.wrong == 0
    assert not train(table, NARROW).confidence.calibrated


def test_a_binary_model_reports_health_or_fault():
    model = train(plant(("Normal", "inner", "outer")), replace(NARROW, binary=True))
    verdicts = [each.verdict for each in model.diagnose(plant(assets=1, seed=1))]
    assert verdicts == ["Normal", "faulty", "faulty"]


@pytest.mark.parametrize("classifier", SearchSettings().classifiers)
def test_a_model_gives_the_same_answers_after_json(classifier):
    model, new = train(plant(gap=3), replace(NARROW, classifiers=(classifier,))), plant(assets=1, seed=1)
    assert Model.from_dict(json.loads(json.dumps(model.to_dict()))).diagnose(new) == model.diagnose(new)


def test_the_audit_names_what_could_flatter_a_model():
    table = plant(assets=3)
    table.loc[8:15, "f0":"f5"] = table.loc[:7, "f0":"f5"].to_numpy()
    healthy = table["label"] == "healthy"
    table = table.assign(
        number=table.index,
        stuck=1.0,
        again=table["f1"] * 9.81,
        sample_rate_hz=np.where(healthy, 48000, 12000),
        rpm=np.where(healthy, 600, 1200),
    )
    evaluation = Evaluation.from_dict(json.loads(json.dumps(evaluate(table, NARROW).to_dict())))
    found = {finding.check: finding.message for finding in evaluation.audit}
    assert "number" in found["row number"]
    assert "stuck" in found["constant columns"]
    assert "again = f1" in found["duplicate columns"]
    assert "healthy0.wav and healthy1.wav" in found["duplicate recordings"]
    assert "healthy at 48000 Hz" in found["sampling rate"]
    assert {"single condition", "operating point"} <= set(found)
    assert not {"number", "stuck", "again", "rpm"} & set(evaluation.relevance["feature"])
    assert not evaluate(plant(assets=3).sample(frac=1, random_state=0), NARROW).audit


def test_a_feature_that_only_follows_a_telltale_speed_is_done_without():
    table = plant(("healthy", "inner"), gap=6)
    table["rpm"] = np.where(table["label"] == "healthy", 600.0, 1200.0)
    table["hum"] = table["rpm"] + table["f5"]
    table["f1"] += np.where(table["label"] == "inner", table["f4"] ** 2 * 3, 0)
    assert "hum" not in train(table, NARROW).features
    assert set(evaluate(table, NARROW).pool_scores) == {"robust", "all"}


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda table: table.assign(label="a"), "only one class"),
        (lambda table: table.assign(f3=np.nan), "f3: This is not a finite number"),
        (lambda table: table.drop(index=range(2, 48)), "too little of class 'healthy'"),
        (lambda table: table.replace("inner", "Inconclusive"), "cannot be a class"),
    ],
)
def test_data_that_cannot_train_a_model_is_refused(spoil, message):
    with pytest.raises(InputError, match=message):
        evaluate(spoil(plant()), NARROW)


def test_a_missing_feature_is_named(model):
    with pytest.raises(InputError, match="f2: The model needs this feature"):
        model.diagnose({"f1": [0.0]})


def test_an_unknown_classifier_is_refused_and_one_name_needs_no_list():
    with pytest.raises(InputError, match="'svm' is not known"):
        SearchSettings(classifiers=("svm",))
    assert SearchSettings(classifiers="knn").classifiers == ("knn",)


def test_classes_may_be_numbered():
    table = plant(labels=(0, 2, 10))
    numbered = train(table, NARROW)
    assert [each.best_guess for each in numbered.diagnose(table)][::6] == numbered.targets([0, 2, 10])


def test_columns_with_spaces_for_underscores_are_still_watched():
    table = plant().rename(columns=lambda name: name.replace("f", "band_") if name[1:].isdigit() else name)
    model = train(table, NARROW)
    strange = (
        table[:8].assign(**{model.watched[-1]: 1000.0}).rename(columns=lambda name: name.replace("_", " "))
    )
    assert model.diagnose(strange)[0].unfamiliar


def test_a_fault_that_was_never_trained_is_not_cleared():
    """On the scale of the trained fault, the rise of f4 is slight."""
    table = plant(("healthy", "inner"))
    table.loc[table["label"] == "inner", "f4"] *= 300
    model, new = train(table, NARROW), plant(("healthy",), assets=1, seed=1)
    assert model.diagnose(new)[0].verdict == "healthy"
    [diagnosis] = model.diagnose(new.assign(f4=new["f4"] + 30))
    assert (diagnosis.verdict, diagnosis.possible) == ("inconclusive", ["healthy", "inner"])
    assert "f4 is" in diagnosis.reasons[0] and "Do not count it as healthy" in diagnosis.action


def motors(seed=0):
    """The worn ones run 0.4% faster, and the burnt ones 10%."""
    table = plant(("burnt", "healthy", "worn"), gap=0, seed=seed)[["label", "asset", "recording", "f0", "f1"]]
    return table.assign(
        f1=table["label"].map({"burnt": 22000, "healthy": 20000, "worn": 20080}) + 5 * table["f1"]
    )


def test_no_verdict_rests_on_a_level_within_an_instruments_error():
    model, new = train(motors(), NARROW), motors(seed=1)
    for speed in (1, 1.004):
        healthy = model.diagnose(
            new[new["label"] == "healthy"].assign(f1=lambda rows, by=speed: rows["f1"] * by)
        )
        assert {(each.verdict, *sorted(each.possible)) for each in healthy} == {
            ("inconclusive", "healthy", "worn")
        }
        assert "wrong by 1%" in healthy[0].reasons[0] and healthy[0].action.startswith(
            "There is no sign of burnt."
        )
    assert model.diagnose(new)[0].verdict == "burnt"


def test_one_feature_cannot_condemn_a_machine_that_is_healthy_in_all_the_others():
    table = plant(("healthy", "inner"), gap=60)
    for asset, name in enumerate(["f0", "f2", "f3", "f4", "f5", "f0"]):  # each fault shows in its own way too
        table.loc[table["asset"] == f"inner{asset}", name] += 20 * (-1) ** asset
    model = train(table, NARROW)
    [diagnosis] = model.diagnose({"f0": [0], "f1": [60], "f2": [0], "f3": [0], "f4": [0], "f5": [0]})
    assert (model.features, diagnosis.possible) == (("f1",), ["inner", "healthy"])
    assert not diagnosis.unfamiliar
    assert "more like healthy" in diagnosis.reasons[0] and diagnosis.verdict == "inconclusive"


def test_a_plain_difference_is_preferred_to_one_within_an_instruments_error():
    table = motors().assign(f0=lambda rows: rows["f0"] + 7 * pd.factorize(rows["label"])[0])
    assert train(table, NARROW).features == ("f0",)


def test_one_recording_of_each_class_is_no_reason_to_shrink():
    assert len(train(plant(assets=1, windows=40), NARROW).features) == NARROW.max_features


def test_the_possible_classes_hold_the_truth_on_new_assets():
    model = train(plant(assets=12, gap=3.5, fingerprint=0.8), NARROW)
    new = plant(assets=100, gap=3.5, fingerprint=0.8, seed=1)
    judgement = model.judge(new, pooled=False)
    truth = new["label"].map(model.classes.index)
    assert (judgement.probabilities.argmax(axis=1) == truth).mean() < 0.9
    assert judgement.possible[new.index, truth].mean() > 0.92
    assert judgement.possible.sum(axis=1).mean() < 1.7
    assert not (judgement.conclusive & judgement.possible[:, 0] & (judgement.possible.sum(axis=1) > 1)).any()


def test_two_faults_that_look_alike_still_raise_a_fault():
    table = plant()
    table["f1"] = table["f2"] = table["f1"] + table["f2"]
    model = train(table, replace(NARROW, max_features=1))
    [diagnosis] = model.diagnose({"f1": [8.0]})
    assert (diagnosis.verdict, sorted(diagnosis.possible)) == ("inconclusive", ["inner", "outer"])
    assert diagnosis.action.startswith("There is a fault. It may be an ")
    [fault] = faults_of(diagnosis, "pumps", "healthy")
    assert fault.priority == "plan" and "rules out healthy" in fault.evidence and "inspect" in fault.action
    assert not faults_of(model.diagnose({"f1": [800.0]})[0], "pumps", "healthy")


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("classifier", ["knn", "discriminant"])
def test_equal_features_get_equal_credit(seed, classifier):
    random = np.random.default_rng(seed)
    half = random.uniform(-1, 1, (200, 2))
    table = pd.DataFrame(random.permutation(np.vstack([half, half[:, ::-1]])), columns=["a", "b"])
    table = table.assign(label=np.where(table["a"] * table["b"] > 0, "even", "odd"), asset=table.index % 20)
    model = train(table, SearchSettings(("forward",), (classifier,), 2, 2, folds=2))
    explanation = model.explain({"a": [0.6, -0.5, 0.3], "b": [0.6, -0.5, 0.3]})[:, :, "even"]
    assert explanation.values[0].min() > 0.05
    np.testing.assert_allclose(explanation[:, "a"].values, explanation[:, "b"].values, atol=0.03)
    expected = model.judge({"a": explanation.data[:, 0], "b": explanation.data[:, 1]}).probabilities[:, 0]
    np.testing.assert_allclose(explanation.base_values + explanation.values.sum(axis=1), expected)
