about: rocprof statistics (results.stats.csv, *_kernel_stats.csv)
signature: &header '(?i)\bTotal[ _-]?Duration[ _-]?Ns\b'
cut_labels: true

tables:
  stats:
    header: *header
    columns: {name: Name, count: Calls, total: TotalDurationNs, value: Percentage}

# Statistics of calls and copies have the same header, and only the file name distinguishes them.
figures:
  kernel_pct[text]:
    table: stats
    where: &kernels {file: '^(?!.*[._](?:api|hip|hsa|copy|domain|roctx|memory|allocation)_stats\.csv$)'}
    across: mean
    unit: '%'
    decimals: 1
  kernel_calls[text]: {table: stats, where: *kernels, value: count, decimals: 0}
  kernel_total_ns[text]: {table: stats, where: *kernels, value: total, unit: ns, decimals: 0}
  api_pct[name]: {table: stats, where: {file: '[._](?:api|hip|hsa)_stats\.csv$'}, across: mean, unit: '%', decimals: 1}
