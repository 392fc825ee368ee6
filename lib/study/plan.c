#include "study/plan.h"

#include "base/text.h"
#include "io/path.h"
#include "job/batch.h"
#include "job/checksum.h"
#include "job/escape.h"
#include "job/outputs.h"
#include "study/merge.h"

#include <ctype.h>
#include <unistd.h>

#define STAGE_JOB_NAME JOB_STAGE_DIRECTORY "/%s%s" /* of the directory of a series, and a stage */
constexpr int SUFFIX_DIGIT_COUNT = 6;

struct index_list {
	size_t *items;
	size_t count, capacity;
};

struct rule *plan_find_rule(const struct plan *plan, const char *name)
{
	const uint32_t index = string_table_find(&plan->job_names, string_view_from(name));

	return index == MAP_ABSENT ? nullptr : &plan->rules.items[index];
}

const struct rule *plan_find_stage(const struct plan *plan, const struct series *series, const char *stage)
{
	AUTO_FREE char *name = text_format(STAGE_JOB_NAME, series->directory, stage);

	return plan_find_rule(plan, name);
}

bool plan_is_current(const struct plan *plan, const struct rule *rule)
{
	for (size_t i = 0; rule->job.stage->command && i < rule->sources.count; i++)
		if (plan->rules.items[rule->sources.items[i]].job.state != JOB_DONE)
			return false;
	return rule->job.state == JOB_DONE;
}

bool plan_is_skipped(const struct rule *rule)
{
	return rule->input && rule->input->skipped;
}

struct name_use {
	uint32_t candidate_count; /* the inputs that are read and have it as their plain name */
	bool is_taken;
};

struct name_allocator {
	struct plan *plan;
	struct string_table names;         /* in lower case, since some file systems ignore case */
	VECTOR(struct name_use) uses;      /* by the index in `names` */
	struct string_table record_keys;   /* of the readers in the manifest: "PATH\nOPTIONS" */
	VECTOR(const char *) record_names; /* by the index in `record_keys` */
};

/* Valid until the next call. */
static struct name_use *find_use(struct name_allocator *allocator, const char *name)
{
	AUTO_FREE char *key = text_copy(name);

	for (char *character = key; *character; character++)
		*character = (char)tolower((unsigned char)*character);
	const uint32_t index = string_table_add(&allocator->names, string_view_from(key));

	if (index == allocator->uses.count)
		VECTOR_PUSH(&allocator->uses, (struct name_use){});
	return &allocator->uses.items[index];
}

/* Gives `name` to the input, unless another one has it. */
static void try_name(struct name_allocator *allocator, struct input *input, const char *name)
{
	struct name_use *use = find_use(allocator, name);

	if (!use->is_taken)
		input->job_name = string_list_add(&allocator->plan->strings, "%s", name);
	use->is_taken = true;
}

static void index_records(struct name_allocator *allocator)
{
	struct manifest *manifest = &allocator->plan->manifest;

	for (size_t i = 0; i < manifest->entries.count; i++) {
		const char *name = manifest->job_names.strings.items[i];
		const struct job_signature *signature =
			strchr(name, '/') ? nullptr : &manifest_find_record(manifest, name)->signature;

		if (!signature || !signature->files.count)
			continue;
		AUTO_FREE char *key = text_format("%s\n%s", signature->files.items[0].path, signature->options);

		if (string_table_add(&allocator->record_keys, string_view_from(key)) == allocator->record_names.count)
			VECTOR_PUSH(&allocator->record_names, name);
	}
}

