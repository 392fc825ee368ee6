#include "ompstats/timers.h"

#include "base/text.h"

#include <math.h>

const char *const omp_class_names[OMP_CLASS_COUNT] = { "compute", "wait",        "overhead", "life",
	                                               "total",   "overlapping", "value",    "counter" };

/* A task timer is named after where the task was scheduled, but measures its execution. */
static const char *const *const timers[OMP_LIFE + 1] = {
	[OMP_COMPUTE] = STRING_ARRAY("OMP_serial", "OMP_parallel", "OMP_teams", "OMP_loop_static", "OMP_loop_dynamic",
	                             "OMP_distribute", "OMP_sections", "OMP_critical", "OMP_single", "OMP_master",
	                             "OMP_masked", "OMP_task_immediate", "OMP_task_taskwait", "OMP_task_taskyield",
	                             "OMP_task_taskgroup", "OMP_task_join_bar", "OMP_task_plain_bar"),
	[OMP_WAIT] = STRING_ARRAY("OMP_plain_barrier", "OMP_join_barrier", "OMP_fork_barrier", "OMP_fork_join_barrier",
	                          "OMP_idle", "OMP_critical_wait"),
	[OMP_OVERHEAD] =
		STRING_ARRAY("OMP_parallel_overhead", "OMP_teams_overhead", "OMP_sections_overhead",
	                     "OMP_loop_static_scheduling", "OMP_loop_dynamic_scheduling", "OMP_distribute_scheduling",
	                     "OMP_taskloop_scheduling", "FOR_static_scheduling", "FOR_dynamic_scheduling"),
	[OMP_LIFE] = STRING_ARRAY(OMP_LIFE_ROW),
};

static bool is_value_row(const char *name)
{
	return text_ends_with(name, "_iterations") || text_ends_with(name, "_args") ||
	       text_ends_with(name, "_numthreads") || strstr(name, "FOR_static_steal_");
}

struct omp_row omp_classify_timer(const char *name)
{
	if (is_value_row(name) || text_starts_with(name, "Total_"))
		return (struct omp_row){ name, is_value_row(name) ? OMP_VALUE : OMP_TOTAL };
	for (enum omp_class class = 0; class < COUNT_OF(timers); ++class)
		for (const char *const *known = timers[class]; *known; known++)
			if (strcmp(*known, name) == 0)
				return (struct omp_row){ name, class };
	return (struct omp_row){ name, OMP_OVERHEAD, .is_unknown = true };
}

struct omp_row *omp_find_row(const struct omp_section *section, const char *name)
{
	for (size_t i = 0; i < section->rows.count; i++)
		if (strcmp(section->rows.items[i].name, name) == 0)
			return &section->rows.items[i];
	return nullptr;
}

double omp_get_total(const struct omp_section *section, const char *name)
{
	const struct omp_row *row = omp_find_row(section, name);

	return row ? row->total : 0;
}

double omp_sum_class(const struct omp_section *section, enum omp_class class)
{
	double sum = 0;

	for (size_t i = 0; i < section->rows.count; i++)
		sum += section->rows.items[i].class == class ? section->rows.items[i].total : 0;
	return sum;
}

static int compare_totals(const void *first, const void *second)
{
	const struct omp_row *a = first, *b = second;

	return a->total != b->total ? (a->total > b->total ? -1 : 1) : strcmp(a->name, b->name);
}

struct omp_rows omp_select_rows(const struct omp_report *report, uint32_t classes)
{
	const struct omp_section *all = &report->aggregate;
	struct omp_rows rows = { memory_alloc(all->rows.count, sizeof *rows.items) };

	for (size_t i = 0; i < all->rows.count; i++)
		if (classes & OMP_CLASS_BIT(all->rows.items[i].class) && all->rows.items[i].total > 0)
			rows.items[rows.count++] = all->rows.items[i];
	qsort(rows.items, rows.count, sizeof *rows.items, compare_totals);
	for (size_t i = 0; i < rows.count; i++)
		rows.total += rows.items[i].total;
	return rows;
}

void omp_rows_free(struct omp_rows *rows)
{
	free(rows->items);
}

double omp_get_useful_ticks(const struct omp_section *section)
{
	return fmin(omp_sum_class(section, OMP_COMPUTE), omp_get_total(section, OMP_LIFE_ROW));
}

double omp_get_life_percent(const struct omp_section *section, double ticks)
{
	return 100 * ticks / omp_get_total(section, OMP_LIFE_ROW);
}

double omp_get_rate_per_gigatick(const struct omp_report *report, const struct omp_row *counter)
{
	return counter->total / (omp_find_row(&report->aggregate, OMP_LIFE_ROW)->mean / 1e9);
}

/* True if only worker threads have time in OMP_parallel. */
bool omp_is_serial_inflated(const struct omp_report *report)
{
	const struct omp_row *totals = omp_find_row(&report->aggregate, "Total_OMP_parallel");

	if (omp_get_total(&report->aggregate, "OMP_parallel") == 0)
		return false;
	return report->threads.count ? omp_get_total(report->threads.items, "OMP_parallel") == 0
	                             : totals && totals->min == 0;
}

static void add_warning(struct string_table *warnings, const char *text)
{
	string_table_add(warnings, string_view_from(text));
}

void omp_add_warnings(const struct omp_report *report, struct string_table *warnings)
{
	const struct omp_section *all = &report->aggregate;
	VECTOR(const char *) unknown = {};

	for (size_t i = 0; i < all->rows.count; i++)
		if (all->rows.items[i].is_unknown)
			VECTOR_PUSH(&unknown, all->rows.items[i].name);
	if (unknown.count) {
		AUTO_FREE char *list = text_format_list(unknown.items, unknown.count);
		AUTO_FREE char *text = text_format("unknown timers are counted as overhead: %s", list);

		add_warning(warnings, text);
	}
	free(unknown.items);
	if (omp_get_total(all, "OMP_set_lock") > 0)
		add_warning(warnings, "the program calls omp_set_lock, and the runtime counts waiting for a lock as "
		                      "compute time, so useful time may be far too high");
	if (omp_get_total(all, "OMP_CRITICAL") > 0 && omp_get_total(all, "OMP_critical_wait") == 0 &&
	    report->layout == OMP_LAYOUT_B)
		add_warning(warnings, "this runtime counts waiting for a critical section as compute time, so useful "
		                      "time may be too high");
	if (omp_is_serial_inflated(report))
		add_warning(warnings, "thread 0's share of the parallel regions is counted as OMP_serial, as with GCC, "
		                      "so the serial part is unknown");
}
