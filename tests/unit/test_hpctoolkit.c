/* Tests the reader of meta.db and profile.db on synthetic databases generated from random self values. It must return
 * those values, and any corruption of the files must be either readable or an error. */
#include "base/text.h"
#include "calltree/scan.h"
#include "calltree/view.h"
#include "hpctoolkit/database.h"
#include "io/files.h"
#include "rng.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <cmocka.h>

enum { PROFILES = 3, NODE_SIZE = 40, KEY = 7 };
enum { META, PROF, FILE_COUNT };

static const char *const file_names[FILE_COUNT] = { "meta.db", "profile.db" };
static const char *const function_names[] = { "main", "solve", "MPI_Wait" };
static char directory[] = "/tmp/test_hpct.XXXXXX";

struct bytes {
	uint8_t *items;
	size_t count, capacity;
};

/* Node i has the id 2i + 1; the even ids are those that the tree leaves out. Node 0 is the entry. */
struct model {
	uint32_t count, *parent, *function;
	double *self[PROFILES], *inclusive[PROFILES];
	struct bytes files[FILE_COUNT];
};

static size_t append_zeros(struct bytes *file, size_t size)
{
	VECTOR_RESERVE(file, file->count + size);
	memset(file->items + file->count, 0, size);
	file->count += size;
	return file->count - size;
}

static void set_integer(struct bytes *file, size_t offset, uint64_t value, size_t size)
{
	for (size_t i = 0; i < size; i++)
		file->items[offset + i] = (uint8_t)(value >> 8 * i);
}

static size_t append_integer(struct bytes *file, uint64_t value, size_t size)
{
	const size_t offset = append_zeros(file, size);

	set_integer(file, offset, value, size);
	return offset;
}

static size_t add_text(struct bytes *file, const char *text, size_t size)
{
	const size_t offset = append_zeros(file, size);

	memcpy(file->items + offset, text, size);
	return offset;
}

static size_t add_string(struct bytes *file, const char *text)
{
	return add_text(file, text, strlen(text) + 1);
}

/* The head of a section: an array and its count, in `count_size` bytes, and its stride. */
static size_t add_section(struct bytes *file, size_t index, size_t array, size_t count, size_t count_size,
                          size_t stride)
{
	const size_t offset = append_integer(file, array, 8);

	append_integer(file, count, count_size);
	append_integer(file, stride, 8);
	set_integer(file, 16 + 16 * index, file->count - offset, 8);
	set_integer(file, 24 + 16 * index, offset, 8);
	return offset;
}

static void write_tree(const struct model *model, struct bytes *meta)
{
	size_t functions[COUNT_OF(function_names)];
	size_t *record = memory_alloc(model->count, sizeof *record), *next = memory_alloc(model->count, sizeof *next);
	size_t *children = memory_alloc(model->count, sizeof *children);

	for (size_t i = 0; i < COUNT_OF(functions); i++) {
		functions[i] = append_integer(meta, add_string(meta, function_names[i]), 8);
		append_zeros(meta, 32);
	}
	for (uint32_t i = 1; i < model->count; i++)
		children[model->parent[i]]++;
	record[0] = append_zeros(meta, 32);
	set_integer(meta, record[0] + 24, add_string(meta, "main thread"), 8);
	for (uint32_t i = 0; i < model->count; i++) {
		if (i) {
			record[i] = next[model->parent[i]];
			next[model->parent[i]] += NODE_SIZE;
			set_integer(meta, record[i] + 20, 0x01000101, 4); /* a called function, with one word */
			set_integer(meta, record[i] + 32, functions[model->function[i]], 8);
		}
		next[i] = append_zeros(meta, children[i] * NODE_SIZE);
		set_integer(meta, record[i], children[i] * NODE_SIZE, 8);
		set_integer(meta, record[i] + 8, next[i], 8);
		set_integer(meta, record[i] + 16, 2 * i + 1, 4);
	}
	add_section(meta, 3, record[0], 1, 2, 32);
	free(record);
	free(next);
	free(children);
}

