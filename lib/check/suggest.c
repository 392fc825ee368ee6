#include "check/suggest.h"

#include "base/text.h"
#include "check/check.h"
#include "check/series.h"
#include "metrics/metric.h"
#include "syntax/json.h"

#include <math.h>

constexpr size_t MAX_RUN_COUNT = 30;
constexpr double MIN_TOLERANCE = 0.05;
constexpr double MARGIN = 1.25; /* the next run may lie slightly outside the observed range */
constexpr size_t MAX_NAME_LENGTH = 500;
constexpr size_t MAX_PLAIN_KEY_LENGTH = 170; /* YAML limits a key without "? " to 1024 characters; an escape has 6 */

struct suggester {
	struct time_series_visitor visitor;
	const char *system;                        /* or nullptr */
	const struct string_table *selected_names; /* or nullptr */
	json_t *scopes;                            /* by system, with the references of each series under "runs" */
	json_t *only_series; /* by system: the references of its only series, or null if it has several */
};

static json_t *make_threshold(double distance, double median, double sign)
{
	const double tolerance = fmax(MIN_TOLERANCE, ceil(100 * MARGIN * distance / median) / 100);

	return json_real(sign < 0 ? -fmin(tolerance, 1) : tolerance);
}

static double round_to_six_digits(double value)
{
	char text[32];

	snprintf(text, sizeof text, "%.6g", value);
	return strtod(text, nullptr);
}

/* A time gets no lower bound and an efficiency no upper bound. For other values, the better direction is unknown. */
static json_t *suggest_reference(const char *name, const char *unit, struct spread spread)
{
	const enum metric_id id = metric_find(name);
	const bool may_fall = unit && check_is_time_unit(unit),
		   may_rise = id && metrics[id].unit != UNIT_SHARE && !may_fall;

	if (spread.median <= 0)
		return json_pack("{so* so* ss*}", "min", may_fall ? nullptr : json_make_number(spread.low), "max",
		                 may_rise ? nullptr : json_make_number(spread.high), "unit", unit);
	return json_pack("[o o? o? s*]", json_make_number(round_to_six_digits(spread.median)),
	                 may_fall ? nullptr : make_threshold(spread.median - spread.low, spread.median, -1),
	                 may_rise ? nullptr : make_threshold(spread.high - spread.median, spread.median, 1), unit);
}

/* Excludes values that depend on the other runs of a check, or that duplicate a metric. */
static bool is_excluded(const struct time_series *series, const char *name)
{
	const size_t last = series->points.count - 1;
	const bool has_metrics = !isnan(time_series_get_value(series, last, "useful_avg"));

	return (has_metrics && (metrics[metric_find(name)].is_relative || strcmp(name, "useful_avg") == 0)) ||
	       (strcmp(name, "runtime") == 0 && !isnan(time_series_get_value(series, last, "elapsed_time")));
}

/* Returns a new object that maps names to references. */
static json_t *suggest_for_series(const struct time_series *series, const struct history_entry *latest,
                                  const struct string_table *selected_names)
{
	json_t *references = json_object();

	for (size_t i = 0; i < latest->values.count; i++) {
		const char *name = latest->values.items[i].name, *unit = latest->values.items[i].unit;
		const struct spread spread = time_series_compute_spread(series, name);

		/* A figure that only some runs have would be reported as missing in the others. */
		if (selected_names
		            ? string_table_find(selected_names, string_view_from(name)) != MAP_ABSENT && spread.count
		            : spread.count == series->points.count && !is_excluded(series, name) &&
		                      strlen(name) <= MAX_NAME_LENGTH)
			json_object_set_new(references, name,
			                    suggest_reference(name,
			                                      unit && reference_is_valid_unit(unit) ? unit : nullptr,
			                                      spread));
	}
	return references;
}

