#include "io/files.h"

#include "base/text.h"
#include "io/output.h"
#include "io/path.h"

#include <errno.h>
#include <fcntl.h>
#include <fts.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

int64_t files_get_size(int fd)
{
	struct stat status;

	return fstat(fd, &status) == 0 && S_ISREG(status.st_mode) ? status.st_size : -1;
}

int files_create_parent(const char *path, struct error *error)
{
	AUTO_FREE char *directory = path_get_directory(path);

	return access(directory, F_OK) == 0 ? 0 : path_create_directory(directory, error);
}

int files_write(const char *path, const char *bytes, size_t size, struct error *error)
{
	struct output output;

	if (files_create_parent(path, error) < 0 || output_open(&output, path, error) < 0)
		return -1;
	fwrite(bytes, 1, size, output.stream);
	return output_close(&output, error);
}

int files_open_anonymous(const char *directory)
{
	AUTO_FREE char *name = text_format("%s/.prvtools.XXXXXX", directory);
	const int fd = mkostemp(name, O_CLOEXEC);

	if (fd >= 0)
		unlink(name);
	return fd;
}

int files_probe_directory(const char *directory, struct error *error)
{
	const int fd = files_open_anonymous(directory);
	const bool is_writable = fd >= 0 && write(fd, "", 1) == 1;

	if (!is_writable)
		error_format(error, "%s: cannot write: %s", directory, strerror(errno));
	if (fd >= 0)
		close(fd);
	return is_writable ? 0 : -1;
}

static FTS *open_tree(const char *directory, int flags)
{
	return fts_open((char *const[]){ (char *)directory, nullptr }, FTS_PHYSICAL | FTS_NOCHDIR | flags, nullptr);
}

void files_list(const char *directory, struct string_list *paths)
{
	const size_t first = paths->count;
	FTS *tree = open_tree(directory, FTS_COMFOLLOW);

	if (!tree)
		return;
	for (const FTSENT *entry; (entry = fts_read(tree));)
		if (entry->fts_level && entry->fts_info != FTS_D && entry->fts_info != FTS_DP)
			string_list_add_owned(paths, text_copy(entry->fts_path));
	fts_close(tree);
	string_list_sort(paths, first);
}

void files_remove_tree(const char *directory)
{
	FTS *tree = open_tree(directory, 0);

	if (!tree)
		return;
	for (const FTSENT *entry; (entry = fts_read(tree));)
		if (entry->fts_info != FTS_D)
			remove(entry->fts_path);
	fts_close(tree);
}

int files_lock(const char *path, struct error *error)
{
	if (files_create_parent(path, error) < 0)
		return -1;
	const int fd = open(path, O_RDWR | O_CREAT | O_APPEND | O_CLOEXEC | O_NOFOLLOW, 0666);

	if (fd < 0)
		return FAIL(error, "%s: cannot write: %s", path, strerror(errno));
	while (flock(fd, LOCK_EX) < 0 && errno == EINTR)
		continue;
	return fd;
}

bool files_is_locked(const char *path)
{
	const int fd = open(path, O_RDONLY | O_CLOEXEC);

	if (fd < 0)
		return false;
	const bool is_locked = flock(fd, LOCK_SH | LOCK_NB) < 0 && errno == EWOULDBLOCK;

	close(fd);
	return is_locked;
}
