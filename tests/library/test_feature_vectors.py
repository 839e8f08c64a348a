"""A released feature name never changes its meaning, or saved models would misread it.

If this fails, undo the change, or give the changed feature a new name. Running this file as a script stores
the values of new names and leaves the others as they are.
"""

import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from faultlens.bearings import BearingOrders
from faultlens.features import FeatureSettings, extract, outline, plan_recipe
from faultlens.features.families import BLOCKS, RETIRED_BLOCKS
from faultlens.features.recipe import Step
from faultlens.signals.recording import Channel, Recording

STORED = Path(__file__).with_name("feature_vectors.json")
BEARING = BearingOrders(bpfo=3.585, bpfi=5.415, bsf=2.357, ftf=0.3983)
SHAFT_HZ = 24.6
# These rest on the envelope analysis or on the speed that is found. They keep their scale.
ERRORS = {
    "_envelope_": 2.5,
    "shaft_knock": 0.5,
    "_height": 0.1,
    "_order_": 0.02,
    "_share": 0.1,
    "_to_1x": 0.1,
}
# The order of the impacts, the order at which they swell, and the sampling rate.
MACHINES = [(3.585, 0, 12000), (5.415, 1, 25600), (4.714, 0.3983, 12000), (0.3983, 0, 48000)]


def machine(order, swell_order, rate_hz):
    random = np.random.RandomState(0)  # its stream is frozen, unlike a Generator's
    time_s = np.arange(4 * rate_hz) / rate_hz
    turns = SHAFT_HZ * time_s

    def tone(hz, phase=0.0):
        return np.cos(2 * np.pi * hz * time_s + phase)

    swell = 1 + 0.7 * tone(swell_order * SHAFT_HZ)
    bursts = 1.6 * swell * np.exp(-12 * (order * turns % 1))
    shaft = tone(SHAFT_HZ) + 0.4 * tone(2 * SHAFT_HZ, 1) + 0.2 * tone(3 * SHAFT_HZ, 2)
    channels = [Channel(0.3 + shaft / order + (1 + bursts) * random.standard_normal(len(time_s)), rate_hz)]
    for place, phase in enumerate("abc"):
        current = (
            (5 + 0.3 * place) * tone(50.2, -2.1 * place) + 0.2 * tone(251) + 0.05 * tone(50.2 + SHAFT_HZ)
        )
        current += 0.05 * tone(47) + 0.05 * random.standard_normal(len(time_s))
        channels.append(Channel(current, rate_hz, "current", phase))
    return Recording(tuple(channels), 1470, BEARING, supply_hz=50)


def current_values():
    """For each name, its mean in each machine. One channel of each kind is enough."""
    recordings = [machine(*each) for each in MACHINES]
    recipe = plan_recipe(map(outline, recordings), FeatureSettings())
    retired = [Step(name, "vibration", ("vibration",)) for name in RETIRED_BLOCKS]
    recipe = replace(recipe, steps=(*recipe.steps, *retired))
    means = [extract(recording, recipe).mean() for recording in recordings]
    names = [name for name in recipe.describe() if not name.startswith(("current_b_", "current_c_"))]
    return {name: [float(f"{each[name]:.6g}") for each in means] for name in names}


def test_every_feature_keeps_its_stored_values():
    stored, current = json.loads(STORED.read_text()), current_values()
    assert sorted(stored) == sorted(current)
    for name, values in stored.items():
        error = next(
            (error for words, error in ERRORS.items() if words in name), 2e-3 * max(map(abs, values))
        )
        assert current[name] == pytest.approx(values, rel=2e-3, abs=error), name


def test_every_feature_has_stored_values_that_say_something():
    stored = json.loads(STORED.read_text())
    for name in (name for block in BLOCKS.values() for name in block.features):
        assert any(
            any(stored.get(f"{prefix}_{name}", ())) for prefix in ("vibration", "current", "current_a")
        )


if __name__ == "__main__":
    values = current_values() | json.loads(STORED.read_text())
    lines = (f" {json.dumps(name)}: {json.dumps(each)}" for name, each in values.items())
    STORED.write_text("{\n" + ",\n".join(lines) + "\n}\n")
