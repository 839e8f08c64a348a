"""The few geometries that a bearing can have, from its standard designation alone.

A designation fixes the bore d and the outer diameter D (ISO 15), and each maker fills that space much alike.
With the section s = (D - d) / (D + d), an element's diameter is near k s of the pitch diameter, and there
are about c / s elements. The constants k and c belong to the series.
"""

import math
import re
from dataclasses import dataclass, replace

from faultlens.kinematics import BearingOrders, EstimatedOrders, from_geometry

MAKERS = "SKF|FAG|INA|NSK|NTN|SNR|KOYO|NACHI|TIMKEN|NKE|ZKL|FYH|ASAHI|LDK|REXNORD|MB"

# fmt: off
# In millimetres, by the designation's last two digits.
BORES = {"00": 10, "01": 12, "02": 15, "03": 17} | {f"{code:02}": 5 * code for code in range(4, 61)}
# For each diameter series of ISO 15, the outer diameter by the bore.
OUTER_DIAMETERS = {
    0: {
        10: 26, 12: 28, 15: 32, 17: 35, 20: 42, 25: 47, 30: 55, 35: 62, 40: 68, 45: 75, 50: 80, 55: 90,
        60: 95, 65: 100, 70: 110, 75: 115, 80: 125, 85: 130, 90: 140, 95: 145, 100: 150, 105: 160,
        110: 170, 120: 180, 130: 200, 140: 210, 150: 225, 160: 240, 170: 260, 180: 280, 190: 290,
        200: 310, 220: 340, 240: 360, 260: 400, 280: 420, 300: 460,
    },
    1: {
        100: 165, 110: 180, 120: 200, 130: 210, 140: 225, 150: 250, 160: 270, 170: 280, 180: 300,
        190: 320, 200: 340, 220: 370, 240: 400, 260: 440, 280: 460, 300: 500,
    },
    2: {
        10: 30, 12: 32, 15: 35, 17: 40, 20: 47, 25: 52, 30: 62, 35: 72, 40: 80, 45: 85, 50: 90, 55: 100,
        60: 110, 65: 120, 70: 125, 75: 130, 80: 140, 85: 150, 90: 160, 95: 170, 100: 180, 105: 190,
        110: 200, 120: 215, 130: 230, 140: 250, 150: 270, 160: 290, 170: 310, 180: 320, 190: 340,
        200: 360, 220: 400, 240: 440, 260: 480, 280: 500, 300: 540,
    },
    3: {
        10: 35, 12: 37, 15: 42, 17: 47, 20: 52, 25: 62, 30: 72, 35: 80, 40: 90, 45: 100, 50: 110, 55: 120,
        60: 130, 65: 140, 70: 150, 75: 160, 80: 170, 85: 180, 90: 190, 95: 200, 100: 215, 105: 225,
        110: 240, 120: 260, 130: 280, 140: 300, 150: 320, 160: 340, 170: 360, 180: 380, 190: 400,
        200: 420, 220: 460, 240: 500, 260: 540, 280: 580, 300: 620,
    },
}
# fmt: on


@dataclass(frozen=True)
class Series:
    """`k` is measured along the line of contact, so it holds the cosine of the usual contact angle."""

    diameter_series: int
    k: float
    c: float
    contact_angle_deg: float = 0


# k and c are fitted to a maker's tables. docs/bearings.md says how well they hold.
SERIES = {
    "60": Series(0, 0.594, 3.13),
    "62": Series(2, 0.616, 2.94),
    "63": Series(3, 0.601, 2.97),
    "72": Series(2, 0.464, 4.51, 40),
    "73": Series(3, 0.462, 4.41, 40),
    "N2": Series(2, 0.503, 4.76),
    "N3": Series(3, 0.515, 4.79),
    "222": Series(2, 0.475, 5.47, 10),
    "223": Series(3, 0.506, 5.18, 14),
    "231": Series(1, 0.478, 5.53, 12),
}
# The design E has thicker rollers. This is the k of the catalogue's NU2205-E.
REINFORCED_K = 0.548
# Of angular contact bearings, by the start of the suffix. C3 is a clearance, and no angle.
CONTACT_ANGLES_DEG = {r"AC|A5": 25, r"A": 30, r"C(?!\d)": 15}
# Inserts with a smaller bore have the rings of this one.
SMALLEST_UC_BORE = 20

