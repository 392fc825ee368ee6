#include "metrics/metric.h"

#include "base/text.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

char *metric_format_label(const char *label, const char *runtime)
{
	const char *placeholder = strstr(label, "%s");

	return placeholder ? text_format("%.*s%s%s", (int)(placeholder - label), label, runtime, placeholder + 2)
	                   : text_copy(label);
}

enum metric_id metric_find(const char *key)
{
	for (enum metric_id id = METRIC_FIRST; id < METRIC_END; id++)
		if (strcmp(metrics[id].key, key) == 0)
			return id;
	return METRIC_NONE;
}

bool metric_applies(enum metric_id id, const struct run *run)
{
	const bool has_openmp = run->mode.base == MODE_DETAILED && mode_has(run->mode, RUNTIME_OPENMP);

	switch (metrics[id].runs) {
	case RUNS_ALL:
		break;
	case RUNS_MPI_CPU:
		return mode_has(run->mode, RUNTIME_MPI) && !run_has_devices(run);
	case RUNS_CPU:
		return !run_has_devices(run);
	case RUNS_HYBRID:
		return mode_is_hybrid(run->mode);
	case RUNS_MPI_OPENMP:
		return mode_is_hybrid(run->mode) && has_openmp;
	case RUNS_OPENMP:
		return has_openmp;
	case RUNS_GPU:
		return run_has_devices(run);
	}
	return true;
}

enum metric_grade metric_get_grade(enum metric_id id, double value)
{
	if (metrics[id].unit != UNIT_EFFICIENCY || isnan(value))
		return GRADE_NONE;
	/* As printed, so that 85.00% has one colour. */
	value = round(value * 100) / 100;
	return value >= GOOD_FROM_PERCENT ? GRADE_GOOD : value >= WARNING_FROM_PERCENT ? GRADE_WARNING : GRADE_CRITICAL;
}

static const struct {
	const char *word, *definition;
} symbols[] = {
	{ "T", "the runtime" },
	{ "avg", "the average useful (computing) time of a thread" },
	{ "max", "the longest useful time of a thread" },
	{ "tot", "the useful time of all threads" },
	{ "U", "the useful time of the host threads" },
	{ "P", "the number of threads" },
	{ "H", "the number of host threads" },
	{ "D", "the number of devices" },
	{ "units", "the number of threads, or of host threads and devices" },
	{ "w", "1 with strong scaling, and the growth of its argument with weak scaling" },
	{ "runtime_dim", "the runtime on an ideal network" },
	{ "useful_dim", "the longest useful time there" },
	{ "t0", "the time of all threads in computation and MPI" },
	{ "t1", "the time of all threads in computation, MPI and idling during serial code" },
	{ "t2", "the time of all threads in computation, MPI and all idling" },
	{ "t3", "the time of all threads in computation, MPI, idling and scheduling, each counted once" },
};

char *metric_format_default_label(enum metric_id id)
{
	return metric_format_label(metrics[id].label, "OpenMP");
}

static bool is_word_character(char character)
{
	return isalnum((unsigned char)character) || character == '_';
}

static bool has_word(const char *text, const char *word)
{
	for (const char *at = text; (at = strstr(at, word)); at++)
		if ((at == text || !is_word_character(at[-1])) && !is_word_character(at[strlen(word)]))
			return true;
	return false;
}

char *metric_format_symbols(enum metric_id id)
{
	const char *formula = metrics[id].formula;
	char *text = text_copy(strstr(formula, "_0 /") || strstr(formula, "_0)") || text_ends_with(formula, "_0")
	                               ? "_0 marks the reference run"
	                               : "");

	for (size_t i = 0; i < COUNT_OF(symbols); i++)
		if (has_word(formula, symbols[i].word))
			text_append(&text, "%s%s is %s", *text ? "; " : "", symbols[i].word, symbols[i].definition);
	return text;
}

/* A new string of the letters and digits, in lower case. */
static char *normalize_name(const char *text)
{
	char *result = text_copy(text), *end = result;

	for (; *text; text++)
		if (isalnum((unsigned char)*text))
			*end++ = (char)tolower((unsigned char)*text);
	*end = '\0';
	return result;
}

static bool matches_title(const char *title, const char *normalized_name, const char *suffix)
{
	AUTO_FREE char *normalized_title = normalize_name(title);

	return text_starts_with(normalized_title, normalized_name) &&
	       strcmp(normalized_title + strlen(normalized_name), suffix) == 0;
}

enum metric_id metric_find_by_name(const char *name)
{
	static const char *const suffixes[] = { "", "efficiency", "scalability", "ghz" };
	AUTO_FREE char *normalized_name = normalize_name(name);
	enum metric_id found = metric_find(name);

	for (size_t i = 0; i < COUNT_OF(suffixes) && *normalized_name; i++) {
		for (enum metric_id id = METRIC_FIRST; id < METRIC_END && found == METRIC_NONE; id++) {
			AUTO_FREE char *label = metric_format_default_label(id);

			if (matches_title(metrics[id].key, normalized_name, suffixes[i]) ||
			    matches_title(label, normalized_name, suffixes[i]))
				found = id;
		}
	}
	return found;
}
