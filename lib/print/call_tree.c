#include "print/call_tree.h"

#include "base/text.h"
#include "io/path.h"

#include <math.h>

/* Deeper rows print their depth as a number, since the indentation of a long chain would be quadratic in size. */
constexpr uint32_t MAX_INDENT = 100;
constexpr int FOLDED_DIGITS = 12;
constexpr int SHOWN_DIGITS = 6;
constexpr int VALUE_WIDTH = 13;
constexpr size_t MAX_CELLS = 24;

/* A row under construction. The first one also gives the columns. */
struct line {
	struct listing_column columns[MAX_CELLS];
	struct listing_cell cells[MAX_CELLS];
	size_t count;
	int decimals;             /* of the metric's values */
	struct string_list texts; /* owns the text of cells; the first is the label of the node */
};

/* A cell without a `key` appears only in the text table, and one without a `heading` only in CSV and JSON. */
static void append_cell(struct line *line, struct listing_column column, struct listing_cell cell)
{
	line->columns[line->count] = column;
	line->cells[line->count++] = cell;
}

static void append_text(struct line *line, const char *key, const char *text)
{
	append_cell(line, (struct listing_column){ key }, LISTING_TEXT(text));
}

static void append_number(struct line *line, const char *key, const char *heading, int decimals, double number)
{
	append_cell(line,
	            (struct listing_column){ key, heading, heading ? (int)max_size(6, strlen(heading)) : 0, decimals },
	            LISTING_NUMBER(number));
}

static void append_value(struct line *line, const char *key, const char *heading, double value)
{
	append_cell(line, (struct listing_column){ key, heading, VALUE_WIDTH, line->decimals }, LISTING_NUMBER(value));
}

static void append_profile(struct line *line, const struct calltree_profile *profile)
{
	append_number(line, "rank", "Rank", 0, profile ? (double)profile->rank : NAN);
	append_number(line, "thread", "Thread", 0, profile && !profile->is_gpu ? (double)profile->thread : NAN);
	append_number(line, "stream", "Stream", 0, profile && profile->is_gpu ? (double)profile->thread : NAN);
}

static void clear_line(struct line *line)
{
	string_list_free(&line->texts);
	line->count = 0;
}

/* The number of decimals that gives `value` that many significant `digits`. */
static int count_decimals(double value, int digits)
{
	return value > 0 ? (int)fmin(40, fmax(0, digits - 1 - floor(log10(value)))) : 0;
}

static void write_title(const struct calltree_source *source, const char *reduction, uint32_t count, FILE *out)
{
	const char *path = source->tree->path, *metric = source->metric->name;
	AUTO_FREE char *text = source->tree->has_sums_only ? text_format("%s: %s, sum of all profiles", path, metric)
	                                                   : text_format("%s: %s, %s %u profile%s", path, metric,
	                                                                 reduction, count, count == 1 ? "" : "s");
	AUTO_FREE char *printable = text_make_printable(text);

	fprintf(out, "%s\n", printable);
}

/* An index past the last row yields a blank row, from which even an empty view gets its columns. */
static const struct calltree_row *get_row_or_blank(const struct calltree_view *view, uint32_t row)
{
	static const struct calltree_node blank_node = { .frame = "", .file = "", .module = "" };
	static const struct calltree_row blank = { &blank_node, CALLTREE_NONE };

	return row < view->rows.count ? &view->rows.items[row] : &blank;
}

