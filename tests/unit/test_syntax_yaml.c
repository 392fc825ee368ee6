/* Loading YAML. The expected trees follow from the YAML 1.1 specification, the limits from syntax/yaml_tree.h. */
#include "base/string_list.h"
#include "base/text.h"
#include "syntax/yaml_tree.h"

#include <setjmp.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

static struct yaml_tree parse_yaml(const char *text)
{
	struct yaml_tree root;
	struct error error;

	if (yaml_tree_parse(&root, "f", text, strlen(text), &error) < 0)
		fail_msg("%s", error.text);
	return root;
}

static void assert_refused(const char *text, const char *location, const char *cause)
{
	struct yaml_tree root;
	struct error error;

	assert_int_equal(yaml_tree_parse(&root, "f", text, strlen(text), &error), -1);
	if (!text_starts_with(error.text, location) || !strstr(error.text, cause))
		fail_msg("%s", error.text);
}

static void scalars_stay_text_and_have_line_numbers(void **)
{
	struct yaml_tree root = parse_yaml("---\n# remark\ntime: 1:30\nList_Of:\n  - no\n  - '~'\nnone: ~\n---\n");
	const struct yaml_tree *items;

	assert_string_equal(yaml_tree_get(&root, "time")->text, "1:30");
	assert_int_equal(yaml_tree_get(&root, "list-of")->line, 4);
	assert_int_equal(yaml_tree_get_items(yaml_tree_get(&root, "list-of"), &items), 2);
	assert_string_equal(items[1].text, "~");
	assert_int_equal(items[1].line, 6);
	assert_int_equal(yaml_tree_get_items(yaml_tree_get(&root, "none"), &items), 0);
	yaml_tree_free(&root);
}

static void aliases_and_merges_are_resolved(void **)
{
	struct yaml_tree root = parse_yaml("a: &base {x: 1, y: 2}\nb: {<<: *base, y: 3}\nc: *base\n");

	assert_int_equal(yaml_tree_get(&root, "b")->children.count, 2);
	assert_string_equal(yaml_tree_get(yaml_tree_get(&root, "b"), "x")->text, "1");
	assert_string_equal(yaml_tree_get(yaml_tree_get(&root, "b"), "y")->text, "3");
	assert_string_equal(yaml_tree_get(yaml_tree_get(&root, "c"), "y")->text, "2");
	yaml_tree_free(&root);
}

static void errors_name_their_line(void **)
{
	assert_refused("a: 1\nb: 2\na: 3\n", "f:3: ", "twice, here and on line 1");
	assert_refused("a:\n\t- b\n", "f:2: ", "tabs");
	assert_refused("a: 1\nb: \"open\nc: 2\n", "f:2: ", "quoted");
	assert_refused("a: 1\nb: caf\xe9 noir\n", "f:2: ", "UTF-8");
	assert_refused("a: 1\n---\nb: 2\n", "f:3: ", "second document");
	assert_refused("a: &loop [*loop]\n", "f:1: ", "no earlier");
	assert_refused("[a]: 1\n", "f:1: ", "must be text");
	assert_refused("a: \"\\0\"\n", "f:1: ", "NUL");
}

static void limits_apply_to_expanded_aliases(void **)
{
	char brackets[YAML_DEPTH_LIMIT + 3] = "";
	struct string_list wide = {}, deep = {};

	assert_refused(memset(brackets, '[', sizeof brackets - 1), "f:1: ", "nested");
	string_list_add(&wide, "- &a0 x");
	string_list_add(&deep, "- &a0 x");
	for (int i = 1; i <= YAML_DEPTH_LIMIT; i++) {
		string_list_add(&wide, "- &a%d [*a%d, *a%d]", i, i - 1, i - 1);
		string_list_add(&deep, "- &a%d [*a%d]", i, i - 1);
	}
	assert_refused(string_list_add_owned(&wide, string_list_join(&wide, "\n")),
	               "f:", "counting what aliases repeat");
	assert_refused(string_list_add_owned(&deep, string_list_join(&deep, "\n")), "f:", "nested");
	string_list_free(&wide);
	string_list_free(&deep);
}

static void a_key_with_one_typo_is_matched(void **)
{
	static const char *const keys[] = { "inputs", "labels", "scaling", "slices", "order-traces", "partition" };

	for (size_t key = 0; key < COUNT_OF(keys); key++) {
		for (int offset = 0; keys[key][offset + 1]; offset++) {
			const char *word = keys[key];
			char *dropped = text_format("%.*s%s", offset, word, word + offset + 1);
			char *swapped = text_format("%.*s%c%c%s", offset, word, word[offset + 1], word[offset],
			                            word + offset + 2);

			assert_string_equal(yaml_tree_find_nearest(dropped, keys, COUNT_OF(keys)), word);
			assert_string_equal(yaml_tree_find_nearest(swapped, keys, COUNT_OF(keys)), word);
			free(dropped);
			free(swapped);
		}
	}
	assert_string_equal(yaml_tree_find_nearest("order", keys, COUNT_OF(keys)), "order-traces");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(scalars_stay_text_and_have_line_numbers),
		cmocka_unit_test(aliases_and_merges_are_resolved),
		cmocka_unit_test(errors_name_their_line),
		cmocka_unit_test(limits_apply_to_expanded_aliases),
		cmocka_unit_test(a_key_with_one_typo_is_matched),
	};

	return cmocka_run_group_tests(tests, nullptr, nullptr);
}
