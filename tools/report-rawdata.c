#include "command.h"
#include "emit.h"

#include "base/text.h"
#include "check/references.h"
#include "extract/options.h"
#include "io/output.h"
#include "io/path.h"
#include "print/report_values.h"

#include <string.h>

enum { FORMAT, ONE_RUN, LABEL, LIST, OPTION_TOTAL };
enum { FORMAT_JSON, FORMAT_TABLE };

static const struct option_spec own_options[OPTION_TOTAL + 1] = {
	[FORMAT] = { "--format", "-f", OPTION_CHOICE, "json|table", "print rawdata, or a text table of the figures" },
	[ONE_RUN] = { "--one-run", nullptr, OPTION_FLAG, nullptr, "treat all files as one run" },
	[LABEL] = { "--label", nullptr, OPTION_TEXT, "TEXT", "the name of the run in tables and in a history" },
	[LIST] = { "--list", "-l", OPTION_FLAG, nullptr, "list the kinds, their figures and their parameters" },
};

static void print_format(const struct report_format *format, FILE *out)
{
	fprintf(out, "%s%s%s\n", format->name, *format->about ? ": " : "", format->about);
	if (format->link.figure)
		fprintf(out, "  %s\n", format->link.figure);
	for (const struct figure *figure = format->figures.items;
	     figure < format->figures.items + format->figures.count; figure++) {
		if (figure_is_hidden(figure))
			continue;
		AUTO_FREE char *title = figure_format_declaration(figure);

		fprintf(out, *figure->unit ? "  %s (%s)\n" : "  %s%s\n", title, figure->unit);
	}
	for (size_t i = 0; i < format->parameters.count; i++)
		fprintf(out, "  --param %s=%s\n", format->parameters.items[i].name,
		        format->parameters.items[i].text ? format->parameters.items[i].text : "...");
}

static int print_formats(const struct extract_request *request, const char *path, struct error *error)
{
	struct output output;

	if (output_open(&output, path, error) < 0)
		return -1;
	for (size_t i = 0; i < request->rules.formats.count; i++)
		if (!request->rules.has_selection || request->rules.formats.items[i].is_selected)
			print_format(&request->rules.formats.items[i], output.stream);
	return output_close(&output, error);
}

static int add_referenced_figures(struct figure_selection *figures, const struct options *options, struct error *error)
{
	const char *path = options_get_text(options, &extract_options[EXTRACT_OPTION_CHECK], nullptr);
	struct references references;

	if (!path)
		return 0;
	output_protect(path);
	const int result = references_load(&references, path, error);
	[[gnu::cleanup(string_table_free)]] struct string_table names = references_get_names(&references);

	for (size_t i = 0; i < names.strings.count; i++) {
		AUTO_FREE char *name = text_unescape(names.strings.items[i]);

		string_table_add(&figures->referenced, string_view_from(name));
	}
	references_free(&references);
	return result;
}

static enum exit_status read_reports(struct extract_request *request, const struct options *options)
{
	const bool is_table = options_get_choice(options, &own_options[FORMAT]) == FORMAT_TABLE;
	const size_t files_per_run = options_find(options, &own_options[ONE_RUN]) ? options->operands.count : 1;
	const char *label = options_get_text(options, &own_options[LABEL], nullptr);
	struct emitter emitter = emit_start(options, is_table ? print_figures : nullptr);

	request->figures.with_decimals = is_table;
	for (size_t first = 0; first < options->operands.count; first += files_per_run) {
		struct extract_documents documents = {};

		extract_read_run(request, options->operands.items + first, files_per_run, &documents);
		for (size_t i = 0; i < documents.count; i++) {
			struct rawdata *document = documents.items[i];
			AUTO_FREE char *trace = text_unescape(rawdata_get_text(document, RAWDATA_TRACE));

			if (label)
				rawdata_set_text(document, RAWDATA_LABEL, label);
			emit_document(&emitter, document, strcmp(trace, "-") == 0 ? "stdin" : path_get_basename(trace));
		}
		free(documents.items);
	}
	return emit_finish(&emitter);
}

int main(int, char **argv)
{
	const struct command command = {
		.name = "report-rawdata",
		.operands = "[FILE...]",
		.summary = "Reads figures from the reports of profilers, and from a job's output.",
		.options = (const struct option_spec *const[]){ extract_options, own_options, emit_options, nullptr },
		.reads_standard_input = true,
		.unless = (const struct option_spec *const[]){ &own_options[LIST], nullptr },
	};
	const struct options *options = command_start(&command, argv);
	const char *output = options_get_text(options, &emit_options[EMIT_OUTPUT], nullptr);
	struct extract_request request;
	struct error error;
	enum exit_status status = EXIT_USAGE;

	if (extract_parse_request(&request, options, &error) < 0 ||
	    add_referenced_figures(&request.figures, options, &error) < 0)
		command_print_error("%s", error.text);
	else if (options_find(options, &own_options[LIST]))
		status = command_finish(print_formats(&request, output, &error), &error);
	else
		status = read_reports(&request, options);
	extract_free_request(&request);
	return (int)status;
}
