#include "job/escape.h"

#include "base/memory.h"
#include "base/text.h"

#include <ctype.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define PLAIN_SYMBOLS "/._+,=:@-"

constexpr size_t CODE_LENGTH = sizeof "%XX" - 1;
constexpr int MAX_NAME_LENGTH = 100;

static bool is_plain(char byte, const char *symbols)
{
	return isalnum((unsigned char)byte) || strchr(symbols, byte);
}

char *escape_encode_percent(const char *bytes)
{
	char *word = memory_alloc(strlen(bytes) + 1, CODE_LENGTH);

	for (char *out = word; *bytes; bytes++) {
		if (is_plain(*bytes, PLAIN_SYMBOLS))
			*out++ = *bytes;
		else
			out += snprintf(out, CODE_LENGTH + 1, "%%%02X", (unsigned char)*bytes);
	}
	return word;
}

char *escape_decode_percent(const char *word)
{
	char *bytes = memory_alloc(strlen(word) + 1, 1);

	for (char *out = bytes; *word; out++) {
		const bool is_code =
			*word == '%' && isxdigit((unsigned char)word[1]) && isxdigit((unsigned char)word[2]);

		*out = (char)(is_code ? strtol((const char[]){ word[1], word[2], '\0' }, nullptr, 16) : *word);
		word += is_code ? CODE_LENGTH : 1;
	}
	return bytes;
}

char *escape_glob_pattern(const char *path)
{
	char *pattern = memory_alloc(strlen(path) + 1, 2);

	for (char *out = pattern; *path; *out++ = *path++)
		if (strchr("*?[{},\\", *path))
			*out++ = '\\';
	return pattern;
}

char *escape_make_file_name(const char *text)
{
	char *name = text_format("%.*s", MAX_NAME_LENGTH, *text ? text : "_");

	for (char *at = name; *at; at++)
		if (!is_plain(*at, at == name ? "_" : "._+-"))
			*at = '_';
	return name;
}

char *escape_quote_shell(const char *text)
{
	const char *cursor = text;

	while (*cursor && is_plain(*cursor, PLAIN_SYMBOLS))
		cursor++;
	if (*text && !*cursor)
		return text_copy(text);
	char *quoted = memory_alloc(strlen(text) + 1, sizeof "'$'\\000''"), *out = stpcpy(quoted, "'");

	/* A recipe cannot contain a newline, even in quotes. */
	for (; *text; text++)
		if (iscntrl((unsigned char)*text))
			out += snprintf(out, sizeof "'$'\\000''", "'$'\\%03o''", (unsigned char)*text);
		else
			out = stpcpy(out, *text == '\'' ? "'\\''" : (const char[]){ *text, '\0' });
	stpcpy(out, "'");
	return quoted;
}

void escape_split_shell(const char *line, struct string_list *words)
{
	AUTO_FREE char *word = memory_alloc(strlen(line) + 1, 1);

	while (*(line += strspn(line, " "))) {
		char *out = word, *end;

		for (bool is_quoted = false; *line && (is_quoted || *line != ' '); line++) {
			if (*line == '\'') {
				is_quoted = !is_quoted;
			} else if (!is_quoted && text_starts_with(line, "$'\\")) {
				*out++ = (char)strtol(line + strlen("$'\\"), &end, 8);
				line = end - 1;
				is_quoted = true;
			} else if (!is_quoted && text_starts_with(line, "/*")) {
				line++;
			} else {
				line += !is_quoted && *line == '\\' && line[1];
				*out++ = *line;
			}
		}
		string_list_add(words, "%.*s", (int)(out - word), word);
	}
}

char *escape_make_relative(const char *path)
{
	char directory[PATH_MAX + 1];
	size_t shared_length = 0;

	if (*path != '/' || !getcwd(directory, PATH_MAX))
		return text_copy(path);
	if (directory[1])
		stpcpy(directory + strlen(directory), "/");
	for (size_t i = 0; directory[i] && directory[i] == path[i]; i++)
		shared_length = directory[i] == '/' ? i + 1 : shared_length;
	const char *rest = path + shared_length + strspn(path + shared_length, "/");
	char *relative = memory_alloc(strlen(directory) * strlen("../") + strlen(path) + 1, 1), *out = relative;

	for (const char *slash = directory + shared_length; (slash = strchr(slash, '/')); slash++)
		out = stpcpy(out, "../");
	stpcpy(stpcpy(out, out == relative && strchr("-", *rest) ? "./" : ""), rest);
	return relative;
}

char *escape_expand_parents(const char *message)
{
	AUTO_FREE char *directory = memory_require(getcwd(nullptr, 0));
	char *text = nullptr;
	size_t size;
	FILE *out = memory_require(open_memstream(&text, &size));

	for (const char *cursor = message; *cursor;) {
		if (!text_starts_with(cursor, "../") || (cursor > message && !strchr(" '=", cursor[-1]))) {
			fputc(*cursor++, out);
			continue;
		}
		const char *end = directory + strlen(directory);

		for (; text_starts_with(cursor, "../"); cursor += strlen("../"))
			end = end > directory ? memrchr(directory, '/', (size_t)(end - directory)) : end;
		fprintf(out, "%.*s/", (int)(end - directory), directory);
	}
	return memory_require(fclose(out) == 0 ? text : nullptr);
}
