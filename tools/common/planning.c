#include "planning.h"

#include "base/text.h"
#include "check/verdicts.h"
#include "io/output.h"
#include "io/path.h"
#include "job/outputs.h"
#include "print/verdicts.h"
#include "study/makefile.h"
#include "study/slurm.h"

#include <errno.h>
#include <unistd.h>

static void print_unknown_names(const struct string_list *names)
{
	if (!names->count)
		return;
	AUTO_FREE char *list = text_format_list((const char *const *)names->items, names->count);

	command_print_error("skipped, since they are no known kind of input: %s", list);
}

void planning_start(struct project *project, const struct options *options, bool is_quiet)
{
	[[gnu::cleanup(string_list_free)]] struct string_list unknown_names = {};

	if (request_start(&project->request, stage_table, options, &project->error) < 0)
		command_fail_usage("%s", project->error.text);
	if (project->excluded &&
	    options_add(&project->request.options, &plan_options[PLAN_EXCLUDE],
	                request_resolve_path(&project->request, project->excluded), &project->error) < 0)
		command_exit_with_error(&project->error);
	for (size_t i = 0; i < options->operands.count; i++)
		string_list_add(&project->operands, "%s", options->operands.items[i]);
	if (inputs_add_operands(&project->request, &project->operands, &unknown_names, &project->error) < 0)
		command_exit_with_error(&project->error);
	if (!is_quiet)
		print_unknown_names(&unknown_names);
	if (config_load(&project->config, &project->request, &project->error) < 0)
		command_exit_with_error(&project->error);
}

void planning_enter_directory(struct project *project, const char *directory)
{
	if (chdir(directory) == 0)
		return;
	if (path_create_directory(directory, &project->error) < 0)
		command_exit_with_error(&project->error);
	if (chdir(directory) < 0) {
		error_format(&project->error, "%s: cannot enter the directory: %s", directory, strerror(errno));
		command_exit_with_error(&project->error);
	}
}

void planning_make_error_absolute(struct error *error)
{
	AUTO_FREE char *directory = getcwd(nullptr, 0);

	if (directory && *error->text != '/')
		error_add_prefix(error, "%s/", directory);
}

void planning_exit_with_error(struct error *error)
{
	planning_make_error_absolute(error);
	command_exit_with_error(error);
}

void planning_create_plan(struct project *project)
{
	if (manifest_import_old_records(&project->error) < 0)
		planning_exit_with_error(&project->error);
	if (plan_create(&project->plan, &project->config, &project->error) < 0)
		command_exit_with_error(&project->error);
	for (size_t i = 0; i < project->plan.inputs.count; i++)
		output_protect(project->plan.inputs.items[i].path);
}

bool planning_save_makefile(struct project *project, const char *path)
{
	AUTO_FREE char *directory = getcwd(nullptr, 0);

	if (!project->request.is_relocation_deferred)
		project->request.makefile_directory =
			directory ? string_list_add(&project->request.strings, "%s", directory) : nullptr;
	AUTO_FREE char *text = makefile_render(&project->plan, &project->error);
	const int result = text ? makefile_save(path, text, &project->error) : -1;

	if (result < 0)
		planning_exit_with_error(&project->error);
	return result > 0;
}

static bool is_named_by_table(const struct plan *plan, const struct rule *rule)
{
	const struct rule *table =
		stage_is_reader(rule->job.stage) ? plan_find_stage(plan, rule->series, STAGE_TABLE) : nullptr;

	return table && plan_is_current(plan, table) && !job_has_valid_result(&rule->job);
}

/* An input that is left out is no failure, but may be why its series has no table. */
static bool should_warn(const struct plan *plan, const struct rule *rule, const struct summary_options *summary)
{
	return !rule->job.stage->needs &&
	       (!summary->is_quiet || plan_find_stage(plan, rule->series, STAGE_MERGE)->job.state == JOB_FAILED);
}

/* Returns whether the rule counts as a failure. */
static bool print_rule_failure(const struct plan *plan, const struct rule *rule, const struct summary_options *summary)
{
	const enum job_state state = rule->job.state;
	const bool is_late = state == JOB_STALE && rule->input && rule->changed_ns >= summary->since_ns;
	const bool is_failure = state == JOB_FAILED || (state == JOB_STALE && !is_late);

	if (state == JOB_DONE || (!is_failure && !should_warn(plan, rule, summary)))
		return false;
	if (summary->shows_tables && is_named_by_table(plan, rule))
		return is_failure;
	AUTO_FREE char *text = plan_describe_state(rule, rule->input);

	if (rule->input && rule->job.missing == JOB_MISSING_COMPANION)
		command_print_error("%s; to read the input without that file, use make redo-%s", text,
		                    rule->input->job_name);
	else if (rule->job.missing == JOB_MISSING_REQUIRED && stage_is_reader(rule->job.stage))
		command_print_error("%s; restore the input or exclude it", text);
	else if (is_failure)
		command_print_error("%s", text);
	else
		command_print_warning("%s%s", text, is_late ? "; the next run will read it" : "");
	return is_failure;
}

