#include "carm/bursts.h"

#include "rawdata/counter_limits.h"
#include "trace/counters.h"
#include "trace/pass.h"

#include <string.h>

static_assert(CARM_COUNTER_LIMIT < TRACE_CHANNEL_LIMIT, "the counters and a window's event are channels");

constexpr uint32_t CACHED_THREADS = 2048;
constexpr ptrdiff_t PREFETCH_DISTANCE = 128;     /* records */
constexpr double MAX_FLOPS_PER_INSTRUCTION = 32; /* a single-precision FMA on 512 bits */

struct thread {
	struct carm_burst open; /* ends at the latest sample; further samples with that time are added */
	bool has_sample, has_closed_sample;
	struct trace_counter_set set;
	int64_t position_ns;
};

/* The state of one pass over the trace. */
struct pass {
	struct trace_consumer consumer;
	struct carm_bursts *bursts;
	struct carm_window *window;
	struct thread *threads;
	enum trace_kind window_kind;
	bool has_window_event;
	uint64_t out_of_order_line; /* the first line at which a thread's time decreases, or 0 */
	carm_mask seen;
	uint32_t late_count; /* threads whose counters ran before the trace began */
	uint64_t negative_count, impossible_count;
	bool is_used_set[CARM_SET_LIMIT];
	bool is_unnamed_set[1 << CARM_COUNTER_LIMIT]; /* indexed by the mask of counters sampled together while no set
	                                                 was known */
};

/* Whether the burst has a count that no CPU can produce in its duration. */
static bool has_impossible_count(const struct carm_counters *counters, const struct carm_burst *burst)
{
	const double max_instructions = MAX_IPC * MAX_CYCLES_PER_US / 1000.0 * (double)burst->dur_ns;

	for (carm_mask remaining = burst->counted; remaining; remaining &= remaining - 1) {
		const struct carm_counter *counter = &counters->items[__builtin_ctz(remaining)];
		const double count = (double)burst->counts[__builtin_ctz(remaining)];

		/* A FLOP counter may count operations, not instructions. */
		if (UNLIKELY(count > max_instructions) &&
		    (counter->role != CARM_COUNTS_FLOPS || count > MAX_FLOPS_PER_INSTRUCTION * max_instructions))
			return true;
	}
	return false;
}

static void close_burst(struct pass *pass, uint32_t index)
{
	struct carm_bursts *bursts = pass->bursts;
	struct thread *thread = &pass->threads[index];
	struct carm_burst *burst = &thread->open;

	pass->late_count += !thread->has_closed_sample && burst->counted;
	thread->has_closed_sample = thread->has_sample;
	if (burst->dur_ns) {
		const bool is_impossible = has_impossible_count(&bursts->counters, burst);

		burst->is_invalid |= is_impossible;
		pass->impossible_count += is_impossible;
		carm_burst_list_add(&bursts->thread_bursts[index], burst);
		bursts->count++;
		pass->is_used_set[burst->set] = true;
		if (burst->set)
			bursts->set_masks[burst->set] |= burst->sampled;
		else
			pass->is_unnamed_set[burst->sampled] = true;
		for (carm_mask remaining = is_impossible ? 0 : burst->counted; remaining; remaining &= remaining - 1)
			bursts->totals[__builtin_ctz(remaining)] += (double)burst->counts[__builtin_ctz(remaining)];
	}
	*burst = (struct carm_burst){ .start_ns = burst->start_ns + burst->dur_ns };
}

/* A sample is a delta since the previous one, so it is attributed to the burst that it ends. */
INLINE void add_sample(struct pass *pass, const struct trace_record *sample, uint32_t counter)
{
	struct thread *thread = &pass->threads[sample->thread];
	struct carm_burst *burst = &thread->open;
	const bool follows_change = trace_is_at_set_change(&thread->set, sample);

	if (sample->time_ns != burst->start_ns + burst->dur_ns) {
		close_burst(pass, sample->thread);
		burst->dur_ns = sample->time_ns - burst->start_ns;
		burst->set = trace_get_sampled_set(&thread->set, sample);
	}
	pass->seen |= 1U << counter;
	thread->has_sample = true;
	/* The sample of 0 with which a counter starts in a new set does not describe the preceding burst. */
	burst->sampled |= (carm_mask)(sample->value || !follows_change) << counter;
	if (UNLIKELY(trace_is_wrapped_sample(sample))) {
		burst->is_invalid = true;
		pass->negative_count++;
	} else {
		burst->counted |= (carm_mask)(sample->value != 0) << counter;
		burst->counts[counter] += sample->value;
	}
}

