/* The files of BasicAnalysis 2026.x. Scripts read them, so names, separators, labels and their order are its own. */
#include "base/text.h"
#include "io/output.h"
#include "io/path.h"
#include "print/print.h"
#include "syntax/csv.h"

#include <math.h>
#include <string.h>

#define UNAVAILABLE "Non-Avail"
#define PROCESSES "Number of processes"

static const struct {
	enum raw_key key; /* RAW_KEY_COUNT for a row that only keeps the others on their lines */
	const char *label;
} raw_rows[] = {
	{ RAW_RUNTIME, "Runtime (us)" },
	{ RAW_RUNTIME_DIM, "Runtime (ideal)" },
	{ RAW_HYBRID_RUNTIME_DIM, "Hybrid Runtime (ideal)" },
	{ RAW_USEFUL_AVG, "Useful duration (average)" },
	{ RAW_USEFUL_MAX, "Useful duration (maximum)" },
	{ RAW_USEFUL_TOT, "Useful duration (total)" },
	{ RAW_USEFUL_DIM, "Useful duration (ideal, max)" },
	{ RAW_HYBRID_USEFUL_DIM, "Hybrid Useful duration (ideal, max)" },
	{ RAW_USEFUL_INS, "Useful instructions (total)" },
	{ RAW_USEFUL_CYC, "Useful cycles (total)" },
	{ RAW_FREQUENCY, "Frequency in Useful (avg)" },
	{ RAW_OUTSIDEMPI_AVG, "Outside MPI duration (average)" },
	{ RAW_OUTSIDEMPI_MAX, "Outside MPI duration (maximum)" },
	{ RAW_OUTSIDEMPI_DIM, "Outside MPI duration (ideal,maximum)" },
	{ RAW_HYBRID_OUTSIDEMPI_DIM, "Hybrid Outside MPI duration (ideal,maximum)" },
	{ RAW_OUTSIDEMPI_TOT, "Outside MPI duration (total)" },
	{ RAW_MPICOMM_TOT, "Communication MPI duration (total)" },
	{ RAW_OUTSIDEMPI_TOT_DIFF, "Outside MPI duration rescaled (total*threads)" },
	{ RAW_FLUSHING_AVG, "Flushing duration (average)" },
	{ RAW_FLUSHING_MAX, "Flushing duration (maximum)" },
	{ RAW_FLUSHING_TOT, "Flushing duration (total)" },
	{ RAW_FLUSHING_CYC, "Flushing cycles (total)" },
	{ RAW_FLUSHING_INS, "Flushing instructions (total)" },
	{ RAW_IO_TOT, "Posix I/O duration (total)" },
	{ RAW_IO_MAX, "Posix I/O duration (maximum)" },
	{ RAW_IO_AVG, "Posix I/O duration (avg)" },
	{ RAW_IO_STD, "Posix I/O duration (std)" },
	{ RAW_IO_CYC, "Posix I/O cycles (total)" },
	{ RAW_IO_INS, "Posix I/O instructions (total)" },
	{ RAW_USEFUL_PLUS_IO_AVG, "Serial I/O plus useful duration (avg)" },
	{ RAW_USEFUL_PLUS_IO_MAX, "Serial I/O plus useful duration (max)" },
	{ RAW_IO_STATE_TOT, "state I/O duration (total)" },
	{ RAW_IO_STATE_AVG, "state I/O duration (avg)" },
	{ RAW_IO_STATE_MAX, "state I/O duration (maximum)" },
	{ RAW_MPIIO_TOT, "MPI I/O duration (total)" },
	{ RAW_MPIIO_MAX, "MPI I/O duration (maximum)" },
	{ RAW_MPIIO_AVG, "MPI I/O duration (avg)" },
	{ RAW_MPIIO_STD, "MPI I/O duration (std)" },
	{ RAW_MPIIO_CYC, "MPI I/O cycles (total)" },
	{ RAW_MPIIO_INS, "MPI I/O instructions (total)" },
	{ RAW_BURST_USEFUL_TOT, "Burst Useful (total)" },
	{ RAW_BURST_USEFUL_MAX, "Burst Useful (max)" },
	{ RAW_BURST_USEFUL_AVG, "Burst Useful (avg)" },
	{ RAW_USEFUL_NOT_0_AVG, "Useful duration not 0 inst (average)" },
	{ RAW_USEFUL_NOT_0_MAX, "Useful duration not 0 inst (maximum)" },
	{ RAW_USEFUL_NOT_0_TOT, "Useful duration not 0 inst (total)" },
	{ RAW_PROCS_INS, "Procs with instructions (total)" },
	{ RAW_USEFUL_HOST, "Useful Total duration on the Host" },
	{ RAW_USEFUL_HOST_MAX, "Useful duration on the Host (maximum)" },
	{ RAW_KEY_COUNT, "Hybrid MPI+GPU useful duration (total)" },
	{ RAW_KEY_COUNT, "Hybrid MPI+GPU useful duration (average)" },
	{ RAW_KEY_COUNT, "Hybrid MPI+GPU useful duration (maximum)" },
	{ RAW_USEFUL_DEVICE, "Useful duration on the device" },
	{ RAW_USEFUL_DEVICE_MAX, "Useful duration on the device (maximum)" },
	{ RAW_USEFUL_MEMTRANSF_DEVICE, "Useful+MemoryTransfer on the device" },
	{ RAW_USEFUL_MEMTRANSF_DEVICE_MAX, "Useful+MemoryTransfer on the device (maximum)" },
	{ RAW_COUNT_DEVICES, "Count of Devices" },
	{ RAW_COUNT_GPU_STREAMS, "Count of GPU streams" },
	{ RAW_GPU_STREAMS_PER_RANK, "GPU streams per MPI rank" },
	{ RAW_TIME_NO_OMP, "Useful + MPI time." },
	{ RAW_TIME_OMP_IMBALANCE, "Time lost due to load imbalance among OpenMP threads." },
	{ RAW_TIME_OMP_SCHEDULE, "Time spent in OpenMP scheduling and fork/join." },
	{ RAW_TIME_OMP_SERIAL, "Serial OpenMP loss from inactive threads outside parallel regions." },
};

