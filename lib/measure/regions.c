/* The totals of one thread in each region of one event type.
 *
 * Each total is a running total of the thread, subtracted at an entry and added at an exit. The values of an event type
 * either nest, like functions, or replace each other, like phases. Only the complete trace shows which applies, so both
 * interpretations are computed. */
#include "measure/regions.h"

#include "base/text.h"

static constexpr uint32_t ANY_REGION = 0;     /* the first entry, for any event value but 0 */
static constexpr size_t NESTING_LIMIT = 4096; /* a deeper region counts only for the enclosing regions */

/* The running totals of a thread at one point in time. */
struct thread_snapshot {
	int64_t time_ns, useful_ns, mpi_ns;
	double counts[COUNTER_COUNT];        /* at the latest sample */
	int64_t uncounted_ns[COUNTER_COUNT]; /* useful time since that sample; the next sample is prorated by it */
};

struct region_entry {
	struct thread_snapshot total;
	uint64_t entry_count;
	uint32_t depth;
	uint32_t region;
	bool is_pending[COUNTER_COUNT];
};

struct region_table {
	VECTOR(struct region_entry) entries; /* a region has the same index in both tables */
	VECTOR(uint32_t) pending[COUNTER_COUNT];
};

/* A zeroed struct is a thread that has entered no region. */
struct region_totals {
	struct region_table nested;
	struct region_table phases; /* empty until a region is entered within another; equal to `nested` until then */
	struct map entry_of_region; /* only for regions whose entry index is not the region index */
	VECTOR(uint32_t) stack;
	uint64_t excess_depth;
	uint32_t phase;      /* entry index of the latest value, or ANY_REGION after a 0 */
	bool has_nested;     /* it left a region and then the enclosing one, so `phases` is no longer updated */
	bool has_own_events; /* otherwise it inherits the regions of the first thread of its task */
};

static bool is_tracking_phases(const struct region_totals *totals)
{
	return totals->phases.entries.count && !totals->has_nested;
}

static uint32_t find_region_entry(struct region_totals *totals, uint32_t region)
{
	/* Regions are numbered by first occurrence, and most threads enter them in that order. */
	if (region < totals->nested.entries.count && totals->nested.entries.items[region].region == region)
		return region;
	uint32_t index = map_get(&totals->entry_of_region, region);

	if (index != MAP_ABSENT)
		return index;
	index = (uint32_t)totals->nested.entries.count;
	if (index != region)
		map_put(&totals->entry_of_region, region, index);
	VECTOR_PUSH(&totals->nested.entries, (struct region_entry){ .region = region });
	if (is_tracking_phases(totals))
		VECTOR_PUSH(&totals->phases.entries, (struct region_entry){ .region = region });
	return index;
}

INLINE void add_snapshot(struct region_table *table, uint32_t index, const struct thread_snapshot *now, int32_t sign)
{
	struct region_entry *entry = &table->entries.items[index];

	entry->total.time_ns += sign * now->time_ns;
	entry->total.useful_ns += sign * now->useful_ns;
	entry->total.mpi_ns += sign * now->mpi_ns;
	for (enum counter counter = 0; counter < COUNTER_COUNT; counter++) {
		entry->total.counts[counter] += sign * now->counts[counter];
		entry->total.uncounted_ns[counter] += sign * now->uncounted_ns[counter];
		if (!entry->is_pending[counter] && now->uncounted_ns[counter]) {
			entry->is_pending[counter] = true;
			VECTOR_PUSH(&table->pending[counter], index);
		}
	}
}

/* The time of a recursive entry is counted once, as is that of nested regions in ANY_REGION. */
INLINE void enter_region(struct region_table *table, uint32_t index, const struct thread_snapshot *now,
                         bool is_in_focus)
{
	const uint32_t indices[] = { index, ANY_REGION };

	for (size_t i = 0; i < COUNT_OF(indices); i++) {
		table->entries.items[indices[i]].entry_count += is_in_focus;
		if (!table->entries.items[indices[i]].depth++)
			add_snapshot(table, indices[i], now, -1);
	}
}