static void write_meta(const struct model *model, struct bytes *meta)
{
	add_text(meta, "HPCTOOLKITmeta\4", 16);
	append_zeros(meta, 8 * 16);
	add_section(meta, 0, add_string(meta, "synthetic"), 0, 8, 0);
	const size_t thread = add_string(meta, "THREAD"), names = append_integer(meta, add_string(meta, "RANK"), 8);

	append_integer(meta, thread, 8);
	add_section(meta, 1, names, 2, 1, 0);
	const size_t instance = append_integer(meta, append_integer(meta, add_string(meta, "execution"), 8), 8);

	append_integer(meta, KEY, 8);
	const size_t metric = append_integer(meta, add_string(meta, "REALTIME (sec)"), 8);

	append_integer(meta, instance, 8);
	append_zeros(meta, 8);
	append_integer(meta, 1, 8);
	add_section(meta, 2, metric, 1, 4, 32 | 16 << 8);
	write_tree(model, meta);
	add_text(meta, "_meta.db", 8);
}

/* The ranks are stored from the last to the first, after an empty summary. */
static void write_profiles(const struct model *model, struct bytes *prof)
{
	add_text(prof, "HPCTOOLKITprof\4", 16);
	append_zeros(prof, 2 * 16);
	const size_t table = append_zeros(prof, 48 * (PROFILES + 1)), ids = 2 * (size_t)model->count;

	add_section(prof, 0, table, PROFILES + 1, 4, 48);
	for (size_t rank = 0; rank < PROFILES; rank++) {
		const size_t record = table + 48 * (PROFILES - rank), tuple = append_integer(prof, 2, 8);

		append_integer(prof, (uint64_t)rank << 32, 8);
		append_zeros(prof, 8);
		append_integer(prof, 1, 8);
		append_zeros(prof, 8);
		set_integer(prof, record + 32, tuple, 8);
		set_integer(prof, record, ids, 8);
		set_integer(prof, record + 8, prof->count, 8);
		for (size_t id = 0; id < ids; id++) {
			uint64_t bits;

			memcpy(&bits, &model->inclusive[rank][id / 2], sizeof bits);
			append_integer(prof, KEY, 2);
			append_integer(prof, bits, 8);
		}
		set_integer(prof, record + 16, ids, 4);
		set_integer(prof, record + 24, prof->count, 8);
		for (size_t id = 0; id < ids; id++) {
			append_integer(prof, id, 4);
			append_integer(prof, id, 8);
		}
	}
	add_text(prof, "_prof.db", 8);
}

static void save_file(size_t index, const struct bytes *file, size_t size)
{
	char *path = text_format("%s/%s", directory, file_names[index]);

	unlink(path);
	FILE *out = memory_require(fopen(path, "wb"));

	assert_int_equal(fwrite(file->items, 1, size, out), size);
	assert_int_equal(fclose(out), 0);
	free(path);
}

static struct model make_model(struct rng *rng, uint32_t count, bool is_chain)
{
	struct model model = { count, memory_alloc(count, sizeof(uint32_t)), memory_alloc(count, sizeof(uint32_t)) };

	for (uint32_t i = 1; i < count; i++) {
		model.parent[i] = is_chain ? i - 1 : rng_next_below(rng, i);
		model.function[i] = rng_next_below(rng, COUNT_OF(function_names));
	}
	for (size_t rank = 0; rank < PROFILES; rank++) {
		double *self = model.self[rank] = memory_alloc(count, sizeof *self);
		double *inclusive = model.inclusive[rank] = memory_alloc(count, sizeof *inclusive);

		for (uint32_t i = count; i-- > 1;) {
			self[i] = rng_is_one_in(rng, 2) ? rng_next_below(rng, 100) : 0;
			inclusive[i] += self[i];
			inclusive[model.parent[i]] += inclusive[i];
		}
	}
	write_meta(&model, &model.files[META]);
	write_profiles(&model, &model.files[PROF]);
	for (size_t i = 0; i < FILE_COUNT; i++)
		save_file(i, &model.files[i], model.files[i].count);
	return model;
}

