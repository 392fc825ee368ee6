/* The meaning of Extrae's states, event types and values, in the terms of lib/trace. */
#pragma once

#include "trace/trace.h"

/* Values of an MPI call. */
constexpr uint64_t EXTRAE_MPI_INIT = 31;
constexpr uint64_t EXTRAE_MPI_FINALIZE = 32;

constexpr uint64_t EXTRAE_BURST_MODE = 2; /* a value of TRACE_TRACING_MODE */
/* From this tag on, a message within a task links a call to its kernel or OpenMP task. */
constexpr uint64_t EXTRAE_FIRST_LINK_TAG = 49370;

#define EXTRAE_MPI_TIME_LABEL "Elapsed time in MPI"

/* What the presence of an event type shows about a run. The lowest bits are those of enum runtime. */
enum extrae_feature : uint32_t {
	EXTRAE_RUNTIMES = (1 << RUNTIME_COUNT) - 1,
	EXTRAE_MPI_TRANSFER = 1 << RUNTIME_COUNT,
	EXTRAE_MPI_TIME = EXTRAE_MPI_TRANSFER << 1,
	EXTRAE_TRACING = EXTRAE_MPI_TRANSFER << 2,
	EXTRAE_SAMPLING = EXTRAE_MPI_TRANSFER << 3,
	EXTRAE_COMPSS = EXTRAE_MPI_TRANSFER << 4,
	EXTRAE_NVTX = EXTRAE_MPI_TRANSFER << 5,
	EXTRAE_OVNI = EXTRAE_MPI_TRANSFER << 6,
};

struct extrae_type_range {
	uint32_t first, last;
	enum trace_kind kind;
	uint32_t features;
};

/* The types whose numbers differ between versions of the tracer, at most one for each kind. All zero is none. */
struct extrae_labelled_types {
	struct extrae_type_range items[16];
	uint32_t count;
};

static inline enum trace_kind extrae_get_state_kind(uint64_t state)
{
	__extension__ static const enum trace_kind kinds[] = {
		[0] = TRACE_OTHER_STATE,         [1] = TRACE_RUNNING,
		[2 ... 6] = TRACE_OTHER_STATE,   [7] = TRACE_FORK_JOIN,
		[8 ... 11] = TRACE_OTHER_STATE,  [12] = TRACE_IO,
		[13] = TRACE_OTHER_STATE,        [14] = TRACE_UNTRACED,
		[15 ... 16] = TRACE_OTHER_STATE, [17] = TRACE_TRANSFER,
		[18] = TRACE_OTHER_STATE,
	};

	return kinds[min_size(state, COUNT_OF(kinds) - 1)];
}

struct extrae_labelled_types extrae_find_labelled_types(const struct trace_labels *labels);

/* Makes `type` the one of `kind`, whatever the labels are. */
void extrae_add_labelled_type(struct extrae_labelled_types *types, uint32_t type, enum trace_kind kind,
                              uint32_t features);

/* The kind and the features of `type`. The kind of an unknown type is TRACE_OTHER_EVENT. */
struct extrae_type_range extrae_classify_type(const struct extrae_labelled_types *types, uint32_t type);

/* Fills the routines, the operations and the OpenMP functions of `trace`, whose labels must be complete. */
void extrae_define_operations(struct trace *trace, const struct extrae_labelled_types *types);

/* The mode of a trace from the features that its .pcf declares and from those that its records have. */
struct mode extrae_detect_mode(uint32_t declared_features, uint32_t recorded_features, bool is_burst);

/* The trace_format.check_region_channel of Paraver traces. */
[[nodiscard]] int extrae_check_region_type(const struct trace *trace, uint32_t type, struct error *error);
