/* meta.db and profile.db, of HPCToolkit 2022.10 and later. Numbers are little-endian, and a pointer is an offset in its
 * own file. Each enum below gives the offsets within one record. */
#include "hpctoolkit/reader.h"

#include <endian.h>
#include <inttypes.h>
#include <string.h>

enum { HEADER_TAG = 10, HEADER_MAJOR = 14, HEADER_SECTIONS = 16, SECTION_SIZE = 16, FOOTER_SIZE = 8 };
enum { META_GENERAL = 0, META_ID_NAMES = 1, META_METRICS = 2, META_TREE = 3, META_SECTION_COUNT = 8 };
enum { PROF_TABLE = 0, PROF_SECTION_COUNT = 2 };
enum { METRICS_STRIDE = 12, METRICS_INSTANCE_STRIDE = 13 };
enum { METRIC_NAME = 0, METRIC_INSTANCES = 8, METRIC_INSTANCE_COUNT = 24, METRIC_SIZE = 28, DRAFT_METRIC_SIZE = 24 };
enum { INSTANCE_SCOPE = 0, INSTANCE_KEY = 8, INSTANCE_SIZE = 10 };
enum { FUNCTION_NAME = 0, FUNCTION_MODULE = 8, FUNCTION_FILE = 24, FUNCTION_LINE = 32, RECORD_PATH = 8 };
enum { NODE_LENGTH = 0, NODE_CHILDREN = 8, NODE_ID = 16 }; /* also of an entry */
enum { ENTRY_NAME = 24, ENTRY_SIZE = 32 };
enum { NODE_FLAGS = 20, NODE_RELATION = 21, NODE_KIND = 22, NODE_WORDS = 23, NODE_SIZE = 32 };
enum { PROFILE_VALUES = 0, PROFILE_INDEX = 16, PROFILE_TUPLE = 32, PROFILE_FLAGS = 40, PROFILE_SIZE = 44 };
enum { TUPLE_ITEMS = 8, ID_LOGICAL = 4, ID_SIZE = 16 };

constexpr uint32_t WORD_SIZE = 8;
/* A value is a key and a number. An item of the index is a node's id and the position of its first value. */
enum { VALUE_NUMBER = 2, VALUE_SIZE = 10, INDEX_FIRST = 4, INDEX_SIZE = 12 };

enum { HAS_FUNCTION = 1, HAS_LINE = 2, HAS_ADDRESS = 4, IS_SUMMARY = 1, RELATION_INLINED = 2 };

/* Opening profile.db reads only the profile table and the id tuples, which can be at any offset. */
constexpr uint32_t WINDOW_SIZE = 512;

/* A file whose extent `window` is in memory: all of meta.db, or a part of profile.db. After the first error every read
 * returns 0 or "", so the caller checks `failed` once per record. */
struct image {
	struct hpct_file file;
	struct calltree_buffer buffer;
	struct calltree_extent window;
	struct error *error;
	bool failed;
};

struct array {
	uint64_t address, end, stride;
};

/* Siblings that are yet to be read. */
struct siblings {
	uint64_t address, end;
	uint32_t parent;
};

static inline uint64_t read_little_endian(const uint8_t *bytes, size_t size)
{
	uint64_t word = 0;

	memcpy(&word, bytes, size);
	return le64toh(word);
}

static void fail_damaged(struct image *image, uint64_t address, const char *cause)
{
	if (!image->failed)
		error_format(image->error, "%s: byte %" PRIu64 ": %s; the file is damaged", image->file.path, address,
		             cause);
	image->failed = true;
}

static bool check_extent(struct image *image, uint64_t address, uint64_t count, uint64_t size, const char *what)
{
	image->failed = image->failed || hpct_check_extent(&image->file, address, count, size, what, image->error) < 0;
	return !image->failed;
}

/* The result is valid until the next read, unless the window is the complete file. Returns nullptr after an error. */
static const uint8_t *get_bytes(struct image *image, uint64_t address, uint64_t size, const char *what)
{
	if (check_extent(image, address, 1, size, what) &&
	    (address < image->window.offset || address + size > image->window.offset + image->window.count)) {
		image->window = (struct calltree_extent){ address, min_size(max_size(size, WINDOW_SIZE),
			                                                    image->file.size - address) };
		image->failed = hpct_read_extent(&image->file, image->window.offset, image->window.count, 1, what,
		                                 &image->buffer, image->error) < 0;
	}
	return image->failed ? nullptr : image->buffer.bytes + (address - image->window.offset);
}

