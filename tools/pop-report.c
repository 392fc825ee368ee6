#include "command.h"

#include "io/path.h"
#include "metrics/workload.h"
#include "report/series.h"

enum { OUTPUT, TITLE, INDEX, STAGING, FAILED, OWN_OPTION_COUNT };

static const struct option_spec own_options[OWN_OPTION_COUNT + 1] = {
	[OUTPUT] = { "--output-dir", "-o --output", OPTION_TEXT, "DIR", "the directory for report.html and the plots",
	             OPTION_OUTPUT | OPTION_DIRECTORY },
	[TITLE] = { "--title", nullptr, OPTION_TEXT, "TEXT", "the heading of the page" },
	[INDEX] = { "--index", nullptr, OPTION_FLAG, nullptr,
	            "list and compare the reports in the specified directories, in index.html" },
	[STAGING] = { "--staging", nullptr, OPTION_TEXT, "DIR",
	              "write to DIR; the caller moves the files to --output-dir", OPTION_DIRECTORY },
	[FAILED] = { REPORT_FAILED_OPTION, nullptr, OPTION_TEXT, "OPERAND=CAUSE",
	             "show CAUSE for a roofline or report that failed", OPTION_REPEATABLE | OPTION_MAP },
};

/* Failed runs and profiles without useful time give a report without an analysis. No runs at all is an analysis error.
 */
static bool needs_analysis(const struct run_set *study)
{
	return run_set_is_measured(study) || study->runs.count == 0;
}

static const char *get_output_directory(const struct options *options)
{
	return options_get_text(options, &own_options[OUTPUT], "");
}

static int create_directories(const struct plots *plots, const struct options *options, struct error *error)
{
	if (path_create_directory(get_output_directory(options), error) < 0)
		return -1;
	return path_create_directory(plots->directory, error);
}

static struct plots make_plots(const struct options *options)
{
	return (struct plots){ options_get_text(options, &own_options[STAGING], get_output_directory(options)),
		               options_get_choice(options, &plot_options[PLOT_IMAGE]), .also_svg = true };
}

static int finish_plots(struct plots *plots, enum plots_result result, const struct error *error)
{
	if (result == PLOTS_NO_GNUPLOT)
		command_print_warning("%s", error->text);
	plots_free(plots);
	return result == PLOTS_FAILED ? -1 : 0;
}

static int write_report(struct run_set *study, const struct settings *settings, const struct options *options,
                        struct error *error)
{
	[[gnu::cleanup(analysis_free)]] struct analysis analysis = {};
	struct report report = {
		.study = study,
		.analysis = needs_analysis(study) ? &analysis : nullptr,
		.options = options,
		.title = options_get_text(options, &own_options[TITLE], nullptr),
		.output_directory = get_output_directory(options),
		.limit = (uint32_t)options_get_integer(options, &pop_options[POP_OPTION_LIMIT], 0),
		.plots = make_plots(options),
	};
	enum plots_result result = PLOTS_FAILED;

	if ((!report.analysis || analysis_make(&analysis, study, settings, error) == 0) &&
	    create_directories(&report.plots, options, error) == 0)
		result = report_write(&report, error);
	if (finish_plots(&report.plots, result, error) < 0)
		return -1;
	return options_find(options, &own_options[STAGING]) ? run_store_check(study->store, error)
	                                                    : run_set_check_failures(study, error);
}

static int run_report(const struct options *options, struct error *error)
{
	[[gnu::cleanup(settings_free)]] struct settings settings = {};
	[[gnu::cleanup(run_set_free)]] struct run_set study = { .storage = RUN_STORAGE_FOR_ANALYSIS };

	if (settings_parse_options(&settings, options, error) < 0)
		command_fail_usage("%s", error->text);
	settings.lists_regions = false; /* the report has both the table and the list */
	for (size_t i = 0; i < options->operands.count; i++)
		if (!report_is_roofline(options->operands.items[i]) &&
		    run_set_read(&study, options->operands.items[i], error) < 0)
			return -1;
	if (workloads_check(&settings, &study, error) < 0)
		command_fail_usage("%s", error->text);
	return write_report(&study, &settings, options, error);
}

static int run_index(const struct options *options, struct error *error)
{
	const size_t count = options->operands.count;
	const char *title = options_get_text(options, &own_options[TITLE], "Performance study");
	AUTO_FREE struct series *all = memory_alloc(count, sizeof *all);
	struct plots plots = make_plots(options);
	int result = 0;

	for (size_t i = 0; i < count && result == 0; i++) {
		result = series_read(&all[i], options->operands.items[i], error);
		all[i].failure = report_find_failure_cause(options, options->operands.items[i]);
	}
	if (result == 0 && (result = create_directories(&plots, options, error)) == 0) {
		series_disambiguate_titles(all, count);
		result = finish_plots(
			&plots, series_write_index(all, count, title, get_output_directory(options), &plots, error),
			error);
	}
	for (size_t i = 0; i < count; i++) {
		if (result == 0 && !all[i].has_report && !all[i].failure)
			result = FAIL(error, "%s: is not a directory with a report; create one with pop-report -o",
			              all[i].directory);
		series_free(&all[i]);
	}
	return result;
}

int main(int, char **argv)
{
	const struct command command = {
		.name = "pop-report",
		.operands = "-o DIR [FILE...]",
		.summary = "Writes the plots and report.html for the runs in rawdata files.",
		.options = (const struct option_spec *const[]){ own_options, plot_options, pop_options, nullptr },
		.reads_standard_input = true,
	};
	const struct options *options = command_start(&command, argv);
	struct error error;

	if (!*get_output_directory(options))
		command_fail_usage("specify the directory for the report with -o DIR");
	const int result =
		options_find(options, &own_options[INDEX]) ? run_index(options, &error) : run_report(options, &error);

	return (int)command_finish(result, &error);
}
