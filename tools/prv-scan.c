#include "command.h"
#include "emit.h"
#include "traces.h"

#include "base/text.h"
#include "measure/options.h"
#include "syntax/units.h"

#include <string.h>

enum { FORMAT, CHECK, OPTION_TOTAL };
enum format { FORMAT_JSON, FORMAT_TABLE };

static const struct option_spec own_options[OPTION_TOTAL + 1] = {
	[FORMAT] = { "--format", "-f", OPTION_CHOICE, "json|table",
	             "rawdata for the next command, or a table to read" },
	[CHECK] = { "--check", nullptr, OPTION_FLAG, nullptr, "read all of each trace and list its defects" },
};

static const struct command command = {
	.name = "prv-scan",
	.operands = "[TRACE...]",
	.summary = "Describes Paraver traces by their headers: mode, tasks, threads, nodes, duration and size.",
	.options = (const struct option_spec *const[]){ own_options, traces_options, nullptr },
	.shared_options = (const struct option_spec *const[]){ &measure_option_specs[MEASURE_MODE_DETECTION],
	                                                       &emit_options[EMIT_OUTPUT], nullptr },
	.reads_standard_input = true,
};

static int measure_column(struct rawdata *const *documents, size_t count, enum rawdata_field field, const char *heading)
{
	size_t width = strlen(heading);

	for (size_t i = 0; i < count; i++) {
		const char *value = rawdata_get_text(documents[i], field);
		AUTO_FREE char *text = text_make_printable(value ? value : "");

		width = max_size(width, text_count_characters(text));
	}
	return (int)width;
}

static void write_table(struct rawdata *const *documents, size_t count, FILE *out)
{
	const int name_width = measure_column(documents, count, RAWDATA_TRACE, "Trace"),
		  mode_width = measure_column(documents, count, RAWDATA_TRACE_MODE, "Mode");

	fprintf(out, "%-*s  %-*s  %7s  %7s  %6s  %9s  %8s\n", name_width, "Trace", mode_width, "Mode", "Tasks",
	        "Threads", "Nodes", "Duration", "Size");
	for (size_t i = 0; i < count; i++) {
		const struct rawdata *run = documents[i];
		const double node_count = rawdata_get_number(run, RAWDATA_NODE_COUNT),
			     size = rawdata_get_number(run, RAWDATA_SIZE);
		const char *mode = rawdata_get_text(run, RAWDATA_TRACE_MODE);
		const bool has_failed = rawdata_has(run, RAWDATA_ERROR);
		AUTO_FREE char *name = text_make_printable(rawdata_get_text(run, RAWDATA_TRACE));
		AUTO_FREE char *nodes = node_count > 0 ? text_format("%.0f", node_count) : text_copy("-");

		fprintf(out, "%s%*s  ", name, name_width - (int)text_count_characters(name), "");
		if (mode)
			fprintf(out, "%-*s  %7.0f  %7.0f  %6s  %9s  %8s%s", mode_width, mode,
			        rawdata_get_number(run, RAWDATA_TASK_COUNT),
			        rawdata_get_number(run, RAWDATA_PROCESS_COUNT), nodes,
			        units_format_time(1000 * rawdata_get_number(run, RAWDATA_DURATION)).text,
			        size > 0 ? units_format_size(size).text : "-", has_failed ? "  " : "");
		fputs(has_failed ? "failed\n" : "\n", out);
	}
}

static void print_defects(const struct rawdata *document, const char *name)
{
	for (size_t i = 0; i < rawdata_count_items(document, RAWDATA_DEFECTS); i++) {
		const struct rawdata *defect = rawdata_get_object_item(document, RAWDATA_DEFECTS, i);
		const double count = rawdata_get_number(defect, RAWDATA_COUNT);

		(rawdata_get_flag(defect, RAWDATA_HARMLESS) ? command_print_warning : command_print_error)(
			"%s:%.0f: %s (%.0f %s)", name, rawdata_get_number(defect, RAWDATA_LINE),
			rawdata_get_text(defect, RAWDATA_CAUSE), count, count > 1 ? "times" : "time");
	}
}

static void scan_trace(struct emitter *emitter, const struct options *options, const char *path)
{
	const struct paraver_input input = traces_get_input(options, path);
	struct rawdata *document = traces_new_document(path, path);
	struct error error;
	struct trace *trace = paraver_open_trace(&input, &error);
	int status = -1;

	traces_store_options(options, document);
	if (trace) {
		status = (options_find(options, &own_options[CHECK]) ? paraver_check_trace
		                                                     : paraver_sample_trace)(trace, document, &error);
		print_defects(document, trace->name);
	}
	if (status != 0)
		rawdata_set_text(document, RAWDATA_ERROR, error.text);
	(status > 0 ? emit_document_silently : emit_document)(emitter, document, nullptr);
	trace_close(trace);
}

int main(int, char **argv)
{
	const struct options *options = command_start(&command, argv);

	traces_require_operand(options);
	for (size_t i = 0; i < options->operands.count; i++)
		traces_protect_files(options, options->operands.items[i]);
	struct emitter emitter = emit_start(
		options, options_get_choice(options, &own_options[FORMAT]) == FORMAT_TABLE ? write_table : nullptr);

	for (size_t i = 0; i < options->operands.count; i++)
		if (!paraver_is_auxiliary_file(options->operands.items[i]))
			scan_trace(&emitter, options, options->operands.items[i]);
	return (int)emit_finish(&emitter);
}
