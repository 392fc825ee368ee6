# shellcheck shell=bash
# One frame and three frames of each format, and a skippable frame of zstd.
for compressor in gzip zstd xz bzip2; do
	seq 300 | $compressor -1 >"$compressor-one"
	seq 300 | split -l 100 --filter="$compressor -1" >"$compressor-three"
done
printf '\x50\x2a\x4d\x18\x04\0\0\0size' | cat - zstd-one >skippable