static void choose_name(struct name_allocator *allocator, struct input *input)
{
	AUTO_FREE char *plain_name = escape_make_file_name(input->stem);
	const struct job_signature *recorded = &manifest_find_record(&allocator->plan->manifest, plain_name)->signature;

	/* A skipped input does not displace one that is read. */
	if (find_use(allocator, plain_name)->candidate_count == (input->skipped ? 0 : 1) ||
	    (recorded->files.count && strcmp(recorded->files.items[0].path, input->relative_path) == 0))
		try_name(allocator, input, plain_name);
	for (size_t attempt = 0; !input->job_name; attempt++) {
		AUTO_FREE char *origin = text_format("%s%s", attempt ? input->series->directory : "", input->path);
		AUTO_FREE char *suffix = checksum_format_text(origin);
		AUTO_FREE char *name = text_format("%s-%.*s", plain_name, SUFFIX_DIGIT_COUNT, suffix);

		if (attempt > 1)
			text_append(&name, "-%zu", attempt);
		try_name(allocator, input, name);
	}
}

/* Counts the input for its plain name, and gives it the name of its record if that has the same options. */
static void register_input(struct name_allocator *allocator, struct input *input)
{
	[[gnu::cleanup(string_list_free)]] struct string_list arguments = {};
	AUTO_FREE char *plain_name = escape_make_file_name(input->stem);

	find_use(allocator, plain_name)->candidate_count += !input->skipped;
	inputs_add_arguments(input, input->reader, &arguments);
	AUTO_FREE char *options = string_list_join(&arguments, "\n"),
		       *key = text_format("%s\n%s", input->relative_path, options);
	const uint32_t index = string_table_find(&allocator->record_keys, string_view_from(key));

	if (index != MAP_ABSENT)
		try_name(allocator, input, allocator->record_names.items[index]);
}

/* A new string that is equal for inputs that can share their results. */
static char *format_identity(const struct input *input, const struct stage *stages)
{
	[[gnu::cleanup(string_list_free)]] struct string_list parts = {};

	string_list_add(&parts, "%s %s", input->skipped ? "skip" : "read", input->path);
	for (const struct stage *stage = stages; stage->name; stage++)
		if (stage == input->reader || (stage->scope == STAGE_EACH_INPUT && !stage_is_reader(stage)))
			inputs_add_arguments(input, stage, &parts);
	return string_list_join(&parts, "\n");
}

/* Sets the NAME in rawdata/NAME.rawdata.json for each input. Two share one only if they are the same file, read with
 * the same options. An input keeps the name under which the manifest has its record, whichever others come and go. */
static void assign_job_names(struct plan *plan)
{
	struct inputs *inputs = &plan->inputs;
	struct name_allocator allocator = { plan };
	[[gnu::cleanup(string_table_free)]] struct string_table identities = {};
	AUTO_FREE uint32_t *identity_indices = memory_alloc(inputs->count, sizeof *identity_indices);
	AUTO_FREE size_t *first_indices = memory_alloc(inputs->count, sizeof *first_indices); /* by identity */

	index_records(&allocator);
	for (size_t i = 0; i < inputs->count; i++) {
		AUTO_FREE char *identity = format_identity(&inputs->items[i], plan->config->request->stages);
		const size_t identity_count = identities.strings.count;

		identity_indices[i] = string_table_add(&identities, string_view_from(identity));
		if (identity_indices[i] == identity_count) {
			first_indices[identity_count] = i;
			register_input(&allocator, &inputs->items[i]);
		}
	}
	for (size_t i = 0; i < inputs->count; i++) {
		struct input *first = &inputs->items[first_indices[identity_indices[i]]];

		if (!first->job_name)
			choose_name(&allocator, first);
		inputs->items[i].job_name = first->job_name;
	}
	string_table_free(&allocator.names);
	string_table_free(&allocator.record_keys);
	free(allocator.uses.items);
	free(allocator.record_names.items);
}

static bool has_product(const char *const *products, const struct stage *earlier)
{
	for (const char *const *product = products; product && *product; product++)
		if (strcmp(*product, earlier->product) == 0)
			return true;
	return false;
}

