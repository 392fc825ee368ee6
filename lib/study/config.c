#include "study/config.h"

#include "base/text.h"
#include "io/path.h"
#include "job/batch.h"
#include "job/escape.h"
#include "study/slurm.h"

#include <ctype.h>
#include <glob.h>
#include <string.h>
#include <strings.h>

#define DASHES "--"

constexpr int SERIES_LIMIT = 1000;

/* The files of a series go in a directory of its name, beside these. */
static const char *const reserved_names[] = { "rawdata", "roofline", "logs", "Makefile", "modelfactors-work" };

struct reader {
	struct study_config *config;
	const struct option_spec **specs;
	struct error *error;
	struct options *options; /* of the study or series that is being read */
};

static bool is_study_wide(const struct option_spec *spec)
{
	return spec == &batch_options[BATCH_JOBS] || spec == &batch_options[BATCH_MEMORY_PER_JOB] ||
	       spec == &plan_options[PLAN_SETTLE] || spec == &plan_options[PLAN_SBATCH] ||
	       spec == &plan_options[PLAN_MAX_ARRAY_SIZE];
}

/* Removes the values that a narrower scope overrides. Exclusions and sbatch's options add up instead. */
static void remove_option(struct options *options, const struct option_spec *spec)
{
	size_t count = 0;

	if (spec == &plan_options[PLAN_EXCLUDE] || spec == &plan_options[PLAN_SBATCH])
		return;
	for (size_t i = 0; i < options->given.count; i++)
		if (options->given.items[i].spec != spec)
			options->given.items[count++] = options->given.items[i];
	options->given.count = count;
}

static void override_options(struct options *options, const struct options *overrides)
{
	for (size_t i = 0; i < overrides->given.count; i++)
		remove_option(options, overrides->given.items[i].spec);
	for (size_t i = 0; i < overrides->given.count; i++)
		VECTOR_PUSH(&options->given, overrides->given.items[i]);
}

char *config_expand_tilde(const char *name)
{
	const int length = (int)strcspn(name, "/");
	AUTO_FREE char *first = text_format("%.*s", length, name);
	[[gnu::cleanup(globfree)]] glob_t home = {};

	return *name == '~' && glob(first, GLOB_TILDE_CHECK, nullptr, &home) == 0
	               ? text_format("%s%s", home.gl_pathv[0], name + length)
	               : text_copy(name);
}

/* A file that the study names. */
static const char *resolve_study_path(struct study_config *config, const char *name)
{
	const char *path = string_list_add_owned(&config->strings, config_expand_tilde(name));

	return *path == '/' ? path : string_list_add(&config->strings, "%s/%s", config->directory, path);
}

static int add_value(struct reader *reader, const struct option_spec *spec, const struct yaml_tree *node,
                     const char *text)
{
	[[gnu::cleanup(options_free)]] struct options single_option = {};

	if (stage_option_is_path(spec))
		text = resolve_study_path(reader->config, text);
	const bool is_valid = options_add(&single_option, spec, text, reader->error) == 0 &&
	                      stage_check_options(reader->config->request->stages, &single_option, reader->error) == 0;

	if (is_valid)
		VECTOR_PUSH(&reader->options->given, single_option.given.items[0]);
	else
		yaml_tree_add_location(node, reader->error);
	return is_valid ? 0 : -1;
}

/* The scalars `items` with commas between them, each as "KEY=VALUE" if `has_names`. nullptr if one is no scalar. */
static const char *join_items(struct study_config *config, const struct yaml_tree *items, size_t count, bool has_names,
                              struct error *error)
{
	[[gnu::cleanup(string_list_free)]] struct string_list parts = {};

	for (size_t i = 0; i < count && yaml_tree_require_scalar(&items[i], error) == 0; i++)
		string_list_add(&parts, "%s%s%s", has_names ? items[i].key : "", has_names ? "=" : "", items[i].text);
	return parts.count == count ? string_list_add_owned(&config->strings, string_list_join(&parts, ",")) : nullptr;
}

