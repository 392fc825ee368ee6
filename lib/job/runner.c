#include "job/runner.h"

#include "base/text.h"
#include "io/cleanup.h"
#include "io/files.h"
#include "io/path.h"
#include "io/process.h"
#include "io/stream.h"
#include "job/batch.h"
#include "job/checksum.h"
#include "job/escape.h"
#include "job/outputs.h"
#include "syntax/json.h"

#include <errno.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#define SCRATCH_PREFIX JOB_STATE_DIRECTORY "/scratch/"
#define LOG_HEADER "# A log of pop-plan\n"

constexpr int64_t DEFAULT_SETTLE_NS = 2'000'000'000;
constexpr int64_t POLL_INTERVAL_NS = 50'000'000;
constexpr int STATUS_INPUT_FAILED = 1;
constexpr int STATUS_MISSED = 3;

int runner_lock_job(struct job_run *run, struct job *job, struct error *error)
{
	AUTO_FREE char *log_path = job_format_log_path(job->name);
	char start[sizeof LOG_HEADER] = "";

	*run = (struct job_run){ job, files_lock(log_path, error) };
	if (run->log_fd < 0)
		return -1;
	if (pread(run->log_fd, start, strlen(LOG_HEADER), 0) >= 0 && text_starts_with(LOG_HEADER, start))
		return 0;
	/* A log that is not the study's has another header, and no record. */
	[[gnu::cleanup(manifest_free_record)]] struct job_record record = manifest_read_record(job->name);

	return record.state == JOB_STALE ? outputs_refuse_path(log_path, error) : 0;
}

/* Each job has its own name for it, so the next run removes what a killed one has left. */
static int create_scratch(struct job_run *run, struct error *error)
{
	AUTO_FREE char *checksum = checksum_format_text(run->job->name);

	run->scratch = cleanup_add_path(text_format(SCRATCH_PREFIX "%s", checksum));
	run->staged_target = text_format("%s/%s", run->scratch, path_get_basename(run->job->target));
	if (mkdir(run->scratch, 0777) == 0)
		return 0;
	files_remove_tree(run->scratch);
	return path_create_directory(run->scratch, error);
}

int runner_start_job(struct job_run *run, const struct runner_options *options, struct error *error)
{
	struct job *job = run->job;
	[[gnu::cleanup(manifest_free_signature)]] struct job_signature signature = job_make_signature(job);
	struct stat status;
	/* A reader without a target runs whatever its record is, so a first make never searches the manifest. */
	const bool is_first_read = stage_is_reader(job->stage) && lstat(job->target, &status) < 0;

	job_assess_state(job, is_first_read ? (struct job_record){} : manifest_read_record(job->name), &signature);
	if ((job->state == JOB_DONE && !options->is_forced) || job->missing == JOB_MISSING_REQUIRED ||
	    (job->missing == JOB_MISSING_COMPANION && !options->ignores_companions))
		return 0;
	manifest_free_signature(&job->record.signature);
	job->record.signature = signature;
	signature = (struct job_signature){};
	job->record.failure_document = nullptr;
	job_set_state(job, JOB_STARTED, nullptr);
	/* This saves outputs_publish() a line in the manifest. */
	if (is_first_read)
		string_list_add(&job->record.outputs, "%s", job->target);
	/* Later commands would take the outdated roofline of a trace for the new one. */
	if (job->stage->scope == STAGE_EACH_INPUT && !stage_is_reader(job->stage) &&
	    outputs_remove(&job->record, error) < 0)
		return -1;
	if (create_scratch(run, error) < 0)
		return -1;
	if (files_get_size(run->log_fd) && ftruncate(run->log_fd, 0) < 0)
		return FAIL(error, JOB_LOG_DIRECTORY ": cannot truncate the log of %s: %s", job->name, strerror(errno));
	dprintf(run->log_fd, LOG_HEADER);
	return job_save_record(job, JOB_STARTED, error) < 0 ? -1 : 1;
}

static void remove_scratch(const struct job_run *run)
{
	if (run->scratch && rmdir(run->scratch) < 0 && errno != ENOENT)
		files_remove_tree(run->scratch);
}

