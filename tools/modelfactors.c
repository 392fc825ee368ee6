#include "planning.h"
#include "progress.h"

#include "base/text.h"
#include "io/files.h"
#include "io/path.h"
#include "io/process.h"
#include "io/stream.h"
#include "job/checksum.h"
#include "study/makefile.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#define WORK_DIRECTORY "modelfactors-work"
#define STEP_PREFIX "pop-plan: "

enum { OUTPUT_DIR, OUTPUT, MERGED_INPUT, SLURM, QUIET, DEBUG, OPTION_TOTAL };

static const struct option_spec own_options[OPTION_TOTAL + 1] = {
	[OUTPUT_DIR] = { "--output-dir", "-o", OPTION_TEXT, "DIR",
	                 "where the results go (default: the current directory)", OPTION_OUTPUT | OPTION_DIRECTORY },
	[OUTPUT] = { "--output", nullptr, OPTION_TEXT, "DIR|FILE.json", "the same, or where to copy the merged rawdata",
	             OPTION_OUTPUT | OPTION_DIRECTORY },
	[MERGED_INPUT] = { "--merged-input", nullptr, OPTION_TEXT, "FILE", "the same as an operand",
	                   OPTION_INPUT_FILE },
	[SLURM] = { "--slurm", nullptr, OPTION_FLAG, nullptr, "submit the work to Slurm and return" },
	[QUIET] = { "--quiet", "-q", OPTION_FLAG, nullptr, "print only failures" },
	[DEBUG] = { "--debug", "-d", OPTION_FLAG, nullptr, "print why each input is read, and each job" },
};

/* BasicAnalysis had them up to 0.3.6. */
static const struct option_spec projection_options[] = {
	{ "--project", "-p", OPTION_TEXT, "FILE", nullptr, OPTION_INPUT_FILE },
	{ "--model", nullptr, OPTION_TEXT, "MODEL" },
	{ "--bounds", nullptr, OPTION_TEXT, "yes|no" },
	{ "--sigma", nullptr, OPTION_TEXT, "WEIGHTS" },
};

/* Static, so that they stay reachable at an early exit. */
static struct project project;
static const struct option_spec **study_options;
static struct string_list strings;

static const char *own_string(char *text)
{
	return string_list_add_owned(&strings, text);
}

/* Shows the progress through `input_size` bytes. Sets `step_error` to the first error of pop-plan, since a step that
 * cannot even record its failure is followed by more such. Returns the last message of make. */
static const char *read_make_output(FILE *lines, int64_t input_size, bool is_debugging, const char **step_error)
{
	const char *make_error = "make was stopped";
	int64_t done_size = 0;
	size_t capacity = 0;
	char *line = nullptr;

	while (getline(&line, &capacity, lines) > 0) {
		const struct rule *rule = plan_find_rule(&project.plan, text_trim(line + strcspn(line, " ")));

		if (text_starts_with(line, STEP_PREFIX "warning: "))
			command_print_error("%s", line + strlen(STEP_PREFIX));
		else if (!*step_error && text_starts_with(line, STEP_PREFIX))
			*step_error = own_string(text_copy(line + strlen(STEP_PREFIX)));
		else if (!rule)
			make_error = own_string(text_copy(line));
		done_size += rule ? rule->size : 0;
		progress_show(done_size, input_size);
		if (is_debugging)
			command_print_error("%s", text_trim(line));
	}
	free(line);
	return make_error;
}

static void run_make(const struct options *options)
{
	/* The make that may have started us has its own flags and jobs. */
	static const char *const inherited[] = { "MAKEFLAGS", "GNUMAKEFLAGS", "MFLAGS", "MAKELEVEL", "MAKEFILES" };
	const bool is_debugging = options_find(options, &own_options[DEBUG]);
	const struct plan *plan = &project.plan;
	size_t input_count = 0;
	int64_t input_size = 0;
	int pipe_fds[2];

	for (const struct rule *rule = plan->rules.items; rule < plan->rules.items + plan->rules.count; rule++) {
		if (!rule->is_stale || !rule->input)
			continue;
		input_count++;
		input_size += rule->size;
		if (is_debugging)
			command_print_error("%s", own_string(plan_describe_state(rule, rule->input)));
	}
	AUTO_FREE char *jobs = text_format("-j%zu", max_size(1, min_size(plan_get_job_limit(plan), input_count)));
	char *const argv[] = { "make", "-f", MAKEFILE_NAME, jobs, "PLANNED=yes", "results", nullptr };

	for (size_t i = 0; i < COUNT_OF(inherited); i++)
		unsetenv(inherited[i]);
	if (pipe2(pipe_fds, O_CLOEXEC) < 0) {
		error_format(&project.error, "cannot start make: %s", strerror(errno));
		command_exit_with_error(&project.error);
	}
	const pid_t make = process_start(argv, pipe_fds[1], pipe_fds[1], &project.error);

	if (make < 0)
		command_exit_with_error(&project.error);
	close(pipe_fds[1]);
	if (!is_debugging && !options_find(options, &own_options[QUIET]))
		progress_begin("Reading");
	FILE *lines = memory_require(fdopen(pipe_fds[0], "r"));
	const char *step_error = nullptr, *make_error = read_make_output(lines, input_size, is_debugging, &step_error);

	progress_end();
	fclose(lines);
	if (process_wait(make) != 0 || step_error) {
		error_format(&project.error, "%s; once that is fixed, modelfactors resumes from there",
		             step_error ? step_error : make_error);
		command_exit_with_error(&project.error);
	}
}

