#include "reports.h"

#include "fuzz.h"

#include "extract/detect.h"
#include "extract/run.h"
#include "print/report_values.h"

#include <string.h>

void fuzz_report(const struct rules *rules, const uint8_t *data, size_t size)
{
	struct extraction *extractions = extractions_new(rules);
	struct rawdata *document = rawdata_new("report", "report", nullptr);
	struct error error;
	const int result = extract_read_file(rules, fuzz_write_file("report", data, size), extractions, &error);

	for (size_t i = 0; i < rules->formats.count && result == 0; i++)
		if (extractions[i].value_count)
			figures_write_rawdata(document, &extractions[i],
			                      &(struct figure_selection){ .with_decimals = true });
	rawdata_write(document, stdout);
	print_figures(&document, 1, stdout);
	rawdata_release(document);
	extractions_free(extractions, rules);
}

size_t fuzz_split(const uint8_t **data, size_t *size)
{
	const size_t first = strnlen((const char *)*data, *size), taken = min_size(first + 1, *size);

	*data += taken;
	*size -= taken;
	return first;
}
