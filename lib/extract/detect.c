/* Matching every signature against every line would dominate the run time. Only lines that are not rows of a detected
 * format are therefore searched. A format that is detected late rescans the earlier lines: in the file or, for a pipe,
 * in a temporary copy of the unmatched lines. */
#include "extract/detect.h"

#include "base/text.h"
#include "extract/options.h"
#include "extract/rows.h"
#include "io/path.h"
#include "io/system.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

/* Lines that are searched for the signatures of formats. All zero is empty. */
struct excerpt {
	struct line_buffer lines;
	struct line_buffer unprefixed; /* the same lines, for formats with `strips_rank_prefix` */
	struct line_buffer scratch;
};

enum format_match : uint8_t { MATCH_NONE, MATCH_REPORT, MATCH_LINK /* the file only links to a report */ };

/* The lines with or without rank prefixes, as `format` requires. */
static struct string_view excerpt_get_text(const struct excerpt *excerpt, const struct report_format *format)
{
	return line_buffer_get_text(format->strips_rank_prefix ? &excerpt->unprefixed : &excerpt->lines);
}

struct candidate {
	struct row_finder *finder; /* nullptr until the format is detected */
	uint32_t signatures_seen;  /* a bit for each */
};

struct pass {
	const struct rules *rules;
	struct extraction *extractions;
	struct candidate *candidates;
	VECTOR(struct row_finder *) finders;
	struct line_reader reader;
	size_t line_count;        /* before the current block */
	struct excerpt unmatched; /* of the current block; each row is replaced by an empty line */
	bool has_unmatched;
	FILE *spool;
	struct error *error;
};

static void excerpt_add_line(struct excerpt *excerpt, struct string_view line)
{
	line_buffer_append(&excerpt->lines, line);
	line_buffer_append(&excerpt->unprefixed, rank_prefix_strip(line, &excerpt->scratch));
}

/* Sets `*match`. `*seen` has a bit for each signature of `format` that the file has matched so far, and is updated. The
 * error has no location. */
static int excerpt_match_format(const struct excerpt *excerpt, const struct report_format *format, uint32_t *seen,
                                enum format_match *match, struct error *error)
{
	const struct string_view text = excerpt_get_text(excerpt, format);

	for (uint32_t i = 0; i < format->signatures.count; i++) {
		const int found = *seen >> i & 1 ? 1 : pattern_match(format->signatures.items[i], text, error);

		if (found < 0)
			return -1;
		*seen |= (uint32_t)found << i;
	}
	const bool has_all = *seen == (1U << format->signatures.count) - 1;
	const int has_link = !has_all && format->link.pattern ? pattern_match(format->link.pattern, text, error) : 0;

	*match = has_all ? MATCH_REPORT : has_link > 0 ? MATCH_LINK : MATCH_NONE;
	return has_link < 0 ? -1 : 0;
}

static void excerpt_free(struct excerpt *excerpt)
{
	free(excerpt->lines.items);
	free(excerpt->unprefixed.items);
	free(excerpt->scratch.items);
}

static struct row_finder *start_row_finder(struct pass *pass, size_t format)
{
	pass->candidates[format].finder =
		row_finder_new(&pass->extractions[format], pass->reader.stream.name, pass->error);
	VECTOR_PUSH(&pass->finders, pass->candidates[format].finder);
	return pass->candidates[format].finder;
}

/* Passes at most `*count` lines of `block` to `finder`, and decrements `*count` for each. */
static int feed_lines(struct row_finder *finder, struct string_view block, bool lacks_final_newline, size_t *count)
{
	for (; block.length && *count; --*count) {
		const struct string_view line = lines_pop_first(&block);

		if (row_finder_add_line(finder, line, lacks_final_newline && !block.length) < 0)
			return -1;
	}
	return 0;
}

