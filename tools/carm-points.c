#include "carm_command.h"
#include "emit.h"
#include "progress.h"
#include "traces.h"

#include "carm/printer.h"
#include "io/output.h"
#include "measure/options.h"

#include <stdlib.h>

enum { FORMAT, COUNTERS, OWN_OPTION_COUNT };

static const struct option_spec own_options[OWN_OPTION_COUNT + 1] = {
	[FORMAT] = { "--format", "-f", OPTION_CHOICE, "json|tsv",
	             "a stream for carm-labels and carm-plot, or a table" },
	[COUNTERS] = { "--counters", nullptr, OPTION_FLAG, nullptr,
	               "only print the counters found, and sets for extrae.xml" },
};

static const struct command command = {
	.name = "carm-points",
	.operands = "[TRACE]",
	.summary = "Turns each burst of a Paraver trace into a point of the cache-aware roofline.",
	.options = (const struct option_spec *const[]){ own_options, carm_read_options, carm_filter_options,
	                                                carm_roof_options, traces_options, nullptr },
	.shared_options = (const struct option_spec *const[]){ &measure_option_specs[MEASURE_THREADS],
	                                                       &emit_options[EMIT_OUTPUT], nullptr },
	.reads_standard_input = true,
};

struct job {
	const struct options *options;
	const char *name, *output;
	enum carm_format format;
	struct carm_assumptions assumptions;
	struct rawdata *document;
	struct trace *trace;
	struct carm_filter filter;
	struct carm_window window;
	struct carm_bursts bursts;
	struct carm_roofs roofs;
	struct string_list warnings; /* about the roof */
	bool has_printed;
};

static int print_counters(const struct job *job, struct error *error)
{
	const struct carm_counters counters =
		carm_counters_match(&job->trace->labels, &(struct map){}, job->assumptions);
	struct output output;

	if (output_open(&output, job->output, error) < 0)
		return -1;
	carm_counters_print(&counters, output.stream);
	if (output_close(&output, error) < 0)
		return -1;
	if (carm_counters_require(&counters, error) == 0)
		return 0;
	error_add_prefix(error, "%s: ", job->trace->name);
	return -1;
}

static bool has_roof_option(const struct options *options)
{
	for (const struct option_spec *spec = carm_roof_options; spec->name; spec++)
		if (options_find(options, spec))
			return true;
	return false;
}

/* Returns 1 if `roof` was set, 0 if there is none, or -1. TSV output uses the default roofs if one matches; the
 * readers of a JSON stream select their own. */
static int find_roof(struct job *job, struct carm_roof *roof, struct error *error)
{
	const struct carm_roof_request request = carm_get_roof_request(job->options);
	const struct carm_workload workload = carm_compute_workload(&job->bursts, job->trace);

	if (job->roofs.name)
		return carm_command_select_roof(roof, &job->roofs, &request, &workload, &job->warnings, error) < 0 ? -1
		                                                                                                   : 1;
	AUTO_FREE char *path = job->format == CARM_TSV ? carm_roofs_find_default_path() : nullptr;
	const bool is_found =
		path && carm_roofs_read(&job->roofs, path, error) == 0 &&
		carm_command_select_roof(roof, &job->roofs, &request, &workload, &job->warnings, error) == 0;

	if (path && !is_found)
		command_print_warning("the roof columns are omitted: %s", error->text);
	return is_found;
}

static int print_points(struct job *job, struct error *error)
{
	struct carm_roof roof;
	struct output output;
	const int has_roof = find_roof(job, &roof, error);

	if (has_roof < 0 || output_open(&output, job->output, error) < 0)
		return -1;
	carm_header_write(job->document, job->trace, &job->bursts, &job->window, &job->filter);
	for (size_t i = 0; i < rawdata_count_items(job->document, RAWDATA_WARNINGS); i++)
		command_print_warning("%s: %s", job->trace->name,
		                      rawdata_get_text_item(job->document, RAWDATA_WARNINGS, i));
	if (has_roof)
		carm_command_print_roof("carm-points: roof", &roof, stderr);
	job->has_printed = true;
	if (job->format == CARM_JSON)
		rawdata_write(job->document, output.stream);
	struct carm_iterator iterator = carm_iterator_new(&job->bursts, &job->window, &job->filter);

	carm_print_points(&iterator, job->trace, has_roof ? &roof : nullptr, job->format, output.stream);
	carm_iterator_free(&iterator);
	return output_close(&output, error);
}

static int process_trace(struct job *job, struct error *error)
{
	const struct options *options = job->options;
	const struct paraver_input input = traces_get_input(options, job->name);
	const struct trace_read_options read_options = { (uint32_t)options_get_integer(
								 options, &measure_option_specs[MEASURE_THREADS], 0),
		                                         .show_progress = progress_show };

	traces_protect_files(options, job->name);
	if (!(job->trace = paraver_open_trace(&input, error)))
		return -1;
	if (!job->trace->labels.channels.count)
		return FAIL(error,
		            "%s: has no .pcf, which names its counters; put it beside the trace, or specify --pcf",
		            job->trace->name);
	if (options_find(options, &own_options[COUNTERS]))
		return print_counters(job, error);
	if (carm_filter_open(&job->filter, &job->window, options, job->trace, error) < 0 ||
	    (has_roof_option(options) && carm_command_read_roofs(&job->roofs, nullptr, options, error) < 0) ||
	    output_probe(job->output, error) < 0)
		return -1;
	progress_begin(job->name);
	const int status = carm_bursts_read(&job->bursts, job->trace, job->assumptions, &read_options, &job->window,
	                                    job->document, error);

	progress_end();
	if (status < 0)
		return -1;
	if (carm_filter_select_classes(&job->filter, &job->bursts.counters, error) == 0)
		return print_points(job, error);
	error_add_prefix(error, "%s: ", job->trace->name);
	return -1;
}

/* A shell wildcard may also have matched the .pcf and .row files. */
static const char *get_trace_operand(const struct options *options)
{
	const char *name = nullptr;

	traces_require_operand(options);
	for (size_t i = 0; i < options->operands.count; i++) {
		if (paraver_is_auxiliary_file(options->operands.items[i]))
			continue;
		if (name)
			command_fail_usage("takes one trace, not both %s and %s", name, options->operands.items[i]);
		name = options->operands.items[i];
	}
	return name;
}

int main(int, char **argv)
{
	const struct options *options = command_start(&command, argv);
	struct job job = { options, get_trace_operand(options),
		           options_get_text(options, &emit_options[EMIT_OUTPUT], nullptr),
		           options_get_choice(options, &own_options[FORMAT]), carm_get_assumptions(options) };
	struct error error;

	if (carm_filter_init(&job.filter, options, &error) < 0)
		command_fail_usage("%s", error.text);
	job.document = traces_new_document(job.name, job.name);
	const int status = process_trace(&job, &error);

	/* The error is also written to the stream, so that the next command of the pipeline reports it. */
	if (status < 0 && job.format == CARM_JSON && !job.output && !job.has_printed &&
	    !options_find(options, &own_options[COUNTERS])) {
		rawdata_set_text(job.document, RAWDATA_ERROR, error.text);
		rawdata_write(job.document, stdout);
	}
	string_list_free(&job.warnings);
	carm_roofs_free(&job.roofs);
	carm_bursts_free(&job.bursts);
	carm_window_free(&job.window);
	carm_filter_free(&job.filter);
	trace_close(job.trace);
	rawdata_release(job.document);
	return (int)command_finish(status, &error);
}
