#include "study/inputs.h"

#include "base/text.h"
#include "io/compression.h"
#include "io/path.h"
#include "job/batch.h"
#include "job/escape.h"
#include "job/outputs.h"
#include "rawdata/run_set.h"
#include "study/makefile.h"
#include "study/merge.h"

#include <errno.h>
#include <fnmatch.h>
#include <glob.h>
#include <limits.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

#define WILDCARDS "*?["

constexpr int INPUT_LIMIT = 200'000;
constexpr int ALTERNATIVE_LIMIT = 10'000;

/* Patterns with a text for each. Plain names are looked up, so that a label for each input takes linear time. */
struct matcher {
	struct string_table names;
	VECTOR(const char *) texts; /* by the index in `names` */
	VECTOR(struct label_rule) wildcards;
};

struct input_collector {
	struct inputs *inputs;
	const struct study_config *config;
	const struct series *series;
	const struct stage *stages;
	struct string_list *strings;
	struct manifest *manifest;
	struct matcher excluded, labels, runtimes;
	const char *default_runtime; /* one that names no input */
	size_t default_runtime_use_count;
	struct string_table paths; /* of the inputs so far */
	struct membership membership;
	const char *last_directory_name, *last_directory_path; /* of make_operand() */
};

/* The error handler of glob() has no context argument. */
static thread_local struct string_list unreadable_directories;

static const char *unescape_field(struct request *request, const char *text)
{
	return text && *text ? string_list_add_owned(&request->strings, text_unescape(text)) : nullptr;
}

static int read_scanned_operands(struct request *request, struct error *error)
{
	[[gnu::cleanup(run_set_free)]] struct run_set study = { .accepts_scans = true };
	int result = run_set_read(&study, "-", error);

	for (size_t i = 0; result == 0 && i < study.runs.count; i++) {
		const struct run *run = &study.runs.items[i];
		const char *name = unescape_field(request, run->trace), *path = unescape_field(request, run->path);

		if (name && path)
			VECTOR_PUSH(&request->operands, (struct operand){ name, request_resolve_path(request, path),
			                                                  unescape_field(request, run->label), true });
		else
			result = FAIL(error,
			              "standard input: run %zu names no file, and make can only read files; give "
			              "prv-scan the names of the traces",
			              i + 1);
	}
	return result;
}

/* Among other operands, a YAML file may as well be the settings of the user's program. */
static bool is_config_file(const char *name, bool is_alone)
{
	const char *extension = strrchr(name, '.');
	struct error unused;
	struct yaml_tree file;

	if (!extension || (strcasecmp(extension, ".yaml") != 0 && strcasecmp(extension, ".yml") != 0))
		return false;
	if (is_alone || yaml_tree_load(&file, name, &unused) < 0)
		return is_alone;
	const bool names_inputs = yaml_tree_get(&file, "inputs") || yaml_tree_get(&file, "series");

	yaml_tree_free(&file);
	return names_inputs;
}

static int refuse_special(const char *name, struct error *error)
{
	return FAIL(error, "%s: is a pipe or a device, and make can only read files; use prv-rawdata", name);
}

static int add_typed_operand(struct request *request, const char *name, bool is_alone, struct error *error)
{
	if (!*name)
		return FAIL(error, "an operand is empty");
	if (strcmp(name, "-") == 0)
		return read_scanned_operands(request, error);
	if (path_is_special(name))
		return refuse_special(name, error);
	if (is_config_file(name, is_alone)) {
		request->study = request_resolve_path(request, name);
		return is_alone ? 0
		                : FAIL(error, "%s: a study file must be the only operand; name the inputs in it", name);
	}
	if (stage_is_companion(request->stages, name))
		return 0;
	const char *path =
		strpbrk(name, "*?[{") && access(name, F_OK) < 0 ? nullptr : request_resolve_path(request, name);

	VECTOR_PUSH(&request->operands,
	            (struct operand){ string_list_add_owned(&request->strings, text_copy(name)), path });
	return 0;
}

