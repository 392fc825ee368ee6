about: CrayPat reports, from pat_report or pat_run
signature: ['^CrayPat/X:', '^Number of PEs']
cut_labels: true

tables:
  mean:
    from: &title '^Table \d+:\s+Wall Clock Time, Memory High Water Mark'
    until: &end '^(?:\|=|Table \d|====)'
    rows: '^\s*(?<wall>{number})\s*\|\s*(?<memory>{number})\s*\|\s*(?:Total|Avg of PE values)'
  # Slowest first. The extremes of memory are not in this table.
  ranks:
    from: *title
    until: *end
    rows: '^\|\s*(?<wall>{number})\s*\|\s*(?<memory>{number})\s*\|\s*pe\.(?<pe>\d+)$'
  # pat_report -O load_balance_group -s pe=ALL -s show_data=csv
  groups:
    from: &by_group '^"?Level\W+Samp%\W+Samp\W+Group/PE"?$'
    until: &next '^(?:Level|Table \d|====)'
    rows: '^"?\d+"?[,;\t][^%]*%"?[,;\t]"?(?<value>{number})"?[,;\t]"?(?<group>[^/]+)/pe\.(?<name>\d+)"?$'

figures:
  _ends: {from: *title, until: '^Table \d', rows: '^\|=', value: 1}
  _last_wall: {table: ranks, value: wall, reduce: last}
  _last_memory: {table: ranks, value: memory, reduce: last}
  _last_pe: {table: ranks, value: pe, reduce: last}
  _samples[name]: {table: groups, across: last}
  _in_mpi[name]: {table: groups, where: {group: '^MPI'}, across: last}
  _useful[name]: _samples[$name] - (_in_mpi[$name] or 0)
  _groups_of_rank[name]: {table: groups, value: 1, across: last}
  _total: {from: *by_group, until: *next, rows: '^"?0\W+100[.,]0%"?[,;\t]"?(?<value>{number})"?[,;\t]"?Total', reduce: last}
  _sum_of_groups: {from: *by_group, until: *next, rows: '^"?1"?[,;\t][^%]*%"?[,;\t]"?(?<value>{number})', across: last}
  _table_count: {rows: *by_group, value: 1}
  _closed_table_count: {from: *by_group, rows: '^(?:Table \d|====)', value: 1, reduce: max, across: sum}
  # Rows under 1% are pruned, so a small deficit shows truncation only if no heading follows the table.
  _has_deficit: mean(_samples) < 0.99 * _total or min(_groups_of_rank) < max(_groups_of_rank)
  _cut_short: >-
    _has_deficit if (_closed_table_count or 0) < _table_count or mean(_samples) < _sum_of_groups - 0.01 * _total or 0

  ranks: {rows: '^Number of PEs[^:]*:\s*(?<count>{number})', value: count, reduce: last, decimals: 0}
  patrun_wallt_avg: {table: mean, value: wall, reduce: last, unit: s, decimals: 4}
  patrun_wallt_max: {table: ranks, value: wall, reduce: first, across: last, unit: s, decimals: 4}
  patrun_wallt_min: {formula: _last_wall if _ends, unit: s, decimals: 4}
  patrun_mem_avg: {table: mean, value: memory, reduce: last, unit: MiB, decimals: 4}
  patrun_mem_of_slowest: {table: ranks, value: memory, reduce: first, across: last, unit: MiB, decimals: 4}
  patrun_mem_of_fastest: {formula: _last_memory if _ends, unit: MiB, decimals: 4}
  patrun_slowest_pe: {table: ranks, value: pe, reduce: first, across: last, decimals: 0}
  patrun_fastest_pe: {formula: _last_pe if _ends, decimals: 0}

raw_data:
  unit: samples
  processes: ranks if count(_useful) = ranks if _cut_short = 0
  per_rank: _useful
  runtime: max(_samples)
  useful_tot: sum(_useful)
  useful_max: max(_useful)

warnings:
  _cut_short = 1: the table by group is truncated, so it gives no metrics
  count(_useful) < ranks: the table by group omits some ranks, so it gives no metrics; run pat_report with -s pe=ALL
