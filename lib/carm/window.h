/* A window, as in Paraver: a value for each thread at each time, from an exported timeline or from the last value of
 * an event type. A zeroed struct means no window. */
#pragma once

#include "carm/legend.h"
#include "trace/trace.h"

struct carm_step {
	int64_t begin_ns;
	double value; /* NAN where the timeline has no row */
};

struct carm_steps {
	struct carm_step *items; /* in order of time */
	size_t count, capacity;
};

struct carm_window {
	char *name;
	struct carm_steps *thread_steps;
	uint32_t thread_count;
	bool is_event;
	uint32_t type; /* of the event */
	struct carm_legend legend;
};

/* The thread with a name such as "1.2.1", or TRACE_NO_THREAD. */
uint32_t carm_find_thread(const struct trace *trace, const char *name);

/* Reads a CSV file and its legend, if that exists. `unit_ns` applies if the header names no unit. Free the window
 * even if this fails. */
[[nodiscard]] int carm_window_read(struct carm_window *window, const char *path, int64_t unit_ns,
                                   const struct trace *trace, struct error *error);

/* Initializes an empty window for the event type whose label or number is `name`. */
[[nodiscard]] int carm_window_init_from_event(struct carm_window *window, const char *name, const struct trace *trace,
                                              struct error *error);

/* Sets `value` from `begin_ns` on. `begin_ns` must not decrease between calls. */
void carm_steps_add(struct carm_steps *steps, int64_t begin_ns, double value);

/* The value at `time_ns`. Set `*step_index` to 0 for each new thread; `time_ns` must not decrease between calls. */
double carm_window_get_value(const struct carm_window *window, uint32_t thread, int64_t time_ns, size_t *step_index);

/* Removes the steps of all threads. */
void carm_window_clear(struct carm_window *window);

void carm_window_free(struct carm_window *window);

/* The path of the legend of the CSV file `path`. The caller frees it. */
[[nodiscard]] char *carm_window_format_legend_path(const char *path);

/* Reads the time range in a .paraver_sync.csv file. */
[[nodiscard]] int carm_sync_read(const char *path, int64_t *from_ns, int64_t *to_ns, struct error *error);
