#include "trace/pool.h"

#include "io/system.h"

#include <pthread.h>
#include <time.h>

constexpr size_t DEFAULT_BLOCK_SIZE = 256 * KIB; /* with its index and its batch, a block fits a core's own cache */
constexpr size_t MAX_DEFAULT_THREADS = 16;       /* with more, the replay, which is serial, is the limit */
constexpr size_t MAX_THREADS = 64;
constexpr uint32_t MIN_DEDICATED_DECODERS = 4; /* with this many, the workers of the serial stages decode nothing */

/* The stages that precede those of the consumers. */
enum input_stage : uint8_t { STAGE_READ_AHEAD, STAGE_CLAIM, STAGE_DECODE, STAGE_SEQUENCE, INPUT_STAGE_COUNT };

struct slot {
	struct trace_block *block;
	struct trace_work work;
	bool is_decoded;
};

struct worker {
	struct trace_pool *pool;
	pthread_t thread;
	pthread_cond_t has_task;
	bool is_waiting;
	bool reads_input; /* it claims and decodes blocks */
	bool prefers_claiming;
	int64_t clock_ns; /* the CPU time of its thread at the end of its latest task */
	int64_t cpu_ns;
};

struct stage_state {
	struct worker *worker;
	uint64_t consumed_count;
	int64_t cpu_ns;
};

struct trace_pool {
	struct trace *trace;
	struct trace_read_options options;
	const struct trace_stages *stages;
	struct slot *slots; /* block n has slot n % slot_count */
	size_t slot_count;

	pthread_mutex_t lock;   /* protects the members below, and `is_decoded` */
	struct worker *workers; /* the first is the caller */
	uint32_t worker_count;
	uint32_t last_woken_index;
	struct stage_state *stage_states;
	VECTOR(struct text_block) free_buffers; /* a stack, since the one used last is still in a cache */
	uint64_t sequenced_count, delivered_count, decoding_count, claimed_count; /* blocks that reached each stage */
	bool is_claiming, is_stopping;
	int claim_status;
	struct error claim_error;
	int64_t input_cpu_ns[INPUT_STAGE_COUNT];
};

static struct slot *get_slot(const struct trace_pool *pool, uint64_t block_number)
{
	return &pool->slots[block_number % pool->slot_count];
}

static bool can_claim(const struct trace_pool *pool)
{
	uint64_t released_count = pool->sequenced_count;

	for (size_t i = 0; i < pool->stages->count; i++)
		released_count = min_size(released_count, pool->stage_states[i].consumed_count);
	return !pool->is_claiming && pool->claim_status > 0 && pool->claimed_count - released_count < pool->slot_count;
}

static bool can_decode(const struct trace_pool *pool)
{
	return pool->decoding_count < pool->claimed_count;
}

static bool can_read_ahead(const struct trace_pool *pool)
{
	return pool->trace->format->can_read_ahead && pool->trace->format->can_read_ahead(pool->trace);
}

/* Whether the caller's next block is decoded, or claim_block() has ended or failed before it. */
static bool can_deliver(const struct trace_pool *pool)
{
	if (pool->delivered_count < pool->claimed_count)
		return get_slot(pool, pool->delivered_count)->is_decoded;
	return pool->claim_status <= 0;
}

/* The stage of `worker` that has the oldest batch to consume, or nullptr. */
static struct stage_state *find_ready_stage(const struct trace_pool *pool, const struct worker *worker)
{
	struct stage_state *found = nullptr;

	for (struct stage_state *stage = pool->stage_states; stage < pool->stage_states + pool->stages->count; stage++)
		if (stage->worker == worker &&
		    stage->consumed_count < (found ? found->consumed_count : pool->sequenced_count))
			found = stage;
	return found;
}

static void wake_worker(struct worker *worker)
{
	if (worker->is_waiting)
		pthread_cond_signal(&worker->has_task);
	worker->is_waiting = false;
}

/* Wakes only workers that have a task, since a broadcast to many costs more than a block. It wakes one for the input,
 * and that one wakes the next if there is more. */
