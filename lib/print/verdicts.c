#include "print/verdicts.h"

#include "base/text.h"
#include "syntax/markup.h"

#include <math.h>

constexpr int DEFAULT_DIGITS = 6;
constexpr int MAX_DIGITS = 15;

/* Enough digits to distinguish the value from the bound that it misses. */
static int choose_digits(const struct check_result *result)
{
	const double distance = fmax(result->min - result->value, result->value - result->max);

	return distance > 0 && result->value != 0
	               ? (int)fmin(fmax(DEFAULT_DIGITS, log10(fabs(result->value) / distance) + 3), MAX_DIGITS)
	               : DEFAULT_DIGITS;
}

char *verdict_format_amount(const struct check_result *result, double number)
{
	if (!isfinite(number))
		return text_copy("");
	return text_format("%.*g%s%s", number == floor(number) ? MAX_DIGITS : choose_digits(result), number,
	                   *result->unit && strcmp(result->unit, "%") != 0 ? " " : "", result->unit);
}

char *verdict_format_bounds(const struct check_result *result)
{
	AUTO_FREE char *min = verdict_format_amount(result, result->min),
		       *max = verdict_format_amount(result, result->max);

	return *min && *max ? text_format("from %s to %s", min, max)
	       : *min       ? text_format("at least %s", min)
	       : *max       ? text_format("at most %s", max)
	                    : text_copy("any number");
}

static char *describe_result(const struct check_result *result)
{
	AUTO_FREE char *value = verdict_format_amount(result, result->value), *bounds = verdict_format_bounds(result);
	AUTO_FREE char *reference = verdict_format_amount(result, result->reference);
	const char *reason = result->reason ? result->reason : "";

	return text_format("%s is %s; expected %s%s%s%s%s%s", result->name, *value ? value : "missing", bounds,
	                   *reference ? " (reference " : "", reference, *reference ? ")" : "", *reason ? "; " : "",
	                   reason);
}

static void write_line(const struct run_verdicts *run, const char *text, FILE *out)
{
	AUTO_FREE char *line = text_format("%s: %s", run->trace, text), *printable = text_make_printable(line);

	fprintf(out, "%s\n", printable);
}

void print_missed_references(const struct verdicts *verdicts, FILE *out)
{
	for (size_t i = 0; i < verdicts->runs.count; i++) {
		const struct run_verdicts *run = &verdicts->runs.items[i];

		for (size_t j = 0; j < run->results.count; j++) {
			if (run->results.items[j].verdict == VERDICT_PASS)
				continue;
			AUTO_FREE char *text = describe_result(&run->results.items[j]);

			write_line(run, text, out);
		}
		if (run->cause.text)
			write_line(run, run->cause.text, out);
	}
}

static void write_suite(const struct run_verdicts *run, FILE *out)
{
	const bool has_error = run->error && *run->error;
	size_t failure_count = 0;

	for (size_t i = 0; i < run->results.count; i++)
		failure_count += run->results.items[i].verdict != VERDICT_PASS;
	markup_printf(out, "  <testsuite name=\"%s\" tests=\"%zu\" failures=\"%zu\" errors=\"%d\">\n", run->trace,
	              run->results.count + has_error, failure_count, has_error);
	if (has_error)
		markup_printf(out, "    <testcase classname=\"%s\" name=\"read\"><error message=\"%s\"/></testcase>\n",
		              run->trace, run->error);
	for (size_t i = 0; i < run->results.count; i++) {
		const struct check_result *result = &run->results.items[i];
		AUTO_FREE char *text = describe_result(result);

		markup_printf(out, "    <testcase classname=\"%s\" name=\"%s\">", run->trace, result->name);
		if (result->verdict == VERDICT_PASS)
			markup_printf(out, "<system-out>%s</system-out>", text);
		else
			markup_printf(out, "<failure message=\"%s\">%s</failure>", text,
			              run->cause.text ? run->cause.text : "");
		fputs("</testcase>\n", out);
	}
	fputs("  </testsuite>\n", out);
}

void print_junit(const struct verdicts *verdicts, FILE *out)
{
	fprintf(out,
	        "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
	        "<testsuites name=\"rawdata-check\" tests=\"%zu\" failures=\"%zu\" errors=\"%zu\">\n",
	        verdicts->passed_count + verdicts->missed_count + verdicts->failed_run_count, verdicts->missed_count,
	        verdicts->failed_run_count);
	for (size_t i = 0; i < verdicts->runs.count; i++)
		write_suite(&verdicts->runs.items[i], out);
	fputs("</testsuites>\n", out);
}
