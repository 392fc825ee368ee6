#include "synth-run.h"

#include <string.h>

static constexpr size_t MAX_LINE_LENGTH = 1024;
static constexpr size_t INSTRUCTIONS = 0;
static constexpr size_t CYCLES = 1;

const struct synth_counter synth_counters[2][SYNTH_MAX_COUNTERS] = {
	{
		[INSTRUCTIONS] = { 42000050, 1200, "PAPI_TOT_INS [Instr completed]" },
		[CYCLES] = { 42000059, 1024, "PAPI_TOT_CYC [Total cycles]" },
		{ 42000000, 20, "PAPI_L1_DCM [L1D cache misses]" },
		{ 42000002, 4, "PAPI_L2_DCM [L2D cache misses]" },
		{ 42000008, 2, "PAPI_L3_TCM [L3 cache misses]" },
		{ 42000055, 250, "PAPI_BR_INS [Branches]" },
		{ 42000046, 2, "PAPI_BR_MSP [Mispredicted branches]" },
		{ 42001047, 40, "RESOURCE_STALLS [Stalled cycles]" },
	},
	{
		[INSTRUCTIONS] = { 42000050, 1200, "PAPI_TOT_INS [Instr completed]" },
		[CYCLES] = { 42000059, 1024, "PAPI_TOT_CYC [Total cycles]" },
		{ 44548973, 150, "FP_ARITH_INST_RETIRED:SCALAR_DOUBLE" },
		{ 44561246, 30, "FP_ARITH_INST_RETIRED:128B_PACKED_DOUBLE" },
		{ 44995982, 120, "FP_ARITH_INST_RETIRED:256B_PACKED_DOUBLE" },
		{ 44021956, 60, "FP_ARITH_INST_RETIRED:512B_PACKED_DOUBLE" },
		{ 44723342, 400, "MEM_INST_RETIRED:ALL_LOADS" },
		{ 44604811, 150, "MEM_INST_RETIRED:ALL_STORES" },
	},
};

