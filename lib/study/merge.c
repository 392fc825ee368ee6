#include "study/merge.h"

#include "base/text.h"
#include "job/checksum.h"
#include "job/escape.h"
#include "rawdata/recording.h"
#include "rawdata/run_set.h"
#include "syntax/json.h"

#include <unistd.h>

/* A study of version 0.1.0, or one that has lost its manifest, has only the merged rawdata. */
static void recover_members(struct job_record *record, const struct series *series)
{
	AUTO_FREE char *path = text_format("%s" STAGE_MERGED_NAME, series->directory);
	[[gnu::cleanup(run_set_free)]] struct run_set set = { .storage = RUN_STORAGE_FOR_MERGE };
	struct error ignored;
	const size_t run_count = run_set_read(&set, path, &ignored) == 0 ? set.runs.count : 0;

	for (size_t i = 0; i < run_count; i++) {
		const struct run *run = &set.runs.items[i];
		const char *name = string_list_add_owned(&record->strings, text_unescape(run->trace));
		const char *run_path =
			run->path ? string_list_add_owned(&record->strings, text_unescape(run->path)) : "";

		VECTOR_PUSH(&record->members, (struct series_member){ name, run_path, "", !run->error });
	}
}

void membership_load(struct membership *membership, const struct series *series, const struct job_record *merge_record)
{
	*membership = (struct membership){ merge_record->members.count ? merge_record : &membership->recovered };
	if (!merge_record->members.count)
		recover_members(&membership->recovered, series);
	for (size_t i = 0; i < membership->record->members.count; i++) {
		const struct series_member *member = &membership->record->members.items[i];

		if (string_table_add(&membership->names, string_view_from(member->name)) == membership->by_name.count)
			VECTOR_PUSH(&membership->by_name, member);
	}
}

const struct series_member *membership_find_member(const struct membership *membership, const char *name)
{
	const uint32_t index = string_table_find(&membership->names, string_view_from(name));

	return index == MAP_ABSENT ? nullptr : membership->by_name.items[index];
}

void membership_free(struct membership *membership)
{
	manifest_free_record(&membership->recovered);
	string_table_free(&membership->names);
	free(membership->by_name.items);
}

static void add_stamp_line(struct string_list *lines, const struct file_stamp *stamp)
{
	string_list_add(lines, "%lld %lld", (long long)stamp->size, (long long)stamp->modified_ns);
}

void merge_set_digest(const struct plan *plan, struct rule *rule)
{
	[[gnu::cleanup(string_list_free)]] struct string_list lines = {};

	for (const struct input *input = plan->inputs.items; input < plan->inputs.items + plan->inputs.count; input++) {
		if (input->series != rule->series)
			continue;
		const struct job *job = &plan_find_rule(plan, input->job_name)->job;
		const enum job_state state = job_has_valid_result(job) ? JOB_DONE : job->state;
		const struct job_signature *signature = &job->record.signature;

		string_list_add(&lines, "%s\n%s\n%s\n%s\n%s", input->name, input->label ? input->label : "",
		                job->target, job_state_names[state], state == JOB_DONE ? "" : job->cause);
		if (state == JOB_DONE)
			add_stamp_line(&lines, &job->record.target);
		/* These determine the document of the failure. */
		if (state == JOB_FAILED && signature->program)
			string_list_add(&lines, "%s\n%s", signature->program, signature->options);
		for (size_t j = 0; state == JOB_FAILED && j < signature->files.count; j++)
			add_stamp_line(&lines, &signature->files.items[j]);
	}
	AUTO_FREE char *all = string_list_join(&lines, "\n");

	free(rule->job.digest);
	rule->job.digest = checksum_format_text(all);
}

/* The reader's document of a failed run has its size, which shows whether it would have been the reference. */
static int add_missing_run(struct run_set *set, const struct rule *source, const struct input *input,
                           struct error *error)
{
	const struct job *job = &source->job;
	const bool has_run = (job->state == JOB_FAILED || job->state == JOB_PENDING) && job->record.failure_document;
	json_t *recorded = has_run ? json_loads(job->record.failure_document, 0, nullptr) : nullptr;
	struct rawdata *document =
		recorded ? rawdata_from_json(recorded) : rawdata_new(job->stage->name, input->name, input->path);
	AUTO_FREE char *cause = plan_describe_state(source, input);

