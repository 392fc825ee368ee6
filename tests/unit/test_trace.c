/* The trace model is neutral: a format without Paraver text, and with its own numbering of routines and operations,
 * gives the document that the Paraver reader gives for the same synthetic run. */
#include "paraver/extrae.h"
#include "property_test.h"
#include "trace/counters.h"

#include <stdlib.h>

constexpr uint32_t ALL_FEATURES = (1 << SYNTHETIC_FEATURE_COUNT) - 1;
constexpr uint32_t STEP_COUNT = 60;
constexpr uint32_t VALUE_OFFSET = 250; /* of every routine and operation, relative to the generator's value */
constexpr uint32_t VALUE_LIMIT = 220;  /* of the generator's values */

struct memory_trace {
	struct trace trace;
	const struct synthetic_trace *synthetic;
	const struct trace_request *request;
	size_t next_record;
	char names[VALUE_LIMIT][16]; /* of routines that have none in the generator's numbering */
};

static const struct {
	uint32_t type;
	enum trace_kind kind;
	uint32_t runtimes;
} event_types[] = {
	{ TYPE_FLUSH, TRACE_FLUSH },
	{ TYPE_POSIX_IO, TRACE_POSIX_IO },
	{ TYPE_INSTRUCTIONS, TRACE_INSTRUCTIONS },
	{ TYPE_CYCLES, TRACE_CYCLES },
	{ TYPE_POINT_TO_POINT, TRACE_MPI_POINT_TO_POINT, 1 << RUNTIME_MPI },
	{ TYPE_COLLECTIVE, TRACE_MPI_COLLECTIVE, 1 << RUNTIME_MPI },
	{ TYPE_OTHER_MPI, TRACE_MPI_OTHER, 1 << RUNTIME_MPI },
	{ TYPE_ONE_SIDED, TRACE_MPI_ONE_SIDED, 1 << RUNTIME_MPI },
	{ TYPE_MPI_IO, TRACE_MPI_IO, 1 << RUNTIME_MPI },
	{ TYPE_ROOT, TRACE_ROOT },
	{ TYPE_COMMUNICATOR, TRACE_COMMUNICATOR },
	{ TYPE_PARALLEL, TRACE_OMP_PARALLEL, 1 << RUNTIME_OPENMP },
	{ TYPE_BARRIER, TRACE_OMP_BARRIER },
	{ TYPE_FUNCTION, TRACE_OMP_FUNCTION, 1 << RUNTIME_OPENMP },
	{ TYPE_CUDA, TRACE_CUDA_CALL, 1 << RUNTIME_CUDA },
	{ 0, TRACE_OTHER_EVENT },
};

static size_t find_event_type(uint32_t type)
{
	size_t row = 0;

	while (event_types[row].type && event_types[row].type != type)
		row++;
	return row;
}

static void add_record(struct trace_batch *batch, enum trace_kind kind, uint32_t thread, int64_t time_ns,
                       uint64_t value)
{
	VECTOR_PUSH(&batch->records, (struct trace_record){ time_ns, { .value = value }, thread, kind });
}

static void add_definitions(struct trace_batch *batch, const struct synthetic_trace *synthetic)
{
	for (uint32_t id = 1; id <= SYNTHETIC_COMMUNICATORS; id++) {
		add_record(batch, TRACE_COMMUNICATOR_DEFINITION, 0, 0, batch->numbers.count);
		VECTOR_PUSH(&batch->numbers, 1);
		VECTOR_PUSH(&batch->numbers, id);
		VECTOR_PUSH(&batch->numbers, (uint32_t)__builtin_popcount(synthetic->members[id]));
		for (uint32_t rank = 0; rank < synthetic->task_count; rank++)
			if (synthetic->members[id] >> rank & 1)
				VECTOR_PUSH(&batch->numbers, rank + 1);
	}
	if (synthetic->features & SYNTHETIC_CUT)
		add_record(batch, TRACE_CUT, 0, 0, 0);
}

static void add_event(struct trace_batch *batch, const struct trace_request *request,
                      const struct synthetic_record *event)
{
	const enum trace_kind kind = event_types[find_event_type(event->type)].kind;
	const bool is_call = kind <= TRACE_HIP_CALL;

	add_record(batch, request->kinds & TRACE_KIND(kind) ? kind : TRACE_OTHER_EVENT, event->thread, event->time_ns,
	           event->value + (is_call && event->value ? VALUE_OFFSET : 0));
	for (uint32_t i = 0; i < request->channel_count; i++)
		if (request->channel_ids[i] == event->type)
			/* NOLINTNEXTLINE(clang-analyzer-optin.core.EnumCastOutOfRange): channels have no names */
			add_record(batch, TRACE_FIRST_CHANNEL + (uint8_t)i, event->thread, event->time_ns,
			           event->value);
}

