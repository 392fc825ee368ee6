/* One run: a validated rawdata document, with the values that later stages need in typed form. */
#pragma once

#include "base/error.h"
#include "rawdata/document.h"
#include "rawdata/mode.h"
#include "syntax/units.h"

#define RUN_SOURCE_HPCTOOLKIT "hpctoolkit"
#define RUN_SCOPE_ALL "all"
#define RUN_FOCUS_TRACING "tracing"
#define RUN_DEFAULT_TIME_UNIT "us"

/* Each is 0 if it is not known. */
struct run_size {
	uint32_t processes; /* threads of every kind */
	uint32_t tasks;
	uint32_t threads; /* of one task */
};

/* Counts that no CPU can produce; see counter_limits.h. All zero is none. */
struct counter_fault {
	bool has_invalid_instructions, has_invalid_cycles;
	double ipc, cycles_per_us, instructions_per_us; /* as counted; NAN if unknown */
	const char *thread_id;                          /* nullptr if those are of the totals */
};

static inline bool counter_fault_is_set(const struct counter_fault *fault)
{
	return fault->has_invalid_instructions || fault->has_invalid_cycles;
}

/* What a document has under "mpi_phase". */
enum run_phase : uint8_t {
	PHASE_ABSENT,
	PHASE_PARTIAL, /* only the runtime and the useful time, as version 0.1.0 wrote it */
	PHASE_COMPLETE,
};

/* The strings belong to the document or to the store, and are valid UTF-8 as text_escape() makes it. */
struct run {
	struct rawdata *document;      /* with every key that it was read with; nullptr if the run is stored */
	struct stored_run *stored;     /* see run_store.h; nullptr if the run has its document */
	const struct rawdata *summary; /* has at least the keys of run_make_summary() */
	struct rawdata_cells warnings;
	const char *trace, *scope, *time_unit;
	const char *path;   /* nullptr if the input was no file, or for an imported run */
	const char *label;  /* the user's heading for its column, or nullptr */
	const char *error;  /* nullptr unless the run failed or is left out */
	const char *replay; /* why there is no ideal runtime, or nullptr */
	struct mode mode;
	struct run_size declared;
	struct run_size used; /* without the host threads that never ran */
	uint32_t host_threads;
	bool has_failed;             /* false if a study only skipped the input, or waits for it */
	bool measured;               /* it has "raw_data" and did not fail */
	bool has_placeholder_states; /* they carry no information, so the useful time is discarded */
	uint32_t cpu_count;          /* if it ran on one node; else 0 */
	bool is_part;                /* made by run_make_part() */
	bool has_scope;              /* `scope` is not the default */
	bool has_traced_time;        /* the values while tracing was on are known */
	enum run_phase phase;
	double phase_runtime, full_runtime, duration, size_bytes; /* as in the document, also in a part */
	double work_begin;         /* the later of the end of MPI_Init and the begin of the focus; NAN if unknown */
	double collective_count;   /* calls of blocking MPI collectives by all ranks; NAN if unknown */
	size_t position;           /* among the runs of its study, in the order read */
	double raw[RAW_KEY_COUNT]; /* in the units of the document; NAN if unknown */
	struct counter_fault counter_fault;
};

/* Fills `run` from `document` and retains that. The error names the key, but no file. */
[[nodiscard]] int run_parse_document(struct run *run, struct rawdata *document, struct error *error);

/* A new object with the keys of `document` that the analysis needs of every run, and that are equal in many: the
 * source, focus, program, kinds and node sizes, the event counts of the window, the names of the MPI routines and
 * OpenMP functions, and the names and types of the regions. */
[[nodiscard]] struct rawdata *run_make_summary(const struct rawdata *document);

/* The part of `parent` that the "raw_data" nested in `entry` describes: a region or a phase. It has the size of the
 * whole unless it gives its own, and shares its document, so it must not be freed. With nullptr it is not `measured`,
 * and all is unknown. */
struct run run_make_part(const struct run *parent, const struct rawdata *entry);

/* Fails unless the "format" of a run or a study is one that we read. */
[[nodiscard]] int run_check_format(const struct json_t *document, struct error *error);

/* Whether `value` is null, or one of BasicAnalysis's words for that. */
bool run_value_is_unknown(const struct json_t *value);

/* Whether its counters cover all its useful time, as those of a detailed trace or of a profile do. */
bool run_is_fully_counted(const struct run *run);

/* Whether it used a GPU and its streams are distinguished from its host threads. */
bool run_has_devices(const struct run *run);

/* Whether many threads shared each CPU, so that waiting for a CPU appears as a loss. */
bool run_is_oversubscribed(const struct run *run);

/* Whether its OpenMP times add up to more than the runtime of its threads. */
bool run_overcounts_openmp(const struct run *run);

/* Its scheduling and fork/join time without the part that is also imbalance; NAN if unknown. */
double run_get_openmp_scheduling_time(const struct run *run);

/* If it is not, its clock rate is unknown. */
bool run_is_in_microseconds(const struct run *run);

/* Whether `unit` is a time unit of runs whose clock rate is unknown. */
bool run_is_clockless_unit(const char *unit);

/* Whether they have the same scope and time unit. */
bool run_has_same_scope(const struct run *a, const struct run *b);

/* Whether their times measure the same work in the same unit. */
bool run_is_comparable(const struct run *a, const struct run *b);

/* A human-readable time in the unit of the run: "2.4 s", or "1.2e+09 ticks". */
struct units_text run_format_time(const struct run *run, double time);
struct units_text run_format_time_in(const char *time_unit, double time);

/* A new line of text that names a failed run and the cause. */
[[nodiscard]] char *run_describe_failure(const struct run *run);

/* Orders by processes, tasks, then threads. An unknown size comes last. */
int run_size_compare(struct run_size a, struct run_size b);

void run_free(struct run *run);

/* Sets the scope, the trace mode and the size of the run in a document under construction. */
void rawdata_set_shape(struct rawdata *document, const char *scope, const char *mode, struct run_size size);
