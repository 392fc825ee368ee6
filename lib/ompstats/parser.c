#include "ompstats/parser.h"

#include "base/number.h"
#include "base/text.h"
#include "io/path.h"
#include "ompstats/timers.h"
#include "syntax/line_reader.h"
#include "syntax/units.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#define REPORT_START "Statistics on exit"
#define AGGREGATE_START "Aggregate for all threads"
#define SHARED_FILE_ADVICE "if several processes wrote here, put %%p in KMP_STATS_FILE"
#define LAST_COUNTER "TASK_stolen"
#define FREQUENCY_KEY "Nominal frequency:"
/* The relative rounding error of a number with three digits. */
constexpr double ROUNDING = 0.006;
/* Above "999.99 Y", and low enough that no sum overflows. */
constexpr double MAX_NUMBER = 1e30;

constexpr size_t MAX_NAMES = 4096;
constexpr size_t NUMBER_MARGIN = 16;
constexpr double MAX_THREADS = 2000000;
enum table { NO_TABLE, TIMERS, COUNTERS };

/* A row name that has occurred in the file. */
struct known_name {
	struct omp_row timer;
	size_t length;
	size_t section; /* the heading line of the last section that contained it */
};

struct parser {
	struct omp_report_set *set;
	const char *name;
	struct error *error;
	size_t line;
	struct string_list header;   /* for the next report */
	struct omp_report report;    /* its `line` is 0 before the first */
	struct omp_section *section; /* nullptr outside one */
	size_t section_line;
	enum table table;
	VECTOR(struct known_name) known;
	size_t latest; /* in `known` */
};

#define FAIL_AT_LINE(parser, format, ...)                                                                              \
	FAIL((parser)->error, "%s:%zu: " format, (parser)->name, (parser)->line __VA_OPT__(, ) __VA_ARGS__)

static bool has_text_ahead(struct stream *stream, const char *text)
{
	const char *bytes;
	struct error ignored;
	const int64_t size = stream_peek(stream, MIB, &bytes, &ignored);

	return size > 0 && memmem(bytes, (size_t)size, text, strlen(text));
}

bool omp_is_stats(const char *path)
{
	struct stream stream = {};
	struct error ignored;
	bool found = false;

	if (!path_is_stream(path) && stream_open(&stream, path, &ignored) == 0 && !stream.compression)
		found = has_text_ahead(&stream, REPORT_START) ||
		        (stream.size > (int64_t)MIB && stream_seek_tail(&stream, MIB, &ignored) == 0 &&
		         has_text_ahead(&stream, AGGREGATE_START));
	stream_close(&stream);
	return found;
}

static void free_report(struct omp_report *report)
{
	for (size_t i = 0; i < report->threads.count; i++)
		free(report->threads.items[i].rows.items);
	free(report->threads.items);
	free(report->aggregate.rows.items);
	string_list_free(&report->header);
	free(report->name);
}

static const char *skip_blanks(const char *text)
{
	while (*text == ' ' || *text == '\t')
		text++;
	return text;
}

/* "1.52 MT" is megaticks, "988.00  T" is ticks, and where there is no unit "1.52 T" is 1.52e12. Returns the end of the
 * field, or nullptr. */
static const char *read_number(const char *field, bool is_time, double *number)
{
	static const char prefixes[] = "yzafpnum kMGTPEZY";
	const char *suffix = number_parse(field, number);

	if (!suffix)
		return nullptr;
	suffix = skip_blanks(suffix);
	const char *prefix = *suffix > ',' && (!is_time || suffix[1] == 'T') ? strchr(prefixes, *suffix) : nullptr;

	if (prefix) {
		const double power = 3 * (double)(prefix - strchr(prefixes, ' '));

		/* Scale by hundredths, so that 1.52 G is an exact integer. */
		*number = power > 0 ? round(*number * 100) * pow(10, power - 2) : *number / pow(10, -power);
		suffix++;
	}
	if (!(fabs(*number) < MAX_NUMBER) || (is_time && (*number < 0 || *suffix != 'T')))
		return nullptr;
	const char *end = skip_blanks(suffix + is_time);

	return !*end || *end == ',' ? end : nullptr;
}

/* The length of the identifier that, with a comma, starts a row; otherwise 0. */
static size_t get_name_length(const char *line)
{
	size_t length = 0;

	while (isalpha((unsigned char)line[length]) || line[length] == '_' ||
	       (length && isdigit((unsigned char)line[length])))
		length++;
	return *skip_blanks(line + length) == ',' ? length : 0;
}

/* All sections have the same row order, so the search starts after the last match. Returns nullptr at MAX_NAMES. */
static struct known_name *find_name(struct parser *parser, const char *name, size_t length)
{
	for (size_t tried = 0; tried < parser->known.count; tried++) {
		parser->latest = parser->latest + 1 < parser->known.count ? parser->latest + 1 : 0;
		struct known_name *known = &parser->known.items[parser->latest];

		if (known->length == length && memcmp(known->timer.name, name, length) == 0)
			return known;
	}
	if (parser->known.count == MAX_NAMES)
		return nullptr;
	parser->latest = parser->known.count;
	name = string_list_add(&parser->set->names, "%.*s", (int)length, name);
	VECTOR_PUSH(&parser->known, (struct known_name){ omp_classify_timer(name), length });
	return &parser->known.items[parser->latest];
}

