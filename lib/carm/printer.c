#include "carm/printer.h"

#include "base/number.h"
#include "base/text.h"

#include <jansson.h>
#include <math.h>
#include <string.h>

constexpr size_t BLOCK_SIZE = 128 * KIB;
constexpr size_t MAX_LINE_SIZE =
	COLUMN_COUNT * (sizeof carm_columns[0].key + NUMBER_BUFFER_SIZE); /* without the label */

struct printer {
	enum carm_format format;
	const struct trace *trace;
	const struct carm_legend *legend;
	uint8_t columns[COLUMN_COUNT]; /* those between the thread and the label */
	uint32_t column_count;
	struct string_list labels; /* the labels of the legend, escaped for `format` */
	size_t longest_label;
	uint32_t thread;
	char line_prefix[64]; /* common to all lines of `thread` */
	size_t line_prefix_length;
};

static char *escape_label(enum carm_format format, const char *label)
{
	if (format == CARM_TSV) /* a spreadsheet must not parse it as a formula or an opening quote */
		return text_format("%s%s", *label && strchr("=+-@\"", *label) ? "'" : "", label);
	json_auto_t *string = json_string(label);

	return memory_require(json_dumps(string, JSON_ENCODE_ANY));
}

static void select_columns(struct printer *printer, bool are_sums, bool has_roof, FILE *out)
{
	static const uint32_t flags[2][2] = { [CARM_JSON] = { IN_BURST_LINE, IN_SUM_LINE },
		                              [CARM_TSV] = { IN_BURST_TABLE, IN_SUM_TABLE } };

	for (size_t i = 0; i < COLUMN_COUNT; i++) {
		const struct carm_column *column = &carm_columns[i];

		if (!(column->flags & flags[printer->format][are_sums]) ||
		    (column->flags & ONLY_WITH_ROOF && !has_roof))
			continue;
		if (i != COLUMN_THREAD && i != COLUMN_LABEL)
			printer->columns[printer->column_count++] = (uint8_t)i;
		if (printer->format == CARM_TSV)
			fprintf(out, "%.*s%c", (int)strcspn(column->key + 1, "\""), column->key + 1,
			        i == COLUMN_LABEL ? '\n' : '\t');
	}
}

static void change_thread(struct printer *printer, uint32_t thread)
{
	const struct trace_thread_name name = thread == CARM_ALL_THREADS
	                                              ? (struct trace_thread_name){ CARM_ALL_THREADS_NAME }
	                                              : trace_format_thread_name(printer->trace, thread);

	printer->thread = thread;
	printer->line_prefix_length =
		(size_t)(printer->format == CARM_JSON
	                         ? snprintf(printer->line_prefix, sizeof printer->line_prefix, "{%s\"%s\"",
	                                    carm_columns[COLUMN_THREAD].key, name.text)
	                         : snprintf(printer->line_prefix, sizeof printer->line_prefix, "%s", name.text));
}

/* Writes the separator and key that precede a value. An unknown value is "NA" in TSV, and is omitted in JSON. */
INLINE char *format_value_prefix(char *out, enum carm_format format, const struct carm_column *column, bool is_known)
{
	if (format == CARM_TSV)
		return (char *)memcpy(out, "\tNA", sizeof "\tNA") + (is_known ? 1 : 3);
	*out = ',';
	memcpy(out + 1, column->key, sizeof column->key);
	return is_known ? out + 1 + column->key_length : out;
}

static char *format_line(char *out, struct printer *printer, const struct carm_point *point)
{
	const int64_t times_ns[COLUMN_METRICS] = { 0, point->start_ns, point->dur_ns, point->end_ns };
	const struct carm_legend_entry *entry = carm_legend_find(printer->legend, point->values[CARM_WIN_VALUE]);
	const enum carm_format format = printer->format;

	if (UNLIKELY(point->thread != printer->thread || !printer->line_prefix_length))
		change_thread(printer, point->thread);
	out = (char *)memcpy(out, printer->line_prefix, sizeof printer->line_prefix) + printer->line_prefix_length;
	for (uint32_t i = 0; i < printer->column_count; i++) {
		const uint32_t column = printer->columns[i];
		const bool is_known = column < COLUMN_METRICS || !isnan(point->values[column - COLUMN_METRICS]);

		out = format_value_prefix(out, format, &carm_columns[column], is_known);
		if (column < COLUMN_METRICS)
			out = number_format_integer(out, (uint64_t)times_ns[column]);
		else if (is_known)
			out = number_format(out, point->values[column - COLUMN_METRICS]);
	}
	out = format_value_prefix(out, format, &carm_columns[COLUMN_LABEL], entry);
	if (entry)
		out = stpcpy(out, printer->labels.items[entry - printer->legend->entries.items]);
	if (format == CARM_JSON)
		*out++ = '}';
	*out++ = '\n';
	return out;
}

void carm_print_points(struct carm_iterator *iterator, const struct trace *trace, const struct carm_roof *roof,
                       enum carm_format format, FILE *out)
{
	struct printer printer = { format, trace, &iterator->window->legend };
	struct carm_point point;

	for (size_t i = 0; i < printer.legend->entries.count; i++) {
		const char *label = string_list_add_owned(&printer.labels,
		                                          escape_label(format, printer.legend->entries.items[i].label));

		printer.longest_label = max_size(printer.longest_label, strlen(label));
	}
	select_columns(&printer, iterator->filter.grouping != CARM_BY_BURST, roof, out);
	AUTO_FREE char *block = memory_alloc(BLOCK_SIZE + MAX_LINE_SIZE + printer.longest_label, 1);

	for (bool has_more = true; has_more && !ferror(out);) {
		char *end = block;

		while (end < block + BLOCK_SIZE && (has_more = carm_iterator_next(iterator, &point))) {
			if (roof)
				carm_roof_classify_point(roof, &point);
			end = format_line(end, &printer, &point);
		}
		fwrite(block, 1, (size_t)(end - block), out);
	}
	string_list_free(&printer.labels);
}