int runner_finish_job(struct job_run *run, struct error *error)
{
	struct job *job = run->job;
	const size_t scratch_length = strlen(run->scratch);
	[[gnu::cleanup(string_list_free)]] struct string_list staged_paths = {};

	/* The scratch directory is gone by the time that anyone reads the cause. */
	if (job->cause && text_starts_with(job->cause, run->scratch) && job->cause[scratch_length] == '/')
		job_set_state(job, job->state, text_copy(job->cause + scratch_length + 1));
	if (job->cause)
		job_set_state(job, job->state, escape_expand_parents(job->cause));
	if (access(run->staged_target, F_OK) == 0) {
		if (job->stage->directory_option)
			files_list(run->scratch, &staged_paths);
		else
			string_list_add(&staged_paths, "%s", run->staged_target);
	}
	const bool has_target = access(job->target, F_OK) == 0;

	/* Publishing nothing removes earlier verdicts, which the report would take for those of the new runs, and
	 * unregisters the target of a failed first read. */
	if (staged_paths.count || job->stage->checks_references || (!has_target && stage_is_reader(job->stage))) {
		if (outputs_publish(job, run->scratch, &staged_paths, error) < 0)
			job_set_state(job, JOB_FAILED, text_copy(error->text));
	} else if (has_target && job->state == JOB_FAILED && job->stage->scope != STAGE_EACH_INPUT) {
		job_set_state(job, JOB_FAILED, text_format("%s; the file there is outdated", job->cause));
	}
	remove_scratch(run);
	dprintf(run->log_fd, "%s%s%s\n", job_state_names[job->state], job->cause ? ": " : "",
	        job->cause ? job->cause : "");
	return job_save_record(job, job->state, error);
}

void runner_release_job(struct job_run *run)
{
	remove_scratch(run);
	if (run->log_fd >= 0)
		close(run->log_fd);
	cleanup_drop_path(run->scratch);
	free(run->staged_target);
}

/* Adds `option` and its `value`. Either may be nullptr. */
static void add_option(struct string_list *argv, const char *option, const char *value)
{
	if (option)
		string_list_add(argv, "%s", option);
	if (option && value)
		string_list_add(argv, "%s", value);
}

char *runner_format_recipe(const struct job *job)
{
	const struct stage *stage = job->stage;
	const char *slash = strrchr(job->target, '/');
	AUTO_FREE char *directory = slash ? text_format("%.*s", (int)(slash - job->target), job->target) : nullptr;
	[[gnu::cleanup(string_list_free)]] struct string_list words = {}, quoted_words = {}, parts = {};

	string_list_add(&words, "%s", stage->command);
	string_list_add_all(&words, &job->arguments);
	add_option(&words, stage->fixed_option, nullptr);
	if (job->thread_count)
		string_list_add(&words, "%s=%u", stage->threads->name, job->thread_count);
	add_option(&words, stage->directory_option, directory ? directory : ".");
	add_option(&words, stage->target_option, job->target);
	string_list_add_all(&words, &job->operands);
	for (size_t i = 0; i < words.count; i++)
		string_list_add_owned(&quoted_words, escape_quote_shell(words.items[i]));
	char *recipe = string_list_join(&quoted_words, " ");

	/* A list of the parts could exceed the size limit of a recipe. */
	if (stage->add_parts && stage->add_parts(job->operands.items[0], &parts))
		text_append(&recipe, "/*");
	return recipe;
}

static bool is_option(const char *word, const char *option)
{
	return option && strcmp(word, option) == 0;
}

bool runner_parse_recipe(struct job *job, const struct stage *stages, const char *recipe, const char *target,
                         struct string_list *strings)
{
	const struct stage *stage = stages;
	[[gnu::cleanup(string_list_free)]] struct string_list words = {};