/* A missing or unreadable file may be any kind, so it stays, to fail with that cause. A dangling link does not. */
static bool may_be_input(const struct request *request, const char *path)
{
	struct stat status;

	return lstat(path, &status) < 0 || (access(path, R_OK) < 0 && access(path, F_OK) == 0) ||
	       stage_find_reader(request->stages, path, &request->options);
}

static bool is_study_directory(const char *path)
{
	AUTO_FREE char *state = text_format("%s/" JOB_STATE_DIRECTORY, path);

	return access(state, F_OK) == 0;
}

/* Whether the file is one that a study made or that an option names. It may look like an input, but is none. */
static bool is_auxiliary_file(const struct stage *stages, const struct options *options, const char *path)
{
	if (stages->is_input(path))
		return false;
	for (size_t i = 0; i < options->given.count; i++)
		if (stage_option_is_path(options->given.items[i].spec) &&
		    path_is_same_file(options->given.items[i].text, path))
			return true;
	return outputs_is_study_result(stages, path);
}

static void filter_operands(struct request *request, struct string_list *unknown_names)
{
	VECTOR(struct operand) filtered = {};

	for (size_t i = 0; i < request->operands.count; i++) {
		struct operand operand = request->operands.items[i];

		if (operand.path && is_auxiliary_file(request->stages, &request->options, operand.path))
			continue;
		/* The merged rawdata of another directory is an input. */
		if (operand.path && strcmp(path_get_basename(operand.path), STAGE_MERGED_NAME) == 0 &&
		    path_is_same_file(operand.path, STAGE_MERGED_NAME) && is_study_directory("."))
			continue;
		operand.is_unknown = operand.path && !operand.is_scanned && !may_be_input(request, operand.path);
		if (operand.is_unknown && is_study_directory(operand.path))
			continue;
		if (operand.is_unknown)
			string_list_add_owned(unknown_names, text_copy(operand.name));
		VECTOR_PUSH(&filtered, operand);
	}
	if (filtered.count > unknown_names->count) {
		memcpy(request->operands.items, filtered.items, filtered.count * sizeof *filtered.items);
		request->operands.count = filtered.count;
	} else {
		string_list_free(unknown_names);
	}
	free(filtered.items);
}

int inputs_add_operands(struct request *request, const struct string_list *operands, struct string_list *unknown_names,
                        struct error *error)
{
	for (size_t i = 0; i < operands->count; i++)
		if (add_typed_operand(request, operands->items[i], operands->count == 1, error) < 0)
			return -1;
	filter_operands(request, unknown_names);
	return 0;
}

static void add_rule(struct matcher *matcher, const char *directory, struct label_rule rule)
{
	AUTO_FREE char *path = path_resolve(directory, rule.pattern);
	const char *names[] = { rule.pattern, path };

	for (size_t i = 0; i < COUNT_OF(names); i++)
		if (string_table_add(&matcher->names, string_view_from(names[i])) == matcher->texts.count)
			VECTOR_PUSH(&matcher->texts, rule.label);
	rule.pattern += text_starts_with(rule.pattern, "./") ? 2 : 0;
	if (strpbrk(rule.pattern, WILDCARDS))
		VECTOR_PUSH(&matcher->wildcards, rule);
}

static const char *match_name(const struct matcher *matcher, struct string_view name)
{
	const uint32_t index = string_table_find(&matcher->names, name);

	return index == MAP_ABSENT ? nullptr : matcher->texts.items[index];
}

static const char *match_input(const struct matcher *matcher, const struct input *input)
{
	const char *names[] = { input->name + (text_starts_with(input->name, "./") ? 2 : 0), input->path,
		                path_get_basename(input->path), input->stem };
	const char *text = nullptr;

	for (size_t i = 0; i < COUNT_OF(names); i++)
		if ((text = match_name(matcher, string_view_from(names[i]))))
			return text;
	for (size_t rule = 0; rule < matcher->wildcards.count; rule++)
		for (size_t i = 0; i < COUNT_OF(names); i++)
			if (fnmatch(matcher->wildcards.items[rule].pattern, names[i], FNM_LEADING_DIR) == 0)
				return matcher->wildcards.items[rule].label;
	for (size_t length = strlen(input->path); !text && length-- > 0;)
		if (input->path[length] == '/')
			text = match_name(matcher, (struct string_view){ input->path, length });
	return text;
}

