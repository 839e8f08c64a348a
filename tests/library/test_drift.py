import numpy as np
import pandas as pd
import pytest

from faultlens.drift import wording
from faultlens.drift.assessment import assess_drift
from faultlens.drift.settings import DriftSettings
from faultlens.errors import InputError
from faultlens.training import SearchSettings, train

SEARCH = SearchSettings(rankers=("forward",), classifiers=("discriminant",), max_features=1)


def plant(assets, day=0, speeds=(1000, 1500), labels=("healthy", "worn"), recordings=1, windows=6):
    """`wear` tells the classes apart, `level` follows the speed, and each asset has its own character."""
    tables = []
    for label in labels:
        worn = int(label == "worn")
        for asset in assets:
            character = np.random.default_rng([worn, asset]).normal(size=4)
            for rpm in speeds:
                for take in range(recordings):
                    random = np.random.default_rng([worn, asset, rpm, day, take + 1])
                    X = character + 0.3 * random.normal(size=4) + 0.3 * random.normal(size=(windows, 4))
                    name = f"{label}-{asset}"
                    tables += [
                        (f"{name}-{rpm}-{day}-{take}", name, label, float(rpm), 1.0, *row)
                        for row in X + np.array([12 * worn, rpm / 100, 0, 0])
                    ]
    return pd.DataFrame(
        tables, columns=["recording", "asset", "label", "rpm", "load", "wear", "level", "hum", "hiss"]
    )


@pytest.fixture(scope="module")
def reference():
    return plant(range(15))


@pytest.fixture(scope="module")
def check(reference):
    model = train(reference, SEARCH)
    return lambda new, **settings: assess_drift(
        model, reference, new.drop(columns="label"), DriftSettings(**settings)
    )


def moved(drift):
    return {each.name: each.movement for each in drift.moved_features}


def causes(drift):
    return [cause.kind for cause in wording.causes(drift)]


@pytest.mark.parametrize("assets", [range(15), range(100, 130), range(10, 40)])
def test_known_and_new_machines_that_did_not_change_are_stable(check, assets):
    drift = check(plant(assets, day=1))
    assert (drift.status, moved(drift), causes(drift)) == ("stable", {}, [])


def test_false_alarms_are_rare_with_correlated_windows(check):
    others, random = plant(range(100, 250), speeds=[1000]), np.random.default_rng(0)
    batches = (random.choice(others["asset"].unique(), size, replace=False) for size in [2, 10, 40, 100] * 10)
    assert sum(check(others[others["asset"].isin(batch)]).status == "drift" for batch in batches) <= 2


@pytest.mark.parametrize("unnamed", [[], ["asset"], ["asset", "recording"]])
def test_many_recordings_of_one_new_machine_count_once(check, unnamed):
    new = plant([100], labels=["healthy"], recordings=30)
    drift = check(new.assign(hum=new["hum"] - new["hum"].mean() + 2).drop(columns=unnamed))
    assert (drift.status, drift.counts.groups) == ("too_little_data", 1)
    assert any("names no asset" in note for note in drift.notes) == bool(unnamed)


def test_eight_unchanged_rows_or_none_are_too_little(check, reference):
    assert check(reference.sample(8, random_state=0)).status == "too_little_data"
    assert check(reference[:0]).status == "too_little_data"


def test_another_mix_of_classes_and_speeds_is_no_drift(check):
    healthy = check(plant(range(100, 160), speeds=[1500], labels=["healthy"]))
    worn = check(plant(range(15), day=1, labels=["worn"]))
    assert healthy.status != "drift" and worn.status == "stable"
    assert causes(worn) == ["fault_share"] and "worn" in wording.actions(worn)[0]


@pytest.mark.parametrize(
    ("stated", "named"),
    [
        ({"rpm": 1650.0}, ["rpm"]),
        ({"rpm": 900.0}, ["rpm"]),
        ({"load": 1.5}, ["load"]),
        ({"rpm": 1540.0, "load": 1.05}, []),
    ],
)
def test_one_recording_beyond_the_tolerance_is_drift(check, stated, named):
    drift = check(plant([0], day=1, speeds=[1500], labels=["healthy"]).assign(**stated))
    assert [each.name for each in drift.moved_conditions] == named
    assert (drift.status, causes(drift)) == (
        ("drift", ["new_condition"]) if named else ("too_little_data", [])
    )


