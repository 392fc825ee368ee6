#!/usr/bin/env bats
# The Makefile and `make setup`.
# shellcheck disable=SC2154 # `run` sets $stderr

load source

setup_test() {
	work=$(mktemp -d)
	copy_source "$work/source"
	cd "$work/source" || return
}

teardown_test() {
	rm -rf "$work"
}

# run_as_cluster_user COMMAND...: runs it as nobody, in a mount namespace that hides the system's -dev packages, bats
# and jq. USER_PATH overrides its PATH.
run_as_cluster_user() {
	local hidden
	hidden=$(awk '$2 == "library" { print $4 }' tools/build/packages | xargs dpkg -L | grep -E '\.(h|pc|a)$')
	chown -R nobody "$work"
	# shellcheck disable=SC2016 # for the inner shell
	unshare --mount bash -ec 'for file in $1; do mount --bind /dev/null "$file"; done; shift; exec "$@"' hide \
		"$hidden /usr/bin/bats /usr/bin/jq" setpriv --reuid=nobody --regid=nogroup --clear-groups \
		env -i HOME="$work" PATH="${USER_PATH:-/usr/local/bin:/usr/bin:/bin}" PKG_CONFIG_LIBDIR=/nonexistent "$@"
}

require_namespaces() {
	unshare --mount true || skip "needs root, to hide the system's packages"
}

require_conda() {
	run_in_clean_environment bash -c 'type micromamba || type conda' || skip "needs micromamba or conda"
}

# Prints a PATH like that of a cluster: /usr/bin/gcc is its only compiler, and it has micromamba or conda if there is one.
make_old_compiler_path() {
	mkdir "$work/bin"
	find /usr/bin/ -mindepth 1 -maxdepth 1 ! -name 'clang*' ! -name 'gcc-[0-9]*' -exec ln -s -t "$work/bin" {} +
	find /usr/local/bin/ -maxdepth 1 \( -name micromamba -o -name conda \) -exec ln -sf -t "$work/bin" {} +
	echo "$work/bin"
}

require_old_compiler() {
	[[ -x /usr/bin/gcc && $(/usr/bin/gcc -dumpversion) -lt 16 ]] || skip "needs a GCC older than 16 as /usr/bin/gcc"
}

# assert_one_error PATTERN: make printed nothing but its own lines and one error message that matches the glob PATTERN.
assert_one_error() {
	# shellcheck disable=SC2053 # PATTERN is a glob
	[[ $output == '' && $(grep -cv '^make' <<<"$stderr") == 1 && $stderr == $1 ]]
}

@test "an older compiler is refused with one message, whether CC names it or it is the only one on PATH" {
	require_old_compiler
	version=$(/usr/bin/gcc -dumpfullversion)
	run -2 --separate-stderr run_in_clean_environment make -k -j4 CC=/usr/bin/gcc check
	assert_one_error "*needs GCC 16 or clang 22*/usr/bin/gcc is*$version*unset CC*"
	run -2 --separate-stderr run_in_clean_environment PATH="$(make_old_compiler_path)" make -k -j4 check
	assert_one_error "*needs GCC 16 or clang 22*$version*make setup*"
	[[ ! $(find build -name '*.o') ]]
}

