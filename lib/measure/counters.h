/* Instructions and cycles. A sample is a delta since the previous sample of its thread. It is attributed in full to
 * each activity that overlaps that interval, and is prorated by time if the focus covers only a part of it. */
#pragma once

#include "measure/io.h"
#include "trace/counters.h"

enum counter : uint8_t { COUNTER_INSTRUCTIONS, COUNTER_CYCLES, COUNTER_COUNT };

constexpr uint32_t COUNTER_SET_LIMIT = 64; /* number of distinct sets; set 0 means that no set has been selected yet */

/* The values at the latest sample. */
struct thread_counter {
	int64_t time_ns, running_ns, useful_ns;
	uint64_t total, total_overflows;
};

struct thread_counters {
	struct thread_counter by_counter[COUNTER_COUNT];
	int64_t running_before_set_ns;
	struct trace_counter_set set;
	bool has_counted[COUNTER_COUNT];
};

struct counters {
	const struct io *io;
	struct thread_counters *threads;
	wide_sum io_totals[IO_KIND_COUNT][COUNTER_COUNT];
	uint64_t counting_sets[COUNTER_COUNT], running_sets; /* a bit for each set */
	uint64_t negative_count;
	bool is_complete[COUNTER_COUNT];
	wide_sum running_ns, unnamed_running_ns; /* the second: before a thread selected its first set */
};

/* The count that a sample added to its thread, and the useful time that it covers. */
struct useful_count {
	uint64_t count;
	int64_t useful_ns;
};

static inline enum counter counters_identify(const struct trace_record *sample)
{
	return sample->kind == TRACE_INSTRUCTIONS ? COUNTER_INSTRUCTIONS : COUNTER_CYCLES;
}

static inline wide_sum counters_get_total(const struct thread_counter *counter)
{
	return (wide_sum)counter->total_overflows << 64 | counter->total;
}

/* `count` times `part_ns` / `total_ns`, rounded to nearest. `part_ns` is from 0 to `total_ns`. */
static inline uint64_t counters_prorate(uint64_t count, int64_t part_ns, int64_t total_ns)
{
	if (part_ns == total_ns || !part_ns)
		return part_ns ? count : 0;
	return (uint64_t)(((wide_sum)count * (uint64_t)part_ns + (uint64_t)total_ns / 2) / (uint64_t)total_ns);
}

/* Adds a TRACE_INSTRUCTIONS or TRACE_CYCLES sample of a host thread. */
struct useful_count counters_add_sample(struct counters *counters, const struct trace_record *sample);

/* Adds a TRACE_COUNTER_SET event. */
void counters_change_set(struct counters *counters, const struct trace_record *event);

/* Adds the coverage that another shard has observed. */
void counters_merge(struct counters *counters, const struct counters *other);

/* Sets `is_complete` for each counter that it writes. A counter with partial coverage gets a warning instead. */
void counters_write_rawdata(struct counters *counters, const struct thread_summary *summary, struct rawdata *document);