INLINE void leave_region(struct region_table *table, uint32_t index, const struct thread_snapshot *now)
{
	const uint32_t indices[] = { index, ANY_REGION };

	for (size_t i = 0; i < COUNT_OF(indices); i++)
		if (!--table->entries.items[indices[i]].depth)
			add_snapshot(table, indices[i], now, 1);
}

static void update_nested(struct region_totals *totals, uint32_t index, const struct thread_snapshot *now,
                          bool is_in_focus)
{
	if (index != ANY_REGION && totals->stack.count == NESTING_LIMIT) {
		totals->excess_depth++;
	} else if (index != ANY_REGION) {
		VECTOR_PUSH(&totals->stack, index);
		enter_region(&totals->nested, index, now, is_in_focus);
	} else if (totals->excess_depth) {
		totals->excess_depth--;
	} else if (totals->stack.count) {
		leave_region(&totals->nested, totals->stack.items[--totals->stack.count], now);
	}
}

static void update_phases(struct region_totals *totals, uint32_t index, const struct thread_snapshot *now,
                          bool is_in_focus)
{
	if (index != ANY_REGION)
		enter_region(&totals->phases, index, now, is_in_focus);
	if (totals->phase != ANY_REGION)
		leave_region(&totals->phases, totals->phase, now);
}

static void copy_table(struct region_table *to, const struct region_table *from)
{
	for (size_t i = 0; i < from->entries.count; i++)
		VECTOR_PUSH(&to->entries, from->entries.items[i]);
	for (enum counter counter = 0; counter < COUNTER_COUNT; counter++)
		for (size_t i = 0; i < from->pending[counter].count; i++)
			VECTOR_PUSH(&to->pending[counter], from->pending[counter].items[i]);
}

/* Adds an event. `region` is at least 1, or ANY_REGION for the value 0. */
static void update_totals(struct region_totals *totals, uint32_t region, const struct thread_snapshot *now,
                          bool is_in_focus)
{
	if (!totals->nested.entries.count)
		find_region_entry(totals, ANY_REGION);
	const uint32_t index = region == ANY_REGION ? ANY_REGION : find_region_entry(totals, region);

	if (index != ANY_REGION && totals->stack.count && !totals->phases.entries.count)
		copy_table(&totals->phases, &totals->nested);
	totals->has_nested |= index == ANY_REGION && totals->phase == ANY_REGION && totals->stack.count;
	update_nested(totals, index, now, is_in_focus);
	if (is_tracking_phases(totals))
		update_phases(totals, index, now, is_in_focus);
	totals->phase = index;
}

/* Distributes a counter sample over the regions, in proportion to their part of its useful time. */
INLINE void distribute_sample(struct region_table *table, enum counter counter, struct useful_count useful_count)
{
	while (table->pending[counter].count) {
		struct region_entry *entry =
			&table->entries.items[table->pending[counter].items[--table->pending[counter].count]];

		if (useful_count.useful_ns)
			entry->total.counts[counter] += (double)useful_count.count *
			                                (double)entry->total.uncounted_ns[counter] /
			                                (double)useful_count.useful_ns;
		entry->total.uncounted_ns[counter] = 0;
		entry->is_pending[counter] = false;
	}
}

/* Leaves the regions that are still open. */
static void close_table(struct region_table *table, const struct thread_snapshot *end)
{
	for (uint32_t index = 0; index < table->entries.count; index++)
		if (table->entries.items[index].depth)
			add_snapshot(table, index, end, 1);
}

static void free_table(struct region_table *table)
{
	free(table->entries.items);
	for (enum counter counter = 0; counter < COUNTER_COUNT; counter++)
		free(table->pending[counter].items);
}

static void free_totals(struct region_totals *totals)
{
	free_table(&totals->nested);
	free_table(&totals->phases);
	map_free(&totals->entry_of_region);
	free(totals->stack.items);
	*totals = (struct region_totals){};
}

/* The totals of one thread in a region. */
struct region_member {
	uint32_t thread;
	const struct region_entry *entry;
};

struct region_members {
	struct region_member *items;
	size_t count, capacity;
	const char *name; /* nullptr for ANY_REGION */
	uint64_t first_record_number;
};

int regions_init(struct regions *regions, const struct measure_options *options, struct trace_request *request,
                 struct error *error)
{
	const struct trace *trace = regions->trace;