static enum trace_kind get_state_kind(uint32_t state)
{
	return state == STATE_RUNNING    ? TRACE_RUNNING
	       : state == STATE_IO       ? TRACE_IO
	       : state == STATE_TRANSFER ? TRACE_TRANSFER
	       : state == 7              ? TRACE_FORK_JOIN
	                                 : TRACE_OTHER_STATE;
}

static int begin_pass(struct trace *trace, const struct trace_request *request, uint32_t, struct error *)
{
	((struct memory_trace *)trace)->request = request;
	((struct memory_trace *)trace)->next_record = 0;
	return 0;
}

/* A block has `size` of the generator's records. */
static int claim_block(struct trace *trace, struct trace_block *block, size_t size, struct error *)
{
	struct memory_trace *memory = (struct memory_trace *)trace;
	const struct synthetic_trace *synthetic = memory->synthetic;
	const size_t end = min_size(memory->next_record + size, synthetic->records.count);
	struct trace_batch *batch = &block->batch;

	if (memory->next_record == end)
		return 0;
	trace_clear_batch(batch);
	if (!memory->next_record)
		add_definitions(batch, synthetic);
	for (; memory->next_record < end; memory->next_record++) {
		const struct synthetic_record *record = &synthetic->records.items[memory->next_record];

		if (record->kind == SYNTHETIC_EVENT) {
			add_event(batch, memory->request, record);
		} else if (record->kind == SYNTHETIC_MESSAGE) {
			add_record(batch, trace_is_stream(trace, record->receiver) ? TRACE_GPU_LINK : TRACE_MESSAGE,
			           record->thread, 0, batch->messages.count);
			VECTOR_PUSH(&batch->messages,
			            (struct trace_message){ record->time_ns, record->post_ns, record->completion_ns,
			                                    record->value, record->thread, record->receiver,
			                                    memory->next_record });
		} else if (record->end_ns != record->time_ns) {
			add_record(batch, get_state_kind(record->value), record->thread, record->time_ns,
			           (uint64_t)(record->end_ns < 0 ? TRACE_OPEN_NS : record->end_ns));
		}
	}
	return 1;
}

static void end_pass(struct trace *trace)
{
	const struct synthetic_trace *synthetic = ((struct memory_trace *)trace)->synthetic;

	trace->summary = (struct trace_summary){ synthetic->end_ns, .has_states = true };
	for (size_t i = 0; i < synthetic->records.count; i++)
		if (synthetic->records.items[i].kind == SYNTHETIC_EVENT)
			trace->summary.mode.runtimes |=
				event_types[find_event_type(synthetic->records.items[i].type)].runtimes;
}

static void add_no_warnings(const struct trace *, struct rawdata *)
{
}

static void close_trace(struct trace *trace)
{
	free(trace);
}

static const struct trace_format memory_format = {
	.block_struct_size = sizeof(struct trace_block),
	.label_source = "label table",
	.thread_source = "thread table",
	.mpi_time_label = "MPI time",
	.clock_skew_remedy = "merge the trace again with clock synchronisation (mpi2prv -syn)",
	.begin_pass = begin_pass,
	.claim_block = claim_block,
	.end_pass = end_pass,
	.warn_about_input = add_no_warnings,
	.warn_about_defects = add_no_warnings,
	.close_trace = close_trace,
};

/* The generator uses Extrae's values, so their names and roles are copied, to other indices. */
static void define_operations(struct memory_trace *memory)
{
	static const enum trace_kind kinds[] = { TRACE_MPI_IO, TRACE_POSIX_IO, TRACE_CUDA_CALL };
	struct trace *extrae = &((struct memory_trace *)memory_alloc(1, sizeof *memory))->trace;

	extrae->format = &memory_format;
	extrae_define_operations(extrae, &(struct extrae_labelled_types){});
	for (uint32_t value = 1; value < VALUE_LIMIT; value++) {
		const char *name = extrae->routines[value].name;

		snprintf(memory->names[value], sizeof memory->names[value], "MPI call %u", value);
		memory->trace.routines[value + VALUE_OFFSET] =
			trace_describe_routine(name ? name : memory->names[value]);
		for (size_t i = 0; i < COUNT_OF(kinds); i++)
			*trace_define_operation(&memory->trace, kinds[i], value + VALUE_OFFSET) =
				trace_get_operation(extrae, kinds[i], value);
	}
	trace_close(extrae);
}

