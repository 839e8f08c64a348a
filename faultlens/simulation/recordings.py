"""What a simulated rig gives."""

from dataclasses import dataclass

from faultlens.signals.recording import Recording


@dataclass(frozen=True)
class SimulatedRecording:
    """One labelled recording of a simulated rig.

    Attributes
    ----------
    name : str
        Unique within the rig.
    label : str
        The true class.
    asset : str
        The bearing or motor that it is from.
    load : float or None
        In percent of the rated load. It is None on a rig that does not vary the load.
    recording : Recording
        The signals.
    """

    name: str
    label: str
    asset: str
    load: float | None
    recording: Recording
