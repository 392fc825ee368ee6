/* Synthetic Paraver traces with the record mix of Extrae's, whose totals are known without reading them. */
#pragma once

#include <stdint.h>
#include <stdio.h>

enum synth_kind {
	SYNTH_COUNTERS, /* Sendrecv and collectives in bursts; 8 counters on each event, 3 callers on each entry */
	SYNTH_MESSAGES, /* Irecv, Isend and Waitall around a ring, and an occasional Allreduce */
	SYNTH_BLOCKED,  /* the same, while the last rank is blocked in one MPI_Send for the whole run */
	SYNTH_HYBRID,   /* OpenMP regions between exchanges */
	SYNTH_OPENMP,   /* one process, mostly locks; 8 counters on each event */
	SYNTH_GPU,      /* MPI+CUDA; the threads of a rank after the first are streams */
	SYNTH_ROOFLINE, /* as the first, with the FLOP and memory counters of an Intel CPU and no callers */
	SYNTH_KIND_COUNT
};

/* The same shape gives the same bytes on every machine. */
struct synth_shape {
	enum synth_kind kind;
	uint32_t ranks;   /* 0: the kind's default */
	uint32_t threads; /* per rank; 0: the kind's default */
	uint64_t bytes;   /* a lower bound, exceeded by at most one step (a few kB per thread) and the end of the run */
	uint64_t seed;
};

/* Over all threads, streams included. */
struct synth_totals {
	uint64_t runtime_ns;
	uint64_t useful_total_ns;
	uint64_t useful_max_ns;
	uint64_t useful_instructions; /* 0 if the kind reads no counters */
	uint64_t useful_cycles;       /* likewise */
};

const char *synth_get_kind_name(enum synth_kind kind);

/* Returns nullptr if the shape is valid, and otherwise the reason. */
const char *synth_validate_shape(const struct synth_shape *shape);

/* Writes the trace to `prv`, which must be seekable, and leaves it at its end. Memory is linear in the thread count.
 * Returns 0, or -1 with errno set (EINVAL if the shape is invalid). */
int synth_write_prv(const struct synth_shape *shape, FILE *prv, struct synth_totals *totals);

/* Write the companions of a valid shape. A failure stays in the stream. */
void synth_write_pcf(const struct synth_shape *shape, FILE *pcf);
void synth_write_row(const struct synth_shape *shape, FILE *row);
