#include "input_formats.h"

#include "base/text.h"
#include "check/references.h"
#include "extract/detect.h"
#include "extract/options.h"
#include "io/signature.h"
#include "ompstats/parser.h"
#include "paraver/paths.h"

#define START "^(\xef\xbb\xbf)?[[:space:]]*"

/* The first match decides. A row without a description is an output of prvtools, in which the signature of a report
 * may occur as a name. */
static const struct {
	struct signature signature;
	const char *description;
} formats[] = {
	{ { "*", "^\\{\"format\": [0-9]" } },
	{ { "*", "^(\x89PNG|%PDF-)" } },
	{ { "*", START "#Paraver" }, "a Paraver trace" },
	{ { "*", START "(DEFAULT_OPTIONS|EVENT_TYPE|STATES|LEVEL [A-Z]+ SIZE)" }, "part of a Paraver trace" },
	{ { "*", "^(HPCTOOLKIT|HPCPROF-|HPCRUN-)" }, "part of an HPCToolkit profile" },
	{ { "*", START "<.*<HPCToolkitExperiment" }, "part of an HPCToolkit profile" },
	{ { "*", START "\"?Name:.*L1 Size:" }, "the roofs of a machine" },
	/* Compressed traces, and the native formats of profilers. Apart from images, no command writes binary data. */
	{ { "*", "^[^" SIGNATURE_NUL "]*" SIGNATURE_NUL "+[^" SIGNATURE_NUL "]" }, "compressed or binary data" },
};

static bool is_profiler_report(const char *path, const struct options *options)
{
	/* With --kind every text file would count as a report. */
	[[gnu::cleanup(options_free)]] struct options rule_options = {};

	for (size_t i = 0; i < options->given.count; i++)
		if (options->given.items[i].spec == &extract_options[EXTRACT_OPTION_RULES])
			VECTOR_PUSH(&rule_options.given, options->given.items[i]);
	return extract_is_report(path, &rule_options);
}

/* `rawdata-merge -o run*.json`, with the output name omitted. A reader may replace the rawdata of a run. */
static bool is_run_like_operands(const char *path, const struct options *options)
{
	static const struct signature run = { "*", START "\\{[[:space:]]*\"format\": ?[0-9]+,[[:space:]]*\"source\"" };

	if (!signature_matches(&run, path))
		return false;
	for (size_t i = 0; i < options->operands.count; i++)
		if (signature_matches(&run, options->operands.items[i]))
			return true;
	return false;
}

/* Each is a top-level key that identifies a YAML format. */
static const struct {
	const char *key, *description;
} yaml_keys[] = {
	{ "inputs", "a study file" }, { "series", "a study file" }, { "figures", "a rule file" },
	{ "tables", "a rule file" },  { "follow", "a rule file" },
};

static const char references_description[] = "a references file";

static const char *identify_yaml(const char *path)
{
	static const struct signature json = { "*", START "[[{]" };
	const bool has_yaml_name = text_ends_with(path, ".yaml") || text_ends_with(path, ".yml");
	[[gnu::cleanup(references_free)]] struct references references = {};
	const struct yaml_tree *items;
	struct error ignored;

	/* JSON is YAML too, and the commands write it with some of those keys. */
	if (signature_matches(&json, path) && !has_yaml_name)
		return nullptr;
	if (references_load(&references, path, &ignored) == 0 && references.all.count)
		return references_description;
	const size_t count = yaml_tree_get_items(references.tree, &items);

	for (size_t i = 0; count && items->type == YAML_MAPPING && i < COUNT_OF(yaml_keys); i++)
		if (yaml_tree_get(items, yaml_keys[i].key))
			return yaml_keys[i].description;
	/* A file that the user is still editing may be invalid. */
	static const struct signature key_and_value = { "*", "(^|\n)[ -]*[^[:space:]\"{]+:[[:space:]]" };

	return has_yaml_name && signature_matches(&key_and_value, path) ? "a YAML file" : nullptr;
}

const char *input_formats_identify(const char *path, const struct options *options, bool writes_references)
{
	static const struct signature regular_file = { "*" };

	if (!signature_matches(&regular_file, path))
		return nullptr;
	if (is_run_like_operands(path, options))
		return "the rawdata of a run, like the operands";
	if (paraver_has_extension(path, ".prv"))
		return "a Paraver trace";
	if (paraver_is_auxiliary_file(path))
		return "part of a Paraver trace";
	for (size_t i = 0; i < COUNT_OF(formats); i++)
		if (signature_matches(&formats[i].signature, path))
			return formats[i].description;
	const char *yaml_description = identify_yaml(path);

	if (yaml_description)
		return writes_references && yaml_description == references_description ? nullptr : yaml_description;
	if (omp_is_stats(path))
		return "OpenMP statistics";
	return is_profiler_report(path, options) ? "a profiler report" : nullptr;
}
