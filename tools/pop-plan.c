#include "planning.h"

#include "base/text.h"
#include "io/files.h"
#include "io/path.h"
#include "io/process.h"
#include "io/stream.h"
#include "job/batch.h"
#include "job/escape.h"
#include "job/outputs.h"
#include "study/makefile.h"

#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

enum { OUTPUT, OPTION_TOTAL };

static const struct option_spec own_options[OPTION_TOTAL + 1] = {
	[OUTPUT] = { "--output", "-o", OPTION_TEXT, "FILE", "write there, or to DIR/Makefile, not to standard output",
	             OPTION_OUTPUT },
};

/* Static, so that they stay reachable at an early exit. */
static struct project project;
static const struct option_spec **study_options;

enum { STEP_NAME, STEP_MAKEFILE, STEP_JOB, STEP_TARGET, STEP_GNUPLOT, STEP_SINCE, STEP_OPTION_COUNT };

static const struct option_spec step_options[STEP_OPTION_COUNT] = {
	[STEP_NAME] = { "--step", nullptr, OPTION_TEXT, "NAME" },
	[STEP_MAKEFILE] = { "--makefile", nullptr, OPTION_TEXT, "PATH" },
	[STEP_JOB] = { "--job", nullptr, OPTION_TEXT, "NAME" },
	[STEP_TARGET] = { "--target", nullptr, OPTION_TEXT, "PATH" },
	[STEP_GNUPLOT] = { "--gnuplot", nullptr, OPTION_TEXT, "PATH" },
	[STEP_SINCE] = { "--since", nullptr, OPTION_TIME, "TIME" },
};

/* A call from a generated Makefile: `pop-plan --step=NAME`. */
struct step {
	const struct options *options;
	char *const *argv;
	struct summary_options summary;
	const char *makefile; /* its name in the current directory */
	bool has_moved;       /* make runs in another directory */
};

/* The letters of make's flags come first, then "-j" with its number if it has one, and variables after " -- ". */
static void read_make_flags(struct summary_options *summary)
{
	const char *setting = getenv("MAKEFLAGS");
	AUTO_FREE char *flags = text_copy(setting ? setting : "");
	char *rest = flags;

	for (const char *word; (word = strsep(&rest, " ")) && strcmp(word, "--") != 0;) {
		if (word == flags && *word != '-') {
			summary->is_quiet = strchr(word, 's');
			summary->runner_options.is_forced = strchr(word, 'B');
		} else if (text_starts_with(word, "-j")) {
			const uint32_t count = (uint32_t)strtoul(word + strlen("-j"), nullptr, 10);

			summary->runner_options.job_count = count ? count : UINT32_MAX;
		}
	}
}

static const char *get_required_option(const struct step *step, size_t option)
{
	const char *text = options_get_text(step->options, &step_options[option], nullptr);

	if (!text)
		command_fail_usage("this step needs %s", step_options[option].name);
	return text;
}

static void enter_makefile_directory(struct step *step)
{
	const char *path = get_required_option(step, STEP_MAKEFILE);
	AUTO_FREE char *directory = path_get_directory(path);

	step->makefile = path_get_basename(path);
	step->has_moved = !path_is_same_file(directory, ".");
	planning_enter_directory(&project, directory);
}

static struct plan *load_plan(struct step *step)
{
	enter_makefile_directory(step);
	AUTO_FREE char *text = stream_load(step->makefile, SIZE_MAX, nullptr, nullptr);
	const int result = text ? request_read(&project.request, stage_table, text, &project.error)
	                        : FAIL(&project.error, "cannot read: %s", strerror(errno));

	if (result < 0) {
		error_add_prefix(&project.error, "%s: ", get_required_option(step, STEP_MAKEFILE));
		command_exit_with_error(&project.error);
	}
	request_relocate(&project.request);
	/* The files of rules and references may have gone since they were checked. */
	if (stage_check_options(stage_table, &project.request.options, &project.error) < 0 ||
	    config_load(&project.config, &project.request, &project.error) < 0)
		command_exit_with_error(&project.error);
	request_restore_environment(&project.request);
	planning_create_plan(&project);
	step->summary.runner_options.options = &project.config.options;
	return &project.plan;
}

