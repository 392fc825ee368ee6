/* The index page: the series, their curves, and the factors that changed the runtime between comparable runs. */
#include "io/path.h"
#include "metrics/change.h"
#include "plot/curves.h"
#include "report/series.h"

#include <math.h>
#include <string.h>

constexpr size_t MAX_CURVES = 8;                 /* the number of line styles in the theme */
constexpr double MIN_SIGNIFICANT_CHANGE = 0.005; /* as a fraction of the runtime */
constexpr size_t MAX_LISTED_MISMATCHES = 20;

struct index {
	const struct series *all;
	size_t count;
	struct page page;
};

static void write_card(const struct series *series, const char *output_directory, FILE *out)
{
	AUTO_FREE char *relative_path =
		series->has_report ? path_make_relative(output_directory, series->directory) : nullptr;
	AUTO_FREE char *cause = series->failure ? text_make_printable(series->failure) : nullptr;

	if (series->has_report) {
		fputs("<li><h3><a href=\"./", out);
		markup_write_url(out, relative_path, strlen(relative_path));
		markup_printf(out, REPORT_NAME "\">%s</a>", series->title);
	} else {
		markup_printf(out, "<li><h3>%s <span class=\"tag critical\">No report</span>", series->title);
	}
	if (cause && series->has_report)
		fputs(" <span class=\"tag critical\">Outdated</span>", out);
	if (series->failure_count > 0)
		markup_printf(out, " <span class=\"tag critical\">%.0f failed</span>", series->failure_count);
	if (series->warning_count > 0)
		markup_printf(out, " <span class=\"tag warning\">%.0f warning%s</span>", series->warning_count,
		              series->warning_count > 1 ? "s" : "");
	fputs("</h3>", out);
	if (cause)
		markup_printf(out, "<p>Failed: %s.</p>", cause);
	if (series->has_report)
		markup_printf(out, "<p class=\"note\">%s</p><p>%s</p>", series->summary, series->first_finding);
	fputs("</li>\n", out);
}

/* A point for each number of processes that some series has, in ascending order. */
static void add_points(struct curves *curves, const struct index *index)
{
	for (double previous = 0;;) {
		double next = INFINITY;

		for (const struct series *series = index->all; series < index->all + index->count; series++)
			for (size_t i = 0; i < series->runs.count; i++)
				if (series->runs.items[i].process_count > previous)
					next = fmin(next, series->runs.items[i].process_count);
		if (isinf(next))
			return;
		VECTOR_PUSH(&curves->points, (struct curve_point){ next, "" });
		previous = next;
	}
}

/* Uses the fastest of several runs of one size. Returns whether the curve has a value. */
static bool add_curve(struct curves *curves, const struct series *series, enum metric_id id)
{
	double *values = curves_add(curves, series->title, false);
	bool has_value = false;

	for (size_t point = 0; point < curves->points.count; point++) {
		double min_time = values[point] = NAN;

		for (size_t i = 0; i < series->runs.count; i++) {
			const struct series_run *run = &series->runs.items[i];

			if (run->process_count != curves->points.items[point].processes ||
			    run->values[METRIC_ELAPSED_TIME] >= min_time ||
			    (metrics[id].unit == UNIT_SECONDS &&
			     strcmp(run->attributes[ATTRIBUTE_TIME_UNIT], RUN_DEFAULT_TIME_UNIT) != 0))
				continue;
			min_time = run->values[METRIC_ELAPSED_TIME];
			values[point] = run->values[id];
			has_value |= isfinite(values[point]);
		}
	}
	return has_value;
}

static int write_chart(struct index *index, const struct curves *chart, enum metric_id id, const char *remark,
                       struct error *error)
{
	[[gnu::cleanup(curves_free)]] struct curves curves = *chart;
	AUTO_FREE char *caption =
		text_format("%s%s", remark, index->count > MAX_CURVES ? " The first eight series only." : "");
	bool has_value = false;

