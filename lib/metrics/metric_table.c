/* The definition of every metric: the functions for what is not a plain ratio, then one row for each. */
#include "metrics/formula.h"

static double get_process_count(struct evaluation *, const struct run *run)
{
	return run->used.processes;
}

static double get_host_thread_count(struct evaluation *, const struct run *run)
{
	return run->host_threads;
}

/* The number of threads, or of host threads and devices. */
static double get_unit_count(struct evaluation *e, const struct run *run)
{
	return run_has_devices(run) ? run->host_threads + formula_get_raw(e, run, RAW_COUNT_DEVICES)
	                            : run->used.processes;
}

static bool is_burst(const struct run *run)
{
	return run->mode.base == MODE_BURST && mode_has(run->mode, RUNTIME_MPI);
}

static double get_host_useful(struct evaluation *e, const struct run *run)
{
	return formula_get_raw(e, run,
	                       run_has_devices(run) ? RAW_USEFUL_HOST
	                       : is_burst(run)      ? RAW_BURST_USEFUL_TOT
	                                            : RAW_USEFUL_TOT);
}

static double get_useful_total(struct evaluation *e, const struct run *run)
{
	return get_host_useful(e, run) + (run_has_devices(run) ? formula_get_raw(e, run, RAW_USEFUL_DEVICE) : 0);
}

static double get_useful_average(struct evaluation *e, const struct run *run)
{
	if (run_has_devices(run))
		return get_useful_total(e, run) / get_unit_count(e, run);
	return formula_get_raw(e, run, is_burst(run) ? RAW_BURST_USEFUL_AVG : RAW_USEFUL_AVG);
}

static double get_useful_maximum(struct evaluation *e, const struct run *run)
{
	if (!run_has_devices(run))
		return formula_get_raw(e, run, is_burst(run) ? RAW_BURST_USEFUL_MAX : RAW_USEFUL_MAX);
	const double host = formula_get_raw(e, run, RAW_USEFUL_HOST_MAX),
		     device = formula_get_raw(e, run, RAW_USEFUL_DEVICE_MAX);

	return isnan(host) || host > device ? host : device;
}

static double get_ipc(struct evaluation *e, const struct run *run)
{
	return formula_divide(formula_get_raw(e, run, RAW_USEFUL_INS), formula_get_raw(e, run, RAW_USEFUL_CYC));
}

static double get_frequency(struct evaluation *e, const struct run *run)
{
	if (isnan(run->raw[RAW_USEFUL_NOT_0_TOT]) && !isnan(run->raw[RAW_FREQUENCY]))
		return run->raw[RAW_FREQUENCY];
	if (isnan(run->raw[RAW_USEFUL_NOT_0_TOT]) && !run_is_in_microseconds(run))
		return formula_set_unavailable(e, run, UNAVAILABLE_TIME_UNIT);
	return formula_divide(formula_get_raw(e, run, RAW_USEFUL_CYC), formula_get_raw(e, run, RAW_USEFUL_NOT_0_TOT));
}

static double get_host_frequency(struct evaluation *e, const struct run *run)
{
	return formula_divide(formula_get_raw(e, run, RAW_USEFUL_CYC), get_host_useful(e, run));
}

static double get_total_host_runtime(struct evaluation *e, const struct run *run)
{
	return run->host_threads * formula_get_raw(e, run, RAW_RUNTIME);
}

static double compute_offload(struct evaluation *e, const struct run *run)
{
	if (!mode_is_hybrid(run->mode))
		return formula_divide(get_host_useful(e, run), get_total_host_runtime(e, run));
	/* Time outside MPI is that of one thread of each rank. */
	const bool has_threads =
		run->mode.runtimes & (1U << RUNTIME_OPENMP | 1U << RUNTIME_PTHREADS | 1U << RUNTIME_OMPSS);
	const double threads_per_rank = has_threads ? formula_divide(run->host_threads, run->used.tasks) : 1;

	return formula_divide(get_host_useful(e, run), formula_get_raw(e, run, RAW_OUTSIDEMPI_TOT) * threads_per_rank);
}

static double compute_transfer(struct evaluation *e, const struct run *run)
{
	const double serialization = formula_get_metric(e, METRIC_SERIAL_EFF);

	return serialization > MAX_REPLAY_RATIO
	               ? formula_divide(formula_get_raw(e, run, RAW_RUNTIME_DIM), formula_get_raw(e, run, RAW_RUNTIME))
	               : formula_divide(formula_get_metric(e, METRIC_COMM_EFF), serialization);
}

static double compute_hybrid_serialization(struct evaluation *e, const struct run *run)
{
	return formula_divide(formula_get_raw(e, run, RAW_HYBRID_USEFUL_DIM),
	                      formula_get_raw(e, run, RAW_HYBRID_RUNTIME_DIM));
}

/* t0 to t3 of pop-metrics(7): each adds one loss to the one before. */
static double get_openmp_t0(struct evaluation *e, const struct run *run)
{
	const double time = formula_get_raw(e, run, RAW_TIME_NO_OMP);

	return run_overcounts_openmp(run) ? formula_set_unavailable(e, run, UNAVAILABLE_OPENMP_OVERCOUNT) : time;
}

static double get_openmp_t1(struct evaluation *e, const struct run *run)
{
	return get_openmp_t0(e, run) + formula_get_raw(e, run, RAW_TIME_OMP_SERIAL);
}

static double get_openmp_t2(struct evaluation *e, const struct run *run)
{
	return get_openmp_t1(e, run) + formula_get_raw(e, run, RAW_TIME_OMP_IMBALANCE);
}

static double get_openmp_t3(struct evaluation *e, const struct run *run)
{
	return get_openmp_t2(e, run) +
	       (isnan(formula_get_raw(e, run, RAW_TIME_OMP_SCHEDULE)) ? NAN : run_get_openmp_scheduling_time(run));
}

