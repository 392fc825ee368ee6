/* What to measure in a trace, and how: the options of prv-rawdata that a study can set too. */
#pragma once

#include "replay/replay.h"
#include "syntax/options.h"
#include "trace/trace.h"

enum measure_option : uint8_t {
	MEASURE_THREADS,
	MEASURE_MODE_DETECTION,
	MEASURE_MPI_TIME_TYPE,
	MEASURE_FOCUS,
	MEASURE_FROM,
	MEASURE_TO,
	MEASURE_REGION_TYPE,
	MEASURE_SLICES,
	MEASURE_DETAIL,
	MEASURE_SKIP_SIMULATION,
	MEASURE_HOLD_BACK,
	MEASURE_SIMULATE_OPENMP,
	MEASURE_IDEAL_OPENMP,
	MEASURE_HYBRID_REPLAY,
	MEASURE_SIMULATE_GPU,
	MEASURE_OPTION_COUNT
};

extern const struct option_spec measure_option_specs[MEASURE_OPTION_COUNT + 1];

enum focus_kind : uint8_t { FOCUS_AUTO, FOCUS_ALL, FOCUS_MPI, FOCUS_TRACING }; /* the last two: only traced time */
enum detail_level : uint8_t { DETAIL_LEVEL_NONE, DETAIL_LEVEL_DEFAULT, DETAIL_LEVEL_FULL };
enum bound_kind : uint8_t { BOUND_NONE, BOUND_TIME, BOUND_FRACTION, BOUND_EVENT };

/* The begin or the end of a time window. */
struct bound {
	enum bound_kind kind;
	const char *text; /* as typed */
	int64_t time_ns;
	double fraction;     /* of the runtime */
	size_t event_length; /* length of the event name at the start of `text` */
	uint64_t occurrence;
};

constexpr uint32_t REGION_TYPE_LIMIT = TRACE_CHANNEL_LIMIT - 2;
constexpr uint32_t SLICE_LIMIT = 100000;

/* The strings point into the parsed options. */
struct measure_options {
	struct trace_read_options read_options;
	enum focus_kind focus;
	struct bound from, to;
	const char *region_types[REGION_TYPE_LIMIT];
	uint32_t region_type_count;
	uint32_t slice_count;
	enum detail_level detail;
	bool skips_replay, replays_hybrid;
	struct replay_options replay;
	void (*on_extra_pass)(const char *name, const char *reason); /* may be nullptr */
};

/* Fails on values that are invalid for any trace, such as a window that ends before it begins. */
[[nodiscard]] int measure_options_read(struct measure_options *measure, const struct options *options,
                                       struct error *error);
