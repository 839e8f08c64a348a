"""When a change is a warning or an alarm, on readings whose levels are given exactly."""

import math
from dataclasses import replace
from datetime import datetime, timedelta

import numpy as np
import pytest

from benchmarks.machine import vibration
from faultlens.faults import Fault
from faultlens.monitoring import Observation, Sensor, Stamp, Watch, measure
from faultlens.monitoring.assets import Asset
from faultlens.monitoring.observation import overall
from faultlens.monitoring.troubles import Acknowledgement
from faultlens.plain import from_json, to_json
from faultlens.plant import PointFacts
from faultlens.signals.recording import Channel

LETTERS = {"learning": "l", "ok": ".", "warning": "w", "alarm": "A", "stopped": "s"}
START, MONTH = datetime(2025, 1, 1), timedelta(days=30)
PUMP = PointFacts(power_kw=45, mounting="flexible")  # zones end at 2.3, 4.5 and 7.1 mm/s
OUTER = Fault("outer", "bearing", "watch", "Its lines show.", "rules")


def reading(g=0.3, mm_s=1.5, rpm=1500, rate_hz=25600, faults=(), axis=None):
    name = "_".join(filter(None, ("vibration", axis)))
    values = {f"{name}_std": 20 * math.log10(g), f"{name}_velocity": 20 * math.log10(mm_s)}
    sensor = Sensor("vibration", axis, str(rate_hz), values, "g", mm_s, rate_hz=rate_hz).graded(PUMP)
    return Observation(rpm, 1, (sensor,), faults=faults, is_turning=True)


class Point:
    """Its watch goes through JSON after each reading, as it does in the history."""

    def __init__(self, healthy=10):
        self.watch, self.count = Watch(), 0
        self.read(*[reading()] * healthy)

    def read(self, *observations, reset=False):
        said = ""
        for each in observations:
            stamp = Stamp(str(self.count), START + self.count * MONTH)
            self.last = self.watch.assess(each, reset=reset, stamp=stamp)
            self.watch, self.count, reset = from_json(Watch, to_json(self.watch)), self.count + 1, False
            said += LETTERS[self.last.status]
        return said

    def asset(self, **more):
        return Asset("P-1", {"DE": self.watch.states}, **more)


def test_a_small_rise_must_last_and_falls_only_when_that_lasts():
    assert Point().read(*[reading(g=0.5)] * 4, *[reading()] * 4) == "..ww" + "ww.."


def test_a_large_step_raises_at_once_and_a_second_reading_confirms_it():
    point = Point()
    assert point.read(reading(g=1.5)) == "A"
    [fault] = point.last.faults
    assert fault.unconfirmed and "unconfirmed" in fault.label and "measure again" in fault.action
    assert point.read(reading(g=1.5)) == "A" and not point.last.faults[0].unconfirmed
    assert Point().read(reading(g=1.5), reading()) == "A."


def test_a_step_raises_while_the_baseline_is_still_short():
    assert Point(healthy=3).read(reading(g=1.5)) == "A"


def test_a_doubling_is_an_alarm_at_once_if_the_rules_name_the_bearing():
    assert Point().read(*[reading(g=0.65)] * 3) == "..w"
    assert Point().read(reading(g=0.65, faults=(OUTER,))) == "A"


@pytest.mark.parametrize(
    ("before", "after", "status"), [(0.35, 0.9, "."), (0.9, 2.0, "w"), (2.0, 4.2, "w"), (2.5, 5.2, "A")]
)
def test_a_doubled_velocity_counts_by_its_size(before, after, status):
    point = Point(healthy=0)
    assert point.read(*[reading(mm_s=before)] * 10, *[reading(mm_s=after)] * 3)[-1] == status


def test_absolute_limits_count_from_the_first_reading_and_for_ever():
    assert Point(healthy=0).read(*[overall(9.0, None, None, None, PUMP)] * 30) == "A" * 30


@pytest.mark.parametrize(
    "change", [{"rpm": 1200}, {"rpm": 1700}, {"rate_hz": 10240}, {"rate_hz": 51200}], ids=str
)
def test_another_speed_or_collector_does_not_wipe_the_past(change):
    assert set(Point().read(*[reading(**change)] * 12)) <= set("l.")
    assert Point().read(*[reading(g=4, **change)] * 12) == "A" * 12


def test_imported_values_are_the_past_of_the_first_waveform():
    point = Point(healthy=0)
    point.read(*[overall(1.0, None, None, 1500, PUMP)] * 10)
    assert point.read(reading(mm_s=1.1), reading(mm_s=4.2)) == ".w"


def test_a_machine_that_was_bad_at_first_is_measured_by_its_better_self():
    point = Point(healthy=0)
    assert "s" not in point.read(*[reading(g=2)] * 10, *[reading(g=0.2)] * 9)
    assert point.read(reading(g=1)) == "A"