static double compute_host_parallel(struct evaluation *e, const struct run *run)
{
	return compute_offload(e, run) *
	       (mode_is_hybrid(run->mode) ? formula_get_metric(e, METRIC_MPI_PARALLEL_EFF) : 1);
}

static double get_total_device_runtime(struct evaluation *e, const struct run *run)
{
	return formula_get_raw(e, run, RAW_COUNT_DEVICES) * formula_get_raw(e, run, RAW_RUNTIME);
}

static double get_total_device_maximum(struct evaluation *e, const struct run *run)
{
	return formula_get_raw(e, run, RAW_COUNT_DEVICES) * formula_get_raw(e, run, RAW_USEFUL_DEVICE_MAX);
}

static double get_total_runtime(struct evaluation *e, const struct run *run)
{
	return run->used.processes * formula_get_raw(e, run, RAW_RUNTIME);
}

static double get_process_ratio(struct evaluation *e, const struct run *run)
{
	return e->comparison->reference ? formula_divide(run->used.processes, e->comparison->reference->used.processes)
	                                : NAN;
}

static double require_clock(struct evaluation *e, const struct run *run, double value)
{
	return run_is_in_microseconds(run) ? value : formula_set_unavailable(e, run, UNAVAILABLE_TIME_UNIT);
}

static double get_runtime_seconds(struct evaluation *e, const struct run *run)
{
	return require_clock(e, run, formula_get_raw(e, run, RAW_RUNTIME) / 1e6);
}

static double get_frequency_ghz(struct evaluation *e, const struct run *run)
{
	return require_clock(e, run, get_frequency(e, run) / 1000);
}

static double require_io(struct evaluation *e, const struct run *run, double io_time, double value)
{
	return io_time == 0 ? formula_set_unavailable(e, run, UNAVAILABLE_NO_IO) : isnan(io_time) ? NAN : value;
}

static double get_io_time(struct evaluation *e, const struct run *run)
{
	return formula_get_raw(e, run, RAW_IO_TOT) + formula_get_raw(e, run, RAW_MPIIO_TOT);
}

static double get_io_operation_time(struct evaluation *e, const struct run *run)
{
	return formula_get_raw(e, run, RAW_IO_DATA_ACCESS) + formula_get_raw(e, run, RAW_IO_FILE_MANAGEMENT);
}

/* (useful time + `dividend_io`) / (useful time + `divisor_io`) */
static double compute_io_ratio(struct evaluation *e, const struct run *run, double dividend_io, double divisor_io)
{
	const double useful = get_host_useful(e, run);

	return require_io(e, run, get_io_time(e, run), formula_divide(useful + dividend_io, useful + divisor_io));
}

static double compute_io_efficiency(struct evaluation *e, const struct run *run)
{
	return compute_io_ratio(e, run, 0, get_io_time(e, run));
}

static double compute_data_access(struct evaluation *e, const struct run *run)
{
	return compute_io_ratio(e, run, 0, formula_get_raw(e, run, RAW_IO_DATA_ACCESS));
}

static double compute_file_management(struct evaluation *e, const struct run *run)
{
	return compute_io_ratio(e, run, formula_get_raw(e, run, RAW_IO_DATA_ACCESS), get_io_operation_time(e, run));
}

static double compute_io_balance(struct evaluation *e, const struct run *run)
{
	return compute_io_ratio(e, run, get_io_operation_time(e, run),
	                        run->host_threads * formula_get_raw(e, run, RAW_IO_CRITICAL_PATH));
}

static double compute_io_critical_path(struct evaluation *e, const struct run *run)
{
	return compute_io_efficiency(e, run) * compute_io_balance(e, run);
}

static double compute_mpi_io_efficiency(struct evaluation *e, const struct run *run)
{
	return require_io(e, run, formula_get_raw(e, run, RAW_MPIIO_TOT), 1 - formula_get_metric(e, METRIC_IO_MPIIO));
}

static double compute_mpi_io_balance(struct evaluation *e, const struct run *run)
{
	return require_io(
		e, run, formula_get_raw(e, run, RAW_MPIIO_TOT),
		formula_divide(formula_get_raw(e, run, RAW_MPIIO_AVG), formula_get_raw(e, run, RAW_MPIIO_MAX)));
}

static double compute_posix_io_efficiency(struct evaluation *e, const struct run *run)
{
	return require_io(e, run, formula_get_raw(e, run, RAW_IO_TOT), 1 - formula_get_metric(e, METRIC_IO_POSIX));
}

static double compute_posix_io_balance(struct evaluation *e, const struct run *run)
{
	return require_io(e, run, formula_get_raw(e, run, RAW_IO_TOT),
	                  formula_divide(formula_get_raw(e, run, RAW_IO_AVG), formula_get_raw(e, run, RAW_IO_MAX)));
}

#define FOLLOW_FACTORS "Examine its lowest factor."
#define REDUCE_TRANSFER                                                                                                \
	"Look at the routine with most transfer time. Send less, aggregate small messages, overlap them with "         \
	"computation, or place communicating ranks on one node."

/* The usual causes and the next step, where several metrics share them. */
#define GLOBAL_EFF_ADVICE                                                                                              \
	.causes = "Threads that wait instead of computing, or computation that grows or slows with the size of the "   \
		  "run.",                                                                                              \
	.next_step = FOLLOW_FACTORS
#define LOAD_BALANCE_ADVICE                                                                                            \
	.causes = "An uneven decomposition, work that only one rank or thread does, or a slow or shared node.",        \
	.next_step = "Compare the instructions of the busiest threads with the rest. If they have more, redistribute " \
		     "the work; if not, check their node, pinning and memory placement."
#define SERIAL_EFF_ADVICE                                                                                              \
	.causes = "Chains of dependent messages, as in a pipeline or wavefront, or an imbalance that moves from rank " \
		  "to rank between collectives. A faster network does not help.",                                      \
	.next_step = "Look at the routine with most waiting. Post receives early, use non-blocking calls, remove "     \
		     "needless barriers, or balance each phase by itself."
