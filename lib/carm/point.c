#include "carm/point.h"

#include <math.h>

#define KEY(name) "\"" name "\":", sizeof(name) + 2

constexpr uint32_t SUMS = IN_SUM_TABLE | IN_SUM_LINE;
constexpr uint32_t SHARES = IN_BURST_TABLE | IN_BURST_LINE | IN_SUM_LINE;
constexpr uint32_t ALWAYS = SHARES | IN_SUM_TABLE;
constexpr uint32_t WITH_ROOF = ALWAYS | ONLY_WITH_ROOF;

const struct carm_column carm_columns[COLUMN_COUNT] = {
	{ KEY("thread"), ALWAYS },
	{ KEY("start_ns"), ALWAYS },
	{ KEY("dur_ns"), ALWAYS },
	{ KEY("end_ns"), IN_SUM_LINE },
	[COLUMN_METRICS] = { KEY("bursts"), SUMS },
	{ KEY("flops"), ALWAYS },
	{ KEY("mem_inst"), SHARES },
	{ KEY("bytes"), ALWAYS },
	{ KEY("ai"), ALWAYS },
	{ KEY("gflops"), ALWAYS },
	{ KEY("load_pct"), SHARES },
	{ KEY("dp_pct"), SHARES },
	{ KEY("scalar_pct"), SHARES },
	{ KEY("sse_pct"), SHARES },
	{ KEY("avx2_pct"), SHARES },
	{ KEY("avx512_pct"), SHARES },
	[COLUMN_METRICS + (uint8_t)CARM_ROOF] = { KEY("roof"), WITH_ROOF },
	{ KEY("region"), WITH_ROOF },
	{ KEY("rel_l1"), WITH_ROOF },
	{ KEY("rel_l2"), WITH_ROOF },
	{ KEY("rel_l3"), WITH_ROOF },
	{ KEY("rel_dram"), WITH_ROOF },
	{ KEY("win_value"), ALWAYS },
	[COLUMN_LABEL] = { KEY("win_label"), ALWAYS },
};

void carm_point_clear(struct carm_point *point)
{
	for (enum carm_metric metric = 0; metric < CARM_METRIC_COUNT; metric++)
		point->values[metric] = NAN;
}

void carm_point_compute_rates(struct carm_point *point)
{
	double *values = point->values;

	values[CARM_AI] =
		values[CARM_FLOPS] > 0 && values[CARM_BYTES] > 0 ? values[CARM_FLOPS] / values[CARM_BYTES] : NAN;
	values[CARM_GFLOPS] = values[CARM_FLOPS] / (double)point->dur_ns;
}

/* Sets CARM_MEM_INST, and returns the percentage of loads. */
static double count_memory_instructions(struct carm_point *point, const struct carm_counters *counters,
                                        const double *role_counts, carm_mask known)
{
	const carm_mask *masks = counters->role_masks;
	const bool has_both = known & masks[CARM_COUNTS_LOADS] && known & masks[CARM_COUNTS_STORES];
	const double loads = role_counts[CARM_COUNTS_LOADS] + role_counts[CARM_COUNTS_UPDATES];
	const double parts = loads + role_counts[CARM_COUNTS_STORES] + role_counts[CARM_COUNTS_UPDATES];

	point->values[CARM_MEM_INST] = !carm_counters_cover_memory(counters, known) ? NAN
	                               : !has_both && known & masks[CARM_COUNTS_ACCESSES]
	                                       ? role_counts[CARM_COUNTS_ACCESSES]
	                                       : parts;
	return has_both && parts > 0 ? 100 * loads / parts : NAN;
}

void carm_point_set_counts(struct carm_point *point, const struct carm_counters *counters, const double *counts,
                           carm_mask known)
{
	double role_counts[CARM_ROLE_COUNT] = {}, isa_flops[CARM_ISA_COUNT + 1] = {};
	double flops = 0, double_flops = 0, operand_bytes = 0, *values = point->values;

	for (uint32_t i = 0; i < counters->count; i++) {
		const struct carm_counter *counter = &counters->items[i];

		role_counts[counter->role] += counts[i];
		if (counter->role != CARM_COUNTS_FLOPS)
			continue;
		flops += counts[i] * counter->flops;
		double_flops += counter->precision == CARM_DP ? counts[i] * counter->flops : 0;
		isa_flops[counter->isa] += counts[i] * counter->flops;
		operand_bytes += counts[i] * counter->bytes;
	}
	const double load_pct = count_memory_instructions(point, counters, role_counts, known);
	const bool has_flops = flops > 0;
	/* Memory instructions are assumed to have the mean width of the burst's FP instructions. */
	const double width = !isnan(counters->access_bytes) ? counters->access_bytes
	                     : has_flops                    ? operand_bytes / role_counts[CARM_COUNTS_FLOPS]
	                                                    : NAN;

	values[CARM_FLOPS] = known & counters->role_masks[CARM_COUNTS_FLOPS] ? flops : NAN;
	values[CARM_BYTES] = values[CARM_FLOPS] == 0 ? 0 : values[CARM_MEM_INST] * width;
	values[CARM_LOAD_PCT] = values[CARM_FLOPS] == 0 ? NAN : load_pct;
	values[CARM_DP_PCT] = has_flops && carm_counters_have_precision(counters) ? 100 * double_flops / flops : NAN;
	for (size_t isa = 0; isa < CARM_ISA_COUNT; isa++)
		values[CARM_SCALAR_PCT + isa] =
			has_flops && carm_counters_have_isa(counters) ? 100 * isa_flops[isa] / flops : NAN;
	carm_point_compute_rates(point);
}
