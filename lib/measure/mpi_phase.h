/* The MPI phase, from the first exit from MPI_Init to the last entry to MPI_Finalize, measured in the same pass as the
 * scope. Every accumulator is saved at both boundaries, and the phase is the difference. The sequence stage finds the
 * boundaries and saves the devices; each shard saves its threads. */
#pragma once

#include "measure/counters.h"
#include "measure/gpu.h"

struct pass;
struct shard;

enum phase_boundary : uint8_t { PHASE_BEGIN, PHASE_END, PHASE_BOUNDARY_COUNT };

struct phase_snapshot {
	wide_sum *values;           /* of the accumulators, in a fixed order; nullptr until the boundary is reached */
	int64_t *uncounted_ns;      /* for each counter and thread: useful time since its last sample */
	size_t uncounted_count;     /* of those that are not 0 */
	bool is_in_parallel_region; /* some thread was in an OpenMP region */
};

struct mpi_phase {
	const struct trace *trace;
	bool has_init;
	int64_t begin_ns, end_ns; /* the end is TRACE_OPEN_NS until it is reached */
	struct thread_init {
		int64_t entry_ns;      /* of its last completed MPI_Init, or TRACE_OPEN_NS */
		int64_t open_entry_ns; /* of the MPI_Init that it is in, or TRACE_OPEN_NS */
	} *threads;
	struct application_init {
		int64_t last_entry_ns; /* to MPI_Init */
		bool has_called;
	} *applications;
	uint32_t open_init_count, calling_application_count;
	uint32_t rank_count, finalize_count; /* in the applications that have made an MPI call */
	wide_sum *device_values[PHASE_BOUNDARY_COUNT];
};

void mpi_phase_init(struct mpi_phase *phase, const struct trace *trace);

/* Whether calls other than the entries of MPI_Init and MPI_Finalize can affect the boundaries at present. */
static inline bool mpi_phase_needs_all_calls(const struct mpi_phase *phase)
{
	const size_t application_count = phase->trace->applications.count;

	return phase->open_init_count ||
	       (application_count > 1 && phase->calling_application_count < application_count);
}

/* Call these two in order for each MPI event. They return whether it leaves MPI_Init, and whether it is the last entry
 * to MPI_Finalize. */
bool mpi_phase_check_init(struct mpi_phase *phase, const struct trace_record *event);
bool mpi_phase_check_finalize(struct mpi_phase *phase, const struct trace_record *event);

/* These two save the accumulators at `time_ns`, the current position. They replace an earlier snapshot of `boundary`.
 */
void mpi_phase_save_devices(struct mpi_phase *phase, struct gpu *gpu, enum phase_boundary boundary, int64_t time_ns);
void mpi_phase_save_shard(struct shard *shard, enum phase_boundary boundary, int64_t time_ns);

/* Whether the next counter sample of some thread covers time on both sides of a boundary. */
static inline bool mpi_phase_needs_samples(const struct phase_snapshot snapshots[PHASE_BOUNDARY_COUNT])
{
	return snapshots[PHASE_BEGIN].uncounted_count || snapshots[PHASE_END].uncounted_count;
}

/* Splits such a sample by useful time. `useful_count` is what counters_add_sample() returned for `sample`. */
void mpi_phase_split_sample(struct shard *shard, const struct trace_record *sample, struct useful_count useful_count);

/* The time of the phase within `focus`, in a trace that ends at `end_ns`. */
static inline int64_t mpi_phase_get_runtime_ns(const struct mpi_phase *phase, const struct interval_set *focus,
                                               int64_t end_ns)
{
	return interval_set_sum_between(focus, phase->begin_ns, min_i64(phase->end_ns, end_ns));
}

/* Reduces the accumulators and replays of the finished pass, and the times of `summary`, to the phase. This
 * overwrites the totals of the scope, so that the write functions now write the phase. Returns false if an OpenMP
 * region crosses a boundary, which makes the OpenMP times of the phase invalid. */
bool mpi_phase_restrict_pass(struct pass *pass, struct thread_summary *summary);
