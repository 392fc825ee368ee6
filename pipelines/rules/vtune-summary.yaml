about: VTune summaries, one for each node, as text or CSV
signature: 'Effective (?:\w+ Core|CPU) Utilization[:,;\t]|Core Utilization: .* out of |Collection and Platform Info'
cut_labels: true

# A snapshot omits the word "Effective".
figures:
  '%vtune_effective_physical_core_utilization':
    rows: 'Physical Core Utilization[:,;\t][\s"]*(?<value>{number}) ?%'
    reduce: min
    unit: '%'
    decimals: 4
  '%vtune_effective_logical_core_utilization':
    rows: 'Logical Core Utilization[:,;\t][\s"]*(?<value>{number}) ?%'
    reduce: min
    unit: '%'
    decimals: 4
  # A progress message may precede it on the same line.
  vtune_elapsed_max:
    rows: '^(?:\s*|(?:vtune|amplxe): .*)Elapsed Time:\s*(?<value>{number})s$|^0[,;\t]Elapsed Time[,;\t]"?(?<value>{number})'
    reduce: max
    unit: s
    decimals: 3