/* The exit status for the verdicts of a check. A miss is printed on every run, not only on the one that found it. */
static enum exit_status read_check_status(const struct job *job, bool prints_verdicts)
{
	struct verdicts verdicts;
	struct error error;

	if (!job->stage->checks_references || verdicts_read_json(&verdicts, job->target, &error) < 0)
		return EXIT_DONE;
	const enum exit_status status = verdicts.error          ? EXIT_INPUT_FAILED
	                                : verdicts.missed_count ? EXIT_MISSED
	                                                        : EXIT_DONE;

	if (prints_verdicts) {
		for (size_t i = 0; i < verdicts.warnings.strings.count; i++)
			command_print_warning("%s", verdicts.warnings.strings.items[i]);
		print_missed_references(&verdicts, stderr);
		if (verdicts.error)
			command_print_error("%s", verdicts.error);
	}
	verdicts_free(&verdicts);
	return status;
}

bool planning_needs_summary(struct plan *plan)
{
	[[gnu::cleanup(string_list_free)]] struct string_list obsolete_jobs = {};

	for (size_t i = 0; i < plan->rules.count; i++)
		if (read_check_status(&plan->rules.items[i].job, false) != EXIT_DONE)
			return true;
	plan_list_obsolete_jobs(plan, &obsolete_jobs);
	return obsolete_jobs.count > 0;
}

static bool is_missing_plots(const struct plan *plan)
{
	for (size_t i = 0; i < plan->rules.count; i++)
		if (plan->rules.items[i].job.stage->can_plot && plan->rules.items[i].job.state == JOB_DONE)
			return !plan->rules.items[i].job.stage->can_plot();
	return false;
}

enum exit_status planning_finish_run(struct project *project, const struct summary_options *summary)
{
	struct plan *plan = &project->plan;
	enum exit_status status = EXIT_DONE;
	[[gnu::cleanup(string_list_free)]] struct string_list obsolete_jobs = {};
	bool must_run = false; /* after one later stage has run, the states of the others are outdated */

	for (struct rule *rule = plan->rules.items; rule < plan->rules.items + plan->rules.count; rule++) {
		const enum job_state state = rule->job.state;

		if (rule->input)
			continue;
		must_run |= state == JOB_STALE || state == JOB_PENDING || (state == JOB_FAILED && summary->retries);
		if (must_run && plan_run_rule(plan, rule, &summary->runner_options, &project->error) < 0) {
			planning_make_error_absolute(&project->error);
			job_set_state(&rule->job, JOB_FAILED, text_copy(project->error.text));
		}
	}
	plan_list_obsolete_jobs(plan, &obsolete_jobs);
	if (outputs_remove_jobs(&obsolete_jobs, &project->error) < 0)
		planning_exit_with_error(&project->error);
	manifest_compact(&plan->manifest);
	if (!summary->is_quiet)
		print_unknown_names(&plan->inputs.unknown_names);
	for (size_t i = 0; i < plan->rules.count; i++)
		if (print_rule_failure(plan, &plan->rules.items[i], summary))
			status = EXIT_INPUT_FAILED;
	for (const struct rule *rule = plan->rules.items; rule < plan->rules.items + plan->rules.count; rule++) {
		const enum exit_status verdict =
			rule->job.state == JOB_DONE ? read_check_status(&rule->job, true) : EXIT_DONE;

		if (verdict != EXIT_DONE && status != EXIT_INPUT_FAILED)
			status = verdict;
	}
	if (!summary->is_quiet && is_missing_plots(plan))
		command_print_warning("gnuplot was not found, so there are .gp scripts but no images");
	return status;
}

bool planning_submit(struct project *project, const char *makefile, bool is_quiet)
{
	struct submission submission;

	if (slurm_submit(&project->plan, makefile, &submission, &project->error) < 0)
		command_exit_with_error(&project->error);
	if (submission.array_id && !is_quiet)
		printf("Job array %ld reads %zu %s in %zu %s.\n", submission.array_id, submission.sent_count,
		       submission.sent_count == 1 ? "input" : "inputs", submission.task_count,
		       submission.task_count == 1 ? "task" : "tasks");
	if (submission.queued_count && !is_quiet)
		printf("%zu %s in the queue already.\n", submission.queued_count,
		       submission.queued_count == 1 ? "input is" : "inputs are");
	if (submission.merge_id && !is_quiet)
		printf("Job %ld makes the table afterwards.\n", submission.merge_id);
	return submission.merge_id != 0;
}

enum exit_status planning_end(struct project *project, enum exit_status status)
{
	plan_free(&project->plan);
	config_free(&project->config);
	request_free(&project->request);
	string_list_free(&project->operands);
	return command_finish(0, &project->error) == EXIT_DONE ? status : EXIT_INPUT_FAILED;
}
