#include "io/signature.h"

#include "base/memory.h"
#include "io/path.h"

#include <fcntl.h>
#include <fnmatch.h>
#include <regex.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static constexpr size_t PART_SIZE = 64 * KIB;

/* The first and the last PART_SIZE bytes as a new string, or nullptr if the file cannot be opened. */
static char *read_excerpt(const char *path, off_t file_size)
{
	const int fd = open(path, O_RDONLY | O_CLOEXEC);

	if (fd < 0)
		return nullptr;
	char *excerpt = memory_alloc(2 * PART_SIZE + 1, 1);
	const off_t offsets[] = { 0, max_i64((off_t)PART_SIZE, file_size - (off_t)PART_SIZE) };
	size_t size = 0;

	for (size_t i = 0; i < COUNT_OF(offsets); i++)
		size += (size_t)max_i64(pread(fd, excerpt + size, PART_SIZE, offsets[i]), 0);
	close(fd);
	for (char *nul = excerpt; (nul = memchr(nul, '\0', size - (size_t)(nul - excerpt)));)
		*nul = SIGNATURE_NUL[0];
	return excerpt;
}

static bool matches_pattern(const char *text, const char *pattern)
{
	regex_t compiled;

	if (regcomp(&compiled, pattern, REG_EXTENDED | REG_NOSUB) != 0)
		return false;
	const bool is_match = regexec(&compiled, text, 0, nullptr, 0) == 0;

	regfree(&compiled);
	return is_match;
}

bool signature_matches(const struct signature *signature, const char *path)
{
	struct stat status;

	if (fnmatch(signature->name_pattern, path_get_basename(path), 0) != 0 || stat(path, &status) < 0 ||
	    !S_ISREG(status.st_mode))
		return false;
	if (!signature->content_pattern)
		return true;
	AUTO_FREE char *excerpt = read_excerpt(path, status.st_size);

	return excerpt && matches_pattern(excerpt, signature->content_pattern);
}
