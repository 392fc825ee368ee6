#include "print/roofline_table.h"

#include "syntax/json.h"
#include "syntax/units.h"

#include <math.h>

enum { TIME_TEXT, TIME, SHARE, GFLOPS, AI, BOUND, ROOF, ROOF_GFLOPS, GAIN, GAIN_TEXT, VALUE, NAME, CELL_COUNT };

static const struct listing_column columns[CELL_COUNT] = {
	[TIME_TEXT] = { nullptr, "time", 8 },
	[TIME] = { "dur_ns" },
	[SHARE] = { "time_pct", "%", 5, 1 },
	[GFLOPS] = { "gflops", "GFLOP/s", 8, 3 },
	[AI] = { "ai", "FLOP/byte", 9, 4 },
	[BOUND] = { "bound", "bound by", 8 },
	[ROOF] = { "roof", "roof above", 10 },
	[ROOF_GFLOPS] = { "roof_gflops" },
	[GAIN] = { "gain" },
	[GAIN_TEXT] = { nullptr, "gain", 7 },
	[VALUE] = { "win_value" },
	[NAME] = { "region", "region" },
};

struct group_row {
	struct listing_cell cells[CELL_COUNT];
	struct units_text time, gain;
};

static struct listing_cell make_optional_text_cell(const char *text)
{
	return (struct listing_cell){ text, NAN };
}

static void fill_row(struct group_row *row, const struct carm_group *group, const struct carm_summary *summary)
{
	static const char *const bounds[] = { [CARM_MEMORY_BOUND] = "memory",
		                              [CARM_MIXED] = "mixed",
		                              [CARM_COMPUTE_BOUND] = "compute" };
	const double *values = group->sum.values, gain = group->gain;
	/* To the right of its ridge point, the roof of every level equals the peak. */
	const char *roof = !(values[CARM_ROOF] > 0)                ? nullptr
	                   : values[CARM_ROOF] == CARM_ABOVE_ROOFS ? "none"
	                   : group->roof_gflops == summary->roof->peak_gflops
	                           ? "peak"
	                           : carm_level_names[(size_t)values[CARM_ROOF] - 1];

	row->time = units_format_time((double)group->sum.dur_ns);
	snprintf(row->gain.text, sizeof row->gain.text, gain < 100 ? "%.2fx" : "%.0fx", gain);
	row->cells[TIME_TEXT] = LISTING_TEXT(row->time.text);
	row->cells[TIME] = LISTING_NUMBER(group->sum.dur_ns);
	row->cells[SHARE] = LISTING_NUMBER(100 * (double)group->sum.dur_ns / (double)summary->total.sum.dur_ns);
	row->cells[GFLOPS] = LISTING_NUMBER(values[CARM_GFLOPS]);
	row->cells[AI] = LISTING_NUMBER(values[CARM_AI]);
	row->cells[BOUND] =
		make_optional_text_cell(values[CARM_REGION] > 0 ? bounds[(size_t)values[CARM_REGION]] : nullptr);
	row->cells[ROOF] = make_optional_text_cell(roof);
	row->cells[ROOF_GFLOPS] = LISTING_NUMBER(group->roof_gflops);
	row->cells[GAIN] = LISTING_NUMBER(gain);
	row->cells[GAIN_TEXT] = make_optional_text_cell(isnan(gain) ? nullptr : row->gain.text);
	row->cells[VALUE] = LISTING_NUMBER(summary->header->window ? values[CARM_WIN_VALUE] : NAN);
	row->cells[NAME] = LISTING_TEXT(group->name);
}

void roofline_write_table(const struct carm_summary *summary, enum listing_format format, FILE *out)
{
	const size_t count =
		min_size(summary->groups.count, format == LISTING_TABLE ? ROOFLINE_MAX_SHOWN_GROUPS : SIZE_MAX);
	struct listing listing = listing_begin(out, format, columns, CELL_COUNT);
	struct group_row row;

	for (size_t i = 0; i <= count; i++) {
		fill_row(&row, i < count ? &summary->groups.items[i] : &summary->total, summary);
		listing_write_row(&listing, row.cells);
	}
	listing_end(&listing);
	if (count < summary->groups.count)
		fprintf(out, "%zu shorter regions are not listed; --format csv has them\n",
		        summary->groups.count - count);
}

void roofline_write_summary(const struct carm_summary *summary, const char *plot_name,
                            const struct string_list *warnings, FILE *out)
{
	const json_t *source = rawdata_to_json(summary->header->document);
	const size_t count = min_size(summary->groups.count, ROOFLINE_MAX_SHOWN_GROUPS);
	AUTO_FREE char *roof = carm_roof_format_description(summary->roof);
	json_t *document =
		json_pack("{si ss sO* so so so*}", "format", RAWDATA_FORMAT, "trace", summary->header->trace, "path",
	                  json_object_get(source, "path"), "roof", json_make_text(roof), "picture",
	                  json_make_text(plot_name), "warnings", json_copy(json_object_get(source, "warnings")));
	json_t *regions = json_array();
	struct group_row row;

	for (size_t i = 0; i < warnings->count; i++)
		rawdata_warn(rawdata_from_json(document), "%s", warnings->items[i]);
	for (size_t i = 0; i <= count; i++) {
		json_t *region = json_object();

		fill_row(&row, i < count ? &summary->groups.items[i] : &summary->total, summary);
		for (size_t c = 0; c < CELL_COUNT; c++)
			if (columns[c].key && (row.cells[c].text || isfinite(row.cells[c].number)))
				json_object_set_new(region, columns[c].key,
				                    row.cells[c].text ? json_make_text(row.cells[c].text)
				                                      : json_real(row.cells[c].number));
		json_array_append_new(regions, region);
	}
	json_object_set_new(document, "regions", regions);
	json_write_line(document, out);
	json_decref(document);
}