static int read_option(struct reader *reader, const struct option_spec *spec, const struct yaml_tree *node)
{
	const bool is_repeated = spec->flags & OPTION_REPEATABLE, is_joined = spec->flags & OPTION_LIST;
	const bool has_names = node->type == YAML_MAPPING && spec->flags & OPTION_MAP;
	const struct yaml_tree *items = has_names ? node->children.items : node;
	const size_t count = has_names                  ? node->children.count
	                     : is_repeated || is_joined ? yaml_tree_get_items(node, &items)
	                                                : 1;
	const size_t items_per_value = is_joined ? count : 1;
	bool is_on;

	remove_option(reader->options, spec);
	if (spec->type == OPTION_FLAG)
		return yaml_tree_read_flag(node, &is_on, reader->error) < 0 ? -1
		       : is_on                                              ? add_value(reader, spec, node, "")
		                                                            : 0;
	for (size_t i = 0; i < count; i += items_per_value) {
		const char *text = join_items(reader->config, &items[i], items_per_value, has_names, reader->error);

		if (!text || add_value(reader, spec, is_joined ? node : &items[i], text) < 0)
			return -1;
	}
	return 0;
}

/* `check` names the references, or has them under it, with the options that go with them. */
static int read_check(struct reader *reader, const struct yaml_tree *map)
{
	/* In the order of the stage's options. */
	static const char *const keys[] = { "references", "system", "history" };
	const struct stage *stage = reader->config->request->stages;
	int result = yaml_tree_check_keys(map, keys, COUNT_OF(keys), reader->error);

	if (result == 0 && !yaml_tree_get(map, keys[0]))
		return YAML_FAIL(map, reader->error, "check needs 'references', the name of their file");
	while (!stage->checks_references)
		stage++;
	for (size_t i = 0; i < COUNT_OF(keys) && result == 0; i++)
		if (yaml_tree_get(map, keys[i]))
			result = read_option(reader, &stage->options[i], yaml_tree_get(map, keys[i]));
	return result;
}

/* Checks the keys of the study or of a series, and reads those that are options. `own_keys` ends with a nullptr. */
static int read_options(struct reader *reader, const struct yaml_tree *map, const char *const *own_keys)
{
	VECTOR(const char *) keys = {};

	while (*own_keys)
		VECTOR_PUSH(&keys, *own_keys++);
	for (const struct option_spec **spec = reader->specs; *spec; spec++)
		VECTOR_PUSH(&keys, (*spec)->name + strlen(DASHES));
	int result = yaml_tree_check_keys(map, keys.items, keys.count, reader->error);

	for (const struct option_spec **spec = reader->specs; *spec && result == 0; spec++) {
		const struct yaml_tree *node = yaml_tree_get(map, (*spec)->name + strlen(DASHES));

		if (node && is_study_wide(*spec) && map != &reader->config->file)
			result = YAML_FAIL(node, reader->error, "%s applies to the whole study; move it to the top",
			                   node->key);
		else if (node && node->type == YAML_MAPPING && strcmp((*spec)->name, DASHES "check") == 0)
			result = read_check(reader, node);
		else if (node)
			result = read_option(reader, *spec, node);
	}
	free(keys.items);
	return result;
}

/* A new string: the option that `key` names, with its dashes. Only sbatch knows whether it exists. */
static char *format_sbatch_name(const char *key)
{
	if (*key == '-')
		return text_copy(key);
	if (strlen(key) == 1)
		return text_format("-%s", key);
	char *name = text_format("--%s", key);

	for (char *character = name; *character; character++)
		*character = strchr("_ ", *character) ? '-' : (char)tolower((unsigned char)*character);
	return name;
}

/* The argument for sbatch, owned by `strings`, or nullptr for a flag that is false. */
static const char *format_sbatch_argument(const char *name, const char *value, struct string_list *strings)
{
	const bool is_true = strcasecmp(value, "true") == 0 || strcasecmp(value, "yes") == 0;
	const bool is_false = strcasecmp(value, "false") == 0 || strcasecmp(value, "no") == 0;

	/* The only option of sbatch whose value is a Boolean. */
	if ((is_true || is_false) && strcmp(name, "--kill-on-invalid-dep") == 0)
		return string_list_add(strings, "%s=%s", name, is_true ? "yes" : "no");
	if (is_true || is_false)
		return is_true ? string_list_add(strings, "%s", name) : nullptr;
	return string_list_add(strings, "%s%s%s", name, text_starts_with(name, "--") ? "=" : "", value);
}

