#include "check/coverage.h"

#include "base/text.h"

#include <ctype.h>
#include <strings.h>

/* Whether one insertion, deletion or transposition turns `a` into `b`, ignoring letter case. A substitution or a digit
 * does not count, because that is how real names differ: cpu and gpu, node1 and node10. */
static bool differs_by_typo(const char *a, const char *b)
{
	while (*a && tolower((unsigned char)*a) == tolower((unsigned char)*b)) {
		a++;
		b++;
	}
	if (isdigit((unsigned char)*a) || isdigit((unsigned char)*b))
		return false;
	if ((*a && strcasecmp(a + 1, b) == 0) || (*b && strcasecmp(a, b + 1) == 0))
		return true;
	return *a && *b && strncasecmp(a, b + 1, 1) == 0 && strncasecmp(a + 1, b, 1) == 0 &&
	       strcasecmp(a + 2, b + 2) == 0;
}

static enum system_match find_best_system_match(const struct references *references, const char *system)
{
	enum system_match best = SYSTEM_MATCH_NONE;

	for (size_t i = 0; i < references->all.count; i++) {
		const enum system_match match = reference_match_system(&references->all.items[i], system);

		best = match > best ? match : best;
	}
	return best;
}

int check_validate_system(const struct references *references, const char *system, struct error *error)
{
	const enum system_match match = find_best_system_match(references, system);

	if (!system || match == SYSTEM_MATCH_PARTITION)
		return 0;
	AUTO_FREE char *name = text_format("%.*s", (int)strcspn(system, ":"), system);

	for (size_t i = 0; i < references->all.count; i++) {
		const char *defined = references->all.items[i].system;
		const bool has_partition = strchr(defined, ':');

		if (reference_match_system(&references->all.items[i], system) == SYSTEM_MATCH_NONE &&
		    (has_partition || match < SYSTEM_MATCH_NAME) &&
		    differs_by_typo(has_partition ? system : name, defined))
			return FAIL(error,
			            "%s: has no system '%s', but has '%s'; correct --system, or add a reference for it",
			            references->tree->file, system, defined);
	}
	return 0;
}

/* Returns a new string. `names` is not empty. */
static char *format_names(const struct string_table *names)
{
	return text_format_list((const char *const *)names->strings.items, names->strings.count);
}

/* Whether `system` is NAME:PARTITION and `scope` is another partition of NAME. */
static bool is_other_partition(const char *scope, const char *system)
{
	const size_t prefix_length = strcspn(system, ":") + 1;

	return strchr(system, ':') && strncasecmp(scope, system, prefix_length) == 0 &&
	       strcmp(scope + prefix_length, "*") != 0;
}

static void warn_about_system(const struct references *references, const char *system, struct verdicts *verdicts)
{
	const enum system_match match = find_best_system_match(references, system);
	[[gnu::cleanup(string_table_free)]] struct string_table defined = {};

	for (size_t i = 0; i < references->all.count && match < SYSTEM_MATCH_PARTITION; i++) {
		const char *scope = references->all.items[i].system;

		if (match == SYSTEM_MATCH_NAME ? is_other_partition(scope, system) : strcmp(scope, EVERY_SYSTEM) != 0)
			string_pool_intern(&defined, scope);
	}
	if (defined.strings.count) {
		AUTO_FREE char *list = format_names(&defined);

		verdicts_warn(verdicts, "%s: has no system '%s', only %s, so the more general references apply",
		              references->tree->file, system, list);
	}
}

void check_warn_about_coverage(const struct references *references, const char *system, const struct run_set *study,
                               struct verdicts *verdicts)
{
	[[gnu::cleanup(string_table_free)]] struct string_table selectors = {}, unmatched_selectors = {},
								unselected_runs = {};
	AUTO_FREE bool *is_selected = memory_alloc(study->runs.count + 1, sizeof *is_selected);
	bool has_general_reference = false;

	for (size_t i = 0; i < references->all.count; i++) {
		const struct reference *reference = &references->all.items[i];

		if (reference_match_system(reference, system) != SYSTEM_MATCH_NONE)
			has_general_reference |= !string_pool_intern(&selectors, reference->runs);
	}
	for (size_t i = 0; i < selectors.strings.count; i++) {
		bool has_match = false;

		for (size_t j = 0; j < study->runs.count; j++)
			if (reference_score_selector(selectors.strings.items[i], &study->runs.items[j]))
				has_match = is_selected[j] = true;
		if (!has_match)
			string_pool_intern(&unmatched_selectors, selectors.strings.items[i]);
	}
	for (size_t i = 0; i < study->runs.count; i++)
		if (!is_selected[i] && !study->runs.items[i].error)
			string_pool_intern(&unselected_runs, study->runs.items[i].trace);
	if (system)
		warn_about_system(references, system, verdicts);
	if (unselected_runs.strings.count && !has_general_reference) {
		AUTO_FREE char *list = format_names(&unselected_runs);

		verdicts_warn(verdicts, "%s: no reference applies to %s", references->tree->file, list);
	}
	/* An unmatched selector alone is normal: each job may be checked separately against one file. */
	if (unselected_runs.strings.count && unmatched_selectors.strings.count) {
		AUTO_FREE char *list = format_names(&unmatched_selectors);

		verdicts_warn(verdicts, "%s: under 'runs', no run matches %s", references->tree->file, list);
	}
}
