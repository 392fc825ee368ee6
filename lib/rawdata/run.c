#include "rawdata/run.h"

#include "base/text.h"
#include "io/path.h"
#include "rawdata/counter_limits.h"
#include "rawdata/window.h"
#include "syntax/json.h"

#include <math.h>
#include <string.h>

static const json_t *get_member(const struct run *run, const char *key)
{
	return json_object_get(rawdata_to_json(run->document), key);
}

static bool is_absent(const json_t *value)
{
	return !value || json_is_null(value);
}

bool run_value_is_unknown(const json_t *value)
{
	return is_absent(value) || strcmp(json_to_text(value), "NaN") == 0 ||
	       strcmp(json_to_text(value), "Non-Avail") == 0;
}

int run_check_format(const json_t *document, struct error *error)
{
	const double format = json_number_value(json_object_get(document, "format"));

	if (format > RAWDATA_FORMAT)
		return FAIL(error, "has format %g, and this version reads format %d; use a newer prvtools", format,
		            RAWDATA_FORMAT);
	return format == RAWDATA_FORMAT ? 0 : FAIL(error, "is not rawdata: \"format\" must be %d", RAWDATA_FORMAT);
}

static int read_text_fields(struct run *run, struct error *error)
{
	const char *mode;
	const struct {
		const char *key, **text, *default_value;
	} fields[] = {
		{ "trace", &run->trace },
		{ "path", &run->path },
		{ "label", &run->label },
		{ "error", &run->error },
		{ "replay", &run->replay },
		{ "scope", &run->scope, RUN_SCOPE_ALL },
		{ "time_unit", &run->time_unit, RUN_DEFAULT_TIME_UNIT },
		{ "trace_mode", &mode, "" },
	};

	for (size_t i = 0; i < COUNT_OF(fields); i++) {
		const json_t *value = get_member(run, fields[i].key);

		if (!is_absent(value) && !json_is_string(value))
			return FAIL(error, "\"%s\" must be a string", fields[i].key);
		*fields[i].text = is_absent(value) ? fields[i].default_value : json_string_value(value);
	}
	run->mode = mode_parse(mode);
	run->has_failed = run->error && !rawdata_get_flag(run->document, RAWDATA_LEFT_OUT);
	return run->trace ? 0 : FAIL(error, "is not rawdata: it has no \"trace\"");
}

static int read_warnings(struct run *run, struct error *error)
{
	json_t *warnings = json_object_get(rawdata_to_json(run->document), "warnings");
	bool is_valid = is_absent(warnings) || json_is_array(warnings);

	for (size_t i = 0; i < json_array_size(warnings); i++)
		is_valid &= json_is_string(json_array_get(warnings, i));
	run->warnings = (struct rawdata_cells){ warnings, json_array_size(warnings) };
	return is_valid ? 0 : FAIL(error, "\"warnings\" must be an array of strings");
}

static int read_raw_data(struct run *run, struct error *error)
{
	const json_t *raw_data = get_member(run, "raw_data");

	if (!is_absent(raw_data) && !json_is_object(raw_data))
		return FAIL(error, "\"raw_data\" must be an object");
	run->measured = !is_absent(raw_data) && !run->error;
	for (enum raw_key key = 0; key < RAW_KEY_COUNT; key++) {
		const json_t *value = json_object_get(raw_data, raw_keys[key].name);

		if (!json_is_number(value) && !run_value_is_unknown(value))
			return FAIL(error, "\"%s\" must be a number or null", raw_keys[key].name);
		run->raw[key] = json_to_number(value);
		if (run->raw[key] < 0 && key != RAW_GPU_STREAMS_PER_RANK)
			return FAIL(error, "\"%s\" is %g, and cannot be negative", raw_keys[key].name, run->raw[key]);
	}
	return 0;
}

/* Leaves `*count` as it is if the value is unknown or 0. */
static int read_count(const json_t *object, const char *key, uint32_t *count, struct error *error)
{
	const json_t *value = json_object_get(object, key);
	const double number = json_number_value(value);

	if (run_value_is_unknown(value))
		return 0;
	if (!json_is_number(value) || number < 0 || number > UINT32_MAX || number != floor(number))
		return FAIL(error, "\"%s\" must be an integer from 0 to %u", key, UINT32_MAX);
	if (number > 0)
		*count = (uint32_t)number;
	return 0;
}

