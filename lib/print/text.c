/* Plain text for a terminal or a file: the table with its notes and findings, and the explanation of a metric. */
#include "base/text.h"
#include "print/grid.h"
#include "print/print.h"

#include <string.h>

#define BOLD "\033[1m"
#define PLAIN "\033[0m"

constexpr size_t INDENT = 2;
constexpr size_t COLUMN_GAP = 2;
constexpr size_t MIN_COLUMN_WIDTH = sizeof "100.00%" - 1;

static const char *const grade_colours[] = {
	[GRADE_NONE] = nullptr,
	[GRADE_CRITICAL] = "\033[1;31m",
	[GRADE_WARNING] = "\033[33m",
	[GRADE_GOOD] = "\033[32m",
};

struct table {
	const struct grid *grid;
	struct terminal terminal;
	size_t label_width;
	size_t *widths; /* of each column, with COLUMN_GAP */
	FILE *out;
};

constexpr size_t MAX_TEXT_WIDTH = 100; /* longer lines are hard to read, however wide the terminal */

/* Writes `text`, which has no control characters, and a newline. The line already has `column` characters, and further
 * lines start with `indent` spaces. A word is never split. */
static void write_wrapped(const char *text, size_t column, size_t indent, struct terminal terminal, FILE *out)
{
	const size_t width = terminal.wraps_text ? min_size(terminal.width, MAX_TEXT_WIDTH) : SIZE_MAX;
	AUTO_FREE char *words = text_copy(text);
	char *rest = words;

	for (const char *word; (word = strsep(&rest, " "));) {
		if (word != words && column + 1 + text_count_characters(word) > width) {
			fprintf(out, "\n%*s", (int)indent, "");
			column = indent;
		} else if (word != words) {
			fputc(' ', out);
			column++;
		}
		fputs(word, out);
		column += text_count_characters(word);
	}
	fputc('\n', out);
}

/* In UTF-8 characters, independently of the locale. */
static size_t get_label_width(const struct grid_line *line)
{
	return INDENT * (size_t)line->depth + text_count_characters(line->label);
}

static void compute_widths(struct table *table)
{
	table->widths = memory_alloc(table->grid->column_count, sizeof *table->widths);
	for (size_t i = 0; i < table->grid->lines.count; i++) {
		const struct grid_line *line = &table->grid->lines.items[i];

		table->label_width = max_size(table->label_width, get_label_width(line));
		for (size_t column = 0; column < table->grid->column_count; column++) {
			const size_t width = max_size(text_count_characters(GRID_CELL(table->grid, line, column).text),
			                              MIN_COLUMN_WIDTH);

			table->widths[column] = max_size(table->widths[column], COLUMN_GAP + width);
		}
	}
}

static void write_repeated(const struct table *table, char character, size_t count)
{
	while (count--)
		fputc(character, table->out);
}

static void write_styled(const struct table *table, const char *style, const char *text)
{
	if (table->terminal.has_colour && style)
		fprintf(table->out, "%s%s" PLAIN, style, text);
	else
		fputs(text, table->out);
}

static void write_line(const struct table *table, const struct grid_line *line, size_t first, size_t end)
{
	const bool is_heading = line == table->grid->lines.items;

	if (!table->grid->is_list) {
		write_repeated(table, ' ', INDENT * (size_t)line->depth);
		write_styled(table, is_heading || line->is_tree_root ? BOLD : nullptr, line->label);
		write_repeated(table, ' ', table->label_width - get_label_width(line));
	}
	for (size_t column = first; column < end; column++) {
		const struct grid_cell cell = GRID_CELL(table->grid, line, column);

		write_repeated(table, ' ', table->widths[column] - text_count_characters(cell.text));
		write_styled(table, is_heading ? BOLD : grade_colours[cell.grade], cell.text);
	}
	if (table->grid->is_list) {
		write_repeated(table, ' ', COLUMN_GAP);
		write_styled(table, is_heading ? BOLD : nullptr, line->label);
	}
	fputc('\n', table->out);
}

