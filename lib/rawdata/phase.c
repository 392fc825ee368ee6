#include "rawdata/phase.h"

#include "base/text.h"

#include <math.h>
#include <string.h>

#define FOCUS_SEPARATOR ", "

bool scope_has_focus(const char *scope, const char *focus_name)
{
	if (!text_starts_with(scope, focus_name))
		return false;
	return !scope[strlen(focus_name)] || text_starts_with(scope + strlen(focus_name), FOCUS_SEPARATOR);
}

char *scope_replace_focus(const char *scope, const char *focus_name)
{
	if (!strstr(scope, ".."))
		return text_copy(focus_name);
	if (scope_has_focus(scope, RUN_FOCUS_TRACING))
		scope += strlen(RUN_FOCUS_TRACING FOCUS_SEPARATOR);
	return text_format("%s" FOCUS_SEPARATOR "%s", focus_name, scope);
}

void scope_set_focus(struct rawdata *document, const char *scope, const char *focus_name)
{
	AUTO_FREE char *escaped = scope_replace_focus(scope, focus_name), *bytes = text_unescape(escaped);

	rawdata_set_text(document, RAWDATA_SCOPE, bytes);
}

double phase_get_runtime(const struct run *run)
{
	if (run->phase != PHASE_ABSENT)
		return run->phase_runtime >= 0 ? run->phase_runtime : NAN;
	return run->raw[RAW_OUTSIDE_INIT_FINALIZE_SHARE] == 0 || !mode_has(run->mode, RUNTIME_MPI)
	               ? run->raw[RAW_RUNTIME]
	               : NAN;
}

struct rawdata *phase_make_document(const struct run *run)
{
	static const enum raw_key size_keys[] = { RAW_COUNT_HOST_THREADS,   RAW_COUNT_UNUSED_THREADS,
		                                  RAW_COUNT_USED_TASKS,     RAW_USED_THREADS_PER_TASK,
		                                  RAW_COUNT_DEVICES,        RAW_COUNT_GPU_STREAMS,
		                                  RAW_GPU_STREAMS_PER_RANK, RAW_PROCS_INS };
	static const enum rawdata_field tables[] = { RAWDATA_THREADS, RAWDATA_DEVICES, RAWDATA_MPI_ROUTINES };
	const bool has_phase = run->phase != PHASE_ABSENT;
	struct rawdata *phase = rawdata_get_object(run->document, RAWDATA_MPI_PHASE), *document = rawdata_new_object();

	rawdata_update(document, run->document);
	scope_set_focus(document, run->scope, "mpi");
	if (!has_phase && !isnan(phase_get_runtime(run)))
		return document;
	rawdata_remove(document, RAWDATA_RAW_DATA);
	rawdata_remove(document, RAWDATA_UNTRACED);
	rawdata_remove(document, RAWDATA_WARNINGS);
	for (size_t i = 0; i < COUNT_OF(size_keys); i++)
		rawdata_set_quantity(document, size_keys[i], run->raw[size_keys[i]]);
	rawdata_update(rawdata_get_object(document, RAWDATA_RAW_DATA), rawdata_get_object(phase, RAWDATA_RAW_DATA));
	for (size_t i = 0; i < COUNT_OF(tables); i++) {
		struct rawdata *table = rawdata_new_object();

		if (rawdata_has(phase, tables[i])) {
			rawdata_update(table, rawdata_get_object(document, tables[i]));
			rawdata_update(table, rawdata_get_object(phase, tables[i]));
		}
		rawdata_set_object(document, tables[i], table);
	}
	if (run->phase != PHASE_COMPLETE)
		rawdata_warn(document, "its rawdata has %s for this phase; measure it with --focus mpi",
		             has_phase ? "only runtime and useful time" : "no values");
	return document;
}
