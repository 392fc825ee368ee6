about: TALP (DLB) summaries, as text, JSON or CSV
signature: 'Monitoring Region|Region,Rank,|"dlbVersion"|"popMetrics"|(?i:\bparallelEfficiency\b|[,;\t][" ]*parallel[ _-]Efficiency[" ]*(?:[,;\t]|$))'
cut_labels: true
# Other lines always follow these, and an efficiency has two decimals.
truncated: |
  (?x) \#\#\#\ (?: Name: | Rank: | Elapsed\ | Useful\ (?:CPU\ Time\ \(Total|Time\ \(ns) | Number\ of\ (?:CPUs|ranks|MPI\ processes) )
  | \#\#\#\ .* (?:efficiency|eff\.|Balance)\ ?:\ +\d(?:[.,]\d?)?$

tables:
  regions:
    - json: popMetrics|popRaw
      columns: &totals
        name: name
        elapsed: elapsedTime
        parallel: parallelEfficiency
        communication: mpiCommunicationEfficiency|communicationEfficiency
        balance: mpiLoadBalance|loadBalance
        mpi: mpiParallelEfficiency
        omp: ompParallelEfficiency
        offload: deviceOffloadEfficiency
        gpu_calls: numGpuRuntimeCalls
        gpu_parallel: gpuParallelEfficiency
        gpu_balance: gpuLoadBalance
        gpu_communication: gpuCommunicationEfficiency
        gpu_orchestration: gpuOrchestrationEfficiency
        cpus: numCpus
        ranks: numMpiRanks|numRanks
        useful: usefulTime|usefulCpuTotal
        most_useful: maxUsefulNormdProc|elapsedUseful
        least_mpi: minMpiNormdProc
        omp_serial: ompSerializationTime
        omp_imbalance: ompLoadImbalanceTime
        omp_schedule: ompSchedulingTime
        gpu_runtime: gpuRuntimeTime
        cycles: cycles
        instructions: instructions
    - {json: Application.*, columns: {<<: *totals, gpus: numGpus, pid: /processInfo/pid}}
    - {header: '(?i)(?:^|[,;\t])[" ]*parallel[ _-]?Efficiency[" ]*(?:[,;\t]|$)', columns: *totals}
    # OpenMP and devices repeat MPI's labels, so a label counts only in its own branch.
    - from: 'Monitoring Region (?:POP|App)'
      until: &next 'Monitoring Region|"dlbVersion"|"popMetrics"'
      record:
        - '### Name: +(?<name>.+)'
        - '### Elapsed Time ?: +(?<elapsed>{number}) (?<unit>\S+)'
        - '### Elapsed Time \((?<unit>ns)\): +(?<elapsed>{number})'
        - '### .*\bDevice$(*COMMIT)(*FAIL)|### Parallel efficiency ?: +(?<parallel>{number})'
        - 'MPI Parallel efficiency: +(?<mpi>{number})'
        - '(?:OpenMP|OMP) Parallel efficiency: +(?<omp>{number})'
        - '(?:MPI Communication efficiency|Communication eff\. |MPI Parallel efficiency:.*\n(?:(?!.*###).*\n)*+.*- Communication efficiency): +(?<communication>{number})'
        - '(?:MPI Load Balance|Load Balance |MPI Parallel efficiency:.*\n(?:(?!.*(?:Load Balance|Parallel eff)).*\n)*+.*- Load Balance): +(?<balance>{number})'
        - 'Device Offload efficiency: +(?<offload>{number})'
        - '(?:### .*\bDevice\n(?:.*\n)*?.*###|Device) Parallel efficiency: +(?<gpu_parallel>{number})'
        - '(?:### .*\bDevice\n(?:.*\n)*?.*-|Device) Load Balance: +(?<gpu_balance>{number})'
        - '(?:### .*\bDevice\n(?:.*\n)*?.*-|Device) Communication efficiency: +(?<gpu_communication>{number})'
        - 'Orchestration efficiency: +(?<gpu_orchestration>{number})'
        - '### Number of GPUs: +(?<gpus>\d+)'
        - '### Number of CPUs: +(?<cpus>\d+)'
        - '### Number of (?:ranks|MPI processes): +(?<ranks>\d+)'
        - '### Useful (?:CPU Time \(Total\)|Time \(ns\)): +(?<useful>{number})'
        - 'OpenMP Serialization Time \(ns\): +(?<omp_serial>{number})'
        - 'OpenMP Load Imbalance Time \(ns\): +(?<omp_imbalance>{number})'
        - 'OpenMP Scheduling Time \(ns\): +(?<omp_schedule>{number})'
        - 'GPU Runtime Time \(ns\): +(?<gpu_runtime>{number})'
        - '### Elapsed Useful: +(?<most_useful>{number})'
  ranks:
    - json: Process.Global|Application
      columns:
        <<: &rank {name: rank, elapsed: elapsedTime, useful: usefulTime|useful}
        pid: /processInfo/pid
        mpi_calls: numMpiCalls
    - {json: 'region[name=MPI Execution|Application|Global].process', columns: *rank}
    - header: '^Region,Rank,'
      columns: {<<: *rank, region: Region}
      where: &whole_region {region: &whole '^(?:Global|Application|MPI Execution)$'}
    - from: 'Monitoring Region Summary'
      until: *next
      record:
        - '### Name: +(?<region>.+)'
        - '### Rank: +(?<name>\d+)'
        - '(?i)### Elapsed time ?: +(?<elapsed>{number}) (?<unit>\S+)\n(?:.*\n)*?.*### Useful time ?: +(?<useful>{number}) \k<unit>$'
      where: *whole_region

