#include "calltree/scan.h"

#include "io/system.h"

#include <pthread.h>

constexpr size_t BYTES_PER_NODE = 2 * sizeof(double) + 2 * sizeof(uint32_t); /* in a struct calltree_values */
constexpr size_t BATCH_BYTES = 320 * KIB;                                    /* to stay in the L2 cache */
constexpr size_t MAX_BATCH_SIZE = 64;
constexpr size_t MAX_EXTRA_BYTES = 16 * MIB; /* for the batches of all threads but the first */
constexpr size_t MIN_BATCHES_PER_THREAD = 4;
constexpr size_t MAX_THREAD_COUNT = 4; /* the visits, which are serial, take about a quarter of the time */

/* A thread claims a batch of profiles, reads it, waits until the earlier batches have been visited, and visits it. The
 * values thus stay in the cache of one core. */
struct shared_state {
	struct calltree_scan *scan;
	VECTOR(uint32_t) indices; /* of the selected profiles */
	size_t batch_size;
	pthread_mutex_t lock; /* guards the members below */
	pthread_cond_t changed;
	size_t claimed_count, visited_count; /* of `indices` */
	bool has_failed;
	struct error *error;
};

/* Returns the number of profiles claimed, and sets `first` to their position in `state->indices`. */
static size_t claim_batch(struct shared_state *state, size_t *first)
{
	pthread_mutex_lock(&state->lock);
	*first = state->claimed_count;
	const size_t count = state->has_failed ? 0 : min_size(state->batch_size, state->indices.count - *first);

	state->claimed_count += count;
	pthread_mutex_unlock(&state->lock);
	return count;
}

/* Returns false if an earlier batch has failed. */
static bool wait_until_visited(struct shared_state *state, size_t count)
{
	pthread_mutex_lock(&state->lock);
	while (!state->has_failed && state->visited_count < count)
		pthread_cond_wait(&state->changed, &state->lock);
	const bool has_failed = state->has_failed;

	pthread_mutex_unlock(&state->lock);
	return !has_failed;
}

/* `error` is nullptr unless the batch has failed. */
static void finish_batch(struct shared_state *state, size_t count, const struct error *error)
{
	pthread_mutex_lock(&state->lock);
	state->visited_count += count;
	state->has_failed = error;
	if (error)
		*state->error = *error;
	pthread_mutex_unlock(&state->lock);
	pthread_cond_broadcast(&state->changed);
}

static void *run_worker(void *argument)
{
	struct shared_state *state = argument;
	struct calltree_scan *scan = state->scan;
	const size_t key_count = scan->key_count, value_count = state->batch_size * key_count;
	AUTO_FREE struct calltree_values *values = memory_alloc(value_count, sizeof *values);
	struct calltree_buffers buffers = {};
	struct error error;

	for (size_t i = 0; i < value_count; i++)
		values[i] = calltree_values_create(scan->tree, scan->keys[i % key_count],
		                                   !scan->has_exclusive_key || (i + 1) % key_count);
	for (size_t first, count; (count = claim_batch(state, &first));) {
		const uint32_t *indices = state->indices.items + first;
		size_t read_count = 0;

		while (read_count < count &&
		       calltree_read_profile(scan->tree, &scan->tree->profiles.items[indices[read_count]],
		                             &values[read_count * key_count], key_count, &buffers, &error) == 0)
			read_count++;
		if (!wait_until_visited(state, first))
			break;
		for (size_t i = 0; i < read_count; i++)
			scan->visit(scan, indices[i], &values[i * key_count]);
		finish_batch(state, count, read_count < count ? &error : nullptr);
	}
	for (size_t i = 0; i < value_count; i++)
		calltree_values_free(&values[i]);
	calltree_buffers_free(&buffers);
	return nullptr;
}

static size_t choose_thread_count(const struct shared_state *state, size_t profile_bytes)
{
	const size_t by_work = state->indices.count / (MIN_BATCHES_PER_THREAD * state->batch_size);
	const size_t by_memory = 1 + MAX_EXTRA_BYTES / (state->batch_size * profile_bytes);
	const size_t limit = min_size(MAX_THREAD_COUNT, min_size(by_work, by_memory));

	return limit > 1 ? min_size(limit, system_count_cpus()) : 1;
}

int calltree_scan_profiles(struct calltree_scan *scan, struct error *error)
{
	const size_t profile_bytes = (scan->tree->nodes.count + 1) * BYTES_PER_NODE * scan->key_count;
	struct shared_state state = { scan, .lock = PTHREAD_MUTEX_INITIALIZER, .changed = PTHREAD_COND_INITIALIZER,
		                      .error = error };

	for (uint32_t i = 0; i < scan->tree->profiles.count; i++)
		if (!scan->is_selected || scan->is_selected[i])
			VECTOR_PUSH(&state.indices, i);
	state.batch_size = max_size(1, min_size(MAX_BATCH_SIZE, BATCH_BYTES / profile_bytes));
	const size_t thread_count =
		scan->thread_count ? scan->thread_count : choose_thread_count(&state, profile_bytes);
	AUTO_FREE pthread_t *threads = memory_alloc(thread_count, sizeof *threads);
	size_t started_count = 0;

	if (thread_count == 1)
		state.batch_size = 1;
	/* If the system grants fewer threads, those do all the work. */
	while (started_count + 1 < thread_count &&
	       pthread_create(&threads[started_count], nullptr, run_worker, &state) == 0)
		started_count++;
	run_worker(&state);
	while (started_count)
		pthread_join(threads[--started_count], nullptr);
	free(state.indices.items);
	return state.has_failed ? -1 : 0;
}
