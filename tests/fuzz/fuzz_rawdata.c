/* Fuzzes the rawdata reader, the analysis and every output format. The input size selects the settings. */
#include "fuzz.h"

#include "print/print.h"
#include "print/report_values.h"
#include "report/series.h"
#include "syntax/json.h"

#include <stdlib.h>

size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t max_size);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed);

static const char *const edge_values =
	"[null, 0, 1, 2, 3, -1, 0.5, 1e-320, 1e-9, 1000, 4294967295, 9223372036854775807, 1e19, 1.7e308, true, [], {},"
	" \"\", \"NaN\", \"1.9223372036854775807.1\", \"<b>`@\\\"\\n\\u20ac\", \"ticks\", \"Burst+MPI\", \"Detailed\","
	" \"Detailed+MPI+OpenMP\", \"Detailed+MPI+CUDA\", \"Detailed+OpenMP\"]";

static size_t pick_index(size_t count, unsigned *seed)
{
	return (size_t)rand_r(seed) % count;
}

/* Replaces a random descendant of `parent` by `replacement`. Returns false if `parent` has none. */
static bool replace_value(json_t *parent, json_t *replacement, unsigned *seed)
{
	const size_t count = json_array_size(parent) + json_object_size(parent);

	if (!count)
		return false;
	const size_t index = pick_index(count, seed);
	void *member = json_object_iter(parent);

	for (size_t i = 0; member && i < index; i++)
		member = json_object_iter_next(parent, member);
	if (pick_index(16, seed) &&
	    replace_value(member ? json_object_iter_value(member) : json_array_get(parent, index), replacement, seed))
		return true;
	return (member ? json_object_iter_set(parent, member, replacement)
	               : json_array_set(parent, index, replacement)) == 0;
}

/* Mutated bytes are rarely valid JSON, so most mutations replace a JSON value instead. */
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed)
{
	json_t *document = pick_index(3, &seed) ? json_loadb((const char *)data, size, 0, nullptr) : nullptr;
	json_t *values = json_loads(edge_values, 0, nullptr);
	const bool is_replaced =
		replace_value(document, json_array_get(values, pick_index(json_array_size(values), &seed)), &seed);

	size = is_replaced ? min_size(json_dumpb(document, (char *)data, max_size, JSON_COMPACT), max_size)
	                   : LLVMFuzzerMutate(data, size, max_size);
	json_decref(values);
	return size;
}

static void write_pages(const struct run_set *study, const struct analysis *analysis, const char *directory)
{
	static const struct options options;
	struct report report = { study, analysis, &options, .output_directory = directory, .plots = { directory } };
	struct plots index_plots = { directory };
	struct series series[2];
	struct error error;

	if (report_write(&report, &error) == PLOTS_FAILED)
		abort();
	plots_free(&report.plots);
	if (series_read(&series[0], directory, &error) < 0)
		abort();
	series[1] = series[0];
	if (series_write_index(series, COUNT_OF(series), "", directory, &index_plots, &error) == PLOTS_FAILED)
		abort();
	plots_free(&index_plots);
	series_free(&series[0]);
}

static void write_outputs(struct run_set *study, size_t choice, FILE *out)
{
	struct settings settings = { .is_simple = choice % 7 == 1,
		                     .is_classic = choice % 7 == 2,
		                     .keeps_order = choice % 5 == 1,
		                     .lists_regions = choice % 11 == 1,
		                     .region = choice % 11 == 2 ? "refine" : nullptr };
	struct analysis analysis;
	struct error error;
	const bool is_analysed = analysis_make(&analysis, study, &settings, &error) == 0;

	if (run_set_save(study, "/dev/null", &error) < 0)
		abort();
	print_run_set_figures(study, out);
	if (is_analysed) {
		struct diagnosis diagnosis = diagnosis_make(&analysis);

		print_table(&analysis, &diagnosis, (struct terminal){ 40, true, true }, out);
		print_markdown(&analysis, &diagnosis, out);
		print_json(&analysis, &diagnosis, out);
		print_csv(&analysis, out);
		diagnosis_free(&diagnosis);
		if (print_basicanalysis_files(&analysis, fuzz_get_directory(), &error) < 0)
			abort();
	}
	if (!settings.lists_regions)
		write_pages(study, is_analysed ? &analysis : nullptr, fuzz_get_directory());
	analysis_free(&analysis);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct run_set study = { .storage = size % 3 ? RUN_STORAGE_FOR_ANALYSIS : RUN_STORAGE_NONE };
	struct error error;

	setenv("GNUPLOT", "./absent", 1);
	if (run_set_read(&study, fuzz_write_file("input.json", data, size), &error) == 0)
		write_outputs(&study, size, stdout);
	run_set_free(&study);
	return 0;
}