static void append_identity(struct line *line, const struct calltree_query *query, uint32_t index)
{
	const struct calltree_view *view = &query->view;
	const struct calltree *tree = query->sources->tree;
	const struct calltree_row *row = get_row_or_blank(view, index);
	const struct calltree_node *node = row->node;
	const bool has_ids = view->shape == CALLTREE_NODES;

	if (view->shape != CALLTREE_FLAT) {
		append_number(line, "id", nullptr, 0, has_ids ? node->id : index);
		append_number(line, "parent", nullptr, 0,
		              row->parent == CALLTREE_NONE ? NAN
		              : has_ids                    ? (double)view->rows.items[row->parent].node->id
		                                           : (double)row->parent);
		append_number(line, "depth", nullptr, 0, row->depth);
	}
	append_text(line, "name", string_list_add_owned(&line->texts, calltree_format_label(node)));
	append_text(line, "module", view->shape == CALLTREE_FLAT ? path_get_basename(node->module) : node->module);
	if (!has_ids)
		return;
	append_text(line, "file", node->file);
	append_number(line, "line", nullptr, 0, node->line);
	append_text(line, "kind", calltree_kind_names[node->kind]);
	append_number(line, "frame", nullptr, 0, node->frame != nullptr);
	append_text(line, "class", row->sides ? calltree_class_names[tree->classes[node - tree->nodes.items]] : "");
}

static void append_values(struct line *line, const struct calltree_query *query, uint32_t row)
{
	const struct calltree_side *side = &query->sources->side;
	const double inclusive = calltree_reduce_row(side, row, CALLTREE_INCLUSIVE, query->reduction);
	const double self = calltree_reduce_row(side, row, CALLTREE_SELF, query->reduction);
	const double exclusive = calltree_reduce_row(side, row, CALLTREE_STORED_EXCLUSIVE, query->reduction);
	const double total = calltree_reduce_total(side, query->reduction);

	append_value(line, "inclusive", "Inclusive", inclusive);
	append_number(line, nullptr, "%", 1, 100 * inclusive / total);
	append_value(line, "self", "Self", self);
	append_number(line, nullptr, "%", 1, 100 * self / total);
	if (query->view.shape == CALLTREE_NODES)
		append_value(line, "stored_exclusive", nullptr,
		             query->sources->metric->exclusive == CALLTREE_NONE ? NAN : exclusive);
}

static void append_imbalance(struct line *line, const struct calltree_source *source, uint32_t row)
{
	const struct calltree_imbalance imbalance = calltree_compute_imbalance(&source->side, row);
	const uint32_t profile = imbalance.max_profile;

	append_value(line, "min", "Min", imbalance.min);
	append_value(line, "mean", "Mean", imbalance.mean);
	append_value(line, "max", "Max", imbalance.max);
	append_number(line, "imbalance", "Max/mean", 2, imbalance.ratio);
	append_profile(line, profile == CALLTREE_NONE ? nullptr : &source->tree->profiles.items[profile]);
}

static void append_difference(struct line *line, const struct calltree_query *query, uint32_t row)
{
	static const char *const only_in[] = { "", "new", "gone", "" };
	const struct calltree_change inclusive = calltree_query_compare_row(query, row, CALLTREE_INCLUSIVE);
	const struct calltree_change self = calltree_query_compare_row(query, row, CALLTREE_SELF);

	append_value(line, "base_inclusive", "Base", inclusive.base);
	append_value(line, "inclusive", "Inclusive", inclusive.value);
	append_value(line, "difference", "Difference", inclusive.difference);
	append_number(line, "ratio", "Ratio", 2, inclusive.ratio);
	append_value(line, "base_self", nullptr, self.base);
	append_value(line, "self", nullptr, self.value);
	append_value(line, "self_difference", "Of it self", self.difference);
	append_cell(line, (struct listing_column){ "status", "", 4 },
	            LISTING_TEXT(only_in[get_row_or_blank(&query->view, row)->sides]));
}

static void append_indented_name(struct line *line, const struct calltree_view *view, uint32_t index)
{
	const struct calltree_row *row = get_row_or_blank(view, index);
	const char *module = path_get_basename(row->node->module), *name = line->texts.items[0];

	if (row->depth > MAX_INDENT)
		name = string_list_add(&line->texts, "%*s(%u) %s", (int)MAX_INDENT, "", row->depth, name);
	else if (view->shape == CALLTREE_FLAT && !view->is_comparison && *module && !strstr(name, module))
		name = string_list_add(&line->texts, "%s [%s]", name, module);
	else
		name = string_list_add(&line->texts, "%*s%s", (int)row->depth, "", name);
	append_cell(line, (struct listing_column){ nullptr, "Name" }, LISTING_TEXT(name));
}

