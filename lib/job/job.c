#include "job/job.h"

#include "base/text.h"
#include "io/files.h"
#include "io/path.h"
#include "io/process.h"
#include "job/checksum.h"
#include "job/escape.h"

#include <errno.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

constexpr int64_t SECOND_NS = 1'000'000'000;

void job_set_names(struct job *job, const char *input_name, const char *results_prefix, struct string_list *strings)
{
	const struct stage *stage = job->stage;
	const char *wildcard = strchr(stage->target, '%');

	job->name = stage_is_reader(stage)
	                    ? input_name
	                    : string_list_add(strings, JOB_STAGE_DIRECTORY "/%s,%s", stage->name, input_name);
	job->target = string_list_add(strings, "%s%.*s%s%s", stage->is_result ? results_prefix : "",
	                              (int)(wildcard - stage->target), stage->target, input_name, wildcard + 1);
}

/* By content, so that a new build of one version counts and a copy of the same build does not. */
static const char *identify_program(const char *command)
{
	static struct string_table commands;
	static struct string_list identities;
	const uint32_t index = string_table_add(&commands, string_view_from(command));

	if (index == identities.count) {
		AUTO_FREE char *path = process_find_sibling(command), *checksum = checksum_format_file(path);

		string_list_add(&identities, "%s %s %s", command, PRVTOOLS_VERSION, checksum);
	}
	return identities.items[index];
}

static int64_t convert_to_ns(struct timespec time)
{
	const int64_t limit = INT64_MAX / (2 * SECOND_NS);

	return max_i64(-limit, min_i64(time.tv_sec, limit)) * SECOND_NS + time.tv_nsec;
}

int64_t job_get_time_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_REALTIME, &now);
	return convert_to_ns(now);
}

/* Any program can set the mtime of a user's file, but not its ctime. The stamp of a target has no ctime, so that the
 * study can be moved to another file system. That of a directory has no times, since any new entry changes them. */
static struct file_stamp make_stamp(const char *path, bool is_target)
{
	struct stat status;

	if (stat(path, &status) < 0)
		return (struct file_stamp){ path, STAMP_ABSENT };
	if (S_ISDIR(status.st_mode))
		return (struct file_stamp){ path, STAMP_DIRECTORY };
	return (struct file_stamp){ path, status.st_size, convert_to_ns(status.st_mtim),
		                    is_target ? 0 : convert_to_ns(status.st_ctim) };
}

/* A change of permissions alters only the ctime. */
static bool has_same_content(const struct file_stamp *first, const struct file_stamp *second)
{
	return first && first->size == second->size && first->modified_ns == second->modified_ns;
}

static bool is_same_stamp(const struct file_stamp *first, const struct file_stamp *second)
{
	return has_same_content(first, second) && first->changed_ns == second->changed_ns;
}

/* The stamp of `path`, or nullptr. The search starts at `likely_index`, so that equal lists take linear time. */
static const struct file_stamp *find_stamp(const struct job_signature *signature, const char *path, size_t likely_index)
{
	for (size_t i = 0; i < signature->files.count; i++) {
		const struct file_stamp *stamp = &signature->files.items[(likely_index + i) % signature->files.count];

		if (strcmp(stamp->path, path) == 0)
			return stamp;
	}
	return nullptr;
}

static void add_option_paths(const struct job *job, struct string_list *paths)
{
	for (size_t i = 0; i < job->arguments.count; i++)
		if (stage_get_input_path(job->stage, job->arguments.items[i]))
			string_list_add(paths, "%s", stage_get_input_path(job->stage, job->arguments.items[i]));
}

struct job_signature job_make_signature(const struct job *job)
{
	const struct stage *stage = job->stage;
	struct job_signature signature = { identify_program(stage->command ? stage->command : "pop-plan") };
	struct string_list *paths = &signature.strings;

