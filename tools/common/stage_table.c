#include "job/stage.h"

#include "base/text.h"
#include "calltree/rawdata.h"
#include "carm/filter.h"
#include "carm/roof_selection.h"
#include "check/references.h"
#include "extract/detect.h"
#include "extract/options.h"
#include "hpctoolkit/database.h"
#include "io/files.h"
#include "io/stream.h"
#include "measure/options.h"
#include "metrics/settings.h"
#include "ompstats/parser.h"
#include "paraver/paths.h"
#include "plot/plot.h"
#include "print/verdicts.h"
#include "rawdata/frequency.h"
#include "report/report.h"

#include <string.h>

/* Whether the first bytes of the file begin with `prefix`, and contain `word`. */
static bool has_header(const char *path, const char *prefix, const char *word)
{
	AUTO_FREE char *bytes = stream_load_prefix(path, 31, nullptr);

	return bytes && text_starts_with(bytes, prefix) && strstr(bytes, word);
}

static char *get_trace_stem(const char *name)
{
	return paraver_replace_extension(name, "");
}

static bool is_trace(const char *path)
{
	return paraver_has_extension(path, ".prv") || has_header(path, "#", "Paraver");
}

static void add_trace_companions(const char *path, struct string_list *paths)
{
	string_list_add_owned(paths, paraver_find_companion(path, ".pcf"));
	string_list_add_owned(paths, paraver_find_companion(path, ".row"));
}

static int check_measure_options(const struct options *options, struct error *error)
{
	struct measure_options settings;

	return measure_options_read(&settings, options, error);
}

static bool is_rawdata(const char *path)
{
	return text_ends_with(path, "rawdata.json") || has_header(path, "{", "\"format\"");
}

static char *get_rawdata_stem(const char *name)
{
	const char *extension = strstr(name, ".rawdata.json");

	return extension ? text_format("%.*s", (int)(extension - name), name) : text_copy(name);
}

static const struct option_spec rank_options[] = {
	{ "--ranks", nullptr, OPTION_FLAG, nullptr,
	  "the OpenMP statistics in a file or directory are the ranks of one run" },
	{},
};

static bool add_rank_files(const char *directory, struct string_list *paths)
{
	const size_t count = paths->count;
	[[gnu::cleanup(string_list_free)]] struct string_list files = {};

	files_list(directory, &files);
	for (size_t i = 0; i < files.count; i++)
		if (omp_is_stats(files.items[i]))
			string_list_add_owned(paths, text_copy(files.items[i]));
	return paths->count > count;
}

static bool is_statistics(const char *path, const struct options *options)
{
	[[gnu::cleanup(string_list_free)]] struct string_list files = {};

	return omp_is_stats(path) || (stage_find_option(options, rank_options) && add_rank_files(path, &files));
}

static int check_metrics(const struct options *options, struct error *error)
{
	[[gnu::cleanup(settings_free)]] struct settings settings = {};

	return settings_parse_options(&settings, options, error);
}

static const struct option_spec check_options[] = {
	{ "--check", "--references", OPTION_TEXT, "FILE", "check the runs against these references",
	  OPTION_INPUT_FILE },
	{ "--system", nullptr, OPTION_TEXT, "NAME[:PARTITION]", "whose references apply" },
	{ "--history", nullptr, OPTION_TEXT, "LOG", "with --check, add a line for each new run to this file",
	  OPTION_LOG_FILE },
	{},
};

static int check_references(const struct options *options, struct error *error)
{
	const char *path = options_get_text(options, check_options, nullptr);
	[[gnu::cleanup(references_free)]] struct references references = {};

	return path ? references_load(&references, path, error) : 0;
}

static const struct option_spec no_report = { "--no-report", nullptr, OPTION_FLAG, nullptr,
	                                      "omit report.html and the plots" };

#define READER .scope = STAGE_EACH_INPUT, .product = STAGE_RAWDATA, .target = "rawdata/%.rawdata.json"
#define ROOFLINE .scope = STAGE_EACH_INPUT, .with = &carm_roof_options[ROOF_OPTION_FILE]
#define PAGE                                                                                                           \
	.is_result = true, .can_plot = plot_has_gnuplot, .is_strict = true, .command = "pop-report",                   \
	.staging_option = "--staging", .directory_option = "-o", .without = &no_report, .options = plot_options,       \
	.shows_failures = true

