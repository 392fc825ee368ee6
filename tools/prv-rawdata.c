#include "command.h"
#include "emit.h"
#include "progress.h"
#include "traces.h"

#include "base/text.h"
#include "io/path.h"
#include "job/batch.h"
#include "measure/measure.h"
#include "metrics/settings.h"
#include "rawdata/run_set.h"

#include <string.h>

static const struct option_spec debug_option = { "--debug", "-d", OPTION_FLAG, nullptr,
	                                         "report why a trace is read more than once" };

static const struct option_spec cpu_times_option = { "--cpu-times", nullptr, OPTION_FLAG, nullptr,
	                                             "report the CPU time of each stage and thread" };

static const struct command command = {
	.name = "prv-rawdata",
	.operands = "[TRACE...]",
	.summary = "Measures Paraver traces, and replays them on an ideal network, in one pass.\n"
		   "Standard input is a trace, or what prv-scan prints.",
	.options = (const struct option_spec *const[]){ measure_option_specs, traces_options, emit_options, nullptr },
	.shared_options =
		(const struct option_spec *const[]){ &batch_options[BATCH_JOBS], &batch_options[BATCH_MAX_TRACE_SIZE],
	                                             &debug_option, &cpu_times_option, nullptr },
	.ignored =
		(const struct option_spec *const[]){ &pop_options[POP_OPTION_METRICS], &pop_options[POP_OPTION_SCALING],
	                                             &pop_options[POP_OPTION_GPU_MODEL], &pop_options[POP_OPTION_ORDER],
	                                             &batch_options[BATCH_MEMORY_PER_JOB], nullptr },
	.reads_standard_input = true,
};

struct job {
	char *name, *path;
	struct rawdata *scanned; /* its document from prv-scan, or nullptr */
	struct options options;  /* those of prv-scan, followed by this command's */
};

struct jobs {
	struct job *items;
	size_t count, capacity;
};

static bool is_stdin_json(void)
{
	const int first = ungetc(getchar(), stdin);

	return first == '{' || first == '[';
}

static int read_scan_documents(struct jobs *jobs, struct error *error)
{
	struct run_set scans = { .accepts_scans = true };
	int status = run_set_read(&scans, "-", error);

	for (size_t i = 0; status == 0 && i < scans.runs.count; i++) {
		const struct run *run = &scans.runs.items[i];

		if (!run->path && !run->error && strcmp(run->trace, "-") == 0)
			status = FAIL(error, "standard input: prv-scan read a trace from a pipe, which cannot be read "
			                     "again; pipe the trace directly to prv-rawdata");
		else
			VECTOR_PUSH(jobs, (struct job){ text_unescape(run->trace),
			                                text_unescape(run->path ? run->path : run->trace),
			                                rawdata_retain(run->document) });
	}
	run_set_free(&scans);
	return status;
}

static int list_jobs(struct jobs *jobs, const struct options *options, struct error *error)
{
	for (size_t i = 0; i < options->operands.count; i++) {
		const char *operand = options->operands.items[i];

		if (strcmp(operand, "-") == 0 && is_stdin_json()) {
			if (read_scan_documents(jobs, error) < 0)
				return -1;
		} else if (!paraver_is_auxiliary_file(operand)) {
			VECTOR_PUSH(jobs, (struct job){ text_copy(operand), text_copy(operand) });
		}
	}
	for (size_t i = 0; i < jobs->count; i++)
		if (traces_load_options(&jobs->items[i].options, jobs->items[i].scanned, options, error) < 0)
			return -1;
	return 0;
}

static struct rawdata *measure_job(const struct job *job, const struct measure_options *settings)
{
	/* Messages use the name that the user typed, if it resolves to the same file. */
	const struct paraver_input input =
		traces_get_input(&job->options, path_is_same_file(job->name, job->path) ? job->name : job->path);
	struct rawdata *document = traces_new_document(job->name, job->path);
	struct error error;

	rawdata_copy_field(document, job->scanned, RAWDATA_LABEL);
	progress_begin(job->name);
	struct trace *trace = paraver_open_trace(&input, &error);

	if (!trace || measure_trace(trace, settings, document, &error) < 0)
		rawdata_set_text(document, RAWDATA_ERROR, error.text);
	progress_end();
	trace_close(trace);
	return document;
}

static enum exit_status run_jobs(const struct jobs *jobs, const struct options *options,
                                 const struct measure_options *settings)
{
	for (size_t i = 0; i < jobs->count; i++)
		traces_protect_files(&jobs->items[i].options, jobs->items[i].path);
	struct emitter emitter = emit_start(options, nullptr);
	struct error error;

	for (const struct job *job = jobs->items; job < jobs->items + jobs->count; job++) {
		AUTO_FREE char *stem = traces_get_stem(job->name);

		if (rawdata_has(job->scanned, RAWDATA_ERROR))
			emit_document_silently(&emitter, rawdata_retain(job->scanned), stem);
		else if (batch_is_too_large(options, job->path, &error))
			command_print_warning("%s: %s", job->name, error.text);
		else
			emit_document(&emitter, measure_job(job, settings), stem);
	}
	if (!emitter.count) {
		command_print_error("no trace is left to measure");
		emitter.status = EXIT_INPUT_FAILED;
	}
	return emit_finish(&emitter);
}

static void print_extra_pass(const char *name, const char *reason)
{
	command_print_error("%s: is read again, since %s", name, reason);
}

static void print_cpu_time(const char *name, uint32_t index, int64_t time_ns)
{
	command_print_error("CPU time of %s %u: %.6f s", name, index, (double)time_ns / 1e9);
}

int main(int, char **argv)
{
	const struct options *options = command_start(&command, argv);
	struct measure_options settings;
	struct jobs jobs = {};
	struct error error;
	enum exit_status status = EXIT_INPUT_FAILED;
	uint32_t job_count;

	if (measure_options_read(&settings, options, &error) < 0 ||
	    batch_parse_job_count(options, &job_count, &error) < 0)
		command_fail_usage("%s", error.text);
	if (!settings.read_options.thread_count)
		settings.read_options.thread_count = job_count;
	settings.read_options.show_progress = progress_show;
	if (options_find(options, &debug_option))
		settings.on_extra_pass = print_extra_pass;
	if (options_find(options, &cpu_times_option))
		settings.read_options.show_cpu_time = print_cpu_time;
	traces_require_operand(options);
	if (list_jobs(&jobs, options, &error) < 0)
		command_print_error("%s", error.text);
	else
		status = run_jobs(&jobs, options, &settings);
	for (size_t i = 0; i < jobs.count; i++) {
		free(jobs.items[i].name);
		free(jobs.items[i].path);
		rawdata_release(jobs.items[i].scanned);
		options_free(&jobs.items[i].options);
	}
	free(jobs.items);
	return (int)status;
}