	if (!json_object_get(recorded, "runs")) {
		rawdata_set_text(document, RAWDATA_ERROR, cause);
		if (job->state != JOB_FAILED)
			rawdata_set_flag(document, RAWDATA_LEFT_OUT, true);
	}
	const int result = run_set_add(set, rawdata_to_json(document), error);

	rawdata_release(document);
	return result;
}

/* Sets the warnings of `changes` to those of `run`, if any of them has a relative path to expand. */
static void expand_warning_paths(const struct run *run, struct rawdata *changes)
{
	bool has_relative_path = false;

	for (size_t i = 0; i < run->warnings.count; i++)
		has_relative_path |= strstr(rawdata_get_text_cell(run->warnings, i), "../") != nullptr;
	for (size_t i = 0; i < run->warnings.count && has_relative_path; i++) {
		AUTO_FREE char *text = text_unescape(rawdata_get_text_cell(run->warnings, i));
		AUTO_FREE char *expanded = escape_expand_parents(text);

		rawdata_add_text_item(changes, RAWDATA_WARNINGS, expanded);
	}
}

/* Gives the run the name that the user typed. The runs of a file that holds several have "#2" and so on after its name,
 * and that of a directory has the name of its first file. */
static void set_run_name(struct run *run, const struct input *input)
{
	const char *paths[] = { input->relative_path, input->path }; /* release 0.1.0 passed the second to the reader */
	AUTO_FREE char *trace = text_unescape(run->trace);
	struct rawdata *changes = rawdata_new_object();

	for (size_t i = 0; i < COUNT_OF(paths); i++) {
		if (!text_starts_with(trace, paths[i]) || !strchr("#/", trace[strlen(paths[i])]))
			continue;
		const char *suffix = trace + strlen(paths[i]);
		AUTO_FREE char *name = text_format("%s%s", input->name, *suffix == '#' ? suffix : "");

		/* The study was moved with its inputs. */
		if (!*suffix && run->path && strcmp(run->path, input->path) != 0 && access(run->path, F_OK) < 0)
			rawdata_set_text(changes, RAWDATA_PATH, input->path);
		rawdata_set_text(changes, RAWDATA_TRACE, name);
		rawdata_remove(changes, RAWDATA_WARNINGS);
		expand_warning_paths(run, changes);
	}
	if (input->label)
		rawdata_set_text(changes, RAWDATA_LABEL, input->label);
	run_rename(run, changes);
	rawdata_release(changes);
}

struct merger {
	const struct plan *plan;
	struct run_set set;
	struct string_table input_paths;       /* escaped, as in a document */
	VECTOR(const struct job *) input_jobs; /* by the index in `input_paths` */
};

static bool has_recording(const struct job *job, const struct run *run)
{
	[[gnu::cleanup(run_set_free)]] struct run_set set = {};
	struct rawdata *document = run_load_document(run);
	struct error ignored;
	bool is_found = false;

	if (job_has_valid_result(job) && run_set_read(&set, job->target, &ignored) == 0)
		for (size_t i = 0; i < set.runs.count; i++)
			is_found |= recording_is_same(set.runs.items[i].document, document);
	rawdata_release(document);
	return is_found;
}

/* The job of the input at the path of `run`, or nullptr. */
static const struct job *find_owner(const struct merger *merger, const struct run *run)
{
	const uint32_t index = string_table_find(&merger->input_paths, string_view_from(run->path ? run->path : ""));

	return index != MAP_ABSENT && merger->input_jobs.items ? merger->input_jobs.items[index] : nullptr;
}

static int add_input_runs(struct merger *merger, const struct input *input, struct error *error)
{
	const struct rule *source = plan_find_rule(merger->plan, input->job_name);
	[[gnu::cleanup(run_set_free)]] struct run_set own = { .store = run_store_retain(merger->set.store),
		                                              .storage = RUN_STORAGE_FOR_MERGE };

	if (job_has_valid_result(&source->job) ? run_set_read(&own, source->job.target, error) < 0
	                                       : add_missing_run(&own, source, input, error) < 0)
		return -1;
	run_set_begin_study(&merger->set, own.other_keys);
	for (size_t i = 0; i < own.runs.count; i++) {
		struct run run = own.runs.items[i];
		const struct job *owner = find_owner(merger, &run);

		/* An input of rawdata may hold an old result of a recording that the series reads itself. */
		if (owner && owner != &source->job && (run.error || has_recording(owner, &run)))
			continue;
		set_run_name(&run, input);
		/* Otherwise an older run of that path would be taken for a retry. The document keeps the path. */
		if (owner && run.error)
			run.path = nullptr;
		run_set_add_stored(&merger->set, run);
	}
	run_set_end_study(&merger->set);
	return 0;
}

