# The settings of this workspace. A key that faultlens does not know is an error.
format: 1

# Python files in this folder that add feature families or rankers of your own, such as [my_features.py].
plugins: []

# How signals become features. Windows shrink to suit short recordings.
features:
  window_revolutions: 30
  window_s: 1.0  # for data without a shaft speed
  # A family that needs what a data set lacks is left out.
  families: [descriptors, shape, stockwell, shaft, envelope, supply, sidebands, three_phase, damage, orders, slip]

# What the search for a champion may try.
search:
  rankers: [forward, relieff, mrmr, lasso, spike_slab, ard, boruta, invariant]
  classifiers: [logistic, discriminant, knn]
  min_features: 1
  max_features: 10
  folds: 5
  inference: gibbs  # for spike_slab and ard: gibbs, advi or nuts
  seed: 0

# When a new version becomes the champion.
gate:
  margin: 0.02  # the balanced accuracy that it may lose against the champion
  chance_errors: 1.0  # the standard errors by which it must beat guessing

# When new data counts as drift. Shifts are in standard deviations of one class at one condition.
drift:
  speed_tolerance: 0.05  # the share by which a speed may lie beyond the trained range
  load_tolerance: 0.1  # likewise for loads and other conditions, as a share of the largest trained
  far_factor: 3.0  # one recording this many times as far out as any in training is drift
  false_alarm_rate: 0.02  # of the tests for a shift, all features together
  least_shift: 0.5  # a smaller one is ignored, however certain
  detectable_shift: 1.5  # `stable` needs data that speaks against a shift of this size,
  least_rows: 10  # and at least this many rows
  keep_reports: 30  # per data set; each takes about 4 MB

# For `faultlens serve`, which reads them when it starts.
service:
  max_json_mb: 64
  max_upload_mb: 256
  max_rows: 50000
  max_samples: 30000000  # of all channels together
  # For signals that were only sent to a champion. Those with a finding are kept for good.
  keep_signals_days: 90
  keep_signals_mb: 2000

# Beyond this, the oldest signals of monitored readings go. Their values, faults and plots stay.
history:
  keep_signals_mb: 20000

# For `faultlens schedule`. Times are cron expressions; null leaves only the button in Prefect's UI.
schedule:
  timezone: UTC
  retrain: "0 2 * * 0"
  drift: "0 6 * * *"
  drift_days: 7  # how far back the drift check reads the history
  monitor: "0 * * * *"
  monitor_manifests: []  # paths from the workspace; without any, there is no scheduled monitor
  # Who gets alarms, drift, promotions and failures. `faultlens serve` sends alarms too.
  webhook: null  # a URL that takes JSON
  notify: []  # Slack, Teams, Google Chat or e-mail, as Apprise writes them. Secret ones go in FAULTLENS_NOTIFY.

# A Dask scheduler, such as tcp://10.0.0.5:8786. With null, the local cores do the work.
dask:
  address: null

# For `faultlens reproduce`: what the two papers leave open.
studies:
  bldc:
    rankers:
      spike_sd: 0.1  # spike-and-slab, on standardised features
      slab_sd: 1.0
      inclusion: 0.5
      shape: 1.0  # ARD: each precision is Gamma(shape, rate)
      rate: 1.0
      threshold: 0.1  # the size of a coefficient that counts as relevant
      lasso_c: 1.0  # the inverse of the penalty
      relieff_neighbors: 10
      mrmr_bins: 5
    inference: gibbs  # or advi, as in the paper, or nuts; both are far slower
    repeats: 10  # of the stratified 5-fold split
    nuts_draws: 8000  # for the comparison of the three kinds of inference
    seed: 0
  bearing:
    window_samples: 1024  # a window is the least power of two that is this long
    window_revolutions: 2.0  # and holds this many revolutions of the slowest shaft
    windows_per_class: 117  # at each condition
    n_trees: 100  # Boruta
    max_runs: 50
    correlation_limit: 0.9  # the Spearman filter
    scaling: within_class  # k-NN's unit for a feature; or standard, or range
    repeats: 5  # of the 70:30 split
    invariant_features: 2
    seed: 0

# The rigs under `simulation` are written into data/, to try faultlens without measurements.
# `faultlens data add` and `faultlens data remove` keep the list under `datasets`. For each one:
#   channels  the channels to use, such as [current]; null for all
#   binary    true tells only healthy from faulty
#   healthy   the healthy class, unless it is named healthy or normal
#   search    keys of `search` that differ for it. One recipe is pinned like this:
#             {rankers: [mrmr], classifiers: [knn], min_features: 4, max_features: 4}
simulation:
  simulated-bearing:
    rig: bearing
    seed: 0
    options: {}
  simulated-bldc:
    rig: bldc
    seed: 0
    options: {}
datasets:
  simulated-bearing:
    channels: null
    binary: false
    healthy: null
    search: {}
  simulated-bldc:
    channels: null
    binary: false
    healthy: null
    search: {}