/* Passes the lines up to the end of `current_block` to a finder that has just been started. */
static int rescan_earlier_lines(struct pass *pass, struct row_finder *finder, struct string_view current_block)
{
	const int fd = fileno(pass->spool ? pass->spool : pass->reader.stream.file);
	const off_t offset = lseek(fd, 0, SEEK_CUR); /* shared with the duplicate, so it is restored afterwards */
	struct line_reader earlier = {};
	struct string_view block;
	size_t count = pass->line_count;
	int result = 0;

	if (count) {
		lseek(fd, pass->spool ? 0 : pass->reader.stream.start, SEEK_SET);
		if (stream_open_file(&earlier.stream, fdopen(fcntl(fd, F_DUPFD_CLOEXEC, 0), "r"),
		                     pass->reader.stream.name, pass->error) < 0 ||
		    line_reader_start(&earlier, pass->error) < 0)
			result = -1;
	}
	while (result == 0 && count && (result = line_reader_read_block(&earlier, &block, pass->error)) > 0)
		result = feed_lines(finder, block, false, &count);
	line_reader_close(&earlier);
	lseek(fd, offset, SEEK_SET);
	return result < 0 ? -1
	                  : feed_lines(finder, current_block, pass->reader.lacks_final_newline, &(size_t){ SIZE_MAX });
}

static int spool_unmatched_lines(struct pass *pass)
{
	if (stream_can_rewind(&pass->reader.stream) || pass->reader.stream.has_ended)
		return 0;
	if (!pass->spool) {
		const int fd = system_open_temporary_file(pass->error);

		if (fd < 0)
			return -1;
		pass->spool = memory_require(fdopen(fd, "w"));
	}
	fwrite(pass->unmatched.lines.items, 1, pass->unmatched.lines.count, pass->spool);
	if (fflush(pass->spool) != 0 || ferror(pass->spool))
		return FAIL(pass->error,
		            "%s: cannot buffer the input in $TMPDIR: %s; read a regular file, or specify --kind",
		            pass->reader.stream.name, strerror(errno));
	return 0;
}

static int detect_more_formats(struct pass *pass, struct string_view block)
{
	for (size_t i = 0; i < pass->rules->formats.count && pass->has_unmatched; i++) {
		struct candidate *candidate = &pass->candidates[i];
		enum format_match match;

		if (candidate->finder)
			continue;
		if (excerpt_match_format(&pass->unmatched, &pass->rules->formats.items[i], &candidate->signatures_seen,
		                         &match, pass->error) < 0) {
			error_add_prefix(pass->error, "%s: ", pass->reader.stream.name);
			return -1;
		}
		pass->extractions[i].has_signature |= match == MATCH_REPORT;
		if (match != MATCH_NONE && rescan_earlier_lines(pass, start_row_finder(pass, i), block) < 0)
			return -1;
	}
	return spool_unmatched_lines(pass);
}

static int process_block(struct pass *pass, struct string_view block, size_t *line_count)
{
	pass->unmatched.lines.count = pass->unmatched.unprefixed.count = 0;
	for (pass->has_unmatched = false; block.length; ++*line_count) {
		const struct string_view line = lines_pop_first(&block);
		bool is_row = false;

		for (size_t i = 0; i < pass->finders.count; i++) {
			const int result = row_finder_add_line(pass->finders.items[i], line,
			                                       pass->reader.lacks_final_newline && !block.length);

			if (result < 0)
				return -1;
			is_row |= result;
		}
		/* The first block is searched completely: most reports fit in it, and a user's rule may match the rows
		 * of another format. */
		const bool is_unmatched = !is_row || !pass->line_count;

		excerpt_add_line(&pass->unmatched, is_unmatched ? line : string_view_from(""));
		pass->has_unmatched |= is_unmatched;
	}
	return 0;
}

static int read_blocks(struct pass *pass)
{
	const struct rules *rules = pass->rules;
	struct string_view block;
	int result;

	for (size_t i = 0; i < rules->formats.count; i++) {
		struct extraction *extraction = &pass->extractions[i];

		extraction->earlier_link_count = extraction->linked_reports.count;
		extraction->earlier_value_count = extraction->value_count;
		if (rules->has_selection ? extraction->format->is_selected : !extraction->format->signatures.count)
			start_row_finder(pass, i);
	}
	for (size_t count = 0; (result = line_reader_read_block(&pass->reader, &block, pass->error)) > 0;
	     pass->line_count = count)
		if (process_block(pass, block, &count) < 0 ||
		    (!rules->has_selection && detect_more_formats(pass, block) < 0))
			return -1;
	for (size_t i = 0; i < rules->formats.count && result == 0; i++)
		if (pass->candidates[i].finder && (result = row_finder_end(pass->candidates[i].finder)) == 0)
			result = extraction_end_file(&pass->extractions[i], rules->decimal_comma.number, pass->error);
	return result;
}