	escape_split_shell(recipe, &words);
	while (stage->name &&
	       !(stage->scope == STAGE_EACH_INPUT && words.count && is_option(words.items[0], stage->command)))
		stage++;
	*job = (struct job){ stage };
	for (size_t i = 1; stage->name && i < words.count; i++) {
		const char *word = words.items[i];

		if (is_option(word, stage->target_option) || is_option(word, stage->directory_option))
			i++;
		else if (stage->threads && text_starts_with(word, stage->threads->name))
			job->thread_count = (uint32_t)strtoul(word + strcspn(word, "0123456789"), nullptr, 10);
		else if (!is_option(word, stage->fixed_option))
			string_list_add(*word == '-' ? &job->arguments : &job->operands, "%s", word);
	}
	if (job->operands.count != 1)
		return false;
	const char *results_prefix = text_starts_with(target, "../") ? "../" : "";
	const size_t name_offset = strlen(results_prefix) + strcspn(stage->target, "%");
	const int name_length = (int)(strlen(target) - strlen(results_prefix) - strlen(stage->target) + 1);

	if (name_length > 0)
		job_set_names(job, string_list_add(strings, "%.*s", name_length, target + name_offset), results_prefix,
		              strings);
	return name_length > 0;
}

static bool is_failed_operand(const struct job *job, const char *operand)
{
	for (size_t i = 0; i < job->failures.count; i++)
		if (text_starts_with(job->failures.items[i], operand) && job->failures.items[i][strlen(operand)] == '=')
			return true;
	return false;
}

/* The recipe, with a thread count and with its outputs in the scratch directory. Returns whether it has an operand. */
static bool build_command(const struct job_run *run, const struct runner_options *options, struct string_list *argv)
{
	const struct job *job = run->job;
	const struct stage *stage = job->stage;
	AUTO_FREE char *directory = path_get_directory(job->target);

	string_list_add_owned(argv, process_find_sibling(stage->command));
	/* A result may quote the path of an option, and a page may quote that result. */
	for (size_t i = 0; i < job->arguments.count; i++)
		string_list_add_owned(argv, stage->is_result && stage_get_input_path(stage, job->arguments.items[i])
		                                    ? escape_expand_parents(job->arguments.items[i])
		                                    : text_copy(job->arguments.items[i]));
	add_option(argv, stage->fixed_option, nullptr);
	if (stage->threads)
		string_list_add(argv, "%s=%u", stage->threads->name,
		                batch_get_thread_count(options->options, job->thread_count, options->job_count));
	if (stage->staging_option)
		string_list_add(argv, "%s=%s", stage->staging_option, run->scratch);
	add_option(argv, stage->directory_option, stage->staging_option ? directory : run->scratch);
	add_option(argv, stage->target_option, run->staged_target);
	for (size_t i = 0; i < job->failures.count; i++)
		string_list_add(argv, "--failed=%s", job->failures.items[i]);
	const size_t option_count = argv->count;

	for (size_t i = 0; i < job->operands.count; i++) {
		const char *operand = job->operands.items[i];

		if ((!stage->add_parts || !stage->add_parts(operand, argv)) &&
		    (!stage->needs || access(operand, F_OK) == 0 || is_failed_operand(job, operand)))
			string_list_add_owned(argv, text_copy(operand));
	}
	return argv->count > option_count;
}

/* A new string: the last message of the command, which is in the log after `log_offset`. */
static char *explain_status(const struct job *job, int status, size_t log_offset)
{
	const char *command = job->stage->command;

	if (status >= PROCESS_SIGNALLED)
		return text_format("%s was ended by a signal: %s", command, strsignal(status - PROCESS_SIGNALLED));
	size_t size = 0;
	AUTO_FREE char *path = job_format_log_path(job->name), *log = stream_load(path, SIZE_MAX, &size, nullptr);
	const char *output = log && size > log_offset ? text_trim(log + log_offset) : nullptr;

	if (!output || !*output)
		return text_format("%s exited with status %d and no result", command, status);
	const char *newline = strrchr(output, '\n'), *line = newline ? newline + 1 : output;

	if (text_starts_with(line, command) && text_starts_with(line + strlen(command), ": "))
		line += strlen(command) + strlen(": ");
	return text_copy(line);
}

