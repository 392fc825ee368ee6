#include "report/page.h"

#include "base/string_pool.h"
#include "io/path.h"
#include "report/html.h"

#include <string.h>
#include <unistd.h>

#define PATH_PRECEDING_CHARACTERS " \n>\"=([,;:"

static bool is_external_path(const char *path)
{
	return *path == '/' || text_starts_with(path, "~/") || text_starts_with(path, "../");
}

/* The part of `path` after the home directory, or else after its leading "/", "~/" or "../". */
static const char *skip_root(const char *path)
{
	const char *home = getenv("HOME");

	while (is_external_path(path))
		path = strchr(path, '/') + 1;
	if (!home || *home != '/' || !home[1])
		return path;
	home++;
	const size_t length = strlen(home) - text_ends_with(home, "/");

	return strncmp(path, home, length) == 0 && path[length] == '/' ? path + length + 1 : path;
}

/* The base name of `path` with at most `directory_count` directories before it. */
static const char *get_suffix(const char *path, size_t directory_count)
{
	if (!is_external_path(path))
		return path;
	const char *begin = skip_root(path), *suffix = path + strlen(path);

	while (suffix > begin && suffix[-1] == '/')
		suffix--;
	while (suffix > begin && (suffix[-1] != '/' || directory_count-- > 0))
		suffix--;
	return suffix;
}

static size_t count_distinct_suffixes(const struct page *page, size_t directory_count)
{
	[[gnu::cleanup(string_table_free)]] struct string_table suffixes = {};

	for (size_t i = 0; i < page->inputs.count; i++)
		string_pool_intern(&suffixes, get_suffix(page->inputs.items[i].trace, directory_count));
	return suffixes.strings.count;
}

/* Adds to the set `prefixes` the HTML for what precedes the suffix of `path`. */
static void add_prefix(struct string_table *prefixes, const char *path, size_t directory_count)
{
	if (!path)
		return;
	AUTO_FREE char *prefix = text_format("%.*s", (int)(get_suffix(path, directory_count) - path), path),
		       *html = nullptr;
	size_t size;
	FILE *out = memory_require(open_memstream(&html, &size));

	markup_printf(out, "%s", prefix);
	html = memory_require(fclose(out) == 0 ? html : nullptr);
	if (size > 1)
		string_pool_intern(prefixes, html);
}

static struct string_table list_prefixes(const struct page *page)
{
	const size_t distinct_count = count_distinct_suffixes(page, SIZE_MAX);
	AUTO_FREE char *in_home = text_format("%s/file", getenv("HOME") ? getenv("HOME") : "");
	struct string_table prefixes = {};
	size_t directory_count = 0;

	while (count_distinct_suffixes(page, directory_count) < distinct_count)
		directory_count++;
	for (size_t i = 0; i < page->inputs.count; i++) {
		add_prefix(&prefixes, page->inputs.items[i].trace, directory_count);
		add_prefix(&prefixes, page->inputs.items[i].path, directory_count);
	}
	add_prefix(&prefixes, in_home, 0);
	return prefixes;
}

/* The length of the directories to remove from the path that starts `html`. A name such as "/main/solve" may be a call
 * path, so without a known prefix its first component must exist in the root directory. */
static size_t measure_prefix(const char *html, const struct string_table *prefixes)
{
	for (size_t length = strcspn(html, "<\"\n"); length > 0; length--)
		if (html[length - 1] == '/' &&
		    string_table_find(prefixes, (struct string_view){ html, length }) != MAP_ABSENT)
			return length;
	AUTO_FREE char *path = text_format("%.*s", (int)strcspn(html, " <\"\n"), html);
	char *slash = strchr(path + 1, '/');

	if (*path != '/' || slash <= path + 1)
		return 0;
	const size_t length = (size_t)(path_get_basename(path) - path);

	*slash = '\0';
	return access(path, F_OK) == 0 ? length : 0;
}

void page_redact_paths(struct page *page)
{
	[[gnu::cleanup(string_table_free)]] struct string_table prefixes = list_prefixes(page);
	size_t image_index = 0;

	fflush(page->out);
	AUTO_FREE char *body = text_format("%.*s", (int)page->size, page->body);

	fseek(page->out, 0, SEEK_SET);
	for (const char *cursor = body; *cursor; cursor++) {
		if (is_external_path(cursor) && cursor > body && strchr(PATH_PRECEDING_CHARACTERS, cursor[-1]))
			cursor += measure_prefix(cursor, &prefixes);
		if (!*cursor)
			break;
		if (image_index < page->images.count && page->images.items[image_index].offset <= cursor - body)
			page->images.items[image_index++].offset = ftell(page->out);
		fputc_unlocked(*cursor, page->out);
	}
}