static int read_sizes(struct run *run, struct error *error)
{
	const json_t *document = rawdata_to_json(run->document), *raw_data = get_member(run, "raw_data");
	uint32_t unused = 0;

	if (read_count(document, "trace_process_count", &run->declared.processes, error) < 0 ||
	    read_count(document, "trace_tasks", &run->declared.tasks, error) < 0 ||
	    read_count(document, "trace_threads", &run->declared.threads, error) < 0)
		return -1;
	if (run->measured && !run->declared.processes)
		return FAIL(error, "has no \"trace_process_count\", so its size is unknown");
	if (rawdata_get_number(run->document, RAWDATA_NODE_COUNT) == 1 &&
	    read_count(document, "trace_task_per_node", &run->cpu_count, error) < 0)
		return -1;
	run->used = run->declared;
	if (read_count(raw_data, raw_keys[RAW_COUNT_UNUSED_THREADS].name, &unused, error) < 0 ||
	    read_count(raw_data, raw_keys[RAW_COUNT_USED_TASKS].name, &run->used.tasks, error) < 0 ||
	    read_count(raw_data, raw_keys[RAW_USED_THREADS_PER_TASK].name, &run->used.threads, error) < 0)
		return -1;
	if (unused < run->used.processes)
		run->used.processes -= unused;
	run->host_threads = run_has_devices(run) && run->used.tasks ? run->used.tasks : run->used.processes;
	return read_count(raw_data, raw_keys[RAW_COUNT_HOST_THREADS].name, &run->host_threads, error);
}

/* Some converters write one Running state for the whole trace, only so that Paraver opens it. */
static void discard_placeholder_states(struct run *run)
{
	run->has_placeholder_states = !run->mode.runtimes && run->raw[RAW_COUNT_UNUSED_THREADS] > 0 &&
	                              run->raw[RAW_USEFUL_AVG] == run->raw[RAW_RUNTIME] &&
	                              json_is_null(get_member(run, "node_count"));
	if (!run->has_placeholder_states)
		return;
	run->raw[RAW_USEFUL_TOT] = run->raw[RAW_USEFUL_AVG] = run->raw[RAW_USEFUL_MAX] = NAN;
	run->raw[RAW_COUNT_UNUSED_THREADS] = NAN;
	run->used = run->declared;
}

static void read_scope_fields(struct run *run)
{
	const struct rawdata *document = run->document, *phase = rawdata_get_object(document, RAWDATA_MPI_PHASE);

	run->has_scope = rawdata_get_text(document, RAWDATA_SCOPE);
	run->has_traced_time =
		!(rawdata_get_number(document, RAWDATA_UNTRACED) > 0) ||
		rawdata_get_object(rawdata_get_object(document, RAWDATA_TRACING_SCOPE), RAWDATA_RAW_DATA);
	run->phase = !rawdata_has(document, RAWDATA_MPI_PHASE) ? PHASE_ABSENT
	             : rawdata_has(phase, RAWDATA_THREADS)     ? PHASE_COMPLETE
	                                                       : PHASE_PARTIAL;
	run->phase_runtime = rawdata_get_quantity(phase, RAW_RUNTIME);
	run->full_runtime = run->raw[RAW_RUNTIME];
	run->duration = rawdata_get_number(document, RAWDATA_DURATION);
	run->size_bytes = rawdata_get_number(document, RAWDATA_SIZE);
	run->work_begin = fmax(rawdata_get_number(phase, RAWDATA_BEGIN),
	                       rawdata_get_number_cell(rawdata_get_column(document, DETAIL_INTERVALS_BEGIN), 0));
}

static double count_collective_calls(const struct rawdata *document)
{
	static const char *const prefixes[] = { "MPI_Allgather", "MPI_Allreduce", "MPI_Alltoall",
		                                "MPI_Barrier",   "MPI_Bcast",     "MPI_Gather",
		                                "MPI_Reduce",    "MPI_Scan",      "MPI_Scatter" };
	const struct rawdata_cells names = rawdata_get_column(document, DETAIL_ROUTINES_NAME),
				   counts = rawdata_get_column(document, DETAIL_ROUTINES_COUNT);
	double call_count = names.count ? 0 : NAN;

	for (size_t row = 0; row < names.count; row++) {
		const char *name = rawdata_get_text_cell(names, row);

		for (size_t i = 0; i < COUNT_OF(prefixes) && name; i++)
			if (text_starts_with(name, prefixes[i]))
				call_count += rawdata_get_number_cell(counts, row);
	}
	return call_count;
}