/* `fields` starts at the comma after the name. */
static int read_fields(const struct parser *parser, struct omp_row *row, const char *fields)
{
	double *const all[] = { &row->count, &row->min, &row->mean, &row->max, &row->total, &row->deviation };
	const bool has_total_only = row->class == OMP_COUNTER && parser->section != &parser->report.aggregate;
	const size_t expected_count = has_total_only ? 1 : COUNT_OF(all);
	size_t count = 0;

	for (size_t i = 0; i < COUNT_OF(all); i++)
		*all[i] = NAN;
	for (; *fields; count++) {
		const char *field = skip_blanks(fields + 1);
		const bool is_time = row->class < OMP_VALUE && count > 0;

		fields = count < expected_count ? read_number(field, is_time, has_total_only ? &row->total : all[count])
		                                : strchrnul(field, ',');
		if (!fields)
			return FAIL_AT_LINE(parser, "\"%.*s\" in the row %s is not %s",
			                    (int)min_size(strcspn(field, ","), 40), field, row->name,
			                    is_time ? "a time such as 1.52 MT" : "a number such as 20.00 k");
	}
	if (count == expected_count)
		return 0;
	return FAIL_AT_LINE(parser,
	                    "the row %s has %zu fields, not %zu; the report is truncated or mixed with other text",
	                    row->name, count + 1, expected_count + 1);
}

static int read_row(struct parser *parser, const char *line, size_t length)
{
	struct known_name *known = find_name(parser, line, length);

	if (!known)
		return FAIL_AT_LINE(parser, "there are more than %zu timers and counters", MAX_NAMES);
	struct omp_row row =
		parser->table == TIMERS ? known->timer : (struct omp_row){ known->timer.name, OMP_COUNTER };

	if (read_fields(parser, &row, skip_blanks(line + length)) < 0)
		return -1;
	if (known->section == parser->section_line)
		return FAIL_AT_LINE(parser, "the row %s comes twice; " SHARED_FILE_ADVICE, row.name);
	known->section = parser->section_line;
	VECTOR_PUSH(&parser->section->rows, row);
	return 0;
}

static const char *find_defect(const struct omp_report *report)
{
	const struct omp_row *life = omp_find_row(&report->aggregate, OMP_LIFE_ROW);

	if (!report->aggregate.rows.items || !omp_find_row(&report->aggregate, LAST_COUNTER))
		return "stops before the end of its aggregate counters; the run or the copy was interrupted";
	if (report->aggregate.rows.items[0].class == OMP_COUNTER)
		return "has no aggregate timers";
	if (!life)
		return nullptr;
	if (life->count > MAX_THREADS)
		return "counts more than 2,000,000 threads";
	if (!(life->count >= 1 && life->total > 0 && life->mean > 0 && life->max > 0))
		return "has no thread with any time";
	if (report->threads.count &&
	    fabs((double)report->threads.count - life->count) > life->count * ROUNDING * (life->count >= 1000))
		return "has sections for another number of threads than its aggregate counts";
	for (size_t i = 0; i < report->threads.count; i++)
		if (!omp_find_row(&report->threads.items[i], OMP_LIFE_ROW) ||
		    !omp_find_row(&report->threads.items[i], LAST_COUNTER))
			return "has a thread whose section is incomplete";
	return nullptr;
}

static void mark_overlapping(struct omp_section *section)
{
	for (size_t i = 0; i < section->rows.count; i++)
		if (section->rows.items[i].class <= OMP_LIFE)
			section->rows.items[i].class = OMP_OVERLAPPING;
}

static int end_report(struct parser *parser)
{
	struct omp_report *report = &parser->report;

	if (!report->line)
		return 0;
	if (find_defect(report))
		return FAIL(parser->error, "%s:%zu: the report that starts here %s", parser->name, report->line,
		            find_defect(report));
	if (omp_find_row(&report->aggregate, OMP_LIFE_ROW)) {
		report->layout = omp_find_row(&report->aggregate, "OMP_loop_static") ? OMP_LAYOUT_C : OMP_LAYOUT_B;
	} else {
		report->layout = OMP_LAYOUT_A;
		mark_overlapping(&report->aggregate);
		for (size_t i = 0; i < report->threads.count; i++)
			mark_overlapping(&report->threads.items[i]);
	}
	VECTOR_PUSH(&parser->set->reports, *report);
	*report = (struct omp_report){};
	return 0;
}

static void start_report(struct parser *parser)
{
	parser->report = (struct omp_report){ .line = parser->line, .header = parser->header, .hertz = NAN };
	parser->header = (struct string_list){};
	parser->section = nullptr;
	for (size_t i = 0; i < parser->report.header.count; i++) {
		const char *line = parser->report.header.items[i];
		double hertz;

		if (text_starts_with(line, FREQUENCY_KEY) &&
		    units_parse_frequency(line + strlen(FREQUENCY_KEY), &hertz))
			parser->report.hertz = hertz;
	}
}

