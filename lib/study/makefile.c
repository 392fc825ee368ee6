#include "study/makefile.h"

#include "base/embedded.h"
#include "base/text.h"
#include "io/files.h"
#include "io/path.h"
#include "io/process.h"
#include "io/stream.h"
#include "job/batch.h"
#include "job/checksum.h"
#include "job/escape.h"

#include <errno.h>

#define HEADER "# Written by pop-plan; do not edit. Checksum: "
#define COMMAND_MARKER "@POP_PLAN@"
#define RULES_MARKER "@RULES@\n"
#define PLAIN_ASCII "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789/._+,@-"

constexpr size_t HEADER_LENGTH = sizeof HEADER - 1 + CHECKSUM_DIGIT_COUNT + 1;

/* Writes shell text so that make expands it to itself. In a variable, '#' must be hidden too; the empty quotes keep a
 * backslash of the text away from the one that hides it. Frees `text`. */
static void write_shell_text(char *text, bool is_variable, FILE *out)
{
	for (const char *cursor = text; *cursor; cursor++)
		fputs(*cursor == '$'                  ? "$$"
		      : *cursor == '#' && is_variable ? "''\\#"
		                                      : (const char[]){ *cursor, '\0' },
		      out);
	free(text);
}

char *makefile_format_runner_flags(const struct plan *plan)
{
	const struct option_value *settle = options_find(&plan->config->options, &plan_options[PLAN_SETTLE]);
	const char *gnuplot = plan->config->request->gnuplot;
	AUTO_FREE char *encoded_gnuplot = gnuplot ? escape_encode_percent(gnuplot) : nullptr;
	char *flags = text_copy("--step=run");
	uint32_t job_count;
	struct error ignored;

	if (batch_parse_job_count(&plan->config->options, &job_count, &ignored) == 0 && job_count)
		text_append(&flags, " --jobs=%u", job_count);
	if (settle)
		text_append(&flags, " --settle=%lldns", (long long)settle->integer);
	if (gnuplot)
		text_append(&flags, " --gnuplot=%s", encoded_gnuplot);
	return flags;
}

/* make must parse the path as it is, and not take it for a goal or a special target. It must also find the file, and
 * warns about a time in the future. The list of stale targets covers the files that are omitted. */
static bool is_valid_prerequisite(const struct file_stamp *file, int64_t now_ns)
{
	const char *path = file->path, *rest = path;

	while (*(rest += strspn(rest, PLAIN_ASCII " ")) & 0x80)
		rest++;
	return !*rest && file->size >= 0 && file->modified_ns <= now_ns && !text_ends_with(path, " ") &&
	       !text_starts_with(path_get_basename(path), "redo-") &&
	       (strchr(path, '/') || (*path != '.' && strchr(path, '.')));
}

static void write_input_files(struct rule *rule, FILE *out)
{
	const struct job_signature *signature = plan_get_signature(rule);
	const int64_t now_ns = job_get_time_ns();

	for (size_t i = 0; i < signature->files.count; i++) {
		if (!is_valid_prerequisite(&signature->files.items[i], now_ns))
			continue;
		fputc(' ', out);
		for (const char *cursor = signature->files.items[i].path; *cursor; fputc(*cursor++, out))
			if (*cursor == ' ')
				fputc('\\', out);
	}
}

static void write_rule(struct plan *plan, struct rule *rule, struct string_table *directories, FILE *out)
{
	const struct job *job = &rule->job;
	const size_t directory_length = (size_t)(path_get_basename(job->target) - job->target);

	fprintf(out, "%s:", job->target);
	for (size_t i = 0; i < rule->sources.count; i++) {
		const struct rule *source = &plan->rules.items[rule->sources.items[i]];

		if (!plan_is_skipped(source))
			fprintf(out, "%s%s", rule->sources.count > 1 ? " \\\n\t\t" : " ", source->job.target);
	}
	if (!job->stage->needs) {
		write_input_files(rule, out);
		fprintf(out, " | %.*s", (int)directory_length, job->target);
		string_table_add(directories, (struct string_view){ job->target, directory_length });
	}
	fputs(rule->input ? "\n\t$(LAUNCH) " : "\n\t", out);
	if (job->stage->command)
		write_shell_text(runner_format_recipe(job), false, out);
	else
		fprintf(out, "$(STEP) --step=merge --target=%s", job->target);
	fputs("\n\n", out);
}

