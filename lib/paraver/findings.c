#include "paraver/findings.h"

#include "paraver/extrae.h"
#include "syntax/units.h"

#include <string.h>

#define TRUNCATION_CAUSE "the copy or the merge was cut short"

const struct paraver_defect_spec paraver_defect_specs[PARAVER_DEFECT_COUNT] = {
	[PARAVER_UNKNOWN_RECORD] = { "unknown_record", PARAVER_FATAL,
	                             "the line is no record: those begin with 1:, 2:, 3:, 4:, c:, i: or #" },
	[PARAVER_BAD_CHARACTER] = { "bad_character", PARAVER_FATAL, "a field is not a whole number" },
	[PARAVER_EMPTY_FIELD] = { "empty_field", PARAVER_FATAL, "a field is empty" },
	[PARAVER_FIELD_COUNT] = { "field_count", PARAVER_FATAL,
	                          "wrong number of fields: a state has 8, a message 15, events 6 and then pairs" },
	[PARAVER_OUT_OF_RANGE] = { "out_of_range", PARAVER_FATAL, "a number is out of range for its field" },
	[PARAVER_UNKNOWN_THREAD] = { "unknown_thread", PARAVER_FATAL,
	                             "the record names an application, task or thread that the header does not have" },
	[PARAVER_SECOND_HEADER] = { "second_header", PARAVER_FATAL,
	                            "a second trace begins here; give each as a file of its own" },
	[PARAVER_UNFINISHED_LINE] = { "unfinished_line", PARAVER_FATAL,
	                              "the file ends in the middle of a record; the copy or the merge was cut short" },
	[PARAVER_NEGATIVE_TIME] = { "negative_time", PARAVER_DAMAGING,
	                            "a record has a negative time, and is left out" },
	[PARAVER_REVERSED_STATE] = { "reversed_state", PARAVER_DAMAGING,
	                             "a state ends before it begins, and is left out" },
	[PARAVER_OVERLAPPING_STATE] = { "overlapping_state", PARAVER_DAMAGING,
	                                "a state overlaps an earlier one of its thread" },
	[PARAVER_OUT_OF_ORDER] = { "out_of_order", PARAVER_BENIGN, "a record is earlier than one above it" },
	[PARAVER_PAST_THE_END] = { "past_the_end", PARAVER_BENIGN, "a record goes past the end time in the header" },
};

void paraver_add_defect(struct paraver_defects *defects, enum paraver_defect defect, uint64_t line)
{
	if (!defects->counts[defect].count++)
		defects->counts[defect].first_line = line;
}

void paraver_merge_defects(struct paraver_defects *defects, const struct paraver_defects *later, uint64_t first_line)
{
	for (enum paraver_defect defect = 0; defect < PARAVER_DEFECT_COUNT; defect++) {
		if (!defects->counts[defect].count)
			defects->counts[defect].first_line = first_line + later->counts[defect].first_line;
		defects->counts[defect].count += later->counts[defect].count;
	}
}

enum paraver_defect paraver_find_fatal_defect(const struct paraver_defects *defects)
{
	enum paraver_defect first = PARAVER_NO_DEFECT;

	for (enum paraver_defect defect = 0; defect < PARAVER_DEFECT_COUNT; defect++)
		if (defects->counts[defect].count && paraver_defect_specs[defect].severity == PARAVER_FATAL &&
		    (first == PARAVER_NO_DEFECT ||
		     defects->counts[defect].first_line < defects->counts[first].first_line))
			first = defect;
	return first;
}

void paraver_extend_by_record(struct paraver_extent *extent, const struct trace_record *record)
{
	if (trace_is_state(record)) {
		const bool is_open = record->end_ns == TRACE_OPEN_NS;

		extent->has_states = true;
		extent->has_open_state |= is_open;
		extent->has_untraced_state |= record->kind == TRACE_UNTRACED;
		extent->last_state_ns = max_i64(extent->last_state_ns, is_open ? record->time_ns : record->end_ns);
	} else if (record->kind < TRACE_MESSAGE) {
		extent->has_events = true;
		extent->last_event_ns = max_i64(extent->last_event_ns, record->time_ns);
		extent->is_burst |= record->kind == TRACE_TRACING_MODE && record->value == EXTRAE_BURST_MODE;
		if (record->kind == TRACE_APPLICATION)
			++*(record->value ? &extent->application_begin_count : &extent->application_end_count);
		if ((record->kind == TRACE_APPLICATION || record->kind == TRACE_FLUSH) && !record->value)
			extent->last_closing_ns = max_i64(extent->last_closing_ns, record->time_ns);
	}
}

void paraver_merge_findings(struct paraver_findings *findings, const struct paraver_findings *later)
{
	struct paraver_extent *extent = &findings->extent;
	const struct paraver_extent *other = &later->extent;

	paraver_merge_defects(&findings->defects, &later->defects, findings->line_count + 1);
	findings->line_count += later->line_count;
	findings->features |= later->features;
	extent->last_state_ns = max_i64(extent->last_state_ns, other->last_state_ns);
	extent->last_event_ns = max_i64(extent->last_event_ns, other->last_event_ns);
	extent->last_closing_ns = max_i64(extent->last_closing_ns, other->last_closing_ns);
	extent->application_begin_count += other->application_begin_count;
	extent->application_end_count += other->application_end_count;
	extent->has_states |= other->has_states;
	extent->has_events |= other->has_events;
	extent->has_open_state |= other->has_open_state;
	extent->has_untraced_state |= other->has_untraced_state;
	extent->is_burst |= other->is_burst;
}

enum trace_completeness paraver_check_completeness(const struct paraver_findings *findings, int64_t end_ns,
                                                   uint32_t declared_features, struct error *cause)
{
	const struct paraver_extent *extent = &findings->extent;
	const int64_t last_time_ns = paraver_get_last_time_ns(extent);
	/* Extrae writes no end for a task whose tracing is off by then, but it does write its last flush. */
	const bool ends_untraced = (extent->has_untraced_state || findings->features & EXTRAE_TRACING) &&
	                           extent->last_closing_ns && extent->last_closing_ns == extent->last_event_ns;
	const bool is_compss = (declared_features | findings->features) & EXTRAE_COMPSS;

	if (!extent->has_states && !extent->has_events) {
		error_format(cause, "has a header but no states or events; " TRUNCATION_CAUSE);
		return TRACE_TRUNCATED;
	}
	if (paraver_ends_early(extent, end_ns)) {
		const struct units_text last_time = units_format_time((double)last_time_ns),
					end = units_format_time((double)end_ns);

		if (strcmp(last_time.text, end.text) == 0)
			error_format(cause, "ends %s before the %s in its header; " TRUNCATION_CAUSE,
			             units_format_time((double)(end_ns - last_time_ns)).text, end.text);
		else
			error_format(cause, "ends at %s of the %s in its header; " TRUNCATION_CAUSE, last_time.text,
			             end.text);
		return TRACE_TRUNCATED;
	}
	if (extent->application_begin_count <= extent->application_end_count || ends_untraced)
		return TRACE_COMPLETE;
	error_format(
		cause, "the application begins %llu times but ends %llu times (event 40000001); %s",
		(unsigned long long)extent->application_begin_count, (unsigned long long)extent->application_end_count,
		is_compss ? "whole COMPSs traces do that, but so does a copy that was cut short" : TRUNCATION_CAUSE);
	return is_compss ? TRACE_POSSIBLY_TRUNCATED : TRACE_TRUNCATED;
}
