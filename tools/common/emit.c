#include "emit.h"

#include "base/text.h"
#include "io/generated.h"
#include "io/output.h"
#include "io/path.h"
#include "rawdata/recording.h"
#include "syntax/json.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

const struct option_spec emit_options[EMIT_OPTION_COUNT + 1] = {
	[EMIT_OUTPUT] = { "--output", "-o", OPTION_TEXT, "FILE", "write to this file instead of standard output",
	                  OPTION_OUTPUT },
	[EMIT_OUTPUT_DIR] = { "--output-dir", nullptr, OPTION_TEXT, "DIR", "write DIR/NAME.rawdata.json for each run",
	                      OPTION_OUTPUT | OPTION_DIRECTORY },
};

struct emitter emit_start(const struct options *options, emit_writer *write_all)
{
	struct emitter emitter = { options_get_text(options, &emit_options[EMIT_OUTPUT], nullptr),
		                   options_get_text(options, &emit_options[EMIT_OUTPUT_DIR], nullptr), write_all };
	struct error error;

	if ((emitter.directory && path_create_directory(emitter.directory, &error) < 0) ||
	    output_probe(emitter.path, &error) < 0)
		command_exit_with_error(&error);
	return emitter;
}

static void write_lines(struct rawdata *const *documents, size_t count, FILE *out)
{
	for (size_t i = 0; i < count; i++)
		rawdata_write(documents[i], out);
}

static void write_or_exit(const char *path, struct rawdata *const *documents, size_t count, emit_writer *write)
{
	struct output output;
	struct error error;

	if (output_open(&output, path, &error) < 0)
		command_exit_with_error(&error);
	write(documents, count, output.stream);
	if (output_close(&output, &error) < 0)
		command_exit_with_error(&error);
}

/* The file with `index` 0 has no number, and the next has "-2". */
static char *format_file_name(const char *directory, const char *stem, size_t index)
{
	int length = (int)strnlen(stem, NAME_MAX - strlen("-4294967295.rawdata.json"));

	while (length && (stem[length] & 0xc0) == 0x80) /* within a character */
		length--;
	return index ? text_format("%s/%.*s-%zu.rawdata.json", directory, length, stem, index + 1)
	             : text_format("%s/%.*s.rawdata.json", directory, length, stem);
}

/* The one run in a file that prvtools wrote, or nullptr. */
static struct rawdata *load_generated_run(const char *file_name)
{
	json_t *value = generated_is_owned(file_name) ? json_load_file(file_name, 0, nullptr) : nullptr;

	if (json_object_get(value, "trace"))
		return rawdata_from_json(value);
	json_decref(value);
	return nullptr;
}

/* "" for an input that was no file. */
static const char *get_path(const struct rawdata *document)
{
	const char *path = rawdata_get_text(document, RAWDATA_PATH);

	return path ? path : "";
}

/* A crash of the machine may leave an empty file. */
static bool is_occupied(const char *file_name)
{
	struct stat status;

	return lstat(file_name, &status) == 0 && !(S_ISREG(status.st_mode) && !status.st_size);
}

/* The "path" in each existing file of `stem`. They are cached, since thousands of inputs may have one stem. */
static const struct string_list *list_paths(struct emitter *emitter, const char *stem)
{
	const uint32_t index = string_table_add(&emitter->stems, string_view_from(stem));

	if (index == emitter->paths.count)
		VECTOR_PUSH(&emitter->paths, (struct string_list){});
	struct string_list *paths = &emitter->paths.items[index];

	for (bool exists = true; exists;) {
		AUTO_FREE char *file_name = format_file_name(emitter->directory, stem, paths->count);
		struct error error;

		if (output_check(file_name, &error) < 0)
			command_exit_with_error(&error);
		struct rawdata *document = load_generated_run(file_name);

		exists = is_occupied(file_name);
		if (exists)
			string_list_add_owned(paths, document ? text_copy(get_path(document)) : nullptr);
		rawdata_release(document);
	}
	return paths;
}