const struct stage stage_table[] = {
	{ "trace", READER, .command = "prv-rawdata", .target_option = "-o", .options = measure_option_specs,
	  .threads = &measure_option_specs[MEASURE_THREADS], .check = check_measure_options, .is_input = is_trace,
	  .add_companions = add_trace_companions, .get_stem = get_trace_stem,
	  .is_companion = paraver_is_auxiliary_file },
	{ "rawdata", READER, .command = "rawdata-merge", .fixed_option = "--order-traces=not", .target_option = "-o",
	  .is_input = is_rawdata, .get_stem = get_rawdata_stem },
	{ "hpctoolkit", READER, .command = "hpct-rawdata", .target_option = "-o", .options = calltree_time_options,
	  .check = frequency_check, .is_input = hpct_is_database, .add_companions = hpct_list_files,
	  .get_stem = text_copy, .runtime = &calltree_runtime_option },
	{ "omp-stats", READER, .command = "omp-rawdata", .target_option = "-o", .options = frequency_options,
	  .check = frequency_check, .more_options = rank_options, .is_input_with_options = is_statistics,
	  .add_parts = add_rank_files },
	{ "profiler-report", READER, .command = "report-rawdata", .target_option = "-o", .options = extract_options,
	  .check = extract_check_rules, .is_input_with_options = extract_is_report,
	  .add_companions = extract_add_linked_reports },

	{ "points", ROOFLINE, .product = "points", .target = "roofline/%/points.json", .command = "carm-points",
	  .target_option = "-o", .options = carm_read_options, .threads = &measure_option_specs[MEASURE_THREADS],
	  .is_input = is_trace, .add_companions = add_trace_companions },
	{ "timelines", ROOFLINE, .product = "timelines", .needs = STRING_ARRAY("points"),
	  .target = "roofline/%/carm_roofs.csv", .is_result = true, .is_strict = true, .command = "carm-labels",
	  .directory_option = "-o", .options = carm_roof_options, .list_option_files = carm_roofs_list_files },
	{ "roofline", ROOFLINE, .product = "roofline", .needs = STRING_ARRAY("points"),
	  .target = "roofline/%/" REPORT_ROOFLINE_NAME, .is_result = true, .can_plot = plot_has_gnuplot,
	  .is_strict = true, .command = "carm-plot", .target_option = "--summary", .directory_option = "--output-dir",
	  .options = carm_roof_options, .list_option_files = carm_roofs_list_files },

	{ STAGE_MERGE, STAGE_EACH_SERIES, .product = "study", .needs = STRING_ARRAY(STAGE_RAWDATA),
	  .target = STAGE_MERGED_NAME },
	{ STAGE_TABLE, STAGE_EACH_SERIES, .product = "table", .needs = STRING_ARRAY("study"),
	  .target = "modelfactors.txt", .is_result = true, .command = "pop-metrics", .target_option = "-o",
	  .directory_option = "--output-dir", .fixed_option = "--or-figures", .options = pop_options,
	  .check = check_metrics },
	{ "check", STAGE_EACH_SERIES, .product = "check", .needs = STRING_ARRAY("study"), .target = VERDICTS_NAME,
	  .is_result = true, .checks_references = true, .command = "rawdata-check", .target_option = "-o",
	  .fixed_option = "--format=json", .options = check_options, .more_options = pop_options, .with = check_options,
	  .check = check_references },

	/* The pages come last. `after` names the products whose files a section of the report reads. */
	{ "report", STAGE_EACH_SERIES, PAGE, .product = "report", .needs = STRING_ARRAY("study", "roofline"),
	  .after = STRING_ARRAY("check"), .target = REPORT_NAME, .series_option = "--title",
	  .more_options = pop_options },
	{ "index", STAGE_WHOLE_STUDY, PAGE, .product = "index", .needs = STRING_ARRAY("report"),
	  .target = REPORT_INDEX_NAME, .fixed_option = "--index", .needs_two_operands = true },
	{},
};
