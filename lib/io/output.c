#include "io/output.h"

#include "base/text.h"
#include "io/cleanup.h"
#include "io/generated.h"
#include "io/path.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

struct protected_file {
	dev_t device;
	ino_t inode;
	const char *description; /* nullptr for an input of this process */
};

static VECTOR(struct protected_file) protected_files;

void output_protect_as(const char *path, const char *description)
{
	struct stat status;

	if ((strcmp(path, "-") == 0 ? fstat(STDIN_FILENO, &status) : stat(path, &status)) == 0 &&
	    S_ISREG(status.st_mode))
		VECTOR_PUSH(&protected_files, (struct protected_file){ status.st_dev, status.st_ino, description });
}

void output_protect(const char *path)
{
	output_protect_as(path, nullptr);
}

int output_check(const char *path, struct error *error)
{
	struct stat status;

	if (!path || stat(path, &status) < 0)
		return 0;
	for (size_t i = 0; i < protected_files.count; i++) {
		const struct protected_file *file = &protected_files.items[i];

		if (file->device != status.st_dev || file->inode != status.st_ino)
			continue;
		if (file->description)
			return FAIL(error, "%s: is an input file (%s), so it is not written over; name another output",
			            path, file->description);
		return FAIL(error, "%s: is an input, so it is not written over; name another output", path);
	}
	return 0;
}

/* Writing to a device or a pipe replaces nothing, but renaming does replace a dangling symbolic link. */
static bool has_content(const char *path)
{
	struct stat status;

	return stat(path, &status) == 0 ? S_ISREG(status.st_mode) && status.st_size > 0 : lstat(path, &status) == 0;
}

int output_check_generated(const char *path, struct error *error)
{
	if (output_check(path, error) < 0)
		return -1;
	if (!has_content(path) || generated_is_owned(path))
		return 0;
	return FAIL(error, "%s: was not written by prvtools, so it is left alone; move it, or name another output",
	            path);
}

void output_remove_generated(const char *path)
{
	struct error ignored;

	if (output_check(path, &ignored) == 0 && generated_is_owned(path))
		unlink(path);
}

static FILE *open_temporary(struct output *output, mode_t mode)
{
	const char *base = path_get_basename(output->path);
	char *name =
		cleanup_add_path(text_format("%.*s.%.200s.XXXXXX", (int)(base - output->path), output->path, base));
	const int fd = mkstemp(name);

	if (fd < 0) {
		cleanup_drop_path(name);
		return nullptr;
	}
	output->temporary = name;
	fchmod(fd, mode); /* some file systems have no modes, which is no error */
	return memory_require(fdopen(fd, "w"));
}

static mode_t get_new_file_mode(void)
{
	const mode_t mask = umask(0);

	umask(mask);
	return 0666 & ~mask;
}

/* /dev/stdout denotes the stream, whichever file that is redirected to. */
static bool is_standard_output(const char *path)
{
	return !path || strcmp(path, "-") == 0 || strcmp(path, "/dev/stdout") == 0;
}

bool output_is_descriptor(const char *path)
{
	return is_standard_output(path) || text_starts_with(path, "/dev/std") || text_starts_with(path, "/dev/fd/");
}

/* A record lock belongs to a process, whereas flock() would be shared by all that have inherited the descriptor.
 * A device is not locked: /dev/null is common to the whole system, and a suspended job would block its terminal.
 * Where the file system has no locks, the output is written without one. */
static void lock_stream(struct output *output)
{
	const int fd = fileno(output->stream);
	struct stat status;

	if (fstat(fd, &status) < 0 || S_ISCHR(status.st_mode))
		return;
	do
		output->is_locked = fcntl(fd, F_SETLKW, &(struct flock){ .l_type = F_WRLCK }) == 0;
	while (!output->is_locked && errno == EINTR);
}

static void unlock_stream(const struct output *output)
{
	fflush(output->stream);
	fcntl(fileno(output->stream), F_SETLK, &(struct flock){ .l_type = F_UNLCK });
}

/* Discards the output, and fails with the cause in errno. */
static int fail_write(struct output *output, struct error *error)
{
	error_format(error, "%s: cannot write: %s", output->path ? output->path : "standard output", strerror(errno));
	output_discard(output);
	return -1;
}

static int open_unlocked(struct output *output, const char *path, struct error *error)
{
	struct stat status;

	*output = (struct output){ .stream = stdout };
	if (is_standard_output(path))
		return 0;
	if (output_check(path, error) < 0)
		return -1;
	output->path = text_copy(path);
	if (stat(path, &status) < 0)
		output->stream = open_temporary(output, get_new_file_mode());
	else if (!S_ISREG(status.st_mode) || output_is_descriptor(path))
		output->stream = fopen(path, "a");
	else /* rename() would ignore that the file is write-protected */
		output->stream = access(path, W_OK) == 0 ? open_temporary(output, status.st_mode & 0777) : nullptr;
	return output->stream ? 0 : fail_write(output, error);
}

int output_open(struct output *output, const char *path, struct error *error)
{
	if (open_unlocked(output, path, error) < 0)
		return -1;
	if (!output->temporary)
		lock_stream(output);
	return 0;
}

int output_open_generated(struct output *output, const char *path, struct error *error)
{
	*output = (struct output){};
	return output_check_generated(path, error) < 0 ? -1 : output_open(output, path, error);
}

int output_probe(const char *path, struct error *error)
{
	struct output output;
	struct stat status;

	if (path && stat(path, &status) == 0 && S_ISFIFO(status.st_mode))
		return 0; /* closing it would signal end of file to its reader */
	if (open_unlocked(&output, path, error) < 0)
		return -1;
	output_discard(&output);
	return 0;
}

int output_finish(struct output *output, struct error *error)
{
	FILE *stream = output->stream;

	if (stream && (fflush(stream) != 0 || ferror(stream)))
		return fail_write(output, error);
	if (!stream || !output->path)
		return 0;
	output->stream = nullptr;
	return fclose(stream) == 0 ? 0 : fail_write(output, error);
}

int output_close(struct output *output, struct error *error)
{
	if (output_finish(output, error) < 0)
		return -1;
	if (output->temporary && rename(output->temporary, output->path) < 0)
		return fail_write(output, error);
	cleanup_drop_path(output->temporary);
	output->temporary = nullptr;
	output_discard(output);
	return 0;
}

void output_discard(struct output *output)
{
	if (output->is_locked && output->stream)
		unlock_stream(output);
	if (output->path && output->stream)
		fclose(output->stream);
	if (output->temporary)
		unlink(output->temporary);
	cleanup_drop_path(output->temporary);
	free(output->path);
	*output = (struct output){};
} /* NOLINT(clang-analyzer-unix.Stream): only standard output has no path, and it stays open */
