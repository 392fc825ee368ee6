#include "measure/focus.h"

#include "base/text.h"
#include "syntax/units.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static constexpr double MAX_UNTRACED_FRACTION = 0.05; /* of the run */
static constexpr size_t MAX_LISTED_INTERVALS = 1000;

/* `name` is TYPE, the label of a value, or TYPE:VALUE. Labels may contain colons, so each colon is tried. */
static bool find_event(const struct trace_labels *labels, char *name, uint32_t *type, struct window_bound *bound)
{
	if (trace_resolve_channel(labels, name, type))
		return true;
	bound->has_value = trace_resolve_symbol(labels, name, true, type, &bound->value);
	for (char *colon = strchr(name, ':'); colon && !bound->has_value; colon = strchr(colon + 1, ':')) {
		char *end;

		*colon = '\0';
		bound->value = strtoull(colon + 1, &end, 10);
		bound->has_value = trace_resolve_channel(labels, name, type) &&
		                   ((end > colon + 1 && !*end) ||
		                    trace_resolve_symbol(labels, colon + 1, false, type, &bound->value));
		*colon = ':';
	}
	return bound->has_value;
}

static int resolve_bound(struct focus *focus, struct window_bound *end, const struct bound *bound,
                         struct trace_request *request, struct error *error)
{
	if (bound->kind == BOUND_TIME)
		end->time_ns = bound->time_ns;
	if (bound->kind == BOUND_FRACTION)
		end->time_ns = llroundl(bound->fraction * (long double)focus->assumptions.end_ns);
	if (bound->kind != BOUND_EVENT)
		return 0;
	AUTO_FREE char *name = text_format("%.*s", (int)bound->event_length, bound->text);
	uint32_t type = 0;

	if (!find_event(&focus->trace->labels, name, &type, end))
		return FAIL(error, "its %s has no event called '%.*s'; specify TYPE or TYPE:VALUE as numbers",
		            focus->trace->format->label_source, (int)bound->event_length, bound->text);
	end->time_ns = FOCUS_NEVER;
	end->kind = trace_request_channel(request, type);
	end->occurrence = bound->occurrence;
	end->counts = memory_alloc(focus->trace->thread_count, sizeof *end->counts);
	return 0;
}

void focus_update_intervals(struct focus *focus, int64_t time_ns)
{
	const int64_t traced_from_ns = focus->assumptions.kind > FOCUS_ALL ? focus->untraced.spans.end_ns : 0;
	const int64_t changes_ns[] = { focus->from.time_ns, focus->to.time_ns, traced_from_ns };

	interval_set_update(&focus->intervals,
	                    time_ns >= focus->from.time_ns && time_ns < focus->to.time_ns &&
	                            time_ns >= traced_from_ns &&
	                            (focus->is_in_mpi_phase || focus->assumptions.kind != FOCUS_MPI),
	                    time_ns);
	focus->next_change_ns = FOCUS_NEVER;
	for (size_t i = 0; i < COUNT_OF(changes_ns); i++)
		if (changes_ns[i] > time_ns)
			focus->next_change_ns = min_i64(focus->next_change_ns, changes_ns[i]);
}

int focus_init(struct focus *focus, const struct trace *trace, const struct measure_options *options,
               struct focus_assumptions assumptions, struct trace_request *request, struct error *error)
{
	*focus = (struct focus){ interval_set_make(false),  .trace = trace,
		                 .options = options,        .assumptions = assumptions,
		                 .to.time_ns = FOCUS_NEVER, .is_in_mpi_phase = assumptions.is_init_missing };
	focus->off_until_ns = memory_alloc(trace->processes.count, sizeof *focus->off_until_ns);
	if (resolve_bound(focus, &focus->from, &options->from, request, error) < 0 ||
	    resolve_bound(focus, &focus->to, &options->to, request, error) < 0)
		return -1;
	focus_update_intervals(focus, 0);
	return 0;
}