static struct trace *open_memory_trace(const struct synthetic_trace *synthetic)
{
	struct memory_trace *memory = memory_alloc(1, sizeof *memory);
	struct trace *trace = &memory->trace;

	*trace = (struct trace){ &memory_format,
		                 "memory",
		                 -1,
		                 .can_rewind = true,
		                 .declared_end_ns = synthetic->end_ns,
		                 .identifies_streams = true,
		                 .node_count = 1,
		                 .cpus_per_node = 1 };
	memory->synthetic = synthetic;
	VECTOR_PUSH(&trace->applications, (struct trace_application){});
	for (uint32_t i = 0; i < synthetic->task_count; i++)
		trace_add_process(trace, synthetic->threads_per_task, 1);
	for (uint32_t i = 0; i < trace->thread_count; i++) {
		if (!synthetic_is_host(synthetic, i)) {
			trace->threads[i].device = 0;
			trace->device_count = 1;
		}
	}
	define_operations(memory);
	return trace;
}

static void check_formats(struct test_case *test)
{
	static const char *const argument_lists[] = {
		"",
		"--focus mpi --slices 7",
		"-somp -scuda --hyb-mpiomp",
		"--region-type 1000 --from 20% --to 90%",
	};
	struct conditions conditions = { argument_lists[test->seed % COUNT_OF(argument_lists)] };

	if (test->seed % 5 == 0)
		synthetic_reorder_records(&test->synthetic, SYNTHETIC_BY_THREAD);
	json_t *expected = property_measure_case(test, conditions);

	assert_true(*conditions.arguments || json_is_number(get_raw_value(expected, "runtime_dim")));
	conditions.read_options =
		(struct trace_read_options){ 1 + rng_next_below(&test->rng, 3), 1 + rng_next_below(&test->rng, 300) };
	property_assert_equal(test, expected, property_measure_trace(open_memory_trace(&test->synthetic), conditions));
	json_decref(expected);
}

static void a_run_in_memory_gives_the_document_of_its_paraver_text(void **)
{
	property_run_cases(300, ALL_FEATURES, STEP_COUNT, check_formats);
}

static void a_sample_has_wrapped_from_2_to_the_63(void **)
{
	assert_false(trace_is_wrapped_sample(&(struct trace_record){ .value = INT64_MAX }));
	assert_true(trace_is_wrapped_sample(&(struct trace_record){ .value = (uint64_t)1 << 63 }));
}

/* The ids 0 and 4 are the sets 1 and 5. */
static void a_sample_at_a_change_belongs_to_the_previous_set(void **)
{
	struct trace_counter_set set = {};

	trace_change_counter_set(&set, &(struct trace_record){ 10, { .value = 0 } }, 64);
	trace_change_counter_set(&set, &(struct trace_record){ 20, { .value = 4 } }, 64);
	assert_int_equal(trace_get_sampled_set(&set, &(struct trace_record){ 20 }), 1);
	assert_true(trace_is_at_set_change(&set, &(struct trace_record){ 20 }));
	assert_int_equal(trace_get_sampled_set(&set, &(struct trace_record){ 21 }), 5);
}

static void naming_the_current_set_again_is_no_change(void **)
{
	struct trace_counter_set set = {};

	trace_change_counter_set(&set, &(struct trace_record){ 10, { .value = 4 } }, 64);
	trace_change_counter_set(&set, &(struct trace_record){ 20, { .value = 4 } }, 64);
	assert_false(trace_is_at_set_change(&set, &(struct trace_record){ 20 }));
	assert_int_equal(trace_get_sampled_set(&set, &(struct trace_record){ 20 }), 5);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_run_in_memory_gives_the_document_of_its_paraver_text),
		cmocka_unit_test(a_sample_has_wrapped_from_2_to_the_63),
		cmocka_unit_test(a_sample_at_a_change_belongs_to_the_previous_set),
		cmocka_unit_test(naming_the_current_set_again_is_no_change),
	};

	return cmocka_run_group_tests(tests, nullptr, nullptr);
}
