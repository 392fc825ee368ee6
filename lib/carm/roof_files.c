#include "carm/roof_files.h"

#include "base/text.h"
#include "io/files.h"
#include "io/output.h"
#include "io/path.h"
#include "syntax/csv.h"
#include "syntax/json.h"

#include <ctype.h>
#include <fnmatch.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>

#define BENCHMARKS_FILE_NAME "benchmarks.jsonl"

enum column {
	DATE,
	ISA,
	PRECISION,
	THREADS,
	LOADS,
	STORES,
	INTERLEAVED,
	DRAM_BYTES,
	INST,
	L1_GBPS,
	L2_GBPS,
	L3_GBPS,
	DRAM_GBPS,
	NON_FMA_PEAK,
	FMA_PEAK,
	CSV_COLUMN_COUNT
};

static const struct {
	const char *group_title, *title; /* in the first line of the header, and in the second */
	size_t default_index;
	const char *number; /* its description in errors; nullptr for a text column */
} columns[CSV_COLUMN_COUNT] = {
	{ nullptr, "Date", 0 },
	{ nullptr, "ISA", 1 },
	{ nullptr, "Precision", 2 },
	{ nullptr, "Threads", 3, "the number of threads" },
	{ nullptr, "Loads", 4, "the number of loads" },
	{ nullptr, "Stores", 5, "the number of stores" },
	{ nullptr, "Interleaved", 6 },
	{ nullptr, "DRAM Bytes", 7 },
	{ nullptr, "FP Inst.", 8 },
	{ "L1", "GB/s", 9, "the L1 bandwidth" },
	{ "L2", "GB/s", 11, "the L2 bandwidth" },
	{ "L3", "GB/s", 13, "the L3 bandwidth" },
	{ "DRAM", "GB/s", 15, "the DRAM bandwidth" },
	{ "FP", "Gflop/s", 17, "the peak" },
	{ "FP FMA", "Gflop/s", 19, "the FMA peak" },
};

struct carm_attribute_text carm_normalize_attribute(enum carm_attribute attribute, const char *text)
{
	static const struct {
		enum carm_attribute attribute;
		const char *alias, *canonical;
	} aliases[] = {
		{ ATTRIBUTE_ISA, "x86", "scalar" },       { ATTRIBUTE_PRECISION, "f64", "dp" },
		{ ATTRIBUTE_PRECISION, "double", "dp" },  { ATTRIBUTE_PRECISION, "f32", "sp" },
		{ ATTRIBUTE_PRECISION, "single", "sp" },  { ATTRIBUTE_INTERLEAVED, "true", "yes" },
		{ ATTRIBUTE_INTERLEAVED, "false", "no" },
	};
	struct carm_attribute_text normalized;

	for (size_t i = 0; i < COUNT_OF(aliases); i++)
		if (aliases[i].attribute == attribute && strcasecmp(text, aliases[i].alias) == 0)
			text = aliases[i].canonical;
	if (attribute == ATTRIBUTE_ISA && strncasecmp(text, "x86_", strlen("x86_")) == 0)
		text += strlen("x86_");
	AUTO_FREE char *printable = text_make_printable(text);

	snprintf(normalized.text, sizeof normalized.text, "%s", printable);
	for (char *cursor = normalized.text; *cursor && attribute != ATTRIBUTE_MACHINE; cursor++)
		*cursor = (char)(attribute == ATTRIBUTE_DATE && *cursor == 'T' && isdigit((unsigned char)cursor[1])
		                         ? ' '
		                         : tolower((unsigned char)*cursor));
	return normalized;
}