/* Runs `job`, which is that of `rule` unless that is nullptr. Prints its state and name, unless make was given -s.
 * A failure that is in the manifest is reported by the summary. */
static enum exit_status run_job(const struct step *step, struct job *job, struct rule *rule)
{
	const struct runner_options *options = &step->summary.runner_options;
	const int result = rule ? plan_run_rule(&project.plan, rule, options, &project.error)
	                        : runner_run_job(job, options, &project.error);

	for (size_t i = 0; i < job->backup_paths.count; i++)
		command_print_warning("%s: is the earlier file, which this study did not write or which was edited",
		                      job->backup_paths.items[i]);
	if (result > 0 && !step->summary.is_quiet)
		printf("%-8s%s\n", job_state_names[job->state], job->stage->needs ? job->target : job->name);
	if (result >= 0)
		return EXIT_DONE;
	planning_make_error_absolute(&project.error);
	command_print_error("%s", project.error.text);
	return EXIT_INPUT_FAILED;
}

/* Runs the job of --target with the whole plan, which the stages after those of the inputs need. */
static enum exit_status run_planned_job(struct step *step)
{
	struct plan *plan = load_plan(step);
	const char *target = get_required_option(step, STEP_TARGET);

	for (struct rule *rule = plan->rules.items; rule < plan->rules.items + plan->rules.count; rule++)
		if (strcmp(rule->job.target, target) == 0)
			return run_job(step, &rule->job, rule);
	return EXIT_DONE; /* it has left the study since make started */
}

/* If `recipe` starts with $(LAUNCH), replaces this process by the launcher, which gets the runner with the rest of the
 * recipe. The lock and the thread count are then those of the node that does the work. */
static void exec_launcher(const char *recipe, char *const *argv)
{
	const char *variable = getenv("LAUNCH");
	AUTO_FREE char *copy = text_copy(variable ? variable : "");
	const char *launcher = text_trim(copy);
	struct string_list words = {};

	if (*launcher && text_starts_with(recipe, launcher) && recipe[strlen(launcher)] == ' ') {
		string_list_add(&words, "sh");
		string_list_add(&words, "-c");
		string_list_add(&words, "%s \"$0\" \"$@\"", launcher);
		string_list_add_owned(&words, process_find_sibling("pop-plan"));
		for (argv++; argv[1]; argv++)
			string_list_add(&words, "%s", *argv);
		string_list_add(&words, "%s", recipe + strlen(launcher));
		execv("/bin/sh", words.items);
		command_print_error("cannot run /bin/sh: %s", strerror(errno));
		exit(EXIT_INPUT_FAILED);
	}
}

/* The shell of the recipes. The job of an input is parsed from its recipe, since loading the plan for each input would
 * take quadratic time. */
static enum exit_status run_recipe(struct step *step)
{
	[[gnu::cleanup(string_list_free)]] struct string_list strings = {};
	[[gnu::cleanup(job_free)]] struct job job = {};

	if (step->options->operands.count != 1)
		command_fail_usage("this step needs a recipe");
	const char *recipe = step->options->operands.items[0];

	exec_launcher(recipe, step->argv);
	if (!runner_parse_recipe(&job, stage_table, recipe, get_required_option(step, STEP_TARGET), &strings))
		return run_planned_job(step);
	AUTO_FREE char *gnuplot =
		escape_decode_percent(options_get_text(step->options, &step_options[STEP_GNUPLOT], ""));

	request_restore_gnuplot(gnuplot);
	return run_job(step, &job, nullptr);
}

/* The largest inputs first, so that the last job to end is a short one. */
static int compare_work(const void *first, const void *second)
{
	const struct rule *a = *(const struct rule *const *)first, *b = *(const struct rule *const *)second;
	const int64_t a_size = a->job.stage->needs ? -1 : a->size, b_size = b->job.stage->needs ? -1 : b->size;

	return a_size != b_size ? (a_size < b_size) - (a_size > b_size) : (a > b) - (a < b);
}

/* Or else every job would fail with the same error. */
static void require_writable_directory(const char *path)
{
	AUTO_FREE char *directory = realpath(path, nullptr);

	if (files_probe_directory(directory ? directory : path, &project.error) < 0)
		command_exit_with_error(&project.error);
}