@pytest.mark.parametrize(
    ("after", "statuses", "repair"),
    [
        (reading(g=0.4), "..", "accepted"),
        (reading(g=0.7), "ww", "not_mended"),
        (reading(g=3), "AA", "not_mended"),
        (reading(g=6), "AA", "worse"),
        (reading(faults=(replace(OUTER, priority="plan"),)), "ww", "not_mended"),
    ],
)
def test_a_repair_is_judged_against_the_healthy_past(after, statuses, repair):
    point = Point()
    assert point.read(*[reading(g=3)] * 3) == "AAA"
    assert (point.read(after, after, reset=True), point.last.repair) == (statuses, repair)
    assert "repair is" in point.last.remarks[0]


def test_a_recorded_repair_clears_nothing_until_a_reading_checks_it():
    point = Point()
    point.read(*[reading(g=3)] * 3)
    point.watch.repair()
    asset = point.asset()
    assert (asset.status, asset.awaits_check) == ("alarm", True)
    assert point.read(reading()) == "." and point.last.repair == "accepted"


def test_a_new_normal_clears_the_baselines_fault_but_no_other():
    point = Point()
    point.read(*[reading(g=1.5)] * 3)
    point.watch.accept()
    assert point.asset().status == "learning"
    assert point.read(*[reading(g=1.5)] * 6, reading(g=6)) == "lllll.A"

    point = Point(healthy=0)
    point.read(overall(9.0, None, None, None, PUMP))
    point.watch.accept()
    assert point.asset().status == "alarm"


@pytest.mark.parametrize(
    ("later", "holds"),
    [
        ([reading(g=0.52)], True),
        ([reading(g=0.7)], False),
        ([reading(g=0.5, faults=(replace(OUTER, priority="plan"),))], False),
        ([reading()] * 5 + [reading(g=0.5)] * 3, False),
    ],
    ids=["the same", "louder", "a new fault", "a new episode"],
)
def test_an_acknowledged_warning_returns_if_it_worsens(later, holds):
    point = Point()
    point.read(*[reading(g=0.5)] * 3)
    seen = Acknowledgement(START, "", point.asset().troubles)
    assert point.asset(acknowledgement=seen).acknowledged
    point.read(*later)
    asset = point.asset(acknowledgement=seen)
    assert (asset.status, bool(asset.acknowledged)) == ("warning", holds)


def test_an_added_or_quiet_sensor_hides_nothing():
    point = Point(healthy=0)
    point.read(*[reading(axis="h")] * 10, *[reading(g=3, axis="h")] * 2, *[reading(axis="v")] * 10)
    asset = point.asset()
    assert (asset.status, asset.faults[0].axis) == ("alarm", "h")
    assert any("DE (h) was last measured" in each for each in asset.remarks)


def test_a_turning_machine_with_a_weak_signal_has_a_bad_sensor_and_is_not_stopped():
    point = Point()
    assert point.read(reading(g=0.01, mm_s=0.05)) == "w" and point.last.faults[0].name == "sensor"
    assert Point().read(replace(reading(g=0.01, mm_s=0.05), is_turning=False)) == "s"
    assert Point().read(replace(reading(g=0.01), is_turning=False)) == "."  # greased


@pytest.mark.parametrize(("rpm", "is_flat", "status"), [(0, False, "stopped"), (1500, True, "warning")])
def test_the_tachometer_says_whether_it_runs(rpm, is_flat, status):
    recording = vibration(np.random.default_rng(0))
    signal = Channel(np.zeros(12000), 12000) if is_flat else recording.channels[0]
    tachometer = Channel(np.full(12000, float(rpm)), 12000, "speed", unit="rpm")
    assert Watch().assess(measure(replace(recording, channels=(signal, tachometer)))).status == status


def test_a_machine_that_shakes_in_zone_d_is_not_stopped_whatever_its_speed_says():
    shaking = replace(vibration(np.random.default_rng(0), imbalance=30), rpm=0)
    assert Point(healthy=0).read(measure(shaking), overall(12, None, None, 0, PUMP)) == "AA"


def test_a_forecast_holds_the_time_at_which_a_steady_growth_reaches_the_limit():
    random, point = np.random.default_rng(0), Point(healthy=0)
    levels = [1.5 * 1.1 ** max(month - 6, 0) * random.lognormal(0, 0.03) for month in range(17)]
    point.read(*(overall(level, None, None, None, PUMP) for level in levels))
    found, truth = point.last.forecast, START + (6 + math.log(7.1 / 1.5, 1.1)) * MONTH
    assert found.earliest < truth < found.latest and abs(found.time - truth) < 3 * MONTH
    assert (found.limit, found.unit) == (7.1, "mm/s") and point.asset().to_dict()["trend"] == "rising"


def test_scatter_alone_gives_no_forecast():
    random, point = np.random.default_rng(0), Point(healthy=0)
    for _ in range(100):
        point.read(overall(3 * random.lognormal(0, 0.1), None, None, None, PUMP))
        assert point.last.forecast is None