static void fill_reduced_line(struct line *line, const struct call_tree_printer *printer, uint32_t row)
{
	clear_line(line);
	append_identity(line, printer->query, row);
	if (printer->query->source_count > 1)
		append_difference(line, printer->query, row);
	else if (printer->imbalance)
		append_imbalance(line, printer->query->sources, row);
	else
		append_values(line, printer->query, row);
	if (printer->format == LISTING_TABLE)
		append_indented_name(line, &printer->query->view, row);
}

static double get_row_size(const struct calltree_query *query, uint32_t row)
{
	const struct calltree_change inclusive = calltree_query_compare_row(query, row, CALLTREE_INCLUSIVE);

	return fmax(inclusive.value, inclusive.base);
}

static double get_total_size(const struct calltree_query *query, enum calltree_reduction reduction)
{
	return fmax(calltree_reduce_total(&query->sources[0].side, reduction),
	            calltree_reduce_total(&query->sources[query->source_count - 1].side, reduction));
}

static struct calltree_sort_key make_sort_key(const struct call_tree_printer *printer, uint32_t row)
{
	const double size = get_row_size(printer->query, row);

	if (printer->query->view.shape != CALLTREE_FLAT)
		return (struct calltree_sort_key){ printer->format == LISTING_TABLE || printer->hot_path ? size : 0 };
	const struct calltree_change self = calltree_query_compare_row(printer->query, row, CALLTREE_SELF);
	const struct calltree_imbalance imbalance = calltree_compute_imbalance(&printer->query->sources->side, row);

	if (printer->query->source_count > 1)
		return (struct calltree_sort_key){ fabs(self.difference), size };
	return (struct calltree_sort_key){ printer->imbalance ? imbalance.max - imbalance.mean : self.value, size };
}

/* CSV and JSON also include the rows whose value is 0. */
static struct calltree_order select_rows(const struct call_tree_printer *printer)
{
	const double all = get_total_size(printer->query, printer->query->reduction);
	const bool hides_zeros = printer->format == LISTING_TABLE && all > 0;
	AUTO_FREE struct calltree_sort_key *keys = memory_alloc(printer->query->view.rows.count, sizeof *keys);

	for (uint32_t row = 0; row < printer->query->view.rows.count; row++)
		keys[row] = make_sort_key(printer, row);
	struct calltree_order order = calltree_view_sort_rows(&printer->query->view, keys, printer->hot_path);
	size_t kept_count = 0;

	for (size_t i = 0; i < order.count; i++) {
		const uint32_t row = order.rows[i];
		const double size = get_row_size(printer->query, row);

		if (printer->query->view.rows.items[row].depth < printer->depth &&
		    100 * size >= printer->threshold * all && !(hides_zeros && size == 0))
			order.rows[kept_count++] = row;
	}
	order.count = kept_count;
	return order;
}

void call_tree_write_reduced(const struct call_tree_printer *printer)
{
	const struct calltree_order order = select_rows(printer);
	const struct calltree_query *query = printer->query;
	const double total = get_total_size(query, printer->imbalance ? CALLTREE_MAX : query->reduction);
	struct line line = { .decimals = count_decimals(total, SHOWN_DIGITS) };
	AUTO_FREE char *reduction = text_format("%s over", printer->imbalance ? "imbalance" : printer->reduction_name);

	for (size_t i = 0; i < query->source_count && printer->format == LISTING_TABLE; i++) {
		fputs(i ? "against the base " : "", printer->out);
		write_title(&query->sources[i], reduction, query->sources[i].side.profile_count, printer->out);
	}
	fill_reduced_line(&line, printer, (uint32_t)query->view.rows.count);
	struct listing listing = listing_begin(printer->out, printer->format, line.columns, line.count);

	for (size_t i = 0; i < order.count; i++) {
		fill_reduced_line(&line, printer, order.rows[i]);
		listing_write_row(&listing, line.cells);
	}
	listing_end(&listing);
	clear_line(&line);
	free(order.rows);
}

