/* Where the fields and lines of a text end, and the instruction sets that find and parse them. */
#pragma once

#include "base/memory.h"

constexpr uint32_t PARAVER_CHUNK = 64; /* bytes that are classified at once */

/* All zero is empty. */
struct paraver_index {
	VECTOR(uint32_t) field_ends; /* the offset of each colon and newline */
	VECTOR(uint32_t) line_ends;  /* the position in `field_ends` of each newline */
	VECTOR(uint64_t)
	irregular; /* a bit for each byte that is no digit or separator, or ends an empty field; may be empty if none is
	              set */
};

struct paraver_scanner;

/* Replaces `index` by that of the complete lines in `text`. PARAVER_CHUNK bytes after them must be readable. */
typedef void paraver_index_builder(struct paraver_index *index, const char *text, size_t length);

/* Appends to the batch of `scanner` the records of the lines of `text` from `first` up to `end`. The scanner must have
 * indexed them, and none may have an irregular byte. */
typedef void paraver_line_scanner(struct paraver_scanner *scanner, const char *text, size_t first, size_t end);

struct paraver_isa {
	const char *name;
	bool (*is_usable)(void);
	paraver_index_builder *build_index;
	paraver_line_scanner *scan_lines;
};

/* The instruction sets of this build, fastest first, up to a row without a name. The last is always usable. */
extern const struct paraver_isa paraver_isas[];

/* The offset of the first irregular byte from `offset` on, or UINT32_MAX. */
uint32_t paraver_find_irregular_byte(const struct paraver_index *index, uint32_t offset);

void paraver_free_index(struct paraver_index *index);