struct rawdata *run_make_summary(const struct rawdata *document)
{
	static const enum rawdata_field fields[] = { RAWDATA_SOURCE,           RAWDATA_FOCUS,
		                                     RAWDATA_PROGRAM,          RAWDATA_KINDS,
		                                     RAWDATA_NODE_COUNT,       RAWDATA_CPUS_PER_NODE,
		                                     RAWDATA_FROM_EVENT_COUNT, RAWDATA_TO_EVENT_COUNT };
	static const enum rawdata_field region_fields[] = { RAWDATA_NAME, RAWDATA_TYPE, RAWDATA_TYPE_LABEL,
		                                            RAWDATA_ANY };
	struct rawdata *summary = rawdata_new_object();

	for (size_t i = 0; i < COUNT_OF(fields); i++)
		rawdata_copy_field(summary, document, fields[i]);
	rawdata_copy_column(summary, document, DETAIL_ROUTINES_NAME);
	rawdata_copy_column(summary, document, DETAIL_OMP_FUNCTIONS_NAME);
	for (size_t i = 0; i < rawdata_count_items(document, RAWDATA_REGIONS); i++) {
		struct rawdata *region = rawdata_add_object_item(summary, RAWDATA_REGIONS);

		for (size_t j = 0; j < COUNT_OF(region_fields); j++)
			rawdata_copy_field(region, rawdata_get_object_item(document, RAWDATA_REGIONS, i),
			                   region_fields[j]);
	}
	return summary;
}

int run_parse_document(struct run *run, struct rawdata *document, struct error *error)
{
	*run = (struct run){ .document = document, .summary = document };
	if (run_check_format(rawdata_to_json(document), error) < 0 || read_text_fields(run, error) < 0)
		return -1;
	if (read_warnings(run, error) < 0 || read_raw_data(run, error) < 0 || read_sizes(run, error) < 0) {
		error_add_prefix(error, "%s: ", run->trace);
		return -1;
	}
	read_scope_fields(run);
	run->collective_count = count_collective_calls(document);
	discard_placeholder_states(run);
	counter_limits_apply(run);
	rawdata_retain(document);
	return 0;
}

/* A region that only some applications of a trace enter has their size. */
static void set_part_size(struct run *part, const struct run *parent)
{
	const double *raw = part->raw;

	if (!(raw[RAW_COUNT_HOST_THREADS] >= 1 && raw[RAW_COUNT_HOST_THREADS] < parent->host_threads))
		return;
	part->host_threads = (uint32_t)raw[RAW_COUNT_HOST_THREADS];
	part->used.processes =
		(uint32_t)fmin(part->host_threads + fmax(raw[RAW_COUNT_GPU_STREAMS], 0), parent->used.processes);
	part->used.tasks = (uint32_t)fmin(raw[RAW_COUNT_USED_TASKS], parent->used.tasks);
	part->used.threads = (uint32_t)fmin(raw[RAW_USED_THREADS_PER_TASK], parent->used.threads);
	part->raw[RAW_PROCS_INS] *= (double)part->host_threads / parent->host_threads;
}

struct run run_make_part(const struct run *parent, const struct rawdata *entry)
{
	const json_t *raw_data = json_object_get(rawdata_to_json(entry), "raw_data");
	struct run part = *parent;

	part.is_part = true;
	part.measured = json_is_object(raw_data);
	for (enum raw_key key = 0; key < RAW_KEY_COUNT; key++)
		part.raw[key] = json_to_amount(json_object_get(raw_data, raw_keys[key].name));
	part.raw[RAW_PROCS_INS] = parent->raw[RAW_PROCS_INS];
	set_part_size(&part, parent);
	counter_limits_apply(&part);
	return part;
}

bool run_is_in_microseconds(const struct run *run)
{
	return strcmp(run->time_unit, RUN_DEFAULT_TIME_UNIT) == 0;
}

bool run_is_clockless_unit(const char *unit)
{
	return strcmp(unit, "ticks") == 0 || strcmp(unit, "cycles") == 0 || strcmp(unit, "samples") == 0;
}

