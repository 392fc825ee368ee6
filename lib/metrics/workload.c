#include "metrics/workload.h"

#include "base/text.h"
#include "io/compression.h"
#include "io/path.h"
#include "metrics/repeats.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* How specifically a name identifies a run, in ascending order. */
enum match_level { MATCH_NONE, MATCH_PROCESS_COUNT, MATCH_PATH_SUFFIX, MATCH_LABEL, MATCH_EXACT };

/* Returns the comma or the end of the text after a value above 0, or nullptr. */
static const char *parse_value(const char *text, double *value)
{
	char *end;

	*value = strtod(text, &end);
	end += strspn(end, " ");
	return *value > 0 && isfinite(*value) && (!*end || *end == ',') ? end : nullptr;
}

static void unescape_commas(char *name)
{
	for (char *escape = name; (escape = strstr(escape, "\\,")); escape++)
		memmove(escape, escape + 1, strlen(escape));
}

/* A file name may contain '=' and ',', so the name ends at the first '=' that a value follows. In a name such as
 * n=4,m=2.prv the comma must be escaped with a backslash. */
static const char *parse_named_value(const char *text, struct workload *workload)
{
	for (const char *equals = strchr(text, '='); equals; equals = strchr(equals + 1, '=')) {
		const char *end = parse_value(equals + 1, &workload->value);

		if (!end || equals == text)
			continue;
		AUTO_FREE char *name = text_format("%.*s", (int)(equals - text), text);

		unescape_commas(name);
		workload->name = text_escape(text_trim(name));
		return end;
	}
	return nullptr;
}

static bool has_names(const struct workload_list *list)
{
	return list->entries.count && list->entries.items[0].name;
}

int workloads_parse(struct settings *settings, enum domain domain, const char *text, struct error *error)
{
	struct workload_list *list = &settings->workloads[domain];
	const bool is_named = strchr(text, '=') != nullptr;

	if (!is_named || !has_names(list))
		workload_list_free(list);
	for (const char *item = text; item;) {
		struct workload workload = {};
		const char *end = is_named ? parse_named_value(item, &workload) : parse_value(item, &workload.value);

		if (!end)
			return FAIL(error,
			            "%s takes NAME=VALUE pairs or values, above 0 and separated by commas, not '%s'",
			            settings_get_workload_option(domain)->name, text);
		VECTOR_PUSH(&list->entries, workload);
		item = *end ? end + 1 : nullptr;
	}
	return 0;
}

/* Whether `name` is the last components of `path`, with or without the extension of a trace. */
static bool is_path_suffix(const char *path, const char *name)
{
	static const char *const extensions[] = { "", ".prv" };
	bool is_suffix = false;

	while (text_starts_with(name, "./"))
		name += strlen("./");
	for (size_t i = 0; i < COUNT_OF(extensions) && path && !is_suffix; i++) {
		const char *compression_suffix = path + compression_get_stem_length(path);
		AUTO_FREE char *suffix =
			text_format("/%s%s%s", name, extensions[i],
		                    text_ends_with(name, compression_suffix) ? "" : compression_suffix);

		is_suffix = text_ends_with(path, suffix) || strcmp(path, suffix + 1) == 0;
	}
	return is_suffix;
}

static bool resolves_to_path(const char *name, const char *path)
{
	AUTO_FREE char *absolute = path_make_absolute(name);

	return strcmp(absolute, path) == 0;
}

static enum match_level match_name(const char *name, const struct run *run)
{
	char *end;

	if (strcmp(name, run->trace) == 0 || (run->path && resolves_to_path(name, run->path)))
		return MATCH_EXACT;
	if (run->label && strcmp(name, run->label) == 0)
		return MATCH_LABEL;
	if (is_path_suffix(run->trace, name) || is_path_suffix(run->path, name))
		return MATCH_PATH_SUFFIX;
	return strtoull(name, &end, 10) == run->used.processes && !*end ? MATCH_PROCESS_COUNT : MATCH_NONE;
}

/* The entry that names `run` most specifically, or nullptr. Sets `conflict` to an equally specific one with another
 * value, or to nullptr. */
