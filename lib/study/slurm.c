#include "study/slurm.h"

#include "base/text.h"
#include "io/files.h"
#include "io/process.h"
#include "job/checksum.h"
#include "job/escape.h"
#include "study/makefile.h"
#include "syntax/json.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define SLURM_DIRECTORY JOB_STATE_DIRECTORY "/slurm/"
#define SUBMITTED_JOBS_PATH SLURM_DIRECTORY "submitted.json"
#define DIGITS "0123456789"

struct slurm_job {
	long id;
	char cluster[256]; /* "" for the local cluster */
};

struct submitter {
	struct plan *plan;
	struct submission *submission;
	struct error *error;
	const char *command;               /* pop-plan, quoted */
	struct string_list sbatch_options; /* the user's */
	struct string_list work;           /* for each stale input, a line of shell for each of its jobs */
	/* For each input in a task of a job array, and for each merge job, in submission order: */
	struct string_list keys;      /* "ID[_TASK][;CLUSTER]" */
	struct string_list checksums; /* of the work, which is not submitted again meanwhile; "" for a merge job */
};

/* Runs `argv` without the environment variables whose "NAME=VALUE" starts with one of `prefixes`. Returns its standard
 * output as a new string, or nullptr. */
static char *run_without_variables(char *const *argv, const char *const *prefixes, struct error *error)
{
	char **original = environ;
	[[gnu::cleanup(string_list_free)]] struct string_list filtered = {};

	for (char **variable = original; *variable; variable++) {
		const char *const *prefix = prefixes;

		while (*prefix && !text_starts_with(*variable, *prefix))
			prefix++;
		if (!*prefix)
			string_list_add_owned(&filtered, text_copy(*variable));
	}
	environ = filtered.items;
	char *output = process_capture_output(argv, error);

	environ = original;
	return output;
}

/* Runs squeue or scontrol for `cluster` alone. Each SQUEUE_ variable is a default filter or format. */
static char *run_query(const char *command, const char *cluster, const char *const *arguments, struct error *error)
{
	[[gnu::cleanup(string_list_free)]] struct string_list argv = {};

	string_list_add(&argv, "%s", command);
	if (*cluster)
		string_list_add(&argv, "--clusters=%s", cluster);
	while (*arguments)
		string_list_add(&argv, "%s", *arguments++);
	return run_without_variables(argv.items, STRING_ARRAY("SQUEUE_", "SLURM_CLUSTERS="), error);
}

/* Parses "ID[_TASK][;CLUSTER]", the format of `sbatch --parsable` with an optional array task. `id` is 0 if `text` has
 * another format. */
static struct slurm_job parse_job(const char *text)
{
	const char *suffix = text + strspn(text, DIGITS);
	struct slurm_job job = {};

	if (*suffix == '_')
		suffix += 1 + strspn(suffix + 1, DIGITS);
	if (suffix > text && (!*suffix || (*suffix == ';' && !strpbrk(suffix, " \t")))) {
		job.id = strtol(text, nullptr, 10);
		snprintf(job.cluster, sizeof job.cluster, "%s", *suffix ? suffix + 1 : "");
	}
	return job;
}

static int run_sbatch(char *const *argv, struct slurm_job *submitted, struct error *error)
{
	/* No option cancels these two, which would make every job an array and make sbatch block until it ends. */
	AUTO_FREE char *output = run_without_variables(argv, STRING_ARRAY("SBATCH_ARRAY_INX=", "SBATCH_WAIT="), error);

	if (!output)
		return -1;
	AUTO_FREE char *printable = text_make_printable(text_trim(output));

	*submitted = (struct slurm_job){};
	/* A site's submission filter or wrapper may print any lines around that of sbatch, and may drop --parsable. */
	for (char *remaining = output; remaining;) {
		const char *line = text_trim(strsep(&remaining, "\n"));
		struct slurm_job job = parse_job(line);

		// NOLINTNEXTLINE(bugprone-unchecked-string-to-number-conversion,cert-err34-c): job IDs have 32 bits
		if (job.id > 0 || sscanf(line, "Submitted batch job %ld on cluster %255s", &job.id, job.cluster) > 0)
			*submitted = job;
	}
	if (submitted->id > 0)
		return 0;
	return FAIL(error, "sbatch printed no job ID, so check with squeue whether it submitted one: '%s'", printable);
}

