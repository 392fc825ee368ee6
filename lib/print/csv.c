#include "syntax/csv.h"
#include "metrics/regions.h"
#include "print/print.h"

#include <math.h>

static void write_number(double value, FILE *out)
{
	fputc(',', out);
	if (!isnan(value))
		fprintf(out, "%.15g", value);
}

static void write_run(const struct analysis *analysis, const struct column *column, FILE *out)
{
	csv_write_text(column->run->trace, out);
	fputc(',', out);
	csv_write_text(column->label, out);
	fprintf(out, ",%s,%u,%s", mode_format(column->run->mode).text, column->run->used.processes,
	        scaling_get_name(column->comparison.is_weak));
	for (enum metric_id id = METRIC_FIRST; id < METRIC_END; id++)
		if (analysis->is_used[id])
			write_number(column->cells[id].value, out);
	fputc('\n', out);
}

static void write_regions(const struct analysis *analysis, FILE *out)
{
	fputs("region,type,any,trace,lost,runtime,count", out);
	for (size_t i = 0; i < REGION_METRIC_COUNT; i++)
		fprintf(out, ",%s", metrics[region_metrics[i]].key);
	fputc('\n', out);
	for (size_t i = 0; i < analysis->regions.count; i++) {
		const struct ranked_region *region = &analysis->regions.items[i];

		csv_write_text(region->name, out);
		fprintf(out, ",%lld,%d,", (long long)region->detail.type, region->detail.any);
		csv_write_text(analysis->subject->run->trace, out);
		write_number(region->lost, out);
		write_number(region->runtime, out);
		write_number(region->detail.count, out);
		for (size_t j = 0; j < REGION_METRIC_COUNT; j++)
			write_number(region->values[j], out);
		fputc('\n', out);
	}
}

void print_csv(const struct analysis *analysis, FILE *out)
{
	if (analysis->lists_regions) {
		write_regions(analysis, out);
		return;
	}
	fputs("trace,label,trace_mode,processes,scaling", out);
	for (enum metric_id id = METRIC_FIRST; id < METRIC_END; id++)
		if (analysis->is_used[id])
			fprintf(out, ",%s", metrics[id].key);
	fputc('\n', out);
	for (size_t i = 0; i < analysis->columns.count; i++)
		write_run(analysis, &analysis->columns.items[i], out);
}