/* Parses year, month and day in the order of `text`, then hour, minute and second. Returns the field count. */
static size_t parse_date_fields(const char *text, unsigned long fields[6])
{
	static const char *const named_months[] = { "%d %b %Y", "%d-%b-%Y", "%b %d, %Y" };
	size_t count = 0;

	for (size_t i = 0; i < COUNT_OF(named_months) && !count; i++) {
		struct tm date;
		const char *rest = strptime(text, named_months[i], &date);

		if (rest) {
			const int year = date.tm_year + 1900;

			fields[count++] = (unsigned long)year + (year < 100 ? 2000 : 0);
			fields[count++] = (unsigned long)date.tm_mon + 1;
			fields[count++] = (unsigned long)date.tm_mday;
			text = rest + strspn(rest, " ,");
		}
	}
	for (char *end; count < 6 && isdigit((unsigned char)*text); text = end + strspn(end, "-/.: ,"))
		fields[count++] = strtoul(text, &end, 10);
	if (count > 3 && (*text == 'a' || *text == 'p'))
		fields[3] = fields[3] % 12 + (*text == 'p' ? 12 : 0);
	return count;
}

/* Converts the dates of one file's rows from a spreadsheet's format to year-month-day, unless the order of day and
 * month is ambiguous. */
static void normalize_dates(struct carm_roof *rows, size_t count)
{
	bool is_day_first = false, is_month_first = false;
	unsigned long fields[6];

	for (size_t i = 0; i < count; i++) {
		const char *text = rows[i].attributes[ATTRIBUTE_DATE].text;

		if (parse_date_fields(text, fields) >= 3 && fields[0] <= 31) {
			is_day_first |= fields[0] > 12 || text[strspn(text, "0123456789")] == '.';
			is_month_first |= fields[1] > 12;
		}
	}
	for (size_t i = 0; i < count; i++) {
		char *text = rows[i].attributes[ATTRIBUTE_DATE].text;
		const size_t field_count = parse_date_fields(text, fields);

		if (field_count < 3 || (fields[0] <= 31 && is_day_first == is_month_first))
			continue;
		const size_t year = fields[0] > 31 ? 0 : 2, day = !year ? 2 : is_day_first ? 0 : 1;

		text += sprintf(text, "%lu-%02lu-%02lu", fields[year] % 10000 + (fields[year] < 100 ? 2000 : 0),
		                fields[3 - year - day] % 100, fields[day] % 100);
		for (size_t field = 3; field < field_count; field++)
			text += sprintf(text, "%c%02lu", field == 3 ? ' ' : ':', fields[field] % 100);
	}
}

/* The range includes every real machine, and no quotient of two values in it overflows or underflows. */
static bool is_plausible(double value)
{
	return value == 0 || (value >= 1e-9 && value <= 1e15);
}

static void set_attribute(struct carm_roof *roof, enum carm_attribute attribute, const char *text)
{
	roof->attributes[attribute] = carm_normalize_attribute(attribute, text);
}

static void set_threads(struct carm_roof *roof, double threads)
{
	roof->threads = threads;
	snprintf(roof->attributes[ATTRIBUTE_THREADS].text, sizeof(struct carm_attribute_text), "%g", threads);
}

static size_t find_cell(const struct csv_reader *csv, const char *text, size_t from)
{
	while (from < csv->cells.count && strcasecmp(csv->cells.items[from], text) != 0)
		from++;
	return from;
}

/* If the row is one of the two header lines, updates `indexes` from its titles and returns true. */
static bool read_header(const struct csv_reader *csv, size_t *indexes)
{
	const size_t count = csv->cells.count;
	const bool is_first = find_cell(csv, "DRAM", 0) < count, is_second = find_cell(csv, "ISA", 0) < count;

	for (enum column column = 0; column < CSV_COLUMN_COUNT; column++) {
		size_t index = count;

		if (is_first && columns[column].group_title)
			index = find_cell(csv, columns[column].group_title, 0);
		else if (is_second)
			index = find_cell(csv, columns[column].title,
			                  columns[column].group_title ? indexes[column] : 0);
		if (index < count)
			indexes[column] = index;
	}
	return is_first || is_second;
}