/* Turns a key of `slurm:` into a value of --sbatch or --max-array-size. The items of a list are joined by commas. */
static int read_sbatch_option(struct study_config *config, const struct yaml_tree *node, struct error *error)
{
	const struct yaml_tree *items = node;
	const size_t count =
		node->type == YAML_SEQUENCE && node->children.count ? yaml_tree_get_items(node, &items) : 1;
	const char *value = join_items(config, items, count, false, error);

	if (!value)
		return -1;
	AUTO_FREE char *name = format_sbatch_name(node->key);
	const char *argument = format_sbatch_argument(name, value, &config->strings);
	int result = 0;

	if (!name[strspn(name, "-")])
		result = FAIL(error, "the key '%s' has no option name", node->key);
	else if (strcmp(name, plan_options[PLAN_MAX_ARRAY_SIZE].name) == 0)
		result = options_add(&config->options, &plan_options[PLAN_MAX_ARRAY_SIZE], value, error);
	else if (argument && (result = slurm_check_option(argument, error)) == 0)
		result = options_add(&config->options, &plan_options[PLAN_SBATCH], argument, error);
	if (result < 0)
		yaml_tree_add_location(node, error);
	return result;
}

static int read_inputs(struct series *series, const struct yaml_tree *map, struct error *error)
{
	const struct yaml_tree *inputs = yaml_tree_get(map, "inputs"), *items;
	const size_t count = inputs ? yaml_tree_get_items(inputs, &items) : 0;

	if (!count)
		return YAML_FAIL(inputs ? inputs : map, error,
		                 "no inputs are named; add some, such as: inputs: \"*.prv\"");
	for (size_t i = 0; i < count; i++) {
		if (yaml_tree_require_scalar(&items[i], error) < 0)
			return -1;
		if (!*items[i].text)
			return YAML_FAIL(&items[i], error, "the name of an input is empty");
		if (strstr(items[i].text, "**/"))
			return YAML_FAIL(&items[i], error,
			                 "** does not search subdirectories here; list */ and */*/ instead");
		VECTOR_PUSH(&series->operands, (struct operand){ items[i].text });
	}
	return 0;
}

static int read_labels(struct series *series, const struct yaml_tree *labels, struct error *error)
{
	if (!labels || labels->type == YAML_NULL)
		return 0;
	if (labels->type == YAML_SCALAR ||
	    (labels->type == YAML_SEQUENCE && labels->children.count != series->operands.count))
		return YAML_FAIL(labels, error,
		                 "labels takes lines of 'FILE: LABEL', or a list as long as that of the inputs");
	for (size_t i = 0; i < labels->children.count; i++) {
		const struct yaml_tree *label = &labels->children.items[i];

		if (yaml_tree_require_scalar(label, error) < 0)
			return -1;
		VECTOR_PUSH(
			&series->labels,
			(struct label_rule){ label->key ? label->key : series->operands.items[i].name, label->text });
	}
	return 0;
}

static int name_series(struct study_config *config, struct series *series, const struct yaml_tree *map,
                       struct error *error)
{
	const struct yaml_tree *name = yaml_tree_get(map, "name");

	if (name && yaml_tree_require_scalar(name, error) < 0)
		return -1;
	series->name = name ? name->text : map->key;
	if (!series->name)
		return YAML_FAIL(map, error, "the series has no name; add 'name: ...'");
	const char *directory = string_list_add_owned(&config->strings, escape_make_file_name(series->name));

	series->directory = string_list_add(&config->strings, "%s/", directory);
	for (size_t i = 0; i < COUNT_OF(reserved_names); i++)
		if (strcasecmp(directory, reserved_names[i]) == 0)
			return YAML_FAIL(map, error, "the name '%s' is needed for other files; choose another",
			                 directory);
	for (const struct series *other = config->series.items; other < series; other++)
		if (strcasecmp(other->directory, series->directory) == 0)
			return YAML_FAIL(map, error,
			                 "the series '%s' and '%s' would share the directory %s; rename one",
			                 other->name, series->name, directory);
	return 0;
}

