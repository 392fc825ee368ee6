/* A calling-context tree in any profile format, with its metrics and one profile per thread. The tree is in memory;
 * profiles are read as they are needed. */
#pragma once

#include "base/error.h"
#include "base/memory.h"
#include "base/string_list.h"

constexpr uint32_t CALLTREE_NONE = UINT32_MAX;

enum calltree_kind : uint8_t {
	CALLTREE_ENTRY,
	CALLTREE_FUNCTION,
	CALLTREE_INLINED,
	CALLTREE_LOOP,
	CALLTREE_CALL,
	CALLTREE_LINE,
	CALLTREE_INSTRUCTION,
	CALLTREE_KIND_COUNT
};

extern const char *const calltree_kind_names[CALLTREE_KIND_COUNT];

enum calltree_class { CALLTREE_USEFUL, CALLTREE_MPI, CALLTREE_OMP, CALLTREE_CLASS_COUNT };

struct calltree_node {
	uint32_t id;     /* as in the files */
	uint32_t parent; /* an index below its own, or CALLTREE_NONE */
	uint32_t line;
	enum calltree_kind kind;
	const char *frame;         /* its name if it is a frame, otherwise nullptr */
	const char *file, *module; /* "" if unknown */
	uint64_t address;
};

struct calltree_metric {
	const char *name;
	uint32_t inclusive, exclusive; /* the reader's keys; CALLTREE_NONE if not stored */
	double stated_total;           /* over all profiles, if the input states it; otherwise 0 */
};

struct calltree_extent {
	uint64_t offset, count;
};

struct calltree_profile {
	uint32_t rank, thread; /* for a GPU stream, `thread` is its number */
	bool is_gpu;
	uint32_t position;                    /* in the order stored */
	const char *file;                     /* where its values are */
	struct calltree_extent values, index; /* the reader's extents in `file` */
};

/* One metric of one profile. The arrays have an item for each node, and are 0 except at `nodes`. */
struct calltree_values {
	uint32_t key; /* from struct calltree_metric */
	bool is_inclusive;
	double *stored;
	double *self; /* if inclusive: `stored` minus the children's values; these sum to `total` */
	double total;
	uint32_t *nodes;
	size_t count;
	uint32_t *sampled; /* those of `nodes` that have a self value */
	size_t sampled_count;
};

struct calltree_buffer {
	uint8_t *bytes;
	size_t capacity;
};

/* For the bytes of a profile that one thread reads. All zero is empty. */
struct calltree_buffers {
	struct calltree_buffer values, index;
};

/* A reader allocates it as the first member of its own state. */
struct calltree {
	const char *path, *title;
	VECTOR(struct calltree_node) nodes; /* depth first, in the order stored */
	enum calltree_class *classes;       /* of each node */
	VECTOR(struct calltree_metric) metrics;
	VECTOR(struct calltree_profile) profiles;  /* by rank and thread, GPU streams after threads */
	uint32_t fallback_metric;                  /* the index of the default metric if none is a time */
	double rounding_error;                     /* relative, of a stored value; 0 if values are exact */
	bool has_sums_only;                        /* the only profile is the sum over all threads */
	const char *profiles_advice, *time_advice; /* for errors: how to obtain profiles, and a time metric */
	struct string_list strings;                /* owned by the tree */
	/* Calls calltree_values_set() on each of the `count` cleared items of `values`. It is thread-safe. */
	int (*read_values)(const struct calltree *tree, const struct calltree_profile *profile,
	                   struct calltree_values *values, size_t count, struct calltree_buffers *buffers,
	                   struct error *error);
	void (*free_reader)(struct calltree *tree);
};

/* Frees `tree`, which may be nullptr, and its reader. */
void calltree_close(struct calltree *tree);

/* Fails if the tree `has_sums_only`. */
[[nodiscard]] int calltree_require_profiles(const struct calltree *tree, struct error *error);

/* Sets `metric` to the one called `name`, which may omit the unit. Fails if there is none. */
[[nodiscard]] int calltree_find_metric(const struct calltree *tree, const char *name,
                                       const struct calltree_metric **metric, struct error *error);

/* Returns the display name of `node`: "main", "Loop@a.c:3" or "a.c:4". The caller frees it. */
[[nodiscard]] char *calltree_format_label(const struct calltree_node *node);

struct calltree_values calltree_values_create(const struct calltree *tree, uint32_t key, bool is_inclusive);
void calltree_values_free(struct calltree_values *values);

/* Sets the value of a node, at most once per profile. It is branch-free, since zeros are unpredictable. */
static inline void calltree_values_set(struct calltree_values *values, uint32_t node, double value)
{
	values->stored[node] = value;
	values->nodes[values->count] = node;
	values->count += value != 0;
}

/* Converts `stored` from self values to inclusive values, and rebuilds `nodes`. */
void calltree_values_accumulate(struct calltree_values *values, const struct calltree *tree);

/* Fills each of the `count` items of `values` from `profile`, in one pass over it. */
[[nodiscard]] int calltree_read_profile(const struct calltree *tree, const struct calltree_profile *profile,
                                        struct calltree_values *values, size_t count, struct calltree_buffers *buffers,
                                        struct error *error);

void calltree_buffers_free(struct calltree_buffers *buffers);