/* flamegraph.pl reads no exponent. */
static void write_plain_number(double value, FILE *out)
{
	AUTO_FREE char *text = text_format(" %.*f", count_decimals(value, FOLDED_DIGITS), value);
	const size_t integer_length = strcspn(text, ".");
	size_t length = strlen(text);

	while (length > integer_length && (text[length - 1] == '0' || text[length - 1] == '.'))
		length--;
	fwrite(text, 1, length, out);
}

void call_tree_write_folded(const struct call_tree_printer *printer)
{
	const struct calltree_order order = select_rows(printer);
	AUTO_FREE size_t *ends = memory_alloc(printer->query->view.rows.count, sizeof *ends); /* of each row's path */
	VECTOR(char) path = {};

	for (size_t i = 0; i < order.count; i++) {
		const uint32_t index = order.rows[i];
		const struct calltree_row *row = &printer->query->view.rows.items[index];
		const struct calltree_change self = calltree_query_compare_row(printer->query, index, CALLTREE_SELF);
		AUTO_FREE char *name = text_make_printable(row->node->frame);

		path.count = row->parent == CALLTREE_NONE ? 0 : ends[row->parent];
		if (path.count)
			VECTOR_PUSH(&path, ';');
		for (const char *cursor = name; *cursor; cursor++)
			VECTOR_PUSH(&path, (char)(*cursor == ';' ? ':' : *cursor));
		ends[index] = path.count;
		if (self.value == 0 && self.base == 0)
			continue;
		fwrite(path.items, 1, path.count, printer->out);
		if (printer->query->source_count > 1)
			write_plain_number(self.base, printer->out);
		write_plain_number(self.value, printer->out);
		fputc('\n', printer->out);
	}
	free(path.items);
	free(order.rows);
}

struct value_table {
	struct calltree_visitor visitor;
	struct listing listing;
	struct calltree_order order;
	struct string_list prefixes; /* of the lines of each row in `order` */
	size_t prefix_width;
};

/* The values are the last cells. */
static void append_profile_values(struct line *line, const struct calltree_source *source,
                                  const struct calltree_profile *profile)
{
	const struct calltree_profile *known = source->tree->has_sums_only ? nullptr : profile;

	append_profile(line, known);
	append_number(line, "profile", nullptr, 0, known ? (double)(known - source->tree->profiles.items) : NAN);
	append_text(line, "metric", source->metric->name);
	append_value(line, "inclusive", nullptr, 0);
	append_value(line, "self", nullptr, 0);
	append_value(line, "stored_exclusive", nullptr, NAN);
}

static void write_profile(struct calltree_visitor *visitor, const struct calltree_source *source,
                          const struct calltree_profile *profile)
{
	struct value_table *table = (struct value_table *)visitor;
	const enum calltree_channel known =
		source->metric->exclusive == CALLTREE_NONE ? CALLTREE_STORED_EXCLUSIVE : CALLTREE_CHANNEL_COUNT;
	struct line line = {};

	append_profile_values(&line, source, profile);
	for (size_t i = 0; i < table->order.count; i++) {
		for (enum calltree_channel channel = 0; channel < known; channel++)
			line.cells[line.count - CALLTREE_CHANNEL_COUNT + channel].number =
				source->side.columns[channel].latest[table->order.rows[i]];
		listing_write_prefixed_row(&table->listing, table->prefixes.items[i], table->prefix_width, line.cells);
	}
}

