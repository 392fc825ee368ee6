#include "metrics/scope.h"

#include "base/string_pool.h"
#include "base/text.h"
#include "rawdata/phase.h"

#include <math.h>
#include <string.h>

/* Optional keys, which "tracing_scope" may lack where the whole run has them. */
static const enum rawdata_field scope_dependent_fields[] = { RAWDATA_TRACING_SCOPE, RAWDATA_WARNINGS,
	                                                     RAWDATA_REPLAY,        RAWDATA_MPI_PHASE,
	                                                     RAWDATA_MPI_ROUTINES,  RAWDATA_SLICES,
	                                                     RAWDATA_REGIONS,       RAWDATA_INTERVALS };

/* Version 0.1.0 did not record --focus, whose default is auto. */
static bool has_automatic_scope(const struct run *run)
{
	const char *focus = rawdata_get_text(run->summary, RAWDATA_FOCUS),
		   *source = rawdata_get_text(run->summary, RAWDATA_SOURCE);

	return run->measured && source && strcmp(source, "paraver") == 0 &&
	       (!focus || !*focus || strcmp(focus, "auto") == 0) && !scope_has_focus(run->scope, RUN_FOCUS_TRACING) &&
	       !scope_has_focus(run->scope, "mpi");
}

/* A new key for the scope, and for the trace of `run` unless that is nullptr. */
static char *format_key(const char *scope, const struct run *run)
{
	return run ? text_format("%a %zu %s%s", run->duration, strlen(scope), scope, run->path)
	           : text_format("scope %s", scope);
}

/* The keys of the scopes with the focus "tracing", and of the traces that were measured in them. */
static struct string_table list_tracing_keys(const struct run_set *study)
{
	struct string_table keys = {};

	for (const struct run *run = study->runs.items; run < study->runs.items + study->runs.count; run++) {
		if (!run->measured || !scope_has_focus(run->scope, RUN_FOCUS_TRACING))
			continue;
		AUTO_FREE char *scope_key = format_key(run->scope, nullptr);
		AUTO_FREE char *trace_key = run->path && !isnan(run->duration) ? format_key(run->scope, run) : nullptr;

		string_pool_intern(&keys, scope_key);
		string_pool_intern(&keys, trace_key);
	}
	return keys;
}

static bool has_key(const struct string_table *keys, const char *scope, const struct run *run)
{
	AUTO_FREE char *key = format_key(scope, run);

	return string_table_find(keys, string_view_from(key)) != MAP_ABSENT;
}

/* Whether it would be comparable to another run under the focus "tracing". The same trace in both scopes is a
 * deliberate comparison. */
static bool needs_tracing_scope(const struct string_table *tracing_keys, const struct run *run)
{
	if (!has_automatic_scope(run))
		return false;
	AUTO_FREE char *scope = scope_replace_focus(run->scope, RUN_FOCUS_TRACING);

	return has_key(tracing_keys, scope, nullptr) && !(run->path && has_key(tracing_keys, scope, run));
}

static int switch_to_tracing_scope(struct run *run, struct error *error)
{
	struct rawdata *original = run_load_document(run), *document = rawdata_new_object(),
		       *traced = rawdata_get_object(original, RAWDATA_TRACING_SCOPE);

	rawdata_update(document, original);
	for (size_t i = 0; i < COUNT_OF(scope_dependent_fields) && traced; i++)
		rawdata_remove(document, scope_dependent_fields[i]);
	rawdata_update(document, traced);
	scope_set_focus(document, run->scope, RUN_FOCUS_TRACING);
	const int result = run_replace_document(run, document, error);

	rawdata_release(document);
	rawdata_release(original);
	return result;
}

static int warn_of_untraced_time(struct run *run, struct error *error)
{
	struct rawdata *document = run_load_document(run);

	rawdata_warn(document,
	             "includes time with tracing off, which other runs leave out, and its rawdata does not have "
	             "the traced time alone; measure every run with --focus tracing");
	const int result = run_replace_document(run, document, error);

	rawdata_release(document);
	return result;
}

int scope_unify_study(struct run_set *study, struct error *error)
{
	[[gnu::cleanup(string_table_free)]] struct string_table tracing_keys = list_tracing_keys(study);
	VECTOR(struct run *) selected = {};
	bool can_unify = true;
	int result = 0;

	for (size_t i = 0; i < study->runs.count && tracing_keys.strings.count; i++) {
		if (needs_tracing_scope(&tracing_keys, &study->runs.items[i])) {
			VECTOR_PUSH(&selected, &study->runs.items[i]);
			can_unify &= study->runs.items[i].has_traced_time;
		}
	}
	for (size_t i = 0; i < selected.count && result == 0; i++) {
		if (can_unify)
			result = switch_to_tracing_scope(selected.items[i], error);
		else if (!selected.items[i]->has_traced_time)
			result = warn_of_untraced_time(selected.items[i], error);
	}
	free(selected.items);
	return result;
}