	string_list_add_all(paths, &job->operands);
	string_list_add_all(paths, &job->implicit_inputs);
	if (stage->add_parts)
		stage->add_parts(job->operands.items[0], paths);
	if (stage->add_companions)
		stage->add_companions(job->operands.items[0], paths);
	const size_t input_count = paths->count;

	add_option_paths(job, paths);
	for (size_t i = input_count, count = paths->count; stage->list_option_files && i < count; i++) {
		[[gnu::cleanup(string_list_free)]] struct string_list files = stage->list_option_files(paths->items[i]);

		string_list_add_all(paths, &files);
	}
	for (size_t i = 0; i < paths->count; i++)
		VECTOR_PUSH(&signature.files, make_stamp(paths->items[i], stage->needs && i < input_count));
	signature.options = string_list_add_owned(&signature.strings, string_list_join(&job->arguments, "\n"));
	signature.digest = string_list_add(&signature.strings, "%s%s", job->digest ? job->digest : "",
	                                   stage->can_plot && !stage->can_plot() ? " no gnuplot" : "");
	return signature;
}

static char *format_file_cause(const char *path, const char *cause)
{
	AUTO_FREE char *expanded =
		text_starts_with(path, "../") ? escape_expand_parents(path) : path_make_absolute(path);

	return text_format("%s: %s", expanded, cause);
}

char *job_explain_change(const struct job *job, const struct job_signature *now)
{
	const struct job_signature *before = &job->record.signature;

	for (size_t i = 0; i < now->files.count; i++) {
		const struct file_stamp *file = &now->files.items[i], *earlier = find_stamp(before, file->path, i);
		const char *change = !earlier || earlier->size == STAMP_ABSENT ? "is new" : "has changed";

		if (!is_same_stamp(earlier, file))
			return format_file_cause(file->path, file->size == STAMP_ABSENT ? "is gone" : change);
	}
	if (strcmp(before->options, now->options) != 0)
		return text_copy("the options have changed");
	if (strcmp(before->program, now->program) != 0)
		return text_format("there is a new version of %.*s", (int)strcspn(now->program, " "), now->program);
	if (strcmp(before->digest, now->digest) != 0 || before->files.count != now->files.count)
		return text_copy("its inputs have changed");
	return nullptr;
}

/* A new string that names an output of the job that was removed or changed, or nullptr. */
static char *explain_invalid_output(const struct job *job)
{
	const struct file_stamp target = make_stamp(job->target, true);

	for (size_t i = 0; i < job->record.outputs.count; i++) {
		const char *path = job->record.outputs.items[i];

		if (strcmp(path, job->target) == 0 ? target.size == STAMP_ABSENT : access(path, F_OK) < 0)
			return text_format("%s is missing", path);
	}
	return is_same_stamp(&job->record.target, &target) ? nullptr
	                                                   : text_format("%s was changed afterwards", job->target);
}

/* A new string that states why `path` cannot be read, or nullptr if it can. */
static char *explain_unreadable(const struct stage *stage, const char *path)
{
	struct stat status;

	/* The mount point of a file system that is not mounted is an empty directory. */
	if (stage->list_option_files && stat(path, &status) == 0 && S_ISDIR(status.st_mode)) {
		[[gnu::cleanup(string_list_free)]] struct string_list files = stage->list_option_files(path);

		if (!files.count)
			return format_file_cause(path, "the files in this directory are missing");
	}
	return access(path, R_OK) < 0 ? format_file_cause(path, strerror(errno)) : nullptr;
}

/* A new string that names an input or a file of an option that cannot be read, or nullptr. */
static char *explain_missing_required(const struct job *job)
{
	[[gnu::cleanup(string_list_free)]] struct string_list paths = {};
	char *cause = nullptr;

	if (!job->stage->needs)
		string_list_add_all(&paths, &job->operands);
	add_option_paths(job, &paths);
	for (size_t i = 0; i < paths.count && !cause; i++)
		cause = explain_unreadable(job->stage, paths.items[i]);
	return cause;
}

