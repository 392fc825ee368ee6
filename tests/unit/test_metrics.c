/* Properties of the metric trees, over seeded random studies of every programming model. */
#include "diagnosis/diagnosis.h"
#include "syntax/json.h"

#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

enum { SEEDS = 400, RUNS = 4 };

static const char *const modes[] = {
	"Detailed",
	"Detailed+MPI",
	"Detailed+OpenMP",
	"Detailed+MPI+OpenMP",
	"Detailed+MPI+Pthreads",
	"Detailed+MPI+CUDA",
	"Detailed+MPI+OpenMP+HIP",
	"Detailed+CUDA",
	"Burst+MPI",
};

static unsigned short rng_state[3];

static double draw_real(double low, double high)
{
	return low + (high - low) * erand48(rng_state);
}

static uint32_t draw_count(uint32_t max)
{
	return 1 + (uint32_t)nrand48(rng_state) % max;
}

/* The total, average and maximum of `count` values that stay below `bound`. Returns the total. */
static double set_distribution(struct rawdata *run, enum raw_key total, enum raw_key average, enum raw_key maximum,
                               double bound, uint32_t count)
{
	const double highest = bound * draw_real(0.3, 1), mean = highest * draw_real(0.5, 1);

	rawdata_set_quantity(run, total, mean * count);
	rawdata_set_quantity(run, average, mean);
	rawdata_set_quantity(run, maximum, highest);
	return mean * count;
}

static void set_replays(struct rawdata *run, double runtime)
{
	const double ideal = runtime * draw_real(0.9, 1);

	rawdata_set_quantity(run, RAW_RUNTIME_DIM, ideal);
	rawdata_set_quantity(run, RAW_USEFUL_DIM, ideal * draw_real(0.3, 1));
	rawdata_set_quantity(run, RAW_OUTSIDEMPI_DIM, ideal * draw_real(0.3, 1));
	rawdata_set_quantity(run, RAW_HYBRID_RUNTIME_DIM, ideal * draw_real(0.9, 1));
	rawdata_set_quantity(run, RAW_HYBRID_USEFUL_DIM, ideal * draw_real(0.3, 0.9));
}

static void set_io(struct rawdata *run, double runtime, uint32_t hosts)
{
	const double time = set_distribution(run, RAW_IO_TOT, RAW_IO_AVG, RAW_IO_MAX, runtime / 10, hosts) +
	                    set_distribution(run, RAW_MPIIO_TOT, RAW_MPIIO_AVG, RAW_MPIIO_MAX, runtime / 10, hosts);
	const double data_access = time * draw_real(0, 1);

	rawdata_set_quantity(run, RAW_IO_DATA_ACCESS, data_access);
	rawdata_set_quantity(run, RAW_IO_FILE_MANAGEMENT, time - data_access);
	rawdata_set_quantity(run, RAW_IO_CRITICAL_PATH, time / hosts * draw_real(1, 3));
}

/* Random but for the identities that hold in any trace, such as total = average x count. */
static struct rawdata *make_random_run(const char *mode_name)
{
	const uint32_t tasks = draw_count(64), threads = draw_count(8), hosts = tasks * threads;
	const uint32_t devices = mode_has_gpu(mode_parse(mode_name)) ? draw_count(tasks) : 0;
	const double runtime = draw_real(1e6, 1e12);
	struct rawdata *run =
		rawdata_from_json(json_pack("{si ss ss si si si}", "format", RAWDATA_FORMAT, "trace", "run",
	                                    "trace_mode", mode_name, "trace_process_count", (int)(hosts + devices),
	                                    "trace_tasks", (int)tasks, "trace_threads", (int)threads));
	const double useful = set_distribution(run, RAW_USEFUL_TOT, RAW_USEFUL_AVG, RAW_USEFUL_MAX, runtime, hosts);

