/* CRC-64 checksums as hexadecimal text. Each function returns a new string. */
#pragma once

#include "base/common.h"

constexpr int CHECKSUM_DIGIT_COUNT = 16;

[[nodiscard]] char *checksum_format_text(const char *text);

/* The checksum of a file, or "" if it cannot be read. If its first page has the GNU build ID of a program, which is
 * a hash of the rest, only that page is read. */
[[nodiscard]] char *checksum_format_file(const char *path);