static int read_row(struct carm_roof *roof, const struct csv_reader *csv, const size_t *indexes, struct error *error)
{
	static const struct {
		enum carm_attribute attribute;
		enum column column;
	} text_columns[] = { { ATTRIBUTE_DATE, DATE },
		             { ATTRIBUTE_ISA, ISA },
		             { ATTRIBUTE_PRECISION, PRECISION },
		             { ATTRIBUTE_INST, INST },
		             { ATTRIBUTE_INTERLEAVED, INTERLEAVED },
		             { ATTRIBUTE_DRAM_BYTES, DRAM_BYTES } };
	double numbers[CSV_COLUMN_COUNT] = {};

	for (enum column column = 0; column < CSV_COLUMN_COUNT; column++) {
		const char *description = columns[column].number;

		if (description && csv_parse_number(csv, indexes[column], description, &numbers[column], error) < 0)
			return -1;
		if (!is_plausible(numbers[column]) || (column == THREADS && numbers[column] < 1))
			return FAIL(error, "%s:%zu: %s cannot be %g", csv->name, csv->line, description,
			            numbers[column]);
	}
	for (size_t i = 0; i < COUNT_OF(text_columns); i++)
		set_attribute(roof, text_columns[i].attribute, csv_get_cell(csv, indexes[text_columns[i].column]));
	set_threads(roof, numbers[THREADS]);
	snprintf(roof->attributes[ATTRIBUTE_LDST].text, sizeof(struct carm_attribute_text), "%g:%g", numbers[LOADS],
	         numbers[STORES]);
	memcpy(roof->gbps, &numbers[L1_GBPS], sizeof roof->gbps);
	roof->non_fma_gflops = numbers[NON_FMA_PEAK];
	roof->peak_gflops = numbers[FMA_PEAK] > 0 ? numbers[FMA_PEAK] : numbers[NON_FMA_PEAK];
	return 0;
}

static int read_rows(struct carm_roofs *roofs, struct csv_reader *csv, struct error *error)
{
	const char *file = path_get_basename(csv->name), *suffix = strcasestr(file, "_roofline");
	AUTO_FREE char *machine = text_format(
		"%.*s", (int)(suffix && suffix > file ? (size_t)(suffix - file) : strcspn(file, ".")), file);
	const size_t first = roofs->rows.count;
	size_t indexes[CSV_COLUMN_COUNT];
	struct carm_roof roof = {};
	bool has_header = false;

	set_attribute(&roof, ATTRIBUTE_MACHINE, machine);
	for (enum column column = 0; column < CSV_COLUMN_COUNT; column++)
		indexes[column] = columns[column].default_index;
	while (csv_read_row(csv)) {
		if (read_header(csv, indexes)) {
			has_header = true;
		} else if (has_header && (csv->cells.count > 2 || isdigit((unsigned char)*csv_get_cell(csv, 0)))) {
			if (read_row(&roof, csv, indexes, error) < 0)
				return -1;
			VECTOR_PUSH(&roofs->rows, roof);
		}
	}
	if (roofs->rows.count == first)
		return FAIL(error,
		            "%s: has no roofs; expected the CARM tool's MACHINE_roofline.csv or " BENCHMARKS_FILE_NAME,
		            csv->name);
	normalize_dates(roofs->rows.items + first, roofs->rows.count - first);
	return 0;
}

/* Returns the key whose value is invalid, or nullptr. */
static const char *add_partial(struct carm_roofs *roofs, const json_t *record)
{
	const bool is_memory = strcasecmp(json_get_text(record, "type"), "memory") == 0;
	const char *level_name = json_get_text(record, "cache_level"),
		   *test_name = json_get_text(record, "memory_level_name");
	const char *key = is_memory ? "bandwidth_gbps" : "performance_gops";
	const double value = json_get_number(record, key);
	struct carm_roof partial = {};
	enum carm_level level = 0;

	while (level < CARM_LEVEL_COUNT && strcasecmp(level_name, carm_level_names[level]) != 0)
		level++;
	/* A test whose name is not its level is one step of a sweep over sizes. */
	if (is_memory ? level == CARM_LEVEL_COUNT || (*test_name && strcasecmp(test_name, level_name) != 0)
	              : strcasecmp(json_get_text(record, "type"), "arithmetic") != 0)
		return nullptr;
	set_attribute(&partial, ATTRIBUTE_MACHINE, json_get_text(record, "machine"));
	set_attribute(&partial, ATTRIBUTE_DATE, json_get_text(record, "timestamp"));
	set_attribute(&partial, ATTRIBUTE_ISA, json_get_text(record, "isa"));
	set_attribute(&partial, ATTRIBUTE_PRECISION, json_get_text(record, "data_type"));
	set_attribute(&partial, is_memory ? ATTRIBUTE_LDST : ATTRIBUTE_INST,
	              json_get_text(record, is_memory ? "load_store_ratio" : "operation"));
	set_threads(&partial, json_get_number(record, "num_threads"));
	*(is_memory ? &partial.gbps[level] : &partial.peak_gflops) = value;
	if (value > 0)
		VECTOR_PUSH(&roofs->partials, partial);
	if (partial.threads < 1 || !is_plausible(partial.threads))
		return "num_threads";
	return is_plausible(value) ? nullptr : key;
}

