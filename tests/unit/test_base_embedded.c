/* The embedded files, compared with their sources in pipelines/. Runs in the root of the source tree. */
#include "base/embedded.h"
#include "base/text.h"

#include <fcntl.h>
#include <setjmp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <cmocka.h>

static void each_file_has_the_bytes_of_its_source(void **)
{
	assert_true(embedded_all.count > 0);
	for (size_t i = 0; i < embedded_all.count; i++) {
		const struct embedded_file *file = &embedded_all.files[i];
		char *path = text_format("pipelines/%s", file->name);
		char *expected = malloc(file->size + 1);
		const int descriptor = open(path, O_RDONLY);

		assert_true(descriptor >= 0);
		assert_ptr_equal(embedded_find(file->name), file);
		assert_int_equal(pread(descriptor, expected, file->size + 1, 0), file->size);
		assert_memory_equal(file->bytes, expected, file->size);
		assert_int_equal(file->bytes[file->size], '\0');
		close(descriptor);
		free(expected);
		free(path);
	}
}

static void a_directory_lists_only_its_own_files(void **)
{
	for (size_t i = 0; i < embedded_all.count; i++) {
		const struct embedded_file *file = &embedded_all.files[i];
		const int length = (int)strcspn(file->name, "/");
		char *directory = text_format("%.*s", length, file->name), *prefix = text_format("%s/", directory);
		const struct embedded_directory listed = embedded_list(directory);
		size_t count = 0;

		for (size_t j = 0; j < embedded_all.count; j++)
			count += text_starts_with(embedded_all.files[j].name, prefix);
		assert_int_equal(listed.count, count);
		for (size_t j = 0; j < listed.count; j++)
			assert_true(text_starts_with(listed.files[j].name, prefix));
		directory[length - 1] = '\0';
		assert_int_equal(embedded_list(directory).count, 0);
		free(prefix);
		free(directory);
	}
}

static void the_examples_are_not_embedded(void **)
{
	assert_null(embedded_find("examples/halo/halo_2.row"));
	assert_int_equal(embedded_list("examples").count, 0);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(each_file_has_the_bytes_of_its_source),
		cmocka_unit_test(a_directory_lists_only_its_own_files),
		cmocka_unit_test(the_examples_are_not_embedded),
	};

	return cmocka_run_group_tests(tests, nullptr, nullptr);
}
