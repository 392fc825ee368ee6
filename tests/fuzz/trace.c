#include "trace.h"

#include "fuzz.h"
#include "measure/measure.h"

#include <stdlib.h>
#include <string.h>

enum { MAX_THREADS = 1000 }; /* a header that claims more only makes each input slow */

static bool draw_choice(size_t *choices, size_t one_in)
{
	const bool is_selected = *choices % one_in == 0;

	*choices /= one_in;
	return is_selected;
}

static struct measure_options select_options(size_t choices)
{
	struct measure_options options = { .read_options = { 1, 256 }, .slice_count = 3, .replay.budget = 4 };

	if (draw_choice(&choices, 2)) {
		options.replay = (struct replay_options){ OPENMP_SIMULATED, true, .hold_back_ns = REPLAY_HOLD_BACK_NS };
		options.replays_hybrid = true;
	}
	if (draw_choice(&choices, 2)) {
		options.region_types[options.region_type_count++] = "60000018";
		options.region_types[options.region_type_count++] = "50000001";
	}
	if (draw_choice(&choices, 3))
		options.to = (struct bound){ BOUND_FRACTION, "70%", .fraction = 0.7 };
	if (draw_choice(&choices, 5))
		options.from =
			(struct bound){ BOUND_EVENT, "MPI Other:MPI_Init@1", .event_length = 18, .occurrence = 1 };
	options.focus = draw_choice(&choices, 7) ? FOCUS_MPI : FOCUS_AUTO;
	return options;
}

void fuzz_trace(const struct paraver_input *input, size_t choices)
{
	const struct measure_options options = select_options(choices);
	struct rawdata *document = rawdata_new_object();
	struct error error;
	struct trace *trace = paraver_open_trace(input, &error);

	if (trace && trace->thread_count <= MAX_THREADS && paraver_check_trace(trace, document, &error) >= 0 &&
	    measure_trace(trace, &options, document, &error) == 0 && !rawdata_has(document, RAWDATA_RAW_DATA))
		abort();
	trace_close(trace);
	rawdata_release(document);
}

void fuzz_companion(const char *name, const uint8_t *data, size_t size)
{
	static const char trace[] = "#Paraver ():90:2(3,3):1:2(3:1,3:2)\n"
				    "1:1:1:1:1:0:40:1\n1:1:1:1:2:0:30:1\n1:1:1:2:1:0:90:1\n1:1:1:2:3:10:20:17\n"
				    "2:1:1:1:1:40:50000003:31:60000018:3:63000000:1:54000009:0\n"
				    "2:1:1:1:1:50:50000003:0:60000018:0:63000000:0:54000009:5\n";

	fuzz_write_file(name, data, size);
	fuzz_trace(&(struct paraver_input){ fuzz_write_file("a.prv", (const uint8_t *)trace, strlen(trace)) }, size);
}
