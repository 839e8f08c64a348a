"""Every limit of the rules, with its unit and its source. The zones of velocity are in `faults/zones.py`.

The sources are: *standard*, a published figure; *trade*, a rule of thumb among analysts; *noise*, what chance
alone can reach; *rigs*, set beside real test rigs; and *choice*, what a wrong answer costs.
"""

from faultlens.faults import Priority

# --- Bearings ---
# Probability from which a fault is named, and from which the bearing is no longer called sound. Rigs.
NAMED, DOUBTED = 0.6, 0.35
# The same in fewer than `FEWEST_REVOLUTIONS`; and for a ball or a cage beside a surer fault, whose impacts
# swell with the cage too. Rigs.
SURE = 0.8
# Probability of the supply, a drive or the recorder, from which lines condemn no bearing. Choice.
INTERFERENCE = 0.25
# Closeness to a multiple of the shaft, from 0 to 1, from which a family cannot be told from it. Noise.
IN_STEP = 0.85
# Depth of the envelope's swing, in dB: from the first, impacts make up a good part of the bearing's noise,
# and from the second they stand out of it. Rigs.
MARKED_DB, DEEP_DB = -20.0, -14.0
# Limits in g hold at the first speed, in rpm. They follow its square root down to the second. Trade.
AT_RPM, SLOWEST_RPM = 1800, 300
# Peak of the impacts, in g at `AT_RPM`: under the first they are faint, and from the second they need work.
# Rigs.
FAINT_G, PLAN_G = 0.25, 0.5
# From this peak, in g at `AT_RPM`, a bearing that is only in doubt needs work, and impacts without a rhythm
# are not cleared. Trade.
SEVERE_G = 5
# Kurtosis of an envelope, in dB over that of noise, from which it holds impacts. Noise.
IMPACTS_DB = 1.5
# Peak of the impacts, in g at any speed, that only a large spall or a crack gives. Trade.
VIOLENT_G = 15
# A worn bearing's own tones: three of the first four stand this high, in dB, and make up this velocity, in
# mm/s. Sound bearings make such tones too, but faint ones. Trade.
WORN_TONE_DB, WORN_MM_S = 15, 0.7
# A dry bearing's hiss in this band, in Hz, passes this RMS, in g at `AT_RPM`. It needs work from this
# multiple. Trade.
HISS_BAND_HZ, DRY_G, DRY_PLAN = (2000, 20_000), 1.0, 1.5

# --- What a recording can show ---
# Revolutions that it takes to rule out clear damage to a bearing, and faint damage too. Rigs.
FEWEST_REVOLUTIONS, ENOUGH_REVOLUTIONS = 4.5, 19.5
# Sampling rate, in Hz, under which early damage does not show: few housings ring below a third of it. Trade.
RINGING_RATE_HZ = 6000
# Logarithms of a speed's odds. The signal does not fit if another speed leads the stated one by the first,
# and either reaches the second itself, or the stated one stays under the third. Rigs.
MISFIT_LEAD, MISFIT_SCORE, ABSENT_SCORE = 2.0, 0.0, -3.5
# Change of the speed, as a share, that is worth a remark. Choice.
NOTABLE_CHANGE = 0.03
# Height over the floor, in dB, that noise reaches less than once in 100,000 bins, and that of a tall line.
# Noise.
LINE_DB, TALL_LINE_DB = 11, 20

# --- Shafts ---
# Lines with this share of the velocity, which is a third of its power, are a main cause of it. Choice.
MAIN_SHARE = 0.58
# One line is the main one from this share of the velocity that is left. Choice.
LINE_SHARE = 0.5
# Velocity, in mm/s, at which zone B ends for the strictest class of ISO 20816-3. Standard.
NOTABLE_MM_S = 2.8
# Where 2x passes this share of 1x, the same misalignment also makes the 1x. Trade.
MISALIGNED_2X = 0.75
# Looseness has so many lines besides 1x and 2x, each with this share of the tallest. It explains a 1x of up
# to this multiple of them all. Trade.
LOOSE_LINES, LOOSE_SHARE, LOOSE_1X = 4, 0.15, 2.2
# Orders between which oil whirls. Trade.
WHIRL_ORDERS = (0.38, 0.49)

# --- Gears and knocks ---
# Height, in dB, of the lower half of 16 harmonics: for a described gear, for a knock at any order, and for
# one that needs work. Noise.
GEAR_KNOCK_DB, KNOCK_DB, CLEAR_KNOCK_DB = 4, 5.5, 8
# Probability of a knock from which the teeth of a gear are counted for it. Choice.
POSSIBLE_KNOCK = 0.02
# Turns of a gear that it takes to judge it. Noise.
FEWEST_GEAR_TURNS = 5
# Kurtosis of the synchronous average, where noise gives 3 and scatters by 0.4, and sidebands of the mesh.
# Noise.
TOOTH_KURTOSIS, TOOTH_SIDEBANDS = 5.0, 6
# Height of a mesh's tone, in dB, over the floor and over the shaft's harmonics beside it. Trade.
MESH_DB, MESH_OVER_NEIGHBOURS_DB = 25, 15

# --- Currents ---
# Negative over positive sequence. A supply that is 1% out of balance, as grids may be, gives about 5%. Trade.
STATOR: tuple[tuple[float, Priority], ...] = ((0.2, "urgent"), (0.1, "plan"), (0.05, "watch"))
# Zero over negative sequence. One wrong clamp gives 1, and a motor on three wires none. Choice.
WRONG_CLAMP_SHARE = 0.9
# The lower sideband against the supply's tone, in dB, as motor testers commonly grade it. Trade.
ROTOR_BAR_DB: tuple[tuple[float, Priority], ...] = ((-35, "urgent"), (-42, "plan"), (-48, "watch"))
# A sideband stands this far over the floor, in dB. Noise.
SIDEBAND_DB = 12
# A sideband in which the amplitude has less part than this, in dB, comes from a wandering frequency. Choice.
SWELL_DB = -14
# A swinging load gives two equal sidebands. The bars' lower one is taller by this, in dB. Trade.
LOPSIDED_DB = 3

# --- Sensors ---
# RMS of an accelerometer's own noise, in g. A turning machine gives more, or at least some tones. Trade.
SENSOR_NOISE_G = 0.002
# Electronic noise is this even over the spectrum, in dB. Any housing rings more than that. Noise.
EVEN_DB = 2.0
# A tone, and hum, as multiples of the floor's amplitude; and a line of the envelope, in dB. Noise.
TONE, HUM, ENVELOPE_LINE_DB = 4.5, 20, 14


def at_speed(limit_g: float, rpm: float) -> float:
    return limit_g * (max(rpm, SLOWEST_RPM) / AT_RPM) ** 0.5
