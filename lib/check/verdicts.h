/* The result of a check, and its JSON form, which rawdata-check(1) describes. */
#pragma once

#include "base/error.h"
#include "base/string_pool.h"

#include <stdio.h>

enum verdict : uint8_t { VERDICT_PASS, VERDICT_MISS, VERDICT_MISSING, VERDICT_COUNT };

extern const char *const verdict_names[VERDICT_COUNT];

struct trend_point {
	const char *date; /* nullptr if the history entry has none */
	double value;     /* NAN if the entry has none */
};

/* The comparison of one value with its reference. A number that is not finite is absent. */
struct check_result {
	const char *name, *unit;
	const char *reason; /* why the value is missing, or nullptr */
	double value, reference, min, max;
	VECTOR(struct trend_point) trend; /* oldest first; empty without a history */
	uint32_t line;                    /* of the reference in its file */
	enum verdict verdict;
};

/* The factor that contributed most to a longer runtime. */
struct slowdown_cause {
	const char *factor, *text; /* nullptr if no cause is known */
	double before, now;
};

struct run_verdicts {
	const char *trace, *id;
	const char *label, *error; /* each may be nullptr */
	VECTOR(struct check_result) results;
	struct slowdown_cause cause;
};

/* All zero is empty. All text is as text_escape() makes it. */
struct verdicts {
	const char *system; /* or nullptr */
	const char *error;  /* why the history could not be written, or nullptr */
	size_t passed_count, missed_count, failed_run_count;
	VECTOR(struct run_verdicts) runs;
	struct string_table warnings;
	struct string_table strings; /* owns the strings of the other members */
};

/* Escapes `bytes`, which may be nullptr, and returns a string that `verdicts` owns. */
const char *verdicts_store_text(struct verdicts *verdicts, const char *bytes);

/* Adds a warning, unless an equal one exists. */
void verdicts_warn(struct verdicts *verdicts, const char *format, ...) PRINTF_LIKE(2, 3);

/* Writes one line of JSON. A failure stays in the stream, for output_close(). */
void verdicts_write_json(const struct verdicts *verdicts, FILE *out);

/* Reads from the JSON file `path` what is needed to show the verdicts again: `system`, `error`, `missed_count`,
 * `warnings`, and the names, results and cause text of `runs`. On failure `verdicts` is empty. */
[[nodiscard]] int verdicts_read_json(struct verdicts *verdicts, const char *path, struct error *error);

void verdicts_free(struct verdicts *verdicts);
