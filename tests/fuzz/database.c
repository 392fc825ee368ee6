#include "database.h"

#include "fuzz.h"
#include "hpctoolkit/database.h"
#include "print/call_tree.h"

#include <stdlib.h>

static const struct options no_options;

static void write_views(enum calltree_shape shape, size_t source_count, FILE *out)
{
	struct calltree_query query = { { shape } };
	struct error error;
	int result = 0;

	for (size_t i = 0; i < source_count && result == 0; i++)
		result = hpct_open_database(&query.sources[i].tree, fuzz_get_directory(), &error);
	if (result == 0)
		result = calltree_query_start(&query, &no_options, &error);

	for (size_t i = 0; i < source_count && result == 0; i++)
		result =
			calltree_query_read_source(&query, &query.sources[i], shape == CALLTREE_NODES, nullptr, &error);
	if (result == 0) {
		const size_t choice = query.view.rows.count + query.sources->tree->profiles.count;
		const struct calltree_metric *metric = query.sources->metric;
		const struct call_tree_printer printer = { &query,
			                                   out,
			                                   .format = (enum listing_format)(choice % 3),

			                                   .reduction_name = "any",
			                                   .hot_path = shape == CALLTREE_NODES && choice % 5 == 0,
			                                   .imbalance = choice % 7 < 2,
			                                   .depth = UINT32_MAX };

		query.reduction = (enum calltree_reduction)(choice % 4);
		call_tree_write_reduced(&printer);
		if (shape == CALLTREE_PATHS)
			call_tree_write_folded(&printer);
		/* What was read once can be read again. */
		if (shape == CALLTREE_NODES && printer.format != LISTING_TABLE &&
		    call_tree_write_all_values(&printer, &metric, 1, &error) < 0)
			abort();
		if (shape == CALLTREE_FLAT && call_tree_write_profiles(&printer, &error) == 0)
			result = call_tree_write_metrics(&printer, &error);
	}
	if (result < 0 && !*error.text)
		abort();
	calltree_query_free(&query);
}

void fuzz_database(void)
{
	struct rawdata *document = rawdata_new_object();
	struct error error;

	if (hpct_write_rawdata(document, fuzz_get_directory(), &no_options, &error) == 0 &&
	    !rawdata_has(document, RAWDATA_RAW_DATA))
		abort();
	rawdata_release(document);
	write_views(CALLTREE_NODES, 1, stdout);
	write_views(CALLTREE_FLAT, 1, stdout);
	write_views(CALLTREE_PATHS, 2, stdout);
}
