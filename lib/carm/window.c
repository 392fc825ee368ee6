#include "carm/window.h"

#include "base/text.h"
#include "io/path.h"
#include "syntax/csv.h"
#include "syntax/units.h"

#include <ctype.h>
#include <math.h>
#include <string.h>
#include <unistd.h>

enum { THREAD, START, DURATION, VALUE };

struct row {
	int64_t begin_ns, end_ns;
	double value;
	uint32_t thread;
};

struct rows {
	struct row *items;
	size_t count, capacity;
};

/* Returns the last unit named in the row, since the trace's path precedes the unit in a header; or else `unit_ns`. */
static int64_t find_unit_ns(const struct csv_reader *csv, int64_t unit_ns)
{
	static const struct {
		const char *name;
		int64_t ns;
	} units[] = { { "nanoseconds", 1 },      { "microseconds", 1000 },   { "milliseconds", 1000000 },
		      { "seconds", 1000000000 }, { "minutes", 60000000000 }, { "hours", 3600000000000 },
		      { "days", 86400000000000 } };

	for (size_t cell = 0; cell < csv->cells.count; cell++) {
		const char *const text = csv->cells.items[cell];

		for (const char *word = text; *word; word++) {
			for (size_t i = 0; i < COUNT_OF(units) && (word == text || strchr(" :#=", word[-1])); i++) {
				const size_t length = strlen(units[i].name);

				if (strncasecmp(word, units[i].name, length) == 0 && strchr(" :", word[length]))
					unit_ns = units[i].ns;
			}
		}
	}
	return unit_ns;
}

uint32_t carm_find_thread(const struct trace *trace, const char *name)
{
	unsigned long parts[3];
	char *end;

	for (size_t i = 0; i < COUNT_OF(parts); i++, name = end + 1) {
		parts[i] = strtoul(name, &end, 10) - 1;
		if (*end != (i + 1 < COUNT_OF(parts) ? '.' : '\0'))
			return TRACE_NO_THREAD;
	}
	return trace_find_thread(trace, parts[0], parts[1], parts[2]);
}

static int read_time(const struct csv_reader *csv, size_t column, const char *description, int64_t unit_ns,
                     int64_t *time_ns, struct error *error)
{
	double time;

	if (csv_parse_number(csv, column, description, &time, error) < 0)
		return -1;
	if (time < 0 || time * (double)unit_ns > (double)TRACE_TIME_LIMIT_NS)
		return FAIL(error, "%s:%zu: %s is %g, which is out of range", csv->name, csv->line, description, time);
	*time_ns = llround(time * (double)unit_ns);
	return 0;
}

static int read_rows(struct rows *rows, struct csv_reader *csv, int64_t unit_ns, const struct trace *trace,
                     struct error *error)
{
	while (csv_read_row(csv)) {
		const char *name = csv_get_cell(csv, THREAD);
		struct row row = { .thread = carm_find_thread(trace, name) };

		if (*name == '#' || (!rows->count && !isdigit((unsigned char)*name))) {
			unit_ns = strstr(name, ":CSV:") ? find_unit_ns(csv, unit_ns) : unit_ns;
			continue;
		}
		if (row.thread == TRACE_NO_THREAD)
			return FAIL(error, "%s:%zu: the trace has no thread '%.40s'; export a timeline of its threads",
			            csv->name, csv->line, name);
		if (read_time(csv, START, "the start", unit_ns, &row.begin_ns, error) < 0 ||
		    read_time(csv, DURATION, "the duration", unit_ns, &row.end_ns, error) < 0 ||
		    csv_parse_number(csv, VALUE, "the value", &row.value, error) < 0)
			return -1;
		if (row.begin_ns / 2 > trace->declared_end_ns + unit_ns && trace->declared_end_ns)
			return FAIL(error, "%s:%zu: starts at %s, but the trace ends at %s; is --window-unit right?",
			            csv->name, csv->line, units_format_time((double)row.begin_ns).text,
			            units_format_time((double)trace->declared_end_ns).text);
		/* Paraver rounds start and duration to two decimals; the margin closes the resulting gap before the
		 * next row. */
		row.end_ns += row.begin_ns + unit_ns / 50;
		VECTOR_PUSH(rows, row);
	}
	return rows->count ? 0 : FAIL(error, "%s: has no rows of thread, start, duration and value", csv->name);
}

static int compare_rows(const void *left, const void *right)
{
	const struct row *a = left, *b = right;

	if (a->thread != b->thread)
		return a->thread < b->thread ? -1 : 1;
	if (a->begin_ns != b->begin_ns)
		return a->begin_ns < b->begin_ns ? -1 : 1;
	return (a->end_ns > b->end_ns) - (a->end_ns < b->end_ns);
}

void carm_steps_add(struct carm_steps *steps, int64_t begin_ns, double value)
{
	steps->count -= steps->count && steps->items[steps->count - 1].begin_ns >= begin_ns;
	if (!steps->count || steps->items[steps->count - 1].value != value)
		VECTOR_PUSH(steps, (struct carm_step){ begin_ns, value });
}

