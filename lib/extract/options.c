#include "extract/options.h"

#include "io/output.h"

const struct option_spec extract_options[EXTRACT_OPTION_COUNT + 1] = {
	[EXTRACT_OPTION_KIND] = { "--kind", nullptr, OPTION_TEXT, "KIND", "read reports as this kind",
	                          OPTION_REPEATABLE },
	[EXTRACT_OPTION_RULES] = { "--rules", nullptr, OPTION_TEXT, "FILE",
	                           "load additional kinds of report, or figures",
	                           OPTION_REPEATABLE | OPTION_INPUT_FILE },
	[EXTRACT_OPTION_FIGURE] = { "--figure", nullptr, OPTION_TEXT, "NAME", "print this figure, such as 'timer[io]'",
	                            OPTION_REPEATABLE },
	[EXTRACT_OPTION_PARAM] = { "--param", nullptr, OPTION_TEXT, "NAME=VALUE",
	                           "set a parameter that the report does not contain", OPTION_REPEATABLE | OPTION_MAP },
	[EXTRACT_OPTION_CHECK] = { "--check", "--references", OPTION_TEXT, "FILE",
	                           "also print the figures that this references file names", OPTION_INPUT_FILE },
};

static int select_format(struct rules *rules, const char *name, struct error *error)
{
	struct report_format *format = rules_find_format(rules, name);
	AUTO_FREE const char **names = memory_alloc(rules->formats.count, sizeof *names);

	for (size_t i = 0; i < rules->formats.count; i++)
		names[i] = rules->formats.items[i].name;
	if (!format)
		return FAIL(error, "unknown kind '%s'; the nearest is '%s'", name,
		            yaml_tree_find_nearest(name, names, rules->formats.count));
	format->is_selected = rules->has_selection = true;
	return 0;
}

int extract_load_rules(struct rules *rules, const struct options *options, struct error *error)
{
	if (rules_load_built_in(rules, error) < 0)
		return -1;
	for (size_t i = 0; i < options->given.count; i++) {
		if (options->given.items[i].spec != &extract_options[EXTRACT_OPTION_RULES])
			continue;
		output_protect(options->given.items[i].text);
		if (rules_add_file(rules, options->given.items[i].text, error) < 0)
			return -1;
	}
	return 0;
}

int extract_check_rules(const struct options *options, struct error *error)
{
	[[gnu::cleanup(rules_free)]] struct rules rules = {};
	const bool has_files = options_find(options, &extract_options[EXTRACT_OPTION_RULES]);

	return has_files ? extract_load_rules(&rules, options, error) : 0;
}

int extract_parse_request(struct extract_request *request, const struct options *options, struct error *error)
{
	*request = (struct extract_request){};
	int result = extract_load_rules(&request->rules, options, error);

	for (size_t i = 0; i < options->given.count && result == 0; i++) {
		const struct option_value *given = &options->given.items[i];

		if (given->spec == &extract_options[EXTRACT_OPTION_KIND])
			result = select_format(&request->rules, given->text, error);
		else if (given->spec == &extract_options[EXTRACT_OPTION_FIGURE])
			result = figure_selection_add(&request->figures, &request->rules, given->text, error);
		else if (given->spec == &extract_options[EXTRACT_OPTION_PARAM])
			result = rules_set_parameter(&request->rules, given->text, error);
	}
	return result;
}

void extract_free_request(struct extract_request *request)
{
	rules_free(&request->rules);
	string_table_free(&request->figures.requested);
	string_table_free(&request->figures.referenced);
}
