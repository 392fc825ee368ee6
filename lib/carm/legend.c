#include "carm/legend.h"

#include "base/string_list.h"
#include "base/text.h"
#include "syntax/csv.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

uint64_t carm_make_value_key(double value)
{
	const double canonical = isnan(value) ? NAN : value + 0.0; /* -0 equals 0, and all NaNs are equal */
	uint64_t key;

	memcpy(&key, &canonical, sizeof key);
	return key;
}

void carm_legend_add(struct carm_legend *legend, double min, double max, const char *label, uint32_t colour)
{
	if (min == max)
		map_put(&legend->value_to_index, carm_make_value_key(min), (uint32_t)legend->entries.count);
	else
		VECTOR_PUSH(&legend->ranges, (uint32_t)legend->entries.count);
	VECTOR_PUSH(&legend->entries, (struct carm_legend_entry){ min, max, text_make_printable(label), colour });
}

int carm_legend_check(const struct carm_legend *legend, struct error *error)
{
	if (legend->ranges.count <= CARM_RANGE_LIMIT)
		return 0;
	return FAIL(error, "the legend has more than %d ranges; export the timeline with fewer steps",
	            CARM_RANGE_LIMIT);
}

/* Parses "r,g,b" at the end of `line`, and removes it. */
static bool parse_trailing_colour(char *line, uint32_t *colour)
{
	char *end = line + strlen(line);

	*colour = 0;
	for (uint32_t shift = 0; shift < 24; shift += 8) {
		while (end > line && end[-1] == ' ')
			end--;
		char *digits = end;

		while (digits > line && isdigit((unsigned char)digits[-1]))
			digits--;
		const unsigned long channel = strtoul(digits, nullptr, 10);

		if (digits == end)
			return false;
		while (shift < 16 && digits > line && digits[-1] == ' ')
			digits--;
		if (digits == line || channel > 255 || (shift < 16 && digits[-1] != ','))
			return false;
		*colour |= (uint32_t)channel << shift;
		end = digits - 1;
	}
	*end = '\0';
	return true;
}

/* Parses a line such as `1.000000 "label" 0,0,255` or `0.05-0.52 "label" 0,0,255`. */
static bool parse_entry(struct carm_legend *legend, char *line)
{
	char *end;
	uint32_t colour;

	if (!parse_trailing_colour(line, &colour))
		return false;
	const double min = strtod(line, &end), max = *end == '-' ? strtod(end + 1, &end) : min;

	if (end == line || !isfinite(min) || !isfinite(max))
		return false;
	char *label = text_trim(end + (*end == ','));
	const bool is_quoted = *label == '"';

	label += is_quoted;
	if (is_quoted && text_ends_with(label, "\""))
		label[strlen(label) - 1] = '\0';
	carm_legend_add(legend, min, max, label, colour);
	return true;
}

/* A spreadsheet splits a legend line into cells at its separator, so the cells are joined again. */
static char *join_cells(const struct csv_reader *csv)
{
	const struct string_list cells = { csv->cells.items, csv->cells.count };
	char *line = string_list_join(&cells, ",");

	for (size_t i = strspn(line, " "); cells.items[0][i] && line[i] != ' '; i++)
		if (line[i] == ',')
			line[i] = '.';
	return line;
}

int carm_legend_read(struct carm_legend *legend, const char *path, struct error *error)
{
	struct csv_reader csv;
	int status = csv_open(&csv, path, error);

	csv.keeps_blanks = true;
	while (status == 0 && csv_read_row(&csv)) {
		AUTO_FREE char *line = join_cells(&csv);
		char *text = text_trim(line);

		if (!parse_entry(legend, text) && (isdigit((unsigned char)*text) || *text == '-'))
			status = FAIL(error, "%s:%zu: invalid legend line; expected the form 1 \"label\" 0,0,255", path,
			              csv.line);
		else if ((status = carm_legend_check(legend, error)) < 0)
			error_add_prefix(error, "%s:%zu: ", path, csv.line);
	}
	csv_close(&csv);
	return status;
}

const struct carm_legend_entry *carm_legend_find(const struct carm_legend *legend, double value)
{
	const uint32_t index = map_get(&legend->value_to_index, carm_make_value_key(value));

	if (index != MAP_ABSENT)
		return &legend->entries.items[index];
	for (size_t i = 0; i < legend->ranges.count; i++) {
		const struct carm_legend_entry *entry = &legend->entries.items[legend->ranges.items[i]];

		if (value >= entry->min && value <= entry->max)
			return entry;
	}
	return nullptr;
}

void carm_legend_free(struct carm_legend *legend)
{
	for (size_t i = 0; i < legend->entries.count; i++)
		free(legend->entries.items[i].label);
	free(legend->entries.items);
	free(legend->ranges.items);
	map_free(&legend->value_to_index);
}