static void write_rules(struct plan *plan, const char *command, FILE *out)
{
	[[gnu::cleanup(string_table_free)]] struct string_table directories = {};
	AUTO_FREE char *flags = makefile_format_runner_flags(plan);

	for (struct rule *rule = plan->rules.items; rule < plan->rules.items + plan->rules.count; rule++)
		if (plan_is_skipped(rule))
			fprintf(out, "# %s is skipped; make status gives the cause.\n\n", rule->job.name);
		else
			write_rule(plan, rule, &directories, out);
	fputs("RESULTS :=\n", out);
	for (size_t i = 0; i < plan->rules.count; i++)
		if (!plan->rules.items[i].input)
			fprintf(out, "RESULTS += %s\n", plan->rules.items[i].job.target);
	fputs("\nJOB_TARGETS :=", out);
	for (size_t i = 0; i < plan->rules.count; i++)
		if (!plan_is_skipped(&plan->rules.items[i]))
			fprintf(out, " \\\n\t%s", plan->rules.items[i].job.target);
	fputs("\nDIRECTORIES :=", out);
	for (size_t i = 0; i < directories.strings.count; i++)
		fprintf(out, " %s", directories.strings.items[i]);
	/* SHELL cannot be quoted, so an unusual path costs each job one more exec. */
	if (!command[strspn(command, PLAIN_ASCII)])
		fprintf(out, "\nRUNNER = $(POP_PLAN)\nRUNNER_FLAGS = %s\n", flags);
	else
		fprintf(out, "\nRUNNER = /bin/sh\nRUNNER_FLAGS = -c 'exec \"$$0\" \"$$@\"' $(POP_PLAN) %s\n", flags);
}

static char *render_body(struct plan *plan, const char *command)
{
	const char *template = embedded_find("make/rules.mk")->bytes;
	const char *command_marker = strstr(template, COMMAND_MARKER), *rules_marker = strstr(template, RULES_MARKER);
	const char *middle = command_marker + strlen(COMMAND_MARKER);
	char *body = nullptr;
	size_t size;
	FILE *out = memory_require(open_memstream(&body, &size));

	fwrite(template, 1, (size_t)(command_marker - template), out);
	write_shell_text(escape_quote_shell(command), true, out);
	fwrite(middle, 1, (size_t)(rules_marker - middle), out);
	write_rules(plan, command, out);
	fprintf(out, "%s#", rules_marker + strlen(RULES_MARKER));
	request_write(plan->config->request, out);
	return memory_require(fclose(out) == 0 ? body : nullptr);
}

static char *add_checksum_header(const char *body)
{
	AUTO_FREE char *checksum = checksum_format_text(body);

	return text_format(HEADER "%s\n%s", checksum, body);
}

char *makefile_render(struct plan *plan, struct error *error)
{
	AUTO_FREE char *command = process_find_sibling("pop-plan");

	if (strchr(command, '\n')) {
		error_format(error, "%s: make cannot run a command with a line break in its path; move it", command);
		return nullptr;
	}
	AUTO_FREE char *body = render_body(plan, command);

	return add_checksum_header(body);
}

int makefile_save(const char *path, const char *text, struct error *error)
{
	size_t size = 0;
	AUTO_FREE char *found = stream_load(path, 1024 * MIB, &size, nullptr);

	if (!found && errno != ENOENT)
		return FAIL(error, "%s: cannot read: %s", path, strerror(errno));
	if (found && strncmp(found, text, HEADER_LENGTH) == 0)
		return 0;
	if (found && size && (!text_starts_with(found, HEADER) || strlen(found) < HEADER_LENGTH))
		return FAIL(error, "%s: was not written by pop-plan, so it is left alone; choose another directory",
		            path);
	AUTO_FREE char *unedited = found && size ? add_checksum_header(found + HEADER_LENGTH) : nullptr;

	if (unedited && strcmp(unedited, found) != 0)
		return FAIL(error, "%s: has been edited, so it is left alone; move it away and plan again", path);
	return files_write(path, text, strlen(text), error) < 0 ? -1 : 1;
}