static void wake_workers(struct trace_pool *pool)
{
	const bool has_input_task = can_decode(pool) || can_claim(pool) || can_read_ahead(pool);

	for (size_t i = 0; i < pool->stages->count; i++)
		if (pool->stage_states[i].consumed_count < pool->sequenced_count)
			wake_worker(pool->stage_states[i].worker);
	if (can_deliver(pool))
		wake_worker(pool->workers);
	for (uint32_t i = 1; has_input_task && i <= pool->worker_count; i++) {
		const uint32_t index = (pool->last_woken_index + i) % pool->worker_count;

		if (pool->workers[index].is_waiting && pool->workers[index].reads_input) {
			wake_worker(&pool->workers[index]);
			pool->last_woken_index = index;
			break;
		}
	}
}

/* The clock is a system call, so it is read only on request. */
static int64_t read_cpu_clock_ns(const struct trace_pool *pool)
{
	struct timespec now = {};

	if (pool->options.show_cpu_time)
		clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
	return now.tv_sec * 1000000000 + now.tv_nsec;
}

/* A task runs without the lock, between this function and the next. */
static void begin_task(struct trace_pool *pool)
{
	wake_workers(pool);
	pthread_mutex_unlock(&pool->lock);
}

/* Adds the CPU time since the worker's previous task, so including that of scheduling, to `stage_cpu_ns`. */
static void end_task(struct worker *worker, int64_t *stage_cpu_ns)
{
	const int64_t elapsed_ns = read_cpu_clock_ns(worker->pool) - worker->clock_ns;

	pthread_mutex_lock(&worker->pool->lock);
	worker->clock_ns += elapsed_ns;
	worker->cpu_ns += elapsed_ns;
	*stage_cpu_ns += elapsed_ns;
}

static void claim_block(struct trace_pool *pool, struct worker *worker)
{
	struct trace_block *block = get_slot(pool, pool->claimed_count)->block;

	if (pool->free_buffers.count)
		block->bytes = pool->free_buffers.items[--pool->free_buffers.count];
	pool->is_claiming = true;
	begin_task(pool);
	const int status =
		pool->trace->format->claim_block(pool->trace, block, pool->options.block_size, &pool->claim_error);

	end_task(worker, &pool->input_cpu_ns[STAGE_CLAIM]);
	pool->is_claiming = false;
	pool->claim_status = status;
	pool->claimed_count += status > 0;
}

static void decode_block(struct trace_pool *pool, struct worker *worker)
{
	struct slot *slot = get_slot(pool, pool->decoding_count++);

	begin_task(pool);
	if (pool->trace->format->decode_block)
		pool->trace->format->decode_block(pool->trace, (uint32_t)(worker - pool->workers), slot->block);
	end_task(worker, &pool->input_cpu_ns[STAGE_DECODE]);
	VECTOR_PUSH(&pool->free_buffers, slot->block->bytes);
	slot->block->bytes = (struct text_block){};
	slot->is_decoded = true;
}

static void run_stage(struct trace_pool *pool, struct stage_state *state)
{
	struct trace_stage *stage = pool->stages->items[state - pool->stage_states];
	const struct trace_work *work = &get_slot(pool, state->consumed_count)->work;

	begin_task(pool);
	stage->consume_work(stage, work);
	end_task(state->worker, &state->cpu_ns);
	state->consumed_count++;
}

/* Runs one task, or waits until there may be one. The lock is held before and after. */
static void run_next_task(struct trace_pool *pool, struct worker *worker)
{
	struct stage_state *stage = find_ready_stage(pool, worker);

	if (stage) {
		run_stage(pool, stage);
	} else if (worker->reads_input && can_claim(pool) && (worker->prefers_claiming || !can_decode(pool))) {
		claim_block(pool, worker);
	} else if (worker->reads_input && can_decode(pool)) {
		decode_block(pool, worker);
	} else if (worker->reads_input && can_read_ahead(pool)) {
		begin_task(pool);
		pool->trace->format->read_ahead(pool->trace);
		end_task(worker, &pool->input_cpu_ns[STAGE_READ_AHEAD]);
	} else {
		wake_workers(pool);
		worker->is_waiting = true;
		pthread_cond_wait(&worker->has_task, &pool->lock);
		worker->is_waiting = false;
	}
}

