/* Recognition of a file format by file name and content. */
#pragma once

#include "base/common.h"

/* What a NUL byte of the file is to `content_pattern`. */
#define SIGNATURE_NUL "\x01"

struct signature {
	const char *name_pattern; /* fnmatch(3), on the base name */
	/* A POSIX extended regular expression, on the first and the last 64 KiB as one string; nullptr for any content.
	 * '.' matches a newline too, and '^' and '$' match only at the ends of the file. */
	const char *content_pattern;
};

/* Whether `path` is a regular file that matches both patterns. An unreadable file matches no `content_pattern`. */
bool signature_matches(const struct signature *signature, const char *path);
