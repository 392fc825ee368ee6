about: mpiP reports, and the output of a job that names one
signature: '^@(?: mpiP$|--- (?:MPI Time \(seconds\)|Task Time Statistics))'
cut_labels: true
follow: {rows: 'Storing mpiP output in \[(?<path>.+)\]', figure: report_path, whole_run: true}

tables:
  tasks:
    from: &times '^@--- (?:MPI Time \(seconds\)|Task Time Statistics)'
    until: '^(?:@|\s*\*|Aggregate)'
    rows: '^\s*(?<name>(?<count>\d[\d,.]*))\s+(?<app>\S+)\s+(?<mpi>\S+)\s+(?<share>{number})$|^[\s\[(<]*(?<ellipsis>\.\.\.|\xe2\x80\xa6)'
  # A row of sums, which MPIP=-c calls Aggregate.
  sums:
    from: *times
    until: '^@'
    rows: '^\s*(?:\*|Aggregate)\s+(?<app>{number})\s+(?<mpi>{number})\s+(?<share>\S+)$'

figures:
  _reports: {table: sums, reduce: count}
  _app: {table: sums, value: app, reduce: mean}
  _mpi: {table: sums, value: mpi, reduce: mean}
  _rows: {table: tasks, value: 1 if share}
  _most: {table: tasks, value: share, reduce: max}
  _least: {table: tasks, value: share, reduce: min}
  _longest: {table: tasks, value: app, reduce: max}
  _useful[name]: {table: tasks, value: app - mpi}
  _concise[name]: {from: *times, until: '^@', rows: '^\s*(?<name>Max|Mean)\s+(?<value>\S+)', reduce: mean}
  _last_rank: {table: tasks, value: count, reduce: max}
  _listed_app: {table: tasks, value: app}
  _assigned_ranks: {until: '^@---', rows: '^@ MPI Task Assignment\s*: (?<count>{number})', value: count + 1, reduce: max}
  _has_ellipsis: {table: tasks, where: {ellipsis: .}, value: 1}
  # Times have three digits or three decimals, so the rows and their sum may differ by this much.
  _rounding_error: 0.011 * _app + 0.0005 * (_rows + 1)
  _has_gap: (_rows < _last_rank + 1 or _rows > _last_rank + 1 or _rows < _assigned_ranks) if _reports = 1
  _omits_ranks: (_has_gap or _listed_app / _reports < _app - _rounding_error or _has_ellipsis > 0) if _app or 0
  # The highest rank that the report names is the last one if the sum of times agrees.
  _named_ranks: _assigned_ranks if _assigned_ranks > _last_rank or _last_rank + 1
  _named_error: _named_ranks * _listed_app / _rows - _app
  _named_ranks_agree: _named_error < _rounding_error if _named_error > -_rounding_error if _reports = 1

  ranks:
    formula: >-
      round(_rows / _reports or _app / _concise[Mean]) if _omits_ranks = 0 or _named_ranks if _named_ranks_agree
    decimals: 0
  mpip_avg_app_time: {formula: _app / ranks, unit: s, decimals: 2}
  mpip_avg_mpi_time: {formula: _mpi / ranks, unit: s, decimals: 2}
  '%mpip_avg_mpi_time': {table: sums, value: share, reduce: mean, unit: '%', decimals: 2}
  '%mpip_avg_non_mpi_time': {formula: 100 - %mpip_avg_mpi_time, unit: '%', decimals: 2}
  '%mpip_avg_mpi_time_max': {formula: _most if ranks if _omits_ranks = 0, unit: '%', decimals: 2}
  '%mpip_avg_mpi_time_min': {formula: _least if ranks if _omits_ranks = 0, unit: '%', decimals: 2}

raw_data:
  - scope: mpi
    processes: ranks if _reports = 1 if _omits_ranks = 0 if count(_useful) = ranks if (min(_useful) < 0 or 0) = 0
    per_rank: _useful
    runtime: _longest
    useful_tot: sum(_useful)
    useful_max: max(_useful)
  - scope: mpi
    processes: ranks if _reports = 1
    runtime: _concise[Max]
    useful_tot: _app - _mpi

warnings:
  _omits_ranks = 1: mpiP's table of times omits some ranks, so there are no metrics; read the complete report
  _reports = 0 if _rows: mpiP's table of times is truncated, so its figures are missing
  min(_useful) < 0: a rank has more time in MPI than in total, as when its threads call MPI, so there are no metrics
  _reports > 1: there are several mpiP reports, which give mean figures and no metrics; read each separately
