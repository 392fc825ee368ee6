#include "command.h"

#include "io/output.h"
#include "metrics/notes.h"
#include "metrics/workload.h"
#include "print/print.h"
#include "print/report_values.h"

#include <sys/ioctl.h>

enum { FORMAT, OUTPUT, OUTPUT_DIR, MERGED_INPUT, EXPLAIN, OR_FIGURES, DEBUG, OPTION_TOTAL };
enum format { FORMAT_TABLE, FORMAT_JSON, FORMAT_CSV, FORMAT_MARKDOWN };
constexpr size_t DEFAULT_WIDTH = 120;

static const struct option_spec own_options[OPTION_TOTAL + 1] = {
	[FORMAT] = { "--format", "-f", OPTION_CHOICE, "table|json|csv|markdown", "what to print" },
	[OUTPUT] = { "--output", "-o", OPTION_TEXT, "FILE", "write there, not to standard output", OPTION_OUTPUT },
	[OUTPUT_DIR] = { "--output-dir", nullptr, OPTION_TEXT, "DIR", "also write BasicAnalysis's CSV files there",
	                 OPTION_OUTPUT | OPTION_DIRECTORY },
	[MERGED_INPUT] = { "--merged-input", nullptr, OPTION_TEXT, "FILE", "the same as an operand",
	                   OPTION_INPUT_FILE },
	[EXPLAIN] = { "--explain", nullptr, OPTION_TEXT, "METRIC", "give its meaning, formula and usual causes" },
	[OR_FIGURES] = { "--or-figures", nullptr, OPTION_FLAG, nullptr,
	                 "if no run has useful times, list their figures" },
	[DEBUG] = { "--debug", "-d", OPTION_FLAG, nullptr, "list the runs on standard error, in the order read" },
};

static const struct command command = {
	.name = "pop-metrics",
	.operands = "[FILE...]",
	.summary = "Prints the POP efficiency metrics of the runs in rawdata files, and what to fix first.",
	.options = (const struct option_spec *const[]){ own_options, pop_options, nullptr },
	.reads_standard_input = true,
	.unless = (const struct option_spec *const[]){ &own_options[MERGED_INPUT], &own_options[EXPLAIN], nullptr },
};

static int read_inputs(struct run_set *study, const struct options *options, struct error *error)
{
	for (size_t i = 0; i < options->given.count; i++) {
		const struct option_value *given = &options->given.items[i];

		if (given->spec != &own_options[MERGED_INPUT])
			continue;
		command_register_input(&command, given->text);
		if (run_set_read(study, given->text, error) < 0)
			return -1;
	}
	for (size_t i = 0; i < options->operands.count; i++)
		if (run_set_read(study, options->operands.items[i], error) < 0)
			return -1;
	for (size_t i = 0; i < study->runs.count && options_find(options, &own_options[DEBUG]); i++) {
		const struct run *run = &study->runs.items[i];

		command_print_error("run %zu: %s: %s, %u processes, scope %s%s", i + 1, run->trace,
		                    mode_format(run->mode).text, run->used.processes, run->scope,
		                    run->has_failed ? ", failed"
		                    : run->error    ? ", left out"
		                                    : "");
	}
	return 0;
}

static struct terminal query_terminal(FILE *stream)
{
	struct winsize size;
	const bool has_width = ioctl(fileno(stream), TIOCGWINSZ, &size) == 0 && size.ws_col;

	return (struct terminal){ has_width ? size.ws_col : DEFAULT_WIDTH, command_uses_colour(stream), has_width };
}

/* To standard error, for CSV, which has no field for notes and findings. */
static void print_notes(const struct analysis *analysis, const struct diagnosis *diagnosis)
{
	AUTO_FREE char *scaling = scaling_describe(&analysis->scaling);

	command_print_error("%s", scaling);
	for (size_t i = 0; i < analysis->notes.count; i++) {
		const struct note *note = &analysis->notes.items[i];

		if (note->is_repeat || diagnosis_replaces_note(diagnosis, note))
			continue;
		AUTO_FREE char *text = note_describe(analysis, note);

		if (note->kind == NOTE_WARNING)
			command_print_warning("%s", text);
		else if (note->kind != NOTE_LEGEND)
			command_print_error("%s%s", note->kind == NOTE_SCOPE ? "scope: " : "", text);
	}
	for (size_t i = 0; i < diagnosis->findings.count && !analysis->lists_regions; i++)
		command_print_error("%s: %s", analysis->subject->run->trace, diagnosis->findings.items[i].text);
}

