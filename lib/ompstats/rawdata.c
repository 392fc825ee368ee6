#include "ompstats/rawdata.h"

#include "base/text.h"
#include "ompstats/timers.h"
#include "rawdata/run.h"

#include <math.h>

/* Times are nanoseconds, or thousandths of a tick. */
struct totals {
	struct rawdata *document;
	double runtime, useful, max_useful;
	double serial; /* the time of the other threads while thread 0 ran serial code */
	double overhead;
	size_t threads, max_threads;
	bool has_threads;                    /* every report has a section for each */
	struct omp_section timers, counters; /* the total of each row name over all reports */
	struct string_table warnings;        /* each once, however many ranks have it */
};

static void add_to_sums(struct omp_section *sums, const struct omp_row *row, double value)
{
	struct omp_row *sum = omp_find_row(sums, row->name);

	if (value > 0 && sum)
		sum->total += value;
	else if (value > 0)
		VECTOR_PUSH(&sums->rows, (struct omp_row){ row->name, row->class, .total = value });
}

static void add_threads(struct totals *totals, const struct omp_report *report, size_t rank, double ns_per_tick)
{
	for (size_t i = 0; i < report->threads.count; i++) {
		const struct omp_section *thread = &report->threads.items[i];
		AUTO_FREE char *id = text_format("1.%zu.%zu", rank + 1, i + 1);
		const double useful = ns_per_tick * omp_get_useful_ticks(thread),
			     life = ns_per_tick * omp_get_total(thread, OMP_LIFE_ROW);

		totals->useful += useful;
		totals->max_useful = fmax(totals->max_useful, useful);
		totals->runtime = fmax(totals->runtime, life);
		rawdata_append_text(rawdata_open_column(totals->document, DETAIL_THREADS_ID), id);
		rawdata_append_number(rawdata_open_column(totals->document, DETAIL_THREADS_USEFUL), useful);
		rawdata_append_number(rawdata_open_column(totals->document, DETAIL_THREADS_LIFE), life);
		rawdata_append_number(rawdata_open_column(totals->document, DETAIL_THREADS_RUNTIME_ID), thread->id);
	}
}

static void add_report(struct totals *totals, const struct omp_report *report, size_t rank, double ns_per_tick)
{
	const struct omp_section *all = &report->aggregate;
	const struct omp_row *life = omp_find_row(all, OMP_LIFE_ROW);
	const size_t threads = report->threads.count ? report->threads.count : (size_t)life->count;

	totals->threads += threads;
	totals->max_threads = max_size(totals->max_threads, threads);
	totals->serial += omp_is_serial_inflated(report)
	                          ? NAN
	                          : ns_per_tick * omp_get_total(all, "OMP_serial") * (double)(threads - 1);
	totals->overhead += ns_per_tick * omp_sum_class(all, OMP_OVERHEAD);
	if (totals->has_threads) {
		add_threads(totals, report, rank, ns_per_tick);
	} else {
		totals->useful += ns_per_tick * fmin(omp_get_useful_ticks(all), (double)threads * life->max);
		totals->runtime = fmax(totals->runtime, ns_per_tick * life->max);
	}
	for (const struct omp_row *row = all->rows.items; row < all->rows.items + all->rows.count; row++) {
		if (row->class <= OMP_LIFE)
			add_to_sums(&totals->timers, row, ns_per_tick * row->total);
		else if (row->class == OMP_COUNTER)
			add_to_sums(&totals->counters, row, row->total);
	}
	omp_add_warnings(report, &totals->warnings);
}

