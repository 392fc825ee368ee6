#include "rawdata/counter_limits.h"

#include "base/text.h"

#include <math.h>

/* A thread with less than this share of the mean count cannot bias a total, and may have too few samples to check. */
static constexpr double MIN_SHARE_OF_MEAN = 0.1;

struct counts {
	double instructions, cycles, useful_us; /* NAN if unknown */
};

static struct counter_fault find_fault(struct counts counts)
{
	const double instruction_rate = counts.instructions / counts.useful_us;
	const double frequency = counts.cycles / counts.useful_us, ipc = counts.instructions / counts.cycles;
	const struct counter_fault fault = {
		.has_invalid_instructions = instruction_rate > MAX_IPC * MAX_CYCLES_PER_US,
		.has_invalid_cycles = frequency > MAX_CYCLES_PER_US,
		.ipc = ipc,
		.cycles_per_us = frequency,
		.instructions_per_us = instruction_rate,
	};

	/* An impossible IPC alone does not show which of the two counters is wrong. */
	if (ipc > MAX_IPC && isfinite(ipc) && !fault.has_invalid_instructions)
		return (struct counter_fault){ true, true, ipc, frequency, instruction_rate };
	return fault;
}

static double get_useful_us(const struct run *run, double useful)
{
	return run_is_in_microseconds(run) && useful > 0 ? useful : NAN;
}

static struct counter_fault find_total_fault(const struct run *run)
{
	const double *raw = run->raw;
	const double useful = isnan(raw[RAW_USEFUL_NOT_0_TOT]) ? raw[RAW_USEFUL_TOT] : raw[RAW_USEFUL_NOT_0_TOT];
	struct counter_fault fault =
		find_fault((struct counts){ raw[RAW_USEFUL_INS], raw[RAW_USEFUL_CYC], get_useful_us(run, useful) });

	/* Without useful_not_0_tot, the metrics use the stored frequency. */
	if (isnan(raw[RAW_USEFUL_NOT_0_TOT]) && raw[RAW_FREQUENCY] > MAX_CYCLES_PER_US) {
		fault.has_invalid_cycles = true;
		fault.cycles_per_us = raw[RAW_FREQUENCY];
	}
	return fault;
}

/* Whether an invalid count in `counts` is at least `min_share` of the total of `run`. */
static bool biases_totals(const struct counter_fault *fault, struct counts counts, const struct run *run,
                          double min_share)
{
	return (fault->has_invalid_instructions && counts.instructions >= min_share * run->raw[RAW_USEFUL_INS]) ||
	       (fault->has_invalid_cycles && counts.cycles >= min_share * run->raw[RAW_USEFUL_CYC]);
}

/* The totals of a large run hide one thread whose counter overcounts. */
static struct counter_fault find_thread_fault(const struct run *run)
{
	const struct rawdata_cells ids = rawdata_get_column(run->document, DETAIL_THREADS_ID),
				   instructions = rawdata_get_column(run->document, DETAIL_THREADS_INSTRUCTIONS),
				   cycles = rawdata_get_column(run->document, DETAIL_THREADS_CYCLES),
				   useful = rawdata_get_column(run->document, DETAIL_THREADS_USEFUL);
	const double min_share = MIN_SHARE_OF_MEAN / (double)max_size(ids.count, 1);

	for (size_t i = 0; i < ids.count; i++) {
		const struct counts counts = { rawdata_get_number_cell(instructions, i),
			                       rawdata_get_number_cell(cycles, i),
			                       get_useful_us(run, rawdata_get_number_cell(useful, i)) };
		struct counter_fault fault = find_fault(counts);

		if (biases_totals(&fault, counts, run, min_share)) {
			fault.thread_id = rawdata_get_text_cell(ids, i);
			return fault;
		}
	}
	return (struct counter_fault){};
}

/* A long start-up hides an overcount in the MPI phase, which is part of the totals. */
static struct counter_fault find_phase_fault(const struct run *run)
{
	const struct rawdata *phase = rawdata_get_object(run->document, RAWDATA_MPI_PHASE);
	const struct counts counts = { rawdata_get_quantity(phase, RAW_USEFUL_INS),
		                       rawdata_get_quantity(phase, RAW_USEFUL_CYC),
		                       get_useful_us(run, rawdata_get_quantity(phase, RAW_USEFUL_NOT_0_TOT)) };
	const struct counter_fault fault = find_fault(counts);

	return biases_totals(&fault, counts, run, MIN_SHARE_OF_MEAN) ? fault : (struct counter_fault){};
}

void counter_limits_apply(struct run *run)
{
	struct counter_fault *fault = &run->counter_fault;

	if (!counter_fault_is_set(fault))
		*fault = find_total_fault(run);
	if (!counter_fault_is_set(fault) && !run->is_part)
		*fault = find_thread_fault(run);
	if (!counter_fault_is_set(fault) && !run->is_part)
		*fault = find_phase_fault(run);
	if (fault->has_invalid_instructions)
		run->raw[RAW_USEFUL_INS] = run->raw[RAW_FLUSHING_INS] = run->raw[RAW_IO_INS] = run->raw[RAW_MPIIO_INS] =
			NAN;
	if (fault->has_invalid_cycles)
		run->raw[RAW_USEFUL_CYC] = run->raw[RAW_FLUSHING_CYC] = run->raw[RAW_IO_CYC] = run->raw[RAW_MPIIO_CYC] =
			run->raw[RAW_FREQUENCY] = NAN;
}

static char *describe_value(const struct counter_fault *fault)
{
	if (fault->ipc > MAX_IPC && isfinite(fault->ipc))
		return text_format("an IPC of %.4g (limit %d)", fault->ipc, MAX_IPC);
	if (fault->has_invalid_cycles)
		return text_format("a frequency of %.4g GHz (limit %d)", fault->cycles_per_us / 1000,
		                   MAX_CYCLES_PER_US / 1000);
	return text_format("%.4g instructions per ns (limit %d)", fault->instructions_per_us / 1000,
	                   MAX_IPC * MAX_CYCLES_PER_US / 1000);
}

char *counter_limits_describe(const struct counter_fault *fault)
{
	AUTO_FREE char *value = describe_value(fault);

	return text_format("the counters%s%s give %s, which no CPU can produce, so %s are not available",
	                   fault->thread_id ? " of thread " : "", fault->thread_id ? fault->thread_id : "", value,
	                   !fault->has_invalid_cycles        ? "instructions and IPC"
	                   : fault->has_invalid_instructions ? "instructions, IPC and frequency"
	                                                     : "IPC and frequency");
}