figures:
  # With --talp-partial-output each process writes its own totals, with the rank count of the whole run.
  _partial_count: {table: regions, where: &run {name: *whole}, value: 1 if (pid if ranks > 1 or cpus < ranks)}
  # Otherwise a repeated row starts the next report: a job may have several runs, and TALP appends each to a CSV file.
  _efficiency_row:
    table: regions
    where: *run
    value: &complete_efficiencies 1 if (parallel or mpi or omp) if (pid if ranks > 1 or cpus < ranks or 0) = 0
    unique: true
  _region_row[name]: {table: regions, value: *complete_efficiencies, unique: true}
  _total_row: {table: regions, where: *run, value: 1 if useful if (pid if ranks > 1 or cpus < ranks or 0) = 0, unique: true}
  _useful[name]: {table: ranks, value: useful, unit: ns, unique: true}

  _stated: {table: regions, where: *run, value: elapsed if parallel, reduce: max, unit: ns}
  _elapsed: {table: regions, where: *run, value: elapsed, reduce: max, unit: ns}
  _exact: {table: regions, where: *run, value: elapsed if useful, reduce: max, unit: ns}
  _parallel: {table: regions, where: *run, value: parallel or mpi * (omp or 1) or omp, reduce: last}
  _communication: {table: regions, where: *run, value: communication, reduce: last}
  _balance: {table: regions, where: *run, value: balance, reduce: last}
  _mpi: {table: regions, where: *run, value: mpi, reduce: last}
  _omp: {table: regions, where: *run, value: omp, reduce: min}
  _offloads: {table: regions, where: *run, value: offload if offload > 0, reduce: min}
  _gpu_parallel: {table: regions, where: *run, value: gpu_parallel, reduce: last}
  _gpu_balance: {table: regions, where: *run, value: gpu_balance, reduce: last}
  _gpu_communication: {table: regions, where: *run, value: gpu_communication, reduce: last}
  _gpu_orchestration: {table: regions, where: *run, value: gpu_orchestration, reduce: last}
  # A run without a GPU has device efficiencies of 0 in its files.
  _has_gpu: {table: regions, where: *run, value: gpus > 0 or gpu_calls > 0 or gpu_orchestration > 0 or offload < 1 if offload > 0}
  _cpus: {table: regions, where: *run, value: cpus}
  _ranks: {table: regions, where: *run, value: ranks if ranks > 0, reduce: last}
  _without_mpi: {table: regions, where: *run, value: ranks = 0}
  _total: {table: regions, where: *run, value: useful, unit: ns}
  _most: {table: regions, where: *run, value: most_useful or elapsed - least_mpi, reduce: max, unit: ns}
  _outside_mpi: {table: regions, where: *run, value: (elapsed - least_mpi) * cpus, unit: ns}
  _no_omp: {table: regions, where: *run, value: useful + (gpu_runtime or 0) if omp_serial, unit: ns}
  _omp_serial: {table: regions, where: *run, value: omp_serial, unit: ns}
  _omp_imbalance: {table: regions, where: *run, value: omp_imbalance, unit: ns}
  _omp_schedule: {table: regions, where: *run, value: omp_schedule, unit: ns}
  _cycles: {table: regions, where: *run, value: cycles if cycles > 0}
  _instructions: {table: regions, where: *run, value: instructions if instructions > 0}
  _region[name]: {table: regions, value: 1, reduce: last}
  _records: {table: ranks, value: 1 if useful}
  _partial_records: {table: ranks, value: 1 if pid if mpi_calls > 0}
  _last_rank: {table: ranks, value: name, reduce: max}
  _longest: {table: ranks, value: elapsed, reduce: max, unit: ns}

  # TALP's efficiencies are given as printed, unless they are those of several processes, which are combined.
  _is_printed: (_partial_count or 1) = 1
  _has_run_totals: (_partial_count or 0) = 0 or _partial_count = _ranks
  _has_printed_gpu: _has_gpu if _is_printed

  talp_elapsed: {formula: (_stated or _elapsed) / 1e9, unit: s, decimals: 4}
  talp_parallel_efficiency:
    formula: _parallel if _is_printed or _total / _cpus / _exact if _partial_count = _ranks
    decimals: 2
  talp_communication_efficiency:
    formula: _communication if _is_printed or _most / _exact if _partial_count = _ranks
    decimals: 2
  talp_load_balance:
    formula: _balance if _is_printed or _outside_mpi / _cpus / _most if _partial_count = _ranks
    decimals: 2
  talp_mpi_parallel_efficiency:
    formula: _mpi if _is_printed or _outside_mpi / _cpus / _exact if _partial_count = _ranks
    decimals: 2
  talp_omp_parallel_efficiency: {formula: _omp if _is_printed, decimals: 2}
  talp_device_offload_efficiency: {formula: _offloads if _has_printed_gpu, decimals: 2}
  talp_gpu_parallel_efficiency: {formula: _gpu_parallel if _has_printed_gpu, decimals: 2}
  talp_gpu_load_balance: {formula: _gpu_balance if _has_printed_gpu, decimals: 2}
  talp_gpu_communication_efficiency: {formula: _gpu_communication if _has_printed_gpu, decimals: 2}
  talp_gpu_orchestration_efficiency: {formula: _gpu_orchestration if _has_printed_gpu, decimals: 2}
  regions: {formula: count(_region), decimals: 0}

  _threaded: _cpus > (_ranks or _without_mpi) or max(_useful) > _longest or _omp < 1 or 0
  # Text may omit the rank count. Missing ranks are then detected only by comparison with the printed efficiency.
  _excess: mean(_useful) / _longest - _parallel
  _disagrees: _excess > 0.02 or _excess < -0.02 or _partial_records = 1 or 0
  _has_every_rank: _records = (_ranks or _last_rank + 1 if _disagrees = 0)