@test "setup installs no compiler where a suitable one exists, or where CC names one" {
	mkdir "$work/mocks"
	printf '#!/bin/sh\necho "$*" >>%s/calls\n' "$work" | tee "$work"/mocks/{micromamba,apt-get} >/dev/null
	chmod +x "$work"/mocks/*
	touch "$work/calls"
	run -0 run_in_clean_environment PATH="$work/mocks:/usr/local/bin:/usr/bin:/bin" make setup
	[[ $output == *'ready to build'* ]]
	run -2 run_in_clean_environment PATH="$work/mocks:/usr/local/bin:/usr/bin:/bin" make setup CC=false
	[[ $output == *'found no GCC 16'*CC=false* ]]
	run -1 grep -E 'gcc|clang' "$work/calls"
}

@test "with only an older compiler, setup installs GCC 16 from conda-forge, which builds with the system's libraries" {
	require_old_compiler
	require_conda
	path=$(make_old_compiler_path)
	run -0 run_in_clean_environment HOME="$work" PATH="$path" make -j2 CFLAGS=-O0 setup demo
	[[ $output == *'from conda-forge'*gcc=16* ]]
	is_halo_table "$output"
	readelf -p .comment build/bin/prv-rawdata | grep -E 'conda-forge.* 16\.'

	run -0 run_in_clean_environment HOME="$work" PATH="$path" make CFLAGS=-O0 setup all
	[[ $output != *installing* && $output != *compile* ]]
}

@test "without root and with only an older compiler, setup installs both GCC 16 and the libraries" {
	require_old_compiler
	require_conda
	require_namespaces
	USER_PATH=$(make_old_compiler_path) run -0 run_as_cluster_user make -j2 CFLAGS=-O0 setup demo
	[[ $output == *gcc=16*jansson* ]]
	is_halo_table "$output"
}

@test "missing libraries are one message, and nothing is compiled" {
	run -2 --separate-stderr run_in_clean_environment PKG_CONFIG_LIBDIR=/nonexistent make -k -j4 check
	assert_one_error '*jansson*libisal*make setup*PKG_CONFIG_PATH*'
}

@test "PKG_CONFIG_PATH is honoured, at run time too" {
	mkdir "$work/lib"
	cp -L "$(pkg-config --variable=libdir jansson)"/libjansson.so* "$work/lib"
	printf 'Name: jansson\nDescription: a copy\nVersion: 2.14\nLibs: -L%s -ljansson\n' "$work/lib" >"$work/jansson.pc"
	run_in_clean_environment PKG_CONFIG_PATH="$work" make -s -j2 CFLAGS=-O0 build/bin/rawdata-merge
	ldd build/bin/rawdata-merge | grep -F "$work/lib/libjansson"
}

@test "only what changed is built again, and a binary or empty file can be embedded" {
	build=(run_in_clean_environment make -j2 CFLAGS=-O0 build/tests/test_base_embedded)
	"${build[@]}"
	run -0 "${build[@]}"
	[[ $output != *compile* && $output != *link* ]]

	mkdir pipelines/new
	cp pipelines/examples/halo/halo_2.prv.gz pipelines/new/binary
	touch -d yesterday pipelines/new/{binary,empty}
	run -0 "${build[@]}"
	[[ $(grep -c compile <<<"$output") == 1 ]]
	grep -q new/empty build/tests/test_base_embedded
	build/tests/test_base_embedded

	rm -r pipelines/new
	"${build[@]}"
	run -1 grep -q new/empty build/tests/test_base_embedded

	run -0 run_in_clean_environment make CFLAGS=-O1 build/obj/lib/base/text.o
	[[ $output == *compile* ]]
}

@test "without root, setup installs the libraries from conda-forge before the build is configured" {
	require_namespaces
	require_conda
	run -0 run_as_cluster_user make -j2 CFLAGS=-O0 setup demo
	[[ $output == *'from conda-forge'*jansson*isa-l*bats-core* && $output != *gcc=* ]]
	is_halo_table "$output"
	run_in_clean_environment ldd build/bin/prv-rawdata | grep -F "$work/.local/share/prvtools/deps/lib/libisal"

	run -0 run_as_cluster_user make CFLAGS=-O0 setup check \
		TESTS='tests/unit/test_metrics.c tests/cli/rawdata-merge.bats'
	[[ $output != *installing* && $output != *'compile lib'* && ${lines[-1]} == *' passed, 0 failed, 0 skipped' ]]
}

@test "with neither root nor conda, setup names the packages to install" {
	require_namespaces
	USER_PATH=/usr/bin:/bin run -2 run_as_cluster_user make setup demo
	[[ $output == *'micromamba or conda'*libjansson-dev* && $output != *compile* ]]
}
