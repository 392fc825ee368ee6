#include "metrics/settings.h"

#include "metrics/workload.h"

const struct option_spec pop_options[POP_OPTION_COUNT + 1] = {
	[POP_OPTION_METRICS] = { "--metrics", "-m", OPTION_CHOICE, "hybrid|simple",
	                         "split hybrid and GPU runs by runtime, or not" },
	[POP_OPTION_SCALING] = { "--scaling", "-s", OPTION_CHOICE, "auto|weak|strong",
	                         "whether the work grows with the processes" },
	[POP_OPTION_GPU_MODEL] = { "--pop-model-to-apply", "-pop-model --pop-model", OPTION_CHOICE, "talp|classic",
	                           "GPU runs as host and device, or as hybrid" },
	[POP_OPTION_WORKLOAD] = { "--workload", "--ratios-workload", OPTION_TEXT, "NAME=W,...",
	                          "the work of each run, by file name or size", OPTION_LIST | OPTION_MAP },
	[POP_OPTION_HOST_WORKLOAD] = { "--host-workload", "--ratios-host-workload", OPTION_TEXT, "NAME=W,...",
	                               "the same for the host rows alone", OPTION_LIST | OPTION_MAP },
	[POP_OPTION_DEVICE_WORKLOAD] = { "--device-workload", "--ratios-device-workload", OPTION_TEXT, "NAME=W,...",
	                                 "the same for the device rows alone", OPTION_LIST | OPTION_MAP },
	[POP_OPTION_SKIP_SIMULATION] = { "--skip-simulation", "-skip-simul", OPTION_FLAG, nullptr,
	                                 "leave out Serialization and Transfer" },
	[POP_OPTION_HYBRID_REPLAY] = { "--hyb-mpiomp", nullptr, OPTION_FLAG, nullptr,
	                               "expect OpenMP Serialization and Transfer" },
	[POP_OPTION_LIMIT] = { "--limit", nullptr, OPTION_COUNT, "N", "end of the x axis of plots; tables ignore it" },
	[POP_OPTION_ORDER] = { "--order-traces", "-ord", OPTION_CHOICE, "yes|not",
	                       "put the smallest run first, or keep the order" },
	[POP_OPTION_REGION] = { "--region", nullptr, OPTION_TEXT, "NAME",
	                        "the metrics of this region, not of the run" },
	[POP_OPTION_REGIONS] = { "--regions", nullptr, OPTION_FLAG, nullptr, "list the regions by the time they lose" },
};

static int parse_workload_options(struct settings *settings, enum domain domain, const struct options *options,
                                  struct error *error)
{
	const struct option_spec *spec = settings_get_workload_option(domain);

	if (options_find(options, spec) && domain == DOMAIN_ALL && settings->scaling == SCALING_STRONG)
		return FAIL(error, "%s describes weak scaling, and cannot be combined with --scaling strong",
		            spec->name);
	for (size_t i = 0; i < options->given.count; i++)
		if (options->given.items[i].spec == spec &&
		    workloads_parse(settings, domain, options->given.items[i].text, error) < 0)
			return -1;
	return 0;
}

int settings_parse_options(struct settings *settings, const struct options *options, struct error *error)
{
	/* Of two choices, the second is the one that sets a flag. */
	*settings = (struct settings){
		.is_simple = options_get_choice(options, &pop_options[POP_OPTION_METRICS]),
		.is_classic = options_get_choice(options, &pop_options[POP_OPTION_GPU_MODEL]),
		.keeps_order = options_get_choice(options, &pop_options[POP_OPTION_ORDER]),
		.skips_replay = options_find(options, &pop_options[POP_OPTION_SKIP_SIMULATION]),
		.expects_hybrid_replay = options_find(options, &pop_options[POP_OPTION_HYBRID_REPLAY]),
		.scaling = options_get_choice(options, &pop_options[POP_OPTION_SCALING]),
		.lists_regions = options_find(options, &pop_options[POP_OPTION_REGIONS]),
		.region = options_get_text(options, &pop_options[POP_OPTION_REGION], nullptr),
	};
	if (settings->lists_regions && settings->region)
		return FAIL(error, "--regions lists all regions, and cannot be combined with --region");
	for (enum domain domain = 0; domain < DOMAIN_COUNT; domain++)
		if (parse_workload_options(settings, domain, options, error) < 0)
			return -1;
	return 0;
}

void workload_list_free(struct workload_list *list)
{
	for (size_t i = 0; i < list->entries.count; i++)
		free(list->entries.items[i].name);
	free(list->entries.items);
	*list = (struct workload_list){};
}

void settings_free(struct settings *settings)
{
	for (enum domain domain = 0; domain < DOMAIN_COUNT; domain++)
		workload_list_free(&settings->workloads[domain]);
	*settings = (struct settings){};
}
