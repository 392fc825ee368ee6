#include "carm/counters.h"

#include "base/text.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

/* The families of counters that give the FLOPs, in order of preference. */
enum carm_source {
	SOURCE_INTEL,
	SOURCE_ZEN,
	SOURCE_ZEN_PARTS,
	SOURCE_ZEN1,
	SOURCE_A64FX,
	SOURCE_ARM,
	SOURCE_PAPI,
	SOURCE_PAPI_PLAIN,
	SOURCE_COUNT
};

struct carm_counter_spec {
	const char *name;
	enum carm_source source; /* for a memory counter: the family that it typically accompanies */
	enum carm_role role;
	enum carm_precision precision;
	enum carm_isa isa;
	uint32_t flops; /* per count; 0 means the SVE vector length divided by 128 bits */
};

const char *const carm_isa_names[CARM_ISA_COUNT] = { "scalar", "sse", "avx2", "avx512" };
const char *const carm_precision_names[CARM_PRECISION_COUNT] = { "dp", "sp" };
const char *const carm_role_names[CARM_ROLE_COUNT] = { "flops", "loads", "stores", "load-stores", "accesses" };

#define INTEL(umask, precision, isa, flops)                                                                            \
	"FP_ARITH_INST_RETIRED:" umask, SOURCE_INTEL, CARM_COUNTS_FLOPS, precision, isa, flops
#define OPERATIONS(source, precision) source, CARM_COUNTS_FLOPS, precision, CARM_ISA_COUNT, 1
#define SVE_OPERATIONS(source, precision) source, CARM_COUNTS_FLOPS, precision, CARM_ISA_COUNT, 0
#define MEMORY(source, role) source, role, CARM_PRECISION_COUNT, CARM_ISA_COUNT
#define EITHER CARM_PRECISION_COUNT