/* Adds the key of each job or task of this user on `cluster` that has not ended, held jobs included. */
static int list_active_jobs(const char *cluster, struct string_table *keys, struct error *error)
{
	AUTO_FREE char *user = text_format("--user=%u", getuid());
	/* The default states are those of all jobs that have not ended. --states=PENDING omits a pending job that has a
	 * state flag, such as SPECIAL_EXIT or REQUEUE_HOLD. */
	AUTO_FREE char *output = run_query(
		"squeue", cluster, STRING_ARRAY("--noheader", "--all", "--array", "--format=%i %T", user), error);

	for (char *remaining = output; remaining;) {
		const char *line = text_trim(strsep(&remaining, "\n"));
		AUTO_FREE char *key =
			text_format("%.*s%s%s", (int)strcspn(line, " "), line, *cluster ? ";" : "", cluster);

		/* In these two states the script has ended, and an unresponsive node can prolong them without limit. */
		if (*line && !text_ends_with(line, " COMPLETING") && !text_ends_with(line, " STAGE_OUT"))
			string_table_add(keys, string_view_from(key));
	}
	return output ? 0 : -1;
}

/* The comma-separated clusters from which sbatch will choose, or "" for the local cluster. */
static const char *get_selected_clusters(const struct string_list *sbatch_options)
{
	static const char *const variables[] = { "SBATCH_CLUSTERS", "SLURM_CLUSTERS" };
	static const char *const names[] = { "--cluster", "--clusters", "-M" };
	const char *clusters = "";

	for (size_t i = 0; i < COUNT_OF(variables); i++) {
		const char *value = getenv(variables[i]);

		clusters = value ? value : clusters;
	}
	for (size_t i = 0; i < sbatch_options->count; i++) {
		for (size_t j = 0; j < COUNT_OF(names); j++) {
			if (!text_starts_with(sbatch_options->items[i], names[j]))
				continue;
			const char *value = sbatch_options->items[i] + strlen(names[j]);

			if (!*value && i + 1 < sbatch_options->count)
				clusters = sbatch_options->items[i + 1];
			else if (*value == '=' || !text_starts_with(names[j], "--"))
				clusters = value + (*value == '=');
		}
	}
	return clusters;
}

static size_t get_config_limit(const char *config, const char *name)
{
	const char *setting = strstr(config, name), *equals_sign = setting ? strchr(setting, '=') : nullptr;

	return equals_sign ? strtoul(equals_sign + 1, nullptr, 10) : SIZE_MAX;
}

static int collect_sbatch_options(struct submitter *submitter)
{
	const struct options *options = &submitter->plan->config->options;

	for (size_t i = 0; i < options->given.count; i++) {
		const char *text = options->given.items[i].text;

		if (options->given.items[i].spec != &plan_options[PLAN_SBATCH])
			continue;
		if (slurm_check_option(text, submitter->error) < 0)
			return -1;
		/* --quiet would suppress the job ID, and no other output is shown to the user. */
		if (strcmp(text, "--quiet") != 0 && strcmp(text, "-Q") != 0)
			string_list_add(&submitter->sbatch_options, "%s", text);
	}
	return 0;
}

/* Loads the jobs of earlier submissions that are still active. Queries each of their clusters once. */
static int load_submitted_jobs(struct submitter *submitter)
{
	json_auto_t *saved = json_load_file(SUBMITTED_JOBS_PATH, 0, nullptr);
	[[gnu::cleanup(string_table_free)]] struct string_table clusters = {}, active_keys = {};

	for (size_t i = 0; i < json_count_rows(saved, "job"); i++) {
		const char *key = json_get_cell_text(saved, "job", i);
		const struct slurm_job job = parse_job(key);
		const size_t cluster_count = clusters.strings.count;

		if (string_table_add(&clusters, string_view_from(job.cluster)) == cluster_count &&
		    list_active_jobs(job.cluster, &active_keys, submitter->error) < 0)
			return -1;
		if (string_table_find(&active_keys, string_view_from(key)) != MAP_ABSENT) {
			string_list_add(&submitter->keys, "%s", key);
			string_list_add(&submitter->checksums, "%s", json_get_cell_text(saved, "checksum", i));
		}
	}
	return 0;
}

static int save_submitted_jobs(const struct submitter *submitter)
{
	json_t *keys = json_array(), *checksums = json_array();
	json_auto_t *table = json_pack("{soso}", "job", keys, "checksum", checksums);

	for (size_t i = 0; i < submitter->keys.count; i++) {
		json_array_append_new(keys, json_make_text(submitter->keys.items[i]));
		json_array_append_new(checksums, json_make_text(submitter->checksums.items[i]));
	}
	AUTO_FREE char *text = memory_require(json_dumps(table, JSON_COMPACT));

	return files_write(SUBMITTED_JOBS_PATH, text, strlen(text), submitter->error);
}

