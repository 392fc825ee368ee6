about: Nsight Systems summaries, as text or CSV
signature: '(?i)Time[ _]?\(%\).*Total[ _]?Time|Total[ _]?(?:Time.*Time[ _]?\(%\)|\([KMG]?i?B\).*(?:Count|Operations))'
cut_labels: true

# A CSV file has no titles, so the tables are distinguished by their headers and names.
tables:
  kernels:
    header: '(?i)^(?=.*Time[ _]?\(%\))(?!.*\b(?:Range|Category|Source|GridXYZ)\b).*\bInstances\b'
    until: &end '^$|^[\s|"]*[A-Za-z].*(?:\((?:[num]?s|%|[kKMG]i?B)\)|\bMinimum\b)'
    columns: &shares {name: Name|Operation, value: 'Time (%)', count: Instances|Num Calls|Calls|Count}
    where: {name: '^(?!P?MPI_)'}
  # A row for each size of launch: all that some versions print. In text, spaces separate the three numbers of a size.
  launches:
    - from: '^(?=.*Time ?\(%\)).* GridXYZ +BlockXYZ +Name$'
      until: *end
      rows: '^ *(?<value>{number}) .*?\d  +(?<name>[^\d\s].*)'
    - {header: '^(?=.*Time ?\(%\)).*GridXYZ"? *[,;\t|]', until: *end, columns: *shares}
  # The table of the operating system's calls has the same header.
  calls:
    header: '(?i)^(?=.*Time[ _]?\(%\))(?=.*Total[ _]?Time).*\b(?:Num_?)?Calls\b'
    until: *end
    columns: *shares
    where: {name: '^_*cu'}
  # cuda_gpu_sum and cuda_api_gpu_sum, in which kernels, copies and API calls share one 100%.
  combined:
    header: '(?i)^(?=.*Time[ _]?\(%\))(?=.*Total[ _]?Time).*\bCategory\b'
    until: *end
    columns: {<<: *shares, value: Total Time|Total Time (*), percent: 'Time (%)', category: Category}

figures:
  _by_kernel[text]: {table: kernels, across: mean}
  _by_launch[text]: {table: launches, across: mean}
  _by_call[name]: {table: calls, across: mean}
  _to_host:
    header: '(?i)^(?=.*Time[ _]?\(%\)).*\b(?:Count|Operations)\b'
    until: *end
    columns: *shares
    where: &to_host {name: '^\[CUDA (?:Unified Memory )?memcpy (?:Unified )?(?:DtoH|D2H|Device-to-Host)\]'}
    across: mean
  _kernel_share[text]: {table: combined, where: {category: KERNEL}, reduce: share, across: mean}
  _call_share[name]: {table: combined, where: {category: API}, reduce: share, across: mean}
  _copy_share[text]: {table: combined, where: {category: MEMORY}, reduce: share, across: mean}
  # A share within a category needs all rows. Each percentage may have lost its second decimal.
  _combined_percent: {table: combined, value: percent + 0.1, across: min}
  _is_complete: _combined_percent > 99.5

  kernel_pct[text]:
    formula: _by_kernel[$text] or _by_launch[$text] or _kernel_share[$text] if _is_complete
    unit: '%'
    decimals: 1
  api_pct[name]: {formula: '_by_call[$name] or _call_share[$name] if _is_complete', unit: '%', decimals: 1}
  '%CUDA_memcpy_DtoH_time':
    formula: _to_host or (_copy_share[DtoH] or _copy_share[Device-to-Host] or _copy_share[D2H]) if _is_complete
    unit: '%'
    decimals: 1
  # A header without a unit is from an older version, which prints KiB.
  CUDA_memcpy_DtoH_KiB:
    header: '(?i)^(?=.*\b(?:Count|Operations)\b).*\bTotal(?![ _]?Time)(?:[ _]?\((?<unit>\w+)\))?'
    until: *end
    columns: {name: Name|Operation, value: Total|Total (*), count: Count|Operations}
    where: *to_host
    across: mean
    unit: KiB
    decimals: 1

warnings:
  _combined_percent < 99.5: the table with a Category column is truncated, so it gives no figures