static char *get_stem(const struct stage *reader, const char *path)
{
	const char *base = path_get_basename(path), *dot = strrchr(base, '.');

	if (reader->get_stem)
		return reader->get_stem(base);
	return dot && dot > base ? text_format("%.*s", (int)(dot - base), base) : text_copy(base);
}

static void add_input(struct input_collector *collector, struct operand operand, const struct stage *reader,
                      const char *skipped)
{
	struct input input = { collector->series,      reader ? reader : collector->stages,
		               operand.name,           operand.path,
		               .label = operand.label, .skipped = skipped };
	struct error reason;

	input.stem = string_list_add_owned(collector->strings, get_stem(input.reader, input.path));
	if (string_table_find(&collector->paths, string_view_from(input.path)) != MAP_ABSENT ||
	    match_input(&collector->excluded, &input))
		return;
	string_table_add(&collector->paths, string_view_from(input.path));
	input.relative_path = string_list_add_owned(collector->strings, escape_make_relative(input.path));
	const char *label = match_input(&collector->labels, &input);

	if (label && *label)
		input.label = label;
	if (input.reader->runtime) {
		const char *runtime = match_input(&collector->runtimes, &input);

		input.runtime = runtime ? runtime : collector->default_runtime;
		collector->default_runtime_use_count += !runtime && input.runtime;
	}
	if (batch_is_too_large(&collector->series->options, input.path, &reason))
		input.skipped = string_list_add_owned(collector->strings, text_copy(reason.text));
	VECTOR_PUSH(collector->inputs, input);
}

/* Resolves each directory once for a sequence of its files. */
static struct operand make_operand(struct input_collector *collector, const char *name)
{
	struct string_list *strings = collector->strings;
	const char *base_name = path_get_basename(name), *last_name = collector->last_directory_name;
	const size_t length = (size_t)(base_name - name);

	if (*base_name && last_name && strlen(last_name) == length && text_starts_with(name, last_name))
		return (struct operand){ string_list_add(strings, "%s", name),
			                 string_list_add(strings, "%s%s", collector->last_directory_path, base_name) };
	const char *path = string_list_add_owned(strings, path_resolve(collector->config->directory, name));

	if (*base_name) {
		collector->last_directory_name = string_list_add(strings, "%.*s", (int)length, name);
		collector->last_directory_path =
			string_list_add(strings, "%.*s", (int)(path_get_basename(path) - path), path);
	}
	return (struct operand){ string_list_add(strings, "%s", name), path };
}

/* Whether `stage` is the reader with which the job `job_name` wrote a result that still exists. */
static bool has_finished_result(const struct input_collector *collector, const struct stage *stage,
                                const char *job_name)
{
	const struct job_record *record = manifest_find_record(collector->manifest, job_name);

	return stage_is_reader(stage) && record->state == JOB_DONE && record->outputs.count &&
	       text_starts_with(record->signature.program, stage->command) &&
	       access(record->outputs.items[0], F_OK) == 0;
}

/* Adds the operand if the series has a result for it, with the reader of that result. Returns whether it does. */
static bool add_member(struct input_collector *collector, struct operand operand)
{
	const struct series_member *member = membership_find_member(&collector->membership, operand.name);
	const struct stage *reader = nullptr;

	/* A member from merged rawdata has no job name, so try the one that each reader would give it. */
	for (const struct stage *stage = collector->stages; member && stage->name && !reader; stage++) {
		AUTO_FREE char *stem = get_stem(stage, operand.path), *job_name = escape_make_file_name(stem);

		if (has_finished_result(collector, stage, *member->job_name ? member->job_name : job_name))
			reader = stage;
	}
	if (!reader)
		return false;
	/* Through a symbolic link that now dangles, the name no longer resolves to the path that was read. */
	if (*member->path && access(operand.path, F_OK) < 0 && access(member->path, F_OK) < 0)
		operand.path = string_list_add(collector->strings, "%s", member->path);
	add_input(collector, operand, reader, nullptr);
	return true;
}