/* For a finished job whose signature has changed. Returns whether a file is missing, and then sets the state. */
static bool detect_missing_file(struct job *job, const struct job_signature *now)
{
	if (job->stage->scope != STAGE_EACH_INPUT || access(job->target, F_OK) < 0)
		return false;
	const struct job_signature *before = &job->record.signature;
	const bool has_same_options = strcmp(before->options, now->options) == 0;
	bool is_modified = !find_stamp(before, job->operands.items[0], 0);
	AUTO_FREE char *cause = explain_missing_required(job);
	const enum job_missing missing = cause ? JOB_MISSING_REQUIRED : JOB_MISSING_COMPANION;

	for (size_t i = 0; i < now->files.count; i++)
		is_modified |= now->files.items[i].size != STAMP_ABSENT &&
		               !has_same_content(find_stamp(before, now->files.items[i].path, i), &now->files.items[i]);
	/* A file that only the earlier options named does not count. */
	for (size_t i = 0; i < before->files.count && !cause && !job->stage->needs && !is_modified; i++)
		if (before->files.items[i].size != STAMP_ABSENT &&
		    (has_same_options || find_stamp(now, before->files.items[i].path, i)))
			cause = explain_unreadable(job->stage, before->files.items[i].path);
	if (!cause)
		return false;
	AUTO_FREE char *invalid_output = explain_invalid_output(job);

	job_set_state(job, JOB_FAILED, text_format("%s; the earlier result is kept", cause));
	job->missing = missing;
	job->is_kept_result_valid = !is_modified && !invalid_output && has_same_options;
	return true;
}

bool job_has_valid_result(const struct job *job)
{
	return job->state == JOB_DONE || job->is_kept_result_valid;
}

void job_assess_state(struct job *job, struct job_record record, const struct job_signature *signature)
{
	manifest_free_record(&job->record);
	job->record = record;
	const bool is_comparable = record.state != JOB_STALE && record.state != JOB_PENDING;
	AUTO_FREE char *change = is_comparable ? job_explain_change(job, signature) : nullptr;
	AUTO_FREE char *log_path = record.state == JOB_STARTED ? job_format_log_path(job->name) : nullptr;

	if (record.state == JOB_STALE) {
		job_set_state(job, JOB_STALE, text_format("has not been %s yet", job->stage->needs ? "made" : "read"));
	} else if (log_path && files_is_locked(log_path)) {
		job_set_state(job, JOB_PENDING, text_copy("its job is running"));
	} else if (change) {
		if (record.state != JOB_DONE || !detect_missing_file(job, signature))
			job_set_state(job, JOB_STALE, text_copy(change));
	} else if (record.state == JOB_STARTED) {
		job_set_state(job, JOB_FAILED, text_copy("was interrupted: the job was killed, or the disk was full"));
	} else if (record.state == JOB_DONE) {
		char *cause = explain_invalid_output(job);

		job_set_state(job, cause ? JOB_STALE : JOB_DONE, cause);
	} else {
		job_set_state(job, record.state, text_copy(record.cause));
	}
}

void job_set_state(struct job *job, enum job_state state, char *cause)
{
	free(job->cause);
	job->state = state;
	job->cause = cause;
	job->missing = JOB_MISSING_NONE;
	job->is_kept_result_valid = false;
}

int job_save_record(struct job *job, enum job_state state, struct error *error)
{
	job->record.state = state;
	job->record.cause = string_list_add(&job->record.strings, "%s", job->cause ? job->cause : "");
	job->record.target = make_stamp(job->target, true);
	return manifest_append_record(job->name, &job->record, error);
}

char *job_format_log_path(const char *job_name)
{
	return text_format(JOB_LOG_DIRECTORY "/%s.log", job_name);
}

void job_free(struct job *job)
{
	string_list_free(&job->arguments);
	string_list_free(&job->operands);
	string_list_free(&job->implicit_inputs);
	string_list_free(&job->failures);
	string_list_free(&job->backup_paths);
	free(job->digest);
	free(job->cause);
	manifest_free_record(&job->record);
	*job = (struct job){};
}
