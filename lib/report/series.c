#include "report/series.h"

#include "io/path.h"
#include "print/print.h"
#include "rawdata/window.h"
#include "syntax/json.h"

#include <libgen.h>
#include <string.h>

/* A hidden file, so that *.json in the directory still matches only rawdata. */
#define RECORD_NAME ".report.json"

static const char *const attribute_keys[ATTRIBUTE_COUNT] = {
	[ATTRIBUTE_SCOPE] = "scope",         [ATTRIBUTE_REGION] = "region",
	[ATTRIBUTE_TIME_UNIT] = "time_unit", [ATTRIBUTE_FROM_EVENTS] = "from_events",
	[ATTRIBUTE_TO_EVENTS] = "to_events", [ATTRIBUTE_TRACE_MODE] = "trace_mode",
};

/* The same report in another image format removes nothing, so that a directory can hold several formats. */
static int remove_old_plots(const struct plots *plots, const json_t *old, struct error *error)
{
	json_t *new, *unused;
	const char *name;
	int result = report_read_json(plots->directory, RECORD_NAME, &new, error);
	json_t *stale = json_equal(old, new) ? nullptr : json_object_get(old, "plots");

	json_object_foreach(stale, name, unused)
		if (result == 0 && !strchr(name, '/'))
			plots_remove_stale(plots, name);
	json_decref(new);
	return result;
}

static void encode_window(json_t *entry, const struct run *run)
{
	const double from_count = rawdata_get_number(run->summary, RAWDATA_FROM_EVENT_COUNT);
	const double to_count = rawdata_get_number(run->summary, RAWDATA_TO_EVENT_COUNT);

	if (!window_has_fixed_work(run))
		json_object_set_new(entry, "has_variable_work", json_true());
	if (!isnan(from_count))
		json_object_set_new(entry, attribute_keys[ATTRIBUTE_FROM_EVENTS], json_sprintf("%.0f", from_count));
	if (!isnan(to_count))
		json_object_set_new(entry, attribute_keys[ATTRIBUTE_TO_EVENTS], json_sprintf("%.0f", to_count));
}

/* The JSON of pop-metrics, plus the attributes that determine which runs are comparable. */
static json_t *encode_analysis(const struct analysis *analysis, const struct diagnosis *diagnosis)
{
	json_t *record = print_make_json_document(analysis, diagnosis), *labels = json_object();

	for (size_t i = 0; i < analysis->columns.count; i++) {
		const struct run *run = analysis->columns.items[i].run;
		json_t *entry = json_array_get(json_object_get(record, "runs"), i);

		json_object_update_new(entry,
		                       json_pack("{ss ss*}", "time_unit", run->time_unit, "region", analysis->region));
		encode_window(entry, run);
		if (isfinite(run->raw[RAW_RUNTIME]))
			json_object_set_new(json_object_get(entry, "metrics"), metrics[METRIC_ELAPSED_TIME].key,
			                    json_real(run->raw[RAW_RUNTIME] / 1e6));
	}
	for (size_t i = 0; i < analysis->rows.count; i++)
		json_object_set_new(labels, metrics[analysis->rows.items[i].metric].key,
		                    json_string(analysis->rows.items[i].label));
	json_object_set_new(record, "labels", labels);
	return record;
}

int series_write_record(const struct report *report, struct error *error)
{
	json_auto_t *record = report->analysis ? encode_analysis(report->analysis, &report->diagnosis)
	                                       : json_pack("{si}", "format", RAWDATA_FORMAT);
	json_t *names = json_object();
	json_int_t warning_count = (json_int_t)report->overview.omitted_warning_count;
	AUTO_FREE char *path = text_format("%s/" RECORD_NAME, report->plots.directory);
	struct output output;

	for (size_t i = 0; i < report->grid.notes.count; i++)
		warning_count += report->grid.notes.items[i].grade == GRADE_WARNING;
	for (size_t i = 0; i < report->plots.names.count; i++)
		json_object_set_new(names, report->plots.names.items[i], json_true());
	json_object_update_new(record, json_pack("{so so sI sI so}", "title",
	                                         report->title ? json_make_text(report->title) : json_null(), "summary",
	                                         json_make_text(report->page.summary), "failures",
	                                         (json_int_t)run_set_count_failures(report->study), "warning_count",
	                                         warning_count, "plots", names));
	/* If the old record is damaged, its plots are not removed. */
	json_auto_t *old = json_load_file(path, 0, nullptr);

	if (output_open_generated(&output, path, error) < 0)
		return -1;
	json_write_line(record, output.stream);
	return output_close(&output, error) < 0 ? -1 : remove_old_plots(&report->plots, old, error);
}

static struct series_run decode_run(const json_t *object, struct string_table *strings)
{
	struct series_run run = {
		.label = string_pool_intern(strings, json_get_text(object, "label")),
		.trace = string_pool_intern(strings, json_get_text(object, "trace")),
		.path = string_pool_intern(strings, json_get_text(object, "path")),
		.process_count = json_get_number(object, "processes"),
		.has_variable_work = json_object_get(object, "has_variable_work"),
	};

	for (size_t i = 0; i < ATTRIBUTE_COUNT; i++)
		run.attributes[i] = string_pool_intern(strings, json_get_text(object, attribute_keys[i]));
	for (enum metric_id id = METRIC_FIRST; id < METRIC_END; id++) {
		const json_t *value = json_object_get(json_object_get(object, "metrics"), metrics[id].key);

		run.values[id] = json_to_number(value);
		run.has_metric[id] = value;
	}
	return run;
}

static void decode_record(struct series *series, const json_t *record)
{
	struct string_table *strings = &series->strings;

	series->has_report = record;
	if (*json_get_text(record, "title"))
		series->title = string_pool_intern(strings, json_get_text(record, "title"));
	series->summary = string_pool_intern(strings, json_get_text(record, "summary"));
	series->first_finding =
		string_pool_intern(strings, json_get_text(json_get_cell(record, "findings", 0), "text"));
	series->failure_count = json_get_number(record, "failures");
	series->warning_count = json_get_number(record, "warning_count");
	for (enum metric_id id = METRIC_FIRST; id < METRIC_END; id++)
		series->metric_labels[id] =
			string_pool_intern(strings, json_get_text(json_object_get(record, "labels"), metrics[id].key));
	for (size_t i = 0; i < json_count_rows(record, "runs"); i++)
		VECTOR_PUSH(&series->runs, decode_run(json_get_cell(record, "runs", i), strings));
}

int series_read(struct series *series, const char *path, struct error *error)
{
	char *directory = text_copy(path);
	json_auto_t *record = nullptr;

	if (strcmp(path_get_basename(directory), REPORT_NAME) == 0) {
		const char *parent = dirname(directory);

		memmove(directory, parent, strlen(parent) + 1);
	}
	for (size_t length = strlen(directory); length > 1 && directory[length - 1] == '/';)
		directory[--length] = '\0';
	*series = (struct series){ directory, .title = path_get_basename(directory) };
	if (report_read_json(directory, RECORD_NAME, &record, error) < 0)
		return -1;
	decode_record(series, record);
	return 0;
}

void series_disambiguate_titles(struct series *all, size_t count)
{
	bool has_duplicates = false;

	for (size_t i = 0; i < count; i++)
		for (size_t j = 0; j < i; j++)
			has_duplicates |= strcmp(all[i].title, all[j].title) == 0;
	for (size_t i = 0; i < count && has_duplicates; i++)
		all[i].title = all[i].directory;
}

void series_free(struct series *series)
{
	string_table_free(&series->strings);
	free(series->runs.items);
	free(series->directory);
}
