about: perf stat, as text, CSV (-x) or JSON (-j)
signature: |
  (?x) Performance\ counter\ stats\ for | "counter-value"
  | counts\ unit\ events
  # CSV: an event that is known, or any event with its running time and share.
  | [,;\t]["\ ]*(?:msec)?"?[,;\t]["\ ]*(?:\w+/)?(?:task-clock|cycles|instructions)[:/,;\t"]
  | [,;\t](?:msec|ns)?[,;\t][A-Za-z][^\s,;]*[,;\t](?:[\d.,]+%[,;\t])?\d+[,;\t]\d+[.,]\d\d\b
  | ([|:@\#])(?:msec|ns)?\1[A-Za-z]\S{0,200}?\1(?:[\d.,]+%\1)?\d+\1\d+[.,]\d\d\b
  # Other separators require a known event, since a match attempt at each space would double the run time.
  | (?:task-clock|(?<=\d\ \ |[^\w\s]{2})(?:cycles|instructions))(?::\w+)?(\W{1,3})(?:[\d.,]+%\2)?\d+\2\d+[.,]\d\d\b
cut_labels: true

tables:
  # The count may be preceded by the timestamp of an interval (-I), and then what was counted: CPUs (-A, --per-core,
  # --per-socket and the like) or a thread (--per-thread). Intervals are a fallback, since a summary repeats their
  # counts. `share` is the percentage of time for which the counter ran.
  events:
    - from: &title 'Performance counter stats for(?: .(?<cpus>system wide|CPU\(s\)))?'
      until: &end 'seconds time elapsed'
      rows: &text |
        (?x) ^(?=(?<spaced>.{0,200}[\d>](?:\ {6}|\ msec\ )[A-Za-z]))?
        \s*+ (?:(?<fallback>\d+[.,]\d{9})\s++)?
        (?: (?<cpus>CPU\d+|[SN]\d+(?:-[A-Z]+\d+)*(?:\s+\d+(?=\s+[\d<]))?)\s++ | (?=(?<whole>.)) | (?<thread>.{1,64}?-\d+)\s++ )
        (?: (?<value>{number}(?:\ \d{3}(?:[.,]\d+)?){0,6}) | <not\ \w+> ) \s++
        (?:(?<unit>msec|ns|Joules|MiB|Bytes)\s+)? (?<name>(?:(?<pmu>[A-Za-z]\w*)/|[A-Za-z])\S*+) (?:\ \((?<unit>msec)\))?
        (?:\ {2,}+(?<cgroup>[^\s\#(]\S*+))? \ *+ (?=$|[\#(]) (?:.*\(\ *(?<share>[\d.,]+)%\)$)?
      where: {fallback: '^$'}
    # Ranks print their reports at the same time, so rows may follow the end of one, among other output.
    - {from: *end, until: *title, rows: *text, where: {spaced: ., fallback: '^$', cgroup: '^$'}}
    - {from: '^#\s+time\s.*\bcounts\b', rows: *text, where: {fallback: .}}
    - rows: |
        (?x) ^["\ ]*+ (?:(?:(?<fallback>\d+\.\d{9})|(?<summary>summary))"?[,;\t]["\ ]*+)?
        (?: (?<cpus>CPU\d+|[SN]\d+(?:-[A-Z]+\d+)*(?:"?[,;\t]["\ ]*\d+)?)"?[,;\t] | (?=(?<whole>.))
          | (?<thread>.{1,64}?-\d+)"?[,;\t] )
        ["\ ]*+ (?: (?<value>{number}) | <not\ \w+>
          # Other text in a complete row is kept, so that the sum is missing rather than too low.
          | (?!<not)(?<value>[^,;\t]*+) (?=[,;\t][a-z]*[,;\t][A-Za-z][^\s,;]*[,;\t]\d+[,;\t]\d+[.,]\d\d\b) )
        ["\ ]*+ (?<comma>[,;\t]) ["\ ]*+
        # The kernel defines the units, so a complete row may have any.
        (?: (?<unit>[A-Za-z]*)["\ ]*+
          | (?<unit>[^\d,;\t"][^,;\t"]*+)"? (?=\k<comma>[A-Za-z][^\s,;]*\k<comma>\d+\k<comma>\d+[.,]\d\d\b) ) \k<comma>
        ["\ ]*(?<name>(?<pmu>[A-Za-z]\w*)/[^\s/]*/\w*|[A-Za-z][^\s,;"]*)["\ ]*+ \k<comma>
        (?=["\ ]*+(?<cgroup>[A-Za-z/][^,;\t"]*))?
        (?: (?:[^,;\t]*\k<comma>){0,2}? ["\ ]*\d+"? \k<comma> ["\ ]*(?<share>\d+(?:[.,]\d\d?)?) (?=[",;\t]|$) )?
    # Any other separator may be part of the name too, so the running time and its share must follow.
    - rows: |
        (?x) ^(?:\ *+(?:(?<fallback>\d+\.\d{9})|(?<summary>summary))\W{1,3})?
        (?: (?<cpus>CPU\d+|[SN]\d+(?:-[A-Z]+\d+)*(?:\W{1,3}\d++(?![.,]))?)\W{1,3} | (?=(?<whole>.))
          | (?<thread>.{1,64}?-\d+)\W{1,3} )
        (?:(?<value>{number})|<not\ \w+>) (?<gap>[^\w\s,;.]{1,3}|\ ) (?<unit>[A-Za-z]*) \k<gap>
        (?<name>(?:(?<pmu>[A-Za-z]\w*)/|[A-Za-z])\S{0,500}?) \k<gap> (?:[\d.,]+%\k<gap>)? \d+ \k<gap> (?<share>\d+[.,]\d\d)\b
    # What -j prints is often invalid JSON: it has the decimal comma of the locale, or a comma too many or too few.
    - rows: |
        (?x) ^\s*\{ (?=.*"counter-value"\ ?:\ ?"?(?:(?<value>{number})|<not\ \w+>))
        (?=.*"event"\ ?:\ ?"(?<name>(?:(?<pmu>\w+)/)?[^"]+)) (?=.*"unit"\ ?:\ ?"(?<unit>[^"]*))?
        (?=.*"pcnt-running"\ ?:\ ?(?<share>{number}))? (?=.*"interval"\ ?:\ ?"?(?<fallback>\d+(?:[.,]\d+)?))?
        (?: (?=.*"(?:(?<thread>thread)|(?<cpus>cpu|core|cache|cluster|die|socket|node)|(?<cgroup>cgroup))"\ ?:)
          | (?=(?<whole>.)) )
  times:
    from: *title
    rows: '^\s*(?<value>{number})(?: \+- +\S+)? seconds (?<name>time elapsed|user|sys)\b'

figures:
  # A summary has the totals of its intervals, except for the counts that perf extrapolates or does not read from a
  # counter. A row that is labelled as a summary needs no comparison.
  _additive_counts:
    table: events
    where: {summary: '^$', name: '^(?!(?:duration|user|system)_time)'}
    value: (value or 0) if (share or 100) = 100
    detects_summary: true
  # An event that is in several groups is printed for each. In interleaved reports, each rank prints it.
  _ends: {table: times, where: {name: elapsed}, value: 1, across: max}
  _printed[name]: {table: events, where: {whole: ., fallback: '^$', cgroup: '^$'}, value: 1 if value, across: max}
  # CSV, JSON and intervals have no line that ends a report, so the rows of the rarest event count the reports.
  _rows[name]: {table: events, where: &whole {whole: ., cgroup: '^$'}, value: 1, across: max}
  _counted_rows[name]: {table: events, where: *whole, value: 1 if value, across: max}
  _starts: {rows: '^# started on ', value: 1, across: max}
  _group_count[name]: round(_counted_rows[$name] / min(_rows)) if (_ends or 0) = 0 if (_starts or 1) = 1
  _repeats[name]: _printed[$name] if _ends = 1 or _group_count[$name] if _group_count[$name] > 1 or 1
  _sum[name]: {table: events}
  # Some versions print nanoseconds, without a unit.
  _clock_ms[name]: {table: events, where: {name: &clock '^task-clock(?::|$)'}, unit: ms}
  _clock_ns[name]: {table: events, where: {name: *clock, unit: '^$', value: '^\d{1,3}(?:\D+\d{3})+$|^\d+(?:\.0+)?$'}}
  _clock[name]: (_clock_ns[$name] / 1e6 or _clock_ms[$name]) / _repeats[$name]
  # Counts of one event on each core type, or in user and kernel mode, are summed.
  _switches: {table: events, where: {name: '^(?:context-switches|cs)(?::|$)'}}
  _faults: {table: events, where: {name: '^(?:page-)?faults(?::|$)'}}
  _all_cycles[name]: {table: events, where: {name: '^(?:\w+/)?(?:cpu-)?cycles(?:[:/]|$)'}}
  _cycles[name]: _all_cycles[$name] / _repeats[$name]
  _all_instructions[name]: {table: events, where: {name: '^(?:\w+/)?instructions(?:[:/]|$)'}}
  _instructions[name]: _all_instructions[$name] / _repeats[$name]
  # On a CPU with several core types, each has a PMU. For a task, perf extrapolates the count of each PMU to the whole
  # run, so the counts are weighted by their shares, and divided by the sum of these, which multiplexing lowers.
  # A PMU on which the task never ran has no count and a share of 0; a task that slept has no count and no such share.
  _pmu_total[name]:
    table: events
    where: &per_pmu {name: '^\w+/(?:(?:cpu-)?cycles|instructions)[:/]'}
    by: pmu
    value: value or 0 if share = 0
  _pmu_rows[text]: {table: events, where: *per_pmu, value: 1 if (value or share = 0)}
  _pmu_shares[text]: {table: events, where: *per_pmu, value: (share or 100) if value}
  _extrapolated[text]: {table: events, where: *per_pmu}
  _weighted[text]: {table: events, where: *per_pmu, value: value * (share or 100)}
  _coverage[text]: _pmu_shares[$text] / _pmu_rows[$text] * count(_pmu_total)
  # Counts of CPUs rather than of a task are added as printed. CSV and JSON have no title that distinguishes them,
  # but only for CPUs do the shares exceed 100%, and is cpu-clock the default clock.
  _has_cpu_rows: {table: events, where: {cpus: .}, value: 1}
  _has_thread_rows: {table: events, where: {thread: .}, value: 1}
  _has_cpu_clock: _sum[cpu-clock] if (_ends or count(_clock_ms) or 0) = 0
  _counts_cpus[text]: >-
    (_has_cpu_rows or _coverage[$text] > 102 or _has_cpu_clock if _coverage[$text] < 97) > 0
    if (_has_thread_rows or 0) = 0 or 0
  _pmu_factor[text]: >-
    _weighted[$text] / _extrapolated[$text] / (_coverage[$text] if _coverage[$text] < 100 or 100)
    if max(_pmu_total) < sum(_pmu_total) if _counts_cpus[$text] = 0 or 1

  event[name]: _sum[$name] / _repeats[$name]
  elapsed: {table: times, where: {name: elapsed}, reduce: max, unit: s}
  user: {table: times, where: {name: user}, unit: s}
  sys: {table: times, where: {name: sys}, unit: s}
  task_clock_ms: {formula: '_clock[task-clock] or sum(_clock)', unit: ms, decimals: 2}
  context_switches: {formula: 'event[context-switches] or event[cs] or _switches', decimals: 0}
  page_faults: {formula: 'event[page-faults] or event[faults] or _faults', decimals: 0}
  cycles: {formula: 'event[cycles] or event[cpu-cycles] or sum(_cycles) * _pmu_factor[cycles]', decimals: 0}
  instructions: {formula: 'event[instructions] or sum(_instructions) * _pmu_factor[instructions]', decimals: 0}
  ipc: {formula: instructions / cycles, decimals: 4}