static int add_series_runs(struct merger *merger, const struct series *series, struct error *error)
{
	const struct inputs *inputs = &merger->plan->inputs;
	int result = 0;

	for (const struct input *input = inputs->items; input < inputs->items + inputs->count; input++) {
		AUTO_FREE char *path = input->series == series && !input->skipped ? text_escape(input->path) : nullptr;

		if (path && string_table_add(&merger->input_paths, string_view_from(path)) == merger->input_jobs.count)
			VECTOR_PUSH(&merger->input_jobs, &plan_find_rule(merger->plan, input->job_name)->job);
	}
	for (size_t i = 0; i < inputs->count && result == 0; i++)
		if (inputs->items[i].series == series)
			result = add_input_runs(merger, &inputs->items[i], error);
	return result;
}

/* The name of an input that is newly missing, if a merge would now drop a run of the last one; otherwise nullptr. */
static const char *find_blocking_input(const struct plan *plan, const struct rule *rule)
{
	[[gnu::cleanup(membership_free)]] struct membership membership = {};
	[[gnu::cleanup(string_table_free)]] struct string_table retained_names = {}, retained_paths = {};
	const char *missing_name = nullptr;
	bool drops_run = false;

	membership_load(&membership, rule->series, &rule->job.record);
	for (const struct input *input = plan->inputs.items; input < plan->inputs.items + plan->inputs.count; input++) {
		if (input->series != rule->series)
			continue;
		const struct job *job = &plan_find_rule(plan, input->job_name)->job;
		const struct series_member *member = membership_find_member(&membership, input->name);

		if (job_has_valid_result(job) || (access(input->path, R_OK) == 0 && job->missing == JOB_MISSING_NONE)) {
			string_table_add(&retained_names, string_view_from(input->name));
			string_table_add(&retained_paths, string_view_from(input->path));
		} else if (!missing_name && (!member || member->has_result)) {
			missing_name = input->name;
		}
	}
	for (size_t i = 0; i < membership.record->members.count; i++) {
		const struct series_member *member = &membership.record->members.items[i];

		drops_run |= member->has_result &&
		             string_table_find(&retained_names, string_view_from(member->name)) == MAP_ABSENT &&
		             string_table_find(&retained_paths, string_view_from(member->path)) == MAP_ABSENT;
	}
	return drops_run ? missing_name : nullptr;
}

void merge_write(const struct plan *plan, struct rule *rule, const char *path)
{
	struct merger merger = { plan,
		                 { .store = run_store_new(RUN_STORAGE_FOR_MERGE), .storage = RUN_STORAGE_FOR_MERGE } };
	struct error error;
	const int result = add_series_runs(&merger, rule->series, &error);
	const char *blocking_input = find_blocking_input(plan, rule);
	bool is_empty = result == 0, has_pending_input = false;

	for (size_t i = 0; i < merger.set.runs.count; i++)
		is_empty &= merger.set.runs.items[i].error != nullptr;
	for (size_t i = 0; i < merger.input_jobs.count; i++)
		has_pending_input |= merger.input_jobs.items[i]->state == JOB_PENDING;
	if (blocking_input)
		job_set_state(&rule->job, JOB_FAILED,
		              text_format("the table is not replaced while %s is missing", blocking_input));
	else if (is_empty)
		job_set_state(&rule->job, has_pending_input ? JOB_SKIPPED : JOB_FAILED,
		              text_copy(merger.set.runs.count ? "no input has a result, so no table is made"
		                                              : "no input is left, so no table is made"));
	else if (result < 0 || run_set_save(&merger.set, path, &error) < 0)
		job_set_state(&rule->job, JOB_FAILED, text_copy(error.text));
	else
		job_set_state(&rule->job, JOB_DONE, nullptr);
	run_set_free(&merger.set);
	string_table_free(&merger.input_paths);
	free(merger.input_jobs.items);
}

void merge_update_members(const struct plan *plan, struct rule *rule)
{
	rule->job.record.members.count = 0;
	for (const struct input *input = plan->inputs.items; input < plan->inputs.items + plan->inputs.count; input++)
		if (input->series == rule->series)
			VECTOR_PUSH(&rule->job.record.members,
			            (struct series_member){
					    input->name, input->path, input->job_name,
					    job_has_valid_result(&plan_find_rule(plan, input->job_name)->job) });
}