static void set_quantities(struct rawdata *document, const struct totals *totals)
{
	rawdata_set_quantity(document, RAW_RUNTIME, totals->runtime);
	rawdata_set_quantity(document, RAW_USEFUL_TOT, totals->useful);
	rawdata_set_quantity(document, RAW_USEFUL_AVG, totals->useful / (double)totals->threads);
	rawdata_set_quantity(document, RAW_USEFUL_MAX, totals->has_threads ? totals->max_useful : NAN);
	if (totals->has_threads) {
		rawdata_set_quantity(document, RAW_TIME_NO_OMP, totals->useful);
		rawdata_set_quantity(document, RAW_TIME_OMP_SERIAL, totals->serial);
		rawdata_set_quantity(document, RAW_TIME_OMP_SCHEDULE, totals->overhead);
	} else {
		rawdata_warn(document,
		             "the statistics have no section for each thread, so load balance and communication "
		             "efficiency are not available; run with KMP_STATS_THREADS=1");
	}
}

static void set_details(struct rawdata *document, const struct totals *totals)
{
	const struct rawdata_cells names = rawdata_open_column(document, DETAIL_OMP_TIMERS_NAME);
	const struct rawdata_cells classes = rawdata_open_column(document, DETAIL_OMP_TIMERS_CLASS);
	const struct rawdata_cells times = rawdata_open_column(document, DETAIL_OMP_TIMERS_TIME);
	const struct omp_row *timers = totals->timers.rows.items, *counters = totals->counters.rows.items;

	for (size_t i = 0; i < totals->timers.rows.count; i++) {
		rawdata_append_text(names, timers[i].name);
		rawdata_append_text(classes, omp_class_names[timers[i].class]);
		rawdata_append_number(times, timers[i].total);
	}
	for (size_t i = 0; i < totals->counters.rows.count; i++) {
		rawdata_append_text(rawdata_open_column(document, DETAIL_OMP_COUNTERS_NAME), counters[i].name);
		rawdata_append_number(rawdata_open_column(document, DETAIL_OMP_COUNTERS_COUNT),
		                      round(counters[i].total));
	}
	for (size_t i = 0; i < totals->warnings.strings.count; i++)
		rawdata_warn(document, "%s", totals->warnings.strings.items[i]);
}

static void set_shape(struct rawdata *document, const struct totals *totals, size_t ranks)
{
	const struct mode mode = { MODE_DETAILED, 1U << RUNTIME_OPENMP | (ranks > 1 ? 1U << RUNTIME_MPI : 0) };

	rawdata_set_shape(
		document, RUN_SCOPE_ALL, mode_format(mode).text,
		(struct run_size){ (uint32_t)totals->threads, (uint32_t)ranks, (uint32_t)totals->max_threads });
	if (ranks == 1)
		return;
	rawdata_set_text(document, RAWDATA_REPLAY, "OpenMP statistics have no messages to replay");
	rawdata_warn(document, "the OpenMP runtime does not see MPI, so time in MPI counts as useful");
}

int omp_write_rawdata(struct rawdata *document, const struct omp_report *reports, size_t count, double hertz,
                      struct error *error)
{
	struct totals totals = { document, .has_threads = true };
	bool in_ticks = false;

	for (size_t i = 0; i < count; i++) {
		if (reports[i].layout == OMP_LAYOUT_A)
			return FAIL(error,
			            "%s: is from LLVM 3.8 or earlier, whose timers overlap, so useful time is unknown; "
			            "omp-summary lists its tables",
			            reports[i].name);
		totals.has_threads &= reports[i].threads.count > 0;
		in_ticks |= isnan(hertz) && isnan(reports[i].hertz);
	}
	if (in_ticks)
		rawdata_set_text(document, RAWDATA_TIME_UNIT, "ticks");
	for (size_t i = 0; i < count; i++)
		add_report(&totals, &reports[i], i, in_ticks ? 1000 : 1e9 / (isnan(hertz) ? reports[i].hertz : hertz));
	set_shape(document, &totals, count);
	set_quantities(document, &totals);
	set_details(document, &totals);
	free(totals.timers.rows.items);
	free(totals.counters.rows.items);
	string_table_free(&totals.warnings);
	return 0;
}