/* With thousands of threads, nearly every burst would otherwise cause a cache miss. */
INLINE void prefetch_threads(const struct pass *pass, uint32_t near, uint32_t far)
{
	for (size_t offset = 0; offset < sizeof(struct thread); offset += CACHE_LINE)
		__builtin_prefetch((const char *)&pass->threads[far] + offset, 1);
	__builtin_prefetch(&pass->threads[far].position_ns, 1);
	__builtin_prefetch(&pass->bursts->thread_bursts[far]);
	__builtin_prefetch(pass->bursts->thread_bursts[near].last, 1);
}

static void consume_shard(struct trace_consumer *self, struct trace_span span, uint32_t)
{
	struct pass *pass = (struct pass *)self;
	const uint32_t counter_count = pass->bursts->counters.count;
	const ptrdiff_t ahead = pass->bursts->thread_count > CACHED_THREADS ? PREFETCH_DISTANCE : PTRDIFF_MAX;

	for (const struct trace_record *record = span.begin; record < span.end; record++) {
		const uint32_t kind = record->kind, counter = kind - TRACE_FIRST_CHANNEL;
		struct thread *thread = &pass->threads[record->thread];

		if (span.end - record > ahead)
			prefetch_threads(pass, record[PREFETCH_DISTANCE / 2].thread, record[PREFETCH_DISTANCE].thread);
		if (counter >= TRACE_CHANNEL_LIMIT && kind != TRACE_COUNTER_SET)
			continue;
		if (UNLIKELY(record->time_ns < thread->position_ns)) {
			pass->out_of_order_line = span.batch->first_position + record->position;
			self->needs_sorted_records = true;
			return;
		}
		thread->position_ns = record->time_ns;
		if (counter < CARM_COUNTER_LIMIT && counter < counter_count)
			add_sample(pass, record, counter);
		else if (kind == TRACE_COUNTER_SET)
			trace_change_counter_set(&thread->set, record, CARM_SET_LIMIT);
		if (kind == pass->window_kind) {
			carm_steps_add(&pass->window->thread_steps[record->thread], record->time_ns,
			               (double)(int64_t)record->value);
			pass->has_window_event = true;
		}
	}
}

static void close_threads(struct pass *pass, int64_t end_ns)
{
	struct carm_bursts *bursts = pass->bursts;

	bursts->end_ns = end_ns;
	for (uint32_t i = 0; i < bursts->thread_count; i++)
		close_burst(pass, i);
	/* The interval after a thread's last sample counts as 0, unless the thread's set has no roofline counter:
	 * then its counts are unknown. */
	for (uint32_t i = 0; i < bursts->thread_count; i++) {
		struct thread *thread = &pass->threads[i];

		thread->open.dur_ns = bursts->end_ns - thread->open.start_ns;
		thread->open.set = bursts->set_masks[thread->set.current] ? 0 : thread->set.current;
		close_burst(pass, i);
	}
}

/* Returns as trace_run_pass() does. */
static int run_pass(struct pass *pass, struct trace *trace, struct trace_request *request, struct error *error)
{
	struct carm_bursts *bursts = pass->bursts;

	bursts->thread_count = trace->thread_count;
	bursts->thread_bursts = memory_alloc(bursts->thread_count, sizeof *bursts->thread_bursts);
	pass->threads = memory_alloc(bursts->thread_count, sizeof *pass->threads);
	request->channel_count = 0;
	for (uint32_t i = 0; i < bursts->counters.count; i++)
		trace_request_channel(request, bursts->counters.items[i].type);
	if (pass->window->is_event) {
		pass->window_kind = trace_request_channel(request, pass->window->type);
		carm_window_clear(pass->window);
	}
	const int status =
		trace_run_pass(trace, request, (struct trace_consumer *[]){ &pass->consumer, nullptr }, error);

	if (status == 0 && !pass->consumer.needs_sorted_records)
		close_threads(pass, trace->summary.end_ns);
	free(pass->threads);
	return status;
}