static uint64_t read_field(struct image *image, uint64_t record, uint64_t offset, size_t size)
{
	const uint8_t *bytes = get_bytes(image, record, offset + size, "a record");

	return bytes ? read_little_endian(bytes + offset, size) : 0;
}

static uint64_t read_pointer(struct image *image, uint64_t record, uint64_t offset)
{
	return read_field(image, record, offset, WORD_SIZE);
}

/* Returns "" if `record` or its string pointer is null. */
static const char *read_string(struct image *meta, uint64_t record, uint64_t offset)
{
	const uint64_t address = record ? read_pointer(meta, record, offset) : 0;
	const uint8_t *bytes = address ? get_bytes(meta, address, 1, "a string") : nullptr;

	if (bytes && !memchr(bytes, '\0', meta->file.size - address))
		fail_damaged(meta, address, "a string is not terminated");
	return bytes && !meta->failed ? (const char *)bytes : "";
}

static struct array make_array(struct image *image, uint64_t address, uint64_t count, uint64_t stride,
                               uint64_t min_stride, const char *what)
{
	if (count && (stride < min_stride || address < HEADER_SECTIONS))
		fail_damaged(image, address, "an array has an invalid offset or stride");
	return check_extent(image, address, count, stride, what)
	               ? (struct array){ address, address + count * stride, stride }
	               : (struct array){};
}

static uint64_t find_section(struct image *image, size_t index)
{
	return read_pointer(image, HEADER_SECTIONS + index * SECTION_SIZE, WORD_SIZE);
}

/* The header of the section has a pointer, a count of `count_size` bytes, and a stride. */
static struct array read_section_array(struct image *image, size_t section, size_t count_size, uint64_t min_stride,
                                       const char *what)
{
	const uint64_t header = find_section(image, section);

	return make_array(image, read_pointer(image, header, 0), read_field(image, header, WORD_SIZE, count_size),
	                  read_field(image, header, WORD_SIZE + count_size, 1), min_stride, what);
}

/* Opens the file, and checks its start, its end and the extents of its sections. */
static int open_image(struct hpct_database *db, struct image *image, const char *name, const char *tag,
                      size_t section_count)
{
	const char *path = string_list_add(&db->tree.strings, "%s/%s", db->tree.path, name);
	const char *footer = string_list_add(&db->tree.strings, "_%s.db", tag);

	if (hpct_open_file(&db->file, path, image->error) < 0)
		return -1;
	image->file = db->file;
	const uint8_t *bytes = get_bytes(image, 0, HEADER_SECTIONS + FOOTER_SIZE, "the header");

	if (!bytes)
		return -1;
	if (memcmp(bytes, "HPCPROF-profdb", HEADER_MAJOR) == 0)
		return FAIL(image->error, "%s: has the unsupported format of 2021 and 2022", path);
	if (memcmp(bytes, "HPCTOOLKIT", HEADER_TAG) != 0 || memcmp(bytes + HEADER_TAG, tag, strlen(tag)) != 0)
		return FAIL(image->error, "%s: does not start with HPCTOOLKIT%s, so it is not an HPCToolkit file", path,
		            tag);
	if (bytes[HEADER_MAJOR] != 4)
		return FAIL(image->error, "%s: has version %u, and only 4 is supported", path, bytes[HEADER_MAJOR]);
	bytes = get_bytes(image, image->file.size - FOOTER_SIZE, FOOTER_SIZE, "the end");
	if (bytes && memcmp(bytes, footer, FOOTER_SIZE) != 0)
		return FAIL(image->error, "%s: does not end with %s; the copy or hpcprof was interrupted", path,
		            footer);
	for (size_t i = 0; i < section_count; i++)
		check_extent(image, find_section(image, i), read_pointer(image, HEADER_SECTIONS + i * SECTION_SIZE, 0),
		             1, "a section");
	return image->failed ? -1 : 0;
}

