about: the timers of SPH-EXA
signature: '^(?:=== Total time for iteration\(|# domain::)'
cut_labels: true

tables:
  iterations: {rows: '^=== Total time for iteration\(.*?\) (?<value>\S+?) ?s$'}

# The files of one run describe the same interval, so the longest time is used.
figures:
  Elapsed: {table: iterations, unit: s, across: max, decimals: 4}
  iterations: {table: iterations, reduce: count, across: max, decimals: 0}
  timer[name]:
    rows: '^# (?!Total execution time)(?<name>.+): (?<value>[-+\d]\S*?) ?s$'
    unit: s
    across: max
    decimals: 4
  domain_distribute: timer[domain::distribute]
  mpi_synchronizeHalos: timer[mpi::synchronizeHalos]
  BuildTree: timer[domain::buildTree]
  updateTasks: timer[updateTasks]
  FindNeighbors: timer[FindNeighbors]
  Density: timer[Density]
  EquationOfState: timer[EquationOfState]
  IAD: timer[IAD]
  MomentumEnergyIAD: timer[MomentumEnergyIAD]
  Timestep: timer[Timestep]
  UpdateQuantities: timer[UpdateQuantities]
  EnergyConservation: timer[EnergyConservation]
  SmoothingLength: timer[UpdateSmoothingLength]
  '%IAD': {formula: 100 * IAD / Elapsed, unit: '%', decimals: 2}
