#include "job/manifest.h"

#include "base/text.h"
#include "io/files.h"
#include "job/escape.h"
#include "syntax/json.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#define MANIFEST_PATH JOB_STATE_DIRECTORY "/manifest"
#define LINE_PREFIX "{\"job\":\"" /* a job name has no character that JSON escapes */
#define OLD_RECORD_DIRECTORY JOB_STATE_DIRECTORY "/records"

const char *const job_state_names[JOB_STATE_COUNT] = {
	[JOB_DONE] = "done",       [JOB_STALE] = "stale",     [JOB_FAILED] = "failed",
	[JOB_PENDING] = "pending", [JOB_SKIPPED] = "skipped", [JOB_STARTED] = "started",
};

static enum job_state parse_state(const json_t *object)
{
	for (enum job_state state = 0; state < JOB_STATE_COUNT; state++)
		if (strcmp(json_get_text(object, "state"), job_state_names[state]) == 0)
			return state;
	return JOB_STALE;
}

static const char *parse_text(struct string_list *strings, const json_t *value)
{
	return string_list_add_owned(strings, text_unescape(json_to_text(value)));
}

static struct file_stamp parse_stamp(struct string_list *strings, const json_t *tuple)
{
	return (struct file_stamp){ parse_text(strings, json_array_get(tuple, 0)),
		                    json_integer_value(json_array_get(tuple, 1)),
		                    json_integer_value(json_array_get(tuple, 2)),
		                    json_integer_value(json_array_get(tuple, 3)) };
}

static struct job_record parse_record(struct string_view line)
{
	json_auto_t *object = line.length ? json_loadb(line.start, line.length, 0, nullptr) : nullptr;
	json_t *item;
	struct job_record record = { parse_state(object) };
	struct string_list *strings = &record.strings;
	size_t index;

	if (record.state == JOB_STALE)
		return record;
	record.cause = parse_text(strings, json_object_get(object, "cause"));
	record.signature.program = parse_text(strings, json_object_get(object, "program"));
	record.signature.options = parse_text(strings, json_object_get(object, "options"));
	record.signature.digest = parse_text(strings, json_object_get(object, "digest"));
	record.target = parse_stamp(strings, json_object_get(object, "target"));
	record.receipt = parse_text(strings, json_object_get(object, "receipt"));
	record.failure_document = parse_text(strings, json_object_get(object, "document"));
	json_array_foreach(json_object_get(object, "files"), index, item)
		VECTOR_PUSH(&record.signature.files, parse_stamp(strings, item));
	json_array_foreach(json_object_get(object, "outputs"), index, item)
		parse_text(&record.outputs, item);
	json_array_foreach(json_object_get(object, "members"), index, item)
		VECTOR_PUSH(&record.members, (struct series_member){ parse_text(strings, json_array_get(item, 0)),
		                                                     parse_text(strings, json_array_get(item, 1)),
		                                                     parse_text(strings, json_array_get(item, 2)),
		                                                     json_is_true(json_array_get(item, 3)) });
	return record;
}

static void set_text(json_t *object, const char *key, const char *text)
{
	if (text && *text)
		json_object_set_new(object, key, json_make_text(text));
}

static void append_item(json_t *object, const char *key, json_t *item)
{
	json_array_append_new(json_get_or_add(object, key, json_array), item);
}

static json_t *format_stamp(const struct file_stamp *stamp)
{
	return json_pack("[oIII]", json_make_text(stamp->path), (json_int_t)stamp->size, (json_int_t)stamp->modified_ns,
	                 (json_int_t)stamp->changed_ns);
}

static char *format_line(const char *job_name, const struct job_record *record)
{
	json_auto_t *object = json_object();

	set_text(object, "job", job_name);
	set_text(object, "state", job_state_names[record->state]);
	set_text(object, "cause", record->cause);
	set_text(object, "program", record->signature.program);
	set_text(object, "options", record->signature.options);
	set_text(object, "digest", record->signature.digest);
	set_text(object, "receipt", record->receipt);
	set_text(object, "document", record->failure_document);
	if (record->target.path)
		json_object_set_new(object, "target", format_stamp(&record->target));
	for (size_t i = 0; i < record->signature.files.count; i++)
		append_item(object, "files", format_stamp(&record->signature.files.items[i]));
	for (size_t i = 0; i < record->outputs.count; i++)
		append_item(object, "outputs", json_make_text(record->outputs.items[i]));
	for (size_t i = 0; i < record->members.count; i++) {
		const struct series_member *member = &record->members.items[i];

		append_item(object, "members",
		            json_pack("[ooob]", json_make_text(member->name), json_make_text(member->path),
		                      json_make_text(member->job_name), member->has_result));
	}
	AUTO_FREE char *text = memory_require(json_dumps(object, JSON_COMPACT));

	return text_format("%s\n", text);
}