	rawdata_set_quantity(run, RAW_RUNTIME, runtime);
	rawdata_set_quantity(run, RAW_COUNT_HOST_THREADS, hosts);
	rawdata_set_quantity(run, RAW_PROCS_INS, hosts);
	rawdata_set_quantity(run, RAW_USEFUL_NOT_0_TOT, useful);
	rawdata_set_quantity(run, RAW_USEFUL_INS, useful * draw_real(1, 9));
	rawdata_set_quantity(run, RAW_USEFUL_CYC, useful * draw_real(1, 4));
	set_distribution(run, RAW_OUTSIDEMPI_TOT, RAW_OUTSIDEMPI_AVG, RAW_OUTSIDEMPI_MAX, runtime, tasks);
	set_distribution(run, RAW_BURST_USEFUL_TOT, RAW_BURST_USEFUL_AVG, RAW_BURST_USEFUL_MAX, runtime, hosts);
	for (enum raw_key key = RAW_TIME_NO_OMP; key <= RAW_TIME_OMP_SCHEDULE; key++)
		rawdata_set_quantity(run, key, useful * draw_real(0.1, 1));
	rawdata_set_quantity(run, RAW_COUNT_DEVICES, devices);
	rawdata_set_quantity(run, RAW_USEFUL_HOST, useful);
	rawdata_set_quantity(run, RAW_USEFUL_HOST_MAX, runtime * draw_real(0.5, 1));
	rawdata_set_quantity(run, RAW_USEFUL_DEVICE, runtime * draw_real(0.1, 0.4) * devices);
	rawdata_set_quantity(run, RAW_USEFUL_DEVICE_MAX, runtime * draw_real(0.4, 0.7));
	rawdata_set_quantity(run, RAW_USEFUL_MEMTRANSF_DEVICE_MAX, runtime * draw_real(0.7, 1));
	set_replays(run, runtime);
	set_io(run, runtime, hosts);
	return run;
}

/* Even seeds keep to one programming model. With `has_missing`, some raw quantities are unknown or 0. */
static void analyze_random_study(struct analysis *analysis, struct run_set *study, uint16_t seed, bool has_missing)
{
	struct settings settings = { .is_simple = seed % 7 == 0, .is_classic = seed % 5 == 0, .scaling = seed % 3 };
	struct error error;

	rng_state[0] = rng_state[1] = rng_state[2] = seed;
	for (size_t i = 0; i < RUNS; i++) {
		struct rawdata *run =
			make_random_run(modes[(seed % 2 ? draw_count(COUNT_OF(modes)) : seed / 2U) % COUNT_OF(modes)]);

		for (size_t k = 0; has_missing && k < 6; k++)
			rawdata_set_quantity(run, (enum raw_key)(draw_count(RAW_KEY_COUNT) - 1), k ? NAN : 0);
		assert_int_equal(run_set_add(study, rawdata_to_json(run), &error), 0);
		rawdata_release(run);
		if (seed % 11 == 0)
			VECTOR_PUSH(&settings.workloads[DOMAIN_ALL].entries,
			            (struct workload){ nullptr, draw_real(1, 9) });
	}
	assert_int_equal(analysis_make(analysis, study, &settings, &error), 0);
	settings_free(&settings);
}

/* The product of the applicable children, in percent; NAN if there are none or one is unavailable. */
static double multiply_children(const struct column *column, enum metric_id parent)
{
	double product = 100;
	bool has_children = false;

	for (enum metric_id id = METRIC_FIRST; id < METRIC_END; id++) {
		if ((metrics[id].parent == parent || metrics[id].host_parent == parent) &&
		    column->cells[id].reason != UNAVAILABLE_NOT_APPLICABLE) {
			product *= column->cells[id].value / 100;
			has_children = true;
		}
	}
	return has_children ? product : NAN;
}

static void children_multiply_to_their_parent(void **)
{
	size_t checks[METRIC_END] = {};

	for (uint32_t seed = 0; seed < SEEDS; seed++) {
		struct run_set study = {};
		struct analysis analysis;

		analyze_random_study(&analysis, &study, (uint16_t)seed, false);
		for (size_t i = 0; i < analysis.columns.count; i++) {
			for (enum metric_id id = METRIC_FIRST; id < METRIC_END; id++) {
				const struct cell *cell = &analysis.columns.items[i].cells[id];
				const double product = multiply_children(&analysis.columns.items[i], id);

				if (isnan(product) || cell->reason == UNAVAILABLE_NOT_APPLICABLE)
					continue;
				if (!(fabs(product / cell->value - 1) < 1e-9))
					fail_msg("seed %u: %s is %g, its children give %g", seed, metrics[id].key,
					         cell->value, product);
				checks[id]++;
			}
		}
		analysis_free(&analysis);
		run_set_free(&study);
	}
	for (enum metric_id id = METRIC_FIRST; id < METRIC_END; id++)
		if (metrics[id].parent != METRIC_NONE && !checks[metrics[id].parent])
			fail_msg("%s was never checked", metrics[metrics[id].parent].key);
}

static bool has_unavailable_note(const struct analysis *analysis, size_t column)
{
	for (size_t i = 0; i < analysis->notes.count; i++) {
		const struct note *note = &analysis->notes.items[i];

		for (size_t k = 0; k < note->columns.count; k++)
			if (note->kind == NOTE_UNAVAILABLE && note->columns.items[k] == column)
				return true;
	}
	return false;
}

