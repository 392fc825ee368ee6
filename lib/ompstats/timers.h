/* Classifies the timers of OpenMP statistics, and derives times and rates from them. */
#pragma once

#include "base/string_table.h"
#include "ompstats/parser.h"

extern const char *const omp_class_names[OMP_CLASS_COUNT];

/* Returns a timer row with this `name` and its class in layouts B and C. */
struct omp_row omp_classify_timer(const char *name);

/* Returns nullptr if `section` has no such row. */
struct omp_row *omp_find_row(const struct omp_section *section, const char *name);

/* The total of that row, or 0. */
double omp_get_total(const struct omp_section *section, const char *name);

/* The sum of the totals of a class. */
double omp_sum_class(const struct omp_section *section, enum omp_class class);

struct omp_rows {
	struct omp_row *items;
	size_t count;
	double total;
};

#define OMP_CLASS_BIT(class) (1U << (class))
constexpr uint32_t OMP_NON_COMPUTE = OMP_CLASS_BIT(OMP_WAIT) | OMP_CLASS_BIT(OMP_OVERHEAD);

/* The aggregate's rows that have a positive total and a class in the mask `classes`, largest first. */
struct omp_rows omp_select_rows(const struct omp_report *report, uint32_t classes);
void omp_rows_free(struct omp_rows *rows);

/* The rest is for layouts B and C. */

#define OMP_LIFE_ROW "OMP_worker_thread_life"

/* The compute time of `section`, limited to its lifetime, which rounded values could exceed. */
double omp_get_useful_ticks(const struct omp_section *section);

/* `ticks` as a percentage of the summed thread lifetimes of `section`; not finite if that sum is 0. */
double omp_get_life_percent(const struct omp_section *section, double ticks);

/* Events per 10^9 ticks of the mean thread lifetime. */
double omp_get_rate_per_gigatick(const struct omp_report *report, const struct omp_row *counter);

/* Adds a warning for each reason that makes the report's compute time unreliable. */
void omp_add_warnings(const struct omp_report *report, struct string_table *warnings);

/* Whether thread 0's share of the parallel regions is in OMP_serial, as with programs compiled by GCC. */
bool omp_is_serial_inflated(const struct omp_report *report);
