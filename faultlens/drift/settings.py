"""How far new data may move before it is called drift."""

import math
from dataclasses import dataclass

from faultlens.errors import refusal


@dataclass(frozen=True)
class DriftSettings:
    """How far new data may move before it is called drift. This is the `drift` block of params.yaml.

    Shifts are in standard deviations of one class at one condition in training.

    Parameters
    ----------
    speed_tolerance : float
        The share by which a speed may lie beyond the trained range.
    load_tolerance : float
        The same for other numeric conditions, as a share of the largest trained value.
    far_factor : float
        A recording is far outside if it lies this many times as far out as any window of training.
    false_alarm_rate : float
        The accepted chance of finding a shift in unchanged data, for all features together.
    least_shift : float
        A smaller shift is ignored, however certain it is.
    detectable_shift : float
        The status is `stable` only if the data speaks against a shift of this size.
    least_rows : int
        The status is `stable` only if this many rows could be compared with training.
    keep_reports : int
        How many drift reports a workspace keeps for each data set.
    """

    speed_tolerance: float = 0.05
    load_tolerance: float = 0.1
    far_factor: float = 3.0
    false_alarm_rate: float = 0.02
    least_shift: float = 0.5
    detectable_shift: float = 1.5
    least_rows: int = 10
    keep_reports: int = 30

    def __post_init__(self) -> None:
        for name, value in vars(self).items():
            if not 0 < value < math.inf:
                raise refusal("It must be a positive number", field=name)
        if self.false_alarm_rate >= 1:
            raise refusal("It must be below 1", field="false_alarm_rate")
        if self.far_factor < 1:
            raise refusal("It must be at least 1", field="far_factor")