static void every_unavailable_cell_has_a_note(void **)
{
	size_t missing_count = 0;

	for (uint32_t seed = 0; seed < SEEDS; seed++) {
		struct run_set study = {};
		struct analysis analysis;

		analyze_random_study(&analysis, &study, (uint16_t)seed, true);
		for (size_t i = 0; i < analysis.columns.count; i++) {
			for (const struct row *row = analysis.rows.items;
			     row < analysis.rows.items + analysis.rows.count; row++) {
				const struct cell *cell = &analysis.columns.items[i].cells[row->metric];

				assert_true(cell->reason == UNAVAILABLE_NONE ? isfinite(cell->value)
				                                             : isnan(cell->value));
				if (!row->is_shown || cell->reason == UNAVAILABLE_NONE || cell_is_inapplicable(cell))
					continue;
				if (!has_unavailable_note(&analysis, cell->is_reference_missing ? 0 : i))
					fail_msg("seed %u: nothing explains %s of run %zu", seed,
					         metrics[row->metric].key, i);
				missing_count++;
			}
		}
		analysis_free(&analysis);
		run_set_free(&study);
	}
	assert_true(missing_count > SEEDS);
}

static void every_metric_is_described_under_its_own_key(void **)
{
	for (enum metric_id id = METRIC_FIRST; id < METRIC_END; id++) {
		assert_true(metrics[id].key && metrics[id].label && metrics[id].formula && metrics[id].meaning);
		assert_int_equal(metric_find(metrics[id].key), id);
	}
	assert_int_equal(metric_find("no_such_metric"), METRIC_NONE);
}

/* The classes of BasicAnalysis's report start at 60 and 85. */
static void grades_follow_the_printed_value(void **)
{
	assert_int_equal(metric_get_grade(METRIC_LOAD_BALANCE, 59.99), GRADE_CRITICAL);
	assert_int_equal(metric_get_grade(METRIC_LOAD_BALANCE, 60), GRADE_WARNING);
	assert_int_equal(metric_get_grade(METRIC_LOAD_BALANCE, 84.999), GRADE_GOOD);
	assert_int_equal(metric_get_grade(METRIC_LOAD_BALANCE, NAN), GRADE_NONE);
	assert_int_equal(metric_get_grade(METRIC_FLUSHING, 1), GRADE_NONE);
}

static void findings_are_limited_ordered_and_finite(void **)
{
	size_t count = 0;

	for (uint32_t seed = 0; seed < SEEDS; seed++) {
		struct run_set study = {};
		struct analysis analysis;

		analyze_random_study(&analysis, &study, (uint16_t)seed, seed % 3 == 0);
		struct diagnosis diagnosis = diagnosis_make(&analysis);

		assert_in_range(diagnosis.findings.count, 0, MAX_FINDINGS);
		for (size_t i = 0; i < diagnosis.findings.count; i++, count++) {
			const struct finding *finding = &diagnosis.findings.items[i];

			if (strstr(finding->text, "nan") || strstr(finding->text, "inf") || strstr(finding->text, " -"))
				fail_msg("seed %u: %s", seed, finding->text);
			assert_true(finding->lost >= 0 && finding->lost <= analysis.subject->run->raw[RAW_RUNTIME]);
			assert_true(!i || finding->lost <= finding[-1].lost);
			assert_true(finding->value == analysis.subject->cells[finding->metric].value);
		}
		diagnosis_free(&diagnosis);
		analysis_free(&analysis);
		run_set_free(&study);
	}
	assert_true(count > SEEDS);
}

static void every_metric_is_explained_and_found_by_its_label(void **)
{
	for (enum metric_id id = METRIC_FIRST; id < METRIC_END; id++) {
		char *label = metric_format_default_label(id),
		     *label_found = metric_format_default_label(metric_find_by_name(label));

		assert_true(metrics[id].meaning && metrics[id].formula && metrics[id].causes && metrics[id].next_step);
		assert_int_equal(metric_find_by_name(metrics[id].key), id);
		assert_string_equal(label_found, label);
		free(label_found);
		free(label);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(findings_are_limited_ordered_and_finite),
		cmocka_unit_test(every_metric_is_explained_and_found_by_its_label),
		cmocka_unit_test(children_multiply_to_their_parent),
		cmocka_unit_test(every_unavailable_cell_has_a_note),
		cmocka_unit_test(every_metric_is_described_under_its_own_key),
		cmocka_unit_test(grades_follow_the_printed_value),
	};

	return cmocka_run_group_tests(tests, nullptr, nullptr);
}
