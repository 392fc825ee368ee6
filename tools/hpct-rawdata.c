#include "command.h"
#include "emit.h"

#include "hpctoolkit/database.h"
#include "io/path.h"
#include "rawdata/frequency.h"
#include "rawdata/run.h"

#include <stdlib.h>

static const struct command command = {
	.name = "hpct-rawdata",
	.operands = "DB...",
	.summary = "Turns HPCToolkit databases into rawdata: useful, MPI and OpenMP time for each thread.",
	.options = (const struct option_spec *const[]){ calltree_time_options, emit_options, nullptr },
	.shared_options = (const struct option_spec *const[]){ &calltree_runtime_option, nullptr },
};

static void convert_database(struct emitter *emitter, const char *operand, const struct options *options)
{
	AUTO_FREE char *directory = hpct_get_directory(operand);
	char *resolved = realpath(directory, nullptr);
	AUTO_FREE char *absolute = resolved ? resolved : path_make_absolute(directory);
	struct rawdata *document = rawdata_new(RUN_SOURCE_HPCTOOLKIT, operand, absolute);
	struct error error;

	if (hpct_write_rawdata(document, directory, options, &error) < 0)
		rawdata_set_text(document, RAWDATA_ERROR, error.text);
	emit_document(emitter, document, path_get_basename(absolute));
}

int main(int, char **argv)
{
	const struct options *options = command_start(&command, argv);
	struct error error;

	if (!options->operands.count)
		command_fail_usage("specify the directory of a database");
	if (frequency_check(options, &error) < 0)
		command_fail_usage("%s", error.text);
	if (options->operands.count > 1 && options_find(options, &calltree_runtime_option))
		command_fail_usage("--runtime applies to one run, so specify one database");
	for (size_t i = 0; i < options->operands.count && options_find(options, &emit_options[EMIT_OUTPUT]); i++)
		hpct_protect_database(options->operands.items[i]);
	struct emitter emitter = emit_start(options, nullptr);

	for (size_t i = 0; i < options->operands.count; i++)
		convert_database(&emitter, options->operands.items[i], options);
	return (int)emit_finish(&emitter);
}
