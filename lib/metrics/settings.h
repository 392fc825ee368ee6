/* The settings of an analysis, and their options. */
#pragma once

#include "metrics/formula.h"
#include "syntax/options.h"

enum pop_option {
	POP_OPTION_METRICS,
	POP_OPTION_SCALING,
	POP_OPTION_GPU_MODEL,
	POP_OPTION_WORKLOAD, /* one for each enum domain */
	POP_OPTION_HOST_WORKLOAD,
	POP_OPTION_DEVICE_WORKLOAD,
	POP_OPTION_SKIP_SIMULATION,
	POP_OPTION_HYBRID_REPLAY,
	POP_OPTION_LIMIT,
	POP_OPTION_ORDER,
	POP_OPTION_REGION,
	POP_OPTION_REGIONS,
	POP_OPTION_COUNT
};

/* The options of the metrics stage, for every command that runs it or forwards them. */
extern const struct option_spec pop_options[POP_OPTION_COUNT + 1];

static inline const struct option_spec *settings_get_workload_option(enum domain domain)
{
	return &pop_options[POP_OPTION_WORKLOAD + (int)domain];
}

enum scaling_choice { SCALING_AUTO, SCALING_WEAK, SCALING_STRONG };

struct workload {
	char *name; /* nullptr in a list without names, whose index is the position of the run */
	double value;
};

/* Empty if the option was not given. */
struct workload_list {
	VECTOR(struct workload) entries;
};

/* Leaves `list` empty. */
void workload_list_free(struct workload_list *list);

/* All zero is the default. */
struct settings {
	bool is_simple;  /* no hybrid, host or device tree */
	bool is_classic; /* GPU runs are shown as hybrid ones, not as host and device */
	bool keeps_order;
	bool skips_replay;
	bool expects_hybrid_replay;
	bool lists_regions; /* instead of the table */
	const char *region; /* the one to analyse, or nullptr; it points into the options */
	enum scaling_choice scaling;
	struct workload_list workloads[DOMAIN_COUNT];
	size_t subject_number; /* of the column to diagnose, from 1; 0 selects it from the runs */
};

/* Fails on invalid or conflicting options. Free the settings also after a failure. */
[[nodiscard]] int settings_parse_options(struct settings *settings, const struct options *options, struct error *error);

void settings_free(struct settings *settings);