	for (uint32_t i = 0; i < options->region_type_count; i++) {
		struct region_type *type = &regions->types[regions->type_count], *same = regions->types;

		if (!trace_resolve_channel(&trace->labels, options->region_types[i], &type->number))
			return FAIL(error, "its %s has no event type called '%s'; specify the type number",
			            trace->format->label_source, options->region_types[i]);
		if (trace->format->check_region_channel &&
		    trace->format->check_region_channel(trace, type->number, error) < 0)
			return -1;
		while (same->number != type->number)
			same++;
		if (same != type)
			continue;
		regions->type_count++;
		type->kind = trace_request_channel(request, type->number);
		type->thread_totals = memory_alloc(trace->thread_count, sizeof *type->thread_totals);
		trace_map_symbols(&trace->labels, type->number, &type->labels);
	}
	return 0;
}

static COLD uint32_t add_value(struct region_type *type, const struct trace_labels *labels, uint64_t value,
                               uint64_t record_number)
{
	if (type->region_of_value.count == REGION_LIMIT) {
		type->has_too_many_values = true;
		return ANY_REGION;
	}
	const uint32_t label = map_get(&type->labels, value);
	AUTO_FREE char *name = label != MAP_ABSENT && *labels->symbols.items[label].label
	                               ? text_copy(labels->symbols.items[label].label)
	                               : text_format("%u:%llu", type->number, (unsigned long long)value);
	const uint32_t index = string_table_add(&type->names, string_view_from(name));

	if (index == type->first_record_numbers.count)
		VECTOR_PUSH(&type->first_record_numbers, record_number);
	VECTOR_PUSH(&type->values, value);
	map_put(&type->region_of_value, value, index + 1);
	return index + 1;
}

INLINE struct thread_snapshot take_snapshot(const struct regions *regions, uint32_t thread, int64_t now_ns)
{
	const struct states *states = regions->mpi->states;
	struct thread_snapshot snapshot = { interval_set_sum_until(states->focus, now_ns),
		                            states_get_useful_ns(states, thread, now_ns),
		                            mpi_get_time_ns(regions->mpi, thread, now_ns) };

	for (enum counter id = 0; id < COUNTER_COUNT; id++) {
		const struct thread_counter *counter = &regions->counters->threads[thread].by_counter[id];

		snapshot.counts[id] = (double)counter->total_overflows * 0x1p64 + (double)counter->total;
		snapshot.uncounted_ns[id] = snapshot.useful_ns - counter->useful_ns;
	}
	return snapshot;
}

static void add_to_type(struct regions *regions, struct region_type *type, const struct trace_record *event)
{
	const struct trace_process *task = trace_get_process(regions->trace, event->thread);
	const uint32_t inheriting_count = event->thread == task->first_thread ? task->thread_count - 1 : 0;
	const bool is_in_focus = interval_set_is_open(regions->mpi->states->focus);
	uint32_t region = event->value ? map_get(&type->region_of_value, event->value) : ANY_REGION;

	if (region == MAP_ABSENT)
		region = add_value(type, &regions->trace->labels, event->value,
		                   trace_get_record_number(regions->mpi->states->work, event));
	/* The value 0 does not show that a thread has its own regions, since cutting a trace inserts such events. */
	if (!type->thread_totals[event->thread].has_own_events) {
		if (!event->value)
			return;
		free_totals(&type->thread_totals[event->thread]);
		type->thread_totals[event->thread].has_own_events = true;
	}
	for (uint32_t thread = event->thread; thread <= event->thread + inheriting_count; thread++) {
		if (thread != event->thread && type->thread_totals[thread].has_own_events)
			continue;
		const struct thread_snapshot now = take_snapshot(regions, thread, event->time_ns);

		update_totals(&type->thread_totals[thread], region, &now, is_in_focus);
	}
}

void regions_add_event(struct regions *regions, const struct trace_record *event)
{
	for (uint32_t i = 0; i < regions->type_count; i++)
		if (regions->types[i].kind == event->kind)
			add_to_type(regions, &regions->types[i], event);
}

