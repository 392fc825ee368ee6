/* The values beside an experiment.xml: a big-endian matrix of nodes by metrics for each profile, in files of their own
 * or merged into one. */
#include "hpctoolkit/reader.h"

#include "base/text.h"

#include <dirent.h>
#include <endian.h>
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#define MAGIC "HPCPROF-metricdb__00.10b"
#define MERGED_END "\xff\xff\xff\xff\xde\xad\xf0\x0d"
constexpr size_t BLOCK_SIZE = 256 * KIB;

enum { HEADER_SIZE = 32, HEADER_ROWS = 24, HEADER_COLUMNS = 28 };
enum { MERGED_HEADER_SIZE = 8, MERGED_ITEM_SIZE = 16, MERGED_END_SIZE = 8 };

static inline uint32_t read_u32(const uint8_t *bytes)
{
	return be32toh(*(uint32_t *)memcpy(&(uint32_t){}, bytes, sizeof(uint32_t)));
}

static inline uint64_t read_u64(const uint8_t *bytes)
{
	return be64toh(*(uint64_t *)memcpy(&(uint64_t){}, bytes, sizeof(uint64_t)));
}

static bool parse_field(const char *text, char after, uint32_t *number)
{
	const size_t length = strspn(text, "0123456789");

	*number = (uint32_t)strtoul(text, nullptr, 10);
	return length > 0 && length < 10 && text[length] == after;
}

/* GROUP.PROGRAM-RANK-THREAD-HOST-PID-GENERATION.metric-db, from the right: PROGRAM may hold dashes and digits. */
static int add_file(struct hpct_database *db, const char *name, uint32_t *first_group, struct error *error)
{
	enum { RANK = 0, THREAD = 1, FIELD_COUNT = 5 };
	const char *path = string_list_add(&db->tree.strings, "%s/%s", db->tree.path, name);
	const char *dashes[FIELD_COUNT], *dash = name + strlen(name);
	uint32_t group, rank, thread;

	for (size_t i = FIELD_COUNT; i-- > 0 && dash;)
		dashes[i] = dash =
			memrchr(name, '-', (size_t)(dash - name) - (i + 1 == FIELD_COUNT ? strlen("-db") : 0));
	if (!dash || !parse_field(name, '.', &group) || !parse_field(dashes[RANK] + 1, '-', &rank) ||
	    !parse_field(dashes[THREAD] + 1, '-', &thread))
		return FAIL(error,
		            "%s: is not named GROUP.PROGRAM-RANK-THREAD-HOST-PID-N.metric-db, so its rank is unknown",
		            path);
	if (db->tree.profiles.count && group != *first_group)
		return FAIL(error, "%s: mixes the measurements of several runs; run hpcprof on each separately",
		            db->tree.path);
	*first_group = group;
	hpct_add_legacy_profile(db, (struct calltree_profile){ rank, thread, .file = path });
	return 0;
}

static int add_merged_file(struct hpct_database *db, const char *path, struct error *error)
{
	const struct hpct_file *file = &db->file;

	if (hpct_open_file(&db->file, path, error) < 0 ||
	    hpct_read_extent(file, 0, 1, MERGED_HEADER_SIZE, "the header", &db->index, error) < 0)
		return -1;
	const uint32_t count = read_u32(db->index.bytes + 4);
	const uint64_t end = file->size - MERGED_END_SIZE;

	if (hpct_read_extent(file, end, 1, MERGED_END_SIZE, "the end marker", &db->index, error) < 0)
		return -1;
	if (memcmp(db->index.bytes, MERGED_END, MERGED_END_SIZE) != 0)
		return FAIL(error, "%s: has no end marker; the copy or the merge was interrupted", path);
	if (!count)
		return FAIL(error, "%s: lists no profile; it is damaged", path);
	if (hpct_read_extent(file, MERGED_HEADER_SIZE, count, MERGED_ITEM_SIZE, "the list of profiles", &db->index,
	                     error) < 0)
		return -1;
	for (uint64_t i = 0; i < count; i++) {
		const uint8_t *item = db->index.bytes + i * MERGED_ITEM_SIZE;
		const uint64_t begin = read_u64(item + 8);
		const uint64_t next = i + 1 < count ? read_u64(item + MERGED_ITEM_SIZE + 8) : end;

		if (begin >= next || next > end)
			return FAIL(error,
			            "%s: byte %" PRIu64 ": a profile's offset is out of range; the file is damaged",
			            path, MERGED_HEADER_SIZE + i * MERGED_ITEM_SIZE);
		hpct_add_legacy_profile(db, (struct calltree_profile){ read_u32(item), read_u32(item + 4),
		                                                       .position = (uint32_t)i, .file = path,
		                                                       .values = { begin, next - begin } });
	}
	return 0;
}

static int check_header(const struct hpct_database *db, const char *path, const uint8_t *header,
                        struct calltree_extent bytes, struct error *error)
{
	const uint32_t rows = read_u32(header + HEADER_ROWS), columns = read_u32(header + HEADER_COLUMNS);
	const wide_sum size = HEADER_SIZE + (wide_sum)rows * columns * sizeof(double);