#define COMP_SCALE_ADVICE                                                                                              \
	.causes = "More instructions, lower IPC or a lower clock rate. Start-up that is recorded as computation also " \
		  "counts once for each rank.",                                                                        \
	.next_step = "Rule out start-up with prv-rawdata --focus mpi, then examine the lowest factor. Those need "     \
		     "PAPI_TOT_INS and PAPI_TOT_CYC in the trace."
#define IPC_SCALE_ADVICE                                                                                               \
	.causes = "Cores that share memory bandwidth or a cache, remote memory, false sharing, or two threads on a "   \
		  "core. Over 100% the data fits in the caches.",                                                      \
	.next_step = "Run the same size with fewer processes per node. If IPC recovers, reduce memory traffic; a "     \
		     "roofline shows where."
#define INST_SCALE_ADVICE                                                                                              \
	.causes = "Work that every process repeats, halos that grow relative to their domains, more iterations, or "   \
		  "busy waiting that is recorded as computation.",                                                     \
	.next_step =                                                                                                   \
		"Find the region whose instructions grow, with prv-rawdata --region-type and pop-metrics --regions."
#define FREQ_SCALE_ADVICE                                                                                              \
	.causes = "Less turbo as more cores work, power or thermal limits, or threads that are off their CPU while "   \
		  "recorded as running.",                                                                              \
	.next_step = "Take a full node as the reference, and check pinning and oversubscription."
#define OMP_TALP_SCHEDULING_EFF_ADVICE                                                                                 \
	.causes = "Many short parallel regions, or chunks and tasks that are too small.",                              \
	.next_step = "Merge adjacent regions, and enlarge chunks and tasks."
#define WORKLOAD_ADVICE                                                                                                \
	.causes = "It is an input, not a measurement: scalability and speedup are per unit of it.",                    \
	.next_step = "Check that each column has the value of its run."
#define ELAPSED_TIME_ADVICE                                                                                            \
	.causes = "Any loss of global efficiency, and start-up.", .next_step = "Start from global efficiency."
#define IO_DA_EFF_ADVICE                                                                                               \
	.causes = "Much data, small or scattered accesses, or a busy file system.",                                    \
	.next_step = "Write less often and in larger blocks, and check the striping."
#define IO_LB_ADVICE                                                                                                   \
	.causes = "One rank that reads or writes for all, or uneven amounts of data.",                                 \
	.next_step = "Spread the I/O over more ranks, or overlap it with computation."

#define COMPUTE(operation, ...)                                                                                        \
	OPERATION_##operation,                                                                                         \
	{                                                                                                              \
		__VA_ARGS__                                                                                            \
	}
#define CALL(name) { .function = (name) }
#define METRIC(id) { .metric = METRIC_##id }
#define RAW(id) { .key = RAW_##id }

