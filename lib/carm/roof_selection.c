#include "carm/roof_selection.h"

#include "base/string_table.h"
#include "base/text.h"

#include <math.h>
#include <string.h>

#define PREFIX "--roof-"

const struct option_spec carm_roof_options[ROOF_OPTION_COUNT + 1] = {
	[ATTRIBUTE_MACHINE] = { PREFIX "machine", nullptr, OPTION_TEXT, "NAME", "select the roof of this machine" },
	[ATTRIBUTE_DATE] = { PREFIX "date", nullptr, OPTION_TEXT, "DATE",
	                     "of this date, as 2025-07-04, with an optional time" },
	[ATTRIBUTE_ISA] = { PREFIX "isa", nullptr, OPTION_TEXT, "ISA",
	                    "of this ISA (default: the widest that has FLOPs)" },
	[ATTRIBUTE_PRECISION] = { PREFIX "precision", nullptr, OPTION_TEXT, "dp|sp",
	                          "of this precision (default: that of most FLOPs)" },
	[ATTRIBUTE_THREADS] = { PREFIX "threads", nullptr, OPTION_COUNT, "N",
	                        "of N threads (default: closest to threads per node)" },
	[ATTRIBUTE_LDST] = { PREFIX "ldst", nullptr, OPTION_TEXT, "L:S", "with this ratio of loads to stores" },
	[ATTRIBUTE_INST] = { PREFIX "inst", nullptr, OPTION_TEXT, "NAME",
	                     "with this instruction: add, mul, div or fma" },
	[ATTRIBUTE_INTERLEAVED] = { PREFIX "interleaved", nullptr, OPTION_TEXT, "yes|no",
	                            "with or without interleaved thread placement" },
	[ATTRIBUTE_DRAM_BYTES] = { PREFIX "dram-bytes", nullptr, OPTION_TEXT, "N", "with a DRAM test of this size" },
	[ROOF_OPTION_FILE] = { "--roofs", nullptr, OPTION_TEXT, "FILE", "the machine's roofs, from the CARM tool",
	                       OPTION_INPUT_FILE },
	[ROOF_OPTION_PEAK] = { PREFIX "peak", nullptr, OPTION_CHOICE, "fma|inst",
	                       "use the peak of FMA, or of the other instruction" },
	[ROOF_OPTION_TOTALS] = { "--no-per-thread", nullptr, OPTION_FLAG, nullptr,
	                         "do not divide the roof by its thread count" },
};

static const char *get_attribute_name(enum carm_attribute attribute)
{
	return carm_roof_options[attribute].name + strlen(PREFIX);
}

struct carm_roof_request carm_get_roof_request(const struct options *options)
{
	struct carm_roof_request request = {
		.uses_non_fma_peak = options_get_choice(options, &carm_roof_options[ROOF_OPTION_PEAK]),
		.keeps_totals = options_find(options, &carm_roof_options[ROOF_OPTION_TOTALS]),
	};

	for (enum carm_attribute attribute = 0; attribute < ATTRIBUTE_COUNT; attribute++)
		request.attributes[attribute] = carm_normalize_attribute(
			attribute, options_get_text(options, &carm_roof_options[attribute], ""));
	return request;
}

int carm_parse_roof_request(struct carm_roof_request *request, const char *list, struct error *error)
{
	AUTO_FREE char *copy = text_copy(list);
	char *rest;

	for (char *item = strtok_r(copy, ",", &rest); item; item = strtok_r(nullptr, ",", &rest)) {
		const char *name = text_trim(strsep(&item, "="));
		enum carm_attribute attribute = 0;

		while (attribute < ATTRIBUTE_COUNT && strcasecmp(name, get_attribute_name(attribute)) != 0)
			attribute++;
		if (attribute == ATTRIBUTE_COUNT || !item)
			return FAIL(error, "takes a list such as isa=avx2,threads=56, not '%s'", list);
		request->attributes[attribute] = carm_normalize_attribute(attribute, text_trim(item));
	}
	return 0;
}

static bool has_attribute(const struct carm_roof *roof, enum carm_attribute attribute, const char *requested)
{
	const char *text = roof->attributes[attribute].text;

	if (!*requested || !*text)
		return true;
	/* Either date may omit the time or its seconds. */
	return strncasecmp(text, requested,
	                   attribute == ATTRIBUTE_DATE ? min_size(strlen(text), strlen(requested)) : SIZE_MAX) == 0;
}

