#include "print/grid.h"
#include "print/print.h"

#include <ctype.h>
#include <string.h>

/* An underscore inside a word is not markup, and is common in trace names. */
static bool needs_escape(const char *text, size_t at)
{
	if (text[at] == '_')
		return !at || !isalnum((unsigned char)text[at - 1]) || !isalnum((unsigned char)text[at + 1]);
	return strchr("\\`*[]<>|&~$", text[at]);
}

static void write_text(const char *text, FILE *out)
{
	for (size_t i = 0; text[i]; i++) {
		if (needs_escape(text, i))
			fputc('\\', out);
		fputc(text[i], out);
	}
}

static void write_line(const struct grid_line *line, const struct grid *grid, FILE *out)
{
	const char *emphasis = line->is_tree_root ? "**" : "";

	fprintf(out, "| %s", emphasis);
	for (uint32_t level = 0; level < line->depth; level++)
		fputs("&emsp;", out);
	write_text(line->label, out);
	fputs(emphasis, out);
	for (size_t column = 0; column < grid->column_count; column++) {
		fputs(" | ", out);
		write_text(GRID_CELL(grid, line, column).text, out);
	}
	fputs(" |\n", out);
}

static void write_findings(const struct grid *grid, FILE *out)
{
	if (grid->findings.count)
		fputc('\n', out);
	if (grid->findings_heading) {
		fputs("**", out);
		write_text(grid->findings_heading, out);
		fputs(":**\n\n", out);
	}
	for (size_t i = 0; i < grid->findings.count; i++) {
		if (grid->findings_heading)
			fprintf(out, "%zu. ", i + 1);
		write_text(grid->findings.items[i], out);
		fputc('\n', out);
	}
}

static void write_table(const struct grid *grid, FILE *out)
{
	if (grid->title)
		fprintf(out, "**%s:**\n\n", grid->title);
	write_line(&grid->lines.items[0], grid, out);
	fputs("|:--|", out);
	for (size_t column = 0; column < grid->column_count; column++)
		fputs("--:|", out);
	fputc('\n', out);
	for (size_t i = 1; i < grid->lines.count; i++)
		write_line(&grid->lines.items[i], grid, out);
	fputc('\n', out);
}

void print_markdown(const struct analysis *analysis, const struct diagnosis *diagnosis, FILE *out)
{
	[[gnu::cleanup(grid_free)]] struct grid grid = grid_make(analysis, diagnosis);

	write_table(&grid, out);
	if (grid.mpi_phase)
		write_table(grid.mpi_phase, out);
	for (size_t i = 0; i < grid.notes.count; i++) {
		const struct grid_note *note = &grid.notes.items[i];

		fputs("- ", out);
		if (note->tag)
			fprintf(out, "**%s:** ", note->tag);
		write_text(note->text, out);
		fputc('\n', out);
	}
	write_findings(&grid, out);
}