	curves.joins_gaps = true;
	add_points(&curves, index);
	for (size_t i = 0; i < index->count && curves.points.count > 1 && curves.curves.count < MAX_CURVES; i++)
		if (index->all[i].runs.count)
			has_value |= add_curve(&curves, &index->all[i], id);
	if (!has_value)
		return 0;
	page_add_image(&index->page, curves.name, caption);
	return curves_plot(&curves, index->page.plots, error);
}

static const char *const attribute_labels[ATTRIBUTE_COUNT] = {
	[ATTRIBUTE_SCOPE] = "scope",
	[ATTRIBUTE_REGION] = "region",
	[ATTRIBUTE_TIME_UNIT] = "unit of time",
	[ATTRIBUTE_FROM_EVENTS] = "number of --from events",
	[ATTRIBUTE_TO_EVENTS] = "number of --to events",
	[ATTRIBUTE_TRACE_MODE] = "trace mode",
};

struct match {
	const struct series_run *before, *after;
	const char *time_unit;
	struct change change;
};

struct series_pair {
	const struct series *before, *after;
	VECTOR(struct match) matches;
	FILE *out;
};

/* 0 if the runs are comparable. The size counts more than all attributes together. */
static size_t measure_distance(const struct series_run *a, const struct series_run *b)
{
	size_t distance = a->process_count == b->process_count ? 0 : ATTRIBUTE_COUNT;

	for (size_t i = 0; i < ATTRIBUTE_TRACE_MODE; i++)
		distance += strcmp(a->attributes[i], b->attributes[i]) != 0;
	return distance;
}

/* Returns the only run of `series` that is comparable with `run`, or nullptr. If `label` is set, it must have it. */
static const struct series_run *find_comparable_run(const struct series *series, const struct series_run *run,
                                                    const char *label)
{
	const struct series_run *found = nullptr;

	for (size_t i = 0; i < series->runs.count; i++) {
		const struct series_run *candidate = &series->runs.items[i];

		if ((label && strcmp(label, candidate->label) != 0) || measure_distance(run, candidate))
			continue;
		if (found)
			return nullptr;
		found = candidate;
	}
	return found;
}

/* `time` is in seconds, or in millions of another unit. */
static struct units_text format_time(double time, const struct match *match)
{
	return run_format_time_in(match->time_unit, time * 1e6);
}

static void write_times(double before, double after, const struct match *match, FILE *out)
{
	html_write_time_cell(out, before * 1e6, match->time_unit);
	html_write_time_cell(out, after * 1e6, match->time_unit);
}

static const char *get_effect_class(double effect, const struct change *change)
{
	return fabs(effect) < MIN_SIGNIFICANT_CHANGE * change->before ? "muted" : effect < 0 ? "better" : "worse";
}

/* A bar that starts in the middle and extends to the left for time saved. An effect of `scale` fills one side. */
static void write_effect(double effect, double scale, const struct match *match, FILE *out)
{
	const bool is_none = fabs(effect) < 1e-6 * match->change.before;
	const double width = is_none ? 0 : 50 * fabs(effect) / scale;
	const char *sign = effect < 0 ? "\u2212" : "+";

	markup_printf(out, "<td class=\"bar signed %s\">%s%s", get_effect_class(effect, &match->change),
	              is_none ? "" : sign, is_none ? "none" : format_time(fabs(effect), match).text);
	fprintf(out, "<span><i style=\"width:%.1f%%;margin-left:%.1f%%\"></i></span></td>", width,
	        effect < 0 ? 50 - width : 50);
}

