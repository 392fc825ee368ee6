/* Results for each value of the event types of --region-type: functions, phases or parallel regions. */
#pragma once

#include "base/string_table.h"
#include "measure/counters.h"
#include "measure/mpi.h"
#include "measure/options.h"

constexpr uint32_t REGION_LIMIT = 100000; /* values of one type */

struct region_type {
	uint32_t number;
	enum trace_kind kind;
	struct map labels; /* maps a value to its index in the symbols of the trace */
	struct region_totals *thread_totals;
	/* Each shard has its own copy of the rest, and numbers the regions in the order in which it finds them. */
	struct map region_of_value;            /* values with the same label are one region */
	struct string_table names;             /* by region - 1 */
	VECTOR(uint64_t) first_record_numbers; /* likewise */
	VECTOR(uint64_t) values;               /* the keys of `region_of_value` */
	bool has_too_many_values;
};

struct regions {
	const struct trace *trace;
	const struct mpi *mpi;
	const struct counters *counters;
	struct region_type types[REGION_TYPE_LIMIT];
	uint32_t type_count;
};

/* Sets the types; the other members must be set already. Until the first event, `regions` may be copied for another
 * shard. Fails if a type is neither a number nor the name of a channel, or delimits no regions. `error` does not
 * include the file name. Call regions_free() in either case. */
[[nodiscard]] int regions_init(struct regions *regions, const struct measure_options *options,
                               struct trace_request *request, struct error *error);

/* Adds an event of a channel. */
void regions_add_event(struct regions *regions, const struct trace_record *event);

void regions_add_sample(struct regions *regions, const struct trace_record *sample, struct useful_count useful_count);

/* Adds the regions of the shard that has `threads`. No event may follow. */
void regions_merge(struct regions *regions, const struct regions *other, struct thread_range threads);

/* Closes the open regions and writes all regions; in burst mode, it only warns. Fails if a type has more than
 * REGION_LIMIT values. `error` does not include the file name. */
[[nodiscard]] int regions_write_rawdata(struct regions *regions, const struct thread_summary *summary,
                                        struct rawdata *document, struct error *error);

/* `frees_shared` must be true for exactly one of the copies. */
void regions_free(struct regions *regions, bool frees_shared);