/* The hardware itself counts a fused multiply-add as two. A row with a null name ends the table. */
static const struct carm_counter_spec counter_specs[] = {
	{ INTEL("SCALAR_DOUBLE", CARM_DP, CARM_SCALAR, 1) },
	{ INTEL("128B_PACKED_DOUBLE", CARM_DP, CARM_SSE, 2) },
	{ INTEL("256B_PACKED_DOUBLE", CARM_DP, CARM_AVX2, 4) },
	{ INTEL("512B_PACKED_DOUBLE", CARM_DP, CARM_AVX512, 8) },
	{ INTEL("SCALAR_SINGLE", CARM_SP, CARM_SCALAR, 1) },
	{ INTEL("128B_PACKED_SINGLE", CARM_SP, CARM_SSE, 4) },
	{ INTEL("256B_PACKED_SINGLE", CARM_SP, CARM_AVX2, 8) },
	{ INTEL("512B_PACKED_SINGLE", CARM_SP, CARM_AVX512, 16) },
	{ "MEM_INST_RETIRED:ALL_LOADS", MEMORY(SOURCE_INTEL, CARM_COUNTS_LOADS) },
	{ "MEM_INST_RETIRED:ALL_STORES", MEMORY(SOURCE_INTEL, CARM_COUNTS_STORES) },
	{ "MEM_INST_RETIRED:ANY", MEMORY(SOURCE_INTEL, CARM_COUNTS_ACCESSES) },
	{ "MEM_INST_RETIRED:ALL", MEMORY(SOURCE_INTEL, CARM_COUNTS_ACCESSES) },

	{ "RETIRED_SSE_AVX_FLOPS:ANY", OPERATIONS(SOURCE_ZEN, EITHER) },
	{ "RETIRED_SSE_AVX_FLOPS:ADD_SUB_FLOPS", OPERATIONS(SOURCE_ZEN_PARTS, EITHER) },
	{ "RETIRED_SSE_AVX_FLOPS:MULT_FLOPS", OPERATIONS(SOURCE_ZEN_PARTS, EITHER) },
	{ "RETIRED_SSE_AVX_FLOPS:DIV_FLOPS", OPERATIONS(SOURCE_ZEN_PARTS, EITHER) },
	{ "RETIRED_SSE_AVX_FLOPS:MAC_FLOPS", OPERATIONS(SOURCE_ZEN_PARTS, EITHER) },
	{ "RETIRED_SSE_AVX_OPERATIONS:DP_ADD_SUB_FLOPS", OPERATIONS(SOURCE_ZEN1, CARM_DP) },
	{ "RETIRED_SSE_AVX_OPERATIONS:DP_MULT_FLOPS", OPERATIONS(SOURCE_ZEN1, CARM_DP) },
	{ "RETIRED_SSE_AVX_OPERATIONS:DP_DIV_FLOPS", OPERATIONS(SOURCE_ZEN1, CARM_DP) },
	{ "RETIRED_SSE_AVX_OPERATIONS:DP_MULT_ADD_FLOPS", OPERATIONS(SOURCE_ZEN1, CARM_DP) },
	{ "RETIRED_SSE_AVX_OPERATIONS:SP_ADD_SUB_FLOPS", OPERATIONS(SOURCE_ZEN1, CARM_SP) },
	{ "RETIRED_SSE_AVX_OPERATIONS:SP_MULT_FLOPS", OPERATIONS(SOURCE_ZEN1, CARM_SP) },
	{ "RETIRED_SSE_AVX_OPERATIONS:SP_DIV_FLOPS", OPERATIONS(SOURCE_ZEN1, CARM_SP) },
	{ "RETIRED_SSE_AVX_OPERATIONS:SP_MULT_ADD_FLOPS", OPERATIONS(SOURCE_ZEN1, CARM_SP) },
	{ "LS_DISPATCH:LD_DISPATCH", MEMORY(SOURCE_ZEN, CARM_COUNTS_LOADS) },
	{ "LS_DISPATCH:STORE_DISPATCH", MEMORY(SOURCE_ZEN, CARM_COUNTS_STORES) },
	{ "LS_DISPATCH:LD_ST_DISPATCH", MEMORY(SOURCE_ZEN, CARM_COUNTS_UPDATES) },

	{ "FP_DP_FIXED_OPS_SPEC", OPERATIONS(SOURCE_A64FX, CARM_DP) },
	{ "FP_DP_SCALE_OPS_SPEC", SVE_OPERATIONS(SOURCE_A64FX, CARM_DP) },
	{ "FP_SP_FIXED_OPS_SPEC", OPERATIONS(SOURCE_A64FX, CARM_SP) },
	{ "FP_SP_SCALE_OPS_SPEC", SVE_OPERATIONS(SOURCE_A64FX, CARM_SP) },
	{ "FP_FIXED_OPS_SPEC", OPERATIONS(SOURCE_ARM, EITHER) },
	{ "FP_SCALE_OPS_SPEC", SVE_OPERATIONS(SOURCE_ARM, EITHER) },
	{ "LD_SPEC", MEMORY(SOURCE_ARM, CARM_COUNTS_LOADS) },
	{ "ST_SPEC", MEMORY(SOURCE_ARM, CARM_COUNTS_STORES) },
	{ "LDST_SPEC", MEMORY(SOURCE_ARM, CARM_COUNTS_ACCESSES) },

	{ "PAPI_DP_OPS", OPERATIONS(SOURCE_PAPI, CARM_DP) },
	{ "PAPI_SP_OPS", OPERATIONS(SOURCE_PAPI, CARM_SP) },
	{ "PAPI_FP_OPS", OPERATIONS(SOURCE_PAPI_PLAIN, EITHER) },
	{ "PAPI_LD_INS", MEMORY(SOURCE_PAPI, CARM_COUNTS_LOADS) },
	{ "PAPI_SR_INS", MEMORY(SOURCE_PAPI, CARM_COUNTS_STORES) },
	{ "PAPI_LST_INS", MEMORY(SOURCE_PAPI, CARM_COUNTS_ACCESSES) },
	{},
};

static const char *resolve_event_alias(const char *event)
{
	static const char *const aliases[][2] = {
		{ "FP_ARITH", "FP_ARITH_INST_RETIRED" },
		{ "MEM_UOPS_RETIRED", "MEM_INST_RETIRED" },
	};

	for (size_t i = 0; i < COUNT_OF(aliases); i++)
		if (strcmp(event, aliases[i][0]) == 0)
			return aliases[i][1];
	return event;
}

/* Returns the first word of a .pcf label as counter_specs writes it; the caller frees it. libpfm's syntax is
 * "pmu::event:umask:modifier=1", which older Extrae versions put in parentheses. */
