"""What a feature means."""

from dataclasses import dataclass

# Stands for the unit of the channel, which a recipe fills in where it is known.
SIGNAL_UNIT = "signal unit"


@dataclass(frozen=True)
class FeatureInfo:
    """What one feature means. The columns of a user's own feature table keep the defaults.

    Attributes
    ----------
    family : str, default "table"
        The family that it belongs to.
    unit : str
        Its unit. Empty for a plain number.
    meaning : str
        One sentence that explains it to an engineer.
    kinematic : bool
        Whether it is read at frequencies that follow from the machine's geometry. Such a feature means
        the same on any machine.
    follows_gain : bool
        Whether it changes when the signal is multiplied by a constant.
    of_recording : bool
        Whether it has one value for all windows of a recording.
    sign : str
        For a feature that rises from 0 to 1 with the sign of a fault: what that sign is.
    """

    family: str = "table"
    unit: str = ""
    meaning: str = ""
    kinematic: bool = False
    follows_gain: bool = False
    of_recording: bool = False
    sign: str = ""
