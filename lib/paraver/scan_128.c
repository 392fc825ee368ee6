/* The inner loops of the scanner for SSE2 or NEON. */
#if defined(__x86_64__) || defined(__aarch64__)
#define VECTOR_BITS 128
#include "paraver/scan_loops.h"

VECTOR_TARGET void paraver_build_index_128(struct paraver_index *index, const char *text, size_t length)
{
	build_index(index, text, length);
}

VECTOR_TARGET void paraver_scan_lines_128(struct paraver_scanner *scanner, const char *text, size_t first, size_t end)
{
	scan_lines(scanner, text, first, end);
}
#endif
