#include "carm/exports.h"

#include "base/number.h"
#include "base/text.h"
#include "io/output.h"

#include <math.h>
#include <time.h>

#define PREFIX "carm_"

constexpr double MAX_SCALED_VALUE = 9e18; /* Paraver parses a value without its decimal point into an int64_t */
constexpr size_t BLOCK_ROWS = 2048;
constexpr size_t PREFIX_BUFFER_SIZE = 96;
constexpr uint32_t GRADIENT_DECIMALS = 10;

static const struct {
	const char *name, *group;
	const struct carm_code *codes;
	const char *share; /* the quantity whose percentage it shows */
} specs[EXPORT_COUNT] = {
	[EXPORT_ROOFS] = { PREFIX "roofs", .codes = carm_roof_codes },
	[EXPORT_LOAD_SHARE] = { PREFIX "ldst", .share = "Loads" },
	[EXPORT_DP_SHARE] = { PREFIX "spdp", .share = "DP" },
	[EXPORT_GFLOPS] = { PREFIX "gflops" },
	[EXPORT_AI] = { PREFIX "ai" },
	[EXPORT_REL_L1] = { PREFIX "rel_l1", "rel" },
	[EXPORT_REL_L2] = { PREFIX "rel_l2", "rel" },
	[EXPORT_REL_L3] = { PREFIX "rel_l3", "rel" },
	[EXPORT_REL_DRAM] = { PREFIX "rel_dram", "rel" },
	[EXPORT_REGION] = { PREFIX "roofline_region", "region", carm_region_codes },
};

struct export_file {
	enum carm_export kind;
	struct output rows, legend;
	uint32_t decimals; /* the same in every row, since Paraver scales them all by those of the first */
	double min, max;
};

struct export_job {
	const struct carm_timeline *timeline;
	const struct carm_header *header;
	const struct carm_roof *roof;
	struct export_file files[EXPORT_COUNT];
	size_t file_count;
};

/* The thread, start and duration of a row, which are the same in all files. */
struct row_prefix {
	char text[PREFIX_BUFFER_SIZE];
	size_t length;
};

static void add_row(struct carm_timeline *timeline, struct carm_row row)
{
	const double ai = isfinite(row.ai) ? row.ai : 0;

	VECTOR_PUSH(&timeline->rows, row);
	timeline->time_ns = row.end_ns;
	timeline->max_ai = ai > timeline->max_ai ? ai : timeline->max_ai;
	timeline->min_ai = ai < timeline->min_ai ? ai : timeline->min_ai;
	timeline->max_gflops = row.gflops > timeline->max_gflops ? row.gflops : timeline->max_gflops;
	timeline->min_gflops = row.gflops < timeline->min_gflops ? row.gflops : timeline->min_gflops;
	for (enum carm_share share = 0; share < CARM_SHARE_COUNT; share++)
		timeline->has_tenths[share][row.tenths[share]] = true;
}

static void fill_gap(struct carm_timeline *timeline, uint32_t thread, int64_t time_ns, int64_t end_ns)
{
	for (;; timeline->thread++, timeline->time_ns = 0) {
		const int64_t until_ns = timeline->thread < thread ? end_ns : time_ns;

		if (timeline->time_ns < until_ns)
			add_row(timeline, (struct carm_row){ until_ns, NAN, 0, timeline->thread });
		if (timeline->thread == thread)
			return;
	}
}

/* An available percentage is at least 1 tenth, so that 0 always means "no data". */
static uint16_t get_tenths(const struct carm_point *point, enum carm_metric share)
{
	const double percent = point->values[share];

	if (!(point->values[CARM_FLOPS] > 0 && percent >= 0 && percent <= 100))
		return 0;
	return (uint16_t)max_size(1, number_scale(percent, 1));
}

