/* The optional detail of a run, in typed form. See rawdata(5).
 *
 * Times are in the unit of the document. What is absent or malformed is unknown: NAN, nullptr or DETAIL_NO_INDEX, and a
 * table that the run lacks is empty. Strings belong to the run's document. */
#pragma once

#include "base/memory.h"
#include "rawdata/run.h"

constexpr size_t DETAIL_NO_INDEX = SIZE_MAX;

struct detail_thread {
	const char *id; /* "APPLICATION.TASK.THREAD" in a trace */
	double useful;  /* in burst mode, with the short bursts */
	double outside_mpi, instructions, cycles;
	size_t node, device; /* indices in those tables */
	bool is_host;        /* a CPU thread that ran */
};

struct detail_node {
	const char *name;
	double thread_count, useful;
};

struct detail_device {
	double kernel, kernel_or_transfer;
};

/* Its times are summed over the threads. */
struct detail_routine {
	const char *name;
	double count, time, wait, transfer;
};

struct detail_slice {
	double begin, end;
	double runtime; /* within the scope, so it may be 0 */
	double useful_avg, useful_max;
};

struct detail {
	VECTOR(struct detail_thread) threads;
	VECTOR(struct detail_node) nodes;
	VECTOR(struct detail_device) devices;
	VECTOR(struct detail_routine) routines;
	VECTOR(struct detail_slice) slices;
	double mpi_begin, mpi_end; /* of MPI_Init to MPI_Finalize, if that is less than the scope */
	double untraced;           /* the minimum time within the scope that tracing was off; 0 if none is known */
};

/* A part of a run has no detail. */
struct detail detail_read(const struct run *run);

void detail_free(struct detail *detail);

/* The rank of the thread `id`, or -1. MPI counts from 0 what Paraver counts from 1. */
long detail_get_rank(const struct run *run, const char *id);

/* Whether `id` is the first thread of a rank, which represents the rank. */
bool detail_is_rank(const struct run *run, const char *id);

/* Some slices of `run` as one part of it, as run_make_part() makes one. Its maximum is the sum of their maxima. */
struct run detail_merge_slices(const struct run *run, const struct detail_slice *slices, size_t count);

struct detail_region {
	const char *name; /* nullptr if the entry is malformed */
	const char *type_label;
	const char *busiest; /* the id of a thread */
	int64_t type;
	double count;
	bool any;                    /* it represents all the other regions of its type */
	const struct rawdata *entry; /* for run_make_part() */
};

size_t detail_count_regions(const struct run *run);

/* `document` is that of a run, or its summary if only the name, the type and `any` are needed. */
struct detail_region detail_get_region(const struct rawdata *document, size_t index);