static int write_outputs(const struct analysis *analysis, const struct options *options, struct error *error)
{
	const char *path = options_get_text(options, &own_options[OUTPUT], nullptr);
	const char *directory = options_get_text(options, &own_options[OUTPUT_DIR], nullptr);
	struct output output;

	if (output_check(path, error) < 0 || (directory && print_basicanalysis_files(analysis, directory, error) < 0) ||
	    output_open(&output, path, error) < 0)
		return -1;
	[[gnu::cleanup(diagnosis_free)]] struct diagnosis diagnosis = diagnosis_make(analysis);

	switch ((enum format)options_get_choice(options, &own_options[FORMAT])) {
	case FORMAT_TABLE:
		print_table(analysis, &diagnosis, query_terminal(output.stream), output.stream);
		break;
	case FORMAT_JSON:
		print_json(analysis, &diagnosis, output.stream);
		break;
	case FORMAT_CSV:
		print_csv(analysis, output.stream);
		print_notes(analysis, &diagnosis);
		break;
	case FORMAT_MARKDOWN:
		print_markdown(analysis, &diagnosis, output.stream);
		break;
	}
	return output_close(&output, error);
}

/* To standard error, when there is no table whose notes could list them. */
static void print_failures(const struct run_set *study)
{
	for (size_t i = 0; i < study->runs.count; i++) {
		AUTO_FREE char *text =
			study->runs.items[i].error ? run_describe_failure(&study->runs.items[i]) : nullptr;

		if (text)
			command_print_error("%s", text);
	}
}

static bool has_figures_only(const struct run_set *study)
{
	return !run_set_is_measured(study) &&
	       run_set_count_failures(study) + run_set_count_excluded(study) < study->runs.count;
}

static int write_figures(const struct run_set *study, const struct options *options, struct error *error)
{
	struct output output;

	if (output_open(&output, options_get_text(options, &own_options[OUTPUT], nullptr), error) < 0)
		return -1;
	print_run_set_figures(study, output.stream);
	return output_close(&output, error) < 0 ? -1 : run_set_check_failures(study, error);
}

static int analyze_inputs(struct run_set *study, const struct settings *settings, const struct options *options,
                          struct error *error)
{
	[[gnu::cleanup(analysis_free)]] struct analysis analysis = {};

	if (read_inputs(study, options, error) < 0)
		return -1;
	if (workloads_check(settings, study, error) < 0)
		command_fail_usage("%s", error->text);
	if (options_find(options, &own_options[OR_FIGURES]) && has_figures_only(study))
		return write_figures(study, options, error);
	if (analysis_make(&analysis, study, settings, error) < 0) {
		print_failures(study);
		return -1;
	}
	return write_outputs(&analysis, options, error) < 0 ? -1 : run_set_check_failures(study, error);
}

static int explain_metric(const char *name, const struct options *options, struct error *error)
{
	const enum metric_id id = metric_find_by_name(name);
	struct output output;

	if (id == METRIC_NONE)
		command_fail_usage("--explain takes the name of a row or its key in pop-metrics(7), such as "
		                   "load_balance, not '%s'",
		                   name);
	if (output_open(&output, options_get_text(options, &own_options[OUTPUT], nullptr), error) < 0)
		return -1;
	if (options_get_choice(options, &own_options[FORMAT]) == FORMAT_JSON)
		print_explanation_json(id, output.stream);
	else
		print_explanation(id, query_terminal(output.stream), output.stream);
	return output_close(&output, error);
}

int main(int, char **argv)
{
	const struct options *options = command_start(&command, argv);
	const char *metric = options_get_text(options, &own_options[EXPLAIN], nullptr);
	struct settings settings;
	static struct run_set study = {
		.storage = RUN_STORAGE_FOR_ANALYSIS
	}; /* not freed, since that is slow for a large study */
	struct error error;

	if (settings_parse_options(&settings, options, &error) < 0)
		command_fail_usage("%s", error.text);
	const int result =
		metric ? explain_metric(metric, options, &error) : analyze_inputs(&study, &settings, options, &error);

	settings_free(&settings);
	return (int)command_finish(result, &error);
}
