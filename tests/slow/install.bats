#!/usr/bin/env bats
# install, uninstall, dist and bundle. Each result must work after its source directory is removed.

load source

run_make() {
	run_in_clean_environment make -s -j2 CFLAGS=-O0 "$@"
}

setup_file() {
	copy_source "$BATS_FILE_TMPDIR/built"
	run_make -C "$BATS_FILE_TMPDIR/built"
}

setup_test() {
	cd "$BATS_TEST_TMPDIR" || return
}

# assert_commands_work PREFIX: the commands in PREFIX print the table of the halo example, by a pipe and by make.
assert_commands_work() {
	local traces=("$1"/share/doc/prvtools/examples/halo/*.prv.gz)
	run -0 run_in_clean_environment PATH="$1/bin:/usr/bin:/bin" bash -o pipefail -c \
		'prv-scan "$@" | prv-rawdata | rawdata-merge | pop-metrics' job "${traces[@]}"
	is_halo_table "$output"
	run -0 run_in_clean_environment "$1/bin/modelfactors" -o study "${traces[@]}"
	is_halo_table "$output"
}

@test "the tarball installs" {
	run_make -C "$SOURCE" BUILD="$PWD" dist
	tar -xzf prvtools-*.tar.gz
	run_make -C prvtools-*/ install PREFIX="$PWD/my tools"
	rm -r prvtools-*
	assert_commands_work "$PWD/my tools"
}

@test "a clone installs" {
	[[ -e $SOURCE/.git ]] || skip "the source is not a git checkout"
	git clone -q "$SOURCE" clone
	run_make -C clone install PREFIX="$PWD/prefix"
	rm -rf clone
	assert_commands_work "$PWD/prefix"
}

@test "the bundle runs after a move, on its own libraries" {
	cp -a "$BATS_FILE_TMPDIR/built" source
	run_make -C source bundle
	mv source/build/prvtools-*/ "on the cluster"
	rm -r source
	assert_commands_work "$PWD/on the cluster"

	libraries=$(pkg-config --variable=libdir jansson)
	for tool in "$SOURCE"/tools/*.c; do
		LD_LIBRARY_PATH=$libraries ldd "on the cluster/bin/$(basename "$tool" .c)"
	done | grep -F '=>' >loaded
	grep -q 'libisal.*on the cluster' loaded
	grep -q 'libbz2.*on the cluster' loaded
	run -1 grep -Ev 'on the cluster|^\slib(c|m|pthread)\.so' loaded
}

@test "DESTDIR stages commands, manual and completion, and uninstall removes only those" {
	stage="$PWD/it's a stage"
	mkdir -p "$stage/opt/p/bin"
	touch "$stage/opt/p/bin/other"
	umask 077
	run_make -C "$BATS_FILE_TMPDIR/built" install DESTDIR="$stage" PREFIX=/opt/p
	for tool in "$SOURCE"/tools/*.c; do
		command=$(basename "$tool" .c)
		"$stage/opt/p/bin/$command" --version
		[[ -s $stage/opt/p/share/man/man1/$command.1 && -s $stage/opt/p/share/bash-completion/completions/$command ]]
	done
	[[ -s $stage/opt/p/share/man/man7/pop-metrics.7 ]]
	[[ ! $(find "$stage" ! -perm -o=r) ]]

	run_make -C "$BATS_FILE_TMPDIR/built" uninstall DESTDIR="$stage" PREFIX=/opt/p
	[[ $(find "$stage" ! -type d) == "$stage/opt/p/bin/other" && ! -e $stage/opt/p/share/doc/prvtools ]]
}

@test "install does not rebuild, even in another environment" {
	run -0 run_in_clean_environment PKG_CONFIG_LIBDIR=/nonexistent \
		make -C "$BATS_FILE_TMPDIR/built" install PREFIX="$PWD/prefix"
	[[ $output != *compile* && -x prefix/bin/prv-scan ]]
}
