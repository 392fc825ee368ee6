/* The hardware counters that give FLOPs and memory instructions, found by their names in a .pcf. */
#pragma once

#include "base/error.h"
#include "rawdata/document.h"
#include "trace/trace.h"

#include <stdio.h>

/* In both enums, the _COUNT member also means "unknown". */
enum carm_isa { CARM_SCALAR, CARM_SSE, CARM_AVX2, CARM_AVX512, CARM_ISA_COUNT };
enum carm_precision { CARM_DP, CARM_SP, CARM_PRECISION_COUNT };

extern const char *const carm_isa_names[CARM_ISA_COUNT], *const carm_precision_names[CARM_PRECISION_COUNT];

enum carm_role {
	CARM_COUNTS_FLOPS,
	CARM_COUNTS_LOADS,
	CARM_COUNTS_STORES,
	CARM_COUNTS_UPDATES,  /* instructions that both load and store, which the two roles above exclude */
	CARM_COUNTS_ACCESSES, /* the sum of loads and stores */
	CARM_ROLE_COUNT
};

extern const char *const carm_role_names[CARM_ROLE_COUNT];

/* Eight FLOP counters, and one counter for each other role. */
constexpr uint32_t CARM_COUNTER_LIMIT = 8 + CARM_ROLE_COUNT - 1;

/* A set of counters: bit i stands for `carm_counters.items[i]`. */
typedef uint32_t carm_mask;

struct carm_counter {
	const struct carm_counter_spec *spec;
	const char *name;
	uint32_t type;
	enum carm_role role;
	enum carm_isa isa;
	enum carm_precision precision;
	double flops, bytes; /* FLOPs per count, and the width of an operand */
};

/* Parameters that a trace does not record. 0 means that the user did not specify one. */
struct carm_assumptions {
	double access_bytes, sve_bits;
};

struct carm_counters {
	struct carm_counter items[CARM_COUNTER_LIMIT];
	uint32_t count;
	carm_mask role_masks[CARM_ROLE_COUNT], isa_masks[CARM_ISA_COUNT + 1], precision_masks[CARM_PRECISION_COUNT + 1];
	double access_bytes; /* NAN if it is derived from each burst's FP instructions */
	struct carm_assumptions assumptions;
};

static inline carm_mask carm_counters_get_mask(const struct carm_counters *counters)
{
	return (1U << counters->count) - 1;
}

static inline carm_mask carm_counters_get_memory_mask(const struct carm_counters *counters)
{
	return carm_counters_get_mask(counters) & ~counters->role_masks[CARM_COUNTS_FLOPS];
}

/* Whether each FLOP counter counts a single ISA; likewise a single precision, below. */
static inline bool carm_counters_have_isa(const struct carm_counters *counters)
{
	return !counters->isa_masks[CARM_ISA_COUNT];
}

static inline bool carm_counters_have_precision(const struct carm_counters *counters)
{
	return !counters->precision_masks[CARM_PRECISION_COUNT];
}

/* Selects one counter for each quantity, preferring native events to PAPI presets. Skips the event types that are
 * keys of `unsampled_types`. */
struct carm_counters carm_counters_match(const struct trace_labels *labels, const struct map *unsampled_types,
                                         struct carm_assumptions assumptions);

/* Fails unless there is a FLOP counter and a memory counter. The error does not name the file. */
[[nodiscard]] int carm_counters_require(const struct carm_counters *counters, struct error *error);

/* Whether the counters in `sampled` give the number of memory instructions as completely as all the counters do. */
bool carm_counters_cover_memory(const struct carm_counters *counters, carm_mask sampled);

/* Adds warnings to `document` about missing and unused counters, and about assumed widths. */
void carm_counters_warn(const struct carm_counters *counters, const struct trace_labels *labels,
                        struct rawdata *document);

/* Prints the matched and the missing counters, and counter sets for extrae.xml. */
void carm_counters_print(const struct carm_counters *counters, FILE *out);