static void read_metrics(struct hpct_database *db, struct image *meta)
{
	const uint64_t header = find_section(meta, META_METRICS),
		       instance_stride = read_field(meta, header, METRICS_INSTANCE_STRIDE, 1);

	/* Its header is that of the release. */
	if (read_field(meta, header, METRICS_STRIDE, 1) == DRAFT_METRIC_SIZE) {
		error_format(meta->error,
		             "%s: has the unsupported draft format of early 2022; run hpcprof 2022.10 or later on the "
		             "measurements",
		             meta->file.path);
		meta->failed = true;
	}
	for (struct array records = read_section_array(meta, META_METRICS, 4, METRIC_SIZE, "the metrics");
	     records.address < records.end; records.address += records.stride) {
		struct calltree_metric metric = { read_string(meta, records.address, METRIC_NAME), CALLTREE_NONE,
			                          CALLTREE_NONE };

		for (struct array instances = make_array(meta, read_pointer(meta, records.address, METRIC_INSTANCES),
		                                         read_field(meta, records.address, METRIC_INSTANCE_COUNT, 2),
		                                         instance_stride, INSTANCE_SIZE, "the scopes of a metric");
		     instances.address < instances.end; instances.address += instances.stride) {
			const char *scope = read_string(meta, read_pointer(meta, instances.address, INSTANCE_SCOPE), 0);
			const uint32_t key = (uint32_t)read_field(meta, instances.address, INSTANCE_KEY, 2);

			if (strcmp(scope, "execution") == 0)
				metric.inclusive = key;
			else if (strcmp(scope, "function") == 0)
				metric.exclusive = key;
		}
		if (metric.inclusive != CALLTREE_NONE)
			VECTOR_PUSH(&db->tree.metrics, metric);
	}
}

/* Decodes the flex words of the node at `address` into `node`, and returns their end offset. */
static uint64_t read_words(struct image *meta, uint64_t address, struct calltree_node *node)
{
	const uint64_t flags = read_field(meta, address, NODE_FLAGS, 1),
		       end = address + NODE_SIZE + WORD_SIZE * read_field(meta, address, NODE_WORDS, 1);
	uint64_t word = address + NODE_SIZE, function = 0;

	if (flags & HAS_FUNCTION) {
		function = read_pointer(meta, word, 0);
		word += WORD_SIZE;
	}
	if (flags & HAS_LINE) {
		node->file = read_string(meta, read_pointer(meta, word, 0), RECORD_PATH);
		node->line = (uint32_t)read_field(meta, word, WORD_SIZE, 4);
		word += 2 * WORD_SIZE;
	}
	if (flags & HAS_ADDRESS) {
		node->module = read_string(meta, read_pointer(meta, word, 0), RECORD_PATH);
		node->address = read_field(meta, word, WORD_SIZE, WORD_SIZE);
		word += 2 * WORD_SIZE;
	}
	if (word > end)
		fail_damaged(meta, address, "a node has fewer words than its flags require");
	if (function) {
		node->frame = read_string(meta, function, FUNCTION_NAME);
		node->module = read_string(meta, read_pointer(meta, function, FUNCTION_MODULE), RECORD_PATH);
		node->file = read_string(meta, read_pointer(meta, function, FUNCTION_FILE), RECORD_PATH);
		node->line = (uint32_t)read_field(meta, function, FUNCTION_LINE, 4);
	}
	return end;
}

/* Decodes the prefix common to entries and nodes, and returns the children. A cycle is detected as a duplicate id. */
static struct siblings add_node(struct hpct_database *db, struct image *meta, uint64_t address,
                                struct calltree_node node, bool is_frame)
{
	const struct array bytes =
		make_array(meta, read_pointer(meta, address, NODE_CHILDREN),
	                   read_field(meta, address, NODE_LENGTH, WORD_SIZE), 1, 1, "the children of a node");

	node.id = (uint32_t)read_field(meta, address, NODE_ID, 4);
	if (!hpct_add_node(db, node, is_frame) || !node.id)
		fail_damaged(meta, address, "a node's id is 0 or comes twice in the tree");
	return (struct siblings){ bytes.address, bytes.end, (uint32_t)db->tree.nodes.count - 1 };
}

static struct siblings read_node(struct hpct_database *db, struct image *meta, struct siblings *siblings)
{
	static const enum calltree_kind kinds[] = { CALLTREE_FUNCTION, CALLTREE_LOOP, CALLTREE_LINE,
		                                    CALLTREE_INSTRUCTION };
	const uint64_t address = siblings->address, kind = read_field(meta, address, NODE_KIND, 1),
		       relation = read_field(meta, address, NODE_RELATION, 1);
	struct calltree_node node = { .parent = siblings->parent, .file = "", .module = "" };