int carm_timeline_read(struct carm_timeline *timeline, struct carm_stream *stream, struct error *error)
{
	const struct carm_header *header = &stream->header;
	struct carm_point point;
	int status;

	*timeline = (struct carm_timeline){ .min_ai = INFINITY, .min_gflops = INFINITY };
	if (header->grouping < CARM_BY_RUN)
		return FAIL(error, "%s: contains sums, which a timeline cannot show; omit --by", stream->input.name);
	while ((status = carm_stream_read_point(stream, &point, error)) > 0) {
		if (point.thread < timeline->thread ||
		    (point.thread == timeline->thread && point.start_ns < timeline->time_ns) ||
		    point.end_ns <= point.start_ns || point.end_ns > header->end_ns)
			return FAIL(error,
			            "%s:%llu: point is out of order; points must be sorted by thread and time, and lie "
			            "within the trace",
			            stream->input.name, (unsigned long long)stream->line);
		fill_gap(timeline, point.thread, point.start_ns, header->end_ns);
		add_row(timeline,
		        (struct carm_row){ point.end_ns,
		                           carm_point_get_intensity(&point),
		                           point.values[CARM_FLOPS] > 0 ? point.values[CARM_GFLOPS] : 0,
		                           point.thread,
		                           { get_tenths(&point, CARM_LOAD_PCT), get_tenths(&point, CARM_DP_PCT) } });
	}
	if (status == 0)
		fill_gap(timeline, (uint32_t)header->threads.strings.count, 0, header->end_ns);
	return status;
}

carm_exports carm_exports_parse_name(const char *name)
{
	carm_exports exports = strcmp(name, "all") == 0 ? CARM_ALL_EXPORTS : 0;

	name += text_starts_with(name, PREFIX) ? strlen(PREFIX) : 0;
	for (enum carm_export i = 0; i < EXPORT_COUNT; i++)
		if (strcmp(name, specs[i].name + strlen(PREFIX)) == 0 ||
		    (specs[i].group && strcmp(name, specs[i].group) == 0))
			exports |= 1U << i;
	return exports;
}

static bool is_roof_fraction(enum carm_export kind)
{
	return kind >= EXPORT_REL_L1 && kind <= EXPORT_REL_DRAM;
}

int carm_export_check(enum carm_export kind, const struct carm_header *header, const struct carm_roof *roof,
                      struct error *error)
{
	if (kind == EXPORT_LOAD_SHARE && !header->has_loads_and_stores)
		return FAIL(error, "%s is not available: the trace does not count both loads and stores",
		            specs[kind].name);
	if (kind == EXPORT_DP_SHARE && !header->has_precision)
		return FAIL(error, "%s is not available: the counters do not distinguish precisions", specs[kind].name);
	if (is_roof_fraction(kind) && roof->gbps[kind - EXPORT_REL_L1] == 0)
		return FAIL(error, "%s is not available: the roof has no such level", specs[kind].name);
	return 0;
}

char *carm_export_format_path(const char *directory, enum carm_export kind, const char *suffix)
{
	return text_format("%s%s%s%s.csv", directory, text_ends_with(directory, "/") ? "" : "/", specs[kind].name,
	                   suffix);
}

static void write_legend_entry(FILE *out, const char *value, const char *label, uint32_t colour)
{
	fprintf(out, "%s \"%s\",%u,%u,%u\n", value, label, colour >> 16, colour >> 8 & 255, colour & 255);
}

static void write_codes(struct export_file *file)
{
	char value[NUMBER_BUFFER_SIZE];

	file->min = 1;
	for (const struct carm_code *code = specs[file->kind].codes; code->label; code++) {
		snprintf(value, sizeof value, "%g", ++file->max);
		write_legend_entry(file->legend.stream, value, code->label, code->colour);
	}
}