/* SplitMix64: rand() differs between C libraries. */
uint64_t synth_pick_below(struct synth_run *run, uint64_t limit)
{
	uint64_t bits = run->random += UINT64_C(0x9e3779b97f4a7c15);

	bits = (bits ^ bits >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
	bits = (bits ^ bits >> 27) * UINT64_C(0x94d049bb133111eb);
	return (bits >> 32) * limit >> 32;
}

uint64_t synth_pick_duration_ns(struct synth_run *run, uint64_t typical_ns)
{
	uint64_t spread_ns = synth_pick_below(run, 16) ? typical_ns : 8 * typical_ns;

	return 1 + typical_ns / 2 + synth_pick_below(run, spread_ns);
}

static char *put_field(char *cursor, uint64_t value)
{
	constexpr uint32_t MAX_DIGITS = 20;
	static const char pairs[] = "00010203040506070809101112131415161718192021222324"
				    "25262728293031323334353637383940414243444546474849"
				    "50515253545556575859606162636465666768697071727374"
				    "75767778798081828384858687888990919293949596979899";
	char digits[2 * MAX_DIGITS] = {};
	size_t first = MAX_DIGITS;

	do {
		first -= 2;
		memcpy(digits + first, pairs + value % 100 * 2, 2);
		value /= 100;
	} while (value);
	first += digits[first] == '0';
	*cursor++ = ':';
	/* A copy of fixed size is two moves, not a call. */
	memcpy(cursor, digits + first, MAX_DIGITS);
	return cursor + MAX_DIGITS - first;
}

static char *put_pair(char *cursor, uint32_t type, uint64_t value)
{
	return put_field(put_field(cursor, type), value);
}

static char *put_pairs(char *cursor, const struct synth_pair *pairs)
{
	for (; pairs->type; pairs++)
		cursor = put_pair(cursor, pairs->type, pairs->value);
	return cursor;
}

static char *put_thread_at(char *cursor, const struct synth_thread *thread, uint64_t time_ns)
{
	memcpy(cursor, thread->name, sizeof thread->name);
	return put_field(cursor + thread->name_length, time_ns);
}

static char *begin_line(char *line, char record, const struct synth_thread *thread, uint64_t time_ns)
{
	*line = record;
	return put_thread_at(line + 1, thread, time_ns);
}

static void end_line(struct synth_run *run, uint64_t time_ns, enum synth_tie_order tie_order, const char *line,
                     char *end)
{
	*end++ = '\n';
	synth_queue_add(&run->queue, time_ns, tie_order, line, (size_t)(end - line));
}

void synth_add_state(struct synth_run *run, struct synth_thread *thread, enum synth_state state, uint64_t end_ns)
{
	if (state != STATE_IDLE) {
		char line[MAX_LINE_LENGTH];
		char *cursor = begin_line(line, '1', thread, thread->now_ns);
		end_line(run, thread->now_ns, ORDER_STATE, line, put_field(put_field(cursor, end_ns), state));
	}
	if (state == STATE_RUNNING) {
		thread->useful_ns += end_ns - thread->now_ns;
		thread->has_run = true;
	}
	if (state == STATE_NOT_CREATED)
		thread->sample_ns = end_ns;
	thread->now_ns = end_ns;
}

void synth_add_gap(struct synth_run *run, struct synth_thread *thread, uint64_t typical_ns)
{
	synth_add_state(run, thread, STATE_RUNNING, thread->now_ns + synth_pick_duration_ns(run, typical_ns));
}

void synth_add_work(struct synth_run *run, struct synth_thread *thread, uint64_t typical_ns)
{
	uint64_t duration_ns = typical_ns * 4 / 5 + synth_pick_below(run, typical_ns * 2 / 5);

	synth_add_state(run, thread, STATE_RUNNING, thread->now_ns + duration_ns);
}

static char *put_counters(char *cursor, struct synth_run *run, struct synth_thread *thread)
{
	const struct synth_counter *counters = synth_counters[run->model->counts_flops];
	uint64_t cycles = (thread->now_ns - thread->sample_ns) * 21 / 10;

	for (uint32_t i = 0; i < thread->counters; i++) {
		uint64_t per_1024 = i == CYCLES ? 1024 : 512 + synth_pick_below(run, 1024);
		uint64_t sample = cycles * counters[i].per_1024_cycles / 1024 * per_1024 / 1024;
		cursor = put_pair(cursor, counters[i].type, sample);
		if (thread->has_run && i == INSTRUCTIONS)
			run->totals.useful_instructions += sample;
		if (thread->has_run && i == CYCLES)
			run->totals.useful_cycles += sample;
	}
	thread->sample_ns = thread->now_ns;
	thread->has_run = false;
	return cursor;
}

void synth_add_event(struct synth_run *run, struct synth_thread *thread, const struct synth_pair *pairs)
{
	char line[MAX_LINE_LENGTH];
	char *cursor = put_pairs(begin_line(line, '2', thread, thread->now_ns), pairs);

	end_line(run, thread->now_ns, ORDER_EVENT, line, put_counters(cursor, run, thread));
}

void synth_add_mpi_entry(struct synth_run *run, struct synth_thread *thread, const struct synth_pair *pairs,
                         bool is_split)
{
	char line[MAX_LINE_LENGTH];
	char *body = begin_line(line, '2', thread, thread->now_ns);
	char *cursor = put_pairs(body, pairs);

	if (is_split) {
		end_line(run, thread->now_ns, ORDER_EVENT, line, cursor);
		cursor = body;
	}
	cursor = put_counters(cursor, run, thread);
	for (uint32_t depth = 1; depth <= run->model->callers; depth++) {
		cursor = put_pair(cursor, TYPE_CALLER + depth, depth + pairs->value);
		cursor = put_pair(cursor, TYPE_CALLER_LINE + depth, 10 * depth + 3 * pairs->value);
	}
	end_line(run, thread->now_ns, is_split ? ORDER_AFTER_MESSAGE : ORDER_EVENT, line, cursor);
}

struct synth_span synth_add_call(struct synth_run *run, struct synth_thread *thread, const struct synth_pair *entry,
                                 enum synth_state state, uint64_t exit_ns)
{
	struct synth_span inside = { thread->now_ns, exit_ns };

	if (entry->type >= TYPE_MPI_POINT_TO_POINT && entry->type <= TYPE_MPI_OTHER)
		synth_add_mpi_entry(run, thread, entry, false);
	else
		synth_add_event(run, thread, entry);
	synth_add_state(run, thread, state, exit_ns);
	synth_add_event(run, thread, PAIRS({ entry->type, 0 }));
	return inside;
}

void synth_add_message(struct synth_run *run, const struct synth_thread *sender, struct synth_span send,
                       const struct synth_thread *receiver, struct synth_span receive, uint64_t bytes, uint64_t tag)
{
	char line[MAX_LINE_LENGTH];
	char *cursor = put_field(begin_line(line, '3', sender, send.begin_ns), send.end_ns);

	cursor = put_field(put_thread_at(cursor, receiver, receive.begin_ns), receive.end_ns);
	end_line(run, send.end_ns, ORDER_MESSAGE, line, put_field(put_field(cursor, bytes), tag));
}