static void add_named_operand(struct input_collector *collector, struct operand operand)
{
	if (stage_is_companion(collector->stages, operand.path))
		return;
	const struct stage *reader = stage_find_reader(collector->stages, operand.path, &collector->series->options);

	if ((reader && access(operand.path, R_OK) == 0) || !add_member(collector, operand))
		add_input(collector, operand, reader, nullptr);
}

/* Whether a match that is no input is a file or directory of this study or of another. */
static bool is_study_file(const struct input_collector *collector, const char *path)
{
	static const char *const own_paths[] = { MAKEFILE_NAME, JOB_LOG_DIRECTORY, "rawdata", "roofline", ".." };
	const struct study_config *config = collector->config;

	for (size_t i = 0; i < COUNT_OF(own_paths); i++)
		if (path_is_same_file(path, own_paths[i]))
			return true;
	return (config->request->study && path_is_same_file(path, config->request->study)) || is_study_directory(path);
}

/* A bare "*" matches anything, so what no reader recognises is only listed. A match of any other pattern was meant as
 * an input, and the table names it. */
static void add_unknown(struct input_collector *collector, struct operand operand, const char *pattern)
{
	const struct input input = { .name = operand.name,
		                     .path = operand.path,
		                     .stem = path_get_basename(operand.path) };

	if (strcmp(path_get_basename(pattern), "*") != 0 && strcmp(pattern, "*/") != 0 &&
	    !text_ends_with(pattern, "/*/"))
		add_input(collector, operand, nullptr, "is no known kind of input, so it is skipped");
	else if (!match_input(&collector->excluded, &input))
		string_list_add(&collector->inputs->unknown_names, "%s", operand.name);
}

/* A pattern does not take what a study has made itself. Returns whether `name` is an input to read. */
static bool add_match(struct input_collector *collector, const char *name, const char *pattern)
{
	const struct operand operand = make_operand(collector, name);
	struct stat status;

	if (lstat(operand.path, &status) < 0)
		return add_member(collector, operand);
	if (stage_is_companion(collector->stages, name) || strcmp(path_get_basename(name), STAGE_MERGED_NAME) == 0 ||
	    (!S_ISREG(status.st_mode) && path_is_special(operand.path)) ||
	    is_auxiliary_file(collector->stages, &collector->series->options, operand.path))
		return false;
	const struct stage *reader = stage_find_reader(collector->stages, operand.path, &collector->series->options);

	if ((!reader || access(operand.path, R_OK) < 0) && add_member(collector, operand))
		return true;
	if (reader) {
		add_input(collector, operand, reader, nullptr);
		return true;
	}
	if (!is_study_file(collector, operand.path))
		add_unknown(collector, operand, pattern);
	return false;
}

/* A new string: the pattern of glob() for fnmatch() with FNM_EXTMATCH, which has no braces and no tilde. */
static char *convert_pattern(const char *pattern)
{
	AUTO_FREE char *expanded = config_expand_tilde(pattern);
	char *converted = memory_alloc(strlen(expanded) + 1, 2);
	char *out = converted;
	size_t depth = 0;

	for (const char *cursor = expanded; *cursor; cursor++) {
		if (*cursor == '{' && strchr(cursor, '}')) {
			out = stpcpy(out, "@(");
			depth++;
		} else if (depth && strchr(",}", *cursor)) {
			*out++ = *cursor == ',' ? '|' : ')';
			depth -= *cursor == '}';
		} else {
			if (strchr("(|)", *cursor))
				*out++ = '\\';
			else if (*cursor == '\\' && cursor[1])
				*out++ = *cursor++;
			*out++ = *cursor;
		}
	}
	return converted;
}