static bool matches_attributes(const struct carm_roof *roof, const struct carm_attribute_text *requested)
{
	for (enum carm_attribute attribute = 0; attribute < ATTRIBUTE_COUNT; attribute++)
		if (!has_attribute(roof, attribute, requested[attribute].text))
			return false;
	return true;
}

/* Orders by descending date, then by order in the file. */
static int compare_partials(const void *left, const void *right)
{
	const struct carm_roof *a = *(const struct carm_roof *const *)left,
			       *b = *(const struct carm_roof *const *)right;
	const int order = strcmp(b->attributes[ATTRIBUTE_DATE].text, a->attributes[ATTRIBUTE_DATE].text);

	return order ? order : (a > b) - (a < b);
}

/* `partial` must not be newer than the partial roofs already merged into `roof`. */
static void merge_partial(struct carm_roof *roof, const struct carm_roof *partial, bool is_new_operation)
{
	for (enum carm_level level = 0; level < CARM_LEVEL_COUNT; level++)
		roof->gbps[level] = roof->gbps[level] > 0 ? roof->gbps[level] : partial->gbps[level];
	if (!*roof->attributes[ATTRIBUTE_LDST].text)
		roof->attributes[ATTRIBUTE_LDST] = partial->attributes[ATTRIBUTE_LDST];
	if (!is_new_operation)
		return;
	if (partial->peak_gflops >= roof->peak_gflops)
		roof->attributes[ATTRIBUTE_INST] = partial->attributes[ATTRIBUTE_INST];
	roof->peak_gflops = fmax(roof->peak_gflops, partial->peak_gflops);
	if (strcmp(partial->attributes[ATTRIBUTE_INST].text, "fma") != 0)
		roof->non_fma_gflops = fmax(roof->non_fma_gflops, partial->peak_gflops);
}

static void add_if_complete(struct carm_roof_list *candidates, const struct carm_roof *roof)
{
	const double *gbps = roof->gbps;

	if (roof->peak_gflops > 0 && gbps[CARM_L1] + gbps[CARM_L2] + gbps[CARM_L3] + gbps[CARM_DRAM] > 0)
		VECTOR_PUSH(candidates, *roof);
}

static struct carm_roof_list find_matching_rows(const struct carm_roofs *roofs,
                                                const struct carm_attribute_text *requested)
{
	struct carm_roof_list candidates = {};

	for (size_t i = 0; i < roofs->rows.count; i++)
		if (matches_attributes(&roofs->rows.items[i], requested))
			add_if_complete(&candidates, &roofs->rows.items[i]);
	return candidates;
}

/* Adds a roof for each machine, ISA, precision and thread count, merged from the latest partial roofs. The latest roof
 * is added last. */
static void add_assembled_roofs(struct carm_roof_list *candidates, const struct carm_roofs *roofs,
                                const struct carm_attribute_text *requested)
{
	AUTO_FREE const struct carm_roof **partials =
		memory_alloc(roofs->partials.count, sizeof(const struct carm_roof *));
	[[gnu::cleanup(string_table_free)]] struct string_table roof_keys = {}, operation_keys = {};
	struct carm_roof_list assembled = {};
	size_t count = 0;

	VECTOR_RESERVE(&assembled, 1);
	for (size_t i = 0; i < roofs->partials.count; i++)
		if (matches_attributes(&roofs->partials.items[i], requested))
			partials[count++] = &roofs->partials.items[i];
	qsort(partials, count, sizeof(const struct carm_roof *), compare_partials);
	for (size_t i = 0; i < count; i++) {
		const struct carm_attribute_text *attributes = partials[i]->attributes;
		AUTO_FREE char *key = text_format("%s\t%s\t%s\t%s", attributes[ATTRIBUTE_MACHINE].text,
		                                  attributes[ATTRIBUTE_ISA].text, attributes[ATTRIBUTE_PRECISION].text,
		                                  attributes[ATTRIBUTE_THREADS].text);
		AUTO_FREE char *operation_key = text_format("%s\t%s", key, attributes[ATTRIBUTE_INST].text);
		const uint32_t index = string_table_add(&roof_keys, string_view_from(key));
		const size_t operation_count = operation_keys.strings.count;

		if (index == assembled.count)
			VECTOR_PUSH(&assembled, *partials[i]);
		if (partials[i]->peak_gflops > 0)
			string_table_add(&operation_keys, string_view_from(operation_key));
		merge_partial(&assembled.items[index], partials[i], operation_keys.strings.count > operation_count);
	}
	while (assembled.count)
		add_if_complete(candidates, &assembled.items[--assembled.count]);
	free(assembled.items);
}

