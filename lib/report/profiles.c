/* Time by part of the code: by MPI routine, by function from HPCToolkit, and by timer of the OpenMP runtime. */
#include "ompstats/timers.h"
#include "report/report.h"

#include <math.h>
#include <string.h>

constexpr size_t MAX_ROUTINES = 10;

static int compare_time_descending(const void *first, const void *second)
{
	const struct detail_routine *a = first, *b = second;
	const double a_time = fmax(a->time, 0), b_time = fmax(b->time, 0);

	return a_time != b_time ? (a_time < b_time) - (a_time > b_time)
	                        : strcmp(a->name ? a->name : "", b->name ? b->name : "");
}

static void write_routine(const struct run *run, const struct detail_routine *routine, double total,
                          bool has_wait_times, FILE *out)
{
	const double ranks = run->used.tasks ? run->used.tasks : run->used.processes;

	html_write_number_cell(out, routine->count, 0);
	html_write_time_cell(out, routine->time / ranks, run->time_unit);
	html_write_number_cell(out, 100 * routine->time / ranks / run->raw[RAW_RUNTIME], 2);
	html_write_bar_cell(out, 100 * routine->time / total);
	if (has_wait_times) {
		html_write_time_cell(out, routine->wait / ranks, run->time_unit);
		html_write_time_cell(out, routine->transfer / ranks, run->time_unit);
	}
	fputc('\n', out);
}

static int write_routines(struct report *, const struct report_panel *panel, struct error *)
{
	struct detail_routine *routines = panel->detail->routines.items, others = {};
	const size_t count = panel->detail->routines.count,
		     listed_count = count > MAX_ROUTINES + 1 ? MAX_ROUTINES : count;
	FILE *out = panel->out;
	bool has_wait_times = false;
	double total = 0;

	if (count)
		qsort(routines, count, sizeof *routines, compare_time_descending);
	for (size_t i = 0; i < count; i++) {
		has_wait_times |= isfinite(routines[i].wait);
		total += routines[i].time;
	}
	html_begin_table(out, "<",
	                 STRING_ARRAY("Routine", "Calls of all ranks", "Time", "Percent of the run", "Share of MPI",
	                              has_wait_times ? "Waiting" : nullptr, "Transfer"));
	for (size_t i = 0; i < listed_count; i++) {
		html_begin_row(out, routines[i].name ? routines[i].name : "");
		write_routine(panel->run, &routines[i], total, has_wait_times, out);
	}
	for (size_t i = listed_count; i < count; i++) {
		others.count += routines[i].count;
		others.time += routines[i].time;
		others.wait += routines[i].wait;
		others.transfer += routines[i].transfer;
	}
	if (listed_count < count) {
		markup_printf(out, "<tr><td class=\"text muted\">%zu others</td>", count - listed_count);
		write_routine(panel->run, &others, total, has_wait_times, out);
	}
	html_end_table(out);
	return 0;
}

const struct report_panels report_mpi_panels = {
	DETAIL_ROUTINES_NAME,
	"Times are those of the average rank. Where the run was replayed, waiting is the part that "
	"an ideal network would keep, and transfer is the part that it would save.",
	write_routines,
};

static size_t count_rows(const struct run *run, enum rawdata_column column)
{
	return rawdata_get_column(run_get_document(run), column).count;
}

static double get_number(const struct run *run, enum rawdata_column column, size_t row)
{
	return rawdata_get_number_cell(rawdata_get_column(run_get_document(run), column), row);
}

static const char *get_text(const struct run *run, enum rawdata_column column, size_t row)
{
	const char *text = rawdata_get_text_cell(rawdata_get_column(run_get_document(run), column), row);

	return text ? text : "";
}

static void write_time(FILE *out, const struct run *run, double time, double total_time)
{
	html_write_time_cell(out, time / run->used.processes, run->time_unit);
	html_write_bar_cell(out, 100 * time / total_time);
}

static void write_classes(FILE *out, const struct run *run, double total_time)
{
	static const struct {
		enum rawdata_column column;
		const char *label;
	} classes[] = { { DETAIL_THREADS_USEFUL, "Useful" },
		        { DETAIL_THREADS_MPI, "MPI" },
		        { DETAIL_THREADS_OMP, "OpenMP runtime" } };

	double unsampled_time = total_time;

	html_begin_table(out, "<", STRING_ARRAY("Kind of time", "Time", "Percent of the run"));
	for (size_t i = 0; i < COUNT_OF(classes); i++) {
		double time = 0;

		for (size_t row = 0; row < count_rows(run, DETAIL_THREADS_ID); row++)
			time += get_number(run, classes[i].column, row);
		html_begin_row(out, classes[i].label);
		write_time(out, run, time, total_time);
		unsampled_time -= time;
	}
	html_begin_row(out, "Not sampled: sleeping, or not started");
	write_time(out, run, unsampled_time < total_time * 1e-9 ? 0 : unsampled_time, total_time);
	html_end_table(out);
}