static bool is_missing(struct input_collector *collector, const char *name)
{
	struct stat status;

	return lstat(make_operand(collector, name).path, &status) < 0;
}

/* Adds the members of the series that `pattern` would match if their files existed. A trace that was compressed or
 * decompressed, and still matches, is not missing. */
static void add_missing_names(struct input_collector *collector, const char *pattern, struct string_list *names)
{
	const int flags = FNM_EXTMATCH | FNM_PATHNAME | FNM_PERIOD;
	AUTO_FREE char *converted = convert_pattern(pattern);
	[[gnu::cleanup(string_table_free)]] struct string_table found_names = {};

	for (size_t i = 0; i < names->count; i++)
		string_table_add(&found_names, string_view_from(names->items[i]));
	for (size_t i = 0; i < collector->membership.names.strings.count; i++) {
		const char *name = collector->membership.names.strings.items[i];

		if (string_table_find(&found_names, string_view_from(name)) != MAP_ABSENT ||
		    fnmatch(converted, name, flags) != 0 || !is_missing(collector, name))
			continue;
		bool is_renamed = false;

		for (size_t variant = 0; variant < COMPRESSION_VARIANT_COUNT && !is_renamed; variant++) {
			AUTO_FREE char *renamed = compression_format_variant(name, variant);

			is_renamed = fnmatch(converted, renamed, flags) == 0 && !is_missing(collector, renamed);
		}
		if (!is_renamed)
			string_list_add(names, "%s", name);
	}
}

static int record_unreadable_directory(const char *directory, int cause)
{
	if (cause != ENOENT && cause != ENOTDIR)
		string_list_add_owned(&unreadable_directories, text_copy(directory));
	return 0;
}

static void add_pattern(struct input_collector *collector, const char *pattern)
{
	const char *directory = collector->config->directory;
	const bool is_relative = !strchr("/~", *pattern);
	AUTO_FREE char *escaped = escape_glob_pattern(directory);
	AUTO_FREE char *anchored = is_relative ? text_format("%s/%s", escaped, pattern) : text_copy(pattern);
	[[gnu::cleanup(string_list_free)]] struct string_list names = {};
	[[gnu::cleanup(globfree)]] glob_t found = {};
	bool has_match = false;

	if (glob(anchored, GLOB_NOSORT | GLOB_BRACE | GLOB_TILDE, record_unreadable_directory, &found) == 0) {
		for (size_t i = 0; i < found.gl_pathc; i++) {
			const char *name = found.gl_pathv[i] + (is_relative ? strlen(directory) : 0);

			string_list_add_owned(&names, text_copy(name + (is_relative ? strspn(name, "/") : 0)));
		}
	}
	add_missing_names(collector, pattern, &names);
	string_list_sort(&names, 0);
	for (size_t i = 0; i < names.count; i++)
		has_match |= add_match(collector, names.items[i], pattern);
	if (!has_match && !unreadable_directories.count)
		add_input(collector, make_operand(collector, pattern), nullptr, "matches no input");
	/* As inputs these directories fail with the cause, so that their traces do not leave the table silently. */
	for (size_t i = 0; i < unreadable_directories.count; i++)
		add_named_operand(collector, make_operand(collector, unreadable_directories.items[i]));
	string_list_free(&unreadable_directories);
}

/* How many patterns the braces make of what is left of a group. */
static double count_alternatives(const char **cursor, bool is_in_braces)
{
	double sum = 0, product = 1;

	for (char byte; (byte = **cursor);) {
		*cursor += byte == '\\' && (*cursor)[1] ? 2 : 1;
		if (byte == '{')
			product *= count_alternatives(cursor, true);
		if (is_in_braces && byte == '}')
			break;
		if (is_in_braces && byte == ',') {
			sum += product;
			product = 1;
		}
	}
	return sum + product;
}