static int read_partials(struct carm_roofs *roofs, const char *path, const char *text, struct error *error)
{
	const size_t first = roofs->partials.count;

	for (size_t line = 1, remaining = strlen(text); text[strspn(text, " \t\r\n")];) {
		json_error_t json_error;
		json_t *record = json_loadb(text, remaining, JSON_DISABLE_EOF_CHECK, &json_error);

		if (!record)
			return FAIL(error, "%s:%zu: %s", path, line + (size_t)json_error.line - 1, json_error.text);
		const char *key = add_partial(roofs, record);

		json_decref(record);
		for (int i = 0; i < json_error.position; i++, remaining--)
			line += *text++ == '\n';
		if (key)
			return FAIL(error, "%s:%zu: \"%s\" must be a number above 0, in the range of a real machine",
			            path, line, key);
	}
	return roofs->partials.count > first ? 0 : FAIL(error, "%s: has no memory or arithmetic benchmark", path);
}

static int read_file(struct carm_roofs *roofs, const char *path, struct error *error)
{
	struct csv_reader csv;
	int status = csv_open(&csv, path, error);

	output_protect(path);
	if (status == 0)
		status = csv.next[strspn(csv.next, " \t\r\n")] == '{' ? read_partials(roofs, path, csv.next, error)
		                                                      : read_rows(roofs, &csv, error);
	csv_close(&csv);
	return status;
}

struct string_list carm_roofs_list_files(const char *directory)
{
	struct string_list all = {}, files = {};

	files_list(directory, &all);
	for (size_t i = 0; i < all.count; i++) {
		const char *name = path_get_basename(all.items[i]);

		/* Older versions of the CARM tool write "_Roofline.csv". */
		if (fnmatch("*_roofline.csv", name, FNM_CASEFOLD) == 0 || strcmp(name, BENCHMARKS_FILE_NAME) == 0)
			string_list_add(&files, "%s", all.items[i]);
	}
	string_list_free(&all);
	return files;
}

char *carm_roofs_find_default_path(void)
{
	const char *override = getenv("CARM_ROOFS"), *data = getenv("XDG_DATA_HOME"), *home = getenv("HOME");

	if (override && *override)
		return text_copy(override);
	AUTO_FREE char *directory = data && *data ? text_format("%s/carm/roofline", data)
	                                          : text_format("%s/.local/share/carm/roofline", home ? home : "");
	[[gnu::cleanup(string_list_free)]] struct string_list files = carm_roofs_list_files(directory);

	return files.count ? text_copy(directory) : nullptr;
}

int carm_roofs_read(struct carm_roofs *roofs, const char *path, struct error *error)
{
	struct stat file_status;

	*roofs = (struct carm_roofs){ text_copy(path) };
	if (stat(path, &file_status) < 0 || !S_ISDIR(file_status.st_mode))
		return read_file(roofs, path, error);
	struct string_list files = carm_roofs_list_files(path);
	int status =
		files.count ? 0 : FAIL(error, "%s: has no MACHINE_roofline.csv and no " BENCHMARKS_FILE_NAME, path);

	for (size_t i = 0; i < files.count && status == 0; i++)
		status = read_file(roofs, files.items[i], error);
	string_list_free(&files);
	return status;
}

void carm_roofs_free(struct carm_roofs *roofs)
{
	free(roofs->name);
	free(roofs->rows.items);
	free(roofs->partials.items);
	*roofs = (struct carm_roofs){};
}