static void list_work(struct submitter *submitter)
{
	const struct plan *plan = submitter->plan;
	[[gnu::cleanup(string_table_free)]] struct string_table queued_checksums = {};

	for (size_t i = 0; i < submitter->checksums.count; i++)
		string_table_add(&queued_checksums, string_view_from(submitter->checksums.items[i]));
	for (const struct rule *rule = plan->rules.items, *end = rule + plan->rules.count; rule < end && rule->input;) {
		AUTO_FREE char *work = nullptr;

		for (const struct input *input = rule->input; rule < end && rule->input == input; rule++) {
			if (!rule->is_stale)
				continue;
			AUTO_FREE char *recipe = runner_format_recipe(&rule->job), *quoted = escape_quote_shell(recipe);

			text_append(&work, "%s\trun --target=%s -- %s", work ? "\n" : "", rule->job.target, quoted);
		}
		AUTO_FREE char *checksum = work ? checksum_format_text(work) : nullptr;

		if (work && string_table_find(&queued_checksums, string_view_from(checksum)) != MAP_ABSENT)
			submitter->submission->queued_count++;
		else if (work)
			string_list_add(&submitter->work, "%s", work);
	}
	submitter->submission->sent_count = submitter->work.count;
}

/* Sets `count` to the size of the job array, which every cluster that sbatch may choose must accept. */
static int count_tasks(const struct submitter *submitter, size_t *count, struct error *error)
{
	const struct options *options = &submitter->plan->config->options;
	AUTO_FREE char *clusters = text_copy(get_selected_clusters(&submitter->sbatch_options));

	*count = (size_t)options_get_integer(options, &plan_options[PLAN_MAX_ARRAY_SIZE], INT32_MAX);
	*count = min_size(*count, submitter->work.count);
	/* scontrol accepts one cluster at a time, and so not "all". */
	for (char *remaining = clusters; remaining;) {
		const char *cluster = strsep(&remaining, ",");
		AUTO_FREE char *config = run_query("scontrol", strcmp(cluster, "all") == 0 ? "" : cluster,
		                                   STRING_ARRAY("show", "config"), error);

		if (!config)
			return -1;
		*count = min_size(*count, get_config_limit(config, "\nMaxArraySize "));
		*count = min_size(*count, get_config_limit(config, "max_array_tasks="));
	}
	return *count ? 0 : FAIL(error, "this cluster allows no job arrays; run make in an allocation instead");
}

/* Slurm reads the whole path as a pattern, `directory` too. A backslash anywhere turns its symbols off. */
static char *format_output_option(const char *directory, const char *name)
{
	AUTO_FREE char *escaped = memory_alloc(strlen(directory) + 1, 2);
	char *out = escaped;
	const char symbol = strchr(directory, '\\') ? '\\' : '%';

	for (const char *at = directory; *at; *out++ = *at++)
		if (*at == symbol)
			*out++ = symbol;
	return text_format("--output=%s/" SLURM_DIRECTORY "%s%s.out", escaped, name, symbol == '%' ? "-%j" : "");
}

/* Submits a script that runs `command` in the current directory, whatever --chdir is. The user's options override the
 * default name and output, and `required_options` override the user's. */
static int submit_script(const struct submitter *submitter, const char *name, const char *command,
                         const struct string_list *required_options, struct slurm_job *job)
{
	[[gnu::cleanup(string_list_free)]] struct string_list argv = {};
	AUTO_FREE char *directory = memory_require(getcwd(nullptr, 0)), *quoted = escape_quote_shell(directory);
	AUTO_FREE char *script = text_format("#!/bin/sh\nunset MAKEFLAGS LAUNCH\ncd %s || exit\n%s\n", quoted, command);

	string_list_add(&argv, "sbatch");
	string_list_add(&argv, "--parsable");
	string_list_add(&argv, "--job-name=prvtools-%s", name);
	string_list_add_owned(&argv, format_output_option(directory, name));
	string_list_add_all(&argv, &submitter->sbatch_options);
	string_list_add_all(&argv, required_options);
	if (files_write(string_list_add(&argv, SLURM_DIRECTORY "%s.sh", name), script, strlen(script),
	                submitter->error) < 0)
		return -1;
	return run_sbatch(argv.items, job, submitter->error);
}

/* Slurm copies a script and limits its size, so the recipes are in a file of their own that no later one replaces. */
static int write_tasks(const struct submitter *submitter, size_t task_count, const char *path)
{
	[[gnu::cleanup(string_list_free)]] struct string_list lines = {};
	AUTO_FREE char *flags = makefile_format_runner_flags(submitter->plan);

	string_list_add(&lines, "run() { %s %s \"$@\"; }\ncase $SLURM_ARRAY_TASK_ID in", submitter->command, flags);
	for (size_t task = 0; task < task_count; task++) {
		string_list_add(&lines, "%zu)", task);
		for (size_t i = task; i < submitter->work.count; i += task_count)
			string_list_add(&lines, "%s", submitter->work.items[i]);
		string_list_add(&lines, "\t;;");
	}
	string_list_add(&lines, "esac\n");
	AUTO_FREE char *text = string_list_join(&lines, "\n");

	return files_write(path, text, strlen(text), submitter->error);
}

