/* That rows of a stage table are all that a plan needs, and that any bytes survive a Makefile. */
#include "base/text.h"
#include "job/escape.h"
#include "study/makefile.h"

#include <setjmp.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <cmocka.h>

enum { SEED_COUNT = 500, MAX_LENGTH = 40 };

static const struct option_spec dot_options[] = { { "--roofs", nullptr, OPTION_TEXT, "FILE", "", OPTION_INPUT_FILE },
	                                          {} };
static const struct option_spec no_page = { "--no-page", nullptr, OPTION_FLAG, nullptr, "" };

static bool is_alpha(const char *path)
{
	return text_ends_with(path, ".alpha");
}

static bool is_beta(const char *path)
{
	return text_ends_with(path, ".beta");
}

static const struct stage stages[] = {
	{ "alpha", STAGE_EACH_INPUT, .product = STAGE_RAWDATA, .target = "r/%", .command = "a", .is_input = is_alpha },
	{ "beta", STAGE_EACH_INPUT, .product = STAGE_RAWDATA, .target = "r/%", .command = "p", .is_input = is_beta },
	{ "dots", STAGE_EACH_INPUT, .product = "dots", .target = "d/%.dots", .command = "d", .options = dot_options,
	  .with = dot_options, .is_input = is_beta },
	{ "plot", STAGE_EACH_INPUT, .product = "plot", (const char *const[]){ "dots", nullptr }, .target = "p/%.svg",
	  .command = "g" },
	{ "merge", STAGE_EACH_SERIES, .product = "study", (const char *const[]){ STAGE_RAWDATA, nullptr },
	  .target = "all" },
	{ "page", STAGE_WHOLE_STUDY, .product = "page", (const char *const[]){ "study", "plot", nullptr },
	  .target = "page.html", .command = "h", .without = &no_page },
	{},
};

/* `expected` has "stage target<operands" for each rule. The request goes through a Makefile on the way. */
static void assert_rules(char *const *arguments, const char *expected)
{
	const struct option_spec **specs = stage_list_options(stages);
	struct options options = {};
	struct request request, again;
	struct study_config config;
	struct plan plan;
	struct string_list operands = {}, found = {};
	struct error error;
	char *text;
	size_t size;
	FILE *out = open_memstream(&text, &size);

	assert_int_equal(options_parse(&options, specs, arguments, &error), 0);
	assert_int_equal(request_start(&request, stages, &options, &error), 0);
	for (size_t i = 0; i < options.operands.count; i++)
		string_list_add_owned(&operands, text_copy(options.operands.items[i]));
	assert_int_equal(inputs_add_operands(&request, &operands, &found, &error), 0);
	request_write(&request, out);
	fclose(out);
	assert_int_equal(request_read(&again, stages, text, &error), 0);
	assert_int_equal(config_load(&config, &again, &error), 0);
	assert_int_equal(plan_create(&plan, &config, &error), 0);
	for (size_t i = 0; i < plan.rules.count; i++) {
		const struct job *job = &plan.rules.items[i].job;
		char *joined = string_list_join(&job->operands, ",");

		string_list_add(&found, "%s %s<%s", job->stage->name, job->target, joined);
		free(joined);
	}
	assert_string_equal(string_list_add_owned(&found, string_list_join(&found, "; ")), expected);
	string_list_free(&found);
	string_list_free(&operands);
	plan_free(&plan);
	config_free(&config);
	request_free(&again);
	request_free(&request);
	options_free(&options);
	free(text);
	free(specs);
}

static void stage_table_rows_determine_the_rules(void **)
{
	assert_rules((char *[]){ "/x.alpha", "/y.beta", "/z.gamma", nullptr },
	             "alpha r/x<x.alpha; beta r/y<y.beta; alpha r/z<z.gamma; merge all<; page page.html<all");
	assert_rules((char *[]){ "/x.alpha", "/y.beta", "--roofs=f", nullptr },
	             "alpha r/x<x.alpha; beta r/y<y.beta; dots d/y.dots<y.beta; plot p/y.svg<d/y.dots; merge all<; "
	             "page page.html<p/y.svg,all");
	assert_rules((char *[]){ "/x.alpha", "/x.alpha", "--no-page", nullptr }, "alpha r/x<x.alpha; merge all<");
}

static void escaped_bytes_round_trip(void **state)
{
	unsigned short generator[3] = { 1, 2, 3 };

	(void)state;
	for (int seed = 0; seed < SEED_COUNT; seed++) {
		char bytes[MAX_LENGTH + 1] = "";

		for (long i = nrand48(generator) % MAX_LENGTH; i >= 0; i--)
			bytes[i] = (char)(seed % 2 ? 1 + nrand48(generator) % 255 : "%41 $"[nrand48(generator) % 5]);
		char *word = escape_encode_percent(bytes), *back = escape_decode_percent(word),
		     *name = escape_make_file_name(bytes);
		char *quoted = escape_quote_shell(bytes);
		struct string_list words = {};

		escape_split_shell(quoted, &words);
		assert_int_equal(words.count, 1);
		assert_string_equal(words.items[0], bytes);
		assert_null(strpbrk(quoted, "\r\n"));
		string_list_free(&words);
		free(quoted);
		assert_string_equal(back, bytes);
		assert_null(strpbrk(word, " \t\r\n$#;'\"`\\*?[](){}<>|&~!^"));
		assert_null(strpbrk(name, " \t\r\n$#;'\"`\\*?[](){}<>|&~!^%:=/,"));
		assert_null(strchr("-.", *name));
		free(word);
		free(back);
		free(name);
	}
}

int main(void)
{
	if (chdir("/") < 0) /* the operands of a job are relative to it */
		return 1;
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(stage_table_rows_determine_the_rules),
		cmocka_unit_test(escaped_bytes_round_trip),
	};

	return cmocka_run_group_tests(tests, nullptr, nullptr);
}