void regions_add_sample(struct regions *regions, const struct trace_record *sample, struct useful_count useful_count)
{
	for (uint32_t i = 0; i < regions->type_count; i++) {
		struct region_totals *totals = &regions->types[i].thread_totals[sample->thread];

		distribute_sample(&totals->nested, counters_identify(sample), useful_count);
		distribute_sample(&totals->phases, counters_identify(sample), useful_count);
	}
}

static void renumber_entries(struct region_table *table, const uint32_t *merged_regions)
{
	for (size_t i = 0; i < table->entries.count; i++)
		table->entries.items[i].region = merged_regions[table->entries.items[i].region];
}

static void merge_type(struct region_type *type, const struct region_type *other, const struct trace_labels *labels,
                       struct thread_range threads)
{
	AUTO_FREE uint32_t *merged_regions = memory_alloc(other->names.strings.count + 1, sizeof *merged_regions);

	type->has_too_many_values |= other->has_too_many_values;
	for (size_t i = 0; i < other->values.count; i++) {
		const uint64_t value = other->values.items[i];
		const uint32_t other_region = map_get(&other->region_of_value, value);
		const uint64_t record_number = other->first_record_numbers.items[other_region - 1];
		uint32_t region = map_get(&type->region_of_value, value);

		if (region == MAP_ABSENT)
			region = add_value(type, labels, value, record_number);
		if (region != ANY_REGION && record_number < type->first_record_numbers.items[region - 1])
			type->first_record_numbers.items[region - 1] = record_number;
		merged_regions[other_region] = region;
	}
	for (uint32_t thread = threads.first; thread < threads.end; thread++) {
		renumber_entries(&type->thread_totals[thread].nested, merged_regions);
		renumber_entries(&type->thread_totals[thread].phases, merged_regions);
	}
}

void regions_merge(struct regions *regions, const struct regions *other, struct thread_range threads)
{
	for (uint32_t i = 0; i < regions->type_count; i++)
		merge_type(&regions->types[i], &other->types[i], &regions->trace->labels, threads);
}

static void write_counts(const struct regions *regions, const struct thread_summary *summary,
                         const struct region_members *members, struct rawdata *region)
{
	const enum counter first =
		regions->counters->is_complete[COUNTER_INSTRUCTIONS] ? COUNTER_INSTRUCTIONS : COUNTER_CYCLES;
	double counts[COUNTER_COUNT] = {}, useful_ns = 0;

	for (const struct region_member *member = members->items; member < members->items + members->count; member++) {
		if (!summary->is_host[member->thread] || !regions->counters->threads[member->thread].has_counted[first])
			continue;
		useful_ns += (double)member->entry->total.useful_ns;
		for (enum counter id = 0; id < COUNTER_COUNT; id++)
			counts[id] += regions->counters->is_complete[id] ? member->entry->total.counts[id] : 0;
	}
	for (enum counter id = 0; id < COUNTER_COUNT; id++)
		if (counts[id] >= 1)
			rawdata_set_quantity(region, RAW_USEFUL_INS + (uint8_t)id, round(counts[id]));
	if (counts[first] >= 1)
		rawdata_set_quantity(region, RAW_USEFUL_NOT_0_TOT, useful_ns);
}

static bool is_active(const struct thread_summary *summary, uint32_t thread)
{
	return summary->has_run[thread] || summary->is_host[thread];
}

/* Inactive threads, such as those that only sample counters, are left out of a region that has active threads.
 * Returns whether it has any. */
static bool remove_inactive_threads(const struct thread_summary *summary, struct region_members *members)
{
	size_t active_count = 0;

	for (size_t i = 0; i < members->count; i++)
		if (is_active(summary, members->items[i].thread))
			members->items[active_count++] = members->items[i];
	if (active_count)
		members->count = active_count;
	return active_count > 0;
}

/* Restricts the counts in `subset`, a copy of the run's, to the applications that have a thread in `members`, and
 * writes them to `region` if that leaves out an active thread. The caller frees `subset->host_counts`. */
static void select_applications(struct thread_summary *subset, const struct region_members *members,
                                struct rawdata *region)
{
	const struct trace *trace = subset->trace;
	AUTO_FREE bool *is_selected = memory_alloc(trace->applications.count, sizeof *is_selected);
	bool is_subset = false;
	uint32_t stream_count = 0;