static void init_window(struct carm_window *window, const char *name, const struct trace *trace)
{
	*window = (struct carm_window){ text_make_printable(name),
		                        memory_alloc(trace->thread_count, sizeof *window->thread_steps),
		                        trace->thread_count };
}

char *carm_window_format_legend_path(const char *path)
{
	const char *dot = strrchr(path_get_basename(path), '.');

	return text_format("%.*s.legend.csv", (int)(dot ? (size_t)(dot - path) : strlen(path)), path);
}

int carm_window_read(struct carm_window *window, const char *path, int64_t unit_ns, const struct trace *trace,
                     struct error *error)
{
	AUTO_FREE char *legend = carm_window_format_legend_path(path);
	struct rows rows = {};
	struct csv_reader csv;
	int status = csv_open(&csv, path, error) < 0 ? -1 : read_rows(&rows, &csv, unit_ns, trace, error);

	csv_close(&csv);
	init_window(window, path_get_basename(path), trace);
	if (status == 0) {
		qsort(rows.items, rows.count, sizeof *rows.items, compare_rows);
		for (const struct row *row = rows.items; row < rows.items + rows.count; row++) {
			carm_steps_add(&window->thread_steps[row->thread], row->begin_ns, row->value);
			carm_steps_add(&window->thread_steps[row->thread], row->end_ns, NAN);
		}
		if (access(legend, F_OK) == 0)
			status = carm_legend_read(&window->legend, legend, error);
	}
	free(rows.items);
	return status;
}

int carm_window_init_from_event(struct carm_window *window, const char *name, const struct trace *trace,
                                struct error *error)
{
	const struct trace_labels *labels = &trace->labels;
	struct map values = {};
	uint32_t number;

	if (!trace_resolve_channel(labels, name, &number))
		return FAIL(error, "%s: has no event type '%s'; specify its number, or its label in the %s",
		            trace->name, name, trace->format->label_source);
	const struct trace_channel *type = trace_find_channel(labels, number);

	init_window(window, type ? type->name : name, trace);
	window->is_event = true;
	window->type = number;
	trace_map_symbols(labels, number, &values);
	for (uint32_t i = 0; i < labels->symbols.count; i++) {
		const struct trace_symbol *value = &labels->symbols.items[i];
		const double signed_value = (double)(int64_t)value->value;

		if (map_get(&values, value->value) == i)
			carm_legend_add(&window->legend, signed_value, signed_value, value->label, CARM_NO_COLOUR);
	}
	map_free(&values);
	return 0;
}

double carm_window_get_value(const struct carm_window *window, uint32_t thread, int64_t time_ns, size_t *step_index)
{
	if (!window->thread_steps)
		return NAN;
	const struct carm_steps *steps = &window->thread_steps[thread];

	while (*step_index < steps->count && steps->items[*step_index].begin_ns <= time_ns)
		++*step_index;
	return *step_index ? steps->items[*step_index - 1].value : window->is_event ? 0 : NAN;
}

void carm_window_clear(struct carm_window *window)
{
	for (uint32_t i = 0; i < window->thread_count; i++) {
		free(window->thread_steps[i].items);
		window->thread_steps[i] = (struct carm_steps){};
	}
}

void carm_window_free(struct carm_window *window)
{
	carm_window_clear(window);
	carm_legend_free(&window->legend);
	free(window->thread_steps);
	free(window->name);
	*window = (struct carm_window){};
}

static int read_bound(struct csv_reader *csv, int64_t unit_ns, int64_t *time_ns, struct error *error)
{
	if (!csv_read_row(csv))
		return FAIL(error, "%s: needs three lines: a unit such as Microseconds, the begin and the end",
		            csv->name);
	if (csv->cells.count > 1)
		return FAIL(error, "%s:%zu: needs one number, with a decimal point", csv->name, csv->line);
	return read_time(csv, 0, "the time", unit_ns, time_ns, error);
}

static int read_range(struct csv_reader *csv, int64_t *from_ns, int64_t *to_ns, struct error *error)
{
	int64_t unit_ns = 0;

	while (!unit_ns && csv_read_row(csv))
		unit_ns = find_unit_ns(csv, 0);
	if (read_bound(csv, unit_ns, from_ns, error) < 0 || read_bound(csv, unit_ns, to_ns, error) < 0)
		return -1;
	return *from_ns <= *to_ns ? 0 : FAIL(error, "%s: its range ends before it begins", csv->name);
}

int carm_sync_read(const char *path, int64_t *from_ns, int64_t *to_ns, struct error *error)
{
	struct csv_reader csv;
	const int status = csv_open(&csv, path, error) < 0 ? -1 : read_range(&csv, from_ns, to_ns, error);

	csv_close(&csv);
	return status;
}
