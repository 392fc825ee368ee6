#include "carm/stream_header.h"

#include "carm/point_iterator.h"
#include "syntax/json.h"

#include <math.h>

static const char *const grouping_names[CARM_GROUPING_COUNT] = {
	[CARM_BY_VALUE] = "value", [CARM_BY_THREAD] = "thread", [CARM_BY_ALL] = "all",
	[CARM_BY_RUN] = "run",     [CARM_BY_BURST] = "burst",
};

/* The maximum over the nodes. Threads whose node is unknown are distributed evenly. */
static uint32_t count_threads_per_node(const struct trace *trace)
{
	const uint32_t node_count = trace->node_count ? trace->node_count : 1;
	struct map node_threads = {};
	uint32_t max_count = 0;

	for (uint32_t i = 0; i < trace->thread_count; i++) {
		const uint32_t node = trace_get_process(trace, i)->node;
		const uint32_t count = map_get(&node_threads, node) + 1; /* MAP_ABSENT wraps to 0 */

		if (trace_is_stream(trace, i))
			continue;
		map_put(&node_threads, node, count);
		max_count = (uint32_t)max_size(max_count, 1 + (node ? count : count / node_count));
	}
	map_free(&node_threads);
	return max_count;
}

struct carm_workload carm_compute_workload(const struct carm_bursts *bursts, const struct trace *trace)
{
	struct carm_workload workload = { .threads_per_node = count_threads_per_node(trace) };

	for (uint32_t i = 0; i < bursts->counters.count; i++) {
		const struct carm_counter *counter = &bursts->counters.items[i];

		if (counter->isa < CARM_ISA_COUNT)
			workload.isa_flops[counter->isa] += bursts->totals[i] * counter->flops;
		if (counter->precision < CARM_PRECISION_COUNT)
			workload.precision_flops[counter->precision] += bursts->totals[i] * counter->flops;
	}
	return workload;
}

static json_t *flops_to_json(const char *const *names, const double *flops, size_t count)
{
	json_t *object = json_object();

	for (size_t i = 0; i < count; i++)
		json_object_set_new(object, names[i], json_make_count((wide_sum)flops[i]));
	return object;
}

static uint64_t count_points(const struct carm_bursts *bursts, const struct carm_window *window,
                             const struct carm_filter *filter)
{
	if (filter->keeps_all && filter->grouping == CARM_BY_BURST)
		return bursts->count;
	struct carm_iterator iterator = carm_iterator_new(bursts, window, filter);
	struct carm_point point;
	uint64_t count = 0;

	while (carm_iterator_next(&iterator, &point))
		count++;
	carm_iterator_free(&iterator);
	return count;
}

static bool has_values(const struct carm_window *window, const struct carm_filter *filter)
{
	return window->name && !carm_grouping_joins_values(filter->grouping);
}

static void add_sums(json_t *list, const struct carm_bursts *bursts, const struct carm_window *window,
                     struct carm_filter filter, enum carm_grouping grouping)
{
	struct carm_point sum;

	filter.grouping = grouping;
	struct carm_iterator iterator = carm_iterator_new(bursts, window, &filter);

	while (carm_iterator_next(&iterator, &sum)) /* json_real(NAN) is nullptr, which omits the key */
		json_array_append_new(list,
		                      json_pack("{sI sI so* so* so*}", "start_ns", (json_int_t)sum.start_ns, "dur_ns",
		                                (json_int_t)sum.dur_ns, "flops", json_real(sum.values[CARM_FLOPS]),
		                                "bytes", json_real(sum.values[CARM_BYTES]), "win_value",
		                                json_real(sum.values[CARM_WIN_VALUE])));
	carm_iterator_free(&iterator);
}

/* A reader cannot compute these sums, since the points omit the individual counters. */
static json_t *sums_to_json(const struct carm_bursts *bursts, const struct carm_window *window,
                            const struct carm_filter *filter)
{
	json_t *list = json_array();

	if (has_values(window, filter))
		add_sums(list, bursts, window, *filter, CARM_BY_VALUE);
	add_sums(list, bursts, window, *filter, CARM_BY_ALL);
	return list;
}