raw_data:
  - <<: &common
      unit: ns
      useful_ins: _instructions
      useful_cyc: _cycles
      procs_ins: _cpus if _instructions
      useful_not_0_tot: _total if _cycles
    mode: Detailed+OpenMP
    processes: _cpus if _without_mpi if _threaded = 1
    tasks: 1
    runtime: _exact
    useful_tot: _total
    time_no_omp: _no_omp
    time_omp_serial: _omp_serial
    time_omp_imbalance: _omp_imbalance
    time_omp_schedule: _omp_schedule
  - <<: *common
    mode: Detailed
    processes: _cpus if _without_mpi
    runtime: _exact
    useful_tot: _total
    useful_max: _total
  - <<: &mpi {<<: *common, scope: mpi}
    processes: (_cpus or _records if _has_every_rank if _threaded = 0) if _offloads < 1 if _has_run_totals
    tasks: _ranks or _records
    runtime: _exact or _longest
    useful_tot: _total or sum(_useful)
    warning: waiting for a GPU is neither useful nor MPI, so parallel efficiency is not split; see TALP's own figures
  - <<: *mpi
    processes: _records if _has_every_rank if _threaded = 0
    per_rank: _useful
    runtime: _longest
    useful_tot: sum(_useful)
    useful_max: max(_useful)
  - <<: *mpi
    processes: _ranks if _threaded = 0 if _has_run_totals
    runtime: _exact
    useful_tot: _total
    useful_max: _most
  # Useful time is summed over a rank's threads, so TALP's own efficiencies are used.
  - <<: *mpi
    mode: Detailed+MPI+OpenMP
    processes: _cpus if _has_run_totals
    tasks: _ranks
    runtime: _exact
    useful_tot: _total
    useful_avg: talp_parallel_efficiency * _exact
    outsidempi_max: talp_communication_efficiency * _exact
    outsidempi_avg: talp_load_balance * talp_communication_efficiency * _exact
    warning: the efficiencies of a run with threads are TALP's own, which have two decimals

warnings:
  ? _partial_count < _ranks or _partial_count > _ranks
  : this is TALP's partial output, but not one report for each rank, so there are no metrics; read the files of all ranks with --one-run
  ? (_ranks or _without_mpi or _has_every_rank or 0) = 0 if _records if _threaded = 0
  : TALP's summaries omit some ranks, or disagree with its efficiency, so there are no metrics