static char *normalize_counter_name(const char *label)
{
	label += *label == '(';
	AUTO_FREE char *word = text_format("%.*s", (int)strcspn(label, ") \t"), label);
	char *rest = word;

	for (char *cursor = word; *cursor; cursor++) {
		*cursor = (char)toupper((unsigned char)*cursor);
		if (cursor > word && cursor[-1] == ':' && *cursor == ':')
			rest = cursor + 1;
	}
	char *name = text_copy(resolve_event_alias(strsep(&rest, ":.")));

	for (const char *part; (part = strsep(&rest, ":."));)
		if (!strchr(part, '=') && strlen(part) > 1)
			text_append(&name, ":%s", part);
	/* These two events have the default unit mask ANY. */
	if (strcmp(name, "RETIRED_SSE_AVX_FLOPS") == 0 || strcmp(name, "MEM_INST_RETIRED") == 0)
		text_append(&name, ":ANY");
	return name;
}

static const struct carm_counter_spec *find_counter_spec(const char *label)
{
	AUTO_FREE char *name = normalize_counter_name(label);

	for (const struct carm_counter_spec *spec = counter_specs; spec->name; spec++)
		if (strcmp(spec->name, name) == 0)
			return spec;
	return nullptr;
}

static double get_sve_bits(enum carm_source source, struct carm_assumptions assumptions)
{
	return assumptions.sve_bits > 0 ? assumptions.sve_bits : source == SOURCE_A64FX ? 512 : 128;
}

static bool is_needed(const struct carm_counters *counters, const struct carm_counter_spec *spec)
{
	const carm_mask *role_masks = counters->role_masks;

	if (spec->role == CARM_COUNTS_FLOPS)
		return !role_masks[spec->role] ||
		       counters->items[__builtin_ctz(role_masks[spec->role])].spec->source == spec->source;
	if (spec->role == CARM_COUNTS_UPDATES)
		return role_masks[CARM_COUNTS_LOADS] | role_masks[CARM_COUNTS_STORES];
	return !role_masks[spec->role];
}

static void add_counter(struct carm_counters *counters, const struct carm_counter_spec *spec, uint32_t type)
{
	const carm_mask bit = 1U << counters->count;
	const double flops = spec->flops ? spec->flops : get_sve_bits(spec->source, counters->assumptions) / 128;

	counters->items[counters->count++] = (struct carm_counter){
		spec,      spec->name,      type,  spec->role,
		spec->isa, spec->precision, flops, flops * (spec->precision == CARM_SP ? 4 : 8)
	};
	counters->role_masks[spec->role] |= bit;
	if (spec->role == CARM_COUNTS_FLOPS) {
		counters->isa_masks[spec->isa] |= bit;
		counters->precision_masks[spec->precision] |= bit;
	}
}

struct carm_counters carm_counters_match(const struct trace_labels *labels, const struct map *unsampled_types,
                                         struct carm_assumptions assumptions)
{
	struct carm_counters counters = { .assumptions = assumptions };
	const struct trace_channel *declared[COUNT_OF(counter_specs)] = {};

	for (const struct trace_channel *type = labels->channels.items;
	     type < labels->channels.items + labels->channels.count; type++) {
		const struct carm_counter_spec *spec = find_counter_spec(type->name);

		if (spec && !declared[spec - counter_specs] && map_get(unsampled_types, type->id) == MAP_ABSENT &&
		    trace_find_channel(labels, type->id) == type)
			declared[spec - counter_specs] = type;
	}
	for (size_t i = 0; counter_specs[i].name; i++)
		if (declared[i] && is_needed(&counters, &counter_specs[i]))
			add_counter(&counters, &counter_specs[i], declared[i]->id);

	const bool is_all_single = counters.precision_masks[CARM_SP] == counters.role_masks[CARM_COUNTS_FLOPS];

	counters.access_bytes = assumptions.access_bytes > 0        ? assumptions.access_bytes
	                        : carm_counters_have_isa(&counters) ? NAN
	                        : is_all_single                     ? 4
	                                                            : 8;
	return counters;
}

bool carm_counters_cover_memory(const struct carm_counters *counters, carm_mask sampled)
{
	const carm_mask loads = counters->role_masks[CARM_COUNTS_LOADS],
			stores = counters->role_masks[CARM_COUNTS_STORES];
	const carm_mask accesses = counters->role_masks[CARM_COUNTS_ACCESSES];

	return sampled & accesses || (!((loads | stores) & ~sampled) && (!accesses || (loads && stores)));
}

