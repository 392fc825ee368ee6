#include "extract/run.h"

#include "base/text.h"
#include "extract/detect.h"
#include "io/output.h"
#include "io/path.h"
#include "rawdata/figures.h"
#include "rawdata/run.h"

#include <math.h>
#include <sys/stat.h>

/* A substring selector is compared with every name, so listing all names would take quadratic time. */
static constexpr size_t MAX_LISTED_SUBSTRINGS = 200;

struct figure_writer {
	struct rawdata *document;
	const struct extraction *extraction;
	const struct figure_selection *selection;
};

/* The figure of `format` that `requested` denotes, or nullptr. */
static const struct figure *find_requested_figure(const struct report_format *format, const char *requested)
{
	const size_t length = strcspn(requested, "[");
	const struct figure *figure = report_format_find_figure(format, requested, length);
	const bool has_selector = requested[length];

	if (!figure || has_selector != (figure->selection != SELECT_NOTHING))
		return nullptr;
	return !has_selector || text_ends_with(requested, "]") ? figure : nullptr;
}

int figure_selection_add(struct figure_selection *selection, const struct rules *rules, const char *name,
                         struct error *error)
{
	[[gnu::cleanup(string_list_free)]] struct string_list known = {};
	bool is_known = false;

	for (const struct report_format *format = rules->formats.items;
	     format < rules->formats.items + rules->formats.count; format++) {
		is_known |= find_requested_figure(format, name) ||
		            (format->link.figure && strcmp(format->link.figure, name) == 0);
		for (size_t i = 0; i < format->figures.count; i++)
			if (!figure_is_hidden(&format->figures.items[i]))
				string_list_add_owned(&known, figure_format_declaration(&format->figures.items[i]));
	}
	if (!is_known)
		return FAIL(error, "no kind has a figure '%s'; the nearest is '%s', and --list shows all", name,
		            yaml_tree_find_nearest(name, (const char *const *)known.items, known.count));
	string_table_add(&selection->requested, string_view_from(name));
	selection->has_unsubscripted_name |= !strchr(name, '[');
	return 0;
}

/* If an earlier format gave the figure another value, this one is added as "FORMAT:NAME". */
static void add_figure(const struct figure_writer *writer, struct rawdata_figure figure)
{
	AUTO_FREE char *name = text_escape(figure.name);
	AUTO_FREE char *qualified_name = text_format("%s:%s", writer->extraction->format->name, name);
	struct rawdata_figure earlier;

	rawdata_find_figure(writer->document, name, &earlier);
	const bool is_different = figure.text ? !earlier.text || strcmp(figure.text, earlier.text) != 0
	                                      : isfinite(figure.value) && figure.value != earlier.value;

	figure.name = earlier.is_missing ? name : qualified_name;
	figure.is_referenced &= !rawdata_find_figure(writer->document, figure.name, &(struct rawdata_figure){});
	if (earlier.is_missing || is_different)
		rawdata_set_figure(writer->document, &figure);
}

static void write_figure(const struct figure_writer *writer, const struct figure *figure, const char *selector,
                         bool is_referenced)
{
	AUTO_FREE char *name = selector ? text_format("%s[%s]", figure->name, selector) : text_copy(figure->name);
	const double value = (double)extraction_evaluate_figure(writer->extraction, figure, selector);
	const int32_t decimals = writer->selection->with_decimals ? figure->decimals : -1;

	add_figure(writer, (struct rawdata_figure){ name, value, nullptr, figure->unit, decimals,
	                                            .is_referenced = is_referenced });
}

static bool is_selected(const struct figure_selection *selection, const char *name)
{
	const struct string_view key = string_view_from(name);

	return string_table_find(&selection->requested, key) != MAP_ABSENT ||
	       string_table_find(&selection->referenced, key) != MAP_ABSENT ||
	       (!selection->has_unsubscripted_name && name[0] != '_');
}

/* Writes those of `names` that are `figure` with a selector. */
static void write_requested_figures(const struct figure_writer *writer, const struct figure *figure,
                                    const struct string_list *names, bool is_referenced)
{
	for (size_t i = 0; i < names->count; i++) {
		const char *name = names->items[i];

		if (!text_starts_with(name, figure->name) ||
		    find_requested_figure(writer->extraction->format, name) != figure)
			continue;
		const char *start = name + strlen(figure->name) + 1;
		AUTO_FREE char *selector = text_format("%.*s", (int)strlen(start) - 1, start);

		write_figure(writer, figure, selector, is_referenced);
	}
}