static const char *read_result(const char *path, size_t *size)
{
	char *text = stream_load(path, SIZE_MAX, size, nullptr);

	if (text)
		return own_string(text);
	error_format(&project.error, "%s: cannot read: %s", path, strerror(errno));
	command_exit_with_error(&project.error);
}

/* The file has neither the colours nor the width of a terminal, so there the command draws the table again. It does
 * so too if the file could not be written. */
static bool draw_table(const struct job *job)
{
	const int null_fd = open("/dev/null", O_WRONLY | O_CLOEXEC);
	[[gnu::cleanup(string_list_free)]] struct string_list argv = {};

	if (null_fd < 0)
		return false;
	string_list_add_owned(&argv, process_find_sibling(job->stage->command));
	string_list_add_all(&argv, &job->arguments);
	string_list_add(&argv, "%s", job->stage->fixed_option);
	string_list_add_all(&argv, &job->operands);
	fflush(stdout);
	const pid_t process = process_start(argv.items, STDOUT_FILENO, null_fd, &project.error);

	close(null_fd);
	return process > 0 && process_wait(process) <= EXIT_INPUT_FAILED;
}

static void print_tables(void)
{
	const struct plan *plan = &project.plan;
	const char *separator = "";

	for (size_t i = 0; i < project.config.series.count; i++) {
		const struct series *series = &project.config.series.items[i];
		const struct job *table = &plan_find_stage(plan, series, STAGE_TABLE)->job;
		const bool is_saved = table->state == JOB_DONE;

		if (plan_find_stage(plan, series, STAGE_MERGE)->job.state != JOB_DONE)
			continue;
		if (series->name)
			printf("%sSeries %s\n\n", separator, own_string(text_make_printable(series->name)));
		separator = "\n";
		const bool is_drawn = (!is_saved || isatty(STDOUT_FILENO)) && draw_table(table);

		if (is_saved && !is_drawn)
			fputs(read_result(table->target, nullptr), stdout);
	}
}

static void print_result_paths(const char *directory)
{
	const struct plan *plan = &project.plan;

	fflush(stdout);
	for (const struct rule *rule = plan->rules.items; rule < plan->rules.items + plan->rules.count; rule++) {
		const char *path = rule->job.target + strlen(project.request.results);
		const size_t count = rule->job.record.outputs.count;
		AUTO_FREE char *more = text_format(", with %zu more file%s beside it", count - 1, count > 2 ? "s" : "");

		if (rule->job.stage->is_result && !rule->input && plan_is_current(plan, rule))
			command_print_error("the %s is %s%s%s", rule->job.stage->name, directory, path,
			                    count > 1 ? more : "");
	}
	command_print_error("the Makefile, rawdata and logs are in %s" WORK_DIRECTORY, directory);
}

/* The work directory has a marker file for each copy, by which the next run distinguishes it from rawdata of the
 * user's. */
static const char *get_marker_path(const char *copy)
{
	AUTO_FREE char *checksum = checksum_format_file(copy);

	return string_list_add(&strings, JOB_STATE_DIRECTORY "/copies/%s", *checksum ? checksum : "none");
}

static void copy_merged(const char *path)
{
	const struct job *merge = &plan_find_stage(&project.plan, project.config.series.items, STAGE_MERGE)->job;
	size_t size;

	if (merge->state != JOB_DONE)
		return;
	const char *text = read_result(merge->target, &size);

	if (files_write(get_marker_path(merge->target), "", 0, &project.error) < 0 ||
	    files_write(path, text, size, &project.error) < 0)
		command_exit_with_error(&project.error);
}