static void add_run_selectors(json_t *scope, const struct time_series *series, json_t *references)
{
	for (size_t i = 0; i < series->points.count; i++) {
		const struct history_header *header = &series->points.items[i]->header;
		AUTO_FREE char *pattern = time_series_format_pattern(header, series->match_level);
		AUTO_FREE char *selector = header->process_count ? text_format("%s@%u", pattern, header->process_count)
		                                                 : text_copy(pattern);

		json_object_update(json_get_or_add(json_get_or_add(scope, "runs", json_object), selector, json_object),
		                   references);
	}
}

static void add_series(struct time_series_visitor *visitor, const struct time_series *series,
                       const struct history_entry *latest)
{
	const struct suggester *suggester = (struct suggester *)visitor;
	const char *system = latest->header.system ? latest->header.system : EVERY_SYSTEM;

	if (suggester->system && strcmp(suggester->system, system) != 0)
		return;
	json_t *references = suggest_for_series(series, latest, suggester->selected_names);

	json_object_set(suggester->only_series, system,
	                json_object_get(suggester->only_series, system) ? json_null() : references);
	if (json_object_size(references))
		add_run_selectors(json_get_or_add(suggester->scopes, system, json_object), series, references);
	json_decref(references);
}

/* The only series of a system needs no run selector. */
static void remove_needless_selectors(const struct suggester *suggester)
{
	const char *system;
	json_t *references;

	json_object_foreach(suggester->only_series, system, references)
		if (json_object_size(references))
			json_object_set(suggester->scopes, system, references);
}

static bool is_scope(json_t *value)
{
	const json_t *first = json_object_iter_value(json_object_iter(value));

	return json_is_array(first) || json_is_object(first);
}

/* JSON is valid YAML and quotes any name, except that YAML accepts a few characters only as escapes. */
static void write_flow_value(const json_t *value, FILE *out)
{
	AUTO_FREE char *text = memory_require(json_dumps(value, JSON_ENCODE_ANY | JSON_REAL_PRECISION(15)));

	for (const uint8_t *cursor = (const uint8_t *)text; *cursor; cursor++) {
		const size_t continuation_count = *cursor == 0xc2 ? 1 : *cursor == 0xe2 || *cursor == 0xef ? 2 : 0;
		const int code = continuation_count == 2
		                         ? (*cursor & 0xf) << 12 | (cursor[1] & 0x3f) << 6 | (cursor[2] & 0x3f)
		                         : cursor[continuation_count];

		if (code == 0x7f ||
		    (continuation_count && (code < 0xa0 || code == 0x2028 || code == 0x2029 || code >= 0xfffe))) {
			fprintf(out, "\\u%04x", (unsigned)code);
			cursor += continuation_count;
		} else {
			fputc(*cursor, out);
		}
	}
}

static void write_scope(json_t *scope, int indent, FILE *out)
{
	const char *key;
	json_t *value;

	json_object_foreach(scope, key, value) {
		json_auto_t *name = json_string(key);
		const bool is_long = strlen(key) > MAX_PLAIN_KEY_LENGTH;

		fprintf(out, "%*s%s", indent, "", is_long ? "? " : "");
		write_flow_value(name, out);
		if (is_long)
			fprintf(out, "\n%*s", indent, "");
		fputs(is_scope(value) ? ":\n" : ": ", out);
		if (is_scope(value)) {
			write_scope(value, indent + 2, out);
		} else {
			write_flow_value(value, out);
			fputc('\n', out);
		}
	}
}

char *check_suggest_references(struct history *history, const char *system, const struct string_table *selected_names)
{
	json_t *scopes = json_object();
	struct suggester suggester = { { add_series }, system, selected_names, scopes, json_object() };
	char *text = nullptr;
	size_t size;

	time_series_visit_all(history, MAX_RUN_COUNT, &suggester.visitor);
	remove_needless_selectors(&suggester);
	if (json_object_size(scopes)) {
		FILE *out = memory_require(open_memstream(&text, &size));

		fputs("# From a history: [median, lower, upper, unit]. Keep the figures that matter; see "
		      "prvtools-references(5).\n",
		      out);
		write_scope(scopes, 0, out);
		text = memory_require(fclose(out) == 0 ? text : nullptr);
	}
	json_decref(suggester.only_series);
	json_decref(scopes);
	return text;
}
