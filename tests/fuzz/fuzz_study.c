/* A study file, from its text to a Makefile in which the user's words must have stayed words. */
#include "fuzz.h"

#include "study/makefile.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* A study names files, and none may be outside the fuzzer's directory. */
static bool has_only_local_paths(const uint8_t *data, size_t size)
{
	for (size_t i = 0; i < size; i++)
		if (data[i] == '~' || (data[i] == '/' && (!i || !isalpha(data[i - 1]))) ||
		    (i && data[i - 1] == '\\' && strchr("xuU", data[i])))
			return false;
	return true;
}

static void check_plan(struct plan *plan)
{
	struct error error;

	for (size_t i = 0; i < plan->rules.count; i++) {
		const struct job *job = &plan->rules.items[i].job;
		char *recipe = job->stage->command ? runner_format_recipe(job) : nullptr;

		if ((recipe && strpbrk(recipe, "\r\n")) || strpbrk(job->target, " \t\r\n$#;%:=\\*?[]()|"))
			abort();
		free(recipe);
	}
	free(makefile_render(plan, &error));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static const char *const inputs[] = { "a.prv", "b $(x)#.prv", "c.rawdata.json" };
	struct request request = { stage_table, fuzz_get_directory(), fuzz_write_file("study.yaml", data, size), "" };
	struct study_config config = {};
	struct plan plan = {};
	struct error error;

	if (chdir(fuzz_get_directory()) < 0)
		abort();
	for (size_t i = 0; i < COUNT_OF(inputs); i++)
		fuzz_write_file(inputs[i], data, 0);
	if (has_only_local_paths(data, size) && config_load(&config, &request, &error) == 0 &&
	    plan_create(&plan, &config, &error) == 0) {
		plan_find_stale_jobs(&plan);
		check_plan(&plan);
	}
	plan_free(&plan);
	config_free(&config);
	return 0;
}