static void count_event(struct window_bound *end, const struct trace_record *event)
{
	if (end->counts && event->kind == end->kind &&
	    (end->has_value ? event->value == end->value : event->value != 0) &&
	    ++end->counts[event->thread] == end->occurrence)
		end->time_ns = min_i64(end->time_ns, event->time_ns);
}

static bool is_untraced_significant(int64_t untraced_ns, int64_t end_ns)
{
	return (double)untraced_ns > MAX_UNTRACED_FRACTION * (double)end_ns;
}

/* A state includes the time at which tracing resumes, so it takes precedence over the equivalent event. */
static void update_tracing_state(struct focus *focus, const struct trace_record *record)
{
	int64_t *off_until_ns = &focus->off_until_ns[focus->trace->threads[record->thread].process];
	const bool is_state = trace_is_state(record), turns_off = is_state || !record->value;
	const int64_t now_ns = record->time_ns;

	if (is_state ? record->thread != trace_get_process(focus->trace, record->thread)->first_thread
	             : turns_off && *off_until_ns > now_ns)
		return;
	if (*off_until_ns == TRACE_OPEN_NS)
		coverage_close(&focus->untraced, now_ns);
	*off_until_ns = is_state ? record->end_ns : turns_off ? TRACE_OPEN_NS : now_ns;
	if (turns_off)
		coverage_add(&focus->untraced, &focus->intervals, now_ns, *off_until_ns);
	/* If the first untraced interval exceeds the limit, switch now: no total depends on the choice yet. */
	if (is_state && focus->assumptions.kind == FOCUS_AUTO && !spans_get_total_ns(&focus->untraced.spans, now_ns) &&
	    is_untraced_significant(record->end_ns - now_ns, max_i64(focus->assumptions.end_ns, record->end_ns)))
		focus->assumptions.kind = FOCUS_TRACING;
}

void focus_add_record(struct focus *focus, const struct trace_record *record)
{
	if (record->kind == TRACE_UNTRACED || record->kind == TRACE_TRACING) {
		update_tracing_state(focus, record);
	} else if (focus->from.counts || focus->to.counts) {
		count_event(&focus->from, record);
		count_event(&focus->to, record);
	} else {
		return;
	}
	focus_update_intervals(focus, record->time_ns);
}

void focus_set_mpi_phase(struct focus *focus, bool is_inside, int64_t time_ns)
{
	focus->is_in_mpi_phase = is_inside;
	focus->has_init |= is_inside;
	if (!focus->is_frozen)
		focus_update_intervals(focus, time_ns);
}

struct focus_assumptions focus_observe_assumptions(const struct focus *focus, int64_t end_ns)
{
	struct focus_assumptions observed = focus->assumptions;
	const int64_t off_ns = spans_get_total_ns(&focus->untraced.spans, end_ns);

	if (focus->options->from.kind == BOUND_FRACTION || focus->options->to.kind == BOUND_FRACTION)
		observed.end_ns = end_ns;
	if (focus->options->focus == FOCUS_AUTO && is_untraced_significant(off_ns, end_ns) && off_ns < end_ns)
		observed.kind = FOCUS_TRACING;
	else if (focus->options->focus == FOCUS_AUTO && observed.kind == FOCUS_TRACING)
		observed.kind = FOCUS_ALL;
	observed.is_init_missing = observed.kind == FOCUS_MPI && !focus->has_init;
	return observed;
}

static const char *const focus_names[] = {
	[FOCUS_AUTO] = "auto", [FOCUS_ALL] = "all", [FOCUS_MPI] = "mpi", [FOCUS_TRACING] = "tracing"
};

static char *format_scope(const struct focus *focus)
{
	const char *kind = focus->assumptions.kind > FOCUS_ALL ? focus_names[focus->assumptions.kind] : "";

	if (!focus->options->from.text && !focus->options->to.text)
		return text_copy(*kind ? kind : "all");
	return text_format("%s%s%s..%s", kind, *kind ? ", " : "",
	                   focus->options->from.text ? focus->options->from.text : "start",
	                   focus->options->to.text ? focus->options->to.text : "end");
}