static void write_summary(const struct series *after, const struct match *match, FILE *out)
{
	const struct change change = match->change;
	const double difference = change.after - change.before;
	const struct change_factor *main_factor = &change.factors[change.main_index];
	AUTO_FREE char *labels = text_format("%s \u2192 %s", match->before->label, match->after->label);

	html_begin_row(out, strcmp(match->before->label, match->after->label) == 0 ? match->after->label : labels);
	write_times(change.before, change.after, match, out);
	if (isfinite(difference))
		markup_printf(out, "<td class=\"%s\">%s%.1f%%</td>", get_effect_class(difference, &change),
		              difference < 0 ? "\u2212" : "+", 100 * fabs(difference) / change.before);
	else
		html_write_number_cell(out, NAN, 0);
	if (change.count == 0)
		fputs("<td class=\"text long muted\">not available without runtime and parallel efficiency</td>", out);
	else if (fabs(main_factor->effect) < MIN_SIGNIFICANT_CHANGE * change.before)
		fputs("<td class=\"text muted\">no significant change</td>", out);
	else if (main_factor->metric == METRIC_NONE)
		markup_printf(out, "<td class=\"text long\"><b>Computation</b>, from %s to %s a thread</td>",
		              format_time(main_factor->before, match).text,
		              format_time(main_factor->after, match).text);
	else
		markup_printf(out, "<td class=\"text long\"><b>%s</b>, from %.1f%% to %.1f%%</td>",
		              after->metric_labels[main_factor->metric], main_factor->before, main_factor->after);
	fputc('\n', out);
}

static void write_factors(const struct series_pair *pair, const struct match *match)
{
	const struct change *change = &match->change;
	FILE *out = pair->out;
	double scale = fabs(change->after - change->before);

	for (size_t i = 0; i < change->count; i++)
		scale = fmax(scale, fabs(change->factors[i].effect));
	html_begin_table(out, "<",
	                 STRING_ARRAY("Factor", pair->before->title, pair->after->title, "Effect on the runtime"));
	for (size_t i = 0; i < change->count; i++) {
		const struct change_factor *factor = &change->factors[i];
		const bool is_main_factor =
			i == change->main_index && fabs(factor->effect) >= MIN_SIGNIFICANT_CHANGE * change->before;

		markup_printf(out, "<tr class=\"%s\"><td class=\"text\" style=\"padding-left:%.1frem\">%s</td>",
		              is_main_factor ? "moved" : "", 1.1 * factor->depth,
		              factor->metric == METRIC_NONE ? "Computation (useful time of the average thread)"
		                                            : pair->after->metric_labels[factor->metric]);
		if (factor->metric == METRIC_NONE) {
			write_times(factor->before, factor->after, match, out);
		} else {
			html_write_heat_cell(out, factor->before);
			html_write_heat_cell(out, factor->after);
		}
		write_effect(factor->effect, scale, match, out);
		fputc('\n', out);
	}
	fputs("<tr class=\"total\"><td class=\"text\">Elapsed time</td>", out);
	write_times(change->before, change->after, match, out);
	write_effect(change->after - change->before, scale, match, out);
	html_end_table(out);
}

static void write_panels(const struct series_pair *pair, struct page *page)
{
	page_begin_tabs(page,
	                "The change in runtime, attributed to the factors. The effects of the indented rows add up "
	                "to that of the row above them.",
	                pair->matches.count);
	for (size_t i = 0; i < pair->matches.count; i++) {
		if (!page_begin_tab(page, pair->matches.items[i].after->label))
			continue;
		if (pair->matches.items[i].change.count)
			write_factors(pair, &pair->matches.items[i]);
		else
			fputs("<p class=\"note\">Not available without runtime and parallel efficiency.</p>\n",
			      pair->out);
		page_end_tab(page);
	}
	page_end_tabs(page);
}

static void add_difference(struct string_list *differences, enum series_attribute attribute,
                           const struct series *series, const struct series_run *run, const struct series *other,
                           const struct series_run *other_run)
{
	const char *value = run->attributes[attribute], *other_value = other_run->attributes[attribute];

	if (strcmp(value, other_value) != 0)
		string_list_add(differences, "the %s is %s in series %s, but %s in series %s",
		                attribute_labels[attribute], *value ? value : "not set", series->title,
		                *other_value ? other_value : "not set", other->title);
}