static const struct workload *find_entry(const struct workload_list *list, const struct run *run,
                                         const struct workload **conflict)
{
	const struct workload *best = nullptr;
	enum match_level best_level = MATCH_NONE;

	*conflict = nullptr;
	for (size_t i = 0; i < list->entries.count; i++) {
		const struct workload *entry = &list->entries.items[i];
		const enum match_level level = match_name(entry->name, run);

		if (level > best_level) {
			best = entry;
			best_level = level;
			*conflict = nullptr;
		} else if (best && level == best_level && entry->value != best->value) {
			*conflict = entry;
		}
	}
	return best;
}

static bool matches_any_run(const char *name, const struct run_set *study)
{
	for (size_t i = 0; i < study->runs.count; i++) {
		const struct run *run = &study->runs.items[i];

		/* A run that failed before its size was known may have any process count. */
		if (match_name(name, run) != MATCH_NONE || (!run->used.processes && !name[strspn(name, "0123456789")]))
			return true;
	}
	return false;
}

static int check_names(const struct workload_list *list, const char *option, const struct run_set *study,
                       struct error *error)
{
	for (size_t i = 0; i < list->entries.count; i++)
		if (!matches_any_run(list->entries.items[i].name, study))
			return FAIL(error,
			            "%s names '%s', which is not the file name, label or process count of any run",
			            option, list->entries.items[i].name);
	for (size_t i = 0; i < study->runs.count; i++) {
		const struct run *run = &study->runs.items[i];
		const struct workload *conflict, *entry = find_entry(list, run, &conflict);

		if (run->measured && !entry)
			return FAIL(error, "%s has no value for %s; add %s=VALUE", option, run->trace, run->trace);
		if (run->measured && conflict)
			return FAIL(error, "%s has two values for %s: %s=%g and %s=%g", option, run->trace, entry->name,
			            entry->value, conflict->name, conflict->value);
	}
	return 0;
}

/* Whether `a`, which was read before `b`, comes after it in the table. */
static bool is_reordered(const struct run *a, const struct run *b, const struct run *reference)
{
	const int by_size = run_size_compare(a->used, b->used);

	return a->used.processes && b->used.processes && (by_size > 0 || (by_size == 0 && b == reference));
}

static int check_order(const struct workload_list *list, const char *option, const struct run_set *study,
                       struct error *error)
{
	const struct run *reference = repeats_find_reference(study), *end = study->runs.items + study->runs.count;

	for (const struct run *a = study->runs.items; a < end; a++)
		for (const struct run *b = study->runs.items; b < end; b++)
			if (a->position < b->position && is_reordered(a, b, reference) &&
			    list->entries.items[a->position].value != list->entries.items[b->position].value)
				return FAIL(error,
				            "%s is ambiguous without names: %s is read before %s, but its column comes "
				            "later; give NAME=VALUE for each run, as in %s=VALUE",
				            option, a->trace, b->trace, path_get_basename(a->trace));
	return 0;
}

int workloads_check(const struct settings *settings, const struct run_set *study, struct error *error)
{
	for (enum domain domain = 0; domain < DOMAIN_COUNT; domain++) {
		const struct workload_list *list = &settings->workloads[domain];
		const char *option = settings_get_workload_option(domain)->name;

		if (has_names(list) && check_names(list, option, study, error) < 0)
			return -1;
		if (has_names(list) || !list->entries.count)
			continue;
		if (list->entries.count != study->runs.count)
			return FAIL(error, "%s needs a number for each run, failed ones too: %zu, not %zu", option,
			            study->runs.count, list->entries.count);
		if (!settings->keeps_order && check_order(list, option, study, error) < 0)
			return -1;
	}
	return 0;
}

double workloads_get_value(const struct settings *settings, enum domain domain, const struct run *run)
{
	const struct workload_list *list = &settings->workloads[domain];
	const struct workload *conflict;

	if (!has_names(list))
		return run->position < list->entries.count ? list->entries.items[run->position].value : 0;
	const struct workload *entry = find_entry(list, run, &conflict);

	return entry ? entry->value : 0;
}
