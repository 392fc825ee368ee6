#include "io/path.h"

#include "base/text.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

const char *path_get_basename(const char *path)
{
	const char *slash = strrchr(path, '/');

	return slash ? slash + 1 : path;
}

char *path_get_directory(const char *path)
{
	return text_format("%.*s.", (int)(path_get_basename(path) - path), path);
}

const char *path_get_display_name(const char *path)
{
	return strcmp(path, "-") == 0 ? "standard input" : path;
}

bool path_is_stream(const char *path)
{
	struct stat status;

	return strcmp(path, "-") == 0 || strcmp(path, "/dev/stdin") == 0 ||
	       (stat(path, &status) == 0 && S_ISFIFO(status.st_mode));
}

bool path_is_special(const char *path)
{
	struct stat status;

	return stat(path, &status) == 0 && !S_ISREG(status.st_mode) && !S_ISDIR(status.st_mode);
}

char *path_make_absolute(const char *path)
{
	const char *base = path_get_basename(path);
	AUTO_FREE char *directory = path_get_directory(path), *resolved = realpath(directory, nullptr);

	return resolved ? text_format("%s/%s", resolved[1] ? resolved : "", base) : text_copy(path);
}

static char *resolve_with_slash(const char *directory)
{
	AUTO_FREE char *resolved = realpath(directory, nullptr);
	const char *name = resolved ? resolved : directory;

	return text_format("%s%s", name, text_ends_with(name, "/") ? "" : "/");
}

char *path_make_relative(const char *from, const char *to)
{
	AUTO_FREE char *start = resolve_with_slash(from), *end = resolve_with_slash(to);
	char *relative_path = nullptr;
	size_t shared = 0;

	for (size_t i = 0; start[i] && start[i] == end[i]; i++)
		if (start[i] == '/')
			shared = i + 1;
	for (const char *at = start + shared; (at = strchr(at, '/')); at++)
		text_append(&relative_path, "../");
	text_append(&relative_path, "%s", end + shared);
	return relative_path;
}

char *path_resolve(const char *directory, const char *name)
{
	AUTO_FREE char *path = *name == '/' ? text_copy(name) : text_format("%s/%s", directory, name);

	for (size_t end = strlen(path); end > 1 && path[end - 1] == '/';)
		path[--end] = '\0';
	return path_make_absolute(path);
}

bool path_is_same_file(const char *a, const char *b)
{
	struct stat first, second;

	return stat(a, &first) == 0 && stat(b, &second) == 0 && first.st_dev == second.st_dev &&
	       first.st_ino == second.st_ino;
}

int path_create_directory(const char *path, struct error *error)
{
	AUTO_FREE char *directory = text_format("%s/", path);
	struct stat status;

	for (char *slash = strchr(directory + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
		*slash = '\0';
		const int cause = mkdir(directory, 0777) == 0 ? 0 : errno == EEXIST ? ENOTDIR : errno;

		if (cause && !(stat(directory, &status) == 0 && S_ISDIR(status.st_mode)))
			return FAIL(error, "%s: cannot create the directory: %s", directory, strerror(cause));
		*slash = '/';
	}
	return 0;
}