	if (kind < COUNT_OF(kinds) && relation <= RELATION_INLINED)
		node.kind = kinds[kind] == CALLTREE_FUNCTION && relation == RELATION_INLINED ? CALLTREE_INLINED
		                                                                             : kinds[kind];
	else
		fail_damaged(meta, address, "a node has an unknown kind");
	siblings->address = read_words(meta, address, &node);
	if (siblings->address > siblings->end)
		fail_damaged(meta, address, "a node ends past its parent's list of children");
	return add_node(db, meta, address, node, relation != 0);
}

static void read_tree(struct hpct_database *db, struct image *meta)
{
	VECTOR(struct siblings) stack = {};

	for (struct array entries = read_section_array(meta, META_TREE, 2, ENTRY_SIZE, "the roots");
	     entries.address < entries.end && !meta->failed; entries.address += entries.stride) {
		struct calltree_node entry = {
			.parent = CALLTREE_NONE, .kind = CALLTREE_ENTRY, .file = "", .module = ""
		};

		entry.frame = read_string(meta, entries.address, ENTRY_NAME);
		VECTOR_PUSH(&stack, add_node(db, meta, entries.address, entry, true));
		while (stack.count && !meta->failed) {
			struct siblings *top = &stack.items[stack.count - 1];

			if (top->address == top->end) {
				stack.count--;
				continue;
			}
			const struct siblings children = read_node(db, meta, top);

			VECTOR_PUSH(&stack, children);
		}
	}
	free(stack.items);
}

static void read_identity(struct image *meta, struct image *prof, uint64_t tuple, struct calltree_profile *profile)
{
	const uint64_t header = find_section(meta, META_ID_NAMES), names = read_pointer(meta, header, 0);

	profile->is_gpu = true;
	if (!tuple)
		fail_damaged(prof, profile->values.offset, "a profile has no id tuple");
	for (struct array ids = make_array(prof, tuple + TUPLE_ITEMS, read_field(prof, tuple, 0, 2), ID_SIZE, ID_SIZE,
	                                   "an id tuple");
	     ids.address < ids.end; ids.address += ids.stride) {
		const uint64_t kind = read_field(prof, ids.address, 0, 1);
		const uint32_t number = (uint32_t)read_field(prof, ids.address, ID_LOGICAL, 4);

		if (kind >= read_field(meta, header, WORD_SIZE, 1) && !meta->failed)
			fail_damaged(prof, ids.address, "an id is of a kind that meta.db does not name");
		const char *name = prof->failed ? "" : read_string(meta, names, WORD_SIZE * kind);

		if (strcmp(name, "RANK") == 0)
			profile->rank = number;
		else if (strcmp(name, "THREAD") == 0 || (profile->is_gpu && strcmp(name, "GPUSTREAM") == 0))
			profile->thread = number;
		profile->is_gpu &= strcmp(name, "THREAD") != 0;
	}
}

/* Reads and checks a count of `count_size` bytes at `address`, and the pointer in the next word. */
static struct calltree_extent read_extent(struct image *prof, uint64_t address, size_t count_size, uint64_t stride,
                                          const char *what)
{
	const uint64_t count = read_field(prof, address, 0, count_size);

	return (struct calltree_extent){
		make_array(prof, read_pointer(prof, address, WORD_SIZE), count, stride, stride, what).address, count
	};
}

static void read_profiles(struct hpct_database *db, struct image *meta, struct image *prof)
{
	uint32_t position = 0;

	for (struct array records = read_section_array(prof, PROF_TABLE, 4, PROFILE_SIZE, "the profiles");
	     records.address < records.end && !meta->failed; records.address += records.stride, position++) {
		struct calltree_profile profile = { .position = position, .file = prof->file.path };

		profile.values =
			read_extent(prof, records.address + PROFILE_VALUES, 8, VALUE_SIZE, "a profile's values");
		profile.index = read_extent(prof, records.address + PROFILE_INDEX, 4, INDEX_SIZE, "a profile's index");
		if (!position || read_field(prof, records.address, PROFILE_FLAGS, 4) & IS_SUMMARY)
			continue;
		read_identity(meta, prof, read_pointer(prof, records.address, PROFILE_TUPLE), &profile);
		VECTOR_PUSH(&db->tree.profiles, profile);
	}
}

