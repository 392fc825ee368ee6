#include "job/outputs.h"

#include "base/text.h"
#include "io/files.h"
#include "io/output.h"
#include "io/path.h"
#include "job/checksum.h"
#include "syntax/json.h"

#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

/* A new string: `name` in the directory of `path`. */
static char *format_sibling_path(const char *path, const char *name)
{
	return text_format("%.*s%s", (int)(path_get_basename(path) - path), path, name);
}

/* A new string: the receipt for the output `path`, or "" if the outputs of the stage are not results. */
static char *format_receipt_path(const struct stage *stage, const char *path)
{
	const int length = (int)(path_get_basename(path) - path);

	return stage->is_result ? text_format("%.*s.%s.receipt", length, path, stage->name) : text_copy("");
}

/* The entries of a receipt are "CHECKSUM NAME", with a name relative to the directory of the receipt. */
static struct string_list load_receipt(const char *path)
{
	json_auto_t *object = path && *path ? json_load_file(path, 0, nullptr) : nullptr;
	json_t *value;
	struct string_list entries = {};
	const char *key;

	json_object_foreach(object, key, value)
		if (strchr(key, ' '))
			string_list_add(&entries, "%s", key);
	return entries;
}

static int remove_file(const char *path, struct error *error)
{
	return unlink(path) < 0 && errno != ENOENT ? FAIL(error, "%s: cannot remove: %s", path, strerror(errno)) : 0;
}

static int save_receipt(const char *path, const struct string_list *entries, struct error *error)
{
	if (!path || !*path)
		return 0;
	if (!entries->count)
		return remove_file(path, error);
	json_auto_t *object = json_object();

	for (size_t i = 0; i < entries->count; i++)
		json_object_set_new(object, entries->items[i], json_true());
	AUTO_FREE char *text = memory_require(json_dumps(object, JSON_COMPACT));

	return files_write(path, text, strlen(text), error);
}

/* A new string: the entry of the file at `path`, if it were called `name`. */
static char *format_entry(const char *path, const char *name)
{
	AUTO_FREE char *checksum = checksum_format_file(path);

	return text_format("%s %s", checksum, name);
}

static bool has_string(const struct string_list *paths, const char *path)
{
	for (size_t i = 0; i < paths->count; i++)
		if (strcmp(paths->items[i], path) == 0)
			return true;
	return false;
}

static bool is_on_receipt(const char *receipt, const struct string_list *entries, const char *path)
{
	const size_t directory_length = (size_t)(path_get_basename(receipt) - receipt);

	if (!entries->count || strlen(path) < directory_length)
		return false;
	AUTO_FREE char *entry = format_entry(path, path + directory_length);

	return has_string(entries, entry);
}

static bool has_same_bytes(const char *first_path, const char *second_path)
{
	AUTO_FREE char *first = checksum_format_file(first_path), *second = checksum_format_file(second_path);

	return *first && strcmp(first, second) == 0;
}

int outputs_refuse_path(const char *path, struct error *error)
{
	AUTO_FREE char *absolute = path_make_absolute(path);

	return FAIL(error,
	            "%s: was not written by this study, or has been edited, so it is not replaced; move it, or choose "
	            "another directory with -o",
	            absolute);
}

/* Renames the file to a numbered backup, as cp(1) does. */
static int back_up_file(struct job *job, const char *path, struct error *error)
{
	struct stat status;

	for (uint32_t number = 1;; number++) {
		AUTO_FREE char *backup = text_format("%s.~%u~", path, number);

		if (lstat(backup, &status) == 0)
			continue;
		if (rename(path, backup) < 0)
			return outputs_refuse_path(path, error);
		string_list_add_owned(&job->backup_paths, path_make_absolute(backup));
		return 0;
	}
}

/* Ensures that no file of the user is lost when `staged_path` is renamed to `path`. */
static int prepare_path(struct job *job, const struct string_list *entries, const char *path, const char *staged_path,
                        struct error *error)
{
	struct stat status;

	if (lstat(path, &status) < 0)
		return 0;
	if (output_check(path, error) < 0)
		return -1;
	if (!S_ISREG(status.st_mode))
		return outputs_refuse_path(path, error);
	const bool is_owned = job->stage->is_result ? is_on_receipt(job->record.receipt, entries, path)
	                                            : has_string(&job->record.outputs, path);

	/* A crash of the machine may leave an empty file and no record of it. */
	if (is_owned || !status.st_size || has_same_bytes(path, staged_path))
		return 0;
	return job->stage->is_result ? back_up_file(job, path, error) : outputs_refuse_path(path, error);
}

/* Reduces the outputs of `record` to `paths`, removing each other one unless it is an input or has been edited. */
static int retain_outputs(struct job_record *record, const struct string_list *entries, const struct string_list *paths,
                          struct error *error)
{
	struct error ignored;

	for (size_t i = 0; i < record->outputs.count; i++) {
		const char *path = record->outputs.items[i];

		if (!has_string(paths, path) &&
		    (!record->receipt || !*record->receipt || is_on_receipt(record->receipt, entries, path)) &&
		    output_check(path, &ignored) == 0 && remove_file(path, error) < 0)
			return -1;
	}
	string_list_free(&record->outputs);
	string_list_add_all(&record->outputs, paths);
	return 0;
}

