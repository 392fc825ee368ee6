/* Reads the profiles of a call tree on several threads, and visits them in order, so that no result depends on the
 * thread count. */
#pragma once

#include "calltree/tree.h"

/* The first member of a caller's state. */
struct calltree_scan {
	const struct calltree *tree;
	const bool *is_selected; /* of each profile, or nullptr for all */
	const uint32_t *keys;    /* of the metrics to read, from struct calltree_metric */
	size_t key_count;
	bool has_exclusive_key; /* the last key is an exclusive one */
	uint32_t thread_count;  /* 0 to choose it from the CPUs and the size of the tree */
	/* Gets the values of each key in the profile at `index`. It is called on any thread, but never concurrently. */
	void (*visit)(struct calltree_scan *scan, uint32_t index, const struct calltree_values *values);
};

/* Fails at the first profile that cannot be read, after visiting those before it. */
[[nodiscard]] int calltree_scan_profiles(struct calltree_scan *scan, struct error *error);
