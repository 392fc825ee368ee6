#include "check/check.h"

#include "base/text.h"
#include "check/cause.h"
#include "check/coverage.h"
#include "metrics/analysis.h"
#include "rawdata/figures.h"
#include "syntax/locale_number.h"

#include <math.h>

struct checked_run {
	const struct run *run;
	const struct analysis *analysis;
	const struct column *column; /* nullptr if the run has no metrics */
	struct time_series_reader *series_reader;
	struct history_entry entry; /* initially only its key */
};

bool check_is_time_unit(const char *unit)
{
	return run_is_clockless_unit(unit) || locale_number_parse_unit(unit, strlen(unit)).dimension == DIMENSION_TIME;
}

/* Looks `name` up among the figures, then the metrics, then the raw quantities. The value is NAN if it is missing. */
static struct history_value find_value(const struct checked_run *checked, const char *name)
{
	struct rawdata_figure figure;

	if (rawdata_find_figure(checked->run->document, name, &figure) && !isnan(figure.value))
		return (struct history_value){ name, *figure.unit ? figure.unit : nullptr, figure.value };
	const enum metric_id id = metric_find(name);

	if (id && checked->column)
		return (struct history_value){ name,
			                       metric_is_percent(id)              ? "%"
			                       : metrics[id].unit == UNIT_SECONDS ? "s"
			                                                          : nullptr,
			                       checked->column->cells[id].value };
	for (enum raw_key key = 0; key < RAW_KEY_COUNT && checked->column; key++)
		if (strcmp(raw_keys[key].name, name) == 0)
			return (struct history_value){ name,
				                       raw_keys[key].unit == RAW_TIME ? checked->run->time_unit
				                                                      : nullptr,
				                       checked->column->run->raw[key] };
	return (struct history_value){ name, nullptr, NAN };
}

/* Returns the value, and adds it to the history entry unless it is missing. */
static struct history_value record_value(struct checked_run *checked, const char *name)
{
	const struct history_value value = find_value(checked, name);

	if (!isnan(value.value))
		history_entry_add_value(&checked->entry, value);
	return value;
}

static void record_all_values(struct checked_run *checked)
{
	static const enum raw_key keys[] = { RAW_RUNTIME, RAW_USEFUL_AVG, RAW_USEFUL_INS };

	for (struct rawdata_figure figure = {}; rawdata_next_figure(checked->run->document, &figure);)
		record_value(checked, figure.name);
	for (enum metric_id id = METRIC_FIRST; checked->column && id < METRIC_END; id++)
		if (checked->analysis->is_used[id] || id == METRIC_PARALLEL_EFF)
			record_value(checked, metrics[id].key);
	for (size_t i = 0; i < COUNT_OF(keys); i++)
		record_value(checked, raw_keys[keys[i]].name);
}

static char *explain_missing_value(const struct checked_run *checked, const char *name)
{
	const enum metric_id id = metric_find(name);
	VECTOR(const char *) names = {};

	if (rawdata_find_figure(checked->run->document, name, &(struct rawdata_figure){}))
		return text_copy("the report has no number for it");
	if (id && checked->column)
		return cell_describe_reason(&checked->column->cells[id],
		                            analysis_get_incomplete_run(checked->analysis, checked->column, id));
	if (id)
		return text_copy("the run has no useful times, and so no POP metrics");
	if (strchr(name, '['))
		return text_copy(
			"the run has no such figure; for a part of a name, give report-rawdata these --references too");
	for (size_t i = 0; i < checked->entry.values.count; i++)
		VECTOR_PUSH(&names, checked->entry.values.items[i].name);
	char *reason = names.count ? text_format("the run has no such figure; the nearest is %s",
	                                         yaml_tree_find_nearest(name, names.items, names.count))
	                           : text_copy("the run has no figures");

	free(names.items);
	return reason;
}

static void warn_about_unit(struct verdicts *verdicts, const struct reference *reference, const char *unit)
{
	const struct yaml_tree *node = reference->node;
	/* TALP and many papers give efficiencies as fractions, and no run would miss 0.9%. */
	const bool is_fraction = !reference->unit && metric_find(node->key) && strcmp(unit, "%") == 0 &&
	                         reference->min > 0 && reference->min <= 1;

	if (is_fraction || (reference->unit && strcmp(reference->unit, unit) != 0))
		verdicts_warn(verdicts,
		              "%s:%zu: the reference for %s %s %s, and is compared as it is with a figure in %s",
		              node->file, node->line, node->key, is_fraction ? "looks like" : "is in",
		              is_fraction ? "a fraction" : reference->unit, unit);
}

static struct check_result check_reference(struct verdicts *verdicts, struct checked_run *checked,
                                           const struct reference *reference)
{
	const struct history_value actual = record_value(checked, reference->node->key);
	const bool passes = reference_is_met(reference, actual.value);
	AUTO_FREE char *reason = isnan(actual.value) ? explain_missing_value(checked, actual.name) : nullptr;
	const struct check_result result = {
		.name = string_pool_intern(&verdicts->strings, actual.name),
		.unit = string_pool_intern(&verdicts->strings, actual.unit       ? actual.unit
		                                               : reference->unit ? reference->unit
		                                                                 : ""),
		.reason = string_pool_intern(&verdicts->strings, reason),
		.value = actual.value,
		.reference = reference->value,
		.min = reference->min,
		.max = reference->max,
		.line = (uint32_t)reference->node->line,
		.verdict = passes   ? VERDICT_PASS
		           : reason ? VERDICT_MISSING
		                    : VERDICT_MISS,
	};

	if (actual.unit)
		warn_about_unit(verdicts, reference, actual.unit);
	verdicts->passed_count += passes;
	verdicts->missed_count += !passes;
	return result;
}