static void write_intervals(const struct focus *focus, int64_t end_ns, struct rawdata *document)
{
	const struct interval_set *intervals = &focus->intervals;
	const size_t limit = focus->options->detail == DETAIL_LEVEL_FULL ? SIZE_MAX : MAX_LISTED_INTERVALS;
	const struct rawdata_cells begins = rawdata_open_column(document, DETAIL_INTERVALS_BEGIN);
	const struct rawdata_cells ends = rawdata_open_column(document, DETAIL_INTERVALS_END);

	for (size_t i = 0; i <= intervals->earlier.count && i < limit; i++) {
		const struct interval *interval =
			i < intervals->earlier.count ? &intervals->earlier.items[i] : &intervals->last;

		if (min_i64(interval->end_ns, end_ns) <= interval->begin_ns)
			continue;
		rawdata_append_number(begins, (double)interval->begin_ns);
		rawdata_append_number(ends, (double)min_i64(interval->end_ns, end_ns));
	}
}

/* Runs whose counts differ reach EVENT@N with different work. */
static void write_event_count(const struct focus *focus, const struct window_bound *end, enum rawdata_field field,
                              struct rawdata *document)
{
	uint64_t max_count = 0;

	if (!end->counts)
		return;
	for (uint32_t i = 0; i < focus->trace->thread_count; i++)
		max_count = end->counts[i] > max_count ? end->counts[i] : max_count;
	rawdata_set_number(document, field, (double)max_count);
}

static int check_bound(const struct window_bound *end, const struct bound *bound, struct error *error)
{
	if (bound->kind != BOUND_EVENT || end->time_ns != FOCUS_NEVER)
		return 0;
	return FAIL(error, "no thread has the event '%.*s' %llu times, so the bound %s does not exist",
	            (int)bound->event_length, bound->text, (unsigned long long)bound->occurrence, bound->text);
}

int focus_write_rawdata(const struct focus *focus, int64_t end_ns, struct rawdata *document, struct error *error)
{
	const int64_t off_ns = spans_get_total_ns(&focus->untraced.spans, end_ns);
	AUTO_FREE char *scope = format_scope(focus);

	if (check_bound(&focus->from, &focus->options->from, error) < 0 ||
	    check_bound(&focus->to, &focus->options->to, error) < 0)
		return -1;
	if (end_ns && !interval_set_sum_until(&focus->intervals, end_ns))
		return FAIL(error, "no part of its runtime of %s is within the scope '%s'",
		            units_format_time((double)end_ns).text, scope);
	rawdata_set_text(document, RAWDATA_SCOPE, scope);
	rawdata_set_text(document, RAWDATA_FOCUS, focus_names[focus->options->focus]);
	write_event_count(focus, &focus->from, RAWDATA_FROM_EVENT_COUNT, document);
	write_event_count(focus, &focus->to, RAWDATA_TO_EVENT_COUNT, document);
	if (off_ns)
		rawdata_set_number(document, RAWDATA_UNTRACED, (double)off_ns);
	if (focus->options->focus != FOCUS_TRACING && focus->assumptions.kind > FOCUS_ALL &&
	    is_untraced_significant(off_ns, end_ns))
		rawdata_warn(document,
		             "tracing was off for %.0f%% of the run, so only the traced time is measured; --focus all "
		             "counts the untraced time as lost",
		             100.0 * (double)off_ns / (double)end_ns);
	else if (focus->options->focus == FOCUS_AUTO && off_ns && off_ns == end_ns)
		rawdata_warn(document, "tracing was never on in all tasks at once, so untraced time counts as lost and "
		                       "the efficiencies are too low");
	if (!interval_set_covers_all(&focus->intervals))
		write_intervals(focus, end_ns, document);
	return 0;
}

void focus_free(struct focus *focus)
{
	free(focus->intervals.earlier.items);
	free(focus->from.counts);
	free(focus->to.counts);
	free(focus->off_until_ns);
}