struct file_spec {
	const char *name;
	void (*write)(const struct file_spec *file, const struct analysis *analysis, FILE *out);
	uint32_t required_blocks;  /* it is written only if all of these are selected */
	uint32_t excluding_blocks; /* and none of these */
	const char *first_cell;
	char separator; /* with ',' the columns are headed by labels, with ';' by process counts */
	int decimals;
	uint32_t blocks;
	bool has_unquoted_labels, is_outdented, ends_with_hash;
};

static void write_heading(const struct file_spec *file, const struct analysis *analysis, FILE *out)
{
	fprintf(out, file->has_unquoted_labels ? "%s" : "\"%s\"", file->first_cell);
	for (size_t i = 0; i < analysis->columns.count; i++) {
		fputc(file->separator, out);
		if (file->separator == ',')
			csv_write_text(analysis->columns.items[i].label, out);
		else
			fprintf(out, "%u", analysis->columns.items[i].run->used.processes);
	}
	fputc('\n', out);
}

static void write_value(const struct file_spec *file, const char *marker, double value, FILE *out)
{
	if (marker)
		fprintf(out, "%c%s", file->separator, marker);
	else
		fprintf(out, "%c%.*f", file->separator, file->decimals, value);
}

static const char *get_marker(const struct cell *cell)
{
	if (cell->reason == UNAVAILABLE_NONE)
		return cell->is_invalid ? "Warning!" : nullptr;
	return cell->reason == UNAVAILABLE_NOT_APPLICABLE ? "N/A"
	       : cell->reason == UNAVAILABLE_ZERO_DIVISOR ? "NaN"
	                                                  : UNAVAILABLE;
}

static void write_metrics(const struct file_spec *file, const struct analysis *analysis, FILE *out)
{
	write_heading(file, analysis, out);
	for (size_t i = 0; i < analysis->rows.count; i++) {
		const struct row *row = &analysis->rows.items[i];

		if (!(file->blocks & BLOCK_BIT(row->block)) || !row->csv_label)
			continue;
		const size_t pairs_dropped = file->is_outdented ? min_size(strspn(row->csv_label, " ") / 2, 2) : 0;

		fprintf(out, file->has_unquoted_labels ? "%s" : "\"%s\"", row->csv_label + 2 * pairs_dropped);
		for (size_t column = 0; column < analysis->columns.count; column++) {
			const struct cell *cell = &analysis->columns.items[column].cells[row->metric];

			write_value(file, get_marker(cell), cell->value, out);
		}
		fputc('\n', out);
	}
	if (file->ends_with_hash)
		fputs("#\n", out);
}

/* The times of rawdata.csv are microseconds; the format has no other unit. */
static double get_raw_value(const struct run *run, enum raw_key key)
{
	if (key == RAW_KEY_COUNT || (raw_keys[key].unit == RAW_TIME && !run_is_in_microseconds(run)))
		return NAN;
	return run->raw[key];
}

static void write_raw_data(const struct file_spec *file, const struct analysis *analysis, FILE *out)
{
	write_heading(file, analysis, out);
	for (size_t i = 0; i < COUNT_OF(raw_rows); i++) {
		fprintf(out, "#%s", raw_rows[i].label);
		for (size_t column = 0; column < analysis->columns.count; column++) {
			const double value = get_raw_value(analysis->columns.items[column].run, raw_rows[i].key);

			write_value(file, isnan(value) ? UNAVAILABLE : nullptr, value, out);
		}
		fputc('\n', out);
	}
}

