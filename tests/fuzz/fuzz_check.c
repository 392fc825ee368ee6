/* An input is a references file, a NUL and a history. Whatever is suggested from the history must be valid. */
#include "fuzz.h"
#include "reports.h"

#include "check/check.h"
#include "check/suggest.h"
#include "print/verdicts.h"
#include "syntax/json.h"

#include <stdlib.h>

static const char run[] =
	"{\"format\": 1, \"source\": \"mpip\", \"trace\": \"run.3\", \"scope\": \"mpi\", \"trace_mode\": "
	"\"Detailed+MPI\","
	"\"trace_process_count\": 2, \"trace_tasks\": 2, \"trace_threads\": 1,"
	"\"raw_data\": {\"runtime\": 14e6, \"useful_tot\": 16e6, \"useful_avg\": 8e6, \"useful_max\": 10e6},"
	"\"figures\": {\"Elapsed\": {\"value\": 14, \"unit\": \"s\"}, \"pct[a]\": {\"value\": -2}, \"IAD\": null}}";

static void check_run(const struct references *references, struct history *history)
{
	struct check check = { references, "alps:gpu", history, true };
	struct run_set study = {};
	json_t *document = json_loads(run, 0, nullptr);
	struct error error;

	if (run_set_add(&study, document, &error) < 0 ||
	    check_study(&check, &study, &(struct settings){}, &error) < 0 ||
	    (history && history_append(history, &error) < 0))
		abort();
	print_missed_references(&check.verdicts, stdout);
	print_junit(&check.verdicts, stdout);
	verdicts_write_json(&check.verdicts, stdout);
	verdicts_free(&check.verdicts);
	run_set_free(&study);
	json_decref(document);
}

static void load_suggestions(struct history *history)
{
	char *text = check_suggest_references(history, nullptr, nullptr);
	struct references references = {};
	struct error error;

	if (text && references_load(&references, fuzz_write_file("suggested.yaml", (const uint8_t *)text, strlen(text)),
	                            &error) < 0) {
		fprintf(stderr, "%s\n", error.text);
		abort();
	}
	references_free(&references);
	free(text);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	const uint8_t *start = data;
	const char *path = fuzz_write_file("references.yaml", start, fuzz_split(&data, &size));
	struct references references;
	struct history history;
	struct error error;
	const bool has_history = history_open(&history, fuzz_write_file("history", data, size), true, &error) == 0 &&
	                         history_build_index(&history, nullptr, 0, &error) == 0;

	if (has_history)
		load_suggestions(&history);
	if (references_load(&references, path, &error) == 0)
		check_run(&references, has_history ? &history : nullptr);
	references_free(&references);
	history_close(&history);
	return 0;
}