	for (size_t i = 0; i < members->count; i++)
		is_selected[trace_get_process(trace, members->items[i].thread)->application] = true;
	subset->host_counts = memory_alloc(trace->processes.count, sizeof *subset->host_counts);
	subset->host_count = subset->running_count = subset->used_task_count = subset->max_host_count = 0;
	for (uint32_t thread = 0; thread < trace->thread_count; thread++) {
		if (!is_selected[trace_get_process(trace, thread)->application]) {
			is_subset |= is_active(subset, thread);
			continue;
		}
		subset->running_count += subset->has_run[thread];
		stream_count += trace_is_stream(subset->trace, thread);
		if (subset->is_host[thread])
			summary_count_host(subset, thread);
	}
	if (!is_subset || !subset->has_useful)
		return;
	rawdata_set_quantity(region, RAW_COUNT_HOST_THREADS, subset->host_count);
	rawdata_set_quantity(region, RAW_COUNT_GPU_STREAMS, stream_count);
	rawdata_set_quantity(region, RAW_COUNT_USED_TASKS, subset->used_task_count);
	rawdata_set_quantity(region, RAW_USED_THREADS_PER_TASK, subset->max_host_count);
}

/* The runtime of a region is the maximum over its threads. `outside_ns` is scratch space, zeroed on entry and on
 * return. */
static void write_times(const struct thread_summary *subset, const struct region_members *members, int64_t *outside_ns,
                        struct rawdata *region)
{
	const struct trace *trace = subset->trace;
	const bool has_useful = subset->has_useful && subset->running_count;
	struct statistics useful = {};
	int64_t runtime_ns = 0;
	uint64_t entry_count = 0;
	uint32_t busiest = members->items[0].thread;

	for (const struct region_member *member = members->items; member < members->items + members->count; member++) {
		const struct thread_snapshot *total = &member->entry->total;

		runtime_ns = max_i64(runtime_ns, total->time_ns);
		entry_count = max_size(entry_count, member->entry->entry_count);
		busiest = total->useful_ns > useful.max ? member->thread : busiest;
		statistics_add(&useful, total->useful_ns);
		if (member->thread == trace_get_process(trace, member->thread)->first_thread)
			outside_ns[trace->threads[member->thread].process] = total->time_ns - total->mpi_ns;
	}
	rawdata_set_number(region, RAWDATA_COUNT, (double)entry_count);
	rawdata_set_quantity(region, RAW_RUNTIME, (double)runtime_ns);
	if (has_useful)
		rawdata_set_text(region, RAWDATA_BUSIEST, trace_format_thread_name(trace, busiest).text);
	useful.count = subset->running_count;
	statistics_write(has_useful ? &useful : nullptr, region, RAW_USEFUL_TOT);
	if (mode_is_hybrid(subset->mode) && subset->host_count)
		mpi_write_outside_times(subset, outside_ns, region);
	for (const struct region_member *member = members->items; member < members->items + members->count; member++)
		outside_ns[trace->threads[member->thread].process] = 0;
}

/* Returns whether the region has useful time. */
static bool write_region(const struct thread_summary *summary, struct region_members *members, int64_t *outside_ns,
                         struct rawdata *region)
{
	const bool has_several_applications = summary->trace->applications.count > 1;
	struct thread_summary subset = *summary;

	subset.has_useful = summary->has_useful && remove_inactive_threads(summary, members);
	if (has_several_applications)
		select_applications(&subset, members, region);
	write_times(&subset, members, outside_ns, region);
	if (has_several_applications)
		free(subset.host_counts);
	return subset.has_useful && subset.running_count;
}

static int compare_first_records(const void *a, const void *b)
{
	const struct region_members *first = a, *second = b;

	return (first->first_record_number > second->first_record_number) -
	       (first->first_record_number < second->first_record_number);
}