static void free_model(struct model *model)
{
	for (size_t rank = 0; rank < PROFILES; rank++) {
		free(model->self[rank]);
		free(model->inclusive[rank]);
	}
	free(model->parent);
	free(model->function);
	free(model->files[META].items);
	free(model->files[PROF].items);
}

/* A function's inclusive value is the self value of all that has it anywhere on its path. */
static void check_flat(const struct model *model, const struct calltree_view *view, const struct calltree_side *side,
                       size_t rank)
{
	bool *is_below = memory_alloc(model->count, sizeof *is_below);

	for (size_t row = 1; row < view->rows.count; row++) {
		double self = 0, inclusive = 0;

		for (uint32_t i = 1; i < model->count; i++) {
			const bool is_function =
				strcmp(function_names[model->function[i]], view->rows.items[row].node->frame) == 0;

			is_below[i] = is_function || is_below[model->parent[i]];
			self += is_function * model->self[rank][i];
			inclusive += is_below[i] * model->self[rank][i];
		}
		assert_true(side->columns[CALLTREE_SELF].latest[row] == self);
		assert_true(side->columns[CALLTREE_INCLUSIVE].latest[row] == inclusive);
	}
	free(is_below);
}

/* Reads all of the database, and compares it with `model` unless that is nullptr. */
static int read_database(const struct model *model, struct error *error)
{
	struct calltree *tree;
	struct calltree_view view = { CALLTREE_FLAT };
	int result = hpct_open_database(&tree, directory, error);
	struct calltree_side side = calltree_view_add_tree(&view, tree, nullptr);
	struct calltree_values values = calltree_values_create(tree, KEY, true);
	[[gnu::cleanup(calltree_buffers_free)]] struct calltree_buffers buffers = {};

	calltree_side_clear(&side, &view);
	for (uint32_t rank = 0; result == 0 && rank < tree->profiles.count; rank++) {
		result = calltree_read_profile(tree, &tree->profiles.items[rank], &values, 1, &buffers, error);
		if (result < 0 || !model)
			continue;
		assert_int_equal(tree->nodes.count, model->count);
		assert_int_equal(tree->profiles.count, PROFILES);
		for (size_t i = 0; i < tree->nodes.count; i++)
			assert_true(values.self[i] == model->self[rank][tree->nodes.items[i].id / 2]);
		calltree_side_add_profile(&side, rank, &values, nullptr, 1);
		check_flat(model, &view, &side, rank);
	}
	calltree_values_free(&values);
	calltree_side_free(&side);
	calltree_view_free(&view);
	calltree_close(tree);
	return result;
}

static void random_trees_and_a_long_chain_are_read_exactly(void **)
{
	struct rng rng = { 1 };
	struct error error;

	for (uint32_t round = 0; round < 40; round++) {
		struct model model = make_model(&rng, round ? 1 + rng_next_below(&rng, 60) : 100000, round == 0);

		assert_int_equal(read_database(&model, &error), 0);
		free_model(&model);
	}
}

static void every_truncation_is_an_error_that_names_the_file(void **)
{
	struct rng rng = { 2 };
	struct model model = make_model(&rng, 4, false);
	struct error error;

	for (size_t i = 0; i < FILE_COUNT; i++) {
		for (size_t size = 0; size < model.files[i].count; size++) {
			save_file(i, &model.files[i], size);
			assert_int_equal(read_database(nullptr, &error), -1);
			assert_non_null(strstr(error.text, file_names[i]));
		}
		save_file(i, &model.files[i], model.files[i].count);
	}
	free_model(&model);
}

static void a_change_to_any_byte_is_read_or_rejected(void **)
{
	struct rng rng = { 3 };
	struct model model = make_model(&rng, 5, false);
	size_t rejected_count = 0;
	struct error error;

	for (size_t i = 0; i < FILE_COUNT; i++) {
		struct bytes *file = &model.files[i];

		for (size_t offset = 0; offset < 2 * file->count; offset++) {
			const uint8_t mask = offset % 2 ? 0xff : (uint8_t)(1U << rng_next_below(&rng, 8));

			file->items[offset / 2] ^= mask;
			save_file(i, file, file->count);
			file->items[offset / 2] ^= mask;
			if (read_database(nullptr, &error) < 0) {
				assert_true(text_starts_with(error.text, directory));
				rejected_count++;
			}
		}
		save_file(i, file, file->count);
	}
	assert_true(rejected_count > 0);
	free_model(&model);
}