def test_features_that_follow_a_new_speed_are_put_down_to_it(check):
    drift = check(plant(range(15), day=1, speeds=[2000]))
    assert (moved(drift), causes(drift)) == ({"level": "with_condition"}, ["new_condition"])
    assert "2000 rpm, where training had 1000, 1500 rpm" in wording.summary(drift)


def test_a_skipped_speed_is_not_compared_and_says_so(check):
    drift = check(plant(range(15), day=1, speeds=[1500]).assign(rpm=1250.0))
    assert (drift.status, drift.counts.compared) == ("too_little_data", 0)
    assert any("same stated condition" in note for note in drift.notes)
    assert {(each.finding, each.shift) for each in drift.features} == {("not_compared", None)}


def test_an_unstated_speed_is_taken_for_the_trained_one_that_fits(check):
    new = plant(range(15), day=1, speeds=[1500]).drop(columns="rpm")
    assert check(new).status == "stable"
    drift = check(new.assign(hum=new["hum"] + 2))
    assert moved(drift) == {"hum": "shifted"} and "A new speed could" in wording.causes(drift)[0].evidence


@pytest.mark.parametrize("unnamed", [[], ["asset"], ["asset", "rpm"]])
def test_fourteen_unchanged_recordings_of_every_class_are_stable(check, unnamed):
    assert check(plant(range(7), day=1, speeds=[1000]).drop(columns=unnamed)).status == "stable"


def test_a_shift_in_the_models_feature_is_rarely_called_stable(check):
    batches = (plant(range(first, first + 3), speeds=[1000], windows=2) for first in range(100, 145, 3))
    assert sum(check(new.assign(wear=new["wear"] + 1.7)).status == "stable" for new in batches) <= 3


def test_a_shift_that_changes_the_guessed_classes_is_not_stable():
    close = plant(range(15), speeds=[1000])
    close["wear"] -= 10 * (close["label"] == "worn")
    new = close.assign(wear=close["wear"] + 1.5).drop(columns="label")
    assert assess_drift(train(close, SEARCH), close, new).status != "stable"


@pytest.mark.parametrize("assets", [range(2), range(100, 102)])
def test_six_deviations_are_drift_in_four_machines_and_are_pointed_out_in_one(check, assets):
    new = plant(assets, day=1, speeds=[1000])
    new["hum"] += 6
    drift = check(new)
    assert moved(drift) == {"hum": "shifted"} and drift.assets == {"shifted": sorted(set(new["asset"]))}

    one = check(new[new["asset"] == new["asset"][0]])
    assert (one.status, one.features[0].name, one.features[0].finding) == (
        "too_little_data",
        "hum",
        "differs",
    )
    assert "hum by" in wording.summary(one) and new["asset"][0] in wording.actions(one)[0]


def test_the_training_shares_are_the_labels_and_the_models_mistakes_give_no_advice():
    blurred = plant(range(20), speeds=[1000]).query("label == 'worn' or asset < 'healthy-12'")
    blurred["wear"] -= 11.5 * (blurred["label"] == "worn")
    drift = assess_drift(train(blurred, SEARCH), blurred, blurred.drop(columns="label"))
    assert drift.shares.trained == pytest.approx({"healthy": 4 / 24, "worn": 20 / 24})
    assert not drift.shares.are_labels and causes(drift) == []


def test_labels_and_assets_match_in_another_spelling(reference):
    new = plant(range(15), day=1, labels=["healthy"])
    drift = assess_drift(
        train(reference, SEARCH), reference, new.assign(label="Normal", asset=new["asset"].str.upper())
    )
    assert (drift.shares.are_labels, drift.shares.now, drift.notes) == (True, {"healthy": 1}, [])
    assert set(drift.batches.new.places["group"]) == set(new["asset"])