static void add_sources(const struct plan *plan, struct rule *rule, const struct index_list *scope)
{
	const struct stage *stage = rule->job.stage;

	for (size_t i = 0; stage->needs && plan->rules.items && i < scope->count; i++) {
		const struct job *source = &plan->rules.items[scope->items[i]].job;

		if (has_product(stage->after, source->stage))
			string_list_add_owned(&rule->job.implicit_inputs, text_copy(source->target));
		else if (!has_product(stage->needs, source->stage))
			continue;
		else if (stage->command)
			string_list_add_owned(&rule->job.operands, text_copy(source->target));
		VECTOR_PUSH(&rule->sources, scope->items[i]);
	}
}

/* Adds the rule, unless it has nothing to work on or is there already. `scope` has the rules that it may need. */
static void add_rule(struct plan *plan, struct rule rule, struct index_list *scope)
{
	const struct stage *stage = rule.job.stage;
	const struct options *options = rule.series ? &rule.series->options : &plan->config->options;
	const struct option_value *threads = stage_find_option(options, stage->threads);
	const char *results = plan->config->request->results, *directory = rule.series ? rule.series->directory : "";
	struct job *job = &rule.job;

	if ((stage->with && !stage_find_option(options, stage->with)) || stage_find_option(options, stage->without))
		return;
	if (rule.input) {
		if (stage_is_reader(stage)
		            ? stage != rule.input->reader
		            : !stage->needs && (rule.input->skipped || !stage->is_input(rule.input->path)))
			return;
		job_set_names(job, rule.input->job_name, results, &plan->strings);
	} else {
		job->name = string_list_add(&plan->strings, STAGE_JOB_NAME, directory, stage->name);
		job->target = string_list_add(&plan->strings, "%s%s%s", stage->is_result ? results : "", directory,
		                              stage->target);
	}
	if (plan_find_rule(plan, job->name)) {
		VECTOR_PUSH(scope, (size_t)(plan_find_rule(plan, job->name) - plan->rules.items));
		return;
	}
	add_sources(plan, &rule, scope);
	if (stage->needs && stage->command && job->operands.count < (stage->needs_two_operands ? 2 : 1)) {
		job_free(job);
		free(rule.sources.items);
		return;
	}
	if (rule.input && !stage->needs)
		string_list_add_owned(&job->operands, text_copy(rule.input->relative_path));
	job->thread_count = threads ? (uint32_t)threads->integer : 0;
	if (rule.input)
		inputs_add_arguments(rule.input, stage, &job->arguments);
	else
		stage_add_arguments(stage, options, &job->arguments);
	if (stage->series_option && rule.series && rule.series->name)
		string_list_add(&job->arguments, "%s=%s", stage->series_option, rule.series->name);
	string_table_add(&plan->job_names, string_view_from(job->name));
	VECTOR_PUSH(scope, plan->rules.count);
	VECTOR_PUSH(&plan->rules, rule);
}

static void add_rules(struct plan *plan, enum stage_scope scope, struct rule pattern, struct index_list *indices)
{
	for (pattern.job.stage = plan->config->request->stages; pattern.job.stage->name; pattern.job.stage++)
		if (pattern.job.stage->scope == scope)
			add_rule(plan, pattern, indices);
}

static void add_all_rules(struct plan *plan)
{
	const struct series *series = plan->config->series.items;
	const size_t series_count = plan->config->series.count;
	struct index_list *series_rules = memory_alloc(series_count, sizeof *series_rules), indices = {};

	for (size_t i = 0; i < plan->inputs.count; i++) {
		const struct input *input = &plan->inputs.items[i];

		add_rules(plan, STAGE_EACH_INPUT, (struct rule){ .series = input->series, .input = input }, &indices);
		for (size_t index = 0; index < indices.count; index++)
			VECTOR_PUSH(&series_rules[input->series - series], indices.items[index]);
		indices.count = 0;
	}
	for (size_t i = 0; i < series_count; i++) {
		add_rules(plan, STAGE_EACH_SERIES, (struct rule){ .series = &series[i] }, &series_rules[i]);
		free(series_rules[i].items);
	}
	for (size_t i = 0; i < plan->rules.count; i++)
		VECTOR_PUSH(&indices, i);
	add_rules(plan, STAGE_WHOLE_STUDY, (struct rule){}, &indices);
	free(indices.items);
	free(series_rules);
}

