/* The part of a run that is measured: a time window, the interval from MPI_Init to MPI_Finalize, or the time with
 * tracing on. It is computed incrementally, and is known up to the latest record. */
#pragma once

#include "measure/options.h"
#include "measure/spans.h"
#include "trace/trace.h"

constexpr int64_t FOCUS_NEVER = INT64_MAX;

/* Properties of the trace that are needed before its end is read. The first pass uses the header and defaults. */
struct focus_assumptions {
	int64_t end_ns;
	enum focus_kind kind;
	bool is_init_missing;
};

struct window_bound {
	int64_t time_ns; /* FOCUS_NEVER until its event occurs */
	enum trace_kind kind;
	bool has_value; /* if false, any nonzero value matches */
	uint64_t value;
	uint64_t occurrence;
	uint64_t *counts; /* for each thread */
};

struct focus {
	struct interval_set intervals;
	int64_t next_change_ns;
	const struct trace *trace;
	const struct measure_options *options;
	struct focus_assumptions assumptions;
	struct window_bound from, to;
	struct coverage untraced;
	int64_t *off_until_ns; /* for each task; TRACE_OPEN_NS until tracing is turned on again */
	bool is_in_mpi_phase, has_init;
	bool is_frozen; /* a record was out of order, so an update could change time that is already measured */
};

/* Fails if a bound of the window names an event that the trace does not define. Call focus_free() in either case. */
[[nodiscard]] int focus_init(struct focus *focus, const struct trace *trace, const struct measure_options *options,
                             struct focus_assumptions assumptions, struct trace_request *request, struct error *error);

/* Computes the focus at `time_ns`, which must not be after `next_change_ns`. */
void focus_update_intervals(struct focus *focus, int64_t time_ns);

/* Adds a TRACE_UNTRACED state, a TRACE_TRACING event or an event of a channel. */
void focus_add_record(struct focus *focus, const struct trace_record *record);

/* Records an exit from MPI_Init (`is_inside`) or the last entry to MPI_Finalize. */
void focus_set_mpi_phase(struct focus *focus, bool is_inside, int64_t time_ns);

/* Returns the assumptions that are correct for the trace, which ends at `end_ns`. */
struct focus_assumptions focus_observe_assumptions(const struct focus *focus, int64_t end_ns);

/* Fails if the focus is empty or a bound never occurs. `error` does not include the file name. */
[[nodiscard]] int focus_write_rawdata(const struct focus *focus, int64_t end_ns, struct rawdata *document,
                                      struct error *error);

void focus_free(struct focus *focus);