static COLD int fail_out_of_order(const struct calltree_profile *profile, uint64_t item, struct error *error)
{
	return FAIL(error, "%s: byte %" PRIu64 ": a profile's nodes or values are out of order; the file is damaged",
	            profile->file, profile->index.offset + item * INDEX_SIZE);
}

/* False unless the keys ascend. */
static bool read_node_values(const uint8_t *address, const uint8_t *end, uint32_t node, struct calltree_values *values,
                             size_t count)
{
	for (uint64_t min = 0; address < end; address += VALUE_SIZE) {
		const uint64_t key = read_little_endian(address, VALUE_NUMBER),
			       bits = read_little_endian(address + VALUE_NUMBER, sizeof bits);
		double value;

		if (key < min)
			return false;
		min = key + 1;
		memcpy(&value, &bits, sizeof value);
		for (size_t i = 0; i < count; i++)
			if (values[i].key == key)
				calltree_values_set(&values[i], node, value);
	}
	return true;
}

/* Ids are not in tree order, so each later pass over many nodes would otherwise miss the cache on every node. */
static void sort_in_tree_order(const struct hpct_database *db, struct calltree_values *values)
{
	constexpr uint32_t SPARSE_RATIO = 16;

	if (values->count < db->tree.nodes.count / SPARSE_RATIO)
		return;
	values->count = 0;
	for (uint32_t node = 0; node < db->tree.nodes.count; node++)
		calltree_values_set(values, node, values->stored[node]);
}

static int read_values(const struct calltree *tree, const struct calltree_profile *profile,
                       struct calltree_values *values, size_t count, struct calltree_buffers *buffers,
                       struct error *error)
{
	const struct hpct_database *db = (const struct hpct_database *)tree;
	uint64_t min_id = 0;
	size_t position = 0;

	if (hpct_read_extent(&db->file, profile->values.offset, profile->values.count, VALUE_SIZE, "a profile's values",
	                     &buffers->values, error) < 0 ||
	    hpct_read_extent(&db->file, profile->index.offset, profile->index.count, INDEX_SIZE, "a profile's index",
	                     &buffers->index, error) < 0)
		return -1;
	if (profile->values.count &&
	    (!profile->index.count || read_little_endian(buffers->index.bytes + INDEX_FIRST, WORD_SIZE) != 0))
		return fail_out_of_order(profile, 0, error);
	for (uint64_t i = 0; i < profile->index.count; i++) {
		const uint8_t *item = buffers->index.bytes + i * INDEX_SIZE;
		const uint64_t id = read_little_endian(item, INDEX_FIRST),
			       first = read_little_endian(item + INDEX_FIRST, WORD_SIZE);
		const uint64_t end = i + 1 < profile->index.count
		                             ? read_little_endian(item + INDEX_SIZE + INDEX_FIRST, WORD_SIZE)
		                             : profile->values.count;

		position = hpct_find_node_id(db, position, id);
		/* hpcprof leaves many instructions out of the tree. Their parents' values include them. */
		const bool is_in_tree = position < db->tree.nodes.count && db->node_ids[position].id == id;

		if (id < min_id || first > end || end > profile->values.count ||
		    (is_in_tree && !read_node_values(buffers->values.bytes + first * VALUE_SIZE,
		                                     buffers->values.bytes + end * VALUE_SIZE,
		                                     db->node_ids[position++].node, values, count)))
			return fail_out_of_order(profile, i, error);
		min_id = id + 1;
	}
	for (size_t i = 0; i < count; i++)
		sort_in_tree_order(db, &values[i]);
	return 0;
}

int hpct_v4_open(struct hpct_database *db, struct error *error)
{
	struct image meta = { .error = error }, prof = { .error = error };
	int result = -1;

	db->tree.read_values = read_values;
	if (open_image(db, &meta, "meta.db", "meta", META_SECTION_COUNT) == 0 &&
	    get_bytes(&meta, 0, meta.file.size, "its bytes")) {
		db->tree.title = read_string(&meta, find_section(&meta, META_GENERAL), 0);
		read_metrics(db, &meta);
		read_tree(db, &meta);
		result = meta.failed ? -1 : open_image(db, &prof, "profile.db", "prof", PROF_SECTION_COUNT);
	}
	if (result == 0)
		read_profiles(db, &meta, &prof);
	string_list_add_owned(&db->tree.strings, (char *)meta.buffer.bytes); /* the names point into it */
	free(prof.buffer.bytes);
	return meta.failed || prof.failed ? -1 : result;
}
