"""What a reading can show. A fault is cleared only by a reading that could have shown it."""

from dataclasses import dataclass

from faultlens.faults import Fault
from faultlens.inspection.limits import ENOUGH_REVOLUTIONS
from faultlens.monitoring.assessment import Deviation
from faultlens.monitoring.limits import LEAST_SHARE
from faultlens.monitoring.observation import OVERALL, Observation, Sensor

# The overall velocity tells whether these are gone.
IN_THE_VELOCITY = ("high_vibration", "imbalance", "misalignment", "looseness")


@dataclass(frozen=True)
class Sight:
    """`rate_hz` is 0 for a meter's values. A copy, or a failed sensor's reading, is not `sound`."""

    has_velocity: bool
    has_level: bool
    has_speed: bool
    rate_hz: float
    is_sound: bool
    revolutions: float = 0

    @classmethod
    def of(cls, sensor: Sensor, observation: Observation, is_sound: bool) -> "Sight":
        is_waveform = sensor.setup != OVERALL
        has_level = is_waveform or any(name.endswith("acceleration") for name in sensor.values_db)
        has_speed = is_waveform and bool(observation.rpm) and observation.has_orders
        revolutions = observation.duration_s * (observation.rpm or 0) / 60 if has_speed else 0
        return cls(
            sensor.velocity_mm_s is not None, has_level, has_speed, sensor.rate_hz, is_sound, revolutions
        )

    def needed_for(self, fault: Fault, moved: tuple[Deviation, ...]) -> "Sight":
        """The part of it that showed this fault."""
        roles = {each.indicator.trend.role for each in moved}
        is_in_velocity = (
            roles <= {"velocity", "tone"} if fault.found_by == "baseline" else fault.name in IN_THE_VELOCITY
        )
        if is_in_velocity and self.has_velocity:
            return Sight(True, False, False, 0, True)
        return Sight(False, self.has_level, self.has_speed, self.rate_hz, True, self.revolutions)

    def covers(self, needed: "Sight", after_a_repair: bool) -> bool:
        """A repair is also the time at which a plant may change to another collector."""
        least_hz = min(needed.rate_hz, 1) if after_a_repair else LEAST_SHARE * needed.rate_hz
        has_all = self.has_velocity >= needed.has_velocity and self.has_level >= needed.has_level
        has_all &= after_a_repair or self.revolutions >= min(
            LEAST_SHARE * needed.revolutions, ENOUGH_REVOLUTIONS
        )
        return self.is_sound and has_all and self.has_speed >= needed.has_speed and self.rate_hz >= least_hz