def test_the_assets_behind_each_finding_are_named(check):
    new = plant(range(15), day=1, labels=["worn"])
    new.loc[new["asset"] == "worn-1", "rpm"] = 1700.0
    new.loc[new["asset"] == "worn-2", "hiss"] = 40.0
    drift = check(new)
    assert (drift.assets["new_condition"], drift.assets["far"]) == (["worn-1"], ["worn-2"])
    other, condition, share = wording.causes(drift)
    assert "on worn-2." in other.evidence and "on worn-1." in condition.evidence and "worn-0" in share.action


def test_a_feature_that_only_some_rows_have_is_checked_in_those(reference):
    model = train(reference.drop(columns="hum"), SEARCH)
    new = plant(range(15), day=1)
    drift = assess_drift(model, reference, new.assign(hum=(new["hum"] + 2).where(new["rpm"] == 1000)))
    assert moved(drift) == {"hum": "shifted"} and "30 of 60 recordings" in drift.notes[0]


@pytest.mark.parametrize(("assets", "shift"), [(range(15), 0.8), (range(100, 130), 1.5)])
def test_a_shift_is_found_and_sized(check, assets, shift):
    new = plant(assets, day=1)
    drift = check(new.assign(hum=new["hum"] + shift))
    assert (moved(drift), causes(drift)) == ({"hum": "shifted"}, ["other"])
    assert drift.features[0].shift == pytest.approx(shift, rel=0.35)
    assert "none that the champion uses" in wording.summary(drift)


def test_a_change_that_stops_the_verdicts_is_not_called_less_urgent(check):
    new = plant(range(15), day=1)
    slight, gross = (wording.actions(check(new.assign(hum=new["hum"] + shift)))[0] for shift in (0.8, 40))
    assert "less urgent" in slight
    assert "less urgent" not in gross and "inconclusive" in gross


def test_a_certain_but_tiny_shift_is_ignored(check, reference):
    new = reference.assign(wear=reference["wear"] + 0.1)
    assert check(new).status == "stable"
    assert "the champion's own wear" in wording.summary(check(new, least_shift=0.05))


@pytest.mark.parametrize("value", [40.0, -1e300])
def test_one_recording_far_outside_is_drift_among_many(check, value):
    new = plant(range(15), day=1)
    new.loc[new["recording"] == "worn-3-1000-1-0", "hiss"] = value
    drift = check(new)
    assert (moved(drift), drift.far, causes(drift)) == ({"hiss": "far"}, ["worn-3-1000-1-0"], ["other"])


def test_a_strange_combination_of_ordinary_values_is_drift(reference):
    echoes = [f"echo {number}" for number in range(12)]
    trained = reference.assign(**{name: reference["hum"] + 0.01 * at for at, name in enumerate(echoes)})
    new = trained[:6].assign(**dict.fromkeys(echoes[:6], 2.5), **dict.fromkeys(echoes[6:], -2.5))
    drift = assess_drift(train(trained, SEARCH), trained, new)
    assert (drift.status, drift.far) == ("drift", ["healthy-0-1000-0-0"])
    assert drift.moved_features[0].name in echoes


def test_a_table_without_recordings_is_cut_into_stretches_of_alike_rows():
    def rows(assets, windows):
        return plant(assets, speeds=[1000], windows=windows).drop(columns=["recording", "asset"])

    for windows, unit in ((25, "stretch of rows"), (1, "row")):
        reference = rows(range(150 // windows), windows)
        drift = assess_drift(
            train(reference, SEARCH), reference, rows(range(500, 500 + 75 // windows), windows)
        )
        assert drift.unit == unit and drift.status != "drift"


def test_a_text_condition_and_a_constant_column(reference):
    trained = reference.assign(**{"condition:product": "flour", "setting": 3.0})
    model = train(trained, SEARCH)
    assert assess_drift(model, trained, trained.assign(setting=3 + 1e-12)).status == "stable"
    assert moved(assess_drift(model, trained, trained.assign(setting=4.0))) == {"setting": "far"}
    [condition] = assess_drift(
        model, trained, trained.assign(**{"condition:product": "sand"})
    ).moved_conditions
    assert (condition.name, condition.beyond) == ("product", "sand")


def test_only_the_champions_own_features_are_required(check, reference):
    assert any("lacks 1 of" in note for note in check(reference.drop(columns="hiss")).notes)
    with pytest.raises(InputError, match="wear"):
        check(reference.drop(columns="wear"))