/* Only an input whose base name, after any link, is that of a target costs a comparison on disk. */
static int refuse_overwriting(const struct plan *plan, struct error *error)
{
	[[gnu::cleanup(string_table_free)]] struct string_table base_names = {};
	/* Lists of rule indices plus 1: the head by the index in `base_names`, and the successor by rule. */
	AUTO_FREE size_t *heads = memory_alloc(plan->rules.count, sizeof *heads);
	AUTO_FREE size_t *successors = memory_alloc(plan->rules.count, sizeof *successors);

	for (size_t i = 0; i < plan->rules.count; i++) {
		const char *base_name = path_get_basename(plan->rules.items[i].job.target);
		const uint32_t index = string_table_add(&base_names, string_view_from(base_name));

		successors[i] = heads[index];
		heads[index] = i + 1;
	}
	for (size_t i = 0; i < plan->inputs.count; i++) {
		const char *path = plan->inputs.items[i].path;
		AUTO_FREE char *resolved = readlink(path, &(char){}, 1) < 0 ? nullptr : realpath(path, nullptr);
		const char *base_name = path_get_basename(resolved ? resolved : path);
		const uint32_t index = string_table_find(&base_names, string_view_from(base_name));

		for (size_t j = index == MAP_ABSENT ? 0 : heads[index]; j; j = successors[j - 1])
			if (path_is_same_file(path, plan->rules.items[j - 1].job.target))
				return FAIL(
					error,
					"%s: is an input, and the plan would overwrite it; plan in another directory",
					plan->inputs.items[i].name);
	}
	return 0;
}

int plan_create(struct plan *plan, const struct study_config *config, struct error *error)
{
	*plan = (struct plan){ .config = config };
	manifest_load(&plan->manifest);
	for (size_t i = 0; i < config->series.count; i++)
		if (inputs_collect(&plan->inputs, config, &config->series.items[i], &plan->manifest, error) < 0)
			return -1;
	assign_job_names(plan);
	add_all_rules(plan);
	return refuse_overwriting(plan, error);
}

/* The first rule without a valid result among `rule` and its sources, up to the merge; or nullptr. */
static const struct rule *find_failed_rule(const struct plan *plan, const struct rule *rule)
{
	for (size_t i = 0; rule->job.stage->command && i < rule->sources.count; i++) {
		const struct rule *source = &plan->rules.items[rule->sources.items[i]], *failed_rule;

		/* A failed roofline or check does not invalidate the report. */
		if ((rule->input || !source->job.stage->command) && (failed_rule = find_failed_rule(plan, source)))
			return failed_rule;
	}
	/* A report is published even if gnuplot fails. */
	const bool is_published = !rule->input && rule->job.stage->command && access(rule->job.target, F_OK) == 0;

	return is_published || job_has_valid_result(&rule->job) ? nullptr : rule;
}

/* What follows the path in a cause that starts with "PATH:", for one of `paths`; or nullptr. */
static const char *skip_path(const char *cause, const char *const *paths)
{
	while (*paths && !(text_starts_with(cause, *paths) && cause[strlen(*paths)] == ':'))
		paths++;
	return *paths ? cause + strlen(*paths) : nullptr;
}

