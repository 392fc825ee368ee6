/* The state and the file access that the readers of HPCToolkit's formats share. Private to this directory. */
#pragma once

#include "base/map.h"
#include "calltree/tree.h"

#define HPCT_UNNAMED_FUNCTION "<unknown function>"

struct hpct_file {
	const char *path; /* nullptr unless it is open */
	int descriptor;
	uint64_t size;
};

/* Maps an id to a node index. All formats store a profile's values in order of id. */
struct hpct_node_id {
	uint32_t id, node;
};

/* An <M> element. */
struct hpct_xml_value {
	uint32_t node, key;
	bool is_raw; /* a self value, not yet added to the ancestors */
	double value;
};

/* The values of one profile in experiment.xml. */
struct hpct_xml_profile {
	struct hpct_xml_value *items;
	size_t count, capacity;
};

struct hpct_database {
	struct calltree tree;
	bool is_legacy;                               /* it has an experiment.xml */
	struct map ids;                               /* of the nodes, while the tree is read */
	struct hpct_file file;                        /* profile.db or the merged file, once the database is open */
	struct calltree_buffer index;                 /* of a merged file */
	struct hpct_node_id *node_ids;                /* sorted by id */
	uint32_t columns;                             /* of a .metric-db file, as the XML declares them */
	VECTOR(struct hpct_xml_profile) xml_profiles; /* by position, if the values are in the XML */
};

/* Appends `node`; a frame without a name gets a default. Returns false if its id is a duplicate. */
[[nodiscard]] bool hpct_add_node(struct hpct_database *db, struct calltree_node node, bool is_frame);

/* Appends a profile of the XML format, in which thread numbers from 500 on are GPU streams. */
void hpct_add_legacy_profile(struct hpct_database *db, struct calltree_profile profile);

/* Exponential search, since a profile may have few nodes: the first position from `from` on with an id >= `id`. */
static inline size_t hpct_find_node_id(const struct hpct_database *db, size_t from, uint64_t id)
{
	for (size_t step = 1; step;) {
		const bool is_before = from + step <= db->tree.nodes.count && db->node_ids[from + step - 1].id < id;

		from += is_before ? step : 0;
		step = is_before ? 2 * step : step / 2;
	}
	return from;
}

/* Closes `file` and opens `path`, which must outlive it. Close the file even if this fails. */
[[nodiscard]] int hpct_open_file(struct hpct_file *file, const char *path, struct error *error);
void hpct_close_file(const struct hpct_file *file);

/* Fails unless `file` has `count` items of `size` bytes at `offset`. `what` names them. */
[[nodiscard]] int hpct_check_extent(const struct hpct_file *file, uint64_t offset, uint64_t count, uint64_t size,
                                    const char *what, struct error *error);

/* The same, and reads them. */
[[nodiscard]] int hpct_read_extent(const struct hpct_file *file, uint64_t offset, uint64_t count, uint64_t size,
                                   const char *what, struct calltree_buffer *buffer, struct error *error);

/* Reads the tree from meta.db and the list of profiles from profile.db. */
[[nodiscard]] int hpct_v4_open(struct hpct_database *db, struct error *error);

/* Reads experiment.xml. If `db` has no profiles yet, they come from its <M> elements. */
[[nodiscard]] int hpct_xml_open(struct hpct_database *db, struct error *error);

/* Lists the profiles in the .metric-db or .mdb files, if there are any, and prepares to read them. */
[[nodiscard]] int hpct_metricdb_list(struct hpct_database *db, struct error *error);
