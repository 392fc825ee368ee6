#include "job/stage.h"

#include "base/text.h"
#include "job/batch.h"
#include "job/escape.h"

#include <string.h>

const struct option_spec plan_options[PLAN_OPTION_COUNT + 1] = {
	[PLAN_EXCLUDE] = { "--exclude", nullptr, OPTION_TEXT, "PATTERN", "exclude these inputs", OPTION_REPEATABLE },
	[PLAN_RUNTIME] = { "--runtime", nullptr, OPTION_TEXT, "[INPUT=]TIME", "the elapsed time of a database",
	                   OPTION_REPEATABLE | OPTION_MAP },
	[PLAN_SETTLE] = { "--settle", nullptr, OPTION_TIME, "TIME",
	                  "how long to watch a failed input for changes (default: 2s)" },
	[PLAN_SBATCH] = { "--sbatch", nullptr, OPTION_TEXT, "OPTION", "pass this option to sbatch", OPTION_REPEATABLE },
	[PLAN_MAX_ARRAY_SIZE] = { "--max-array-size", nullptr, OPTION_COUNT, "N",
	                          "tasks in a job array (default: the site's limit)" },
};

struct spec_list {
	const struct option_spec **items;
	size_t count, capacity;
};

static void add_spec(struct spec_list *list, const struct option_spec *spec)
{
	for (size_t i = 0; spec && i < list->count; i++)
		if (strcmp(list->items[i]->name, spec->name) == 0)
			return;
	if (spec)
		VECTOR_PUSH(list, spec);
}

static void add_spec_table(struct spec_list *list, const struct option_spec *table)
{
	for (; table && table->name; table++)
		add_spec(list, table);
}

const struct option_spec **stage_list_options(const struct stage *stages)
{
	struct spec_list list = {};

	for (const struct stage *stage = stages; stage->name; stage++) {
		add_spec_table(&list, stage->options);
		add_spec_table(&list, stage->more_options);
		add_spec(&list, stage->with);
		add_spec(&list, stage->without);
	}
	add_spec_table(&list, batch_options);
	add_spec_table(&list, plan_options);
	VECTOR_PUSH(&list, nullptr);
	return list.items;
}

bool stage_is_reader(const struct stage *stage)
{
	return strcmp(stage->product, STAGE_RAWDATA) == 0;
}

const struct stage *stage_find_reader(const struct stage *stages, const char *path, const struct options *options)
{
	while (stages->name &&
	       !(stage_is_reader(stages) &&
	         (stages->is_input ? stages->is_input(path) : stages->is_input_with_options(path, options))))
		stages++;
	return stages->name ? stages : nullptr;
}

const struct option_value *stage_find_option(const struct options *options, const struct option_spec *spec)
{
	for (size_t i = options->given.count; spec && i-- > 0;)
		if (strcmp(options->given.items[i].spec->name, spec->name) == 0)
			return &options->given.items[i];
	return nullptr;
}

bool stage_option_is_path(const struct option_spec *spec)
{
	return spec->flags & (OPTION_INPUT_FILE | OPTION_LOG_FILE);
}

const char *stage_get_input_path(const struct stage *stage, const char *argument)
{
	for (const struct option_spec *spec = stage->options; spec && spec->name; spec++)
		if (spec->flags & OPTION_INPUT_FILE && text_starts_with(argument, spec->name) &&
		    argument[strlen(spec->name)] == '=')
			return argument + strlen(spec->name) + 1;
	return nullptr;
}

char *stage_format_argument(const struct option_value *value)
{
	return text_format("%s%s%s", value->spec->name, value->spec->type == OPTION_FLAG ? "" : "=", value->text);
}

/* Adds the values of `options` that `table` has a row for to `own`, under those rows. */
static void select_options(const struct option_spec *table, const struct options *options, struct options *own)
{
	for (const struct option_spec *spec = table; spec && spec->name; spec++) {
		for (size_t i = 0; i < options->given.count; i++) {
			struct option_value value = options->given.items[i];

			if (strcmp(value.spec->name, spec->name) == 0) {
				value.spec = spec;
				VECTOR_PUSH(&own->given, value);
			}
		}
	}
}

void stage_add_arguments(const struct stage *stage, const struct options *options, struct string_list *arguments)
{
	[[gnu::cleanup(options_free)]] struct options own = {};

	select_options(stage->options, options, &own);
	select_options(stage->more_options, options, &own);
	for (size_t i = 0; i < own.given.count; i++) {
		struct option_value value = own.given.items[i];
		AUTO_FREE char *relative =
			stage_option_is_path(value.spec) ? escape_make_relative(value.text) : nullptr;

		value.text = relative ? relative : value.text;
		if (value.spec != stage->threads)
			string_list_add_owned(arguments, stage_format_argument(&value));
	}
}

int stage_check_options(const struct stage *stages, const struct options *options, struct error *error)
{
	uint32_t job_count;
	int result = batch_parse_job_count(options, &job_count, error);

	for (const struct stage *stage = stages; stage->name && result == 0; stage++) {
		[[gnu::cleanup(options_free)]] struct options own = {};

		select_options(stage->options, options, &own);
		select_options(stage->more_options, options, &own);
		result = stage->check && stage->check(&own, error) < 0 ? -1 : 0;
		for (size_t i = 0; stage->runtime && i < options->given.count && result == 0; i++) {
			const char *text = options->given.items[i].text, *sign = strrchr(text, '=');

			if (options->given.items[i].spec == &plan_options[PLAN_RUNTIME])
				result = options_add(&own, stage->runtime, sign ? sign + 1 : text, error);
		}
	}
	return result;
}