struct units_text run_format_time_in(const char *time_unit, double time)
{
	struct units_text result;

	if (strcmp(time_unit, RUN_DEFAULT_TIME_UNIT) == 0)
		return units_format_time(1000 * time);
	snprintf(result.text, sizeof result.text, "%.3g %s", time,
	         run_is_clockless_unit(time_unit) ? time_unit : "ticks");
	return result;
}

struct units_text run_format_time(const struct run *run, double time)
{
	return run_format_time_in(run->time_unit, time);
}

bool run_is_fully_counted(const struct run *run)
{
	return run->mode.base == MODE_DETAILED ||
	       strcmp(json_get_text(rawdata_to_json(run->summary), "source"), RUN_SOURCE_HPCTOOLKIT) == 0;
}

bool run_has_devices(const struct run *run)
{
	return mode_has_gpu(run->mode) && run->raw[RAW_COUNT_DEVICES] > 0;
}

bool run_is_oversubscribed(const struct run *run)
{
	constexpr uint32_t THREADS_PER_CPU = 4;

	/* A tracer that does not know the CPU count writes 1. */
	return run->cpu_count > 1 && run->host_threads / run->cpu_count >= THREADS_PER_CPU;
}

bool run_overcounts_openmp(const struct run *run)
{
	const double *raw = run->raw, tolerance = 1.05;

	return raw[RAW_TIME_NO_OMP] + raw[RAW_TIME_OMP_SERIAL] + raw[RAW_TIME_OMP_IMBALANCE] >
	       tolerance * run->host_threads * raw[RAW_RUNTIME];
}

double run_get_openmp_scheduling_time(const struct run *run)
{
	const double *raw = run->raw, schedule = raw[RAW_TIME_OMP_SCHEDULE];

	if (!isnan(raw[RAW_TIME_OMP_OVERLAP]))
		return schedule - fmin(raw[RAW_TIME_OMP_OVERLAP], schedule);
	/* Without the key, the overlap is at least the amount by which the four times exceed those of the threads. With
	 * MPI, calls within parallel regions add to that amount too. */
	if (mode_has(run->mode, RUNTIME_MPI))
		return schedule;
	const double excess = raw[RAW_TIME_NO_OMP] + raw[RAW_TIME_OMP_SERIAL] + raw[RAW_TIME_OMP_IMBALANCE] + schedule -
	                      run->host_threads * raw[RAW_RUNTIME];

	return excess > 0 ? schedule - fmin(excess, fmin(raw[RAW_TIME_OMP_IMBALANCE], schedule)) : schedule;
}

bool run_has_same_scope(const struct run *a, const struct run *b)
{
	return strcmp(a->scope, b->scope) == 0 && strcmp(a->time_unit, b->time_unit) == 0;
}

bool run_is_comparable(const struct run *a, const struct run *b)
{
	return run_has_same_scope(a, b) && window_find_mismatch(a, b) == WINDOW_EQUAL_WORK;
}

char *run_describe_failure(const struct run *run)
{
	const char *name = path_get_display_name(run->trace);

	if (text_starts_with(run->error, name) && run->error[strlen(name)] == ':')
		return text_copy(run->error);
	return text_format("%s: %s", name, run->error);
}

static int compare_counts(uint32_t a, uint32_t b)
{
	return a == b ? 0 : a && (a < b || !b) ? -1 : 1;
}

int run_size_compare(struct run_size a, struct run_size b)
{
	if (a.processes != b.processes)
		return compare_counts(a.processes, b.processes);
	return a.tasks != b.tasks ? compare_counts(a.tasks, b.tasks) : compare_counts(a.threads, b.threads);
}

void run_free(struct run *run)
{
	rawdata_release(run->document);
	run->document = nullptr;
}

void rawdata_set_shape(struct rawdata *document, const char *scope, const char *mode, struct run_size size)
{
	rawdata_set_text(document, RAWDATA_SCOPE, scope);
	rawdata_set_text(document, RAWDATA_TRACE_MODE, mode);
	rawdata_set_number(document, RAWDATA_PROCESS_COUNT, size.processes);
	rawdata_set_number(document, RAWDATA_TASK_COUNT, size.tasks);
	rawdata_set_number(document, RAWDATA_THREADS_PER_TASK, size.threads);
}
