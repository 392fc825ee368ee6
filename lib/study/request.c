#include "study/request.h"

#include "base/text.h"
#include "io/path.h"
#include "io/process.h"
#include "job/escape.h"

#include <errno.h>
#include <glob.h>
#include <string.h>
#include <unistd.h>

#define LINE_START "\n#: "

constexpr size_t MAX_WORD_COUNT = 4; /* in a line */

static const char *own_string(struct request *request, char *text)
{
	return string_list_add_owned(&request->strings, text);
}

const char *request_resolve_path(struct request *request, const char *name)
{
	return own_string(request, path_resolve(request->directory, name));
}

static const char *get_environment_variable(const char *variable, const char *fallback)
{
	const char *value = getenv(variable);

	return value && *value ? value : fallback;
}

static const char *find_program(struct request *request, const char *name)
{
	char *path = strchr(name, '/') ? path_resolve(request->directory, name) : process_find(name);

	return path ? own_string(request, path) : nullptr;
}

int request_start(struct request *request, const struct stage *stages, const struct options *options,
                  struct error *error)
{
	char *directory = getcwd(nullptr, 0);

	*request = (struct request){ .stages = stages, .results = "" };
	if (!directory)
		return FAIL(error, "cannot find the current directory: %s", strerror(errno));
	request->directory = own_string(request, directory);
	const char *slurm_conf = get_environment_variable("SLURM_CONF", nullptr);
	AUTO_FREE const struct option_spec **specs = stage_list_options(stages);

	request->slurm_conf = slurm_conf ? request_resolve_path(request, slurm_conf) : nullptr;
	request->gnuplot = find_program(request, get_environment_variable("GNUPLOT", "gnuplot"));
	request->sbatch = find_program(request, "sbatch");
	for (size_t i = 0; i < options->given.count; i++) {
		struct option_value value = options->given.items[i];

		value.text = stage_option_is_path(value.spec) ? request_resolve_path(request, value.text) : value.text;
		for (const struct option_spec **spec = specs; *spec; spec++)
			if (*spec == value.spec)
				VECTOR_PUSH(&request->options.given, value);
	}
	return stage_check_options(stages, &request->options, error);
}

/* `words` has at most MAX_WORD_COUNT - 1 items before its nullptr. Writes nothing if it has none. */
static void write_line(const char *key, const char *const *words, FILE *out)
{
	if (*words)
		fprintf(out, LINE_START "%s", key);
	for (; *words; words++) {
		AUTO_FREE char *encoded = escape_encode_percent(*words);

		fprintf(out, " %s", encoded);
	}
}

void request_write(const struct request *request, FILE *out)
{
	write_line("directory", STRING_ARRAY(request->directory), out);
	write_line("results", STRING_ARRAY(*request->results ? request->results : nullptr), out);
	write_line("makefile-directory", STRING_ARRAY(request->makefile_directory), out);
	write_line("slurm-conf", STRING_ARRAY(request->slurm_conf), out);
	write_line("sbatch", STRING_ARRAY(request->sbatch), out);
	write_line("gnuplot", STRING_ARRAY(request->gnuplot), out);
	for (size_t i = 0; i < request->options.given.count; i++) {
		AUTO_FREE char *argument = stage_format_argument(&request->options.given.items[i]);

		write_line("option", STRING_ARRAY(argument), out);
	}
	write_line("study", STRING_ARRAY(request->study), out);
	for (size_t i = 0; i < request->operands.count; i++) {
		const struct operand *operand = &request->operands.items[i];

		write_line(operand->is_unknown ? "unknown" : "input",
		           STRING_ARRAY(operand->name, operand->path, operand->label), out);
	}
	fputc('\n', out);
}

static int read_line(struct request *request, const char *const *words, const struct option_spec *const *specs,
                     struct error *error)
{
	const char *key = words[1] ? words[0] : "";

