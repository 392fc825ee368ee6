about: the events of an OTF2 trace, as otf2-print lists them
signature: '=== OTF2-PRINT ==='
cut_labels: true
params:
  ticks_per_second: ~

tables:
  # Counters accumulate, and come in the order in which the user listed them.
  counters:
    rows: '^METRIC +0 +\d(?=.*?"PAPI_TOT_CYC"[^;]*;[^;]*; (?<cycles>[^)]+))?(?=.*?"PAPI_TOT_INS"[^;]*;[^;]*; (?<instructions>[^)]+))?'
  ranks:
    rows: '^(?<event>ENTER|LEAVE) +(?<value>\S+) +(?<time>\S+) +Region: "(?<name>MPI_\w+)"'
    step: mpi-window

figures:
  _rate: {rows: '^CLOCK_PROPERTIES +Ticks per Seconds?: (?<value>\d+)', reduce: last}
  _seconds: 1 / (ticks_per_second or _rate)
  _ranks: {table: ranks, value: 1}
  _longest: {table: ranks, value: elapsed, reduce: max}
  _ticks[name]: {table: ranks, value: useful}
  _useful[name]: _ticks[$name] * (_seconds or 1)

  events: {rows: '^[A-Z][A-Z_]+ +\d\S* +\d', reduce: count, decimals: 0}
  samples_rk0: {table: counters, reduce: count, decimals: 0}
  cycles_rk0: {table: counters, value: cycles, reduce: last, decimals: 0}
  max_ipc_rk0: {table: counters, value: instructions / cycles, reduce: max, decimals: 6}
  ipc_rk0: {table: counters, value: instructions / cycles, reduce: last, decimals: 6}

raw_data:
  - &window
    unit: s
    scope: mpi
    processes: _ranks if count(_useful) = _ranks
    per_rank: _useful
    runtime: _longest * _seconds
    useful_tot: sum(_useful)
    useful_max: max(_useful)
  - {<<: *window, unit: ticks, runtime: _longest}

warnings:
  (count(_useful) or 0) < _ranks: some rank's events from MPI_Init to MPI_Finalize are incomplete, so there are no metrics
