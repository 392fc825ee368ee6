#include "print/omp_summary.h"

#include "base/text.h"

#include <math.h>

struct short_number {
	char text[32];
};

/* Formats three significant digits, the minimum precision of a report: "4.28 G". */
static struct short_number format_short(double value)
{
	static const char prefixes[] = " kMGTPEZY";
	struct short_number result;
	size_t prefix = 0;

	for (; value >= 999.5 && prefixes[prefix + 1]; prefix++)
		value /= 1000;
	if (!prefix)
		snprintf(result.text, sizeof result.text, "%.3g", value);
	else
		snprintf(result.text, sizeof result.text, "%.*f %c", (value < 9.995) + (value < 99.95), value,
		         prefixes[prefix]);
	return result;
}

static void write_group(const struct omp_report *report, const char *title, uint32_t classes, FILE *out)
{
	[[gnu::cleanup(omp_rows_free)]] struct omp_rows rows = omp_select_rows(report, classes);

	fprintf(out, "%-36s %7.2f%% %9s\n", title, omp_get_life_percent(&report->aggregate, rows.total),
	        format_short(rows.total).text);
	for (const struct omp_row *row = rows.items; row < rows.items + rows.count; row++)
		fprintf(out, "  %-34s %7.2f%% %9s%s%s\n", row->name,
		        omp_get_life_percent(&report->aggregate, row->total), format_short(row->total).text,
		        row->class == OMP_COMPUTE ? "" : "  ",
		        row->class == OMP_COMPUTE ? "" : omp_class_names[row->class]);
}

static void write_breakdown(const struct omp_report *report, FILE *out)
{
	[[gnu::cleanup(omp_rows_free)]] struct omp_rows counters = omp_select_rows(report, OMP_CLASS_BIT(OMP_COUNTER));

	fprintf(out, "%-36s %8s %9s\n", "Timer", "Of life", "Ticks");
	write_group(report, "Compute", OMP_CLASS_BIT(OMP_COMPUTE), out);
	write_group(report, "Non-compute", OMP_NON_COMPUTE, out);
	if (counters.count)
		fprintf(out, "\n%-36s %8s  %s\n", "Counter", "Count", "Per gigatick");
	for (const struct omp_row *row = counters.items; row < counters.items + counters.count; row++)
		fprintf(out, "  %-34s %8.0f  %12.2f\n", row->name, row->total, omp_get_rate_per_gigatick(report, row));
	if (report->threads.count)
		fprintf(out, "\n%6s %6s %9s %9s %9s %9s\n", "Thread", "Id", "Life", "Compute", "Wait", "Overhead");
	for (size_t i = 0; i < report->threads.count; i++) {
		const struct omp_section *thread = &report->threads.items[i];
		const double life = omp_get_total(thread, OMP_LIFE_ROW);

		fprintf(out, "%6zu %6u %9s", i, thread->id, format_short(life).text);
		for (enum omp_class class = 0; class < OMP_PART_COUNT; ++class)
			if (life > 0)
				fprintf(out, " %8.2f%%", omp_get_life_percent(thread, omp_sum_class(thread, class)));
			else
				fprintf(out, " %9s", "n/a");
		fputc('\n', out);
	}
}

static void write_tables(const struct omp_report *report, FILE *out)
{
	fprintf(out, "%-28s %9s %9s %9s %9s %9s %9s\n", "Timer (ticks) or counter", "Count", "Min", "Mean", "Max",
	        "Total", "SD");
	for (size_t i = 0; i < report->aggregate.rows.count; i++) {
		const struct omp_row *row = &report->aggregate.rows.items[i];

		fprintf(out, "%-28s %9s %9s %9s %9s %9s %9s\n", row->name, format_short(row->count).text,
		        format_short(row->min).text, format_short(row->mean).text, format_short(row->max).text,
		        format_short(row->total).text, format_short(row->deviation).text);
	}
}

static void write_text_report(const struct omp_report *report, FILE *out)
{
	const struct omp_row *life = omp_find_row(&report->aggregate, OMP_LIFE_ROW);
	AUTO_FREE char *name = text_make_printable(report->name);

	if (report->layout == OMP_LAYOUT_A) {
		fprintf(out, "%s: from LLVM 3.8 or earlier, whose timers overlap, so there is no breakdown\n\n", name);
		write_tables(report, out);
	} else {
		fprintf(out, "%s: %.0f thread%s, longest lifetime %.3g gigaticks\n\n", name, life->count,
		        life->count == 1 ? "" : "s", life->max / 1e9);
		write_breakdown(report, out);
	}
}

static void write_line(struct listing *listing, const struct omp_report *report, const struct omp_section *section,
                       const struct omp_row *row)
{
	const bool is_all = section == &report->aggregate, has_life = report->layout != OMP_LAYOUT_A;
	const double percent = row->class < OMP_PART_COUNT ? omp_get_life_percent(section, row->total) : NAN;
	const struct listing_cell cells[] = {
		LISTING_TEXT(report->name),
		{ (const char[]){ (char)('A' + report->layout), '\0' } },
		LISTING_NUMBER(is_all ? NAN : (double)(section - report->threads.items)),
		LISTING_NUMBER(is_all ? NAN : (double)section->id),
		LISTING_TEXT(row->name),
		LISTING_TEXT(omp_class_names[row->class]),
		LISTING_NUMBER(row->count),
		LISTING_NUMBER(row->min),
		LISTING_NUMBER(row->mean),
		LISTING_NUMBER(row->max),
		LISTING_NUMBER(row->total),
		LISTING_NUMBER(row->deviation),
		LISTING_NUMBER(percent),
		LISTING_NUMBER(is_all && has_life && row->class == OMP_COUNTER ? omp_get_rate_per_gigatick(report, row)
		                                                               : NAN),
	};

	listing_write_row(listing, cells);
}

static void write_listing(const struct omp_report *reports, size_t count, enum listing_format format, FILE *out)
{
	static const struct listing_column columns[] = {
		{ "report" }, { "layout" }, { "thread" },  { "runtime_id" },   { "name" },
		{ "class" },  { "count" },  { "min" },     { "mean" },         { "max" },
		{ "total" },  { "sd" },     { "percent" }, { "per_gigatick" },
	};
	struct listing listing = listing_begin(out, format, columns, COUNT_OF(columns));

	for (const struct omp_report *report = reports; report < reports + count; report++) {
		for (size_t index = 0; index <= report->threads.count; index++) {
			const struct omp_section *section =
				index ? &report->threads.items[index - 1] : &report->aggregate;

			for (size_t i = 0; i < section->rows.count; i++)
				write_line(&listing, report, section, &section->rows.items[i]);
		}
	}
	listing_end(&listing);
}

void omp_write_summary(const struct omp_report *reports, size_t count, enum listing_format format, FILE *out)
{
	if (format != LISTING_TABLE)
		write_listing(reports, count, format, out);
	for (size_t i = 0; i < count && format == LISTING_TABLE; i++) {
		fputs(i ? "\n" : "", out);
		write_text_report(&reports[i], out);
	}
}