static json_t *legend_to_json(const struct carm_legend *legend)
{
	json_t *list = json_array();

	for (size_t i = 0; i < legend->entries.count; i++) {
		const struct carm_legend_entry *entry = &legend->entries.items[i];

		json_array_append_new(
			list,
			json_pack("{sf so* ss so*}", "value", entry->min, "up_to",
		                  entry->max == entry->min ? nullptr : json_real(entry->max), "label", entry->label,
		                  "color",
		                  entry->colour == CARM_NO_COLOUR ? nullptr : json_sprintf("#%06x", entry->colour)));
	}
	return list;
}

static json_t *counters_to_json(const struct carm_counters *counters)
{
	json_t *list = json_array();

	for (uint32_t i = 0; i < counters->count; i++)
		json_array_append_new(list, json_pack("{ss sI ss}", "name", counters->items[i].name, "type",
		                                      (json_int_t)counters->items[i].type, "counts",
		                                      carm_role_names[counters->items[i].role]));
	return list;
}

static void set_workload(json_t *roofline, const struct carm_counters *counters, struct carm_workload workload)
{
	json_object_set_new(roofline, "threads_per_node", json_integer(workload.threads_per_node));
	if (carm_counters_have_isa(counters))
		json_object_set_new(roofline, "flops_by_isa",
		                    flops_to_json(carm_isa_names, workload.isa_flops, CARM_ISA_COUNT));
	if (carm_counters_have_precision(counters))
		json_object_set_new(
			roofline, "flops_by_precision",
			flops_to_json(carm_precision_names, workload.precision_flops, CARM_PRECISION_COUNT));
	json_object_set_new(
		roofline, "loads_and_stores",
		json_boolean(counters->role_masks[CARM_COUNTS_LOADS] && counters->role_masks[CARM_COUNTS_STORES]));
}

void carm_header_write(struct rawdata *document, const struct trace *trace, const struct carm_bursts *bursts,
                       const struct carm_window *window, const struct carm_filter *filter)
{
	const struct rawdata_cells names = rawdata_open_column(document, DETAIL_THREADS_ID);
	json_t *roofline = json_pack("{ss so so sI}", "by", grouping_names[filter->grouping], "count",
	                             json_make_count(count_points(bursts, window, filter)), "date",
	                             json_make_text(trace->date), "end_ns", (json_int_t)bursts->end_ns);

	set_workload(roofline, &bursts->counters, carm_compute_workload(bursts, trace));
	if (has_values(window, filter))
		json_object_set_new(
			roofline, "window",
			json_pack("{ss so}", "name", window->name, "legend", legend_to_json(&window->legend)));
	if (bursts->coverage == CARM_SPLIT)
		json_object_set_new(roofline, "sums", sums_to_json(bursts, window, filter));
	for (uint32_t i = 0; i < bursts->thread_count; i++)
		rawdata_append_text(names, trace_format_thread_name(trace, i).text);
	json_object_set_new(roofline, "counters", counters_to_json(&bursts->counters));
	carm_counters_warn(&bursts->counters, &trace->labels, document);
	json_object_set_new(rawdata_to_json(document), "roofline", roofline);
}

static bool read_flops(const json_t *object, const char *const *names, double *flops, size_t count)
{
	for (size_t i = 0; i < count; i++)
		flops[i] = json_number_value(json_object_get(object, names[i]));
	return json_is_object(object);
}

static void read_legend(struct carm_legend *legend, const json_t *list)
{
	for (size_t i = 0; i < json_array_size(list); i++) {
		double min, max = NAN;
		const char *label, *colour = "";

		if (json_unpack(json_array_get(list, i), "{sF s?F ss s?s}", "value", &min, "up_to", &max, "label",
		                &label, "color", &colour) == 0)
			carm_legend_add(legend, min, isnan(max) ? min : max, label,
			                *colour ? (uint32_t)strtoul(colour + 1, nullptr, 16) & 0xffffff
			                        : CARM_NO_COLOUR);
	}
}