/* Key, label, BasicAnalysis's label, formula, meaning, block, parent, runs and computation; then members by name. */
const struct metric metrics[METRIC_END] = {
	[METRIC_GLOBAL_EFF] = { "global_eff", "Global efficiency", "Global efficiency", "parallel_eff x comp_scale",
	                        "Share of the resources spent on work that the reference run also needed.",
	                        BLOCK_APPLICATION, METRIC_NONE, RUNS_ALL,
	                        COMPUTE(GLOBAL, METRIC(PARALLEL_EFF), METRIC(COMP_SCALE)), .is_relative = true,
	                        GLOBAL_EFF_ADVICE },
	[METRIC_PARALLEL_EFF] = { "parallel_eff", "Parallel efficiency", "-- Parallel efficiency", "avg / T",
	                          "Share of the run that the average thread spends computing.", BLOCK_APPLICATION,
	                          METRIC_GLOBAL_EFF, RUNS_ALL, COMPUTE(RATIO, CALL(get_useful_average), RAW(RUNTIME)),
	                          .causes = "Uneven work, communication, synchronization or I/O.",
	                          .next_step = FOLLOW_FACTORS },
	[METRIC_LOAD_BALANCE] = { "load_balance", "Load balance", "   -- Load balance", "avg / max",
	                          "How evenly the computation is spread.", BLOCK_APPLICATION, METRIC_PARALLEL_EFF,
	                          RUNS_ALL, COMPUTE(RATIO, CALL(get_useful_average), CALL(get_useful_maximum)),
	                          LOAD_BALANCE_ADVICE },
	[METRIC_COMM_EFF] = { "comm_eff", "Communication efficiency", "   -- Communication efficiency", "max / T",
	                      "Share of the run that the busiest thread spends computing.", BLOCK_APPLICATION,
	                      METRIC_PARALLEL_EFF, RUNS_ALL, COMPUTE(RATIO, CALL(get_useful_maximum), RAW(RUNTIME)),
	                      .causes = "Waiting for other ranks or threads, moving data, locks, I/O, or the tracer's "
	                                "flushing.",
	                      .next_step =
	                              "With MPI, examine the lower of Serialization and Transfer; with OpenMP, see "
	                              "its rows." },
	[METRIC_SERIAL_EFF] = { "serial_eff", "Serialization efficiency", "      -- Serialization efficiency",
	                        "useful_dim / runtime_dim",
	                        "Efficiency after the waiting that remains on an ideal network.", BLOCK_APPLICATION,
	                        METRIC_COMM_EFF, RUNS_MPI_CPU, COMPUTE(RATIO, RAW(USEFUL_DIM), RAW(RUNTIME_DIM)),
	                        .is_from_replay = true, SERIAL_EFF_ADVICE },
	[METRIC_TRANSFER_EFF] = { "transfer_eff", "Transfer efficiency", "      -- Transfer efficiency",
	                          "comm_eff / serial_eff",
	                          "Efficiency after the time that an ideal network would save.", BLOCK_APPLICATION,
	                          METRIC_COMM_EFF, RUNS_MPI_CPU, COMPUTE(VALUE, CALL(compute_transfer)),
	                          .is_from_replay = true,
	                          .causes = "Large messages (bandwidth), many small ones (latency) or frequent "
	                                    "collectives. I/O, flushing, MPI_Init and MPI_Finalize count here too.",
	                          .next_step = REDUCE_TRANSFER },
	[METRIC_COMP_SCALE] = { "comp_scale", "Computation scalability", "-- Computation scalability",
	                        "tot_0 / tot x w(units)",
	                        "Total useful time of the reference run, relative to this run.", BLOCK_APPLICATION,
	                        METRIC_GLOBAL_EFF, RUNS_ALL,
	                        COMPUTE(SCALABILITY, CALL(get_useful_total), CALL(get_unit_count)), .is_relative = true,
	                        COMP_SCALE_ADVICE },
	[METRIC_IPC_SCALE] = { "ipc_scale", "IPC scalability", "   -- IPC scalability", "ipc / ipc_0",
	                       "Instructions per cycle, relative to the reference run.", BLOCK_APPLICATION,
	                       METRIC_COMP_SCALE, RUNS_CPU, COMPUTE(GROWTH, CALL(get_ipc)), .needs_full_counters = true,
	                       .is_relative = true, IPC_SCALE_ADVICE },
	[METRIC_INST_SCALE] = { "inst_scale", "Instruction scalability", "   -- Instruction scalability",
	                        "useful_ins_0 / useful_ins x w(procs_ins)",
	                        "Instruction count of the reference run, relative to this run.", BLOCK_APPLICATION,
	                        METRIC_COMP_SCALE, RUNS_CPU, COMPUTE(SCALABILITY, RAW(USEFUL_INS), RAW(PROCS_INS)),
	                        .needs_full_counters = true, .is_relative = true, INST_SCALE_ADVICE },
	[METRIC_FREQ_SCALE] = { "freq_scale", "Frequency scalability", "   -- Frequency scalability", "freq / freq_0",
	                        "Clock rate, relative to the reference run.", BLOCK_APPLICATION, METRIC_COMP_SCALE,
	                        RUNS_CPU, COMPUTE(GROWTH, CALL(get_frequency)), .needs_full_counters = true,
	                        .is_relative = true, FREQ_SCALE_ADVICE },
	[METRIC_HYBRID_EFF] = { "hybrid_eff", "Hybrid parallel efficiency", "-- Hybrid Parallel efficiency",
	                        "parallel_eff",
	                        "Parallel efficiency again, to be split between MPI and the inner runtime.",
	                        BLOCK_HYBRID, METRIC_NONE, RUNS_HYBRID, COMPUTE(VALUE, METRIC(PARALLEL_EFF)),
	                        .causes = "Losses between the ranks, or between the threads of a rank.",
	                        .next_step = "Examine the lower factor, and try fewer or more threads per rank." },
	[METRIC_MPI_PARALLEL_EFF] = { "mpi_parallel_eff", "MPI parallel efficiency", "   -- MPI Parallel efficiency",
	                              "outsidempi_avg / T",
	                              "Share of the run that the average rank spends outside MPI.", BLOCK_HYBRID,
	                              METRIC_HYBRID_EFF, RUNS_HYBRID, COMPUTE(RATIO, RAW(OUTSIDEMPI_AVG), RAW(RUNTIME)),
	                              .host_parent = METRIC_HOST_PARALLEL_EFF,
	                              .host_csv_label = "   == MPI Parallel efficiency",
	                              .causes = "Uneven work between the ranks, or communication.",
	                              .next_step = FOLLOW_FACTORS },
	[METRIC_MPI_LOAD_BALANCE] = { "mpi_load_balance", "MPI load balance", "      -- MPI Load balance",
	                              "outsidempi_avg / outsidempi_max",
	                              "How evenly the time outside MPI is spread over the ranks.", BLOCK_HYBRID,
	                              METRIC_MPI_PARALLEL_EFF, RUNS_HYBRID,
	                              COMPUTE(RATIO, RAW(OUTSIDEMPI_AVG), RAW(OUTSIDEMPI_MAX)),
	                              .host_csv_label = "       -- MPI Load balance", LOAD_BALANCE_ADVICE },
	[METRIC_MPI_COMM_EFF] = { "mpi_comm_eff", "MPI communication efficiency",
	                          "      -- MPI Communication efficiency", "outsidempi_max / T",
	                          "Share of the run that the busiest rank spends outside MPI.", BLOCK_HYBRID,
	                          METRIC_MPI_PARALLEL_EFF, RUNS_HYBRID,
	                          COMPUTE(RATIO, RAW(OUTSIDEMPI_MAX), RAW(RUNTIME)),
	                          .host_csv_label = "       -- MPI Communication efficiency",
	                          .causes = "Waiting for other ranks, or moving data.", .next_step = FOLLOW_FACTORS },
	[METRIC_MPI_SERIAL_EFF] = { "mpi_serial_eff", "MPI serialization efficiency",
	                            "         -- MPI Serialization efficiency", "outsidempi_dim / runtime_dim",
	                            "Efficiency after the waiting between ranks that remains on an ideal network.",
	                            BLOCK_HYBRID, METRIC_MPI_COMM_EFF, RUNS_HYBRID,
	                            COMPUTE(RATIO, RAW(OUTSIDEMPI_DIM), RAW(RUNTIME_DIM)), .is_from_replay = true,
	                            .host_csv_label = "          -- Serialization efficiency", SERIAL_EFF_ADVICE },
	[METRIC_MPI_TRANSFER_EFF] = { "mpi_transfer_eff", "MPI transfer efficiency",
	                              "         -- MPI Transfer efficiency", "mpi_comm_eff / mpi_serial_eff",
	                              "Efficiency after the MPI time that an ideal network would save.", BLOCK_HYBRID,
	                              METRIC_MPI_COMM_EFF, RUNS_HYBRID,
	                              COMPUTE(RATIO, METRIC(MPI_COMM_EFF), METRIC(MPI_SERIAL_EFF)),
	                              .is_from_replay = true, .host_csv_label = "          -- Transfer efficiency",
	                              .causes = "Large messages (bandwidth), many small ones (latency) or frequent "
	                                        "collectives. MPI_Init and MPI_Finalize count here too.",
	                              .next_step = REDUCE_TRANSFER },
	[METRIC_OMP_PARALLEL_EFF] = { "omp_parallel_eff", "%s parallel efficiency", "   -- %s Parallel efficiency",
	                              "parallel_eff / mpi_parallel_eff",
	                              "The part of parallel efficiency that MPI does not explain.", BLOCK_HYBRID,
	                              METRIC_HYBRID_EFF, RUNS_HYBRID,
	                              COMPUTE(RATIO, METRIC(PARALLEL_EFF), METRIC(MPI_PARALLEL_EFF)),
	                              .causes = "Serial code, uneven work or synchronization within the ranks.",
	                              .next_step = "With OpenMP, its own rows distinguish these." },
	[METRIC_OMP_LOAD_BALANCE] = { "omp_load_balance", "%s load balance", "      -- %s Load Balance",
	                              "load_balance / mpi_load_balance",
	                              "The part of load balance that MPI does not explain.", BLOCK_HYBRID,
	                              METRIC_OMP_PARALLEL_EFF, RUNS_HYBRID,
	                              COMPUTE(RATIO, METRIC(LOAD_BALANCE), METRIC(MPI_LOAD_BALANCE)),
	                              .causes = "Serial code on the master thread, or uneven work in parallel regions.",
	                              .next_step = "With OpenMP, its own rows distinguish these." },
	[METRIC_OMP_COMM_EFF] = { "omp_comm_eff", "%s communication efficiency", "      -- %s Communication efficiency",
	                          "comm_eff / mpi_comm_eff",
	                          "The part of communication efficiency that MPI does not explain.", BLOCK_HYBRID,
	                          METRIC_OMP_PARALLEL_EFF, RUNS_HYBRID,
	                          COMPUTE(RATIO, METRIC(COMM_EFF), METRIC(MPI_COMM_EFF)),
	                          .causes = "Barriers, locks, forks and joins, or I/O.",
	                          .next_step = "With OpenMP, its own rows distinguish these." },
	[METRIC_OMP_SERIAL_EFF] = { "omp_serial_eff", "OpenMP serialization efficiency",
	                            "         -- OpenMP Serialization efficiency",
	                            "hybrid_useful_dim / hybrid_runtime_dim / mpi_serial_eff",
	                            "Efficiency after the waiting between threads that remains with an ideal runtime.",
	                            BLOCK_HYBRID, METRIC_OMP_COMM_EFF, RUNS_MPI_OPENMP,
	                            COMPUTE(RATIO, CALL(compute_hybrid_serialization), METRIC(MPI_SERIAL_EFF)),
	                            .causes =
	                                    "Threads that wait for each other at barriers, locks or task dependencies.",
	                            .next_step = "Remove barriers with nowait, and shorten critical sections." },
	[METRIC_OMP_TRANSFER_EFF] = { "omp_transfer_eff", "OpenMP transfer efficiency",
	                              "         -- OpenMP Transfer efficiency", "omp_comm_eff / omp_serial_eff",
	                              "Efficiency after the time that an ideal OpenMP runtime would save.",
	                              BLOCK_HYBRID, METRIC_OMP_COMM_EFF, RUNS_MPI_OPENMP,
	                              COMPUTE(RATIO, METRIC(OMP_COMM_EFF), METRIC(OMP_SERIAL_EFF)),
	                              OMP_TALP_SCHEDULING_EFF_ADVICE },
	[METRIC_OMP_TALP_PARALLEL_EFF] = { "omp_talp_parallel_eff", "OpenMP efficiency",
	                                   "-- OpenMP Parallel Efficiency", "t0 / t3",
	                                   "Share of the threads' time that OpenMP does not lose.", BLOCK_OPENMP,
	                                   METRIC_NONE, RUNS_OPENMP,
	                                   COMPUTE(RATIO, CALL(get_openmp_t0), CALL(get_openmp_t3)),
	                                   .causes = "Serial code, uneven work in parallel regions, or the runtime's "
	                                             "overhead.",
	                                   .next_step = FOLLOW_FACTORS },
	[METRIC_OMP_TALP_SERIAL_EFF] = { "omp_talp_serial_eff", "Serial efficiency", "   -- OpenMP Serial Efficiency",
	                                 "t0 / t1",
	                                 "Efficiency after the time that workers idle outside parallel regions.",
	                                 BLOCK_OPENMP, METRIC_OMP_TALP_PARALLEL_EFF, RUNS_OPENMP,
	                                 COMPUTE(RATIO, CALL(get_openmp_t0), CALL(get_openmp_t1)),
	                                 .causes = "Code that is not parallelized, often set-up and output, or MPI "
	                                           "calls that the master thread makes alone.",
	                                 .next_step =
	                                         "Find the serial phases in the slices, and parallelize the longest." },
	[METRIC_OMP_TALP_LOAD_BALANCE] = { "omp_talp_load_balance", "Load balance in regions",
	                                   "   -- OpenMP Load Balance", "t1 / t2",
	                                   "Efficiency after the time that threads wait for the slowest of each "
	                                   "parallel region.",
	                                   BLOCK_OPENMP, METRIC_OMP_TALP_PARALLEL_EFF, RUNS_OPENMP,
	                                   COMPUTE(RATIO, CALL(get_openmp_t1), CALL(get_openmp_t2)),
	                                   .causes = "Iterations of uneven cost under a static schedule, or too few "
	                                             "iterations or tasks for the threads.",
	                                   .next_step =
	                                           "Find the region with pop-metrics --regions, as the example in "
	                                           "pop-metrics(1) shows. Try a dynamic schedule, or collapse loops." },
	[METRIC_OMP_TALP_SCHEDULING_EFF] = { "omp_talp_scheduling_eff", "Scheduling efficiency",
	                                     "   -- OpenMP Scheduling Efficiency", "t2 / t3",
	                                     "Efficiency after scheduling, forking and joining.", BLOCK_OPENMP,
	                                     METRIC_OMP_TALP_PARALLEL_EFF, RUNS_OPENMP,
	                                     COMPUTE(RATIO, CALL(get_openmp_t2), CALL(get_openmp_t3)),
	                                     OMP_TALP_SCHEDULING_EFF_ADVICE },
	[METRIC_HOST_GLOBAL_EFF] = { "host_global_eff", "Host global efficiency", "HOST Global efficiency",
	                             "host_parallel_eff x host_comp_scale", "Global efficiency of the host threads.",
	                             BLOCK_HOST, METRIC_NONE, RUNS_GPU,
	                             COMPUTE(GLOBAL, METRIC(HOST_PARALLEL_EFF), METRIC(HOST_COMP_SCALE)),
	                             .is_relative = true, GLOBAL_EFF_ADVICE },
	[METRIC_HOST_PARALLEL_EFF] = { "host_parallel_eff", "Host parallel efficiency", "-- Host Parallel efficiency",
	                               "mpi_parallel_eff x dev_offload_eff",
	                               "Share of the run that the average host thread spends computing.", BLOCK_HOST,
	                               METRIC_HOST_GLOBAL_EFF, RUNS_GPU, COMPUTE(VALUE, CALL(compute_host_parallel)),
	                               .causes = "Hosts that wait in MPI or for a device.",
	                               .next_step = FOLLOW_FACTORS },
	[METRIC_DEV_OFFLOAD_EFF] = { "dev_offload_eff", "Device offload efficiency", "   == Device Offload efficiency",
	                             "useful_host / outsidempi_tot",
	                             "Share of the time outside MPI that hosts compute, and do not drive or await a "
	                             "device.",
	                             BLOCK_HOST, METRIC_HOST_PARALLEL_EFF, RUNS_GPU,
	                             COMPUTE(VALUE, CALL(compute_offload)),
	                             .causes = "Synchronous copies, waiting for kernels, or many launches. It is not a "
	                                       "loss while the devices are busy.",
	                             .next_step = "If the devices idle too, make copies asynchronous and synchronize "
	                                          "less often." },
	[METRIC_HOST_COMP_SCALE] = { "host_comp_scale", "Host computation scalability",
	                             "-- Host Computation scalability", "useful_host_0 / useful_host x w(H)",
	                             "Total useful time of the hosts in the reference run, relative to this run.",
	                             BLOCK_HOST, METRIC_HOST_GLOBAL_EFF, RUNS_GPU,
	                             COMPUTE(SCALABILITY, CALL(get_host_useful), CALL(get_host_thread_count)),
	                             .is_relative = true, COMP_SCALE_ADVICE },
	[METRIC_HOST_IPC_SCALE] = { "host_ipc_scale", "IPC scalability", "   == IPC scalability", "ipc / ipc_0",
	                            "Instructions per cycle on the hosts, relative to the reference run.", BLOCK_HOST,
	                            METRIC_HOST_COMP_SCALE, RUNS_GPU, COMPUTE(GROWTH, CALL(get_ipc)),
	                            .needs_full_counters = true, .is_relative = true, IPC_SCALE_ADVICE },
	[METRIC_HOST_INST_SCALE] = { "host_inst_scale", "Instruction scalability", "   == Instruction scalability",
	                             "useful_ins_0 / useful_ins x w(procs_ins)",
	                             "Host instruction count of the reference run, relative to this run.", BLOCK_HOST,
	                             METRIC_HOST_COMP_SCALE, RUNS_GPU,
	                             COMPUTE(SCALABILITY, RAW(USEFUL_INS), RAW(PROCS_INS)), .needs_full_counters = true,
	                             .is_relative = true, INST_SCALE_ADVICE },
	[METRIC_HOST_FREQ_SCALE] = { "host_freq_scale", "Frequency scalability", "   == Frequency scalability",
	                             "(useful_cyc / useful_host) / (useful_cyc_0 / useful_host_0)",
	                             "Clock rate of the hosts, relative to the reference run.", BLOCK_HOST,
	                             METRIC_HOST_COMP_SCALE, RUNS_GPU, COMPUTE(GROWTH, CALL(get_host_frequency)),
	                             .needs_full_counters = true, .is_relative = true, FREQ_SCALE_ADVICE },
	[METRIC_DEV_GLOBAL_EFF] = { "dev_global_eff", "Device global efficiency", "DEVICE Global efficiency",
	                            "dev_parallel_eff x dev_comp_scale", "Global efficiency of the devices.",
	                            BLOCK_DEVICE, METRIC_NONE, RUNS_GPU,
	                            COMPUTE(GLOBAL, METRIC(DEV_PARALLEL_EFF), METRIC(DEV_COMP_SCALE)),
	                            .is_relative = true,
	                            .causes = "Devices without a kernel to run, or kernel time that grows.",
	                            .next_step = FOLLOW_FACTORS },
	[METRIC_DEV_PARALLEL_EFF] = { "dev_parallel_eff", "Device parallel efficiency", "-- Device Parallel efficiency",
	                              "useful_device / (D x T)",
	                              "Share of the run in which the average device runs a kernel.", BLOCK_DEVICE,
	                              METRIC_DEV_GLOBAL_EFF, RUNS_GPU,
	                              COMPUTE(RATIO, RAW(USEFUL_DEVICE), CALL(get_total_device_runtime)),
	                              .causes = "Uneven kernels, copies, or hosts that do not launch kernels fast "
	                                        "enough.",
	                              .next_step = FOLLOW_FACTORS },
	[METRIC_DEV_LOAD_BALANCE] = { "dev_load_balance", "Device load balance", "   == Device Load balance",
	                              "useful_device / D / useful_device_max",
	                              "How evenly kernel time is spread over the devices.", BLOCK_DEVICE,
	                              METRIC_DEV_PARALLEL_EFF, RUNS_GPU,
	                              COMPUTE(RATIO, RAW(USEFUL_DEVICE), CALL(get_total_device_maximum)),
	                              .causes = "An uneven decomposition, or more ranks on one device than on another.",
	                              .next_step = "Check which ranks use which device, then the work of each." },
	[METRIC_DEV_COMM_EFF] = { "dev_comm_eff", "Device communication efficiency",
	                          "   == Device Communication efficiency",
	                          "useful_device_max / useful_memtransf_device_max",
	                          "Efficiency after the transfers that overlap with no kernel.", BLOCK_DEVICE,
	                          METRIC_DEV_PARALLEL_EFF, RUNS_GPU,
	                          COMPUTE(RATIO, RAW(USEFUL_DEVICE_MAX), RAW(USEFUL_MEMTRANSF_DEVICE_MAX)),
	                          .causes = "Copies between host and device that do not overlap with kernels.",
	                          .next_step = "Keep data on the device, pin host memory, and copy in a stream of its "
	                                       "own." },
	[METRIC_DEV_ORCHES_EFF] = { "dev_orches_eff", "Device orchestration efficiency",
	                            "   == Device Orchestration efficiency", "useful_memtransf_device_max / T",
	                            "Share of the run in which the busiest device runs a kernel or a transfer.",
	                            BLOCK_DEVICE, METRIC_DEV_PARALLEL_EFF, RUNS_GPU,
	                            COMPUTE(RATIO, RAW(USEFUL_MEMTRANSF_DEVICE_MAX), RAW(RUNTIME)),
	                            .causes = "Computation or MPI on the host between kernels, synchronization after "
	                                      "each, or kernels too short for their launch.",
	                            .next_step = "Offload more, launch ahead, and fuse short kernels." },
	[METRIC_DEV_COMP_SCALE] = { "dev_comp_scale", "Device computation scalability",
	                            "-- Device Computation scalability", "useful_device_0 / useful_device x w(D)",
	                            "Total kernel time of the reference run, relative to this run.", BLOCK_DEVICE,
	                            METRIC_DEV_GLOBAL_EFF, RUNS_GPU,
	                            COMPUTE(SCALABILITY, RAW(USEFUL_DEVICE), RAW(COUNT_DEVICES)), .is_relative = true,
	                            .causes = "Kernels too small to fill a device, or work that every device repeats.",
	                            .next_step =
	                                    "Give each device more work, or run kernels concurrently in streams." },
	[METRIC_WORKLOAD] = { "workload", "Workload", nullptr, "--workload",
	                      "The amount of work that the user specified for the run.", BLOCK_OTHER, METRIC_NONE,
	                      RUNS_ALL, COMPUTE(WORKLOAD), .unit = UNIT_PLAIN, WORKLOAD_ADVICE },
	[METRIC_HOST_WORKLOAD] = { "host_workload", "Host workload", nullptr, "--host-workload",
	                           "The amount of work that the user specified for the hosts.", BLOCK_OTHER,
	                           METRIC_NONE, RUNS_GPU, COMPUTE(WORKLOAD), .unit = UNIT_PLAIN, WORKLOAD_ADVICE },
	[METRIC_DEVICE_WORKLOAD] = { "device_workload", "Device workload", nullptr, "--device-workload",
	                             "The amount of work that the user specified for the devices.", BLOCK_OTHER,
	                             METRIC_NONE, RUNS_GPU, COMPUTE(WORKLOAD), .unit = UNIT_PLAIN, WORKLOAD_ADVICE },
	[METRIC_ELAPSED_TIME] = { "elapsed_time", "Elapsed time (s)", "Elapsed time (sec)", "T",
	                          "Length of the run, in seconds.", BLOCK_OTHER, METRIC_NONE, RUNS_ALL,
	                          COMPUTE(VALUE, CALL(get_runtime_seconds)), .unit = UNIT_SECONDS,
	                          ELAPSED_TIME_ADVICE },
	[METRIC_EFFICIENCY] = { "efficiency", "Efficiency (speedup/ideal)", "Efficiency", "speedup / (P / P_0)",
	                        "Speedup as a plain ratio to the growth in processes.", BLOCK_OTHER, METRIC_NONE,
	                        RUNS_ALL, COMPUTE(RATIO, METRIC(SPEEDUP), CALL(get_process_ratio)), .unit = UNIT_PLAIN,
	                        .is_relative = true, ELAPSED_TIME_ADVICE },
	[METRIC_SPEEDUP] = { "speedup", "Speedup", "Speedup", "T_0 / T x w(P)",
	                     "How many times faster than the reference run the work gets done.", BLOCK_OTHER,
	                     METRIC_NONE, RUNS_ALL, COMPUTE(SCALABILITY, RAW(RUNTIME), CALL(get_process_count)),
	                     .unit = UNIT_PLAIN, .is_relative = true, ELAPSED_TIME_ADVICE },
	[METRIC_IPC] = { "ipc", "Average IPC", "Average IPC", "useful_ins / useful_cyc",
	                 "Instructions per cycle while computing.", BLOCK_OTHER, METRIC_NONE, RUNS_ALL,
	                 COMPUTE(VALUE, CALL(get_ipc)), .unit = UNIT_PLAIN,
	                 .causes = "It is low with cache misses, long chains of dependent instructions or mispredicted "
	                           "branches. Vector code may have a low IPC and still be fast.",
	                 .next_step = "A roofline shows whether memory or arithmetic is the limit." },
	[METRIC_FREQ] = { "freq", "Average frequency (GHz)", "Average frequency (GHz)", "useful_cyc / useful_not_0_tot",
	                  "Clock rate while computing, in GHz.", BLOCK_OTHER, METRIC_NONE, RUNS_ALL,
	                  COMPUTE(VALUE, CALL(get_frequency_ghz)), .unit = UNIT_PLAIN, FREQ_SCALE_ADVICE },
	[METRIC_FLUSHING] = { "flushing", "Time flushing the trace", "Flushing (%)", "flushing_tot / (P x T)",
	                      "Share of the run in which the tracer empties its buffers.", BLOCK_OTHER, METRIC_NONE,
	                      RUNS_ALL, COMPUTE(RATIO, RAW(FLUSHING_TOT), CALL(get_total_runtime)), .unit = UNIT_SHARE,
	                      .causes = "A trace buffer that is too small for the events.",
	                      .next_step = "Enlarge Extrae's buffer, or record fewer events." },
	[METRIC_IO_CP_EFF] = { "io_cp_eff", "I/O critical-path efficiency", nullptr, "io_eff x io_lb",
	                       "Efficiency if every thread waits for the slowest in each kind of I/O operation.",
	                       BLOCK_IO, METRIC_NONE, RUNS_ALL, COMPUTE(VALUE, CALL(compute_io_critical_path)),
	                       .causes = "Much I/O, or I/O that a few threads do for all.",
	                       .next_step = FOLLOW_FACTORS },
	[METRIC_IO_EFF] = { "io_eff", "I/O efficiency", "I/O Efficiency (%)", "U / (U + io_tot + mpiio_tot)",
	                    "Computation as a share of computation and I/O.", BLOCK_IO, METRIC_IO_CP_EFF, RUNS_ALL,
	                    COMPUTE(VALUE, CALL(compute_io_efficiency)),
	                    .causes = "Much reading and writing, or many operations on files.",
	                    .next_step = FOLLOW_FACTORS },
	[METRIC_IO_DA_EFF] = { "io_da_eff", "Data access efficiency", nullptr, "U / (U + io_data_access)",
	                       "Efficiency after reading and writing.", BLOCK_IO, METRIC_IO_EFF, RUNS_ALL,
	                       COMPUTE(VALUE, CALL(compute_data_access)), IO_DA_EFF_ADVICE },
	[METRIC_IO_FM_EFF] = { "io_fm_eff", "File management efficiency", nullptr,
	                       "(U + io_data_access) / (U + io_data_access + io_file_management)",
	                       "Efficiency after opening, closing, seeking and similar operations.", BLOCK_IO,
	                       METRIC_IO_EFF, RUNS_ALL, COMPUTE(VALUE, CALL(compute_file_management)),
	                       .causes = "A file for each rank, or files that are opened repeatedly.",
	                       .next_step = "Keep files open, and use fewer of them." },
	[METRIC_IO_LB] = { "io_lb", "I/O load balance", nullptr,
	                   "(U + io_data_access + io_file_management) / (U + H x io_critical_path)",
	                   "Efficiency after the uneven spread of I/O.", BLOCK_IO, METRIC_IO_CP_EFF, RUNS_ALL,
	                   COMPUTE(VALUE, CALL(compute_io_balance)), IO_LB_ADVICE },
	[METRIC_IO_MPIIO] = { "io_mpiio", "Time in MPI I/O", nullptr, "mpiio_tot / (H x T)",
	                      "Share of the run spent in MPI-IO.", BLOCK_IO, METRIC_NONE, RUNS_ALL,
	                      COMPUTE(RATIO, RAW(MPIIO_TOT), CALL(get_total_host_runtime)), .unit = UNIT_SHARE,
	                      IO_DA_EFF_ADVICE },
	[METRIC_MPI_IO_EFF] = { "mpi_io_eff", "MPI I/O efficiency", "MPI I/O Efficiency (%)", "1 - io_mpiio",
	                        "Share of the run spent outside MPI-IO.", BLOCK_IO, METRIC_NONE, RUNS_ALL,
	                        COMPUTE(VALUE, CALL(compute_mpi_io_efficiency)), IO_DA_EFF_ADVICE },
	[METRIC_MPI_IO_LOAD_BALANCE] = { "mpi_io_load_balance", "MPI I/O load balance", "MPI I/O Load Balance (%)",
	                                 "mpiio_avg / mpiio_max", "How evenly MPI-IO time is spread.", BLOCK_IO,
	                                 METRIC_NONE, RUNS_ALL, COMPUTE(VALUE, CALL(compute_mpi_io_balance)),
	                                 IO_LB_ADVICE },
	[METRIC_IO_POSIX] = { "io_posix", "Time in POSIX I/O", nullptr, "io_tot / (H x T)",
	                      "Share of the run spent in POSIX and C library I/O.", BLOCK_IO, METRIC_NONE, RUNS_ALL,
	                      COMPUTE(RATIO, RAW(IO_TOT), CALL(get_total_host_runtime)), .unit = UNIT_SHARE,
	                      IO_DA_EFF_ADVICE },
	[METRIC_POSIX_IO_EFF] = { "posix_io_eff", "POSIX I/O efficiency", "POSIX I/O Efficiency (%)", "1 - io_posix",
	                          "Share of the run spent outside POSIX and C library I/O.", BLOCK_IO, METRIC_NONE,
	                          RUNS_ALL, COMPUTE(VALUE, CALL(compute_posix_io_efficiency)), IO_DA_EFF_ADVICE },
	[METRIC_POSIX_IO_LOAD_BALANCE] = { "posix_io_load_balance", "POSIX I/O load balance",
	                                   "POSIX I/O Load Balance (%)", "io_avg / io_max",
	                                   "How evenly POSIX I/O time is spread.", BLOCK_IO, METRIC_NONE, RUNS_ALL,
	                                   COMPUTE(VALUE, CALL(compute_posix_io_balance)), IO_LB_ADVICE },
};