static bool exceeds_time_bound(const struct check_result *result)
{
	return result->verdict == VERDICT_MISS && result->value > result->max && check_is_time_unit(result->unit);
}

static void add_cause_and_trends(struct check *check, struct run_verdicts *run, const struct checked_run *checked)
{
	struct string_table *strings = &check->verdicts.strings;
	bool is_slow = false;

	for (size_t i = 0; i < run->results.count; i++)
		is_slow |= exceeds_time_bound(&run->results.items[i]);
	if (!is_slow && !(check->with_trends && run->results.count))
		return;
	const struct time_series series = time_series_find(checked->series_reader, &checked->entry);

	if (is_slow)
		run->cause = check_find_cause(&series, strings);
	for (size_t i = 0; i < series.points.count && check->with_trends; i++) {
		const char *date = string_pool_intern(strings, series.points.items[i]->header.date);

		for (struct check_result *result = run->results.items; result < run->results.items + run->results.count;
		     result++)
			VECTOR_PUSH(&result->trend,
			            (struct trend_point){ date, time_series_get_value(&series, i, result->name) });
	}
	free(series.points.items);
}

static void check_run(struct check *check, struct checked_run *checked)
{
	const struct run *run = checked->run;
	struct verdicts *verdicts = &check->verdicts;

	checked->entry.header = (struct history_header){
		.process_count = run->used.processes,
		.date = check->history ? check->history->date : nullptr,
		.system = verdicts->system,
		.trace = run->trace,
		.label = run->label,
	};
	struct run_verdicts run_verdicts = {
		.trace = string_pool_intern(&verdicts->strings, run->trace),
		.id = string_pool_intern(&verdicts->strings, checked->entry.key.id),
		.label = string_pool_intern(&verdicts->strings, run->label),
		.error = string_pool_intern(&verdicts->strings, run->error),
	};

	if (run->error) {
		verdicts->failed_run_count++;
	} else {
		const struct reference_matches matches = references_select(check->references, check->system, run);

		record_all_values(checked);
		for (size_t i = 0; i < matches.count; i++)
			VECTOR_PUSH(&run_verdicts.results,
			            check_reference(verdicts, checked, matches.items[i].reference));
		free(matches.items);
	}
	if (check->history) {
		add_cause_and_trends(check, &run_verdicts, checked);
		history_add_entry(check->history, &checked->entry, run, &run_verdicts);
	}
	VECTOR_PUSH(&verdicts->runs, run_verdicts);
	history_entry_free(&checked->entry);
}

/* Copies the runs that have metrics. They keep their positions, by which --workload refers to them. */
static int collect_measured_runs(struct run_set *measured, const struct run_set *study, struct error *error)
{
	for (size_t i = 0; i < study->runs.count; i++) {
		struct run run;

		if (!study->runs.items[i].measured)
			continue;
		if (run_parse_document(&run, study->runs.items[i].document, error) < 0)
			return -1;
		run.position = study->runs.items[i].position;
		VECTOR_PUSH(&measured->runs, run);
	}
	return 0;
}

/* The analysis may have changed its copy of a run to the scope of the series. */
static const struct run *get_analyzed_run(const struct run *run, const struct column *const *columns)
{
	return columns[run->position] ? columns[run->position]->full_run : run;
}

/* `columns` has the column of each position in `study`, or nullptr. */
static int check_runs(struct check *check, const struct run_set *study, const struct analysis *analysis,
                      const struct column *const *columns, struct error *error)
{
	const struct run *runs = study->runs.items;
	AUTO_FREE struct history_key *keys = memory_alloc(study->runs.count + 1, sizeof *keys);
	[[gnu::cleanup(time_series_reader_free)]] struct time_series_reader reader = {
		check->history, references_get_names(check->references)
	};

	check_add_cause_names(&reader.names);
	for (size_t i = 0; i < study->runs.count; i++)
		keys[i] = history_make_key(get_analyzed_run(&runs[i], columns), check->verdicts.system);
	if (check->history && history_build_index(check->history, keys, study->runs.count, error) < 0)
		return -1;
	for (size_t i = 0; i < study->runs.count; i++)
		check_run(check, &(struct checked_run){ get_analyzed_run(&runs[i], columns),
		                                        analysis,
		                                        columns[runs[i].position],
		                                        &reader,
		                                        { keys[i] } });
	return check->history ? history_check_reads(check->history, error) : 0;
}

int check_study(struct check *check, const struct run_set *study, const struct settings *settings, struct error *error)
{
	struct run_set measured = {};
	struct analysis analysis = {};
	AUTO_FREE const struct column **columns = memory_alloc(study->runs.count + 1, sizeof(const struct column *));
	int result = collect_measured_runs(&measured, study, error);

	check->verdicts.system = verdicts_store_text(&check->verdicts, check->system);
	if (result == 0 && measured.runs.count)
		result = analysis_make(&analysis, &measured, settings, error);
	for (size_t i = 0; i < analysis.columns.count && result == 0; i++)
		columns[analysis.columns.items[i].full_run->position] = &analysis.columns.items[i];
	if (result == 0)
		result = check_runs(check, study, &analysis, columns, error);
	if (check->references->tree)
		check_warn_about_coverage(check->references, check->system, study, &check->verdicts);
	analysis_free(&analysis);
	run_set_free(&measured);
	return result;
}
