#include "measure/slices.h"

/* The planned end of the slice `index`, or INT64_MAX for the last. */
static int64_t get_end_ns(const struct slices *slices, size_t index)
{
	const wide_sum length_ns = (uint64_t)(slices->planned_end_ns - slices->begin_ns);

	return index + 1 >= slices->count ? INT64_MAX
	                                  : slices->begin_ns + (int64_t)(length_ns * (index + 1) / slices->count);
}

void slices_init(struct slices *slices, const struct gpu *gpu, uint32_t count, int64_t begin_ns, int64_t end_ns)
{
	*slices = (struct slices){ gpu, begin_ns, max_i64(begin_ns, end_ns) };
	slices->count = (uint32_t)max_i64(min_i64(count, end_ns - begin_ns), 1);
	slices->devices.before_ns = memory_alloc(gpu->trace->device_count, sizeof *slices->devices.before_ns);
	slices->next_end_ns = get_end_ns(slices, 0);
}

static void add_total(struct statistics *useful, int64_t *before_ns, int64_t total_ns)
{
	statistics_add(useful, total_ns - *before_ns);
	*before_ns = total_ns;
}

void slices_end_for_devices(struct slices *slices, int64_t time_ns)
{
	struct statistics useful = {};

	for (uint32_t i = 0; i < slices->gpu->trace->device_count; i++)
		add_total(&useful, &slices->devices.before_ns[i], gpu_get_kernel_ns(slices->gpu, i, time_ns));
	VECTOR_PUSH(&slices->devices.useful, useful);
	slices->next_end_ns = get_end_ns(slices, slices->devices.useful.count);
}

void slices_end_for_threads(struct slice_totals *totals, const struct trace *trace, const struct states *states,
                            struct thread_range threads, int64_t time_ns)
{
	struct statistics useful = {};

	if (!totals->before_ns)
		totals->before_ns = memory_alloc(threads.end - threads.first, sizeof *totals->before_ns);
	for (uint32_t i = threads.first; i < threads.end; i++)
		if (!trace_is_stream(trace, i))
			add_total(&useful, &totals->before_ns[i - threads.first],
			          states_get_useful_ns(states, i, time_ns));
	VECTOR_PUSH(&totals->useful, useful);
}

bool slices_is_plan_too_short(const struct slices *slices, int64_t end_ns)
{
	constexpr int64_t TOLERANCE_DIVISOR = 100;

	return end_ns - slices->planned_end_ns > (slices->planned_end_ns - slices->begin_ns) / TOLERANCE_DIVISOR;
}

void slices_write_rawdata(const struct slices *slices, const struct slice_totals *threads,
                          const struct thread_summary *summary, int64_t end_ns, struct rawdata *document)
{
	const uint32_t device_count = summary->trace->device_count;
	const uint32_t resource_count = device_count ? summary->host_count + device_count : summary->running_count;
	int64_t begin_ns = slices->begin_ns;

	for (size_t slice = 0; slice < threads->useful.count; slice++) {
		const struct statistics *hosts = &threads->useful.items[slice],
					*devices = &slices->devices.useful.items[slice];
		const int64_t slice_end_ns = slice + 1 < threads->useful.count ? get_end_ns(slices, slice) : end_ns;
		const double row[] = {
			(double)begin_ns,
			(double)slice_end_ns,
			(double)interval_set_sum_between(summary->focus, begin_ns, slice_end_ns),
			(double)(hosts->total + devices->total),
			(double)(hosts->total + devices->total) / resource_count,
			(double)max_i64(hosts->max, devices->max),
		};

		static_assert(COUNT_OF(row) == DETAIL_SLICES_USEFUL_MAX - DETAIL_SLICES_BEGIN + 1);
		for (size_t i = 0; i < COUNT_OF(row); i++)
			rawdata_append_number(rawdata_open_column(document, DETAIL_SLICES_BEGIN + (uint8_t)i), row[i]);
		begin_ns = slice_end_ns;
	}
}

void slices_free_totals(struct slice_totals *totals)
{
	free(totals->useful.items);
	free(totals->before_ns);
}