/* A Zen core has six counters and each FLOP event occupies two, so the unit masks of SOURCE_ZEN_PARTS cannot be
 * counted together. */
static const struct {
	const char *title;
	enum carm_source flops, memory; /* the sources to recommend */
	bool is_default;                /* recommended if the trace has no FLOP counter */
} sources[SOURCE_COUNT] = {
	[SOURCE_INTEL] = { "Intel", SOURCE_INTEL, SOURCE_INTEL, true },
	[SOURCE_ZEN] = { "AMD Zen 2 and later", SOURCE_ZEN, SOURCE_ZEN, true },
	[SOURCE_ZEN_PARTS] = { "AMD Zen 2 and later", SOURCE_ZEN, SOURCE_ZEN },
	[SOURCE_ZEN1] = { "AMD Zen 1", SOURCE_PAPI, SOURCE_ZEN },
	[SOURCE_A64FX] = { "Arm A64FX", SOURCE_A64FX, SOURCE_ARM },
	[SOURCE_ARM] = { "Arm", SOURCE_ARM, SOURCE_ARM, true },
	[SOURCE_PAPI] = { "PAPI presets", SOURCE_PAPI, SOURCE_PAPI, true },
	[SOURCE_PAPI_PLAIN] = { "PAPI presets", SOURCE_PAPI_PLAIN, SOURCE_PAPI },
};

/* The source of the FLOP counters, or else of the first counter, or else SOURCE_INTEL. */
static enum carm_source get_source(const struct carm_counters *counters)
{
	const carm_mask flops = counters->role_masks[CARM_COUNTS_FLOPS];

	return counters->count ? counters->items[flops ? __builtin_ctz(flops) : 0].spec->source : SOURCE_INTEL;
}

static bool is_in_counter_set(const struct carm_counter_spec *spec, enum carm_source flops, enum carm_source memory)
{
	return spec->source == (spec->role == CARM_COUNTS_FLOPS ? flops : memory) && spec->role != CARM_COUNTS_ACCESSES;
}

/* Extrae allows eight counters per set, so each precision has its own set. Zen has no free counters for instructions
 * and cycles. */
static char *format_counter_set(enum carm_source source, enum carm_precision precision)
{
	const enum carm_source memory = sources[source].memory;
	AUTO_FREE char *names = memory == SOURCE_ZEN ? nullptr : text_copy("PAPI_TOT_INS,PAPI_TOT_CYC");

	for (const struct carm_counter_spec *spec = counter_specs; spec->name; spec++)
		if (is_in_counter_set(spec, sources[source].flops, memory) &&
		    (spec->precision == precision || spec->precision == CARM_PRECISION_COUNT))
			text_append(&names, "%s%s", names ? "," : "", spec->name);
	return text_format("<set enabled=\"yes\" domain=\"all\">%s</set>", names);
}

int carm_counters_require(const struct carm_counters *counters, struct error *error)
{
	const bool has_flops = counters->role_masks[CARM_COUNTS_FLOPS];

	if (has_flops && carm_counters_get_memory_mask(counters))
		return 0;
	const bool is_single = counters->precision_masks[CARM_SP] && !counters->precision_masks[CARM_DP];
	AUTO_FREE char *set = format_counter_set(get_source(counters), is_single ? CARM_SP : CARM_DP);

	return FAIL(error, "has no %s; trace again with this counter set in extrae.xml (%s; --counters shows more): %s",
	            has_flops         ? "memory counter"
	            : counters->count ? "FLOP counter"
	                              : "FLOP counter and no memory counter",
	            sources[get_source(counters)].title, set);
}

static bool is_missing(const struct carm_counters *counters, const struct carm_counter_spec *spec)
{
	const enum carm_source source = get_source(counters);

	if (!is_in_counter_set(spec, source, sources[source].memory))
		return false;
	if (spec->role != CARM_COUNTS_FLOPS)
		return !counters->role_masks[spec->role];
	for (uint32_t i = 0; i < counters->count; i++)
		if (counters->items[i].spec == spec)
			return false;
	return true;
}

