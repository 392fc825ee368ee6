about: the tables of rocprofv3 --summary
signature: &header 'DOMAIN\s*\|\s*CALLS\s*\|\s*DURATION \((?<unit>\w+)\)'
cut_labels: true

tables:
  # A table for one domain, or for a group of them ("A + B SUMMARY"), repeats rows of the table for all domains.
  totals:
    heading: 'ROCPROFV3 (?<fallback>.*)SUMMARY:|\|\s*DURATION \((?<unit>\w+)\)'
    rows: &row |
      (?x) ^\s*+\| (?<name>.+?) \|\s*+(?<domain>[A-Z][A-Z\d_]++)\s*+ \|\s*+(?<count>{number})\s*+ \|(?<value>[^|]++) \|
      (?: (?:[^|]++\|(?=\s*+{number}\s*+\|))? (?<percent>[^|]++) \| )?
  # A section for each table, since shares are taken per process.
  sections: {from: *header, rows: *row}

figures:
  _calls[text]: {table: totals, where: &kernels {domain: &kernel KERNEL_DISPATCH, fallback: '^[^+]*$'}, value: count}
  _group_calls[text]: {table: totals, where: &group_kernels {domain: *kernel, fallback: '\+'}, value: count}
  _total[text]: {table: totals, where: *kernels, unit: ns}
  _group_total[text]: {table: totals, where: *group_kernels, unit: ns}
  # The printed percentages are of all domains in the table. A share within one domain needs all rows.
  _kernel_share[text]: {table: sections, where: {domain: *kernel}, reduce: share, across: mean}
  _hip_share[name]: {table: sections, where: {domain: '^HIP'}, reduce: share, across: mean}
  _hsa_share[name]: {table: sections, where: {domain: '^HSA'}, reduce: share, across: mean}
  _min_percent: {table: sections, value: percent, across: min}
  _max_percent: {table: sections, value: percent, across: max}
  _is_damaged: _min_percent < 99.5 or _max_percent > 100.5 or 0

  kernel_pct[text]: {formula: '_kernel_share[$text] if _is_damaged = 0', unit: '%', decimals: 1}
  kernel_calls[text]: {formula: '_calls[$text] or _group_calls[$text]', decimals: 0}
  kernel_total_ns[text]: {formula: '_total[$text] or _group_total[$text]', unit: ns, decimals: 0}
  api_pct[name]: {formula: '(_hip_share[$name] or _hsa_share[$name]) if _is_damaged = 0', unit: '%', decimals: 1}

warnings:
  _is_damaged = 1: a table is truncated or interleaved with another, so the shares are missing; run rocprofv3 with --summary-output-file