static void write_shares(struct export_file *file, const struct carm_timeline *timeline)
{
	const enum carm_share share = file->kind - EXPORT_LOAD_SHARE;
	char value[NUMBER_BUFFER_SIZE], label[2 * NUMBER_BUFFER_SIZE];

	file->decimals = 1;
	for (uint32_t tenths = 1; tenths <= CARM_TENTHS; tenths++) {
		if (!timeline->has_tenths[share][tenths])
			continue;
		file->max = tenths / 10.0;
		file->min = file->min > 0 ? file->min : file->max;
		snprintf(value, sizeof value, "%.1f", file->max);
		snprintf(label, sizeof label, "%s%% %s", value, specs[file->kind].share);
		write_legend_entry(file->legend.stream, value, label, carm_get_share_colour(share, file->max));
	}
}

static void compute_gradient_range(struct export_file *file, const struct carm_timeline *timeline)
{
	const bool is_ai = file->kind == EXPORT_AI;

	file->max = is_roof_fraction(file->kind)
	                    ? 1
	                    : fmin(is_ai ? timeline->max_ai : timeline->max_gflops, MAX_SCALED_VALUE);
	file->min = is_roof_fraction(file->kind) ? 0 : fmin(is_ai ? timeline->min_ai : timeline->min_gflops, file->max);
	for (file->decimals = GRADIENT_DECIMALS; file->max * pow(10, file->decimals) > MAX_SCALED_VALUE;)
		file->decimals--;
}

static void write_header(const struct export_file *file, const char *stamp, const char *trace)
{
	AUTO_FREE char *bytes = text_unescape(trace);
	const char *quote = strchr(bytes, ':') ? "\"" : "";

	for (char *cursor = bytes; (cursor = strpbrk(cursor, "\"\t\r\n"));)
		*cursor = '_';
	fprintf(file->rows.stream, "#%s:CSV:RUNAPP:%s%s%s:Nanoseconds:%s:%.6f:%.6f\n", stamp, quote, bytes, quote,
	        file->legend.stream ? "window_in_code_mode" : "window_in_null_gradient_mode", file->min, file->max);
}

static int open_output(struct output *output, const char *directory, enum carm_export kind, const char *suffix,
                       struct error *error)
{
	AUTO_FREE char *path = carm_export_format_path(directory, kind, suffix);

	return output_open_generated(output, path, error);
}

static int open_export(struct export_job *job, enum carm_export kind, const char *directory, const char *stamp,
                       struct error *error)
{
	struct export_file *file = &job->files[job->file_count++];
	const bool has_legend = specs[kind].codes || specs[kind].share;

	file->kind = kind;
	if (open_output(&file->rows, directory, kind, "", error) < 0 ||
	    (has_legend && open_output(&file->legend, directory, kind, ".legend", error) < 0))
		return -1;
	setvbuf(file->rows.stream, nullptr, _IONBF, 0); /* write_rows() does its own buffering */
	if (specs[kind].codes)
		write_codes(file);
	else if (specs[kind].share)
		write_shares(file, job->timeline);
	else
		compute_gradient_range(file, job->timeline);
	write_header(file, stamp, job->header->trace);
	return 0;
}

/* The value of `row` in `file`, multiplied by 10^decimals. */
INLINE uint64_t get_scaled_value(const struct export_file *file, const struct carm_row *row,
                                 const struct carm_roof *roof)
{
	const enum carm_export kind = file->kind;

	if (kind == EXPORT_GFLOPS)
		return number_scale(row->gflops < MAX_SCALED_VALUE ? row->gflops : MAX_SCALED_VALUE, file->decimals);
	if (kind == EXPORT_LOAD_SHARE || kind == EXPORT_DP_SHARE)
		return row->tenths[kind - EXPORT_LOAD_SHARE];
	if (isnan(row->ai))
		return 0;
	if (kind == EXPORT_AI)
		return isinf(row->ai)
		               ? 0
		               : number_scale(row->ai < MAX_SCALED_VALUE ? row->ai : MAX_SCALED_VALUE, file->decimals);
	if (is_roof_fraction(kind))
		return number_scale(carm_roof_get_fraction(roof, kind - EXPORT_REL_L1, row->ai, row->gflops),
		                    file->decimals);
	return kind == EXPORT_ROOFS ? carm_roof_find_level_above(roof, row->ai, row->gflops)
	                            : carm_roof_get_region(roof, row->ai);
}

