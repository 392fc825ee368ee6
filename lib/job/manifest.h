/* The manifest of a study: one line of JSON for each change of a job's record. Lines are appended under a lock, and the
 * last line of a job is its record. A line that is lost or damaged causes a rerun, never a deletion.
 * All paths are relative to the directory of the Makefile, which must be the current directory. */
#pragma once

#include "base/error.h"
#include "base/string_table.h"

#define JOB_STATE_DIRECTORY ".pop-plan"

enum job_state : uint8_t {
	JOB_STALE, /* in a record: the job has none */
	JOB_DONE,
	JOB_FAILED,
	JOB_PENDING,
	JOB_SKIPPED,
	JOB_STARTED, /* only in a record */
	JOB_STATE_COUNT
};

extern const char *const job_state_names[JOB_STATE_COUNT];

/* Values of file_stamp.size for what is not a regular file. Its times are then 0. */
constexpr int64_t STAMP_ABSENT = -1;
constexpr int64_t STAMP_DIRECTORY = -2;

struct file_stamp {
	const char *path;
	int64_t size, modified_ns, changed_ns;
};

/* Everything that the result of a job depends on. */
struct job_signature {
	const char *program; /* "COMMAND VERSION CHECKSUM" */
	const char *options; /* one on each line */
	const char *digest;
	VECTOR(struct file_stamp) files; /* the first operand comes first */
	struct string_list strings;
};

/* An input of a series, as of the last merge. */
struct series_member {
	const char *name, *path;
	const char *job_name; /* "" if it is unknown */
	bool has_result;
};

/* All zero is the record of a job that has never run. A string belongs to `strings`, or outlives the record. */
struct job_record {
	enum job_state state;
	const char *cause;
	struct job_signature signature;
	struct file_stamp target;
	struct string_list outputs;           /* the files that the job may replace or remove */
	const char *receipt;                  /* the file with their checksums, or "" */
	const char *failure_document;         /* the rawdata that a reader wrote when it failed, or "" */
	VECTOR(struct series_member) members; /* of a merge */
	struct string_list strings;
};

struct manifest_entry {
	struct string_view line;
	struct job_record record; /* empty until it is parsed */
};

/* The manifest as it was when it was loaded. All zero is empty. */
struct manifest {
	struct string_view text;
	size_t line_count;
	struct string_table job_names;
	VECTOR(struct manifest_entry) entries; /* by the index in `job_names` */
};

/* Brings `manifest` up to date with the file. A file that cannot be read is an empty manifest. */
void manifest_load(struct manifest *manifest);

/* The record of `job_name`, or an empty one. It is valid until the manifest is loaded again or that record is taken. */
const struct job_record *manifest_find_record(struct manifest *manifest, const char *job_name);

/* The record of `job_name`, which the caller frees. */
[[nodiscard]] struct job_record manifest_take_record(struct manifest *manifest, const char *job_name);

/* The same from the file as it is now, without parsing or indexing the lines of other jobs. */
[[nodiscard]] struct job_record manifest_read_record(const char *job_name);

/* Makes `record`, in which a string may be nullptr, the record of `job_name`. */
[[nodiscard]] int manifest_append_record(const char *job_name, const struct job_record *record, struct error *error);

/* Drops the superseded lines from the file, if `manifest` has any. A failure leaves the file as it is. */
void manifest_compact(struct manifest *manifest);

/* Moves the job records of release 0.1.0, if there are any, into the manifest. */
[[nodiscard]] int manifest_import_old_records(struct error *error);

void manifest_free(struct manifest *manifest);
void manifest_free_record(struct job_record *record);
void manifest_free_signature(struct job_signature *signature);