int extract_read_file(const struct rules *rules, const char *path, struct extraction *extractions, struct error *error)
{
	struct pass pass = { rules, extractions, memory_alloc(rules->formats.count, sizeof *pass.candidates),
		             .error = error };
	const bool has_failed = stream_open(&pass.reader.stream, path, error) < 0 ||
	                        line_reader_start(&pass.reader, error) < 0 || read_blocks(&pass) < 0;

	line_reader_close(&pass.reader);
	for (size_t i = 0; i < pass.finders.count; i++)
		row_finder_free(pass.finders.items[i]);
	if (pass.spool)
		fclose(pass.spool);
	free(pass.finders.items);
	free(pass.candidates);
	excerpt_free(&pass.unmatched);
	return has_failed ? -1 : 0;
}

/* The head and the tail of `path`; empty unless it is a regular file of uncompressed text. */
static struct excerpt read_excerpt(const char *path)
{
	constexpr int64_t part_size = 2 * MIB;
	struct excerpt excerpt = {};
	[[gnu::cleanup(line_reader_close)]] struct line_reader reader = {};
	struct stream *stream = &reader.stream;
	struct string_view block;
	struct error ignored;
	bool is_readable = !path_is_stream(path) && !path_is_special(path) &&
	                   stream_open(stream, path, &ignored) == 0 && line_reader_start(&reader, &ignored) == 0;

	while (is_readable && line_reader_read_block(&reader, &block, &ignored) > 0) {
		while (block.length)
			excerpt_add_line(&excerpt, lines_pop_first(&block));
		if (stream->offset >= part_size && stream->offset < stream->size - part_size)
			is_readable = stream_seek_tail(stream, part_size, &ignored) == 0;
	}
	return excerpt;
}

/* Loading the rules for each of thousands of inputs would take longer than reading those. The cache holds the built-in
 * rules and those of the latest `options` with rule files. Returns nullptr if the rules are invalid. */
static const struct rules *get_cached_rules(const struct options *options)
{
	static struct {
		struct rules rules;
		char *key;
	} cache[2];
	char *key = text_copy("");
	struct error ignored;

	for (size_t i = 0; i < options->given.count; i++)
		if (options->given.items[i].spec == &extract_options[EXTRACT_OPTION_RULES])
			text_append(&key, "%s\n", options->given.items[i].text);
	auto entry = &cache[*key != '\0'];

	if (!entry->key || strcmp(entry->key, key) != 0) {
		rules_free(&entry->rules);
		if (extract_load_rules(&entry->rules, options, &ignored) < 0)
			rules_free(&entry->rules);
	}
	free(entry->key);
	entry->key = key;
	return entry->rules.files.count ? &entry->rules : nullptr;
}

/* A pattern error counts as a match, so that report-rawdata runs and prints it. */
bool extract_is_report(const char *path, const struct options *options)
{
	[[gnu::cleanup(excerpt_free)]] struct excerpt excerpt = read_excerpt(path);
	const struct rules *rules = excerpt.lines.count ? get_cached_rules(options) : nullptr;
	enum format_match match = MATCH_NONE;
	struct error ignored;

	if (!rules || options_find(options, &extract_options[EXTRACT_OPTION_KIND]))
		return excerpt.lines.count > 0;
	for (size_t i = 0; i < rules->formats.count && match == MATCH_NONE; i++)
		if (excerpt_match_format(&excerpt, &rules->formats.items[i], &(uint32_t){}, &match, &ignored) < 0)
			return true;
	return match != MATCH_NONE;
}

void extract_add_linked_reports(const char *path, struct string_list *paths)
{
	const struct rules *rules = get_cached_rules(&(struct options){});
	[[gnu::cleanup(excerpt_free)]] struct excerpt excerpt = read_excerpt(path);
	struct error ignored;

	for (size_t i = 0; rules && i < rules->formats.count; i++) {
		const struct link_rule *link = &rules->formats.items[i].link;

		for (struct string_view rest = excerpt_get_text(&excerpt, &rules->formats.items[i]);
		     link->pattern && rest.length;) {
			if (pattern_match(link->pattern, lines_pop_first(&rest), &ignored) <= 0)
				continue;
			AUTO_FREE char *named = string_view_copy(pattern_get_group(link->pattern, 0));
			char *report = extract_locate_report(path, named, link->suffix);

			if (report)
				string_list_add_owned(paths, report);
		}
	}
}
