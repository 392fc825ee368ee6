#include "carm.h"

#include "carm/exports.h"
#include "carm/printer.h"
#include "fuzz.h"
#include "paraver/trace.h"
#include "plot/roofline.h"
#include "rawdata/document.h"

#include <stdlib.h>
#include <string.h>

constexpr uint32_t MAX_THREADS = 100; /* more threads only slow the fuzzer down */

static const struct carm_roof default_roof = { .threads = 1, .gbps = { 100, 40, 0, 10 }, .peak_gflops = 20 };

static const char *write_text(const char *name, const char *text)
{
	return fuzz_write_file(name, (const uint8_t *)text, strlen(text));
}

static void write_timelines(struct carm_stream *stream, const struct carm_roof *roof)
{
	struct carm_timeline timeline;
	carm_exports exports = 0;
	struct error error;

	for (enum carm_export kind = 0; kind < EXPORT_COUNT; kind++)
		exports |= carm_export_check(kind, &stream->header, roof, &error) < 0 ? 0 : 1U << kind;
	if (carm_timeline_read(&timeline, stream, &error) == 0 &&
	    carm_exports_write(exports, fuzz_get_directory(), nullptr, &timeline, &stream->header, roof, &error) < 0)
		abort();
	free(timeline.rows.items);
}

static void write_plot(struct carm_stream *stream, const struct carm_roof *roof, size_t variant)
{
	struct carm_summary summary;
	const struct roofline roofline = { &summary,     { *roof, default_roof }, 1 + variant % 2,
		                           .width = 860, .height = 560,           .has_captions = true };
	struct plots plots = { fuzz_get_directory() };
	struct error error;

	if (carm_summary_read(&summary, stream, roof, variant % (COLOUR_ISA + 1), &error) == 0) {
		if (roofline_write_script(&roofline, &plots, "roofline", &error) < 0 ||
		    roofline_add_titles(&roofline, write_text("stub.svg", "<svg></svg>"), &error) < 0)
			abort();
		roofline_write_table(&summary, variant % (LISTING_JSON + 1), stdout);
		roofline_write_summary(&summary, "roofline", &(struct string_list){}, stdout);
	}
	plots_free(&plots);
	carm_summary_free(&summary);
}

void fuzz_carm_stream(const char *path, const struct carm_roof *roof, size_t variant)
{
	struct carm_stream stream;
	struct error error;

	roof = roof ? roof : &default_roof;
	if (carm_stream_open(&stream, path, &error) == 0)
		write_timelines(&stream, roof);
	carm_stream_close(&stream);
	if (carm_stream_open(&stream, path, &error) == 0)
		write_plot(&stream, roof, variant);
	carm_stream_close(&stream);
}

static void require_readable(const char *path)
{
	struct carm_stream stream;
	struct carm_point point;
	struct error error;
	int status = carm_stream_open(&stream, path, &error) < 0 ? -1 : 1;

	while (status > 0)
		status = carm_stream_read_point(&stream, &point, &error);
	if (status < 0) {
		fprintf(stderr, "%s\n", error.text);
		abort();
	}
	carm_stream_close(&stream);
}

static const char *print_points(struct rawdata *document, const struct trace *trace, const struct carm_bursts *bursts,
                                const struct carm_window *window, size_t variant)
{
	const struct carm_filter filter = { .grouping = variant % CARM_GROUPING_COUNT,
		                            .masks = variant % 11 < 3,
		                            .to_ns = INT64_MAX };
	const char *path = write_text("points", "");
	FILE *out = memory_require(fopen(path, "w"));

	carm_header_write(document, trace, bursts, window, &filter);
	rawdata_write(document, out);
	for (enum carm_format format = CARM_JSON; format <= CARM_TSV; format++) {
		struct carm_iterator iterator = carm_iterator_new(bursts, window, &filter);

		carm_print_points(&iterator, trace, &default_roof, format, format == CARM_JSON ? out : stdout);
		carm_iterator_free(&iterator);
	}
	fclose(out);
	return path;
}

void fuzz_carm_trace(const char *path, const char *csv, const struct carm_roof *roof, size_t variant)
{
	struct rawdata *document = rawdata_new("paraver", "a.prv", nullptr);
	struct carm_window window = {};
	struct carm_bursts bursts = {};
	struct error error;
	struct trace *trace = paraver_open_trace(&(struct paraver_input){ path }, &error);

	if (trace && trace->thread_count <= MAX_THREADS &&
	    (csv ? carm_window_read(&window, csv, 1000, trace, &error)
	         : carm_window_init_from_event(&window, "1000", trace, &error)) == 0 &&
	    carm_bursts_read(&bursts, trace, (struct carm_assumptions){}, &(struct trace_read_options){ 1, 256 },
	                     &window, document, &error) == 0) {
		const char *points = print_points(document, trace, &bursts, &window, variant);

		require_readable(points);
		fuzz_carm_stream(points, roof, variant);
	}
	carm_bursts_free(&bursts);
	carm_window_free(&window);
	trace_close(trace);
	rawdata_release(document);
}

void fuzz_carm_write_pcf(void)
{
	write_text("a.pcf", "EVENT_TYPE\n7 1 FP_ARITH:SCALAR_DOUBLE\n7 2 FP_ARITH:256B_PACKED_SINGLE\n"
	                    "7 3 PAPI_LD_INS\n7 4 PAPI_SR_INS\n7 5 PAPI_LST_INS\n7 6 PAPI_FP_OPS\n"
	                    "EVENT_TYPE\n0 1000 Kernel\nVALUES\n1 solve\n2 =pack \"<a>\"\n");
}

const char *fuzz_carm_write_trace(void)
{
	fuzz_carm_write_pcf();
	return write_text("a.prv", "#Paraver (14/01/2026 at 10:30):9000_ns:1(3):1:2(2:1,1:1)\n"
	                           "2:1:1:1:1:0:1000:1:1:0:2:0:3:0:4:0:5:0\n2:1:1:1:1:1000:1:4000:3:75:4:25\n"
	                           "2:1:1:1:2:3000:1000:2:2:900:3:500:4:0\n2:1:1:2:1:4000:1:7:3:0:4:0\n"
	                           "2:1:1:1:1:9000:1:10:2:10:3:500:4:500\n");
}
