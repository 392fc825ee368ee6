about: nvprof summaries, as text or CSV
signature: '== Profiling result:'
cut_labels: true

tables:
  # A type labels only the first row of its group. Older versions have none, and a table for each.
  activities:
    - from: &start '== Profiling result:'
      until: &end '== (?:NVTX|Unified Memory|Metric|Event)'
      heading: &type '^(?:==\d*=+ )?\s*(?<type>GPU activities|API calls|Open(?:ACC|MP)[^:]*):'
      rows: '^[A-Za-z ()]*:?\s*(?<value>{number})%\s+\d\S*\s+(?<count>{number})(?:\s+\d\S*){3}\s+(?<name>.+)'
    - from: *start
      until: *end
      heading: *type
      header: '(?i)Time\(%\)"?[,;\t]|[,;\t]"?Time\(%\)'
      columns: {type: Type, value: Time(%), name: Name}

figures:
  _kernels[text]: {table: activities, where: {type: &gpu '^(?:GPU|$)', name: '^(?!\[CUDA )'}, across: mean}
  _calls[name]: {table: activities, where: {type: '^API'}, across: mean}
  _to_host: {table: activities, where: {name: '^\[CUDA memcpy DtoH\]'}, across: mean}
  # Ranks that end together print at the same time, and then a table has the rows of several.
  _repeats[name]: {table: activities, where: {type: '^(?!Open)'}, value: 1, across: max}
  _gpu_share: {table: activities, where: {type: *gpu}, across: max}
  _api_share: {table: activities, where: {type: '^API'}, across: max}
  _mixed: (_gpu_share > 105 or _api_share > 105) if max(_repeats) > 1 or 0

  kernel_pct[text]: {formula: '_kernels[$text] if _mixed = 0', unit: '%', decimals: 1}
  api_pct[name]: {formula: '_calls[$name] if _mixed = 0', unit: '%', decimals: 1}
  '%CUDA_memcpy_DtoH_time': {formula: _to_host if _mixed = 0, unit: '%', decimals: 1}

warnings:
  _mixed = 1: the tables of several processes are interleaved, so there are no figures; run nvprof with --log-file NAME.%p
