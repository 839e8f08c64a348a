"""From a recording to its inspection: every rule, on the one measurement."""

import math
from dataclasses import replace

from faultlens.bearings import BearingOrders
from faultlens.errors import refusal
from faultlens.faults import BEARING_FAULTS
from faultlens.faults.zones import limits_for
from faultlens.inspection.bearing_evidence import evidence_of, unexplained_families
from faultlens.inspection.coverage import has_scale, not_judged
from faultlens.inspection.results import Doubt, Inspection, Remark, Sign
from faultlens.inspection.rules import RULES
from faultlens.signals.measurement import Measurement
from faultlens.signals.recording import Channel, Recording
from faultlens.weighing.candidates import PARTS
from faultlens.weighing.families import weigh


def inspect(channel: Channel, rpm: float, bearing: BearingOrders | None = None) -> Inspection:
    """Name the faults in one vibration signal. It needs no model and no history.

    Parameters
    ----------
    channel : Channel
        The signal, with its sampling rate. Give its unit too, or its level cannot be judged.
    rpm : float
        The shaft's speed, within 6%. The exact speed is found in the signal.
    bearing : BearingOrders, optional
        The bearing's fault orders. Without them, a bearing fault is only named as probable.

    Returns
    -------
    Inspection
        The verdict, the faults and the evidence for them.

    Raises
    ------
    InputError
        If the speed is negative or not finite, or the channel is neither vibration nor current.

    Examples
    --------
    >>> import numpy as np
    >>> from faultlens.bearings import bearing_orders
    >>> from faultlens.simulation import housing_vibration
    >>> random = np.random.default_rng(0)
    >>> samples = housing_vibration(random, rpm=1480, rate_hz=12800, duration_s=2, outer_g=1)
    >>> result = inspect(Channel(samples, rate_hz=12800, unit="g"), rpm=1480, bearing=bearing_orders("6205"))
    >>> result.verdict, result.zone, result.faults[0].priority
    ('outer', 'A', 'plan')
    """
    if not 0 <= rpm < math.inf:
        raise refusal(
            f"A shaft cannot turn at {rpm:g} rpm", "Give its speed as a positive number", field="rpm"
        )
    return inspect_recording(Recording((channel,), rpm, bearing))


def inspect_recording(recording: Recording | Measurement) -> Inspection:
    """Name the faults on all axes and phases of a recording.

    Parameters
    ----------
    recording : Recording or Measurement
        Vibration, currents or both. Vibration needs the shaft's speed, from `rpm`, a speed channel or the
        `rpm_range` of its facts.
        A `Measurement` is a recording that keeps its spectra, so that they are worked out only once.

    Returns
    -------
    Inspection
        The verdict, the faults and the evidence for them.

    Raises
    ------
    InputError
        If there is no vibration or current channel, or there is vibration and no speed.

    Examples
    --------
    One of three phases carries much more current than the others:

    >>> import numpy as np
    >>> angle = 2 * np.pi * 50 * np.arange(2000) / 1000
    >>> a, b = 13 * np.sin(angle), 10 * np.sin(angle - 2 * np.pi / 3)
    >>> currents = {"a": a, "b": b, "c": -a - b}
    >>> phases = [Channel(samples, 1000, "current", phase) for phase, samples in currents.items()]
    >>> inspect_recording(Recording(tuple(phases))).verdict
    'stator'
    """
    measurement = Measurement.of(recording)
    if not (measurement.vibration or measurement.currents):
        raise refusal(
            "The recording has no vibration or current channel",
            "Give an accelerometer's signal",
            field="kind",
        )
    if measurement.vibration and measurement.rpm is None and not measurement.shaft.rpm_range:
        raise refusal(
            "The shaft's speed is not known", "Give it with --rpm, or in the column rpm", field="rpm"
        )
    return apply_rules(measurement)


def apply_rules(measurement: Measurement) -> Inspection:
    """Apply every rule, as `inspect_recording` does, but refuse nothing.

    Without a speed, or without vibration and current, the verdict cannot be `no_fault_found`.

    Parameters
    ----------
    measurement : Measurement
        `faultlens.signals.measurement.Measurement(recording)`. It keeps the spectra for later use.

    Returns
    -------
    Inspection
        The verdict, the faults and the evidence for them.
    """
    signs: list[Sign] = []
    remarks: list[Remark] = []
    for rule in RULES:
        said = list(rule(measurement, signs))
        signs += [each for each in said if isinstance(each, Sign)]
        remarks += [each for each in said if isinstance(each, Remark)]
    # A dead sensor must not put a machine in zone A. A clipped one still shows how high it is at least.
    bad = {each.channel for each in signs if each.fault.name == "sensor"}
    trusted = [each for each in measurement.vibration if each.place not in bad or each.quality.is_clipped]
    velocity_mm_s = max(
        (each.velocity_mm_s for each in trusted if each.velocity_mm_s is not None), default=None
    )
    result = Inspection(
        tuple(signs),
        _in_words(remarks, len(measurement.vibration)),
        is_doubtful=not (measurement.vibration or measurement.currents)
        or any(isinstance(each, Doubt) for each in remarks),
        stated_rpm=measurement.shaft.stated_rpm,
        velocity_mm_s=velocity_mm_s,
        zone=limits_for(measurement.recording.facts).zone(velocity_mm_s),
        not_judged=not_judged(measurement, signs, remarks, velocity_mm_s),
    )
    if not measurement.vibration:
        return result
    blamed = {each.channel for each in signs if each.fault.name in BEARING_FAULTS}
    shown = max(
        measurement.vibration,
        key=lambda each: (each.place in blamed, max(map(weigh(each).probability, PARTS))),
    )
    result = replace(
        result, channel=shown.place, rpm_range=measurement.course.range_rpm if measurement.course else None
    )
    if not has_scale(measurement):
        return result
    found_rpm = measurement.found_rpm if trusted else None
    return replace(
        result, found_rpm=found_rpm, evidence=evidence_of(shown), families=unexplained_families(shown)
    )


def _in_words(remarks: list[Remark], axes: int) -> tuple[str, ...]:
    """Doubts first. What holds for only some of several axes names them."""
    axes_by_text: dict[str, list[str]] = {}
    for remark in sorted(remarks, key=lambda each: not isinstance(each, Doubt)):
        axes_by_text.setdefault(remark.text, []).extend(filter(None, [remark.axis]))
    return tuple(
        f"Axis {', '.join(own)}: {text}" if 0 < len(own) < axes else text
        for text, own in axes_by_text.items()
    )
