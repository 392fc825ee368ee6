/* The rooflines that carm-plot drew, from its summaries. */
#include "report/report.h"

#include "io/path.h"
#include "syntax/json.h"

#include <string.h>

/* The label of the trace's column in the other sections, so that all tab groups switch together. */
static const char *find_tab_label(const struct report *report, const json_t *summary)
{
	const char *path = json_get_text(summary, "path");

	for (size_t i = 0; report->analysis && i < report->analysis->columns.count; i++) {
		const struct column *column = &report->analysis->columns.items[i];

		if (column->run->path && strcmp(column->run->path, path) == 0)
			return column->label;
	}
	return json_get_text(summary, "trace");
}

static void write_regions(const json_t *regions, FILE *out)
{
	html_begin_table(out, "<>>>><<",
	                 STRING_ARRAY("Region", "Time of all threads", "Share", "GFLOP/s", "FLOP/byte", "Bound by",
	                              "Roof above", "Gain on that roof"));
	for (size_t i = 0; i < json_array_size(regions); i++) {
		const json_t *region = json_array_get(regions, i);

		html_begin_row(out, json_get_text(region, "region"));
		html_write_time_cell(out, json_get_number(region, "dur_ns") / 1000, RUN_DEFAULT_TIME_UNIT);
		html_write_bar_cell(out, json_get_number(region, "time_pct"));
		html_write_number_cell(out, json_get_number(region, "gflops"), 3);
		html_write_number_cell(out, json_get_number(region, "ai"), 4);
		html_write_text_cell(out, *json_get_text(region, "bound") ? json_get_text(region, "bound") : "n/a");
		html_write_text_cell(out, *json_get_text(region, "roof") ? json_get_text(region, "roof") : "n/a");
		html_write_number_cell(out, json_get_number(region, "gain"), 2);
		fputc('\n', out);
	}
	html_end_table(out);
}

static void write_panel(struct report *report, const json_t *summary, const char *directory)
{
	const json_t *warnings = json_object_get(summary, "warnings");
	AUTO_FREE char *relative_path = path_make_relative(report->output_directory, directory);
	AUTO_FREE char *name = text_unescape(json_get_text(summary, "picture"));
	AUTO_FREE char *image_path = text_format("%s%s", relative_path, name);
	AUTO_FREE char *caption = text_format("Roof: %s.", json_get_text(summary, "roof"));

	page_add_image(&report->page, image_path, caption);
	write_regions(json_object_get(summary, "regions"), report->page.out);
	for (size_t i = 0; i < json_array_size(warnings); i++)
		if (json_is_string(json_array_get(warnings, i)))
			markup_printf(report->page.out, "<p class=\"note\">Warning: %s.</p>\n",
			              json_string_value(json_array_get(warnings, i)));
	page_end_tab(&report->page);
}

static int write_summary_tab(struct report *report, const char *path, struct error *error)
{
	AUTO_FREE char *directory = path_get_directory(path);
	json_auto_t *summary = nullptr;

	if (report_read_json(directory, path_get_basename(path), &summary, error) < 0)
		return -1;
	if (!json_is_array(json_object_get(summary, "regions")))
		return FAIL(error, "%s: %s", path,
		            summary ? "is not the output of carm-plot --summary" : "No such file");
	if (page_begin_tab(&report->page, find_tab_label(report, summary)))
		write_panel(report, summary, directory);
	return 0;
}

bool report_is_roofline(const char *path)
{
	return text_ends_with(path, REPORT_ROOFLINE_NAME);
}

int report_write_roofline(struct report *report, struct error *error)
{
	const char *const *operands = report->options->operands.items;
	size_t count = 0;

	for (size_t i = 0; i < report->options->operands.count; i++) {
		const char *cause = report_find_failure_cause(report->options, operands[i]);
		AUTO_FREE char *printable = text_make_printable(cause ? cause : "");

		if (report_is_roofline(operands[i]) && cause)
			markup_printf(report->page.out,
			              "<p><span class=\"tag critical\">Failed</span> No roofline for %s.</p>\n",
			              printable);
		count += report_is_roofline(operands[i]) && !cause;
	}
	if (count == 0)
		return 0;
	page_begin_tabs(&report->page,
	                "Each burst by its FLOPs for each byte that it loads or stores, and by its speed. "
	                "The gain is how many times faster a region would run on the roof above it.",
	                count);
	for (size_t i = 0; i < report->options->operands.count; i++)
		if (report_is_roofline(operands[i]) && !report_find_failure_cause(report->options, operands[i]) &&
		    write_summary_tab(report, operands[i], error) < 0)
			return -1;
	page_end_tabs(&report->page);
	return 0;
}
