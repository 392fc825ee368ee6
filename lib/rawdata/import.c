#include "rawdata/import.h"

#include "rawdata/run.h"
#include "syntax/json.h"

#include <string.h>

/* BasicAnalysis writes 0 for many quantities that it did not measure. A key is unknown when its guard key is 0. */
static const struct {
	enum raw_key key, guard_key;
} guarded_keys[] = {
	{ RAW_USEFUL_INS, RAW_USEFUL_INS },
	{ RAW_USEFUL_CYC, RAW_USEFUL_CYC },
	{ RAW_FREQUENCY, RAW_FREQUENCY },
	{ RAW_USEFUL_NOT_0_TOT, RAW_USEFUL_NOT_0_TOT },
	{ RAW_RUNTIME_DIM, RAW_RUNTIME_DIM },
	{ RAW_USEFUL_DIM, RAW_USEFUL_DIM },
	{ RAW_OUTSIDEMPI_DIM, RAW_OUTSIDEMPI_DIM },
	{ RAW_HYBRID_RUNTIME_DIM, RAW_HYBRID_RUNTIME_DIM },
	{ RAW_HYBRID_USEFUL_DIM, RAW_HYBRID_RUNTIME_DIM },
	{ RAW_HYBRID_OUTSIDEMPI_DIM, RAW_HYBRID_RUNTIME_DIM },
	{ RAW_USEFUL_PLUS_IO_AVG, RAW_USEFUL_PLUS_IO_AVG },
	{ RAW_USEFUL_PLUS_IO_MAX, RAW_USEFUL_PLUS_IO_AVG },
	{ RAW_BURST_USEFUL_TOT, RAW_BURST_USEFUL_TOT },
	{ RAW_BURST_USEFUL_AVG, RAW_BURST_USEFUL_TOT },
	{ RAW_BURST_USEFUL_MAX, RAW_BURST_USEFUL_TOT },
	{ RAW_USEFUL_HOST, RAW_USEFUL_HOST },
	{ RAW_USEFUL_HOST_MAX, RAW_USEFUL_HOST_MAX },
	{ RAW_USEFUL_DEVICE, RAW_USEFUL_HOST },
	{ RAW_USEFUL_DEVICE_MAX, RAW_USEFUL_HOST },
	{ RAW_USEFUL_MEMTRANSF_DEVICE, RAW_USEFUL_HOST },
	{ RAW_USEFUL_MEMTRANSF_DEVICE_MAX, RAW_USEFUL_HOST },
	{ RAW_COUNT_DEVICES, RAW_USEFUL_HOST },
};

/* The keys that a merged file spells differently. */
static const struct {
	const char *merged, *per_trace;
} renamed[] = {
	{ "trace_processes", "trace_process_count" },
	{ "list_mpi_procs_count", "mpi_proc_count" },
};

static double get_quantity(const json_t *raw_data, enum raw_key key)
{
	return json_number_value(json_object_get(raw_data, raw_keys[key].name));
}

static void mark_unknown_values(json_t *raw_data)
{
	const char *name;
	json_t *value;

	json_object_foreach(raw_data, name, value)
		if (run_value_is_unknown(value))
			json_object_set_new(raw_data, name, json_null());
	for (size_t i = 0; i < COUNT_OF(guarded_keys); i++) {
		name = raw_keys[guarded_keys[i].key].name;
		if (json_is_number(json_object_get(raw_data, name)) &&
		    get_quantity(raw_data, guarded_keys[i].guard_key) == 0)
			json_object_set_new(raw_data, name, json_null());
	}
}

static json_t *import_run(json_t *file)
{
	json_t *run = json_pack("{si ss}", "format", RAWDATA_FORMAT, "source", "basicanalysis");

	json_object_update(run, file);
	json_t *raw_data = json_object_get(run, "raw_data");

	mark_unknown_values(raw_data);
	/* Its own frequency is a mean over the bins of a histogram. */
	if (get_quantity(raw_data, RAW_USEFUL_CYC) > 0 && get_quantity(raw_data, RAW_USEFUL_NOT_0_TOT) > 0)
		rawdata_set_quantity(rawdata_from_json(run), RAW_FREQUENCY,
		                     get_quantity(raw_data, RAW_USEFUL_CYC) /
		                             get_quantity(raw_data, RAW_USEFUL_NOT_0_TOT));
	if (get_quantity(raw_data, RAW_RUNTIME_DIM) == 0)
		json_object_set_new(run, "replay", json_string("BasicAnalysis stored no simulation"));
	return run;
}

static const char *get_per_trace_key(const char *key)
{
	for (size_t i = 0; i < COUNT_OF(renamed); i++)
		if (strcmp(key, renamed[i].merged) == 0)
			return renamed[i].per_trace;
	return key;
}

/* From {key: {trace: value}} to {key: value}. */
static json_t *select_trace_values(json_t *table, const char *trace)
{
	json_t *values = json_object(), *by_trace;
	const char *key;

	json_object_foreach(table, key, by_trace)
		if (json_object_get(by_trace, trace))
			json_object_set(values, get_per_trace_key(key), json_object_get(by_trace, trace));
	return values;
}

static json_t *import_study(json_t *file, struct error *error)
{
	json_t *runs = json_array(), *raw_data = json_object_get(file, "raw_data"), *value, *unused;
	json_auto_t *study = json_pack("{si so}", "format", RAWDATA_FORMAT, "runs", runs), *others = json_copy(file);
	const char *key;
	size_t i;

	json_object_del(others, "trace_list");
	json_object_del(others, "raw_data");
	json_array_foreach(json_object_get(file, "trace_list"), i, value) {
		const char *trace = json_string_value(value);

		if (!trace || !json_object_get(json_object_get(raw_data, raw_keys[RAW_RUNTIME].name), trace)) {
			error_format(error, "entry %zu of \"trace_list\" names no trace of \"raw_data\"", i + 1);
			return nullptr;
		}
		json_auto_t *per_trace = select_trace_values(file, trace);

		json_object_foreach(file, key, unused)
			if (json_object_get(per_trace, get_per_trace_key(key)))
				json_object_del(others, key);
		json_object_set(per_trace, "trace", value);
		json_object_set_new(per_trace, "raw_data", select_trace_values(raw_data, trace));
		json_array_append_new(runs, import_run(per_trace));
	}
	json_object_update_missing(study, others);
	return json_incref(study);
}

json_t *import_basicanalysis(json_t *file, struct error *error)
{
	if (json_is_object(json_object_get(file, "raw_data"))) {
		if (json_is_array(json_object_get(file, "trace_list")))
			return import_study(file, error);
		if (json_object_get(file, "trace"))
			return import_run(file);
	}
	error_format(error, "is neither rawdata, which has a \"format\", nor a file of BasicAnalysis; see rawdata(5)");
	return nullptr;
}