static void a_cycle_in_the_tree_is_an_error(void **)
{
	struct rng rng = { 4 };
	struct model model = make_model(&rng, 2, true);
	struct bytes *meta = &model.files[META];
	/* The one node lies before the head of the tree's section and the footer. */
	const size_t node = meta->count - 8 - 18 - NODE_SIZE;
	struct error error;

	set_integer(meta, node, NODE_SIZE, 8);
	set_integer(meta, node + 8, node, 8);
	save_file(META, meta, meta->count);
	assert_int_equal(read_database(nullptr, &error), -1);
	assert_non_null(strstr(error.text, "comes twice"));
	free_model(&model);
}

struct order_scan {
	struct calltree_scan scan;
	VECTOR(double) totals;
};

/* The value of a profile is its rank plus 1, and it is damaged if it has a position. */
static int read_rank(const struct calltree *, const struct calltree_profile *profile, struct calltree_values *values,
                     size_t, struct calltree_buffers *, struct error *error)
{
	calltree_values_set(values, 0, profile->rank + 1);
	return profile->position ? FAIL(error, "%u", profile->rank) : 0;
}

static void record_total(struct calltree_scan *scan, uint32_t, const struct calltree_values *values)
{
	VECTOR_PUSH(&((struct order_scan *)scan)->totals, values->total);
}

static void any_thread_count_visits_the_selected_profiles_in_order_until_the_first_failure(void **)
{
	enum { MAX_PROFILES = 2000 };
	static struct calltree_profile profiles[MAX_PROFILES];
	struct calltree_node root = { .parent = CALLTREE_NONE };
	struct rng rng = { 5 };

	for (uint32_t round = 0; round < 60; round++) {
		const uint32_t count = rng_next_below(&rng, MAX_PROFILES);
		const struct calltree tree = { .nodes = { &root, 1 },
			                       .profiles = { profiles, count },
			                       .read_values = read_rank };
		bool is_selected[MAX_PROFILES];
		struct order_scan state = { { &tree, is_selected, (const uint32_t[]){ KEY }, 1, false, round % 6,
			                      record_total } };
		struct error error;
		uint32_t rank = 0;
		size_t visited_count = 0;

		for (uint32_t i = 0; i < count; i++) {
			profiles[i] = (struct calltree_profile){ i, .position = rng_is_one_in(&rng, 1000) };
			is_selected[i] = !rng_is_one_in(&rng, 5);
		}
		const int result = calltree_scan_profiles(&state.scan, &error);

		for (; rank < count && !(is_selected[rank] && profiles[rank].position); rank++) {
			if (!is_selected[rank])
				continue;
			assert_true(visited_count < state.totals.count &&
			            state.totals.items[visited_count] == rank + 1);
			visited_count++;
		}
		assert_int_equal(state.totals.count, visited_count);
		assert_int_equal(result, rank < count ? -1 : 0);
		if (result < 0)
			assert_int_equal(strtoul(error.text, nullptr, 10), rank);
		free(state.totals.items);
	}
}

static int create_directory(void **)
{
	return mkdtemp(directory) ? 0 : -1;
}

static int remove_directory(void **)
{
	files_remove_tree(directory);
	return 0;
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(random_trees_and_a_long_chain_are_read_exactly),
		cmocka_unit_test(every_truncation_is_an_error_that_names_the_file),
		cmocka_unit_test(a_change_to_any_byte_is_read_or_rejected),
		cmocka_unit_test(a_cycle_in_the_tree_is_an_error),
		cmocka_unit_test(any_thread_count_visits_the_selected_profiles_in_order_until_the_first_failure),
	};

	return cmocka_run_group_tests(tests, create_directory, remove_directory);
}
