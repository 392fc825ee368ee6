#include "traces.h"

#include "base/text.h"
#include "io/output.h"
#include "io/path.h"
#include "measure/options.h"

#include <string.h>

const struct option_spec traces_options[TRACES_OPTION_COUNT + 1] = {
	[TRACES_PCF] = { "--pcf", nullptr, OPTION_TEXT, "FILE", "the .pcf, if it is not beside the trace",
	                 OPTION_INPUT_FILE },
	[TRACES_ROW] = { "--row", nullptr, OPTION_TEXT, "FILE", "the .row, if it is not beside the trace",
	                 OPTION_INPUT_FILE },
};

struct paraver_input traces_get_input(const struct options *options, const char *path)
{
	return (struct paraver_input){
		path, options_get_text(options, &traces_options[TRACES_PCF], nullptr),
		options_get_text(options, &traces_options[TRACES_ROW], nullptr),
		.detects_mode_in_records =
			options_get_choice(options, &measure_option_specs[MEASURE_MODE_DETECTION]) != 0,
		.mpi_time_type = (uint32_t)options_get_integer(options, &measure_option_specs[MEASURE_MPI_TIME_TYPE], 0)
	};
}

static const struct {
	enum rawdata_field field;
	const struct option_spec *spec;
} stored_options[] = {
	{ RAWDATA_PCF, &traces_options[TRACES_PCF] },
	{ RAWDATA_ROW, &traces_options[TRACES_ROW] },
	{ RAWDATA_MODE_DETECTION, &measure_option_specs[MEASURE_MODE_DETECTION] },
};

void traces_store_options(const struct options *options, struct rawdata *document)
{
	for (size_t i = 0; i < COUNT_OF(stored_options); i++) {
		const char *text = options_get_text(options, stored_options[i].spec, nullptr);

		if (!text)
			continue;
		AUTO_FREE char *value =
			stored_options[i].spec->type == OPTION_TEXT ? path_make_absolute(text) : text_copy(text);

		rawdata_set_text(document, stored_options[i].field, value);
	}
}

int traces_load_options(struct options *combined, const struct rawdata *document, const struct options *options,
                        struct error *error)
{
	*combined = (struct options){};
	for (size_t i = 0; i < COUNT_OF(stored_options); i++) {
		const char *text = rawdata_get_text(document, stored_options[i].field);

		if (text && options_add(combined, stored_options[i].spec, text, error) < 0)
			return -1;
	}
	for (size_t i = 0; i < options->given.count; i++)
		VECTOR_PUSH(&combined->given, options->given.items[i]);
	return 0;
}

void traces_protect_files(const struct options *options, const char *path)
{
	const struct paraver_input input = traces_get_input(options, path);
	AUTO_FREE char *pcf = paraver_find_companion(path, ".pcf");
	AUTO_FREE char *row = paraver_find_companion(path, ".row");

	output_protect(path);
	output_protect(input.pcf ? input.pcf : pcf);
	output_protect(input.row ? input.row : row);
}

void traces_require_operand(const struct options *options)
{
	for (size_t i = 0; i < options->operands.count; i++)
		if (!paraver_is_auxiliary_file(options->operands.items[i]))
			return;
	command_print_error("%s: is no trace of a run: .pcf, .row and .sim.prv files are skipped; name the .prv",
	                    options->operands.items[0]);
	exit(EXIT_INPUT_FAILED);
}

struct rawdata *traces_new_document(const char *name, const char *path)
{
	AUTO_FREE char *absolute = path_is_stream(path) ? nullptr : path_make_absolute(path);

	return rawdata_new(PARAVER_SOURCE, name, absolute);
}

char *traces_get_stem(const char *path)
{
	return strcmp(path, "-") == 0 ? text_copy("stdin") : paraver_replace_extension(path_get_basename(path), "");
}
