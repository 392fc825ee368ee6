#include "check/verdicts.h"

#include "base/text.h"
#include "rawdata/document.h"
#include "syntax/json.h"

const char *const verdict_names[VERDICT_COUNT] = { "pass", "miss", "missing" };

const char *verdicts_store_text(struct verdicts *verdicts, const char *bytes)
{
	AUTO_FREE char *text = bytes ? text_escape(bytes) : nullptr;

	return string_pool_intern(&verdicts->strings, text);
}

void verdicts_warn(struct verdicts *verdicts, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	AUTO_FREE char *bytes = text_vformat(format, arguments);
	va_end(arguments);
	string_pool_intern(&verdicts->warnings, verdicts_store_text(verdicts, bytes));
}

static json_t *encode_trend(const struct check_result *result)
{
	json_t *dates = json_array(), *values = json_array();

	for (size_t i = 0; i < result->trend.count; i++) {
		json_array_append_new(dates, json_pack("s?", result->trend.items[i].date));
		json_array_append_new(values, json_make_number(result->trend.items[i].value));
	}
	return json_pack("{so so}", "date", dates, "value", values);
}

static json_t *encode_result(const struct check_result *result)
{
	return json_pack("{ss ss so ss so so so sI ss* so*}", "name", result->name, "verdict",
	                 verdict_names[result->verdict], "value", json_make_number(result->value), "unit", result->unit,
	                 "reference", json_make_number(result->reference), "min", json_make_number(result->min), "max",
	                 json_make_number(result->max), "line", (json_int_t)result->line, "reason", result->reason,
	                 "trend", result->trend.count ? encode_trend(result) : nullptr);
}

static json_t *encode_run(const struct run_verdicts *run)
{
	json_t *results = json_array(), *cause = nullptr;

	for (size_t i = 0; i < run->results.count; i++)
		json_array_append_new(results, encode_result(&run->results.items[i]));
	if (run->cause.text)
		cause = json_pack("{ss sf sf ss}", "factor", run->cause.factor, "before", run->cause.before, "now",
		                  run->cause.now, "text", run->cause.text);
	return json_pack("{ss ss ss* ss* so so*}", "trace", run->trace, "id", run->id, "label", run->label, "error",
	                 run->error, "checks", results, "cause", cause);
}

void verdicts_write_json(const struct verdicts *verdicts, FILE *out)
{
	json_t *runs = json_array(), *warnings = verdicts->warnings.strings.count ? json_array() : nullptr;
	json_auto_t *document = json_pack(
		"{si ss* sI sI sI so so* ss*}", "format", RAWDATA_FORMAT, "system", verdicts->system, "passed",
		(json_int_t)verdicts->passed_count, "missed", (json_int_t)verdicts->missed_count, "failed",
		(json_int_t)verdicts->failed_run_count, "runs", runs, "warnings", warnings, "error", verdicts->error);

	for (size_t i = 0; i < verdicts->runs.count; i++)
		json_array_append_new(runs, encode_run(&verdicts->runs.items[i]));
	for (size_t i = 0; i < verdicts->warnings.strings.count; i++)
		json_array_append_new(warnings, json_string(verdicts->warnings.strings.items[i]));
	json_write_line(document, out);
}

/* Returns nullptr unless the member `key` is a string. */
static const char *decode_text(const json_t *object, const char *key, struct string_table *strings)
{
	return string_pool_intern(strings, json_string_value(json_object_get(object, key)));
}

static struct check_result decode_result(const json_t *object, struct string_table *strings)
{
	const json_t *trend = json_object_get(object, "trend");
	struct check_result result = {
		.name = string_pool_intern(strings, json_get_text(object, "name")),
		.unit = string_pool_intern(strings, json_get_text(object, "unit")),
		.reason = decode_text(object, "reason", strings),
		.value = json_get_number(object, "value"),
		.reference = json_get_number(object, "reference"),
		.min = json_get_number(object, "min"),
		.max = json_get_number(object, "max"),
	};

	while (result.verdict < VERDICT_MISSING &&
	       strcmp(json_get_text(object, "verdict"), verdict_names[result.verdict]) != 0)
		result.verdict++;
	for (size_t i = 0; i < json_count_rows(trend, "value"); i++)
		VECTOR_PUSH(&result.trend,
		            (struct trend_point){ string_pool_intern(strings, json_get_cell_text(trend, "date", i)),
		                                  json_get_cell_number(trend, "value", i) });
	return result;
}

static struct run_verdicts decode_run(const json_t *object, struct string_table *strings)
{
	const json_t *cause = json_object_get(object, "cause");
	struct run_verdicts run = {
		.trace = string_pool_intern(strings, json_get_text(object, "trace")),
		.id = string_pool_intern(strings, json_get_text(object, "id")),
		.label = decode_text(object, "label", strings),
		.cause.text = decode_text(cause, "text", strings),
	};

	for (size_t i = 0; i < json_count_rows(object, "checks"); i++)
		VECTOR_PUSH(&run.results, decode_result(json_get_cell(object, "checks", i), strings));
	return run;
}

int verdicts_read_json(struct verdicts *verdicts, const char *path, struct error *error)
{
	struct json_reader reader;
	json_auto_t *document = nullptr;
	const bool has_failed =
		json_reader_open(&reader, path, error) < 0 || json_reader_next(&reader, &document, error) < 0;

	json_reader_close(&reader);
	*verdicts = (struct verdicts){ .missed_count = (size_t)json_to_integer(json_object_get(document, "missed")) };
	verdicts->system = decode_text(document, "system", &verdicts->strings);
	verdicts->error = decode_text(document, "error", &verdicts->strings);
	for (size_t i = 0; i < json_count_rows(document, "runs"); i++)
		VECTOR_PUSH(&verdicts->runs, decode_run(json_get_cell(document, "runs", i), &verdicts->strings));
	for (size_t i = 0; i < json_count_rows(document, "warnings"); i++)
		string_pool_intern(&verdicts->warnings, json_get_cell_text(document, "warnings", i));
	return has_failed ? -1 : 0;
}

void verdicts_free(struct verdicts *verdicts)
{
	for (size_t i = 0; i < verdicts->runs.count; i++) {
		struct run_verdicts *run = &verdicts->runs.items[i];

		for (size_t j = 0; j < run->results.count; j++)
			free(run->results.items[j].trend.items);
		free(run->results.items);
	}
	free(verdicts->runs.items);
	string_table_free(&verdicts->warnings);
	string_table_free(&verdicts->strings);
}