int call_tree_write_all_values(const struct call_tree_printer *printer, const struct calltree_metric *const *metrics,
                               size_t metric_count, struct error *error)
{
	struct calltree_source *source = printer->query->sources;
	struct value_table table = { { write_profile }, .order = select_rows(printer) };
	struct line heading = {}, line = {};
	int result = 0;

	append_identity(&heading, printer->query, CALLTREE_NONE);
	table.prefix_width = heading.count;
	append_profile_values(&heading, source, nullptr);
	table.listing = listing_begin(printer->out, printer->format, heading.columns, heading.count);
	for (size_t i = 0; i < table.order.count; i++) {
		append_identity(&line, printer->query, table.order.rows[i]);
		string_list_add_owned(&table.prefixes, listing_format_prefix(&table.listing, line.cells, line.count));
		clear_line(&line);
	}
	for (size_t i = 0; i < metric_count && result == 0; i++) {
		source->metric = metrics[i];
		result = calltree_query_read_source(printer->query, source, true, &table.visitor, error);
	}
	listing_end(&table.listing);
	string_list_free(&table.prefixes);
	free(table.order.rows);
	clear_line(&heading);
	return result;
}

static void fill_thread_line(struct line *line, const struct calltree_source *source,
                             const struct calltree_timing *timing, size_t i)
{
	static const char *const headings[CALLTREE_CLASS_COUNT] = { "Useful", "MPI", "OpenMP" };
	const struct calltree_thread *thread = &timing->threads[i];

	clear_line(line);
	append_number(line, "profile", nullptr, 0, (double)i);
	append_profile(line, &source->tree->profiles.items[i]);
	append_cell(line, (struct listing_column){ "role", "Role", 6 },
	            LISTING_TEXT(calltree_role_names[thread->role]));
	append_value(line, "total", "Total", thread->total);
	for (enum calltree_class class = 0; class < CALLTREE_CLASS_COUNT; ++class)
		append_value(line, calltree_class_names[class], headings[class], thread->time[class]);
}

int call_tree_write_profiles(const struct call_tree_printer *printer, struct error *error)
{
	struct calltree_source *source = printer->query->sources;
	[[gnu::cleanup(calltree_timing_free)]] struct calltree_timing timing = {};
	uint32_t selected_count = 0;
	double max = 0;

	if (calltree_query_measure_threads(source, &timing, error) < 0)
		return -1;
	for (size_t i = 0; i < source->tree->profiles.count; i++) {
		max = fmax(max, timing.threads[i].total);
		selected_count += source->is_selected[i];
	}
	struct line line = { .decimals = count_decimals(max, SHOWN_DIGITS) };

	if (printer->format == LISTING_TABLE)
		write_title(source, "in", selected_count, printer->out);
	fill_thread_line(&line, source, &timing, 0);
	struct listing listing = listing_begin(printer->out, printer->format, line.columns, line.count);

	for (size_t i = 0; i < source->tree->profiles.count; i++) {
		fill_thread_line(&line, source, &timing, i);
		if (source->is_selected[i])
			listing_write_row(&listing, line.cells);
	}
	listing_end(&listing);
	return 0;
}

int call_tree_write_metrics(const struct call_tree_printer *printer, struct error *error)
{
	struct calltree_source *source = printer->query->sources;
	struct listing_column columns[] = { { "total", "Total", 20 }, { "name", "Metric" } };
	AUTO_FREE double *totals = memory_alloc(source->tree->metrics.count, sizeof *totals);

	if (calltree_query_sum_metrics(source, totals, error) < 0)
		return -1;
	struct listing listing = listing_begin(printer->out, printer->format, columns, COUNT_OF(columns));

	for (size_t i = 0; i < source->tree->metrics.count; i++) {
		columns[0].decimals = totals[i] == floor(totals[i]) ? 0 : count_decimals(totals[i], SHOWN_DIGITS);
		listing_write_row(&listing,
		                  (struct listing_cell[]){ LISTING_NUMBER(totals[i]),
		                                           LISTING_TEXT(source->tree->metrics.items[i].name) });
	}
	listing_end(&listing);
	return 0;
}