static double sum_totals(const struct carm_bursts *bursts, carm_mask counters)
{
	double total = 0;

	for (; counters; counters &= counters - 1)
		total += bursts->totals[__builtin_ctz(counters)];
	return total;
}

/* A set with the FLOP counters of one precision and the memory counters is complete, since most code uses one
 * precision. */
static enum carm_coverage get_coverage(const struct carm_counters *counters, carm_mask sampled)
{
	for (enum carm_precision precision = 0; precision <= CARM_PRECISION_COUNT; precision++)
		if (counters->precision_masks[precision] && !(counters->precision_masks[precision] & ~sampled) &&
		    carm_counters_cover_memory(counters, sampled))
			return CARM_COMPLETE;
	return sampled ? CARM_SPLIT : CARM_PARTIAL;
}

static void classify_coverage(const struct pass *pass, struct rawdata *document)
{
	struct carm_bursts *bursts = pass->bursts;
	const struct carm_counters *counters = &bursts->counters;
	const carm_mask flops = counters->role_masks[CARM_COUNTS_FLOPS];
	bool has_named = false, has_unnamed = false, has_both = false, splits_flops = false;

	for (size_t set = 1; set < CARM_SET_LIMIT; set++) {
		const enum carm_coverage coverage = get_coverage(counters, bursts->set_masks[set]);

		if (!pass->is_used_set[set])
			continue;
		has_named = true;
		splits_flops |= flops & bursts->set_masks[set] && flops & ~bursts->set_masks[set];
		bursts->coverage = coverage > bursts->coverage ? coverage : bursts->coverage;
	}
	/* A trace filter may have dropped the counter set event. Rotation then shows only in that FLOP and memory
	 * counters are never sampled together. */
	for (carm_mask sampled = 1; sampled <= carm_counters_get_mask(counters); sampled++) {
		has_unnamed |= pass->is_unnamed_set[sampled];
		has_both |= pass->is_unnamed_set[sampled] && sampled & flops && sampled & ~flops;
	}
	if (!has_named && has_unnamed && !has_both)
		bursts->coverage = CARM_SPLIT;
	if (bursts->coverage != CARM_COMPLETE)
		rawdata_warn(document,
		             "counter sets rotate, so a burst without both FLOP and memory samples has no intensity%s",
		             bursts->coverage == CARM_SPLIT ? "; sums (--by) combine the rates of the counters" : "");
	if (splits_flops)
		rawdata_warn(document, "counter sets rotate, so each burst shows only the %s",
		             bursts->coverage == CARM_SPLIT
		                     ? "FLOPs that its set counts"
		                     : "precision of its set, and sums are too low for code that mixes both");
}

static int write_pass_results(const struct pass *pass, const struct trace *trace, struct rawdata *document,
                              struct error *error)
{
	const struct carm_bursts *bursts = pass->bursts;
	const double flops = sum_totals(bursts, bursts->counters.role_masks[CARM_COUNTS_FLOPS]);
	const double memory = sum_totals(bursts, carm_counters_get_memory_mask(&bursts->counters));

	if (bursts->end_ns > INT64_MAX / bursts->thread_count)
		return FAIL(error, "%s: the total time of all threads exceeds 2^63 ns; cut the trace", trace->name);
	if (pass->window->is_event && !pass->has_window_event)
		return FAIL(error, "%s: has no event of type %u", trace->name, pass->window->type);
	trace_write_metadata(trace, trace->summary.mode, document);
	classify_coverage(pass, document);
	if ((flops == 0 || memory == 0) && !pass->impossible_count)
		rawdata_warn(document, "every %s counter sample is 0, so no burst has an intensity",
		             flops > 0 ? "memory" : "FLOP");
	if (pass->late_count)
		rawdata_warn(document,
		             "the first counter sample of %u of the threads is not 0, as in a cut trace, so their "
		             "first burst may include earlier counts",
		             pass->late_count);
	if (pass->negative_count)
		rawdata_warn(document, "%llu counter samples are negative, so their bursts are not available",
		             (unsigned long long)pass->negative_count);
	if (pass->impossible_count)
		rawdata_warn(
			document,
			"%llu bursts have counts that no CPU can produce (over %d instructions per cycle at %d GHz), "
			"so they are not available",
			(unsigned long long)pass->impossible_count, MAX_IPC, MAX_CYCLES_PER_US / 1000);
	trace->format->warn_about_defects(trace, document);
	return 0;
}

