#include "report/html.h"

#include "plot/heat.h"
#include "rawdata/run.h"

#include <math.h>
#include <string.h>

static const char *get_wrap_class(const char *text)
{
	constexpr size_t MAX_UNWRAPPED_LENGTH = 20;

	return text_count_characters(text) > MAX_UNWRAPPED_LENGTH ? " long" : "";
}

void html_begin_table(FILE *out, const char *alignment, const char *const *headings)
{
	fputs("<div class=\"scroll\"><table class=\"data\"><thead><tr>", out);
	for (size_t i = 0; headings[i]; i++)
		markup_printf(out, "<th class=\"%s%s\">%s</th>",
		              i < strlen(alignment) && alignment[i] == '<' ? "text" : "", get_wrap_class(headings[i]),
		              headings[i]);
	fputs("</thead><tbody>\n", out);
}

void html_end_table(FILE *out)
{
	fputs("</tbody></table></div>\n", out);
}

static bool write_if_unavailable(FILE *out, double number)
{
	if (!isfinite(number))
		fputs("<td class=\"muted\">n/a</td>", out);
	return !isfinite(number);
}

void html_write_text_cell(FILE *out, const char *text)
{
	markup_printf(out, "<td class=\"text%s\">%s</td>", get_wrap_class(text), text);
}

void html_begin_row(FILE *out, const char *text)
{
	fputs("\n<tr>", out);
	html_write_text_cell(out, text);
}

void html_write_number_cell(FILE *out, double number, int decimals)
{
	if (!write_if_unavailable(out, number))
		fprintf(out, "<td>%.*f</td>", decimals, number);
}

void html_write_time_cell(FILE *out, double time, const char *time_unit)
{
	if (!write_if_unavailable(out, time))
		markup_printf(out, "<td>%s</td>", run_format_time_in(time_unit, time).text);
}

void html_write_heat(FILE *out, double percent, const char *text)
{
	markup_printf(out, "<span class=\"heat%s\" style=\"background:#%06x\">%s</span>",
	              percent < HEAT_DARK_BELOW_PERCENT ? " dark" : "", heat_get_colour(percent), text);
}

void html_write_heat_cell(FILE *out, double percent)
{
	if (write_if_unavailable(out, percent))
		return;
	AUTO_FREE char *text = text_format("%.2f%%", percent);

	fputs("<td>", out);
	html_write_heat(out, percent, text);
	fputs("</td>", out);
}

void html_write_bar_cell(FILE *out, double percent)
{
	if (!write_if_unavailable(out, percent))
		fprintf(out, "<td class=\"bar\">%.1f%%<span><i style=\"width:%.1f%%\"></i></span></td>", percent,
		        fmax(0, fmin(percent, 100)));
}