/* For ANY_REGION and then each region in the order of first occurrence, the threads that spent time in it. */
static struct region_members *collect_members(const struct regions *regions, struct region_type *type,
                                              const struct thread_summary *summary)
{
	const uint32_t thread_count = regions->trace->thread_count;
	const size_t region_count = type->names.strings.count;
	struct region_members *members = memory_alloc(region_count + 1, sizeof *members);
	bool regions_nest = false;

	for (uint32_t thread = 0; thread < thread_count; thread++) {
		const struct thread_snapshot end = take_snapshot(regions, thread, summary->end_ns);

		close_table(&type->thread_totals[thread].nested, &end);
		close_table(&type->thread_totals[thread].phases, &end);
		regions_nest |= type->thread_totals[thread].has_nested;
	}
	for (uint32_t thread = 0; thread < thread_count; thread++) {
		const struct region_totals *totals = &type->thread_totals[thread];
		const struct region_table *table =
			regions_nest || !totals->phases.entries.count ? &totals->nested : &totals->phases;

		for (size_t i = 0; i < table->entries.count; i++) {
			const struct region_entry *entry = &table->entries.items[i];

			if (entry->total.time_ns)
				VECTOR_PUSH(&members[entry->region], (struct region_member){ thread, entry });
		}
	}
	for (size_t i = 0; i < region_count; i++) {
		members[i + 1].name = type->names.strings.items[i];
		members[i + 1].first_record_number = type->first_record_numbers.items[i];
	}
	qsort(members + 1, region_count, sizeof *members, compare_first_records);
	return members;
}

static void write_type(const struct regions *regions, struct region_type *type, const struct thread_summary *summary,
                       struct rawdata *document)
{
	const struct trace_channel *declared = trace_find_channel(&regions->trace->labels, type->number);
	AUTO_FREE struct region_members *members = collect_members(regions, type, summary);
	AUTO_FREE int64_t *outside_ns = memory_alloc(regions->trace->processes.count, sizeof *outside_ns);
	AUTO_FREE char *type_name = text_format("%u", type->number);
	bool has_inactive_region = false;

	if (!members[ANY_REGION].count)
		rawdata_warn(document, "has no regions of event type %u%s", type->number,
		             interval_set_covers_all(summary->focus) ? "" : " within the scope");
	for (size_t i = 0; i <= type->names.strings.count; i++) {
		if (!members[i].count)
			continue;
		struct rawdata *region = rawdata_add_object_item(document, RAWDATA_REGIONS);

		rawdata_set_text(region, RAWDATA_NAME, i == ANY_REGION ? type_name : members[i].name);
		rawdata_set_number(region, RAWDATA_TYPE, type->number);
		if (declared)
			rawdata_set_text(region, RAWDATA_TYPE_LABEL, declared->name);
		rawdata_set_flag(region, RAWDATA_ANY, i == ANY_REGION);
		if (write_region(summary, &members[i], outside_ns, region))
			write_counts(regions, summary, &members[i], region);
		else
			has_inactive_region = true;
		free(members[i].items);
	}
	if (has_inactive_region && summary->has_useful)
		rawdata_warn(document,
		             "has regions of event type %u that only threads without Running states enter, so their "
		             "useful time and efficiencies are not available",
		             type->number);
}

int regions_write_rawdata(struct regions *regions, const struct thread_summary *summary, struct rawdata *document,
                          struct error *error)
{
	if (summary->mode.base == MODE_BURST) {
		rawdata_warn(document, "is in burst mode, which omits short bursts, so regions are not available");
		return 0;
	}
	rawdata_create_array(document, RAWDATA_REGIONS);
	for (struct region_type *type = regions->types; type < regions->types + regions->type_count; type++) {
		if (type->has_too_many_values)
			return FAIL(error,
			            "event type %u has more than %u values, which is the limit for regions; is it a "
			            "counter?",
			            type->number, REGION_LIMIT);
		write_type(regions, type, summary, document);
	}
	return 0;
}

void regions_free(struct regions *regions, bool frees_shared)
{
	for (struct region_type *type = regions->types; type < regions->types + regions->type_count; type++) {
		string_table_free(&type->names);
		map_free(&type->region_of_value);
		free(type->first_record_numbers.items);
		free(type->values.items);
		if (!frees_shared)
			continue;
		for (uint32_t thread = 0; thread < regions->trace->thread_count; thread++)
			free_totals(&type->thread_totals[thread]);
		free(type->thread_totals);
		map_free(&type->labels);
	}
}