/* Adds the counters that the trace declares but never samples to `unsampled_types`, and then returns 1: another pass is
 * needed without them. */
static int finish_pass(const struct pass *pass, struct map *unsampled_types, const struct trace *trace,
                       struct rawdata *document, struct error *error)
{
	const struct carm_counters *counters = &pass->bursts->counters;
	const struct trace_summary *summary = &trace->summary;
	const char *name = trace->name;

	if (pass->consumer.needs_sorted_records)
		return FAIL(error,
		            "%s:%llu: its records are out of order, and a pipe cannot be read again; specify a file",
		            name, (unsigned long long)pass->out_of_order_line);
	if (summary->completeness == TRACE_TRUNCATED)
		return FAIL(error, "%s: %s", name, summary->truncation_cause.text);
	for (uint32_t i = 0; i < counters->count; i++)
		if (!(pass->seen >> i & 1))
			map_put(unsampled_types, counters->items[i].type, 0);
	if (pass->seen != carm_counters_get_mask(counters) && !trace->can_rewind)
		return FAIL(error,
		            "%s: has no sample of counter type %u, and a pipe cannot be read again without that "
		            "counter; specify a file",
		            name, counters->items[__builtin_ctz(~pass->seen)].type);
	if (pass->seen != carm_counters_get_mask(counters))
		return 1;
	if (summary->completeness == TRACE_POSSIBLY_TRUNCATED)
		rawdata_warn(document, "%s", summary->truncation_cause.text);
	return write_pass_results(pass, trace, document, error);
}

int carm_bursts_read(struct carm_bursts *bursts, struct trace *trace, struct carm_assumptions assumptions,
                     const struct trace_read_options *read_options, struct carm_window *window,
                     struct rawdata *document, struct error *error)
{
	struct trace_request request = { *read_options, TRACE_KIND(TRACE_COUNTER_SET), .stops_if_unsorted = true };
	struct map unsampled_types = {};
	int status;

	do {
		struct pass pass = { { .consume_shard = consume_shard }, bursts, window };

		*bursts = (struct carm_bursts){ carm_counters_match(&trace->labels, &unsampled_types, assumptions) };
		if ((status = carm_counters_require(&bursts->counters, error)) < 0)
			error_add_prefix(error, "%s: ", trace->name);
		else if ((status = run_pass(&pass, trace, &request, error)) == 0)
			status = finish_pass(&pass, &unsampled_types, trace, document, error);
		if (status > 0)
			carm_bursts_free(bursts);
	} while (status > 0);
	map_free(&unsampled_types);
	return status;
}

carm_mask carm_bursts_get_known_mask(const struct carm_bursts *bursts, const struct carm_burst *burst)
{
	const struct carm_counters *counters = &bursts->counters;
	const carm_mask sampled = burst->sampled | bursts->set_masks[burst->set];

	if (burst->is_invalid)
		return 0;
	if (bursts->coverage == CARM_SPLIT || (bursts->coverage == CARM_PARTIAL && !sampled))
		return sampled;
	/* If sets have different memory counters, only those of the burst's own set are known. */
	return carm_counters_cover_memory(counters, sampled) ? sampled | counters->role_masks[CARM_COUNTS_FLOPS]
	                                                     : carm_counters_get_mask(counters);
}

void carm_bursts_free(struct carm_bursts *bursts)
{
	for (uint32_t i = 0; i < bursts->thread_count; i++)
		carm_burst_list_free(&bursts->thread_bursts[i]);
	free(bursts->thread_bursts);
	*bursts = (struct carm_bursts){};
}