/* Replaces the files that contain the same recording or a failure at the same path, or else uses the next number. */
static void write_to_directory(struct emitter *emitter, struct rawdata *document, const char *stem)
{
	const struct string_list *paths = list_paths(emitter, stem);
	AUTO_FREE char *target = nullptr;
	bool has_other_run = false;

	for (size_t i = 0; i < paths->count; i++) {
		if (!paths->items[i] || strcmp(paths->items[i], get_path(document)) != 0)
			continue;
		AUTO_FREE char *file_name = format_file_name(emitter->directory, stem, i);
		struct rawdata *earlier = load_generated_run(file_name);

		if (!rawdata_has(earlier, RAWDATA_ERROR) && !recording_is_same(earlier, document))
			has_other_run |= earlier != nullptr;
		else if (target)
			output_remove_generated(file_name);
		else
			write_or_exit(target = text_copy(file_name), &document, 1, write_lines);
		rawdata_release(earlier);
	}
	if (!target) {
		target = format_file_name(emitter->directory, stem, paths->count);
		write_or_exit(target, &document, 1, write_lines);
		if (has_other_run && !rawdata_has(document, RAWDATA_ERROR))
			command_print_warning("%s: an earlier run at this path is kept, so this run is in %s",
			                      path_get_display_name(rawdata_get_text(document, RAWDATA_TRACE)), target);
	}
}

/* Readers that run in parallel must not choose one name. Returns a descriptor to close, or -1. */
static int lock_directory(const char *directory)
{
	const int fd = open(directory, O_RDONLY | O_DIRECTORY | O_CLOEXEC);

	while (fd >= 0 && flock(fd, LOCK_EX) < 0 && errno == EINTR)
		continue;
	return fd;
}

void emit_document_silently(struct emitter *emitter, struct rawdata *document, const char *stem)
{
	emitter->count++;
	if (rawdata_has(document, RAWDATA_ERROR)) {
		emitter->failed_count++;
		emitter->status = EXIT_INPUT_FAILED;
	}
	if (emitter->directory) {
		const int lock_fd = lock_directory(emitter->directory);

		write_to_directory(emitter, document, stem);
		if (lock_fd >= 0)
			close(lock_fd);
	}
	if (emitter->path || emitter->write_all)
		VECTOR_PUSH(&emitter->pending, rawdata_retain(document));
	else if (!emitter->directory || !isatty(STDOUT_FILENO))
		write_or_exit(nullptr, &document, 1, write_lines);
	rawdata_release(document);
}

void emit_document(struct emitter *emitter, struct rawdata *document, const char *stem)
{
	const char *error = rawdata_get_text(document, RAWDATA_ERROR);

	if (error)
		command_print_error("%s", error);
	for (size_t i = 0; i < rawdata_count_items(document, RAWDATA_WARNINGS); i++)
		command_print_warning("%s: %s", path_get_display_name(rawdata_get_text(document, RAWDATA_TRACE)),
		                      rawdata_get_text_item(document, RAWDATA_WARNINGS, i));
	emit_document_silently(emitter, document, stem);
}

/* Whether every run has failed and the output exists. A mistyped operand must not destroy an earlier result. */
static bool would_replace_result(const struct emitter *emitter)
{
	struct stat status;

	return emitter->failed_count == emitter->count && emitter->path && lstat(emitter->path, &status) == 0 &&
	       S_ISREG(status.st_mode) && status.st_size > 0;
}

enum exit_status emit_finish(struct emitter *emitter)
{
	if (emitter->pending.count && !would_replace_result(emitter))
		write_or_exit(emitter->path, emitter->pending.items, emitter->pending.count,
		              emitter->write_all ? emitter->write_all : write_lines);
	for (size_t i = 0; i < emitter->pending.count; i++)
		rawdata_release(emitter->pending.items[i]);
	free(emitter->pending.items);
	for (size_t i = 0; i < emitter->paths.count; i++)
		string_list_free(&emitter->paths.items[i]);
	free(emitter->paths.items);
	string_table_free(&emitter->stems);
	return emitter->status;
}