static void write_selections(const struct figure_writer *writer, const struct figure *figure)
{
	const struct string_list *names = extraction_get_names(writer->extraction, figure);
	const bool lists_names = !writer->selection->requested.strings.count && !figure_is_hidden(figure);
	const size_t limit = figure->selection == SELECT_TEXT ? MAX_LISTED_SUBSTRINGS : SIZE_MAX;

	for (size_t i = 0; lists_names && i < min_size(names->count, limit); i++)
		write_figure(writer, figure, names->items[i], false);
	write_requested_figures(writer, figure, &writer->selection->requested.strings, false);
	write_requested_figures(writer, figure, &writer->selection->referenced.strings, true);
}

static void write_ranks(struct rawdata *document, const struct extraction *extraction, const struct figure *figure,
                        long double to_ns)
{
	const struct rawdata_cells ids = rawdata_open_column(document, DETAIL_THREADS_ID);
	const struct rawdata_cells useful = rawdata_open_column(document, DETAIL_THREADS_USEFUL);
	[[gnu::cleanup(string_list_free)]] struct string_list ranks = {};
	char id[32];

	string_list_add_all(&ranks, extraction_get_names(extraction, figure));
	string_list_sort(&ranks, 0);
	for (size_t i = 0; i < ranks.count; i++) {
		snprintf(id, sizeof id, "1.%zu.1", i + 1);
		rawdata_append_text(ids, id);
		rawdata_append_number(useful,
		                      (double)(extraction_evaluate_figure(extraction, figure, ranks.items[i]) * to_ns));
	}
}

static bool is_valid_count(long double count)
{
	return count >= 1 && count <= UINT32_MAX && count == floorl(count);
}

/* Does nothing if a value that `recipe` requires is missing. */
static void write_raw_data(struct rawdata *document, const struct extraction *extraction, const struct recipe *recipe)
{
	const struct unit unit = locale_number_parse_unit(recipe->unit, strlen(recipe->unit));
	/* A unit that is not a time, such as ticks, is written unconverted: the document divides by 1000. */
	const long double to_ns = unit.dimension == DIMENSION_TIME ? unit.size : 1000;
	const long double processes = extraction_evaluate_formula(extraction, &recipe->processes);
	const long double tasks =
		recipe->tasks.terms.count ? extraction_evaluate_formula(extraction, &recipe->tasks) : processes;
	long double raw[RAW_KEY_COUNT];

	for (enum raw_key key = 0; key < RAW_KEY_COUNT; key++)
		raw[key] = extraction_evaluate_formula(extraction, &recipe->raw[key]) *
		           (raw_keys[key].unit == RAW_TIME ? to_ns : 1);
	if (!is_valid_count(processes) || !is_valid_count(tasks) || !(raw[RAW_RUNTIME] > 0) ||
	    !(raw[RAW_USEFUL_TOT] >= 0))
		return;
	if (!recipe->raw[RAW_USEFUL_AVG].terms.count)
		raw[RAW_USEFUL_AVG] = raw[RAW_USEFUL_TOT] / processes;
	rawdata_set_shape(document, recipe->scope, recipe->mode,
	                  (struct run_size){ (uint32_t)processes, (uint32_t)tasks, (uint32_t)(processes / tasks) });
	if (unit.dimension != DIMENSION_TIME)
		rawdata_set_text(document, RAWDATA_TIME_UNIT, recipe->unit);
	rawdata_set_text(document, RAWDATA_REPLAY, "a report holds no messages to replay");
	for (enum raw_key key = 0; key < RAW_KEY_COUNT; key++)
		if (raw[key] >= 0)
			rawdata_set_quantity(document, key, (double)raw[key]);
	if (recipe->per_rank != SIZE_MAX)
		write_ranks(document, extraction, &extraction->format->figures.items[recipe->per_rank], to_ns);
	if (recipe->warning)
		rawdata_warn(document, "%s", recipe->warning);
}