/* For a page: lists the rooflines or the reports that could not be made. Its sources must have been assessed. */
static void list_failures(const struct plan *plan, struct rule *rule)
{
	struct job *job = &rule->job;

	string_list_free(&job->failures);
	for (size_t i = 0; i < rule->sources.count; i++) {
		const struct rule *source = &plan->rules.items[rule->sources.items[i]];
		const struct rule *failed_rule = source->job.stage->can_plot ? find_failed_rule(plan, source) : nullptr;

		if (!failed_rule)
			continue;
		const char *cause = failed_rule->job.cause;
		const struct input *input = source->input;
		const char *rest = input ? skip_path(cause, STRING_ARRAY(input->relative_path, input->path)) : nullptr;

		string_list_add(&job->failures, "%s=%s%s%s", source->job.target,
		                input ? input->name : source->series->name, rest ? "" : ": ", rest ? rest : cause);
	}
	AUTO_FREE char *text = string_list_join(&job->failures, "\n");

	free(job->digest);
	job->digest = *text ? checksum_format_text(text) : nullptr;
}

const struct job_signature *plan_get_signature(struct rule *rule)
{
	if (!rule->signature.program)
		rule->signature = job_make_signature(&rule->job);
	return &rule->signature;
}

static void assess_rule(struct plan *plan, struct rule *rule)
{
	rule->is_assessed = true;
	if (plan_is_skipped(rule)) {
		job_set_state(&rule->job, JOB_SKIPPED, text_copy(rule->input->skipped));
		return;
	}
	if (!rule->job.stage->command)
		merge_set_digest(plan, rule);
	if (rule->job.stage->shows_failures)
		list_failures(plan, rule);
	const struct job_signature *signature = plan_get_signature(rule);

	job_assess_state(&rule->job, manifest_take_record(&plan->manifest, rule->job.name), signature);
	rule->size = rule->changed_ns = 0;
	for (size_t i = 0; i < signature->files.count; i++) {
		rule->size += max_i64(signature->files.items[i].size, 0);
		rule->changed_ns = max_i64(rule->changed_ns, signature->files.items[i].changed_ns);
	}
	manifest_free_signature(&rule->signature);
}

static void assess_sources(struct plan *plan, const struct rule *rule)
{
	for (size_t i = 0; i < rule->sources.count; i++) {
		struct rule *source = &plan->rules.items[rule->sources.items[i]];

		if (!source->is_assessed) {
			assess_sources(plan, source);
			assess_rule(plan, source);
		}
	}
}

size_t plan_find_stale_jobs(struct plan *plan)
{
	size_t stale_count = 0;

	manifest_load(&plan->manifest);
	for (struct rule *rule = plan->rules.items; rule < plan->rules.items + plan->rules.count; rule++) {
		assess_rule(plan, rule);
		rule->is_stale = rule->job.state != JOB_DONE && rule->job.state != JOB_SKIPPED;
		for (size_t source = 0; source < rule->sources.count; source++)
			rule->is_stale |= plan->rules.items[rule->sources.items[source]].is_stale;
		stale_count += rule->is_stale;
	}
	return stale_count;
}

/* Whether the last merge of the series wrote nothing. The table and the report then stay as they are. */
static bool has_failed_merge(struct plan *plan, const struct series *series)
{
	const struct rule *merge = plan_find_stage(plan, series, STAGE_MERGE);
	const enum job_state state = merge->is_assessed ? merge->job.record.state
	                                                : manifest_find_record(&plan->manifest, merge->job.name)->state;

	return state == JOB_FAILED || state == JOB_SKIPPED;
}

/* For the stages of `series`, or with nullptr for those of the whole study. */
static void add_obsolete_jobs(struct plan *plan, const struct series *series, struct string_list *names)
{
	for (const struct stage *stage = plan->config->request->stages; stage->name; stage++) {
		AUTO_FREE char *name = text_format(STAGE_JOB_NAME, series ? series->directory : "", stage->name);

		if (stage->scope == (series ? STAGE_EACH_SERIES : STAGE_WHOLE_STUDY) && !plan_find_rule(plan, name) &&
		    manifest_find_record(&plan->manifest, name)->state != JOB_STALE)
			string_list_add(names, "%s", name);
	}
}

