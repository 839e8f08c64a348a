"""Every limit of the baseline, with its unit and its source. `inspection/limits.py` explains the sources."""

from datetime import timedelta

# --- When a rise counts ---
# Share of healthy readings that may pass their limit: the three-sigma risk of a control chart. Standard.
FALSE_EXCEEDANCE = 0.0027
# Least rise, in dB: twice the power. The weather, the process and the mounting each move a level by less.
# Trade.
LEAST_DB = 3.0
# The same for a motor's current, which repeats far better at one load. A tenth more overheats it. Trade.
LEAST_CURRENT_DB = 1.0
# Rise, in dB, for an alarm if it lasts, and at once: twice the baseline's amplitude, and three times. Trade.
ALARM_DB, STEP_DB = 6.0, 9.5
# Rise, in dB, of an acceleration with no fault named: one class of the old VDI 2056. Standard.
UNEXPLAINED_DB = 8.0
# A change of velocity is significant from this share of the border of zones B and C, or from this many mm/s,
# which is that share of the lowest border in ISO 20816-3. Standard.
SIGNIFICANT_SHARE, SIGNIFICANT_MM_S = 0.25, 0.7
# RMS, in g, that sound rolling bearings give. Below it, a level that has tripled is still a low one. Trade.
SMOOTH_G = 0.1
# Change, in dB, from which a trend rises or falls: a quarter more, or a fifth less. Choice.
NOTICEABLE_DB = 2.0

# --- Learning the baseline ---
# Recordings that it takes. With fewer, Student's t puts the limits beyond four standard deviations. Noise.
LEAST_RECORDINGS = 8
# Recordings that it takes at a like speed and load, and the doubt, in dB, that may then be left. Choice.
LEAST_NEIGHBOURS, MOST_DOUBT_DB = 3, 1.0
# Speeds and loads within this share are alike. Choice.
NEAR = 0.1
# A reading this far out, in dB, and beyond its limit is a knock. So many are kept from widening the limits.
# Choice.
SPIKE_DB, MOST_SPIKES = 3.0, 2
# Fall, in dB, after which the baseline is learned anew: half the usual amplitude. Choice.
IMPROVED_DB = 6.0
# Rise, in dB, that a repair may leave: a machine that was taken apart never runs quite as it did. Trade.
REASSEMBLY_DB = 3.0

# --- Before there is a baseline ---
# With so few readings the scatter is not known, so only a doubling counts, in dB. Noise.
FEWEST_READINGS, FEW_READINGS_DB = 3, 6.0
# Allowances, in dB: for two meters that may each be 10% off; for readings that name no axis, and may be of
# a quieter one; and for another speed, load or band, which may meet a resonance. Trade.
INSTRUMENTS_DB, OTHER_AXIS_DB, RESONANCE_DB = 2.0, 3.0, 6.0

# --- Whether the machine runs ---
# Speed, in rpm, under which it stands: a tachometer at rest does not read exactly 0. Choice.
SLOWEST_RPM = 1
# Fall, in dB, for a stop, and rise for a start: a quarter of the usual amplitude, and ten times. Rigs.
STOP_DB, START_DB = 12.0, 20.0
# Velocity of a probe that touches nothing, in dB over 1 mm/s: 0.15 mm/s. Trade.
LOOSE_PROBE_DB = -16.5
# Spectral flatness, in dB, from which a signal is white noise. That of true white noise is -2.5. Noise.
WHITE_DB = -3.0

# --- Bearing faults over time ---
# A fault that the rules name so often, within so many readings, needs work. Choice.
PERSISTENCE, INSPECTIONS = 3, 8
# Shares within which two lines have one frequency, or one order; and from which a speed is another. Slip
# moves a bearing's lines by up to 2%. Trade.
SAME_LINE, SAME_ORDER, OTHER_SPEED = 0.007, 0.02, 0.06
# Share of the sampling rate, and of a short length, that found a fault, which it takes to clear it. At half
# the rate, a recording may miss the band in which the bearing rings. Choice.
LEAST_SHARE = 0.6
# A status that hovers at its limit is one episode, until it has been calm for so many readings or so long.
# Choice.
CALM_READINGS, CALM_TIME = 10, timedelta(days=14)

# --- Forecasts ---
# Damage starts at some time, so the last readings are tried in these lengths. Each needs a slope of so many
# standard errors: scatter gives that once in a thousand, and more often where readings share their weather.
# Noise.
FORECAST_WINDOWS = {5: 10.0, 10: 5.0, 20: 5.0, 40: 5.0, 80: 5.0}
# Rise, in dB, over the highest tenth of the older readings, which have met the seasons and the speeds.
# Choice.
LEAST_RISE_DB = 2.0
# A trend says nothing about a time that is more than this multiple of what it has lasted. Choice.
MOST_REACH = 3.0
# Damage does not keep its pace, and more often speeds up. These are the mean and the standard deviation of
# the logarithm of the true time over the trend's, on the lives of docs/benchmarks.md. Rigs.
SPEEDING_UP, CHANGE_OF_PACE = -0.7, 1.0