/* Returns the directory of the results as a prefix: "" or "DIR/". `copy` gets the merged rawdata's name, or nullptr. */
static const char *select_output_paths(const struct options *options, const char **copy)
{
	const char *output = options_get_text(options, &own_options[OUTPUT], nullptr);
	const bool is_file = output && text_ends_with(output, ".json");
	const char *directory = options_get_text(options, &own_options[OUTPUT_DIR], output && !is_file ? output : "");

	*copy = is_file ? output : nullptr;
	return !*directory || text_ends_with(directory, "/") ? directory : own_string(text_format("%s/", directory));
}

/* Another modelfactors may have other options in the same directory, so it waits until this process ends. */
static void enter_work_directory(const char *directory)
{
	planning_enter_directory(&project, *directory ? directory : ".");
	const char *outer = own_string(memory_require(getcwd(nullptr, 0)));

	planning_enter_directory(&project, WORK_DIRECTORY);
	if (!path_is_same_file("..", outer)) {
		error_format(&project.error,
		             "%s" WORK_DIRECTORY ": is a link, so the results would go elsewhere; remove it",
		             directory);
		command_exit_with_error(&project.error);
	}
	if (files_lock(JOB_STATE_DIRECTORY "/lock", &project.error) < 0)
		planning_exit_with_error(&project.error);
	project.request.results = "../";
}

static const struct options *parse_command_line(char *const *argv)
{
	const struct option_spec *unlisted[COUNT_OF(projection_options) + 1] = {};

	for (size_t i = 0; i < COUNT_OF(projection_options); i++)
		unlisted[i] = &projection_options[i];
	study_options = stage_list_options(stage_table);
	const struct command command = {
		.name = "modelfactors",
		.operands = "[STUDY.yaml | INPUT...]",
		.summary =
			"Prints the POP efficiency table of traces. Run again, it redoes only what failed or changed.\n"
			"Standard input is what prv-scan prints.",
		.options = (const struct option_spec *const[]){ own_options, nullptr },
		.shared_options = study_options,
		.ignored = unlisted,
		.reads_standard_input = true,
		.filters_operands = true,
		.unless = (const struct option_spec *const[]){ &own_options[MERGED_INPUT], &projection_options[0],
		                                               nullptr },
	};
	const struct options *options = command_start(&command, argv);

	if (options_find(options, &projection_options[0]) && !options->operands.count)
		command_fail_usage("there are no projections, as in BasicAnalysis since 0.5; name traces instead");
	for (size_t i = 0; i < COUNT_OF(projection_options); i++)
		if (options_find(options, &projection_options[i]))
			command_print_warning("%s has no effect, since there are no projections",
			                      projection_options[i].name);
	for (size_t i = 0; i < options->given.count; i++)
		if (options->given.items[i].spec == &own_options[MERGED_INPUT])
			string_list_add_owned(&project.operands, text_copy(options->given.items[i].text));
	return options;
}

int main(int argc, char **argv)
{
	const struct options *options = parse_command_line(argv);
	const bool is_quiet = options_find(options, &own_options[QUIET]);
	const char *copy, *directory = select_output_paths(options, &copy);

	(void)argc;
	if (copy &&
	    access(own_string(text_format("%s" WORK_DIRECTORY "/%s", directory, get_marker_path(copy))), F_OK) == 0)
		project.excluded = copy;
	planning_start(&project, options, is_quiet);
	if (copy && project.config.series.count > 1)
		command_fail_usage("--output %s can hold only one series", copy);
	enter_work_directory(directory);
	struct summary_options summary = { { &project.config.options, 1 }, job_get_time_ns(), .is_quiet = is_quiet };

	/* As on a terminal, or after 2>&1. */
	summary.shows_tables = !is_quiet && path_is_same_file("/dev/stdout", "/dev/stderr");
	planning_create_plan(&project);
	planning_save_makefile(&project, MAKEFILE_NAME);
	if (options_find(options, &own_options[SLURM])) {
		if (planning_submit(&project, MAKEFILE_NAME, is_quiet)) {
			if (!is_quiet)
				command_print_error("to follow it: make -s -C %s" WORK_DIRECTORY " status", directory);
			return (int)planning_end(&project, EXIT_DONE);
		}
	} else if (plan_find_stale_jobs(&project.plan)) {
		run_make(options);
		plan_find_stale_jobs(&project.plan);
	}
	const enum exit_status status = planning_finish_run(&project, &summary);

	if (copy)
		copy_merged(request_resolve_path(&project.request, copy));
	if (!is_quiet) {
		print_tables();
		print_result_paths(directory);
	}
	return (int)planning_end(&project, status);
}