static void print_stale_targets(struct plan *plan)
{
	const char *results = plan->config->request->results;
	const size_t stale_count = plan_find_stale_jobs(plan);

	if (stale_count)
		require_writable_directory(".");
	if (stale_count && *results)
		require_writable_directory(results);
	AUTO_FREE const struct rule **stale = memory_alloc(stale_count, sizeof(const struct rule *));

	for (size_t i = 0, count = 0; i < plan->rules.count; i++)
		if (plan->rules.items[i].is_stale)
			stale[count++] = &plan->rules.items[i];
	qsort(stale, stale_count, sizeof(const struct rule *), compare_work);
	for (size_t i = 0; i < stale_count; i++)
		puts(stale[i]->job.target);
	if (!stale_count && planning_needs_summary(plan))
		puts("--summary");
}

/* Prints the targets that are stale, and then flags for the Makefile, which start with a dash. */
static enum exit_status list_stale_targets(struct step *step)
{
	printf("--since=%lldns\n", (long long)job_get_time_ns());
	struct plan *plan = load_plan(step);
	const struct options *options = &plan->config->options;

	if (options_find(options, &batch_options[BATCH_JOBS]) ||
	    options_find(options, &batch_options[BATCH_MEMORY_PER_JOB]))
		printf("-j%u\n", plan_get_job_limit(plan));
	if (strcmp(get_required_option(step, STEP_NAME), "replan") == 0 &&
	    (planning_save_makefile(&project, step->makefile) || step->has_moved))
		puts("--again");
	else
		print_stale_targets(plan);
	return EXIT_DONE;
}

static enum exit_status run_summary_step(struct step *step)
{
	plan_find_stale_jobs(load_plan(step));
	step->summary.retries = strcmp(get_required_option(step, STEP_NAME), "combine") == 0;
	step->summary.runner_options.is_forced = false;
	return planning_finish_run(&project, &step->summary);
}

/* Reports the failed jobs whose targets are the operands. */
static enum exit_status report_goal_failures(struct step *step)
{
	struct plan *plan = load_plan(step);
	enum exit_status status = EXIT_DONE;

	plan_find_stale_jobs(plan);
	for (const struct rule *rule = plan->rules.items; rule < plan->rules.items + plan->rules.count; rule++)
		for (size_t i = 0; rule->job.state == JOB_FAILED && i < step->options->operands.count; i++) {
			if (strcmp(rule->job.target, step->options->operands.items[i]) != 0)
				continue;
			AUTO_FREE char *text = plan_describe_state(rule, rule->input);

			command_print_error("%s", text);
			status = EXIT_INPUT_FAILED;
		}
	return status;
}

static enum exit_status run_redo_step(struct step *step)
{
	struct plan *plan = load_plan(step);
	struct rule *rule = plan_find_rule(plan, get_required_option(step, STEP_JOB));

	if (!rule || !rule->input || plan_is_skipped(rule)) {
		command_print_error("no input that is read has the name %s; make status lists the names",
		                    get_required_option(step, STEP_JOB));
		return EXIT_INPUT_FAILED;
	}
	step->summary.runner_options.is_forced = step->summary.runner_options.ignores_companions = true;
	for (const struct rule *first = rule;
	     rule < plan->rules.items + plan->rules.count && rule->input == first->input; rule++)
		if (run_job(step, &rule->job, rule) != EXIT_DONE)
			return EXIT_INPUT_FAILED;
	step->summary.runner_options.is_forced = false;
	step->summary.retries = true;
	step->summary.since_ns = 0; /* the other inputs were not asked for */
	plan_find_stale_jobs(plan);
	return planning_finish_run(&project, &step->summary);
}

static enum exit_status list_states(struct step *step)
{
	struct plan *plan = load_plan(step);
	size_t width = 0;

	plan_find_stale_jobs(plan);
	for (size_t i = 0; i < plan->rules.count; i++)
		width = max_size(width, plan->rules.items[i].input ? strlen(plan->rules.items[i].job.name) : 0);
	for (const struct rule *rule = plan->rules.items; rule < plan->rules.items + plan->rules.count; rule++) {
		if (!rule->input && rule->job.state != JOB_FAILED)
			continue;
		AUTO_FREE char *text = plan_describe_state(rule, rule->input), *printable = text_make_printable(text);

		printf("%-8s%-*s  %s\n", job_state_names[rule->job.state], (int)width, rule->job.name, printable);
	}
	return EXIT_DONE;
}

