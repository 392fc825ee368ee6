/* What the lines of a trace contain besides records: defects, and the time range that shows whether it is complete. */
#pragma once

#include "trace/trace.h"

enum paraver_defect : uint8_t {
	PARAVER_UNKNOWN_RECORD,
	PARAVER_BAD_CHARACTER,
	PARAVER_EMPTY_FIELD,
	PARAVER_FIELD_COUNT,
	PARAVER_OUT_OF_RANGE,
	PARAVER_UNKNOWN_THREAD,
	PARAVER_SECOND_HEADER,
	PARAVER_UNFINISHED_LINE,
	PARAVER_NEGATIVE_TIME,
	PARAVER_REVERSED_STATE,
	PARAVER_OVERLAPPING_STATE,
	PARAVER_OUT_OF_ORDER,
	PARAVER_PAST_THE_END,
	PARAVER_DEFECT_COUNT
};

constexpr enum paraver_defect PARAVER_NO_DEFECT = PARAVER_DEFECT_COUNT;

enum paraver_severity : uint8_t {
	PARAVER_BENIGN,
	PARAVER_DAMAGING, /* the trace can be read, with a warning */
	PARAVER_FATAL,
};

struct paraver_defect_spec {
	const char *name;
	enum paraver_severity severity;
	const char *cause;
};

extern const struct paraver_defect_spec paraver_defect_specs[PARAVER_DEFECT_COUNT];

/* All zero is none. */
struct paraver_defects {
	struct paraver_defect_count {
		uint64_t count, first_line;
	} counts[PARAVER_DEFECT_COUNT];
};

void paraver_add_defect(struct paraver_defects *defects, enum paraver_defect defect, uint64_t line);

/* Adds `later`, whose lines count from `first_line`. */
void paraver_merge_defects(struct paraver_defects *defects, const struct paraver_defects *later, uint64_t first_line);

/* The fatal defect that comes first, or PARAVER_NO_DEFECT. */
enum paraver_defect paraver_find_fatal_defect(const struct paraver_defects *defects);

/* All zero is no records. */
struct paraver_extent {
	int64_t last_state_ns, last_event_ns;
	int64_t last_closing_ns; /* the latest end of a flush or of an application */
	uint64_t application_begin_count, application_end_count;
	bool has_states, has_events, has_open_state, has_untraced_state, is_burst;
};

void paraver_extend_by_record(struct paraver_extent *extent, const struct trace_record *record);

/* The time of the last record. */
static inline int64_t paraver_get_last_time_ns(const struct paraver_extent *extent)
{
	return max_i64(extent->last_state_ns, extent->last_event_ns);
}

/* Whether the records end before `end_ns`, although the states of a complete trace reach its end. */
static inline bool paraver_ends_early(const struct paraver_extent *extent, int64_t end_ns)
{
	return extent->has_states && !extent->has_open_state && paraver_get_last_time_ns(extent) < end_ns;
}

/* What a block, or all blocks so far, contain besides the records. */
struct paraver_findings {
	uint64_t line_count;
	uint32_t features; /* of all event types, requested or not; a scanner reports each only once */
	struct paraver_extent extent;
	struct paraver_defects defects;
};

/* Adds `later`, whose lines follow those of `findings`. */
void paraver_merge_findings(struct paraver_findings *findings, const struct paraver_findings *later);

/* For a trace that was read to its end, whose header ends at `end_ns`. The features are of enum extrae_feature. Unless
 * the trace is complete, `cause` gets the reason, without the file name. */
enum trace_completeness paraver_check_completeness(const struct paraver_findings *findings, int64_t end_ns,
                                                   uint32_t declared_features, struct error *cause);