/* Returns a new string: why `other` has no run to compare with `run` of `series`. */
static char *explain_unmatched_run(const struct series *series, const struct series_run *run,
                                   const struct series *other)
{
	const struct series_run *nearest = other->runs.items;
	[[gnu::cleanup(string_list_free)]] struct string_list differences = {};

	for (size_t i = 1; i < other->runs.count; i++)
		if (measure_distance(run, &other->runs.items[i]) < measure_distance(run, nearest))
			nearest = &other->runs.items[i];
	if (run->process_count != nearest->process_count)
		string_list_add(&differences, "%s has no run whose number of processes is %.0f", other->title,
		                run->process_count);
	for (enum series_attribute attribute = 0; attribute < ATTRIBUTE_TRACE_MODE; attribute++)
		add_difference(&differences, attribute, series, run, other, nearest);
	if (!differences.count && (run->has_variable_work || nearest->has_variable_work))
		string_list_add(&differences,
		                "the window %s holds different work in each run; bound it by events instead",
		                run->attributes[ATTRIBUTE_SCOPE]);
	if (!differences.count)
		string_list_add(&differences, "several runs have this size; give the two to compare the same label");
	return string_list_join(&differences, "; ");
}

/* Names the efficiencies in the table of `series` that `run` has and the model of `other_run` does not. */
static void add_exclusive_metrics(struct string_list *differences, const struct series *series,
                                  const struct series_run *run, const struct series_run *other_run)
{
	const char *names[METRIC_END];
	size_t count = 0;

	for (enum metric_id id = METRIC_FIRST; id < METRIC_END; id++)
		if (metric_is_percent(id) && !metrics[id].is_relative && *series->metric_labels[id] &&
		    run->has_metric[id] && !other_run->has_metric[id])
			names[count++] = series->metric_labels[id];
	if (!count)
		return;
	AUTO_FREE char *list = text_format_list(names, count);

	string_list_add(differences, "only the model of %s has %s", series->title, list);
}

/* Returns a new string: how the trace modes or metric models of the two runs differ. nullptr if they agree. */
static char *explain_model_mismatch(const struct series_pair *pair, const struct match *match)
{
	[[gnu::cleanup(string_list_free)]] struct string_list differences = {};

	add_difference(&differences, ATTRIBUTE_TRACE_MODE, pair->before, match->before, pair->after, match->after);
	add_exclusive_metrics(&differences, pair->before, match->before, match->after);
	add_exclusive_metrics(&differences, pair->after, match->after, match->before);
	return differences.count ? string_list_join(&differences, "; ") : nullptr;
}

static bool is_compared(const struct series_pair *pair, const struct series_run *run)
{
	for (size_t i = 0; i < pair->matches.count; i++)
		if (pair->matches.items[i].before == run || pair->matches.items[i].after == run)
			return true;
	return false;
}

/* Lists the runs of `series` that are in no match, each with its difference from the runs of `other`. */
static void write_unmatched_runs(const struct series_pair *pair, const struct series *series,
                                 const struct series *other)
{
	FILE *out = pair->out;
	VECTOR(const struct series_run *) unmatched = {};

	for (size_t i = 0; i < series->runs.count; i++)
		if (!is_compared(pair, &series->runs.items[i]))
			VECTOR_PUSH(&unmatched, &series->runs.items[i]);
	if (!unmatched.count)
		return;
	markup_printf(out, "<p><span class=\"tag warning\">Not compared</span> %zu of the %zu runs of %s:</p>\n<ul>\n",
	              unmatched.count, series->runs.count, series->title);
	for (size_t i = 0; i < min_size(unmatched.count, MAX_LISTED_MISMATCHES); i++) {
		AUTO_FREE char *reason = explain_unmatched_run(series, unmatched.items[i], other);

		markup_printf(out, "<li><b>%s</b>: %s.</li>\n", unmatched.items[i]->label, reason);
	}
	if (unmatched.count > MAX_LISTED_MISMATCHES)
		markup_printf(out, "<li>%zu more.</li>\n", unmatched.count - MAX_LISTED_MISMATCHES);
	fputs("</ul>\n", out);
	free(unmatched.items);
}