static struct series *add_series(struct study_config *config)
{
	VECTOR_PUSH(&config->series, (struct series){ .directory = "" });
	struct series *series = &config->series.items[config->series.count - 1];

	override_options(&series->options, &config->options);
	return series;
}

static int read_series(struct reader *reader, const struct yaml_tree *map)
{
	struct study_config *config = reader->config;
	struct series *series = add_series(config);
	const struct yaml_tree *shared_labels = yaml_tree_get(&config->file, "labels");

	reader->options = &series->options;
	if (map != &config->file && (read_options(reader, map, STRING_ARRAY("inputs", "labels", "name")) < 0 ||
	                             name_series(config, series, map, reader->error) < 0))
		return -1;
	if (read_inputs(series, map, reader->error) < 0 ||
	    read_labels(series, yaml_tree_get(map, "labels"), reader->error) < 0 ||
	    (map != &config->file && read_labels(series, shared_labels, reader->error) < 0))
		return -1;
	override_options(&series->options, &config->request->options);
	if (stage_check_options(config->request->stages, &series->options, reader->error) == 0)
		return 0;
	yaml_tree_add_location(map, reader->error);
	return -1;
}

static int read_study(struct reader *reader)
{
	struct study_config *config = reader->config;
	struct error *error = reader->error;
	const struct yaml_tree *root = &config->file, *all = yaml_tree_get(root, "series");
	const struct yaml_tree *slurm = yaml_tree_get(root, "slurm");

	if (read_options(reader, root, STRING_ARRAY("inputs", "series", "labels", "slurm")) < 0)
		return -1;
	if (slurm && slurm->type != YAML_MAPPING && slurm->type != YAML_NULL)
		return YAML_FAIL(slurm, error, "slurm takes options of sbatch as keys, such as 'partition: debug'");
	for (size_t i = 0; slurm && i < slurm->children.count; i++)
		if (read_sbatch_option(config, &slurm->children.items[i], error) < 0)
			return -1;
	if (!all)
		return read_series(reader, root);
	if (yaml_tree_get(root, "inputs"))
		return YAML_FAIL(yaml_tree_get(root, "inputs"), error,
		                 "in a study with series, inputs belong to each series");
	if (!all->children.count || all->children.count > SERIES_LIMIT)
		return YAML_FAIL(all, error, "series takes 1 to %d names, each with its inputs", SERIES_LIMIT);
	const struct yaml_tree *labels = yaml_tree_get(root, "labels");

	if (all->children.count * (config->options.given.count + (labels ? labels->children.count : 0)) >
	    YAML_NODE_LIMIT)
		return YAML_FAIL(all, error, "the series inherit more than %d values; move these into their series",
		                 YAML_NODE_LIMIT);
	for (size_t i = 0; i < all->children.count; i++)
		if (read_series(reader, &all->children.items[i]) < 0)
			return -1;
	return 0;
}

int config_load(struct study_config *config, const struct request *request, struct error *error)
{
	*config = (struct study_config){ .request = request, .directory = request->directory };
	if (request->study) {
		AUTO_FREE const struct option_spec **specs = stage_list_options(request->stages);
		const int length = (int)(path_get_basename(request->study) - request->study - 1);

		config->directory = string_list_add(&config->strings, "%.*s", length, request->study);
		if (yaml_tree_load(&config->file, request->study, error) < 0 ||
		    read_study(&(struct reader){ config, specs, error, &config->options }) < 0)
			return -1;
	}
	override_options(&config->options, &request->options);
	if (request->study)
		return 0;
	struct series *series = add_series(config);

	for (size_t i = 0; i < request->operands.count; i++)
		VECTOR_PUSH(&series->operands, request->operands.items[i]);
	return series->operands.count ? 0 : FAIL(error, "no trace is named: .pcf, .row and .sim.prv files are skipped");
}

void config_free(struct study_config *config)
{
	for (size_t i = 0; i < config->series.count; i++) {
		options_free(&config->series.items[i].options);
		free(config->series.items[i].operands.items);
		free(config->series.items[i].labels.items);
	}
	free(config->series.items);
	options_free(&config->options);
	yaml_tree_free(&config->file);
	string_list_free(&config->strings);
	*config = (struct study_config){};
}
