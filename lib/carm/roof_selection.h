/* Selects the roof with which a trace is compared. */
#pragma once

#include "base/string_list.h"
#include "carm/roof_files.h"
#include "syntax/options.h"

/* The options before ROOF_OPTION_FILE are indexed by enum carm_attribute. */
enum { ROOF_OPTION_FILE = ATTRIBUTE_COUNT, ROOF_OPTION_PEAK, ROOF_OPTION_TOTALS, ROOF_OPTION_COUNT };

extern const struct option_spec carm_roof_options[ROOF_OPTION_COUNT + 1];

/* The roof that the options request. */
struct carm_roof_request {
	struct carm_attribute_text attributes[ATTRIBUTE_COUNT]; /* "" matches any value */
	bool uses_non_fma_peak, keeps_totals;
};

/* Properties of the entire trace, regardless of filters. The FLOPs are 0 if the counters do not distinguish ISAs or
 * precisions. */
struct carm_workload {
	double isa_flops[CARM_ISA_COUNT], precision_flops[CARM_PRECISION_COUNT];
	uint32_t threads_per_node;
};

struct carm_roof_request carm_get_roof_request(const struct options *options);

/* Sets the attributes in a list such as "isa=avx2,threads=56". The error does not name the option. */
[[nodiscard]] int carm_parse_roof_request(struct carm_roof_request *request, const char *list, struct error *error);

/* Of the roofs that match `request`, selects the best for `workload`. Adds a warning for each remaining mismatch. */
[[nodiscard]] int carm_select_roof(struct carm_roof *roof, const struct carm_roofs *roofs,
                                   const struct carm_roof_request *request, const struct carm_workload *workload,
                                   struct string_list *warnings, struct error *error);

/* Writes a table of the roofs that match `request`. */
[[nodiscard]] int carm_list_roofs(const struct carm_roofs *roofs, const struct carm_roof_request *request, FILE *out,
                                  struct error *error);