static void read_sums(struct carm_header *header, const json_t *list)
{
	for (size_t i = 0; i < json_array_size(list); i++) {
		struct carm_point sum = { CARM_ALL_THREADS };
		json_int_t start_ns, dur_ns;

		carm_point_clear(&sum);
		if (json_unpack(json_array_get(list, i), "{sI sI s?F s?F s?F}", "start_ns", &start_ns, "dur_ns",
		                &dur_ns, "flops", &sum.values[CARM_FLOPS], "bytes", &sum.values[CARM_BYTES],
		                "win_value", &sum.values[CARM_WIN_VALUE]) < 0 ||
		    dur_ns <= 0)
			continue;
		sum.start_ns = start_ns;
		sum.dur_ns = dur_ns;
		carm_point_compute_rates(&sum);
		VECTOR_PUSH(&header->sums, sum);
	}
}

/* Returns false unless `list` is a non-empty array of distinct names such as "1.2.1". */
static bool read_thread_names(struct string_table *names, const json_t *list)
{
	for (size_t i = 0; i < json_array_size(list); i++) {
		const char *name = json_to_text(json_array_get(list, i));

		if (!*name || name[strspn(name, "0123456789.")] || strlen(name) >= sizeof(struct trace_thread_name) ||
		    string_table_add(names, string_view_from(name)) != i)
			return false;
	}
	return json_array_size(list) > 0;
}

int carm_header_read(struct carm_header *header, struct rawdata *document, struct error *error)
{
	json_t *root = rawdata_to_json(document), *threads;
	const json_t *roofline = json_object_get(root, "roofline"), *window = json_object_get(roofline, "window");
	const char *failure = rawdata_get_text(document, RAWDATA_ERROR), *grouping;
	json_int_t format, end_ns, count = -1, per_node = 0;
	int has_loads_and_stores = false;

	*header = (struct carm_header){ document, .date = "" };
	if (failure)
		return FAIL(error, "has no points, since carm-points failed: %s", failure);
	if (json_unpack(root, "{sI ss s{so} s{ss sI s?I s?s s?I s?b}}", "format", &format, "trace", &header->trace,
	                "threads", "id", &threads, "roofline", "by", &grouping, "end_ns", &end_ns, "count", &count,
	                "date", &header->date, "threads_per_node", &per_node, "loads_and_stores",
	                &has_loads_and_stores) < 0 ||
	    !read_thread_names(&header->threads, threads) || end_ns < 0)
		return FAIL(error, "is not the JSON output of carm-points");
	if (format > RAWDATA_FORMAT)
		return FAIL(error, "has format %lld, which needs a newer prvtools", format);
	while (header->grouping < CARM_BY_BURST && strcmp(grouping, grouping_names[header->grouping]) != 0)
		header->grouping++;
	header->end_ns = end_ns;
	header->count = max_i64(count, -1);
	header->workload.threads_per_node = (uint32_t)per_node;
	header->has_loads_and_stores = has_loads_and_stores;
	header->has_isa = read_flops(json_object_get(roofline, "flops_by_isa"), carm_isa_names,
	                             header->workload.isa_flops, CARM_ISA_COUNT);
	header->has_precision = read_flops(json_object_get(roofline, "flops_by_precision"), carm_precision_names,
	                                   header->workload.precision_flops, CARM_PRECISION_COUNT);
	header->window = json_string_value(json_object_get(window, "name"));
	read_sums(header, json_object_get(roofline, "sums"));
	read_legend(&header->legend, json_object_get(window, "legend"));
	return carm_legend_check(&header->legend, error);
}

void carm_header_free(struct carm_header *header)
{
	rawdata_release(header->document);
	string_table_free(&header->threads);
	carm_legend_free(&header->legend);
	free(header->sums.items);
	*header = (struct carm_header){};
}
