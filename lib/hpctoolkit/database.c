#include "hpctoolkit/database.h"

#include "base/text.h"
#include "hpctoolkit/reader.h"
#include "io/output.h"
#include "io/path.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <inttypes.h>
#include <stdckdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static bool has_file(const char *directory, const char *name)
{
	AUTO_FREE char *path = text_format("%s/%s", directory, name);

	return access(path, F_OK) == 0;
}

char *hpct_get_directory(const char *path)
{
	const char *base = path_get_basename(path);
	size_t length = strlen(path);

	if (strcmp(base, "meta.db") == 0 || strcmp(base, "experiment.xml") == 0)
		length = (size_t)(base - path);
	while (length > 1 && path[length - 1] == '/')
		length--;
	return length || !*path ? text_format("%.*s", (int)length, path) : text_copy(".");
}

bool hpct_is_database(const char *path)
{
	AUTO_FREE char *directory = hpct_get_directory(path);

	return has_file(directory, "meta.db") || has_file(directory, "experiment.xml");
}

void hpct_list_files(const char *path, struct string_list *paths)
{
	static const char *const patterns[] = { "*.db", "*.metric-db", "*.hpctrace", "experiment[.-]*" };
	const size_t first = paths->count;
	AUTO_FREE char *directory = hpct_get_directory(path);
	DIR *listing = opendir(directory);

	for (const struct dirent *entry; listing && (entry = readdir(listing));)
		for (size_t i = 0; i < COUNT_OF(patterns); i++)
			if (fnmatch(patterns[i], entry->d_name, 0) == 0)
				string_list_add(paths, "%s/%s", directory, entry->d_name);
	if (listing)
		closedir(listing);
	string_list_sort(paths, first);
}

void hpct_protect_database(const char *path)
{
	[[gnu::cleanup(string_list_free)]] struct string_list paths = {};

	hpct_list_files(path, &paths);
	for (size_t i = 0; i < paths.count; i++)
		output_protect(paths.items[i]);
}

bool hpct_add_node(struct hpct_database *db, struct calltree_node node, bool is_frame)
{
	const size_t known = db->ids.count;

	if (!is_frame)
		node.frame = nullptr;
	else if (!node.frame || !*node.frame)
		node.frame = node.kind <= CALLTREE_INLINED ? HPCT_UNNAMED_FUNCTION : nullptr;
	if (is_frame && !node.frame)
		node.frame = string_list_add_owned(&db->tree.strings, calltree_format_label(&node));
	map_put(&db->ids, node.id, (uint32_t)db->tree.nodes.count);
	VECTOR_PUSH(&db->tree.nodes, node);
	return db->ids.count > known;
}

void hpct_add_legacy_profile(struct hpct_database *db, struct calltree_profile profile)
{
	constexpr uint32_t FIRST_GPU_THREAD = 500;

	profile.is_gpu = profile.thread >= FIRST_GPU_THREAD;
	profile.thread -= profile.is_gpu ? FIRST_GPU_THREAD : 0;
	VECTOR_PUSH(&db->tree.profiles, profile);
}

void hpct_close_file(const struct hpct_file *file)
{
	if (file->path)
		close(file->descriptor);
}

int hpct_open_file(struct hpct_file *file, const char *path, struct error *error)
{
	struct stat status;

	hpct_close_file(file);
	const int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);

	*file = (struct hpct_file){ descriptor < 0 ? nullptr : path, descriptor };
	if (descriptor < 0 || fstat(descriptor, &status) < 0)
		return FAIL(error, "%s: cannot read: %s", path, strerror(errno));
	file->size = (uint64_t)status.st_size;
	return S_ISREG(status.st_mode) ? 0 : FAIL(error, "%s: is not a regular file", path);
}

int hpct_check_extent(const struct hpct_file *file, uint64_t offset, uint64_t count, uint64_t size, const char *what,
                      struct error *error)
{
	uint64_t bytes;

	if (!ckd_mul(&bytes, count, size) && offset <= file->size && bytes <= file->size - offset)
		return 0;
	return FAIL(error,
	            "%s: byte %" PRIu64 ": not enough bytes for %s in a file of %" PRIu64
	            " bytes; it is truncated or damaged",
	            file->path, offset, what, file->size);
}

int hpct_read_extent(const struct hpct_file *file, uint64_t offset, uint64_t count, uint64_t size, const char *what,
                     struct calltree_buffer *buffer, struct error *error)
{
	if (hpct_check_extent(file, offset, count, size, what, error) < 0)
		return -1;
	const size_t bytes = count * size;

	buffer->bytes = memory_reserve(buffer->bytes, &buffer->capacity, bytes + 1, 1);
	for (size_t done = 0; done < bytes;) {
		const ssize_t read_size =
			pread(file->descriptor, buffer->bytes + done, bytes - done, (off_t)(offset + done));

		if (read_size <= 0)
			return FAIL(error, "%s: %s", file->path,
			            read_size ? strerror(errno) : "shrank while it was read");
		done += (size_t)read_size;
	}
	return 0;
}

