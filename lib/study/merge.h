/* The stage that joins the runs of a series. It is built in, since it adds what only the plan knows: the labels, the
 * names as typed, and why a run is missing. The jobs of the inputs must have been assessed. */
#pragma once

#include "study/plan.h"

/* The inputs from which the merged rawdata of a series was last written. An input stays in its series when its file is
 * missing, which a pattern alone cannot show. */
struct membership {
	const struct job_record *record; /* that of the merge, or `recovered` */
	struct job_record recovered;
	struct string_table names;                    /* of the members */
	VECTOR(const struct series_member *) by_name; /* by the index in `names` */
};

/* Takes the members from the record of the merge, which must outlive them, or else from the merged rawdata. */
void membership_load(struct membership *membership, const struct series *series, const struct job_record *merge_record);

/* The member with the input name `name`, or nullptr. */
const struct series_member *membership_find_member(const struct membership *membership, const char *name);

void membership_free(struct membership *membership);

/* Sets the digest of the job to a checksum of everything that the merged file depends on. */
void merge_set_digest(const struct plan *plan, struct rule *rule);

/* Writes the runs in the order of the inputs, and sets the state of the job. Writes nothing if no input has a
 * result, or if a missing input would remove a run from the table. */
void merge_write(const struct plan *plan, struct rule *rule, const char *path);

/* Sets the members in the record of the job to the inputs of the series. */
void merge_update_members(const struct plan *plan, struct rule *rule);
