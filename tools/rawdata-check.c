#include "command.h"

#include "check/check.h"
#include "check/coverage.h"
#include "check/suggest.h"
#include "io/output.h"
#include "metrics/workload.h"
#include "print/verdicts.h"

enum { REFERENCES, SYSTEM, HISTORY, SUGGEST, FORMAT, OUTPUT, OWN_OPTION_COUNT };
enum format { FORMAT_TEXT, FORMAT_JSON, FORMAT_JUNIT };

static const struct option_spec own_options[OWN_OPTION_COUNT + 1] = {
	[REFERENCES] = { "--references", "--check", OPTION_TEXT, "FILE",
	                 "the expected bounds; see prvtools-references(5)", OPTION_INPUT_FILE },
	[SYSTEM] = { "--system", nullptr, OPTION_TEXT, "NAME[:PARTITION]", "the system on which the runs were made" },
	[HISTORY] = { "--history", nullptr, OPTION_TEXT, "LOG", "append an entry for each new run to LOG",
	              OPTION_LOG_FILE },
	[SUGGEST] = { "--suggest", nullptr, OPTION_FLAG, nullptr,
	              "check nothing, and write references from the history" },
	[FORMAT] = { "--format", "-f", OPTION_CHOICE, "text|json|junit", "print the misses, or every verdict" },
	[OUTPUT] = { "--output", "-o", OPTION_TEXT, "FILE", "write to FILE instead of standard output", OPTION_OUTPUT },
};

struct invocation {
	const struct options *options;
	const char *system, *output;
	struct references references; /* empty without --references */
	struct history history;       /* its path is nullptr without --history */
	struct error error;
};

static enum exit_status report_error(const struct invocation *invocation, enum exit_status status)
{
	command_print_error("%s", invocation->error.text);
	return status;
}

static int open_history(struct invocation *invocation, bool for_appending)
{
	const char *path = options_get_text(invocation->options, &own_options[HISTORY], nullptr);

	if (!path)
		return 0;
	if (history_open(&invocation->history, path, for_appending, &invocation->error) < 0)
		return -1;
	output_protect(path);
	return output_check(invocation->output, &invocation->error);
}

static enum exit_status write_suggestions(struct invocation *invocation)
{
	struct output output;

	if (open_history(invocation, false) < 0 ||
	    history_build_index(&invocation->history, nullptr, 0, &invocation->error) < 0)
		return report_error(invocation, EXIT_INPUT_FAILED);
	[[gnu::cleanup(string_table_free)]] struct string_table names = references_get_names(&invocation->references);
	AUTO_FREE char *text = check_suggest_references(&invocation->history, invocation->system,
	                                                invocation->references.tree ? &names : nullptr);
	int result = history_check_reads(&invocation->history, &invocation->error);

	if (result == 0)
		result = text ? output_open(&output, invocation->output, &invocation->error)
		              : FAIL(&invocation->error, "%s: has no matching figures%s%s to suggest references from",
		                     invocation->history.path, invocation->system ? " of " : "",
		                     invocation->system ? invocation->system : "");
	if (result == 0) {
		fputs(text, output.stream);
		result = output_close(&output, &invocation->error);
	}
	return result < 0 ? report_error(invocation, EXIT_INPUT_FAILED) : EXIT_DONE;
}

static int write_verdicts(struct invocation *invocation, const struct verdicts *verdicts)
{
	struct output output;

	for (size_t i = 0; i < verdicts->warnings.strings.count; i++)
		command_print_warning("%s", verdicts->warnings.strings.items[i]);
	if (output_open(&output, invocation->output, &invocation->error) < 0)
		return -1;
	switch ((enum format)options_get_choice(invocation->options, &own_options[FORMAT])) {
	case FORMAT_TEXT:
		print_missed_references(verdicts, output.stream);
		break;
	case FORMAT_JSON:
		verdicts_write_json(verdicts, output.stream);
		break;
	case FORMAT_JUNIT:
		print_junit(verdicts, output.stream);
		break;
	}
	return output_close(&output, &invocation->error);
}

