# shellcheck shell=bash
# Stands in for the function of bats.
load() { :; }
# shellcheck source=../cli/profiles.bash
. "$ROOT/tests/cli/profiles.bash"

concatenate_database() {
	local file
	cat "$1/experiment.xml"
	for file in "$1"/*db; do
		printf '\f\f%s\n' "${file##*/}"
		cat "$file"
	done
}

write_database "$TMPDIR/parts"
concatenate_database "$TMPDIR/parts" >parts
write_database "$TMPDIR/merged" cycles
merge_profiles "$TMPDIR/merged"
rm "$TMPDIR"/merged/*.metric-db
concatenate_database "$TMPDIR/merged" >merged
sed -E -e 's|<MetricDBTable>|<Metric i="0" n="CPUTIME (usec):Sum (I)" es="40"/><Metric i="1" n="CPUTIME (usec):Sum (E)"/>&|' \
	-e 's|l="1">|&<M n="0" v="3.5e+06"/><C i="11"><Pr i="12"><M n="1" v="2"/><S i="13" l="4"/></Pr></C>|' \
	"$TMPDIR/parts/experiment.xml" >sums
write_xml_database "$TMPDIR/raw" '<Metric i="0" n="cycles.[1,0]"/><Metric i="1" n="cycles.[0,2]"/><Metric i="2" n="io.[1,0] (I)"/>' \
	'<M n="2" v="4"/>' '<M n="0" v="3e9"/><M n="1" v="9e9"/>' '<M n="0" v="7e9"/>'
cp "$TMPDIR/raw/experiment.xml" raw