void figures_write_rawdata(struct rawdata *document, const struct extraction *extraction,
                           const struct figure_selection *selection)
{
	const struct report_format *format = extraction->format;
	const struct figure_writer writer = { document, extraction, selection };

	if (!rawdata_has(document, RAWDATA_FIGURES))
		rawdata_set_object(document, RAWDATA_FIGURES, rawdata_new_object());
	if (format->link.figure && extraction->linked_reports.count && is_selected(selection, format->link.figure)) {
		AUTO_FREE char *path = text_escape(extraction->linked_reports.items[0]);

		add_figure(&writer, (struct rawdata_figure){ format->link.figure, NAN, path, "", -1 });
	}
	for (const struct figure *figure = format->figures.items;
	     figure < format->figures.items + format->figures.count; figure++) {
		if (figure->selection)
			write_selections(&writer, figure);
		else if (is_selected(selection, figure->name))
			write_figure(&writer, figure, nullptr, false);
	}
	for (size_t i = 0; i < format->recipes.count && !rawdata_has(document, RAWDATA_RAW_DATA); i++)
		write_raw_data(document, extraction, &format->recipes.items[i]);
	for (size_t i = 0; i < format->warnings.count; i++)
		if (!isnan(extraction_evaluate_formula(extraction, &format->warnings.items[i].when)))
			rawdata_warn(document, "%s", format->warnings.items[i].text);
}

struct run_reader {
	const struct rules *rules;
	struct extraction *extractions; /* one per format */
	struct string_table files_read; /* by device and inode */
	struct string_list warnings;
	struct string_list other_runs; /* the paths of linked reports that are separate runs */
	struct error error;
};

/* Returns false if the file has already been read, under any name. */
static bool register_file(struct run_reader *reader, const char *path)
{
	struct stat status;

	if (strcmp(path, "-") == 0 || stat(path, &status) < 0)
		return true;
	AUTO_FREE char *key = text_format("%jx %jx", (uintmax_t)status.st_dev, (uintmax_t)status.st_ino);
	const size_t count = reader->files_read.strings.count;

	return string_table_add(&reader->files_read, string_view_from(key)) == count;
}

/* Results are often copied to another directory, so the base name is also tried in the directory of `job`. */
char *extract_locate_report(const char *job, const char *named, const char *suffix)
{
	const int directory_length = (int)(path_get_basename(job) - job);
	const char *const candidates[] = { text_starts_with(named, "./") ? named + 2 : named,
		                           path_get_basename(named) };
	struct stat status;

	for (size_t i = 0; i < COUNT_OF(candidates); i++) {
		char *path = text_format("%.*s%s%s", candidates[i][0] == '/' ? 0 : directory_length, job, candidates[i],
		                         suffix);

		if (strcmp(path, "-") != 0 && stat(path, &status) == 0 && S_ISREG(status.st_mode))
			return path;
		free(path);
	}
	return nullptr;
}

/* Adds the reports that the file `job` links to, either to `reports` or to `reader->other_runs`. A report that the job
 * also printed is skipped, since it would count twice. */
static void collect_linked_reports(struct run_reader *reader, const char *job, struct string_list *reports)
{
	for (size_t i = 0; i < reader->rules->formats.count; i++) {
		const struct extraction *extraction = &reader->extractions[i];
		const struct string_list *named = &extraction->linked_reports;
		const struct link_rule *link = &extraction->format->link;
		const bool are_runs = link->is_separate_run && named->count > extraction->earlier_link_count + 1;

		if (!are_runs && extraction->value_count > extraction->earlier_value_count)
			continue;
		for (size_t j = extraction->earlier_link_count; j < named->count; j++) {
			const char *name = named->items[j];
			char *path = extract_locate_report(job, name, link->suffix);

			if (path)
				string_list_add_owned(are_runs ? &reader->other_runs : reports, path);
			else if (!link->is_optional)
				string_list_add(&reader->warnings, "the linked report %s%s does not exist", name,
				                link->suffix);
		}
	}
}

static int read_files(struct run_reader *reader, const char *const *paths, size_t count, bool follows_links)
{
	[[gnu::cleanup(string_list_free)]] struct string_list reports = {};
	int result = 0;

	for (size_t i = 0; i < count && result == 0; i++)
		if (register_file(reader, paths[i]) &&
		    (result = extract_read_file(reader->rules, paths[i], reader->extractions, &reader->error)) == 0 &&
		    follows_links)
			collect_linked_reports(reader, paths[i], &reports);
	for (size_t i = 0; i < reports.count && result == 0; i++) {
		output_protect(reports.items[i]);
		if (register_file(reader, reports.items[i]))
			result =
				extract_read_file(reader->rules, reports.items[i], reader->extractions, &reader->error);
	}
	return result;
}