static enum exit_status finish_check(struct invocation *invocation, struct verdicts *verdicts,
                                     const struct run_set *study)
{
	enum exit_status status = verdicts->missed_count ? EXIT_MISSED : EXIT_DONE;

	/* A check without any verdict would print nothing, and so be mistaken for a success. */
	if (invocation->references.tree &&
	    verdicts->passed_count + verdicts->missed_count + verdicts->failed_run_count == 0) {
		command_print_error(
			"%s: no reference applies to these runs%s%s; check --system and the names under 'runs'",
			invocation->references.tree->file, invocation->system ? " on " : "",
			invocation->system ? invocation->system : "");
		return EXIT_USAGE;
	}
	if (invocation->history.path && history_append(&invocation->history, &invocation->error) < 0) {
		verdicts->error = verdicts_store_text(verdicts, invocation->error.text);
		status = report_error(invocation, EXIT_INPUT_FAILED);
	}
	if (write_verdicts(invocation, verdicts) < 0)
		status = report_error(invocation, EXIT_INPUT_FAILED);
	if (run_set_check_failures(study, &invocation->error) < 0)
		return report_error(invocation, EXIT_INPUT_FAILED);
	if (!run_set_count_excluded(study))
		return status;
	command_print_error("%zu of %zu runs were left out of the study, so they are not checked",
	                    run_set_count_excluded(study), study->runs.count);
	return EXIT_INPUT_FAILED;
}

static enum exit_status check_runs(struct invocation *invocation, struct run_set *study,
                                   const struct settings *settings)
{
	struct check check = { &invocation->references, invocation->system,
		               .with_trends =
		                       options_get_choice(invocation->options, &own_options[FORMAT]) == FORMAT_JSON };

	for (size_t i = 0; i < invocation->options->operands.count; i++)
		if (run_set_read(study, invocation->options->operands.items[i], &invocation->error) < 0)
			return report_error(invocation, EXIT_INPUT_FAILED);
	if (workloads_check(settings, study, &invocation->error) < 0)
		return report_error(invocation, EXIT_USAGE);
	/* The history is locked only after reading, so that a slow producer does not block other checks. */
	if (open_history(invocation, true) < 0)
		return report_error(invocation, EXIT_INPUT_FAILED);
	check.history = invocation->history.path ? &invocation->history : nullptr;
	const enum exit_status status = check_study(&check, study, settings, &invocation->error) < 0
	                                        ? report_error(invocation, EXIT_INPUT_FAILED)
	                                        : finish_check(invocation, &check.verdicts, study);

	verdicts_free(&check.verdicts);
	return status;
}

int main(int, char **argv)
{
	const struct command command = {
		.name = "rawdata-check",
		.operands = "[FILE...]",
		.summary = "Checks the figures and POP metrics of runs against references, and keeps their history.",
		.options = (const struct option_spec *const[]){ own_options, pop_options, nullptr },
		.reads_standard_input = true,
		.unless = (const struct option_spec *const[]){ &own_options[SUGGEST], nullptr },
		.writes_references_with = (const struct option_spec *const[]){ &own_options[SUGGEST], nullptr },
	};
	const struct options *options = command_start(&command, argv);
	const char *references = options_get_text(options, &own_options[REFERENCES], nullptr);
	const bool has_history = options_find(options, &own_options[HISTORY]);
	const bool is_suggesting = options_find(options, &own_options[SUGGEST]);
	struct invocation invocation = { options, options_get_text(options, &own_options[SYSTEM], nullptr),
		                         options_get_text(options, &own_options[OUTPUT], nullptr), .history.fd = -1 };
	[[gnu::cleanup(settings_free)]] struct settings settings = {};
	[[gnu::cleanup(run_set_free)]] struct run_set study = {};
	enum exit_status status;

	if (is_suggesting && (!has_history || options->operands.count))
		command_fail_usage("--suggest needs --history, and reads no other file");
	if (!references && !has_history)
		command_fail_usage("specify --references, --history or both");
	if (settings_parse_options(&settings, options, &invocation.error) < 0)
		command_fail_usage("%s", invocation.error.text);
	if (references)
		output_protect(references);
	if (references && (references_load(&invocation.references, references, &invocation.error) < 0 ||
	                   (!is_suggesting &&
	                    check_validate_system(&invocation.references, invocation.system, &invocation.error) < 0)))
		status = report_error(&invocation, EXIT_USAGE);
	else
		status = is_suggesting ? write_suggestions(&invocation) : check_runs(&invocation, &study, &settings);
	history_close(&invocation.history);
	references_free(&invocation.references);
	return (int)status;
}