/* Writes as many columns from index `first` on as fit, at least one, and returns the next index. A list has its labels
 * last, where they may exceed the width, so it is always one panel. */
static size_t write_panel(const struct table *table, size_t first)
{
	size_t width = table->label_width + table->widths[first], end = first + 1;

	while (end < table->grid->column_count &&
	       (table->grid->is_list || width + table->widths[end] <= table->terminal.width))
		width += table->widths[end++];
	if (table->grid->is_list)
		width = min_size(width + COLUMN_GAP, table->terminal.width);
	for (size_t i = 0; i < table->grid->lines.count; i++) {
		if (table->grid->lines.items[i].starts_block) {
			write_repeated(table, '-', width);
			fputc('\n', table->out);
		}
		write_line(table, &table->grid->lines.items[i], first, end);
	}
	fputc('\n', table->out);
	return end;
}

static void write_findings(const struct table *table)
{
	const struct grid *grid = table->grid;

	if (grid->findings.count)
		fputc('\n', table->out);
	if (grid->findings_heading) {
		write_styled(table, BOLD, grid->findings_heading);
		fputs(":\n", table->out);
	}
	for (size_t i = 0; i < grid->findings.count; i++) {
		const size_t indent =
			grid->findings_heading ? (size_t)max_i64(fprintf(table->out, "%zu. ", i + 1), 0) : 0;

		write_wrapped(grid->findings.items[i], indent, indent, table->terminal, table->out);
	}
}

static void write_table(const struct grid *grid, struct terminal terminal, FILE *out)
{
	struct table table = { grid, terminal, .out = out };

	if (grid->title) {
		write_styled(&table, BOLD, grid->title);
		fputs(":\n", out);
	}
	compute_widths(&table);
	for (size_t column = 0; column < grid->column_count;)
		column = write_panel(&table, column);
	free(table.widths);
}

void print_table(const struct analysis *analysis, const struct diagnosis *diagnosis, struct terminal terminal,
                 FILE *out)
{
	[[gnu::cleanup(grid_free)]] struct grid grid = grid_make(analysis, diagnosis);
	const struct table table = { &grid, terminal, .out = out };

	for (const struct grid *part = &grid; part; part = part->mpi_phase)
		write_table(part, terminal, out);
	for (size_t i = 0; i < grid.notes.count; i++) {
		const struct grid_note *note = &grid.notes.items[i];

		if (note->tag) {
			write_styled(&table, grade_colours[note->grade], note->tag);
			fputs(": ", out);
		}
		write_wrapped(note->text, note->tag ? text_count_characters(note->tag) + 2 : 0, INDENT, terminal, out);
	}
	write_findings(&table);
}

constexpr int ITEM_INDENT = sizeof "Usual causes: " - 1;

static void write_item(const char *heading, const char *text, struct terminal terminal, FILE *out)
{
	fprintf(out, "%-*s", ITEM_INDENT, heading);
	write_wrapped(text, ITEM_INDENT, ITEM_INDENT, terminal, out);
}

void print_explanation(enum metric_id id, struct terminal terminal, FILE *out)
{
	AUTO_FREE char *label = metric_format_default_label(id), *symbols = metric_format_symbols(id);
	const char *children[METRIC_END];
	size_t child_count = 0;

	for (enum metric_id child = METRIC_FIRST; child < METRIC_END; child++)
		if (metric_is_child(child, id))
			children[child_count++] = metrics[child].key;
	fprintf(out, "%s (%s)\n\n", label, metrics[id].key);
	write_item("Meaning:", metrics[id].meaning, terminal, out);
	write_item("Formula:", metrics[id].formula, terminal, out);
	if (*symbols)
		write_item("Where:", symbols, terminal, out);
	if (metrics[id].parent != METRIC_NONE)
		write_item("Factor of:", metrics[metrics[id].parent].key, terminal, out);
	if (child_count) {
		AUTO_FREE char *list = text_format_list(children, child_count);

		write_item("Product of:", list, terminal, out);
	}
	write_item("Usual causes:", metrics[id].causes, terminal, out);
	write_item("Next step:", metrics[id].next_step, terminal, out);
}
