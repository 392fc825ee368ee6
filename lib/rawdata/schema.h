/* The keys of a rawdata document outside "raw_data" (see keys.h for those). rawdata(5) defines each. */
#pragma once

#include "rawdata/keys.h"

/* Members of a document or of an object nested in it: name in C, name in JSON. */
#define RAWDATA_FIELDS(FIELD)                                                                                          \
	FIELD(SOURCE, "source")                                                                                        \
	FIELD(TRACE, "trace")                                                                                          \
	FIELD(PATH, "path")                                                                                            \
	FIELD(LABEL, "label")                                                                                          \
	FIELD(SCOPE, "scope")                                                                                          \
	FIELD(FOCUS, "focus")                                                                                          \
	FIELD(TIME_UNIT, "time_unit")                                                                                  \
	FIELD(TRACE_MODE, "trace_mode")                                                                                \
	FIELD(PROCESS_COUNT, "trace_process_count")                                                                    \
	FIELD(TASK_COUNT, "trace_tasks")                                                                               \
	FIELD(THREADS_PER_TASK, "trace_threads")                                                                       \
	FIELD(CPUS_PER_NODE, "trace_task_per_node")                                                                    \
	FIELD(NODE_COUNT, "node_count")                                                                                \
	FIELD(RANK_COUNT, "mpi_proc_count")                                                                            \
	FIELD(DURATION, "duration", .is_time = true)                                                                   \
	FIELD(DURATION_SOURCE, "duration_source")                                                                      \
	FIELD(UNTRACED, "untraced", .is_time = true)                                                                   \
	FIELD(SIZE, "size")                                                                                            \
	FIELD(FROM_EVENT_COUNT, "from_event_count")                                                                    \
	FIELD(TO_EVENT_COUNT, "to_event_count")                                                                        \
	FIELD(PCF, "pcf")                                                                                              \
	FIELD(ROW, "row")                                                                                              \
	FIELD(MODE_DETECTION, "trace_mode_detection")                                                                  \
	FIELD(REPLAY, "replay")                                                                                        \
	FIELD(ERROR, "error")                                                                                          \
	FIELD(LEFT_OUT, "left_out")                                                                                    \
	FIELD(PROGRAM, "program")                                                                                      \
	FIELD(TIME_METRIC, "time_metric")                                                                              \
	/* Arrays of strings. */                                                                                       \
	FIELD(WARNINGS, "warnings")                                                                                    \
	FIELD(KINDS, "kinds")                                                                                          \
	/* Objects, and arrays of objects. */                                                                          \
	FIELD(RAW_DATA, "raw_data")                                                                                    \
	FIELD(MPI_PHASE, "mpi_phase")                                                                                  \
	FIELD(TRACING_SCOPE, "tracing_scope")                                                                          \
	FIELD(FIGURES, "figures")                                                                                      \
	FIELD(THREADS, "threads")                                                                                      \
	FIELD(DEVICES, "devices")                                                                                      \
	FIELD(MPI_ROUTINES, "mpi_routines")                                                                            \
	FIELD(SLICES, "slices")                                                                                        \
	FIELD(INTERVALS, "stretches")                                                                                  \
	FIELD(REGIONS, "regions")                                                                                      \
	FIELD(DEFECTS, "defects")                                                                                      \
	FIELD(THREADS_TABLE, "threads")                                                                                \
	FIELD(DEVICES_TABLE, "devices")                                                                                \
	FIELD(ROUTINES_TABLE, "mpi_routines")                                                                          \
	/* Members of those. */                                                                                        \
	FIELD(BEGIN, "begin", .is_time = true)                                                                         \
	FIELD(END, "end", .is_time = true)                                                                             \
	FIELD(NAME, "name")                                                                                            \
	FIELD(TYPE, "type")                                                                                            \
	FIELD(TYPE_LABEL, "type_label")                                                                                \
	FIELD(ANY, "any")                                                                                              \
	FIELD(COUNT, "count")                                                                                          \
	FIELD(BUSIEST, "busiest")                                                                                      \
	FIELD(KIND, "kind")                                                                                            \
	FIELD(LINE, "line")                                                                                            \
	FIELD(HARMLESS, "harmless")                                                                                    \
	FIELD(CAUSE, "cause")