static int add_operand(struct input_collector *collector, struct operand operand, struct error *error)
{
	const struct operand literal = operand.path ? operand : make_operand(collector, operand.name);
	const bool may_be_pattern = !operand.path && (strpbrk(operand.name, WILDCARDS "{") || *operand.name == '~');
	const char *pattern = operand.name;
	struct stat status;

	if (path_is_special(literal.path))
		return refuse_special(operand.name, error);
	if (operand.is_unknown)
		add_member(collector, operand);
	else if (!may_be_pattern || lstat(literal.path, &status) == 0)
		add_named_operand(collector, literal);
	else if (strlen(pattern) > PATH_MAX || count_alternatives(&pattern, false) > ALTERNATIVE_LIMIT)
		return FAIL(error, "%.60s: a pattern may have %d bytes, and braces that give %d names; use * instead",
		            operand.name, PATH_MAX, ALTERNATIVE_LIMIT);
	else
		add_pattern(collector, operand.name);
	return collector->inputs->count > INPUT_LIMIT
	               ? FAIL(error, "there are more than %d inputs; split the study", INPUT_LIMIT)
	               : 0;
}

/* Where the names in the value start: at the study file, unless it was typed on the command line. */
static const char *get_base_directory(const struct study_config *config, const struct option_value *given)
{
	const struct options *typed = &config->request->options;

	for (size_t i = 0; config->request->study && i < typed->given.count; i++)
		if (typed->given.items[i].text == given->text)
			return config->request->directory;
	return config->directory;
}

static void add_option(struct input_collector *collector, const struct option_value *given)
{
	const char *directory = get_base_directory(collector->config, given), *sign = strrchr(given->text, '=');

	if (given->spec == &plan_options[PLAN_EXCLUDE]) {
		add_rule(&collector->excluded, directory, (struct label_rule){ given->text, "" });
	} else if (given->spec == &plan_options[PLAN_RUNTIME] && sign) {
		const char *pattern =
			string_list_add(collector->strings, "%.*s", (int)(sign - given->text), given->text);

		add_rule(&collector->runtimes, directory, (struct label_rule){ pattern, sign + 1 });
	} else if (given->spec == &plan_options[PLAN_RUNTIME]) {
		collector->default_runtime = given->text;
	}
}

static void free_matcher(struct matcher *matcher)
{
	string_table_free(&matcher->names);
	free(matcher->texts.items);
	free(matcher->wildcards.items);
}

int inputs_collect(struct inputs *inputs, const struct study_config *config, const struct series *series,
                   struct manifest *manifest, struct error *error)
{
	struct input_collector collector = {
		inputs, config, series, config->request->stages, &inputs->strings, manifest
	};
	AUTO_FREE char *merge_name = text_format(JOB_STAGE_DIRECTORY "/%s" STAGE_MERGE, series->directory);
	int result = 0;

	membership_load(&collector.membership, series, manifest_find_record(manifest, merge_name));
	for (size_t i = 0; i < series->options.given.count; i++)
		add_option(&collector, &series->options.given.items[i]);
	for (size_t i = 0; i < series->labels.count; i++)
		add_rule(&collector.labels, config->directory, series->labels.items[i]);
	for (size_t i = 0; i < series->operands.count && result == 0; i++)
		result = add_operand(&collector, series->operands.items[i], error);
	if (result == 0 && collector.default_runtime_use_count > 1)
		result = FAIL(error,
		              "--runtime %s is that of one run, and there are %zu; give each its own, as INPUT=TIME",
		              collector.default_runtime, collector.default_runtime_use_count);
	if (result < 0 && config->request->study)
		error_add_prefix(error, "%s: ", config->request->study);
	string_table_free(&collector.paths);
	membership_free(&collector.membership);
	free_matcher(&collector.excluded);
	free_matcher(&collector.labels);
	free_matcher(&collector.runtimes);
	return result;
}

void inputs_add_arguments(const struct input *input, const struct stage *stage, struct string_list *arguments)
{
	stage_add_arguments(stage, &input->series->options, arguments);
	if (stage->runtime && input->runtime)
		string_list_add(arguments, "%s=%s", stage->runtime->name, input->runtime);
}