/* Writes each distinct mismatch once. */
static void write_model_mismatches(const struct series_pair *pair)
{
	[[gnu::cleanup(string_table_free)]] struct string_table reasons = {};

	for (size_t i = 0; i < pair->matches.count; i++) {
		AUTO_FREE char *reason = explain_model_mismatch(pair, &pair->matches.items[i]);

		string_pool_intern(&reasons, reason);
	}
	for (size_t i = 0; i < reasons.strings.count; i++)
		markup_printf(pair->out,
		              "<p><span class=\"tag warning\">Different models</span> Only the factors that both "
		              "runs have are compared: %s.</p>\n",
		              reasons.strings.items[i]);
}

static void add_match(struct series_pair *pair, const struct series_run *after)
{
	const struct series_run *labelled = find_comparable_run(pair->before, after, after->label);
	const struct series_run *before = labelled ? labelled : find_comparable_run(pair->before, after, nullptr);

	if (before && !before->has_variable_work && !after->has_variable_work)
		VECTOR_PUSH(&pair->matches, (struct match){ before, after, after->attributes[ATTRIBUTE_TIME_UNIT],
		                                            change_explain(before->values, after->values) });
}

static void write_comparison(const struct series *before, const struct series *after, struct page *page)
{
	struct series_pair pair = { before, after, .out = page->out };

	for (size_t i = 0; i < after->runs.count; i++)
		add_match(&pair, &after->runs.items[i]);
	markup_printf(pair.out, "<h3>From %s to %s</h3>\n", before->title, after->title);
	if (pair.matches.count) {
		html_begin_table(pair.out, "<>>><",
		                 STRING_ARRAY("Run", before->title, after->title, "Change", "Main factor"));
		for (size_t i = 0; i < pair.matches.count; i++)
			write_summary(after, &pair.matches.items[i], pair.out);
		html_end_table(pair.out);
	}
	write_model_mismatches(&pair);
	write_unmatched_runs(&pair, after, before);
	write_unmatched_runs(&pair, before, after);
	if (pair.matches.count)
		write_panels(&pair, page);
	free(pair.matches.items);
}

static void add_inputs(struct page *page, const struct series *series)
{
	for (size_t i = 0; i < series->runs.count; i++)
		VECTOR_PUSH(&page->inputs,
		            (struct page_input){ series->runs.items[i].trace, series->runs.items[i].path });
	if (series->title == series->directory) /* after series_disambiguate_titles() */
		VECTOR_PUSH(&page->inputs, (struct page_input){ series->title });
}

static int write_sections(struct index *index, struct error *error)
{
	const struct series *before = nullptr;
	struct page *page = &index->page;

	page_begin_section(page, "series", "Series");
	fputs("<ul class=\"cards\">\n", page->out);
	for (size_t i = 0; i < index->count; i++)
		write_card(&index->all[i], page->output_directory, page->out);
	fputs("</ul>\n<div class=\"pair\">", page->out);
	if (write_chart(index, &(struct curves){ "series_time", "Elapsed time", "Seconds", CURVES_PROPORTIONAL },
	                METRIC_ELAPSED_TIME, "Where a series has several runs of one size, this is the fastest.",
	                error) < 0 ||
	    write_chart(index,
	                &(struct curves){ "series_efficiency", "Parallel efficiency", "Percent", CURVES_PERCENT },
	                METRIC_PARALLEL_EFF, "The share of the run that the average thread computes.", error) < 0)
		return -1;
	fputs("</div>\n", page->out);
	page_end_section(page);
	page_begin_section(page, "comparison", "Comparison");
	for (const struct series *series = index->all; series < index->all + index->count; series++) {
		add_inputs(page, series);
		if (series->runs.count && before)
			write_comparison(before, series, page);
		else if (series->runs.count)
			before = series;
	}
	page_end_section(page);
	return 0;
}

enum plots_result series_write_index(const struct series *all, size_t count, const char *title,
                                     const char *output_directory, struct plots *plots, struct error *error)
{
	AUTO_FREE char *summary = text_format("%zu series", count);
	struct index index = { all, count, { REPORT_INDEX_NAME, title, summary, output_directory, plots } };
	enum plots_result result = PLOTS_FAILED;

	if (page_open(&index.page, error) == 0 && write_sections(&index, error) == 0)
		result = page_draw_and_save(&index.page, error);
	page_free(&index.page);
	return result;
}
