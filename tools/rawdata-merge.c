#include "command.h"

#include "metrics/settings.h"
#include "rawdata/run_set.h"

enum { OUTPUT, UPDATE, OPTION_TOTAL };

static const struct option_spec own_options[OPTION_TOTAL + 1] = {
	[OUTPUT] = { "--output", "-o", OPTION_TEXT, "FILE", "write there, not to standard output", OPTION_OUTPUT },
	[UPDATE] = { "--update", nullptr, OPTION_FLAG, nullptr,
	             "let a run replace any earlier one of its path and scope" },
};

static const struct command command = {
	.name = "rawdata-merge",
	.operands = "[FILE...]",
	.summary = "Combines runs, studies and BasicAnalysis's JSON files into one ordered study.",
	.options = (const struct option_spec *const[]){ own_options, nullptr },
	.shared_options = (const struct option_spec *const[]){ &pop_options[POP_OPTION_ORDER], nullptr },
	.reads_standard_input = true,
};

static int merge_runs(struct run_set *set, const struct options *options, struct error *error)
{
	const bool keep_order = options_get_choice(options, &pop_options[POP_OPTION_ORDER]);

	set->replaces_by_path = options_find(options, &own_options[UPDATE]);
	for (size_t i = 0; i < options->operands.count; i++)
		if (run_set_read(set, options->operands.items[i], error) < 0)
			return -1;
	if (!keep_order)
		run_set_sort(set);
	if (run_set_save(set, options_get_text(options, &own_options[OUTPUT], nullptr), error) < 0)
		return -1;
	return run_set_check_failures(set, error);
}

int main(int, char **argv)
{
	static struct run_set set = {
		.storage = RUN_STORAGE_FOR_MERGE
	}; /* never freed, since that is slow for a large one */
	struct error error;
	const int result = merge_runs(&set, command_start(&command, argv), &error);

	return (int)command_finish(result, &error);
}
