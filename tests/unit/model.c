#include "model.h"

#include <stdlib.h>

/* An activity is a state, or the time in which the latest event of some types is not 0. */
static const struct {
	uint32_t state, first_type, last_type;
} definitions[MODEL_ACTIVITY_COUNT] = {
	[MODEL_RUNNING] = { STATE_RUNNING },
	[MODEL_IO_STATE] = { STATE_IO },
	[MODEL_FORK_JOIN] = { 7 },
	[MODEL_TRANSFER] = { STATE_TRANSFER },
	[MODEL_MPI] = { 0, TYPE_POINT_TO_POINT, TYPE_MPI_IO },
	[MODEL_MPI_IO] = { 0, TYPE_MPI_IO, TYPE_MPI_IO },
	[MODEL_POSIX_IO] = { 0, TYPE_POSIX_IO, TYPE_POSIX_IO },
	[MODEL_FLUSH] = { 0, TYPE_FLUSH, TYPE_FLUSH },
	[MODEL_FUNCTION] = { 0, TYPE_FUNCTION, TYPE_FUNCTION },
};

static void mark_interval(uint16_t *activities, enum model_activity activity, int64_t begin_ns, int64_t end_ns)
{
	for (int64_t time_ns = begin_ns; time_ns < end_ns; time_ns++)
		activities[time_ns] |= (uint16_t)(1 << activity);
}

static void mark_activity(const struct synthetic_trace *synthetic, uint32_t thread, enum model_activity activity,
                          uint16_t *activities)
{
	int64_t since_ns = synthetic->end_ns;

	for (size_t i = 0; i < synthetic->records.count; i++) {
		const struct synthetic_record *record = &synthetic->records.items[i];

		if (record->thread != thread)
			continue;
		if (record->kind == SYNTHETIC_STATE && record->value == definitions[activity].state)
			mark_interval(activities, activity, record->time_ns, record->end_ns);
		if (record->kind == SYNTHETIC_EVENT && record->type >= definitions[activity].first_type &&
		    record->type <= definitions[activity].last_type) {
			mark_interval(activities, activity, since_ns, record->time_ns);
			since_ns = record->value ? record->time_ns : synthetic->end_ns;
		}
	}
	mark_interval(activities, activity, since_ns, synthetic->end_ns);
}

struct model model_create(const struct synthetic_trace *synthetic)
{
	struct model model = { synthetic };

	for (uint32_t thread = 0; thread < synthetic_count_threads(synthetic); thread++) {
		model.activities[thread] = memory_alloc((size_t)synthetic->end_ns, sizeof **model.activities);
		for (enum model_activity activity = 0; activity < MODEL_ACTIVITY_COUNT; activity++)
			mark_activity(synthetic, thread, activity, model.activities[thread]);
	}
	return model;
}

void model_free(struct model *model)
{
	for (uint32_t thread = 0; thread < SYNTHETIC_THREAD_LIMIT; thread++)
		free(model->activities[thread]);
}

int64_t model_sum_time_ns(const struct model *model, uint32_t thread, uint32_t activities, struct model_window window)
{
	int64_t total_ns = 0;

	for (int64_t time_ns = window.from_ns; time_ns < window.to_ns; time_ns++)
		total_ns += (model->activities[thread][time_ns] & activities) == activities;
	return total_ns;
}

int64_t model_sum_device_ns(const struct model *model, uint32_t activities, struct model_window window)
{
	int64_t total_ns = 0;

	for (int64_t time_ns = window.from_ns; time_ns < window.to_ns; time_ns++) {
		bool is_busy = false;

		for (uint32_t thread = 0; thread < synthetic_count_threads(model->synthetic); thread++)
			is_busy |= !synthetic_is_host(model->synthetic, thread) &&
			           model->activities[thread][time_ns] & activities;
		total_ns += is_busy;
	}
	return total_ns;
}

int64_t model_sum_counter(const struct model *model, uint32_t type, enum model_activity activity)
{
	int64_t previous_ns[SYNTHETIC_THREAD_LIMIT] = {}, total = 0;

	for (size_t i = 0; i < model->synthetic->records.count; i++) {
		const struct synthetic_record *record = &model->synthetic->records.items[i];
		const struct model_window span = { previous_ns[record->thread], record->time_ns };

		if (record->kind != SYNTHETIC_EVENT || record->type != type ||
		    !synthetic_is_host(model->synthetic, record->thread))
			continue;
		total += model_sum_time_ns(model, record->thread, 1U << activity, span) ? record->value : 0;
		previous_ns[record->thread] = record->time_ns;
	}
	return total;
}

int64_t model_sum_imbalance_ns(const struct model *model, struct model_window window)
{
	const struct synthetic_trace *synthetic = model->synthetic;
	int64_t fork_ns[SYNTHETIC_THREAD_LIMIT] = {}, total_ns = 0;

	for (size_t i = 0; i < synthetic->records.count; i++) {
		const struct synthetic_record *record = &synthetic->records.items[i];
		const struct model_window region = { max_i64(fork_ns[record->thread], window.from_ns),
			                             min_i64(record->time_ns, window.to_ns) };
		int64_t longest_ns = 0;

		if (record->kind != SYNTHETIC_EVENT || record->type != TYPE_PARALLEL)
			continue;
		fork_ns[record->thread] = record->time_ns;
		for (uint32_t member = 0; member < synthetic->hosts_per_task && !record->value; member++) {
			const int64_t useful_ns = model_sum_time_ns(model, record->thread + member,
			                                            1 << MODEL_RUNNING | 1 << MODEL_FUNCTION, region);

			longest_ns = max_i64(longest_ns, useful_ns);
			total_ns -= useful_ns;
		}
		total_ns += longest_ns * synthetic->hosts_per_task;
	}
	return total_ns;
}