static bool is_thread_heading(const char *line, uint32_t *id)
{
	if (!text_starts_with(line, "Thread "))
		return false;
	line += strlen("Thread ");
	*id = (uint32_t)strtoul(line, nullptr, 10);
	return *line && !line[strspn(line, "0123456789")];
}

static void start_section(struct parser *parser, struct omp_section *section)
{
	parser->section = section;
	parser->section_line = parser->line;
}

static int start_aggregate(struct parser *parser, const char *line)
{
	if (strcmp(line, AGGREGATE_START) != 0)
		return FAIL_AT_LINE(parser, "the lines have a label in front, as from srun --label; remove it, or set "
		                            "KMP_STATS_FILE");
	if (parser->report.aggregate.rows.count)
		return FAIL_AT_LINE(parser, "the aggregate comes twice; " SHARED_FILE_ADVICE);
	start_section(parser, &parser->report.aggregate);
	return 0;
}

static int read_line(struct parser *parser, char *line)
{
	struct omp_report *report = &parser->report;
	uint32_t id;

	if (parser->section && (text_starts_with(line, "Timer,") || text_starts_with(line, "Counter,"))) {
		parser->table = *line == 'T' ? TIMERS : COUNTERS;
		return 0;
	}
	const size_t length = parser->section && parser->table != NO_TABLE ? get_name_length(line) : 0;

	if (length)
		return read_row(parser, line, length);
	parser->table = NO_TABLE;
	if (*line == '#') {
		/* The program may have printed such lines too. */
		if (text_starts_with(line, "# Time of run"))
			string_list_free(&parser->header);
		string_list_add(&parser->header, "%s", text_trim(line + 1));
	} else if (text_ends_with(line, REPORT_START)) {
		if (end_report(parser) < 0)
			return -1;
		start_report(parser);
	} else if (report->line && omp_find_row(&report->aggregate, LAST_COUNTER)) {
		parser->section = nullptr;
	} else if (report->line && is_thread_heading(line, &id)) {
		VECTOR_PUSH(&report->threads, (struct omp_section){ id });
		start_section(parser, &report->threads.items[report->threads.count - 1]);
	} else if (report->line && text_ends_with(line, AGGREGATE_START)) {
		return start_aggregate(parser, line);
	}
	return 0;
}

static int read_lines(struct parser *parser, struct line_reader *lines)
{
	VECTOR(char) copy = {}; /* a line, with the margins that number_parse() needs */
	struct string_view block = {};
	int result = 0;

	while (result == 0 && (block.length || (result = line_reader_read_block(lines, &block, parser->error)) > 0)) {
		const struct string_view line = lines_pop_first(&block);

		VECTOR_RESERVE(&copy, NUMBER_MARGIN + line.length + 1 + NUMBER_MARGIN);
		memset(copy.items, 0, NUMBER_MARGIN);
		memset(mempcpy(copy.items + NUMBER_MARGIN, line.start, line.length), 0, 1 + NUMBER_MARGIN);
		parser->line++;
		result = read_line(parser, text_trim(copy.items + NUMBER_MARGIN));
	}
	free(copy.items);
	if (result == 0 && !parser->report.line)
		return FAIL(parser->error,
		            "%s: has no line \"%s\"; only an LLVM OpenMP runtime built with LIBOMP_STATS=ON prints it",
		            parser->name, REPORT_START);
	return result < 0 ? -1 : end_report(parser);
}

int omp_read_file(struct omp_report_set *set, const char *path, struct error *error)
{
	struct parser parser = { set, path_get_display_name(path), error };
	[[gnu::cleanup(line_reader_close)]] struct line_reader lines = {};
	const size_t first = set->reports.count;
	const bool is_open = stream_open(&lines.stream, path, error) == 0 && line_reader_start(&lines, error) == 0;
	const int result = is_open ? read_lines(&parser, &lines) : -1;

	free(parser.known.items);
	free_report(&parser.report);
	string_list_free(&parser.header);
	for (size_t i = first; i < set->reports.count; i++)
		set->reports.items[i].name = set->reports.count - first > 1 || result < 0
		                                     ? text_format("%s#%zu", path, i - first + 1)
		                                     : text_copy(path);
	return result;
}

void omp_report_set_free(struct omp_report_set *set)
{
	for (size_t i = 0; i < set->reports.count; i++)
		free_report(&set->reports.items[i]);
	free(set->reports.items);
	string_list_free(&set->names);
}

char *omp_format_stem(const char *path, const char *report_name)
{
	const char *base = strcmp(path, "-") == 0 ? "stdin" : path_get_basename(path), *dot = strrchr(base, '.');
	const char *number = report_name + strlen(path);

	return text_format("%.*s%s%s", (int)(dot && dot > base ? (size_t)(dot - base) : strlen(base)), base,
	                   *number ? "-" : "", *number ? number + 1 : "");
}