/* Adds the non-empty values of `attribute` in `roofs`. */
static void add_distinct(struct string_table *values, const struct carm_roof_list *roofs, enum carm_attribute attribute)
{
	for (size_t i = 0; i < roofs->count; i++)
		if (*roofs->items[i].attributes[attribute].text)
			string_table_add(values, string_view_from(roofs->items[i].attributes[attribute].text));
}

static int fail_no_match(const struct carm_roofs *roofs, const struct carm_roof_request *request, struct error *error)
{
	AUTO_FREE char *list = nullptr;

	for (enum carm_attribute attribute = 0; attribute < ATTRIBUTE_COUNT; attribute++)
		if (*request->attributes[attribute].text)
			text_append(&list, "%s%s %s", list ? " and " : "", get_attribute_name(attribute),
			            request->attributes[attribute].text);
	return FAIL(error, "%s: no roof matches: none has %s; carm-labels --list shows them", roofs->name,
	            list ? list : "both a bandwidth and a peak");
}

static int require_one_machine(const struct carm_roof_list *candidates, const char *name, struct error *error)
{
	[[gnu::cleanup(string_table_free)]] struct string_table machines = {};

	add_distinct(&machines, candidates, ATTRIBUTE_MACHINE);
	if (machines.strings.count <= 1)
		return 0;
	AUTO_FREE char *list = text_format_list((const char *const *)machines.strings.items, machines.strings.count);

	return FAIL(error,
	            "%s: has roofs of %s; choose with --roof-machine, or name one file in --roofs or $CARM_ROOFS", name,
	            list);
}

/* A rank that increases with the vector width. */
static double get_vector_rank(const char *isa)
{
	static const char *const isas[] = { "scalar", "sse", "neon", "avx", "avx2", "sve", "rvv", "avx512" };
	size_t rank = COUNT_OF(isas);

	while (rank > 0 && !strstr(isa, isas[rank - 1]))
		rank--;
	return (double)rank;
}

/* Returns nullptr if the counters do not distinguish ISAs. */
static const char *get_widest_isa(const struct carm_workload *workload)
{
	for (uint32_t isa = CARM_ISA_COUNT; isa-- > 0;)
		if (workload->isa_flops[isa] > 0)
			return carm_isa_names[isa];
	return nullptr;
}

static const char *get_main_precision(const struct carm_workload *workload)
{
	const double *flops = workload->precision_flops;

	return flops[CARM_DP] + flops[CARM_SP] > 0 ? carm_precision_names[flops[CARM_SP] > flops[CARM_DP]] : nullptr;
}

/* How well a roof matches a workload. The members are compared in order, and higher is better. */
struct fit {
	double isa;
	bool precision;
	double threads;
};

static struct fit compute_fit(const struct carm_roof *roof, const struct carm_workload *workload)
{
	const char *isa = get_widest_isa(workload), *precision = get_main_precision(workload),
		   *roof_isa = roof->attributes[ATTRIBUTE_ISA].text;

	return (struct fit){
		.isa = isa && strcmp(roof_isa, isa) == 0 ? INFINITY : get_vector_rank(roof_isa),
		.precision =
			has_attribute(roof, ATTRIBUTE_PRECISION, precision ? precision : carm_precision_names[CARM_DP]),
		.threads = -fabs(roof->threads - workload->threads_per_node),
	};
}

static bool is_worse(struct fit a, struct fit b)
{
	if (a.isa != b.isa)
		return a.isa < b.isa;
	return a.precision != b.precision ? b.precision : a.threads < b.threads;
}

/* The later candidate wins a tie. */
static struct carm_roof find_best_roof(const struct carm_roof_list *candidates, const struct carm_workload *workload)
{
	const struct carm_roof *best = candidates->items;

	for (size_t i = 1; i < candidates->count; i++)
		if (!is_worse(compute_fit(&candidates->items[i], workload), compute_fit(best, workload)))
			best = &candidates->items[i];
	return *best;
}

static void warn_of_mismatch(const struct carm_roof *roof, const struct carm_roof_request *request,
                             const struct carm_workload *workload, struct string_list *warnings)
{
	const char *isa = get_widest_isa(workload), *precision = get_main_precision(workload);
	const double threads = workload->threads_per_node;

	if (isa && !*request->attributes[ATTRIBUTE_ISA].text && !has_attribute(roof, ATTRIBUTE_ISA, isa))
		string_list_add(warnings,
		                "the trace's widest FLOPs are %s, but no such roof matches, so one for %s is used", isa,
		                roof->attributes[ATTRIBUTE_ISA].text);
	if (precision && !*request->attributes[ATTRIBUTE_PRECISION].text &&
	    !has_attribute(roof, ATTRIBUTE_PRECISION, precision))
		string_list_add(warnings,
		                "most FLOPs are %s, but no such roof matches, so one for %s is used and the peak is "
		                "off by a factor of two",
		                precision, roof->attributes[ATTRIBUTE_PRECISION].text);
	if (threads > 0 && (roof->threads > 2 * threads || threads > 2 * roof->threads))
		string_list_add(
			warnings,
			"the roof was measured with %g thread%s, but the trace has %g per node, and threads share "
			"the L3 and DRAM bandwidth; measure roofs with %g",
			roof->threads, roof->threads == 1 ? "" : "s", threads, threads);
}

