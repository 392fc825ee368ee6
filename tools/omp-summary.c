#include "command.h"

#include "base/text.h"
#include "io/path.h"
#include "plot/omp_charts.h"

enum { OUTPUT_DIR, OWN_OPTION_COUNT };

static const struct option_spec own_options[OWN_OPTION_COUNT + 1] = {
	[OUTPUT_DIR] = { "--output-dir", "-o --output", OPTION_TEXT, "DIR",
	                 "also write the derived CSV and the charts there", OPTION_OUTPUT | OPTION_DIRECTORY },
};

static const struct command command = {
	.name = "omp-summary",
	.operands = "[FILE...]",
	.summary = "Breaks down the time in the statistics of LLVM's OpenMP runtime, and draws it.",
	.options = (const struct option_spec *const[]){ own_options, plot_options, nullptr },
	.shared_options = (const struct option_spec *const[]){ &listing_option, nullptr },
	.reads_standard_input = true,
};

struct summary {
	struct omp_report_set set;
	struct string_table stems;
	VECTOR(size_t) last_suffixes; /* for each stem, the last number that was appended to it, or 1 */
};

/* Inputs in different directories may have the same name. */
static const char *make_unique_stem(struct summary *summary, const char *path, const char *name)
{
	AUTO_FREE char *plain = omp_format_stem(path, name);
	const uint32_t first = string_table_add(&summary->stems, string_view_from(plain));

	while (summary->stems.strings.count == summary->last_suffixes.count) {
		AUTO_FREE char *numbered = text_format("%s-%zu", plain, ++summary->last_suffixes.items[first]);

		string_table_add(&summary->stems, string_view_from(numbered));
	}
	VECTOR_PUSH(&summary->last_suffixes, 1);
	return summary->stems.strings.items[summary->stems.strings.count - 1];
}

static int add_reports(struct summary *summary, const char *path)
{
	const size_t first = summary->set.reports.count;
	struct error error;
	const int result = omp_read_file(&summary->set, path, &error);

	if (result < 0)
		command_print_error("%s", error.text);
	for (size_t i = first; i < summary->set.reports.count; i++) {
		struct omp_report *report = &summary->set.reports.items[i];
		[[gnu::cleanup(string_table_free)]] struct string_table warnings = {};

		report->stem = make_unique_stem(summary, path, report->name);
		if (report->layout != OMP_LAYOUT_A)
			omp_add_warnings(report, &warnings);
		for (size_t index = 0; index < warnings.strings.count; index++)
			command_print_warning("%s: %s", report->name, warnings.strings.items[index]);
	}
	return result;
}

static int write_summary(const struct summary *summary, const struct options *options, struct error *error)
{
	const char *directory = options_get_text(options, &own_options[OUTPUT_DIR], nullptr);
	[[gnu::cleanup(plots_free)]] struct plots plots = { directory,
		                                            options_get_choice(options, &plot_options[PLOT_IMAGE]) };
	struct output output = { .stream = stdout };

	omp_write_summary(summary->set.reports.items, summary->set.reports.count,
	                  options_get_choice(options, &listing_option), stdout);
	if (output_close(&output, error) < 0)
		return -1;
	if (!directory)
		return 0;
	if (path_create_directory(directory, error) < 0 ||
	    omp_write_charts(&plots, summary->set.reports.items, summary->set.reports.count, error) < 0)
		return -1;
	const enum plots_result drawn = plots_draw(&plots, error);

	if (drawn == PLOTS_NO_GNUPLOT)
		command_print_warning("%s", error->text);
	return drawn == PLOTS_FAILED ? -1 : 0;
}

int main(int, char **argv)
{
	const struct options *options = command_start(&command, argv);
	struct summary summary = {};
	enum exit_status status = EXIT_DONE;
	struct error error;

	for (size_t i = 0; i < options->operands.count; i++)
		if (add_reports(&summary, options->operands.items[i]) < 0)
			status = EXIT_INPUT_FAILED;
	if (summary.set.reports.count && write_summary(&summary, options, &error) < 0) {
		command_print_error("%s", error.text);
		status = EXIT_INPUT_FAILED;
	}
	omp_report_set_free(&summary.set);
	string_table_free(&summary.stems);
	free(summary.last_suffixes.items);
	return (int)status;
}