static void warn_missing_counters(const struct carm_counters *counters, struct rawdata *document)
{
	const carm_mask *role_masks = counters->role_masks;
	AUTO_FREE char *names = nullptr;

	for (const struct carm_counter_spec *spec = counter_specs; spec->name; spec++) {
		if (!is_missing(counters, spec))
			continue;
		if (spec->role == CARM_COUNTS_FLOPS)
			text_append(&names, "%s%s", names ? ", " : "", spec->name);
		else if (spec->role != CARM_COUNTS_UPDATES && !role_masks[CARM_COUNTS_ACCESSES])
			rawdata_warn(document, "%s are not counted, so intensities are too high; add %s",
			             carm_role_names[spec->role], spec->name);
	}
	if (names)
		rawdata_warn(document,
		             "the trace has no %s, so those FLOPs are not counted; --counters prints counter sets for "
		             "extrae.xml",
		             names);
}

static void warn_unused_counter(const struct carm_counters *counters, const struct trace_channel *type,
                                struct rawdata *document)
{
	const struct carm_counter_spec *spec = find_counter_spec(type->name);
	AUTO_FREE char *name = normalize_counter_name(type->name);

	if (!spec && text_starts_with(name, "FP_ARITH_INST_RETIRED"))
		rawdata_warn(document,
		             "%s is ignored: it does not count a single vector width in single or double precision",
		             name);
	for (uint32_t i = 0; i < counters->count; i++)
		if (counters->items[i].spec == spec && counters->items[i].type != type->id)
			rawdata_warn(document, "%s has two event types; %u is used and %u is ignored", name,
			             counters->items[i].type, type->id);
}

void carm_counters_warn(const struct carm_counters *counters, const struct trace_labels *labels,
                        struct rawdata *document)
{
	bool has_sve = false;

	for (uint32_t i = 0; i < counters->count; i++)
		has_sve |= counters->items[i].role == CARM_COUNTS_FLOPS && !counters->items[i].spec->flops;
	for (size_t i = 0; i < labels->channels.count; i++)
		warn_unused_counter(counters, &labels->channels.items[i], document);
	warn_missing_counters(counters, document);
	if (has_sve && counters->assumptions.sve_bits == 0)
		rawdata_warn(document,
		             "the SVE vector length is assumed to be %g bits; if that is wrong, specify --sve-bits",
		             get_sve_bits(get_source(counters), counters->assumptions));
	if (!carm_counters_have_isa(counters) && counters->assumptions.access_bytes == 0)
		rawdata_warn(document,
		             "these counters do not distinguish vector widths, so a load or store is assumed to move "
		             "%g bytes; for vector code specify --access-bytes",
		             counters->access_bytes);
}

static void write_counter_sets(enum carm_source source, FILE *out)
{
	static const char *const titles[CARM_PRECISION_COUNT] = { ", double precision", ", single precision" };
	const struct carm_counter_spec *first = counter_specs;

	while (first->source != sources[source].flops || first->role != CARM_COUNTS_FLOPS)
		first++;
	const bool has_precision = first->precision != CARM_PRECISION_COUNT;

	for (enum carm_precision precision = CARM_DP; precision <= (has_precision ? CARM_SP : CARM_DP); precision++) {
		AUTO_FREE char *set = format_counter_set(source, precision);

		fprintf(out, "<!-- %s%s -->\n%s\n", sources[source].title, has_precision ? titles[precision] : "", set);
	}
}

void carm_counters_print(const struct carm_counters *counters, FILE *out)
{
	const bool is_known = counters->role_masks[CARM_COUNTS_FLOPS];

	for (const struct carm_counter *counter = counters->items; counter < counters->items + counters->count;
	     counter++) {
		fprintf(out, "matched  %-44s %9u  ", counter->name, counter->type);
		if (counter->role == CARM_COUNTS_FLOPS)
			fprintf(out, "%g FLOP each\n", counter->flops);
		else
			fprintf(out, "%s\n", carm_role_names[counter->role]);
	}
	for (const struct carm_counter_spec *spec = counter_specs; spec->name && counters->count; spec++)
		if (is_missing(counters, spec))
			fprintf(out, "missing  %s\n", spec->name);
	fprintf(out, "%s\nPut one of these sets in <counters><cpu> of extrae.xml:\n",
	        counters->count ? "" : "No counter is matched.\n");
	for (enum carm_source source = 0; source < SOURCE_COUNT; source++)
		if (is_known ? source == get_source(counters) : sources[source].is_default)
			write_counter_sets(source, out);
}