static void apply_request(struct carm_roof *roof, const struct carm_roof_request *request)
{
	const double divisor = request->keeps_totals ? 1 : roof->threads;

	if (request->uses_non_fma_peak && roof->non_fma_gflops > 0)
		roof->peak_gflops = roof->non_fma_gflops;
	for (enum carm_level level = 0; level < CARM_LEVEL_COUNT; level++)
		roof->gbps[level] /= divisor;
	roof->peak_gflops /= divisor;
	roof->non_fma_gflops /= divisor;
	roof->is_per_thread = !request->keeps_totals;
}

int carm_select_roof(struct carm_roof *roof, const struct carm_roofs *roofs, const struct carm_roof_request *request,
                     const struct carm_workload *workload, struct string_list *warnings, struct error *error)
{
	struct carm_roof_list candidates = find_matching_rows(roofs, request->attributes);

	add_assembled_roofs(&candidates, roofs, request->attributes);
	const int status = candidates.count ? require_one_machine(&candidates, roofs->name, error)
	                                    : fail_no_match(roofs, request, error);

	if (status == 0) {
		*roof = find_best_roof(&candidates, workload);
		warn_of_mismatch(roof, request, workload, warnings);
		apply_request(roof, request);
	}
	free(candidates.items);
	return status;
}

static void write_roof_table(struct carm_roof_list *candidates, const struct carm_roof_request *request, FILE *out)
{
	int widths[ATTRIBUTE_COUNT];

	for (enum carm_attribute attribute = 0; attribute < ATTRIBUTE_COUNT; attribute++) {
		size_t width = strlen(get_attribute_name(attribute));

		for (size_t i = 0; i < candidates->count; i++)
			width = max_size(width, strlen(candidates->items[i].attributes[attribute].text));
		widths[attribute] = (int)width + 1;
		fprintf(out, "%-*s", widths[attribute], get_attribute_name(attribute));
	}
	for (enum carm_level level = 0; level < CARM_LEVEL_COUNT; level++)
		fprintf(out, " %9s", carm_level_names[level]);
	fprintf(out, " %9s  (GB/s and GFLOP/s %s)\n", "peak", request->keeps_totals ? "in all" : "per thread");
	for (struct carm_roof *roof = candidates->items; roof < candidates->items + candidates->count; roof++) {
		apply_request(roof, request);
		for (enum carm_attribute attribute = 0; attribute < ATTRIBUTE_COUNT; attribute++)
			fprintf(out, "%-*s", widths[attribute],
			        *roof->attributes[attribute].text ? roof->attributes[attribute].text : "-");
		for (enum carm_level level = 0; level < CARM_LEVEL_COUNT; level++) {
			if (roof->gbps[level] > 0)
				fprintf(out, " %9.7g", roof->gbps[level]);
			else
				fprintf(out, " %9s", "-");
		}
		fprintf(out, " %9.7g\n", roof->peak_gflops);
	}
}

int carm_list_roofs(const struct carm_roofs *roofs, const struct carm_roof_request *request, FILE *out,
                    struct error *error)
{
	struct carm_roof_list candidates = find_matching_rows(roofs, request->attributes);
	struct carm_roof_request narrower = *request;
	struct string_table ratios = {};

	if (!*request->attributes[ATTRIBUTE_LDST].text)
		add_distinct(&ratios, &roofs->partials, ATTRIBUTE_LDST);
	for (size_t i = 0; i < max_size(ratios.strings.count, 1); i++) {
		if (ratios.strings.count)
			narrower.attributes[ATTRIBUTE_LDST] =
				carm_normalize_attribute(ATTRIBUTE_LDST, ratios.strings.items[i]);
		add_assembled_roofs(&candidates, roofs, narrower.attributes);
	}
	string_table_free(&ratios);
	if (!candidates.count)
		return fail_no_match(roofs, request, error);
	write_roof_table(&candidates, request, out);
	free(candidates.items);
	return 0;
}