static int write_functions(struct report *, const struct report_panel *panel, struct error *)
{
	const struct run *run = panel->run;
	const double total_time = run->raw[RAW_RUNTIME] * run->used.processes;
	FILE *out = panel->out;

	write_classes(out, run, total_time);
	html_begin_table(out, "<<",
	                 STRING_ARRAY("Function", "Module", "Exclusive time", "Percent of the run", "Inclusive time"));
	for (size_t row = 0; row < count_rows(run, DETAIL_FUNCTIONS_NAME); row++) {
		html_begin_row(out, get_text(run, DETAIL_FUNCTIONS_NAME, row));
		html_write_text_cell(out, get_text(run, DETAIL_FUNCTIONS_MODULE, row));
		write_time(out, run, get_number(run, DETAIL_FUNCTIONS_SELF, row), total_time);
		html_write_time_cell(out, get_number(run, DETAIL_FUNCTIONS_INCLUSIVE, row) / run->used.processes,
		                     run->time_unit);
	}
	html_end_table(out);
	return 0;
}

const struct report_panels report_functions_panels = {
	DETAIL_FUNCTIONS_NAME,
	"Times are those of the average worker thread, estimated from HPCToolkit's samples. "
	"The functions are those with the most exclusive time; hpct-tree shows all, and their callers.",
	write_functions,
};

static double sum_class_time(const struct run *run, enum omp_class class)
{
	double time = 0;

	for (size_t row = 0; row < count_rows(run, DETAIL_OMP_TIMERS_NAME); row++)
		if (strcmp(get_text(run, DETAIL_OMP_TIMERS_CLASS, row), omp_class_names[class]) == 0)
			time += get_number(run, DETAIL_OMP_TIMERS_TIME, row);
	return time;
}

static void write_counters(FILE *out, const struct run *run)
{
	if (!count_rows(run, DETAIL_OMP_COUNTERS_NAME))
		return;
	html_begin_table(out, "<", STRING_ARRAY("Counter", "Count over all threads"));
	for (size_t row = 0; row < count_rows(run, DETAIL_OMP_COUNTERS_NAME); row++) {
		html_begin_row(out, get_text(run, DETAIL_OMP_COUNTERS_NAME, row));
		html_write_number_cell(out, get_number(run, DETAIL_OMP_COUNTERS_COUNT, row), 0);
	}
	html_end_table(out);
}

static int write_timers(struct report *, const struct report_panel *panel, struct error *)
{
	static const char *const labels[OMP_PART_COUNT] = { "Computing", "Waiting", "Overhead" };
	const struct run *run = panel->run;
	const double lifetime = sum_class_time(run, OMP_LIFE);
	FILE *out = panel->out;

	html_begin_table(out, "<<", STRING_ARRAY("Kind of time", "Timer", "Time", "Percent of lifetime"));
	for (enum omp_class class = 0; class < OMP_PART_COUNT; ++class) {
		markup_printf(out, "\n<tr><td class=\"text\"><b>%s</b></td><td></td>", labels[class]);
		write_time(out, run, sum_class_time(run, class), lifetime);
		for (size_t row = 0; row < count_rows(run, DETAIL_OMP_TIMERS_NAME); row++) {
			if (strcmp(get_text(run, DETAIL_OMP_TIMERS_CLASS, row), omp_class_names[class]) != 0)
				continue;
			html_begin_row(out, "");
			html_write_text_cell(out, get_text(run, DETAIL_OMP_TIMERS_NAME, row));
			write_time(out, run, get_number(run, DETAIL_OMP_TIMERS_TIME, row), lifetime);
		}
	}
	html_end_table(out);
	write_counters(out, run);
	return 0;
}

const struct report_panels report_timers_panels = {
	DETAIL_OMP_TIMERS_NAME,
	"Times are those of the average thread, by the OpenMP runtime's own timers. A worker's "
	"lifetime starts when it is created, so computing has a larger share here than parallel "
	"efficiency gives it.",
	write_timers,
};