static int compare_profiles(const void *first, const void *second)
{
	const struct calltree_profile *a = first, *b = second;

	if (a->rank != b->rank)
		return a->rank < b->rank ? -1 : 1;
	if (a->is_gpu != b->is_gpu)
		return a->is_gpu ? 1 : -1;
	if (a->thread != b->thread)
		return a->thread < b->thread ? -1 : 1;
	return a->position != b->position ? (a->position < b->position ? -1 : 1) : strcmp(a->file, b->file);
}

static int compare_node_ids(const void *first, const void *second)
{
	const struct hpct_node_id *a = first, *b = second;

	return (a->id > b->id) - (a->id < b->id);
}

static void index_nodes(struct hpct_database *db)
{
	map_free(&db->ids);
	db->node_ids = memory_alloc(db->tree.nodes.count, sizeof *db->node_ids);
	for (uint32_t i = 0; i < db->tree.nodes.count; i++)
		db->node_ids[i] = (struct hpct_node_id){ db->tree.nodes.items[i].id, i };
	qsort(db->node_ids, db->tree.nodes.count, sizeof *db->node_ids, compare_node_ids);
}

static int open_format(struct hpct_database *db, struct error *error)
{
	if (access(db->tree.path, F_OK) < 0)
		return FAIL(error, "%s: cannot read: %s", db->tree.path, strerror(errno));
	if (has_file(db->tree.path, "meta.db"))
		return hpct_v4_open(db, error);
	if (!has_file(db->tree.path, "experiment.xml"))
		return FAIL(error,
		            "%s: is not an HPCToolkit database: it has no meta.db or experiment.xml; specify the "
		            "output directory of hpcprof",
		            db->tree.path);
	db->is_legacy = true;
	db->tree.profiles_advice = has_file(db->tree.path, "experiment-1.mdb.gz")
	                                   ? "unpack experiment-1.mdb.gz"
	                                   : "regenerate it with hpcprof-mpi --metric-db yes";
	return hpct_metricdb_list(db, error) < 0 ? -1 : hpct_xml_open(db, error);
}

static void free_reader(struct calltree *tree)
{
	struct hpct_database *db = (struct hpct_database *)tree;

	hpct_close_file(&db->file);
	map_free(&db->ids);
	free(db->node_ids);
	free(db->index.bytes);
	for (size_t i = 0; i < db->xml_profiles.count; i++)
		free(db->xml_profiles.items[i].items);
	free(db->xml_profiles.items);
}

int hpct_open_database(struct calltree **tree, const char *path, struct error *error)
{
	struct hpct_database *db = memory_alloc(1, sizeof *db);

	*tree = &db->tree;
	db->tree = (struct calltree){ .title = "",
		                      .time_advice = "measure again with hpcrun -e REALTIME",
		                      .free_reader = free_reader };
	db->tree.path = string_list_add_owned(&db->tree.strings, hpct_get_directory(path));
	if (open_format(db, error) < 0)
		return -1;
	if (!db->tree.metrics.count)
		return FAIL(error, "%s: has no metric, so there are no values; %s", db->tree.path,
		            db->tree.time_advice);
	if (!db->tree.profiles.count)
		return FAIL(error, "%s: has no thread profile", db->tree.path);
	/* A run that measured only the GPU has dozens of unordered metrics, most of them 0. */
	for (uint32_t i = (uint32_t)db->tree.metrics.count; i-- > 0;)
		if (text_starts_with(db->tree.metrics.items[i].name, "GPUOP "))
			db->tree.fallback_metric = i;
	index_nodes(db);
	qsort(db->tree.profiles.items, db->tree.profiles.count, sizeof *db->tree.profiles.items, compare_profiles);
	return 0;
}

static void normalize_frames(struct calltree *tree)
{
	static const struct {
		const char *legacy, *current;
	} roots[] = {
		{ "<program root>", "main thread" },
		{ "<thread root>", "application thread" },
		{ "<partial call paths>", "unknown entry" },
	};

	for (size_t i = 0; i < tree->nodes.count; i++) {
		struct calltree_node *node = &tree->nodes.items[i];

		/* These only mark the line at which code was inlined. */
		if (node->kind == CALLTREE_INLINED &&
		    (strcmp(node->frame, "<inline>") == 0 || strcmp(node->frame, HPCT_UNNAMED_FUNCTION) == 0)) {
			node->kind = CALLTREE_LINE;
			node->frame = nullptr;
		}
		for (size_t root = 0; root < COUNT_OF(roots) && node->frame && node->parent == CALLTREE_NONE; root++)
			if (strcmp(node->frame, roots[root].legacy) == 0)
				node->frame = roots[root].current;
	}
}

void hpct_align_frames(struct calltree *tree, struct calltree *base)
{
	const bool is_legacy = ((struct hpct_database *)tree)->is_legacy;

	if (is_legacy != ((struct hpct_database *)base)->is_legacy)
		normalize_frames(is_legacy ? tree : base);
}
