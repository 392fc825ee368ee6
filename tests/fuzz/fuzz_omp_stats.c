#include "fuzz.h"
#include "ompstats/rawdata.h"
#include "plot/omp_charts.h"

#include <math.h>
#include <stdlib.h>

static void convert_reports(const struct omp_report *reports, size_t count)
{
	struct rawdata *document = rawdata_new_object();
	struct error error;

	if (omp_write_rawdata(document, reports, count, NAN, &error) == 0 && !rawdata_has(document, RAWDATA_RAW_DATA))
		abort();
	rawdata_release(document);
}

static void write_views(const struct omp_report_set *set, size_t choice)
{
	struct omp_report reports[] = { set->reports.items[0], set->reports.items[set->reports.count - 1] };
	struct plots plots = { fuzz_get_directory() };
	struct error error;

	reports[0].stem = "first";
	reports[1].stem = "last";
	omp_write_summary(reports, COUNT_OF(reports), (enum listing_format)(choice % 3), stdout);
	/* Their many files are slow to write. */
	if (choice % 8 == 0 && omp_write_charts(&plots, reports, COUNT_OF(reports), &error) < 0)
		abort();
	plots_free(&plots);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct omp_report_set set = {};
	struct error error;

	if (omp_read_file(&set, fuzz_write_file("stats.txt", data, size), &error) == 0 && !set.reports.count)
		abort();
	if (set.reports.count) {
		convert_reports(set.reports.items, set.reports.count);
		write_views(&set, size);
	}
	omp_report_set_free(&set);
	return 0;
}
