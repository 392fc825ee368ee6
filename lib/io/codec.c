#include "io/codec.h"

const struct codec_set codec_all = { {
	[COMPRESSION_GZIP] = &gzip_codec,
	[COMPRESSION_ZSTD] = &zstd_codec,
	[COMPRESSION_XZ] = &xz_codec,
	[COMPRESSION_BZIP2] = &bzip2_codec,
} };