static void finish_stages(struct trace_pool *pool, struct worker *worker)
{
	for (struct stage_state *stage; (stage = find_ready_stage(pool, worker));)
		run_stage(pool, stage);
}

static void *run_worker(void *argument)
{
	struct worker *worker = argument;
	struct trace_pool *pool = worker->pool;

	pthread_mutex_lock(&pool->lock);
	while (!pool->is_stopping)
		run_next_task(pool, worker);
	finish_stages(pool, worker);
	pthread_mutex_unlock(&pool->lock);
	return nullptr;
}

static size_t get_block_size(const struct trace_read_options *options)
{
	return options->block_size ? options->block_size : DEFAULT_BLOCK_SIZE;
}

uint32_t trace_count_workers(const struct trace *trace, const struct trace_read_options *options)
{
	if (trace->size >= 0 && (size_t)trace->size < get_block_size(options) / (trace->is_compressed ? 8 : 1))
		return 1;
	return (uint32_t)(options->thread_count ? min_size(options->thread_count, MAX_THREADS)
	                                        : min_size(system_count_cpus(), MAX_DEFAULT_THREADS));
}

/* A stage stays on one worker, whose cache holds its state. Decompression is slow and serial, so it must never pause:
 * it gets a worker without stages. Other input is best decoded by who read it. */
static void assign_stages(struct trace_pool *pool)
{
	const size_t stage_count = pool->stages->count;
	const size_t eligible_count = max_size(pool->worker_count - pool->trace->is_compressed, 1);
	const size_t first_index = stage_count > 1 && eligible_count > stage_count;
	const size_t serial_count = min_size(max_size(first_index + stage_count, 1), eligible_count);

	for (size_t i = 0; i < stage_count; i++)
		pool->stage_states[i].worker = &pool->workers[first_index + i % eligible_count];
	for (size_t i = 0; i < pool->worker_count; i++) {
		pool->workers[i].reads_input =
			i >= serial_count || pool->worker_count < serial_count + MIN_DEDICATED_DECODERS;
		pool->workers[i].prefers_claiming = i >= serial_count && pool->trace->is_compressed;
	}
}

/* If the system grants fewer threads than `count`, those do all the work. */
static void start_workers(struct trace_pool *pool, uint32_t count)
{
	pool->workers = memory_alloc(count, sizeof *pool->workers);
	pthread_mutex_lock(&pool->lock);
	for (struct worker *worker = pool->workers; worker < pool->workers + count; worker++, pool->worker_count++) {
		worker->pool = pool;
		pthread_cond_init(&worker->has_task, nullptr);
		if (worker > pool->workers && pthread_create(&worker->thread, nullptr, run_worker, worker) != 0) {
			pthread_cond_destroy(&worker->has_task);
			break;
		}
	}
	pool->workers[0].clock_ns = read_cpu_clock_ns(pool);
	assign_stages(pool);
	pthread_mutex_unlock(&pool->lock);
}

struct trace_pool *trace_start_pipeline(struct trace *trace, const struct trace_request *request,
                                        const struct trace_stages *stages, struct error *error)
{
	const uint32_t worker_count = trace_count_workers(trace, &request->options);

	if (trace->format->begin_pass(trace, request, worker_count, error) < 0)
		return nullptr;
	struct trace_pool *pool = memory_alloc(1, sizeof *pool);

	*pool = (struct trace_pool){ trace, request->options, stages, .claim_status = 1 };
	pool->options.block_size = get_block_size(&request->options);
	pthread_mutex_init(&pool->lock, nullptr);
	pool->stage_states = memory_alloc(stages->count, sizeof *pool->stage_states);
	pool->slot_count = worker_count == 1 ? 1 : 2 * worker_count + 8;
	pool->slots = memory_alloc(pool->slot_count, sizeof *pool->slots);
	for (struct slot *slot = pool->slots; slot < pool->slots + pool->slot_count; slot++) {
		slot->block = memory_alloc(1, trace->format->block_struct_size);
		slot->work.batch = &slot->block->batch;
	}
	start_workers(pool, worker_count);
	return pool;
}

