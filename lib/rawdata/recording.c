#include "rawdata/recording.h"

#include "rawdata/figures.h"
#include "rawdata/run.h"
#include "syntax/json.h"

#include <isa-l/crc64.h>
#include <string.h>

/* Values that do not depend on the options of a reader, apart from the scope and the clock rate. */
static const char *const size_keys[] = { "trace_process_count", "trace_tasks" };
static const char *const trace_keys[] = { "duration", "size" };
static const char *const raw_data_keys[] = { "runtime", "useful_tot", "useful_max" };

/* Documents store 15 significant digits. */
static constexpr double RELATIVE_TOLERANCE = 1e-14;

/* In the unit of a logarithm, for each value. It exceeds the tolerance and the rounding errors of compute_bucket(). */
static constexpr double BUCKET_WIDTH = 1e-11;

/* The seeds of the keys. That of a size is its index in `size_keys`. */
enum key_kind : uint8_t { KEY_OF_TRACE = 1, KEY_OF_SCOPE, KEY_OF_FIGURE, KEY_OF_DOCUMENT };

static uint64_t hash_text(uint64_t seed, const char *text)
{
	return crc64_ecma_refl(seed, (const uint8_t *)text, strlen(text) + 1);
}

static void add_value(struct recording *recording, uint64_t key, double value)
{
	if (!isnan(value))
		VECTOR_PUSH(&recording->values, (struct recording_value){ key, value });
}

static void add_members(struct recording *recording, uint64_t seed, const json_t *object, const char *const *keys,
                        size_t key_count)
{
	for (size_t i = 0; i < key_count; i++)
		add_value(recording, hash_text(seed, keys[i]), json_get_number(object, keys[i]));
}

static void add_measured_values(struct recording *recording, const struct rawdata *document)
{
	const json_t *object = rawdata_to_json(document);
	const char *scope = json_get_text(object, "scope");

	add_members(recording, KEY_OF_TRACE, object, trace_keys, COUNT_OF(trace_keys));
	add_members(recording, hash_text(KEY_OF_SCOPE, *scope ? scope : RUN_SCOPE_ALL),
	            json_object_get(object, "raw_data"), raw_data_keys, COUNT_OF(raw_data_keys));
	for (struct rawdata_figure figure = {}; rawdata_next_figure(document, &figure);)
		add_value(recording, hash_text(KEY_OF_FIGURE, figure.name), figure.value);
}

static void add_document_hash(struct recording *recording, const struct rawdata *document)
{
	AUTO_FREE char *text = memory_require(json_dumps(rawdata_to_json(document), JSON_SORT_KEYS));
	const uint64_t hash = hash_text(0, text);

	/* In halves, which are exact within the tolerance. */
	add_value(recording, hash_text(KEY_OF_DOCUMENT, "high"), (uint32_t)(hash >> 32));
	add_value(recording, hash_text(KEY_OF_DOCUMENT, "low"), (uint32_t)hash);
}

static int compare_keys(const void *first, const void *second)
{
	const struct recording_value *a = first, *b = second;

	return (a->key > b->key) - (a->key < b->key);
}

/* Quantizes a weighted mean of the logarithms. The weights differ, so that changes of two values do not cancel. */
static int64_t compute_bucket(const struct recording *recording)
{
	long double sum = 0;

	for (size_t i = 0; i < recording->values.count; i++) {
		const struct recording_value *item = &recording->values.items[i];

		sum += (1 + (double)(item->key % 1021) / 1021) * asinh(item->value);
	}
	return (int64_t)floorl(sum / ((long double)recording->values.count * BUCKET_WIDTH));
}

struct recording recording_describe(const struct rawdata *document)
{
	struct recording recording = {};

	if (!rawdata_get_text(document, RAWDATA_ERROR))
		add_measured_values(&recording, document);
	if (!recording.values.count)
		add_document_hash(&recording, document);
	for (size_t i = 0; i < COUNT_OF(size_keys); i++)
		add_value(&recording, i, json_get_number(rawdata_to_json(document), size_keys[i]));
	qsort(recording.values.items, recording.values.count, sizeof *recording.values.items, compare_keys);
	for (size_t i = 0; i < recording.values.count; i++)
		recording.shape = crc64_ecma_refl(recording.shape, (const uint8_t *)&recording.values.items[i].key,
		                                  sizeof(uint64_t));
	recording.bucket = compute_bucket(&recording);
	return recording;
}

bool recording_matches(const struct recording *first, const struct recording *second)
{
	bool has_common_value = false;

	for (size_t i = 0, j = 0; i < first->values.count && j < second->values.count;) {
		const struct recording_value *a = &first->values.items[i], *b = &second->values.items[j];

		if (a->key == b->key && fabs(a->value - b->value) > RELATIVE_TOLERANCE * fabs(a->value))
			return false;
		has_common_value |= a->key == b->key && a->key >= COUNT_OF(size_keys);
		i += a->key <= b->key;
		j += b->key <= a->key;
	}
	return has_common_value;
}

bool recording_is_same(const struct rawdata *first_run, const struct rawdata *second_run)
{
	if (!first_run || !second_run || rawdata_get_text(first_run, RAWDATA_ERROR))
		return false;
	[[gnu::cleanup(recording_free)]] struct recording first = recording_describe(first_run);
	[[gnu::cleanup(recording_free)]] struct recording second = recording_describe(second_run);

	return recording_matches(&first, &second);
}

void recording_free(struct recording *recording)
{
	free(recording->values.items);
	*recording = (struct recording){};
}