def test_a_machine_is_overdue_by_its_own_rhythm_or_by_the_plants_word():
    def is_overdue(days_ago, every_days, **more):
        watch, last = Watch(), datetime.now() - timedelta(days=days_ago)
        for visit in range(-3, 1):
            watch.assess(reading(), stamp=Stamp("", last + timedelta(days=visit * every_days)))
        return Asset("P-1", {None: watch.states}, **more).is_overdue

    assert (is_overdue(35, 30), is_overdue(50, 30), is_overdue(14, 7)) == (False, True, True)
    assert not is_overdue(50, 30, interval=timedelta(days=90))


def test_a_machine_tells_of_a_repair_at_any_of_its_points():
    sound, mended = Point(), Point()
    mended.read(reading(g=2))
    mended.read(reading(), reset=True)
    asset = Asset("P-1", {"NDE": sound.watch.states, "DE": mended.watch.states})
    assert any(each.startswith("DE: The repair is accepted") for each in asset.remarks)


@pytest.mark.parametrize(("rpm", "months", "is_overdue"), [(1500, 1, False), (1500, 2, True), (0, 2, False)])
def test_a_dead_sensor_does_not_pass_for_a_stop_month_after_month(rpm, months, is_overdue):
    watch, now = Watch(), datetime.now()
    watch.assess(reading(), stamp=Stamp("", now - months * MONTH))
    for ago in reversed(range(months)):
        watch.assess(overall(0, None, None, rpm, PUMP), stamp=Stamp("", now - ago * MONTH))
    asset = Asset("P-1", {"DE": watch.states})
    assert (asset.status, asset.is_overdue) == ("stopped", is_overdue)
    assert any("Check its sensor" in each for each in asset.remarks) == is_overdue


def test_after_a_long_steady_past_a_small_sudden_rise_counts_but_a_slow_one_does_not():
    def statuses(rises_db):
        random, watch = np.random.default_rng(0), Watch()
        levels = 0.3 * 10 ** (
            (np.append(np.zeros(250), rises_db) + random.normal(0, 0.1, 250 + len(rises_db))) / 20
        )
        return [watch.assess(reading(g=level)).status for level in levels][8:]

    assert statuses([1, 1, 1])[-2:] == ["ok", "warning"]
    assert set(statuses(np.linspace(0, 2.5, 600))) == {"ok"}


def test_a_line_that_keeps_its_frequency_at_another_speed_is_no_bearing_fault():
    def shown(rpm, name, hz):
        plain = reading(rpm=rpm, faults=(replace(OUTER, name=name, priority="plan"),))
        return replace(plain, sensors=(replace(plain.sensors[0], impacts_hz={name: hz}),))

    point = Point(healthy=0)
    assert point.read(shown(1200, "outer", 72), shown(900, "ball", 72.1), shown(1200, "outer", 72)) == "wll"
    assert "same frequency at 900 rpm" in point.last.remarks[0]
    assert (
        Point(healthy=0).read(shown(1200, "outer", 72), shown(900, "outer", 54), shown(1200, "outer", 72))
        == "www"
    )


def failing(axis=None):
    point = Point(healthy=0)
    point.read(*[reading(axis=axis)] * 10, *[reading(g=3, axis=axis)] * 3)
    return point


@pytest.mark.parametrize(
    "blind",
    [
        reading(axis="v"),
        replace(reading(axis="h"), rpm=0, standstill="At rest."),
        overall(1.5, None, "h", None, PUMP),
    ],
    ids=["another axis", "a stop", "an overall value"],
)
def test_a_repair_is_not_checked_by_a_reading_that_could_not_show_the_fault(blind):
    point = failing("h")
    point.watch.repair()
    point.read(blind)
    assert (point.asset().status, point.asset().awaits_check) == ("alarm", True)
    point.read(reading(axis="h"))
    assert point.asset().status not in ("warning", "alarm")


@pytest.mark.parametrize("weaker", [reading(rate_hz=2560), overall(1.5, None, None, None, PUMP)])
def test_readings_that_see_less_clear_no_bearing_fault(weaker):
    point = Point()
    point.read(*[reading(g=3, faults=(replace(OUTER, priority="plan"),))] * 3, *[weaker] * 6)
    assert point.asset().status == "alarm" and "could not show" in " ".join(point.last.remarks)


def test_of_readings_at_one_time_the_worst_stands():
    for levels in ((9.0, 1.0), (1.0, 9.0)):
        watch = Watch()
        for number, mm_s in enumerate(levels):
            watch.assess(overall(mm_s, None, None, None, PUMP), stamp=Stamp(str(number), START))
        assert Asset("P-1", {"DE": watch.states}).status == "alarm"


def test_a_past_without_axes_serves_a_new_axis():
    assert Point().read(reading(g=1.5, axis="h")) == "A"


def test_a_retired_sensor_no_longer_counts():
    point = failing("h")
    point.read(*[reading(axis="v")] * 10)
    point.watch.retire("h")
    assert point.asset().status == "ok"
