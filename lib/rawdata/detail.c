#include "rawdata/detail.h"

#include "base/text.h"
#include "rawdata/run_store.h"
#include "syntax/json.h"

#include <stdlib.h>

static double get_cell(const struct rawdata *document, enum rawdata_column column, size_t row)
{
	return rawdata_get_number_cell(rawdata_get_column(document, column), row);
}

static size_t get_index_cell(struct rawdata_cells cells, size_t row, size_t index_limit)
{
	const double index = rawdata_get_number_cell(cells, row);

	return index < (double)index_limit ? (size_t)index : DETAIL_NO_INDEX;
}

static void read_threads(struct detail *detail, const struct rawdata *document, const struct counter_fault *fault)
{
	const struct rawdata_cells ids = rawdata_get_column(document, DETAIL_THREADS_ID),
				   nodes = rawdata_get_column(document, DETAIL_THREADS_NODE),
				   devices = rawdata_get_column(document, DETAIL_THREADS_DEVICE);
	const bool is_burst = rawdata_get_column(document, DETAIL_THREADS_BURST_USEFUL).count;

	for (size_t i = 0; i < ids.count; i++) {
		struct detail_thread thread = {
			.id = rawdata_get_text_cell(ids, i),
			.useful = get_cell(document, is_burst ? DETAIL_THREADS_BURST_USEFUL : DETAIL_THREADS_USEFUL, i),
			.outside_mpi = get_cell(document, DETAIL_THREADS_OUTSIDE_MPI, i),
			.instructions = fault->has_invalid_instructions
			                        ? NAN
			                        : get_cell(document, DETAIL_THREADS_INSTRUCTIONS, i),
			.cycles = fault->has_invalid_cycles ? NAN : get_cell(document, DETAIL_THREADS_CYCLES, i),
			.node = get_index_cell(nodes, i, detail->nodes.count),
			.device = get_index_cell(devices, i, detail->devices.count),
		};

		thread.is_host = detail->nodes.count && nodes.count
		                         ? thread.node != DETAIL_NO_INDEX
		                         : thread.useful > 0 && thread.device == DETAIL_NO_INDEX;
		VECTOR_PUSH(&detail->threads, thread);
	}
}

static void read_tables(struct detail *detail, const struct rawdata *document)
{
	const struct rawdata_cells nodes = rawdata_get_column(document, DETAIL_NODES_NAME),
				   routines = rawdata_get_column(document, DETAIL_ROUTINES_NAME);

	for (size_t i = 0; i < nodes.count; i++)
		VECTOR_PUSH(&detail->nodes, (struct detail_node){ rawdata_get_text_cell(nodes, i),
		                                                  get_cell(document, DETAIL_NODES_THREADS, i),
		                                                  get_cell(document, DETAIL_NODES_USEFUL, i) });
	for (size_t i = 0; i < rawdata_get_column(document, DETAIL_DEVICES_KERNEL).count; i++)
		VECTOR_PUSH(&detail->devices, (struct detail_device){ get_cell(document, DETAIL_DEVICES_KERNEL, i),
		                                                      get_cell(document, DETAIL_DEVICES_BUSY, i) });
	for (size_t i = 0; i < routines.count; i++)
		VECTOR_PUSH(&detail->routines,
		            (struct detail_routine){ rawdata_get_text_cell(routines, i),
		                                     get_cell(document, DETAIL_ROUTINES_COUNT, i),
		                                     get_cell(document, DETAIL_ROUTINES_TIME, i),
		                                     get_cell(document, DETAIL_ROUTINES_WAIT, i),
		                                     get_cell(document, DETAIL_ROUTINES_TRANSFER, i) });
	for (size_t i = 0; i < rawdata_get_column(document, DETAIL_SLICES_BEGIN).count; i++)
		VECTOR_PUSH(&detail->slices, (struct detail_slice){ get_cell(document, DETAIL_SLICES_BEGIN, i),
		                                                    get_cell(document, DETAIL_SLICES_END, i),
		                                                    get_cell(document, DETAIL_SLICES_RUNTIME, i),
		                                                    get_cell(document, DETAIL_SLICES_USEFUL_AVG, i),
		                                                    get_cell(document, DETAIL_SLICES_USEFUL_MAX, i) });
}

/* A time or a count, or NAN if it is negative. */
static double get_amount(const struct rawdata *document, enum rawdata_field field)
{
	const double amount = rawdata_get_number(document, field);

	return amount >= 0 ? amount : NAN;
}

struct detail detail_read(const struct run *run)
{
	const struct rawdata *document = run->is_part ? nullptr : run_get_document(run);
	const struct rawdata *phase = rawdata_get_object(document, RAWDATA_MPI_PHASE);
	const double outside_scope = get_amount(document, RAWDATA_DURATION) - run->raw[RAW_RUNTIME];
	struct detail detail = {
		.mpi_begin = get_amount(phase, RAWDATA_BEGIN),
		.mpi_end = get_amount(phase, RAWDATA_END),
		.untraced = fmax(get_amount(document, RAWDATA_UNTRACED) - outside_scope, 0),
	};

	read_tables(&detail, document);
	read_threads(&detail, document, &run->counter_fault);
	return detail;
}

void detail_free(struct detail *detail)
{
	free(detail->threads.items);
	free(detail->nodes.items);
	free(detail->devices.items);
	free(detail->routines.items);
	free(detail->slices.items);
	*detail = (struct detail){};
}

long detail_get_rank(const struct run *run, const char *id)
{
	const long task =
		mode_has(run->mode, RUNTIME_MPI) && text_starts_with(id, "1.") ? strtol(id + 2, nullptr, 10) : 0;

	return task > 0 ? task - 1 : -1;
}

bool detail_is_rank(const struct run *run, const char *id)
{
	return detail_get_rank(run, id) >= 0 && text_ends_with(id, ".1");
}

struct run detail_merge_slices(const struct run *run, const struct detail_slice *slices, size_t count)
{
	struct run part = run_make_part(run, nullptr);
	double *raw = part.raw;

	part.measured = true;
	raw[RAW_RUNTIME] = raw[RAW_USEFUL_AVG] = raw[RAW_USEFUL_MAX] = 0;
	for (size_t i = 0; i < count; i++) {
		raw[RAW_RUNTIME] += slices[i].runtime;
		raw[RAW_USEFUL_AVG] += slices[i].useful_avg;
		raw[RAW_USEFUL_MAX] += slices[i].useful_max;
	}
	raw[RAW_BURST_USEFUL_AVG] = raw[RAW_USEFUL_AVG];
	raw[RAW_BURST_USEFUL_MAX] = raw[RAW_USEFUL_MAX];
	return part;
}

size_t detail_count_regions(const struct run *run)
{
	return rawdata_count_items(run->summary, RAWDATA_REGIONS);
}

struct detail_region detail_get_region(const struct rawdata *document, size_t index)
{
	const struct rawdata *entry = rawdata_get_object_item(document, RAWDATA_REGIONS, index);

	return (struct detail_region){
		.name = rawdata_get_text(entry, RAWDATA_NAME),
		.type_label = rawdata_get_text(entry, RAWDATA_TYPE_LABEL),
		.busiest = rawdata_get_text(entry, RAWDATA_BUSIEST),
		.type = json_to_integer(json_object_get(rawdata_to_json(entry), "type")),
		.count = get_amount(entry, RAWDATA_COUNT),
		.any = rawdata_get_flag(entry, RAWDATA_ANY),
		.entry = entry,
	};
}