void plan_list_obsolete_jobs(struct plan *plan, struct string_list *names)
{
	bool has_failure = false;

	for (size_t i = 0; i < plan->config->series.count; i++)
		if (has_failed_merge(plan, &plan->config->series.items[i]))
			has_failure = true;
		else
			add_obsolete_jobs(plan, &plan->config->series.items[i], names);
	if (!has_failure)
		add_obsolete_jobs(plan, nullptr, names);
}

static int run_merge(struct plan *plan, struct rule *rule, const struct runner_options *options, struct error *error)
{
	[[gnu::cleanup(runner_release_job)]] struct job_run run = {};
	/* Under the lock, so that an older view of the inputs cannot replace a newer one. */
	int result = runner_lock_job(&run, &rule->job, error);

	manifest_load(&plan->manifest);
	for (size_t i = 0; i < rule->sources.count; i++)
		assess_rule(plan, &plan->rules.items[rule->sources.items[i]]);
	merge_set_digest(plan, rule);
	if (result < 0 || (result = runner_start_job(&run, options, error)) <= 0)
		return result;
	merge_write(plan, rule, run.staged_target);
	if (runner_finish_job(&run, error) < 0)
		return -1;
	if (rule->job.state != JOB_DONE)
		return 1;
	merge_update_members(plan, rule);
	return job_save_record(&rule->job, JOB_DONE, error) < 0 ? -1 : 1;
}

int plan_run_rule(struct plan *plan, struct rule *rule, const struct runner_options *options, struct error *error)
{
	const struct stage *stage = rule->job.stage;
	[[gnu::cleanup(string_list_free)]] struct string_list obsolete_jobs = {};

	if (!stage->command)
		return run_merge(plan, rule, options, error);
	if (stage->scope == STAGE_EACH_SERIES && has_failed_merge(plan, rule->series)) {
		job_set_state(&rule->job, JOB_SKIPPED, text_copy("the runs could not be merged"));
		return 0;
	}
	/* The report would show the verdicts of a check that has been turned off. */
	if (stage->scope == STAGE_EACH_SERIES)
		add_obsolete_jobs(plan, rule->series, &obsolete_jobs);
	if (outputs_remove_jobs(&obsolete_jobs, error) < 0)
		return -1;
	if (stage->shows_failures) {
		assess_sources(plan, rule);
		list_failures(plan, rule);
	}
	return runner_run_job(&rule->job, options, error);
}

char *plan_describe_state(const struct rule *rule, const struct input *input)
{
	const char *cause = rule->job.cause, *name = rule->job.target;

	if (input && stage_is_reader(rule->job.stage))
		name = input->name;
	else if (text_starts_with(name, "../"))
		name += strlen("../"); /* relative to the directory of the results */
	if (!cause)
		return text_copy(name);
	const char *rest = skip_path(cause, input ? STRING_ARRAY(input->relative_path, input->path)
	                                          : STRING_ARRAY(path_get_basename(name)));

	return rest ? text_format("%s%s", name, rest) : text_format("%s: %s", name, cause);
}

void plan_free(struct plan *plan)
{
	for (size_t i = 0; i < plan->rules.count; i++) {
		job_free(&plan->rules.items[i].job);
		manifest_free_signature(&plan->rules.items[i].signature);
		free(plan->rules.items[i].sources.items);
	}
	free(plan->rules.items);
	free(plan->inputs.items);
	string_list_free(&plan->inputs.unknown_names);
	string_list_free(&plan->inputs.strings);
	string_table_free(&plan->job_names);
	manifest_free(&plan->manifest);
	string_list_free(&plan->strings);
	*plan = (struct plan){};
}

uint32_t plan_get_job_limit(const struct plan *plan)
{
	uint32_t thread_count = 0;

	for (size_t i = 0; i < plan->rules.count; i++)
		thread_count = (uint32_t)max_size(thread_count, plan->rules.items[i].job.thread_count);
	return batch_get_job_limit(&plan->config->options, thread_count);
}
