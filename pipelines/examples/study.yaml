# A program before and after tuning, of synthetic data. See prvtools-study(5).

scaling: strong # an option for all series

labels:
  "*_2": 2 ranks
  "*_4": 4 ranks
  "*_8": 8 ranks

series:
  before: # rank 0 does all the boundary work
    inputs: tuning/before_*.prv.gz
  after: # the ranks share it
    inputs: tuning/after_*.prv.gz

slurm: # add your partition and account
  time: "0:10:00"
  cpus-per-task: 1
