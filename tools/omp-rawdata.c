#include "command.h"
#include "emit.h"

#include "base/text.h"
#include "io/path.h"
#include "ompstats/rawdata.h"
#include "rawdata/frequency.h"

enum { RANKS, OWN_OPTION_COUNT };

static const struct option_spec own_options[OWN_OPTION_COUNT + 1] = {
	[RANKS] = { "--ranks", nullptr, OPTION_FLAG, nullptr, "the reports are the MPI ranks of one run, in order" },
};

static const struct command command = {
	.name = "omp-rawdata",
	.operands = "[FILE...]",
	.summary = "Turns the statistics of LLVM's OpenMP runtime into rawdata: useful time for each thread.",
	.options = (const struct option_spec *const[]){ frequency_options, own_options, emit_options, nullptr },
	.reads_standard_input = true,
};

/* `name` is `path`, with "#N" if the file has several reports. If `count` is 0, `error` contains the cause. */
static void emit_run(struct emitter *emitter, const char *path, const char *name, const struct omp_report *reports,
                     size_t count, double hertz, struct error *error)
{
	AUTO_FREE char *absolute = path_is_stream(path) ? nullptr : path_make_absolute(name);
	struct rawdata *document = rawdata_new("omp-stats", name, absolute);
	AUTO_FREE char *stem = omp_format_stem(path, name);

	if (!count || omp_write_rawdata(document, reports, count, hertz, error) < 0)
		rawdata_set_text(document, RAWDATA_ERROR, error->text);
	emit_document(emitter, document, stem);
}

static void convert_file(struct emitter *emitter, const char *path, double hertz)
{
	[[gnu::cleanup(omp_report_set_free)]] struct omp_report_set set = {};
	struct error read_error, error;
	const int result = omp_read_file(&set, path, &read_error);

	for (size_t i = 0; i < set.reports.count; i++)
		emit_run(emitter, path, set.reports.items[i].name, &set.reports.items[i], 1, hertz, &error);
	if (result < 0) {
		AUTO_FREE char *name =
			set.reports.count ? text_format("%s#%zu", path, set.reports.count + 1) : text_copy(path);

		emit_run(emitter, path, name, nullptr, 0, hertz, &read_error);
	}
}

static void convert_ranks(struct emitter *emitter, const char *const *paths, size_t count, double hertz)
{
	[[gnu::cleanup(omp_report_set_free)]] struct omp_report_set ranks = {};
	struct error error;
	int result = 0;

	for (size_t i = 0; i < count && result == 0; i++)
		result = omp_read_file(&ranks, paths[i], &error);
	emit_run(emitter, paths[0], paths[0], ranks.reports.items, result == 0 ? ranks.reports.count : 0, hertz,
	         &error);
}

int main(int, char **argv)
{
	const struct options *options = command_start(&command, argv);
	const double hertz = frequency_get_hertz(options);
	struct error error;

	if (frequency_check(options, &error) < 0)
		command_fail_usage("%s", error.text);
	struct emitter emitter = emit_start(options, nullptr);

	if (options_find(options, &own_options[RANKS]))
		convert_ranks(&emitter, options->operands.items, options->operands.count, hertz);
	else
		for (size_t i = 0; i < options->operands.count; i++)
			convert_file(&emitter, options->operands.items[i], hertz);
	return (int)emit_finish(&emitter);
}