	/* By position, since release 0.1.0 has another key for it. */
	if (*key && !request->directory)
		request->directory = words[1];
	else if (strcmp(key, "input") == 0)
		VECTOR_PUSH(&request->operands, (struct operand){ words[1], words[2], words[3] });
	else if (strcmp(key, "unknown") == 0 && words[2])
		VECTOR_PUSH(&request->operands, (struct operand){ words[1], words[2], .is_unknown = true });
	else if (strcmp(key, "option") == 0)
		return options_parse(&request->options, specs, (char *const[]){ (char *)words[1], nullptr }, error);
	else if (strcmp(key, "gnuplot") == 0)
		request->gnuplot = words[1];
	else if (strcmp(key, "sbatch") == 0)
		request->sbatch = words[1];
	else if (strcmp(key, "results") == 0)
		request->results = words[1];
	else if (strcmp(key, "makefile-directory") == 0)
		request->makefile_directory = words[1];
	else if (strcmp(key, "slurm-conf") == 0)
		request->slurm_conf = words[1];
	else if (strcmp(key, "study") == 0)
		request->study = words[1];
	else
		return FAIL(error, "a line that starts with '#:' is damaged");
	return 0;
}

int request_read(struct request *request, const struct stage *stages, const char *makefile, struct error *error)
{
	AUTO_FREE const struct option_spec **specs = stage_list_options(stages);
	AUTO_FREE char *copy = text_copy(makefile);
	char *lines;
	int result = 0;

	*request = (struct request){ .stages = stages, .results = "" };
	for (char *line = strtok_r(copy, "\n", &lines); line && result == 0; line = strtok_r(nullptr, "\n", &lines)) {
		const char *words[MAX_WORD_COUNT] = {};

		if (!text_starts_with(line, &LINE_START[1]))
			continue;
		line += strlen(&LINE_START[1]);
		for (size_t i = 0; i < MAX_WORD_COUNT && line; i++)
			words[i] = own_string(request, escape_decode_percent(strsep(&line, " ")));
		result = read_line(request, words, specs, error);
	}
	return result == 0 && !request->directory ? FAIL(error, "its lines that start with '#:' are gone") : result;
}

/* The level of a path is the number of ".." components in its relative path from the Makefile. */
struct relocation {
	struct request *request;
	const char *old_directory, *new_directory; /* of the Makefile, with a final slash */
	int project_level;                         /* that of the project's root; -1 if no file of it was found */
};

/* An operand as a literal path, and a pattern below it or "". */
struct split_operand {
	const char *literal_name, *path, *pattern;
};

/* Returns the original path if the new directory has too few ancestors. Adds the level of `path` to `*level`. */
static const char *relocate_path(const struct relocation *relocation, const char *path, int *level)
{
	const char *old = relocation->old_directory, *new = relocation->new_directory;
	AUTO_FREE char *terminated = text_format("%s/", path);
	size_t shared_length = 0, new_length = strlen(new);

	for (size_t i = 0; old[i] && old[i] == terminated[i]; i++)
		shared_length = old[i] == '/' ? i + 1 : shared_length;
	for (const char *slash = old + shared_length; (slash = strchr(slash, '/')); slash++, ++*level) {
		const char *parent_end = new_length ? memrchr(new, '/', new_length - 1) : nullptr;

		new_length = parent_end ? (size_t)(parent_end - new) + 1 : 0;
	}
	AUTO_FREE char *moved = text_format("%.*s%s", (int)new_length, new, terminated + shared_length);

	return new_length ? own_string(relocation->request, path_resolve("/", moved)) : path;
}

static const char *get_new_path(const struct relocation *relocation, const char *path)
{
	int level = 0;
	const char *new_path = relocate_path(relocation, path, &level);

	return level <= relocation->project_level ? new_path : path;
}

/* Extends the project to `path` if that, or `pattern` below it, exists at its new location. */
static void extend_project(struct relocation *relocation, const char *path, const char *pattern)
{
	int level = 0;
	const char *new_path = relocate_path(relocation, path, &level);
	AUTO_FREE char *anchored = escape_glob_pattern(new_path);
	[[gnu::cleanup(globfree)]] glob_t matches = {};

	text_append(&anchored, "%s%s", *pattern ? "/" : "", pattern);
	if (level > relocation->project_level && strcmp(new_path, path) != 0 &&
	    glob(anchored, GLOB_NOSORT | GLOB_BRACE, nullptr, &matches) == 0)
		relocation->project_level = level;
}