static void run_command(const struct job_run *run, const struct string_list *argv)
{
	struct job *job = run->job;
	AUTO_FREE char *line = string_list_join(argv, " "), *printable = text_make_printable(line);
	struct error error;

	/* Without a writable log, the error message of the command would be lost. */
	if (dprintf(run->log_fd, "%s\n", printable) < 0) {
		job_set_state(job, JOB_FAILED, text_format("cannot write the log: %s", strerror(errno)));
		return;
	}
	const pid_t process = process_start(argv->items, run->log_fd, run->log_fd, &error);
	const int status = process < 0 ? -1 : process_wait(process);
	/* A later stage reports the failures of inputs in its status, although it has written its target. */
	const bool is_success = status == 0 ||
	                        (status == STATUS_INPUT_FAILED && job->stage->needs && !job->stage->is_strict) ||
	                        (status == STATUS_MISSED && job->stage->checks_references);

	if (is_success && access(run->staged_target, F_OK) == 0)
		job_set_state(job, JOB_DONE, nullptr);
	else
		job_set_state(job, JOB_FAILED,
		              process < 0 ? text_copy(error.text)
		                          : explain_status(job, status, strlen(LOG_HEADER) + strlen(printable)));
	if (status >= PROCESS_SIGNALLED)
		unlink(run->staged_target);
}

/* Whether an input has changed since the job started, or changes before it is `settle_ns` old. */
static bool is_being_written(const struct job *job, int64_t settle_ns)
{
	const struct job_signature *before = &job->record.signature;
	int64_t modified_ns = 0;

	for (size_t i = 0; i < before->files.count; i++)
		modified_ns = max_i64(modified_ns, before->files.items[i].modified_ns);
	for (int64_t remaining_ns = settle_ns - max_i64(0, job_get_time_ns() - modified_ns);;
	     remaining_ns -= POLL_INTERVAL_NS) {
		[[gnu::cleanup(manifest_free_signature)]] struct job_signature now = job_make_signature(job);
		AUTO_FREE char *change = job_explain_change(job, &now);

		if (change || remaining_ns <= 0)
			return change != nullptr;
		nanosleep(&(struct timespec){ .tv_nsec = POLL_INTERVAL_NS }, nullptr);
	}
}

static void check_read_outcome(const struct job_run *run, const struct runner_options *options)
{
	struct job *job = run->job;
	const int64_t settle_ns = options_get_integer(options->options, &plan_options[PLAN_SETTLE], DEFAULT_SETTLE_NS);

	/* The document of a failed run goes to the record, where only the merge finds it. */
	if (job->state == JOB_FAILED) {
		AUTO_FREE char *text = stream_load(run->staged_target, SIZE_MAX, nullptr, nullptr);
		json_auto_t *document = text ? json_loads(text, 0, nullptr) : nullptr;

		if (*json_get_text(document, "error"))
			job_set_state(job, JOB_FAILED, text_unescape(json_get_text(document, "error")));
		if (document)
			job->record.failure_document = string_list_add(&job->record.strings, "%s", text);
		unlink(run->staged_target);
	}
	if (is_being_written(job, job->state == JOB_FAILED ? settle_ns : 0)) {
		job_set_state(job, JOB_PENDING, text_copy("is still being written, so it is left for the next run"));
		unlink(run->staged_target);
	}
}

int runner_run_job(struct job *job, const struct runner_options *options, struct error *error)
{
	[[gnu::cleanup(runner_release_job)]] struct job_run run = {};
	[[gnu::cleanup(string_list_free)]] struct string_list argv = {};
	const int result = runner_lock_job(&run, job, error) < 0 ? -1 : runner_start_job(&run, options, error);

	if (result <= 0)
		return result;
	if (build_command(&run, options, &argv))
		run_command(&run, &argv);
	else
		job_set_state(job, JOB_SKIPPED, text_copy("none of its operands exists"));
	if (!job->stage->needs)
		check_read_outcome(&run, options);
	return runner_finish_job(&run, error) < 0 ? -1 : 1;
}
