/* Useful time in burst mode, which records only the long bursts as states. An event between them gives the time in MPI
 * since the previous such event, and the remainder of that interval is useful. */
#pragma once

#include "measure/states.h"

struct thread_burst {
	bool has_events, has_mpi_time;
	int64_t last_ns;            /* time of its latest event */
	int64_t running_at_last_ns; /* its time in Running states up to `last_ns` */
	double useful_ns;           /* up to `last_ns` */
};

struct burst {
	const struct states *states;
	struct thread_burst *threads;
	bool has_events;
};

/* Adds a TRACE_MPI_TIME event. */
void burst_add_event(struct burst *burst, const struct trace_record *event);

void burst_write_rawdata(const struct burst *burst, const struct thread_summary *summary, struct rawdata *document);