	if (memcmp(header, MAGIC, strlen(MAGIC)) != 0)
		return FAIL(error, "%s: byte %" PRIu64 ": does not start with %s, the only supported format", path,
		            bytes.offset, MAGIC);
	if (size != bytes.count)
		return FAIL(error,
		            "%s: byte %" PRIu64 ": %u nodes by %u metrics do not take the %" PRIu64
		            " bytes that are there; it is truncated or damaged",
		            path, bytes.offset, rows, columns, bytes.count);
	if (columns < db->columns)
		return FAIL(error,
		            "%s: has %u columns, and experiment.xml declares %u; they belong to different databases",
		            path, columns, db->columns);
	if (db->tree.nodes.count && db->node_ids[db->tree.nodes.count - 1].id > rows)
		return FAIL(error,
		            "%s: has %u nodes, and experiment.xml has a node %u; they belong to different databases",
		            path, rows, db->node_ids[db->tree.nodes.count - 1].id);
	return 0;
}

/* Rows of the matrix of a profile. */
struct row_block {
	const uint8_t *bytes;
	uint64_t first_id, row_count; /* the first row of a profile belongs to id 1 */
	size_t row_size;
};

/* Sets the values of `count` nodes, whose rows are in `block`. Most are 0, so a first loop without stores finds the
 * others. */
static void read_column(const struct row_block *block, const struct hpct_node_id *node_ids, size_t count,
                        struct calltree_values *values)
{
	const uint8_t *bytes = block->bytes;
	const size_t row_size = block->row_size;
	const size_t offset =
		values->key * sizeof(double) - block->first_id * row_size; /* of id 0; it may wrap around */
	struct calltree_values local = *values;                            /* so that its count stays in a register */

	for (size_t first = 0; first < count; first += UINT64_WIDTH) {
		const struct hpct_node_id *ids = node_ids + first;
		uint64_t zero_mask = UINT64_MAX;

#pragma GCC unroll 8
		for (size_t i = min_size(UINT64_WIDTH, count - first); i--;)
			zero_mask += zero_mask + (read_u64(bytes + (offset + ids[i].id * row_size)) < 1);
		for (uint64_t mask = ~zero_mask; mask; mask &= mask - 1) {
			const struct hpct_node_id id = ids[__builtin_ctzll(mask)];
			const uint64_t bits = read_u64(bytes + (offset + id.id * row_size));
			double value;

			memcpy(&value, &bits, sizeof value);
			calltree_values_set(&local, id.node, value);
		}
	}
	*values = local;
}

static int read_values(const struct calltree *tree, const struct calltree_profile *profile,
                       struct calltree_values *values, size_t count, struct calltree_buffers *buffers,
                       struct error *error)
{
	const struct hpct_database *db = (const struct hpct_database *)tree;
	/* Only a profile in a merged file has its extent listed. */
	const bool is_merged = profile->values.count;
	[[gnu::cleanup(hpct_close_file)]] struct hpct_file own_file = {};
	const struct hpct_file *file = is_merged ? &db->file : &own_file;

	if (!is_merged && hpct_open_file(&own_file, profile->file, error) < 0)
		return -1;
	const struct calltree_extent bytes = is_merged ? profile->values : (struct calltree_extent){ 0, file->size };
	/* A small profile needs only one read, including its header. */
	const size_t first_size = max_size(HEADER_SIZE, min_size(bytes.count, BLOCK_SIZE));

	if (hpct_read_extent(file, bytes.offset, first_size, 1, "the header", &buffers->values, error) < 0 ||
	    check_header(db, file->path, buffers->values.bytes, bytes, error) < 0)
		return -1;
	const uint64_t rows = read_u32(buffers->values.bytes + HEADER_ROWS);
	const size_t row_size = read_u32(buffers->values.bytes + HEADER_COLUMNS) * sizeof(double);
	struct row_block block = { buffers->values.bytes + HEADER_SIZE, 1, (first_size - HEADER_SIZE) / row_size,
		                   row_size };

	for (size_t position = 0;;) {
		const uint64_t end_row = block.first_id - 1 + block.row_count;
		const size_t end = hpct_find_node_id(db, position, end_row + 1);

		for (size_t i = 0; i < count; i++)
			if (values[i].key != CALLTREE_NONE)
				read_column(&block, db->node_ids + position, end - position, &values[i]);
		if (end_row == rows)
			return 0;
		const uint64_t row_count = min_size(rows - end_row, BLOCK_SIZE / row_size + 1);

		if (hpct_read_extent(file, bytes.offset + HEADER_SIZE + end_row * row_size, row_count, row_size,
		                     "the values", &buffers->values, error) < 0)
			return -1;
		block = (struct row_block){ buffers->values.bytes, end_row + 1, row_count, row_size };
		position = end;
	}
}

int hpct_metricdb_list(struct hpct_database *db, struct error *error)
{
	DIR *listing = opendir(db->tree.path);
	const char *merged = nullptr;
	uint32_t group = 0;
	int result = 0;

	db->tree.read_values = read_values;
	if (!listing)
		return FAIL(error, "%s: cannot read: %s", db->tree.path, strerror(errno));
	for (const struct dirent *entry; result == 0 && (entry = readdir(listing));) {
		const char *name = entry->d_name;

		if (name[0] != '.' && text_ends_with(name, ".metric-db"))
			result = add_file(db, name, &group, error);
		else if (!text_starts_with(name, "experiment-") || !text_ends_with(name, ".mdb"))
			continue;
		else if (merged)
			result = FAIL(error, "%s: has .mdb files of several runs; run hpcprof on each separately",
			              db->tree.path);
		else
			merged = string_list_add(&db->tree.strings, "%s/%s", db->tree.path, name);
	}
	closedir(listing);
	if (result < 0 || !merged)
		return result;
	/* The viewer deletes the files once it has merged them, so those that are left may not be all. */
	db->tree.profiles.count = 0;
	return add_merged_file(db, merged, error);
}
