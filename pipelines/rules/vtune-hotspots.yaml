about: VTune hotspots as CSV, and the output of a job that names their directories
signature: '(?i)Function"? *[,;\t].*CPU[ _-]?Time|CPU[ _-]?Time.*[,;\t] *"?Function'
cut_labels: true
follow: {rows: ': Using result path [`''"](?<path>.+?)/?[''"]', suffix: .csv, optional: true}

tables:
  # A summary as CSV has the top few functions too, after a number for their level.
  functions:
    header: '(?i)^(?!\d|Hierarchy)(?=.*CPU[ _-]?Time)(?:.*Function"? *[,;\t]|.*[,;\t] *"?Function)'
    columns: {name: Function, value: CPU Time, effective: 'CPU Time:Effective Time', spin: 'CPU Time:Spin Time'}
    where: {name: '^(?!vtune: )'}

figures:
  _effective: {table: functions, value: effective}
  _spin: {table: functions, value: spin}

  functions: {table: functions, reduce: count, across: max, decimals: 0}
  vtune_cput: {table: functions, unit: s, decimals: 2}
  '%vtune_cput_efft': {formula: 100 * _effective / vtune_cput, unit: '%', decimals: 1}
  '%vtune_cput_spint': {formula: 100 * _spin / vtune_cput, unit: '%', decimals: 1}