DESIGNATION = re.compile(
    rf"""
    (?:(?:{MAKERS})\ ?)*
    (?:
        (?P<series>6[023]|7[23]|22[23]|231)
        | (?:N|NU|NJ|NUP|NF)\ ?2?(?P<cylindrical>[23])  # 22 and 23 are 2 and 3, with longer rollers
        | (?P<insert>UC[A-Z]{{0,3}}|YA[RT]|YE[LT])\ ?(?P<inside>[23])  # in a housing, such as UCP, or alone
    )
    (?P<bore>\d\d)
    (?(insert)(?:\ \d{{1,3}}\b)?)  # a shaft in inches changes only the hole
    (?P<suffixes>(?:2?[A-Z][A-Z\d]*)?(?:\ \d?[A-Z][A-Z\d]*)*)  # each has a letter, unlike a number
    """,
    re.VERBOSE,
)


def estimated_orders(designation: str) -> BearingOrders | None:
    """Estimate a bearing's fault frequencies from its designation, even if the catalogue has exact ones.

    Parameters
    ----------
    designation : str
        Such as `SKF 6312-2Z/C3`, `NU 220 ECP` or `UC 208`.

    Returns
    -------
    BearingOrders or None
        The likeliest geometry, with all possible ones as its `variants`. None if the series or the size is
        not known.

    Examples
    --------
    >>> for variant in estimated_orders("6312-2Z/C3").variants:
    ...     print(variant)
    BPFO 3.114, BPFI 4.886, BSF 2.147, FTF 0.3893
    BPFO 3.504, BPFI 5.496, BSF 2.147, FTF 0.3893
    BPFO 2.725, BPFI 4.275, BSF 2.147, FTF 0.3893
    """
    parts = DESIGNATION.fullmatch(" ".join(re.findall(r"[^\W_]+", designation.upper())))
    if parts is None:
        return None
    suffixes = parts["suffixes"].split()
    if any(DESIGNATION.fullmatch(word) for word in suffixes):  # the name of a second bearing
        return None
    series, bore = _series(parts, suffixes), BORES.get(parts["bore"])
    if series is None or bore is None:
        return None
    if parts["inside"] == "2" and parts["insert"].startswith("UC"):
        bore = max(bore, SMALLEST_UC_BORE)
    outer = OUTER_DIAMETERS[series.diameter_series].get(bore)
    if outer is None:
        return None
    geometries = _geometries(series, section=(outer - bore) / (outer + bore))
    return EstimatedOrders(**geometries[0].by_name(), geometries=geometries, designation=designation)


def _series(parts: re.Match[str], suffixes: list[str]) -> Series | None:
    design = suffixes[0] if suffixes else ""
    if parts["insert"]:
        return SERIES["6" + parts["inside"]]
    if parts["cylindrical"]:
        if {"V", "VH"} & set(suffixes):  # without a cage, far more rollers fit in
            return None
        series = SERIES["N" + parts["cylindrical"]]
        return replace(series, k=REINFORCED_K) if design.startswith("E") else series
    series = SERIES[parts["series"]]
    if parts["series"] in ("72", "73") and not re.fullmatch(MAKERS, design):
        for start, angle_deg in CONTACT_ANGLES_DEG.items():
            if re.match(start, design):
                k = series.k * _cos(angle_deg) / _cos(series.contact_angle_deg)
                return replace(series, k=k, contact_angle_deg=angle_deg)
    return series


def _geometries(series: Series, section: float) -> tuple[BearingOrders, ...]:
    """With the nearest whole number of elements, and with one more and one fewer. The likeliest is first."""
    fitting = series.c / section
    nearest = round(fitting)
    counts = sorted((nearest - 1, nearest, nearest + 1), key=lambda count: abs(count - fitting))
    diameter = series.k * section / _cos(series.contact_angle_deg)
    return tuple(from_geometry(count, diameter, 1, series.contact_angle_deg) for count in counts)


def _cos(angle_deg: float) -> float:
    return math.cos(math.radians(angle_deg))