static void add_output(struct job_record *record, const char *path)
{
	if (!has_string(&record->outputs, path))
		string_list_add(&record->outputs, "%s", path);
}

/* The record and the receipt list each file before it exists, so that it is the study's whatever happens next. */
static int register_outputs(struct job *job, const struct string_list *entries, const struct string_list *paths,
                            struct error *error)
{
	const size_t known_count = job->record.outputs.count;

	for (size_t i = 0; i < entries->count; i++) {
		AUTO_FREE char *path = format_sibling_path(job->target, strchr(entries->items[i], ' ') + 1);

		add_output(&job->record, path);
	}
	for (size_t i = 0; i < paths->count; i++)
		add_output(&job->record, paths->items[i]);
	if (job->record.outputs.count > known_count && job_save_record(job, JOB_STARTED, error) < 0)
		return -1;
	return paths->count ? save_receipt(job->record.receipt, entries, error) : 0;
}

int outputs_publish(struct job *job, const char *scratch, const struct string_list *staged_paths, struct error *error)
{
	struct job_record *record = &job->record;

	record->receipt = string_list_add_owned(&record->strings, format_receipt_path(job->stage, job->target));
	[[gnu::cleanup(string_list_free)]] struct string_list entries = load_receipt(record->receipt), new_entries = {},
							      paths = {};

	for (size_t i = 0; i < staged_paths->count; i++) {
		const char *staged_path = staged_paths->items[i], *name = staged_path + strlen(scratch) + 1;

		string_list_add_owned(&paths, format_sibling_path(job->target, name));
		if (prepare_path(job, &entries, paths.items[i], staged_path, error) < 0)
			return -1;
		if (job->stage->is_result)
			string_list_add_owned(&new_entries, format_entry(staged_path, name));
	}
	string_list_add_all(&entries, &new_entries);
	if (register_outputs(job, &entries, &paths, error) < 0)
		return -1;
	for (size_t i = 0; i < paths.count; i++) {
		if (files_create_parent(paths.items[i], error) < 0)
			return -1;
		if (rename(staged_paths->items[i], paths.items[i]) < 0)
			return FAIL(error, "%s: cannot write: %s", paths.items[i], strerror(errno));
	}
	return retain_outputs(record, &entries, &paths, error) < 0 ? -1
	                                                           : save_receipt(record->receipt, &new_entries, error);
}

int outputs_remove(struct job_record *record, struct error *error)
{
	const struct string_list none = {};
	[[gnu::cleanup(string_list_free)]] struct string_list entries = load_receipt(record->receipt);

	return retain_outputs(record, &entries, &none, error) < 0 ? -1 : save_receipt(record->receipt, &none, error);
}

/* Removes the outputs and the log, and the directories that this leaves empty. Frees `record`. */
static int remove_job_files(const char *job_name, struct job_record record, struct error *error)
{
	[[gnu::cleanup(string_list_free)]] struct string_list paths = {};
	const char *log_path = string_list_add_owned(&paths, job_format_log_path(job_name));
	int result = 0;

	if (record.state != JOB_STALE) {
		string_list_add_all(&paths, &record.outputs);
		string_list_add(&paths, "%s", record.target.path);
		result = outputs_remove(&record, error) < 0 ? -1 : remove_file(log_path, error);
	}
	for (size_t i = 0; i < paths.count; i++)
		for (char *slash; (slash = strrchr(paths.items[i], '/')); rmdir(paths.items[i]))
			*slash = '\0';
	manifest_free_record(&record);
	return result;
}

int outputs_remove_jobs(const struct string_list *job_names, struct error *error)
{
	for (size_t i = 0; i < job_names->count; i++)
		if (remove_job_files(job_names->items[i], manifest_read_record(job_names->items[i]), error) < 0 ||
		    manifest_append_record(job_names->items[i], &(struct job_record){}, error) < 0)
			return -1;
	return 0;
}

int outputs_remove_all_jobs(struct error *error)
{
	[[gnu::cleanup(manifest_free)]] struct manifest manifest = {};
	int result = manifest_import_old_records(error);

	manifest_load(&manifest);
	for (size_t i = 0; i < manifest.entries.count && result == 0; i++) {
		const char *job_name = manifest.job_names.strings.items[i];

		result = remove_job_files(job_name, manifest_take_record(&manifest, job_name), error);
	}
	if (result == 0)
		files_remove_tree(JOB_STATE_DIRECTORY);
	return result;
}

bool outputs_is_study_result(const struct stage *stages, const char *path)
{
	for (const struct stage *stage = stages; stage->name; stage++) {
		AUTO_FREE char *receipt = format_receipt_path(stage, path);
		[[gnu::cleanup(string_list_free)]] struct string_list entries = load_receipt(receipt);

		if (is_on_receipt(receipt, &entries, path))
			return true;
	}
	return false;
}
