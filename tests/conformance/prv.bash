# Helpers for the tests against recorded traces. The working directory of the tests is $SHARED.
# shellcheck disable=SC2016 # jq has its own variables
load ../strict

setup_test() {
	local shared=${SHARED:-$BATS_TEST_DIRNAME/../../../shared}

	if [[ ! -d $shared/replay/traces ]]; then
		[[ ${CI:-} == true ]] || skip "no recorded traces in $shared; set SHARED"
		echo "no recorded traces in $shared, and CI needs them"
		return 1
	fi
	cd "$shared" || return
}

# assert_pairs_equal COUNT JQ [ARGUMENT...]
# The filter yields `[name, actual, expected]` for the array of documents on standard input.
# Succeeds if there are COUNT documents and all pairs are equal, and lists the others if not. Expected files given as
# arguments are in `$expected`, by the stem of their name. snap_to gives the reference if the value is within tolerance.
assert_pairs_equal() {
	jq -en --argjson count "$1" '
		def to_ns: if type == "array" then map(to_ns) elif . == null then . else . * 1000 | round end;
		def get_stem: sub("\\.(prv|prv\\.gz|expected\\.json|json)$"; "");
		def snap_to($tolerance; $reference): if . != null and $reference != null and
		(. - $reference | fabs) <= $tolerance
			then $reference else . end;
		[inputs | {file: input_filename, value: .}] as $all |
		($all | map(select(.file != "<stdin>") | {(.file | get_stem): .value}) | add) as $expected |
		$all | map(select(.file == "<stdin>").value) |
		def check_each(checks): .[] | (.trace | get_stem) as $name | {actual: ., expected: $expected[$name]} | checks |
			.[0] |= "\($name): \(.)";
		[["documents", length, $count], ('"$2"')] |
		if length > 1 and all(.[1] == .[2]) then true else map(select(.[1] != .[2])) | halt_error end
	' - "${@:3}" >/dev/null
}