static int submit_array(struct submitter *submitter)
{
	size_t *task_count = &submitter->submission->task_count;
	[[gnu::cleanup(string_list_free)]] struct string_list options = {};
	AUTO_FREE char *path = text_format(SLURM_DIRECTORY "tasks-%lld.sh", (long long)job_get_time_ns());
	AUTO_FREE char *command = text_format(". ./%s", path);
	struct slurm_job array;

	if (count_tasks(submitter, task_count, submitter->error) < 0 || write_tasks(submitter, *task_count, path) < 0)
		return -1;
	string_list_add(&options, "--array=0-%zu", *task_count - 1);
	if (submit_script(submitter, "read", command, &options, &array) < 0)
		return -1;
	for (size_t i = 0; i < submitter->work.count; i++) {
		string_list_add(&submitter->keys, "%ld_%zu%s%s", array.id, i % *task_count, *array.cluster ? ";" : "",
		                array.cluster);
		string_list_add_owned(&submitter->checksums, checksum_format_text(submitter->work.items[i]));
	}
	submitter->submission->array_id = array.id;
	return save_submitted_jobs(submitter);
}

/* Adds the options that make a job wait for the active jobs on `cluster`. A dependency cannot name a job on another
 * cluster, but each of those has a merge job of its own. */
static void add_dependency_options(const struct submitter *submitter, const char *cluster, struct string_list *options)
{
	char *dependency = text_copy("--dependency=afterany");
	long previous_id = 0;

	for (size_t i = 0; i < submitter->keys.count; i++) {
		const struct slurm_job job = parse_job(submitter->keys.items[i]);

		if (strcmp(job.cluster, cluster) == 0 && job.id != previous_id)
			text_append(&dependency, ":%ld", previous_id = job.id);
	}
	string_list_add_owned(options, dependency);
	if (*cluster)
		string_list_add(options, "--clusters=%s", cluster);
}

/* Submits the job for the later stages, unless an active one was submitted after every array. */
static int submit_merge(struct submitter *submitter, const char *makefile)
{
	/* Job IDs wrap around, so they do not give the order. */
	const size_t count = submitter->keys.count;
	struct slurm_job job = parse_job(count ? submitter->keys.items[count - 1] : "");
	[[gnu::cleanup(string_list_free)]] struct string_list options = {};
	AUTO_FREE char *quoted = escape_quote_shell(makefile);
	AUTO_FREE char *command = text_format("exec %s --makefile=%s --step=combine --since=%lldns", submitter->command,
	                                      quoted, (long long)job_get_time_ns());

	submitter->submission->merge_id = job.id;
	if (count && !*submitter->checksums.items[count - 1])
		return 0;
	if (count)
		add_dependency_options(submitter, job.cluster, &options);
	if (submit_script(submitter, "merge", command, &options, &job) < 0)
		return -1;
	submitter->submission->merge_id = job.id;
	string_list_add(&submitter->keys, "%ld%s%s", job.id, *job.cluster ? ";" : "", job.cluster);
	string_list_add(&submitter->checksums, "%s", "");
	return save_submitted_jobs(submitter);
}

int slurm_submit(struct plan *plan, const char *makefile, struct submission *submission, struct error *error)
{
	const int lock = files_lock(SLURM_DIRECTORY "lock", error);

	*submission = (struct submission){};
	if (lock < 0)
		return -1;
	AUTO_FREE char *command = process_find_sibling("pop-plan"), *quoted = escape_quote_shell(command);
	struct submitter submitter = { plan, submission, error, quoted };
	/* The queue first: what leaves it after this is done when the jobs are assessed, or counts as queued. */
	int result = collect_sbatch_options(&submitter) < 0 ? -1 : load_submitted_jobs(&submitter);

	if (result == 0 && plan_find_stale_jobs(plan)) {
		list_work(&submitter);
		result = submitter.work.count && submit_array(&submitter) < 0 ? -1 : submit_merge(&submitter, makefile);
	}
	string_list_free(&submitter.work);
	string_list_free(&submitter.sbatch_options);
	string_list_free(&submitter.keys);
	string_list_free(&submitter.checksums);
	close(lock);
	return result;
}

int slurm_check_option(const char *option, struct error *error)
{
	if (strcmp(option, "--array") != 0 && !text_starts_with(option, "--array=") && !text_starts_with(option, "-a"))
		return 0;
	return FAIL(error,
	            "the sbatch option %s is computed from the inputs; use max-array-size to limit the task count",
	            option);
}