struct trace_pool *trace_start_pool(struct trace *trace, const struct trace_request *request, struct error *error)
{
	static const struct trace_stages no_stages = {};

	return trace_start_pipeline(trace, request, &no_stages, error);
}

/* Returns the next block once it is decoded, or nullptr if claim_block() has ended or failed. */
static struct trace_block *wait_for_block(struct trace_pool *pool)
{
	struct slot *slot = get_slot(pool, pool->delivered_count);

	end_task(pool->workers, &pool->input_cpu_ns[STAGE_SEQUENCE]);
	pool->sequenced_count = pool->delivered_count;
	while (!can_deliver(pool))
		run_next_task(pool, pool->workers);
	const bool is_found = slot->is_decoded;

	slot->is_decoded = false;
	pool->delivered_count += is_found;
	begin_task(pool);
	return is_found ? slot->block : nullptr;
}

int trace_read_batch(struct trace_pool *pool, const struct trace_batch **batch, struct error *error)
{
	struct trace *trace = pool->trace;
	struct trace_block *block = wait_for_block(pool);

	if (!block && pool->claim_status == 0)
		return 0;
	if (!block)
		*error = pool->claim_error;
	if ((trace->format->commit_block && trace->format->commit_block(trace, block, error) < 0) || !block)
		return -1;
	if (pool->options.show_progress)
		pool->options.show_progress(block->end_offset, trace->size);
	*batch = &block->batch;
	return 1;
}

struct trace_work *trace_get_work(struct trace_pool *pool)
{
	return &get_slot(pool, pool->delivered_count - 1)->work;
}

static void show_cpu_times(const struct trace_pool *pool)
{
	static const char *const names[INPUT_STAGE_COUNT] = { "read-ahead", "claim", "decode", "sequence" };
	struct trace_stage *const *stages = pool->stages->items;

	for (enum input_stage stage = 0; stage < INPUT_STAGE_COUNT; stage++)
		pool->options.show_cpu_time(names[stage], 0, pool->input_cpu_ns[stage]);
	for (size_t i = 0; i < pool->stages->count; i++)
		pool->options.show_cpu_time(stages[i]->name, stages[i]->index, pool->stage_states[i].cpu_ns);
	for (uint32_t i = 0; i < pool->worker_count; i++)
		pool->options.show_cpu_time("thread", i, pool->workers[i].cpu_ns);
}

static void free_slot(struct slot *slot)
{
	free(slot->work.actions.items);
	text_block_free(&slot->block->bytes);
	trace_free_batch(&slot->block->batch);
	free(slot->block);
}

void trace_stop_pool(struct trace_pool *pool)
{
	if (!pool)
		return;
	end_task(pool->workers, &pool->input_cpu_ns[STAGE_SEQUENCE]);
	pool->is_stopping = true;
	for (uint32_t i = 1; i < pool->worker_count; i++)
		wake_worker(&pool->workers[i]);
	finish_stages(pool, pool->workers);
	pthread_mutex_unlock(&pool->lock);
	for (uint32_t i = 1; i < pool->worker_count; i++)
		pthread_join(pool->workers[i].thread, nullptr);
	if (pool->options.show_cpu_time)
		show_cpu_times(pool);
	for (uint32_t i = 0; i < pool->worker_count; i++)
		pthread_cond_destroy(&pool->workers[i].has_task);
	for (size_t i = 0; i < pool->slot_count; i++)
		free_slot(&pool->slots[i]);
	for (size_t i = 0; i < pool->free_buffers.count; i++)
		text_block_free(&pool->free_buffers.items[i]);
	pthread_mutex_destroy(&pool->lock);
	free(pool->free_buffers.items);
	free(pool->slots);
	free(pool->stage_states);
	free(pool->workers);
	free(pool);
}