/* Sets `mapping` to the file, and returns the part up to its last newline. The mapped bytes never change, since a
 * writer only appends to the file or replaces it. */
static struct string_view map_manifest(struct string_view *mapping)
{
	const int fd = open(MANIFEST_PATH, O_RDONLY | O_CLOEXEC);
	const int64_t size = fd < 0 ? 0 : files_get_size(fd);
	const char *start = size > 0 ? mmap(nullptr, (size_t)size, PROT_READ, MAP_PRIVATE, fd, 0) : MAP_FAILED;

	if (fd >= 0)
		close(fd);
	*mapping = start == MAP_FAILED ? string_view_from("") : (struct string_view){ start, (size_t)size };
	const char *newline = memrchr(mapping->start, '\n', mapping->length);

	return (struct string_view){ mapping->start, newline ? (size_t)(newline + 1 - start) : 0 };
}

/* The first line of `*rest` that has `prefix`, from there to its newline; or an empty view. Advances `*rest`. */
static struct string_view find_line(struct string_view *rest, const char *prefix)
{
	const char *start = memmem(rest->start, rest->length, prefix, strlen(prefix));
	const char *end = start ? (const char *)rawmemchr(start, '\n') + 1 : rest->start + rest->length;

	*rest = (struct string_view){ end, rest->length - (size_t)(end - rest->start) };
	return (struct string_view){ start, start ? (size_t)(end - start) : 0 };
}

void manifest_load(struct manifest *manifest)
{
	struct manifest current = {};
	struct string_view rest = map_manifest(&current.text), line;
	const bool is_unchanged = current.text.length && current.text.length == manifest->text.length &&
	                          memcmp(current.text.start, manifest->text.start, current.text.length) == 0;

	manifest_free(is_unchanged ? &current : manifest);
	if (is_unchanged)
		return;
	*manifest = current;
	for (; (line = find_line(&rest, LINE_PREFIX)).length; manifest->line_count++) {
		const char *name = line.start + strlen(LINE_PREFIX);
		const size_t index =
			string_table_add(&manifest->job_names, (struct string_view){ name, strcspn(name, "\"\n") });

		if (index == manifest->entries.count)
			VECTOR_PUSH(&manifest->entries, (struct manifest_entry){});
		manifest->entries.items[index].line = line;
	}
}

const struct job_record *manifest_find_record(struct manifest *manifest, const char *job_name)
{
	static const struct job_record empty;
	const uint32_t index = string_table_find(&manifest->job_names, string_view_from(job_name));

	if (index == MAP_ABSENT)
		return &empty;
	struct manifest_entry *entry = &manifest->entries.items[index];

	if (entry->record.state == JOB_STALE)
		entry->record = parse_record(entry->line);
	return &entry->record;
}

struct job_record manifest_take_record(struct manifest *manifest, const char *job_name)
{
	const struct job_record record = *manifest_find_record(manifest, job_name);
	const uint32_t index = string_table_find(&manifest->job_names, string_view_from(job_name));

	if (index != MAP_ABSENT)
		manifest->entries.items[index].record = (struct job_record){};
	return record;
}

struct job_record manifest_read_record(const char *job_name)
{
	[[gnu::cleanup(manifest_free)]] struct manifest manifest = {};
	struct string_view rest = map_manifest(&manifest.text), last_line = {};
	AUTO_FREE char *prefix = text_format(LINE_PREFIX "%s\"", job_name);

	for (struct string_view line; (line = find_line(&rest, prefix)).length;)
		last_line = line;
	return parse_record(last_line);
}

/* Returns a descriptor for appending, or -1. The file may be replaced by compaction while this waits for its lock. */
static int lock_manifest(struct error *error)
{
	struct stat locked, current;
	int fd;

	while ((fd = files_lock(MANIFEST_PATH, error)) >= 0 && fstat(fd, &locked) == 0 &&
	       (stat(MANIFEST_PATH, &current) < 0 ? errno == ENOENT : current.st_ino != locked.st_ino))
		close(fd);
	return fd;
}

int manifest_append_record(const char *job_name, const struct job_record *record, struct error *error)
{
	const int fd = lock_manifest(error);

	if (fd < 0)
		return -1;
	AUTO_FREE char *line = format_line(job_name, record);
	char last_byte = '\n';
	const int64_t size = files_get_size(fd);
	/* A full disk or a crash may have left a line without its end. */
	const bool is_torn = size > 0 && pread(fd, &last_byte, 1, size - 1) == 1 && last_byte != '\n';
	ssize_t written = is_torn ? write(fd, "\n", 1) : 0;

	for (const char *rest = line; written >= 0 && *rest; rest += max_i64(written, 0))
		written = write(fd, rest, strlen(rest));
	const int cause = written < 0 ? errno : 0;

	return close(fd) < 0 || cause ? FAIL(error, MANIFEST_PATH ": cannot write: %s", strerror(cause ? cause : errno))
	                              : 0;
}