/* The Paraver releases of 2024 require a decimal point in both times. */
static void format_row_prefix(struct row_prefix *prefix, const struct export_job *job, size_t index)
{
	const struct carm_row *row = &job->timeline->rows.items[index];
	const int64_t start_ns = index && row[-1].thread == row->thread ? row[-1].end_ns : 0;
	char *out = stpcpy(prefix->text, job->header->threads.strings.items[row->thread]);

	*out++ = '\t';
	out = mempcpy(number_format_integer(out, (uint64_t)start_ns), ".00\t", 4);
	out = mempcpy(number_format_integer(out, (uint64_t)(row->end_ns - start_ns)), ".00\t", 4);
	prefix->length = (size_t)(out - prefix->text);
}

static void write_rows(const struct export_job *job)
{
	AUTO_FREE struct row_prefix *prefixes = memory_alloc(BLOCK_ROWS, sizeof *prefixes);
	AUTO_FREE char *block = memory_alloc(BLOCK_ROWS, PREFIX_BUFFER_SIZE + NUMBER_BUFFER_SIZE);
	bool has_failed = false;

	for (size_t first = 0; first < job->timeline->rows.count && !has_failed; first += BLOCK_ROWS) {
		const struct carm_row *rows = job->timeline->rows.items + first;
		const size_t count = min_size(BLOCK_ROWS, job->timeline->rows.count - first);

		for (size_t i = 0; i < count; i++)
			format_row_prefix(&prefixes[i], job, first + i);
		for (const struct export_file *file = job->files; file < job->files + job->file_count; file++) {
			char *out = block;

			for (size_t i = 0; i < count; i++) {
				out = (char *)memcpy(out, prefixes[i].text, PREFIX_BUFFER_SIZE) + prefixes[i].length;
				out = number_format_scaled(out, get_scaled_value(file, &rows[i], job->roof),
				                           file->decimals);
				*out++ = '\n';
			}
			has_failed |= !fwrite(block, (size_t)(out - block), 1, file->rows.stream);
		}
	}
}

/* All files are flushed first, so that a write error is detected before any file is replaced. */
static int close_exports(struct export_job *job, struct error *error)
{
	for (struct export_file *file = job->files; file < job->files + job->file_count; file++)
		if (output_finish(&file->rows, error) < 0 || output_finish(&file->legend, error) < 0)
			return -1;
	for (struct export_file *file = job->files; file < job->files + job->file_count; file++)
		if (output_close(&file->rows, error) < 0 || output_close(&file->legend, error) < 0)
			return -1;
	return 0;
}

int carm_exports_write(carm_exports exports, const char *directory, const char *stamp,
                       const struct carm_timeline *timeline, const struct carm_header *header,
                       const struct carm_roof *roof, struct error *error)
{
	struct export_job job = { timeline, header, roof };
	struct tm date = {};
	char trace_stamp[NUMBER_BUFFER_SIZE] = "19700101000000";
	int status = 0;

	if (strptime(header->date, "%d/%m/%Y at %H:%M", &date)) {
		date.tm_year += date.tm_year < 100 - 1900 ? 2000 : 0;
		strftime(trace_stamp, sizeof trace_stamp, "%Y%m%d%H%M%S", &date);
	}
	for (enum carm_export kind = 0; kind < EXPORT_COUNT && status == 0; kind++)
		if (exports >> kind & 1)
			status = open_export(&job, kind, directory, stamp ? stamp : trace_stamp, error);
	if (status == 0) {
		write_rows(&job);
		status = close_exports(&job, error);
	}
	for (size_t i = 0; i < job.file_count; i++) {
		output_discard(&job.files[i].rows);
		output_discard(&job.files[i].legend);
	}
	return status;
}