static struct split_operand split_operand(struct request *request, const struct operand *operand)
{
	if (operand->path)
		return (struct split_operand){ operand->name, operand->path, "" };
	const char *name = operand->name, *slash = memrchr(name, '/', strcspn(name, "*?[{\\"));
	const char *directory = slash ? string_list_add(&request->strings, "%.*s/", (int)(slash - name), name) : "";

	return (struct split_operand){ directory, request_resolve_path(request, directory), slash ? slash + 1 : name };
}

static void find_project(struct relocation *relocation)
{
	struct request *request = relocation->request;

	if (request->study)
		extend_project(relocation, request->study, "");
	for (size_t i = 0; i < request->operands.count; i++) {
		const struct operand *operand = &request->operands.items[i];
		const struct split_operand split = split_operand(request, operand);
		AUTO_FREE char *escaped = escape_glob_pattern(operand->name);

		extend_project(relocation, split.path, split.pattern);
		if (*operand->name != '/')
			extend_project(relocation, request->directory, operand->path ? escaped : operand->name);
	}
	for (size_t i = 0; i < request->options.given.count && relocation->project_level >= 0; i++)
		if (stage_option_is_path(request->options.given.items[i].spec))
			extend_project(relocation, request->options.given.items[i].text, "");
}

/* The name stays as it was typed if it leads to the new path from `new_working_directory`. */
static void relocate_operand(const struct relocation *relocation, struct operand *operand,
                             const char *new_working_directory)
{
	const struct split_operand split = split_operand(relocation->request, operand);
	const char *path = get_new_path(relocation, split.path);
	AUTO_FREE char *resolved = path_resolve(new_working_directory, split.literal_name);
	AUTO_FREE char *escaped = escape_glob_pattern(path);
	const bool is_name_valid = strcmp(resolved, path) == 0;

	if (operand->path && strcmp(operand->path, path) != 0) {
		operand->name = is_name_valid ? operand->name : path;
		operand->path = path;
	} else if (!operand->path && !is_name_valid && *operand->name != '~') {
		operand->name = string_list_add(&relocation->request->strings, "%s/%s", escaped, split.pattern);
	}
}

void request_relocate(struct request *request)
{
	AUTO_FREE char *directory = getcwd(nullptr, 0);

	if (!directory || !request->makefile_directory || path_is_same_file(request->makefile_directory, "."))
		return;
	struct relocation relocation = { request,
		                         string_list_add(&request->strings, "%s/", request->makefile_directory),
		                         string_list_add(&request->strings, "%s/", directory), -1 };
	AUTO_FREE char *old_parent = path_get_directory(request->makefile_directory);

	find_project(&relocation);
	request->is_relocation_deferred = relocation.project_level < 0 && access(old_parent, F_OK) < 0;
	const char *working_directory = get_new_path(&relocation, request->directory);

	for (size_t i = 0; i < request->operands.count; i++)
		relocate_operand(&relocation, &request->operands.items[i], working_directory);
	for (size_t i = 0; i < request->options.given.count; i++) {
		struct option_value *value = &request->options.given.items[i];

		if (stage_option_is_path(value->spec))
			value->text = get_new_path(&relocation, value->text);
	}
	request->study = request->study ? get_new_path(&relocation, request->study) : nullptr;
	request->directory = working_directory;
}

void request_restore_gnuplot(const char *path)
{
	if (path && access(path, X_OK) == 0)
		setenv("GNUPLOT", path, false);
}

void request_restore_environment(const struct request *request)
{
	request_restore_gnuplot(request->gnuplot);
	if (request->sbatch) {
		AUTO_FREE char *path =
			text_format("%.*s:%s", (int)(path_get_basename(request->sbatch) - request->sbatch),
		                    request->sbatch, get_environment_variable("PATH", "/usr/bin:/bin"));

		setenv("PATH", path, true);
	}
	if (request->slurm_conf)
		setenv("SLURM_CONF", request->slurm_conf, false);
}

void request_free(struct request *request)
{
	options_free(&request->options);
	free(request->operands.items);
	string_list_free(&request->strings);
	*request = (struct request){};
}