static enum exit_status run_submit_step(struct step *step)
{
	load_plan(step);
	if (planning_submit(&project, step->makefile, step->summary.is_quiet))
		return EXIT_DONE;
	if (!step->summary.is_quiet)
		puts("Nothing to submit: all is up to date.");
	return planning_finish_run(&project, &step->summary);
}

static enum exit_status run_clean_step(struct step *step)
{
	enter_makefile_directory(step);
	if (outputs_remove_all_jobs(&project.error) < 0)
		planning_exit_with_error(&project.error);
	return EXIT_DONE;
}

static enum exit_status run_step(const struct options *options, char *const *argv)
{
	/* A Makefile of release 0.1.0 calls some of these too, and "replan" replaces it. */
	static const struct {
		const char *name;
		enum exit_status (*run)(struct step *step);
	} steps[] = {
		{ "run", run_recipe },
		{ "merge", run_planned_job },
		{ "replan", list_stale_targets },
		{ "list-stale", list_stale_targets },
		{ "summary", run_summary_step },
		{ "combine", run_summary_step },
		{ "goal-status", report_goal_failures },
		{ "redo", run_redo_step },
		{ "status", list_states },
		{ "submit", run_submit_step },
		{ "clean", run_clean_step },
	};
	const int64_t since_ns = options_get_integer(options, &step_options[STEP_SINCE], 0);
	struct step step = { options, argv, { { options, 1 }, since_ns } };
	const char *name = get_required_option(&step, STEP_NAME);

	read_make_flags(&step.summary);
	for (size_t i = 0; i < COUNT_OF(steps); i++)
		if (strcmp(name, steps[i].name) == 0)
			return steps[i].run(&step);
	command_fail_usage("there is no step '%s'; run make again", name);
}

static void print_makefile(void)
{
	planning_create_plan(&project);
	AUTO_FREE char *text = makefile_render(&project.plan, &project.error);

	if (!text)
		command_exit_with_error(&project.error);
	fputs(text, stdout);
}

static void save_makefile(const char *path)
{
	struct stat status;
	const bool is_directory = text_ends_with(path, "/") || (stat(path, &status) == 0 && S_ISDIR(status.st_mode));
	const char *name = is_directory ? MAKEFILE_NAME : path_get_basename(path);
	AUTO_FREE char *directory = is_directory ? text_copy(path) : text_format("%.*s", (int)(name - path), path);

	if (path_is_special(path))
		command_fail_usage("%s: is no file, and a Makefile has to read itself", path);
	if (*directory)
		planning_enter_directory(&project, directory);
	planning_create_plan(&project);
	planning_save_makefile(&project, name);
}

static bool is_step(char *const *argv)
{
	return argv[1] && (text_starts_with(argv[1], "--step=") || text_starts_with(argv[1], "--makefile="));
}

int main(int argc, char **argv)
{
	const struct option_spec *unlisted[STEP_OPTION_COUNT + 1] = {};

	for (size_t i = 0; i < STEP_OPTION_COUNT && is_step(argv); i++)
		unlisted[i] = &step_options[i];
	study_options = stage_list_options(stage_table);
	const struct command command = {
		.name = "pop-plan",
		.operands = "[STUDY.yaml | INPUT...]",
		.summary = "Writes a Makefile that turns traces into efficiency tables, and redoes only what failed or "
			   "changed.\n"
			   "Standard input is what prv-scan prints.",
		.options = (const struct option_spec *const[]){ own_options, nullptr },
		.shared_options = study_options,
		.ignored = unlisted,
		.reads_standard_input = !is_step(argv),
		.filters_operands = true,
	};
	const struct options *options = command_start(&command, argv);
	const char *path = options_get_text(options, &own_options[OUTPUT], "-");

	(void)argc;
	if (is_step(argv))
		return (int)planning_end(&project, run_step(options, argv));
	planning_start(&project, options, false);
	if (strcmp(path, "-") == 0 || strcmp(path, "/dev/stdout") == 0)
		print_makefile();
	else
		save_makefile(path);
	return (int)planning_end(&project, EXIT_DONE);
}