static void write_size(double size, FILE *out)
{
	static const char *const units[] = { "B", "KB", "MB", "GB", "TB" };
	size_t unit = 0;

	for (; size > KIB && unit + 1 < COUNT_OF(units); unit++)
		size /= KIB;
	fprintf(out, "%.1f%s, ", size, units[unit]);
}

static void write_metadata(const struct file_spec *, const struct analysis *analysis, FILE *out)
{
	for (size_t i = 0; i < analysis->columns.count; i++) {
		const struct run *run = analysis->columns.items[i].run;
		const double per_node = rawdata_get_number(run->summary, RAWDATA_CPUS_PER_NODE);
		const double bytes = run->size_bytes;
		/* Streams count as threads here. */
		const uint32_t threads = run_has_devices(run) ? run->declared.threads : run->used.threads;
		AUTO_FREE char *name = text_make_printable(run->trace);

		fprintf(out, "[%zu] %s, %u", i + 1, name, run->used.processes);
		if (run->used.tasks && threads)
			fprintf(out, "(%ux%u)", run->used.tasks, threads);
		fputs(" processes, ", out);
		if (!isnan(per_node))
			fprintf(out, "%.0f tasks per node, ", per_node);
		if (!isnan(bytes))
			write_size(bytes, out);
		fprintf(out, "%s mode\n", mode_format(run->mode).text);
	}
}

static const struct file_spec files[] = {
	{ "traces_metadata.txt", write_metadata },
	{ "rawdata.csv", write_raw_data, 0, 0, PROCESSES, ';', 2, .has_unquoted_labels = true },
	{ "modelfactors.csv", write_metrics, 0, 0, PROCESSES, ';', 6,
	  BLOCK_BIT(BLOCK_APPLICATION) | BLOCK_BIT(BLOCK_HYBRID), .is_outdented = true, .ends_with_hash = true },
	{ "other_metrics.csv", write_metrics, 0, 0, PROCESSES, ';', 6, BLOCK_BIT(BLOCK_OTHER) | BLOCK_BIT(BLOCK_IO),
	  .has_unquoted_labels = true, .ends_with_hash = true },
	{ "efficiency_table.csv", write_metrics, BLOCK_BIT(BLOCK_APPLICATION), BLOCK_BIT(BLOCK_HYBRID), PROCESSES, ',',
	  2, BLOCK_BIT(BLOCK_APPLICATION) },
	{ "efficiency_table_global.csv", write_metrics, BLOCK_BIT(BLOCK_HYBRID), 0, "Metric", ',', 2,
	  BLOCK_BIT(BLOCK_APPLICATION) },
	{ "efficiency_table_hybrid.csv", write_metrics, BLOCK_BIT(BLOCK_HYBRID), 0, "Metric", ',', 2,
	  BLOCK_BIT(BLOCK_HYBRID) },
	{ "talp_metrics.csv", write_metrics, BLOCK_BIT(BLOCK_HOST), 0, "Metric", ',', 6,
	  BLOCK_BIT(BLOCK_HOST) | BLOCK_BIT(BLOCK_DEVICE) },
	{ "omp_talp_metrics.csv", write_metrics, BLOCK_BIT(BLOCK_OPENMP), 0, PROCESSES, ';', 6, BLOCK_BIT(BLOCK_OPENMP),
	  .ends_with_hash = true },
};

/* On success, `output` is complete but still has its temporary name. */
static int write_temporary_file(const struct file_spec *file, const struct analysis *analysis, const char *directory,
                                struct output *output, struct error *error)
{
	AUTO_FREE char *path = text_format("%s/%s", directory, file->name);

	if (output_open_generated(output, path, error) < 0)
		return -1;
	file->write(file, analysis, output->stream);
	return output_finish(output, error);
}

int print_basicanalysis_files(const struct analysis *analysis, const char *directory, struct error *error)
{
	struct output outputs[COUNT_OF(files)] = {};
	int result = path_create_directory(directory, error);
	uint32_t selected = 0;

	for (enum metric_block block = 0; block < BLOCK_COUNT; block++)
		selected |= analysis->is_block_selected[block] ? BLOCK_BIT(block) : 0;
	for (size_t i = 0; i < COUNT_OF(files) && result == 0; i++)
		if (!(files[i].required_blocks & ~selected) && !(files[i].excluding_blocks & selected))
			result = write_temporary_file(&files[i], analysis, directory, &outputs[i], error);
	for (size_t i = 0; i < COUNT_OF(files); i++) {
		if (result == 0 && outputs[i].path)
			result = output_close(&outputs[i], error);
		output_discard(&outputs[i]);
	}
	return result;
}