static bool is_present(const struct run_reader *reader, const struct extraction *extraction)
{
	return extraction->value_count ||
	       (extraction->linked_reports.count && extraction->format->link.figure && !reader->other_runs.count);
}

static int fail_without_figures(struct run_reader *reader, const char *path)
{
	const char *name = path_get_display_name(path);

	for (size_t i = 0; i < reader->rules->formats.count; i++) {
		const struct extraction *extraction = &reader->extractions[i];

		if (extraction->warnings.count)
			return FAIL(&reader->error, "%s", extraction->warnings.items[0]);
		if (extraction->missing_column)
			return FAIL(&reader->error, "%s: has none of the figures of %s, and no column '%s'", name,
			            extraction->format->name, extraction->missing_column);
		if (extraction->format->is_selected || extraction->has_signature)
			return FAIL(&reader->error,
			            "%s: has none of the figures of %s; it is truncated, or has an unsupported layout",
			            name, extraction->format->name);
	}
	return FAIL(&reader->error, "%s: is not a report of a known kind; see --list, or describe it with --rules",
	            name);
}

static void add_warnings(struct rawdata *document, const struct string_list *warnings)
{
	for (size_t i = 0; i < warnings->count; i++)
		rawdata_warn(document, "%s", warnings->items[i]);
}

/* Returns nullptr if no format is present. */
static struct rawdata *make_document(const struct run_reader *reader, const struct figure_selection *selection,
                                     const char *trace, const char *path)
{
	struct rawdata *document = nullptr;

	for (size_t i = 0; i < reader->rules->formats.count; i++) {
		const struct extraction *extraction = &reader->extractions[i];

		if (!is_present(reader, extraction))
			continue;
		AUTO_FREE char *name = text_unescape(extraction->format->name);

		if (!document)
			document = rawdata_new(name, trace, path);
		rawdata_add_text_item(document, RAWDATA_KINDS, name);
		figures_write_rawdata(document, extraction, selection);
		add_warnings(document, &extraction->warnings);
	}
	/* A requested figure that no format has is listed as missing. */
	for (size_t i = 0; document && i < selection->requested.strings.count; i++) {
		AUTO_FREE char *name = text_escape(selection->requested.strings.items[i]);
		struct rawdata_figure figure;

		if (!rawdata_find_figure(document, name, &figure))
			rawdata_set_figure(document, &figure);
	}
	return document;
}

static void read_run(const struct extract_request *request, const char *const *paths, size_t count, bool follows_links,
                     struct extract_documents *documents)
{
	AUTO_FREE char *path = path_is_stream(paths[0]) ? nullptr : path_make_absolute(paths[0]);
	const size_t first_index = documents->count;
	struct run_reader reader = { &request->rules, extractions_new(&request->rules) };
	int result = read_files(&reader, paths, count, follows_links);
	struct rawdata *document = result < 0 ? nullptr : make_document(&reader, &request->figures, paths[0], path);

	if (result == 0 && !document && !reader.other_runs.count)
		result = fail_without_figures(&reader, paths[0]);
	if (result < 0)
		document = rawdata_new_failure("report", paths[0], path, reader.error.text);
	if (document)
		VECTOR_PUSH(documents, document);
	for (size_t i = 0; i < reader.other_runs.count; i++) {
		const char *other_path = reader.other_runs.items[i];

		output_protect(other_path);
		if (register_file(&reader, other_path))
			read_run(request, &other_path, 1, false, documents);
	}
	if (documents->count > first_index)
		add_warnings(documents->items[first_index], &reader.warnings);
	extractions_free(reader.extractions, reader.rules);
	string_table_free(&reader.files_read);
	string_list_free(&reader.warnings);
	string_list_free(&reader.other_runs);
}

void extract_read_run(const struct extract_request *request, const char *const *paths, size_t count,
                      struct extract_documents *documents)
{
	read_run(request, paths, count, true, documents);
}