void manifest_compact(struct manifest *manifest)
{
	struct error ignored;
	const int fd = manifest->line_count > manifest->entries.count ? lock_manifest(&ignored) : -1;

	if (fd < 0)
		return;
	manifest_load(manifest);
	AUTO_FREE char *text = memory_alloc(manifest->text.length + 1, 1);
	char *end = text;

	for (size_t i = 0; i < manifest->entries.count; i++)
		end = mempcpy(end, manifest->entries.items[i].line.start, manifest->entries.items[i].line.length);
	if (end > text)
		(void)files_write(MANIFEST_PATH, text, (size_t)(end - text), &ignored);
	close(fd);
}

/* An old stamp is "SIZE MTIME CTIME", "absent", or another word for a directory. */
static struct file_stamp parse_old_stamp(struct string_list *strings, const char *escaped_path, const char *text)
{
	AUTO_FREE char *path = text_unescape(escaped_path);
	struct file_stamp stamp = { string_list_add_owned(strings, escape_make_relative(path)),
		                    strcmp(text, "absent") ? STAMP_DIRECTORY : STAMP_ABSENT };
	char *end;

	if (isdigit((unsigned char)*text)) {
		stamp.size = strtoll(text, &end, 10);
		stamp.modified_ns = strtoll(end, &end, 10);
		stamp.changed_ns = strtoll(end, nullptr, 10);
	}
	return stamp;
}

static int import_old_record(const char *path, struct error *error)
{
	json_auto_t *object = json_load_file(path, 0, nullptr);
	json_t *signature = json_object_get(object, "signature"), *files = json_object_get(signature, "files"), *item;
	[[gnu::cleanup(manifest_free_record)]] struct job_record record = { parse_state(object) };
	struct string_list *strings = &record.strings;
	AUTO_FREE char *options = nullptr;
	const char *key, *name = path + strlen(OLD_RECORD_DIRECTORY "/");
	size_t index;

	json_array_foreach(json_object_get(signature, "options"), index, item) {
		const char *option = parse_text(strings, item), *sign = strstr(option, "=/");
		const char *value = sign && json_object_get(files, sign + 1) ? sign + 1 : strchr(option, '\0');
		AUTO_FREE char *relative = escape_make_relative(value);

		text_append(&options, "%s%.*s%s", index ? "\n" : "", (int)(value - option), option, relative);
	}
	record.cause = parse_text(strings, json_object_get(object, "cause"));
	record.signature.program = parse_text(strings, json_object_get(signature, "command"));
	record.signature.options = options;
	record.target = parse_old_stamp(strings, "", json_get_text(object, "target"));
	record.receipt = parse_text(strings, json_object_get(object, "receipt"));
	json_object_foreach(files, key, item)
		VECTOR_PUSH(&record.signature.files, parse_old_stamp(strings, key, json_to_text(item)));
	json_array_foreach(json_object_get(object, "made"), index, item)
		parse_text(&record.outputs, item);
	name = string_list_add(strings, "%.*s", (int)(strlen(name) - strlen(".json")), name);
	return object ? manifest_append_record(name, &record, error) : 0;
}

int manifest_import_old_records(struct error *error)
{
	[[gnu::cleanup(string_list_free)]] struct string_list paths = {};

	files_list(OLD_RECORD_DIRECTORY, &paths);
	for (size_t i = 0; i < paths.count; i++)
		if (text_ends_with(paths.items[i], ".json") && import_old_record(paths.items[i], error) < 0)
			return -1;
	if (paths.count)
		files_remove_tree(OLD_RECORD_DIRECTORY);
	return 0;
}

void manifest_free_signature(struct job_signature *signature)
{
	free(signature->files.items);
	string_list_free(&signature->strings);
	*signature = (struct job_signature){};
}

void manifest_free_record(struct job_record *record)
{
	manifest_free_signature(&record->signature);
	free(record->members.items);
	string_list_free(&record->outputs);
	string_list_free(&record->strings);
	*record = (struct job_record){};
}

void manifest_free(struct manifest *manifest)
{
	for (size_t i = 0; i < manifest->entries.count; i++)
		manifest_free_record(&manifest->entries.items[i].record);
	free(manifest->entries.items);
	string_table_free(&manifest->job_names);
	if (manifest->text.length)
		munmap((void *)manifest->text.start, manifest->text.length);
	*manifest = (struct manifest){};
}