/* Columns of the tables of detail: name in C, table and column in JSON. */
#define RAWDATA_COLUMNS(COLUMN)                                                                                        \
	COLUMN(THREADS_ID, "threads", "id")                                                                            \
	COLUMN(THREADS_USEFUL, "threads", "useful", .is_time = true)                                                   \
	COLUMN(THREADS_INSTRUCTIONS, "threads", "useful_ins")                                                          \
	COLUMN(THREADS_CYCLES, "threads", "useful_cyc")                                                                \
	COLUMN(THREADS_OUTSIDE_MPI, "threads", "outside_mpi", .is_time = true)                                         \
	COLUMN(THREADS_BURST_USEFUL, "threads", "burst_useful", .is_time = true)                                       \
	COLUMN(THREADS_NODE, "threads", "node")                                                                        \
	COLUMN(THREADS_DEVICE, "threads", "device")                                                                    \
	COLUMN(THREADS_MPI, "threads", "mpi", .is_time = true)                                                         \
	COLUMN(THREADS_OMP, "threads", "omp", .is_time = true)                                                         \
	COLUMN(THREADS_LIFE, "threads", "life", .is_time = true)                                                       \
	COLUMN(THREADS_RUNTIME_ID, "threads", "runtime_id")                                                            \
	COLUMN(NODES_NAME, "nodes", "name")                                                                            \
	COLUMN(NODES_THREADS, "nodes", "threads")                                                                      \
	COLUMN(NODES_USEFUL, "nodes", "useful", .is_time = true)                                                       \
	COLUMN(DEVICES_KERNEL, "devices", "kernel", .is_time = true)                                                   \
	COLUMN(DEVICES_BUSY, "devices", "kernel_or_transfer", .is_time = true)                                         \
	COLUMN(ROUTINES_NAME, "mpi_routines", "name")                                                                  \
	COLUMN(ROUTINES_COUNT, "mpi_routines", "count")                                                                \
	COLUMN(ROUTINES_TIME, "mpi_routines", "time", .is_time = true)                                                 \
	COLUMN(ROUTINES_WAIT, "mpi_routines", "wait", .is_time = true)                                                 \
	COLUMN(ROUTINES_TRANSFER, "mpi_routines", "transfer", .is_time = true)                                         \
	COLUMN(SLICES_BEGIN, "slices", "begin", .is_time = true)                                                       \
	COLUMN(SLICES_END, "slices", "end", .is_time = true)                                                           \
	COLUMN(SLICES_RUNTIME, "slices", "runtime", .is_time = true)                                                   \
	COLUMN(SLICES_USEFUL_TOT, "slices", "useful_tot", .is_time = true)                                             \
	COLUMN(SLICES_USEFUL_AVG, "slices", "useful_avg", .is_time = true)                                             \
	COLUMN(SLICES_USEFUL_MAX, "slices", "useful_max", .is_time = true)                                             \
	COLUMN(INTERVALS_BEGIN, "stretches", "begin", .is_time = true)                                                 \
	COLUMN(INTERVALS_END, "stretches", "end", .is_time = true)                                                     \
	COLUMN(FUNCTIONS_NAME, "functions", "name")                                                                    \
	COLUMN(FUNCTIONS_MODULE, "functions", "module")                                                                \
	COLUMN(FUNCTIONS_SELF, "functions", "self", .is_time = true)                                                   \
	COLUMN(FUNCTIONS_INCLUSIVE, "functions", "inclusive", .is_time = true)                                         \
	COLUMN(OMP_FUNCTIONS_NAME, "omp_functions", "name")                                                            \
	COLUMN(OMP_TIMERS_NAME, "omp_timers", "name")                                                                  \
	COLUMN(OMP_TIMERS_CLASS, "omp_timers", "class")                                                                \
	COLUMN(OMP_TIMERS_TIME, "omp_timers", "time", .is_time = true)                                                 \
	COLUMN(OMP_COUNTERS_NAME, "omp_counters", "name")                                                              \
	COLUMN(OMP_COUNTERS_COUNT, "omp_counters", "count")

#define AS_FIELD(id, ...) RAWDATA_##id,
#define AS_COLUMN(id, ...) DETAIL_##id,
enum rawdata_field : uint8_t { RAWDATA_FIELDS(AS_FIELD) };
enum rawdata_column : uint8_t { RAWDATA_COLUMNS(AS_COLUMN) };
#undef AS_FIELD
#undef AS_COLUMN
