#!/usr/bin/env bats
# hpct-tree and hpct-rawdata. Expected values are sums of the numbers in profiles.bash.
load profiles

print_tree_json() {
	hpct-tree --format json "$@"
}

@test "the tree is summed over the profiles, the largest child first" {
	write_database db
	hpct-tree db | tr -s ' ' | diff - <(
		cat <<-END
			db: REALTIME (sec), sum over 3 profiles
			 Inclusive % Self % Name
			 200.000 66.7 0.000 0.0 main
			 100.000 33.3 0.000 0.0 solve
			 100.000 33.3 50.000 16.7 Loop@demo.c:11
			 50.000 16.7 50.000 16.7 solve
			 50.000 16.7 0.000 0.0 MPI_Wait
			 50.000 16.7 50.000 16.7 poll
			 50.000 16.7 10.000 3.3 GOMP_parallel
			 40.000 13.3 40.000 13.3 compute
			 100.000 33.3 100.000 33.3 progress
		END
	)
	print_tree_json --reduce sum --depth 2 db/experiment.xml | assert_json 'map(.id)' '[2,3,6,8,10]'
	print_tree_json --reduce sum --threshold 20 db/ | assert_json 'map(.id)' '[2,3,4,10]'
}

@test "the table for pandas has every node of every profile" {
	write_database db
	print_tree_json db | assert_json '[length, (map(.self) | add), map(select(.name == "poll") | [.rank, .thread, .inclusive, .class])]' \
		'[27,300,[[0,0,5,"mpi"],[0,1,0,"mpi"],[1,0,45,"mpi"]]]'
	[ "$(hpct-tree -f csv --rank 1 --thread 0 db | grep ,Loop)" = \
		'4,3,2,Loop@demo.c:11,/bin/demo,src/demo.c,11,loop,0,useful,1,0,,2,REALTIME (sec),40,10,' ]
}

@test "reductions count a missing value as 0, and come after the grouping" {
	write_database db
	print_tree_json --reduce min db | assert_json '.[0].inclusive' 0
	print_tree_json --reduce min --workers db | assert_json '.[1].inclusive' 40
	print_tree_json --reduce mean --thread 0 db | assert_json '.[1].inclusive' 50
	# 40 + 20 on rank 0, not the 40 of one rank and the 30 of the other.
	print_tree_json --flat --reduce max db | assert_json 'map(select(.name == "solve").self)' '[60]'
}

@test "the flat profile counts a recursive function once" {
	write_database db
	print_tree_json --flat --thread 0 db | assert_json '.[:3] | map([.name, .module, .self, .inclusive])' \
		'[["solve","demo",100,100],["poll","libc.so.6",50,50],["compute","demo",40,40]]'
}

@test "the hot path follows a child with half the value, and imbalance names the maximum rank" {
	write_database db
	print_tree_json --hot-path db | assert_json 'map(.id)' '[2,3,4,5]'
	print_tree_json --hot-path --rank 1 db | assert_json 'map(.id)' '[2]'
	print_tree_json --imbalance --workers db | assert_json 'map(select(.name == "MPI_Wait") | [.imbalance, .rank])' '[[1.8,1]]'
}

@test "a filter moves children and self time to the nearest node that is kept" {
	write_database db
	print_tree_json --reduce sum --filter '^(main|poll|compute)$' db | assert_json 'map([.id, .parent, .self])' '[[2,null,110],[7,2,50],[9,2,40]]'
	print_tree_json --reduce sum --module libmpi db | assert_json 'map([.id, .self])' '[[6,50],[10,100]]'
	print_tree_json --reduce sum --frames --exclude '^(MPI|GOMP)_' db | assert_json 'map([.id, .parent])' '[[2,null],[3,2],[5,3],[7,2],[9,2],[10,null]]'
}

@test "folded stacks, and names that stay text" {
	write_database db
	sed -i 's/"compute"/"=a;b,\&quot;\&#10;"/' db/experiment.xml
	hpct-tree --folded --rank 1 db | sort | diff - <(printf '%s\n' 'main;GOMP_parallel 5' 'main;GOMP_parallel;=a:b,"\x0a 10' \
		'main;MPI_Wait;poll 45' 'main;solve 10' 'main;solve;solve 30' | sort)
	hpct-tree -f csv --flat db | grep -Fx "\"'=a;b,\"\"\\x0a\",demo,40,40"
	print_tree_json --flat db | assert_json '.[3].name' '"=a;b,\"\n"'
}

@test "a difference matches paths of names, in one unit" {
	write_database new
	write_tree old 'REALTIME (usec)'
	sed -i 's/"compute"/"legacy"/' old/experiment.xml
	write_profile old 0 0 150000000 0 0 0 7000000
	print_tree_json --diff old new | assert_json 'map(select(.name | test("solve|compute|legacy")) | [.depth, .difference, .status])' \
		'[[1,-50,""],[2,50,""],[2,40,"new"],[2,-7,"gone"]]'
	print_tree_json --flat --diff old new | assert_json '.[1] | [.name, .base_self, .self]' '["solve",150,100]'
	hpct-tree --folded --diff old new | grep -x 'main;solve 150 50'
	write_database cycles cycles
	assert_error 'cycles: has no metric REALTIME (sec)' hpct-tree --diff cycles new
}

@test "a difference matches the functions of programs that have different names" {
	write_database new
	write_database old
	sed -i 's|n="compute"|n="compute [demo]"|' new/experiment.xml
	sed -i 's|n="compute"|n="compute [demo-O2]"|; s|/bin/demo|/bin/demo-O2|' old/experiment.xml
	print_tree_json --diff old new | assert_json 'map([.difference, .status]) | [length, unique]' '[8,[[0,""]]]'
	print_tree_json --flat --diff old new | assert_json 'map([.difference, .status]) | [length, unique]' '[7,[[0,""]]]'
}

@test "a run that measured only the GPU shows its time" {
	write_xml_database db '<Metric i="0" n="GKER:COUNT:Sum (I)"/><Metric i="1" n="GPUOP (sec):Sum (I)"/>' '<M n="1" v="4"/>' '' ''
	print_tree_json db | assert_json '.[0] | [.metric, .inclusive]' '["GPUOP (sec)",4]'
}

@test "rawdata lists the workers, warns that it is sampled, and yields the efficiencies" {
	write_database db
	hpct-rawdata db/ >run.json
	assert_json '[.trace_mode, .threads.id, .threads.useful, .threads.mpi, .threads.omp, .functions.name[0], .functions.self[0]]' \
		'["Sampling+MPI",["1.1.1","1.2.1"],[90000000,50000000],[5000000,45000000],[5000000,5000000],"solve",100000000]' <run.json
	pop-metrics --format json run.json | assert_json '.runs[0].metrics | [.parallel_eff, .comm_eff]' '[70,90]'
	pop-metrics run.json | grep 'Warning.*sampled'
	hpct-rawdata --all-threads db | assert_json .trace_process_count 3
	hpct-rawdata --runtime 200s db | assert_json .raw_data.runtime 200000000
	hpct-rawdata --mpi-name solve --omp-name comp db | assert_json .raw_data.useful_tot 0
	assert_error 'longer than --runtime' hpct-rawdata --runtime 50s db
}

@test "threads in the OpenMP runtime make a hybrid run" {
	write_tree db
	write_profile db 0 0 0 0 20 0 80
	write_profile db 0 1 0 0 0 60 40
	write_profile db 1 0 0 0 40 0 60
	write_profile db 1 1 0 0 0 80 20
	write_profile db 1 500 0 0 0 0 0
	hpct-rawdata db | pop-metrics --format json |
		assert_json '.runs[0] | [.label, (.metrics | .parallel_eff, .mpi_parallel_eff, .mpi_load_balance)]' '["4 (2x2)",50,70,87.5]'
}

@test "cycles stay cycles until a frequency is given" {
	write_tree db cycles
	write_profile db 0 0 3000000000 0 1000000000 0 0
	hpct-rawdata db >run.json
	assert_json '[.time_unit, .raw_data.runtime, .raw_data.useful_cyc]' '["cycles",4000000000,3000000000]' <run.json
	pop-metrics --format json run.json | assert_json '.runs[0].metrics | [.parallel_eff, .elapsed_time]' '[75,null]'
	hpct-rawdata --frequency 2GHz db | assert_json '[.time_unit, .raw_data.runtime, .raw_data.frequency]' '[null,2000000,null]'
	run -2 hpct-rawdata --frequency 2000 db
}

@test "too few samples fail one run and do not affect the others" {
	write_database good
	write_tree few 'CPUTIME (usec)'
	write_profile few 0 0 10000 0 5000 0 0
	assert_error 'few: too few samples' hpct-rawdata few
	assert_json 'has("raw_data")' false <<<"$output"
	expect_status 1 hpct-rawdata few good | jq -s . | assert_json 'map(.raw_data.runtime)' '[null,100000000]'
	hpct-rawdata --min-samples 3 few | assert_json '[.raw_data.runtime, (.warnings | map(test("imprecise|sleep")))]' '[15000,[false,true,true]]'
}

@test "a long sampling period is detected" {
	# Nine nodes with 1 s each are nine samples, not the 1,800 of hpcrun's default rate.
	write_v4_database db 2 9
	hpct-rawdata db | assert_json '.warnings | map(select(test("only about 9 samples"))) | length' 1
	assert_error 'the estimated maximum per thread is 9;' hpct-rawdata --min-samples 10 db
	# Two nodes may have had any number, so 100 s with 20 s in one of them is not refused.
	write_tree two
	write_profile two 0 0 80 0 20 0 0
	hpct-rawdata two | assert_json '[.raw_data.useful_tot, (.warnings[1] | test("only about 5 samples"))]' '[80000000,true]'
}

@test "memory does not grow with the number of version 4 profiles" {
	# MPI_Wait has 1 + 4 + 16 + 64 + 256 + 1,024 of the 4,000 nodes. The file takes 44 MB.
	write_v4_database db 500 4000
	run_with_limits 40000 hpct-rawdata db | assert_json '[.trace_tasks, .raw_data.runtime, .raw_data.useful_avg]' '[500,4000000000,2635000000]'
}

@test "a tiny file that claims a huge count is rejected" {
	local file=1.my-app-2-000001-000-a8c0-77-0.metric-db
	assert_count_rejected() {
		printf '\xff\xff\xff\x7f' | dd of="$1" bs=1 seek="$2" conv=notrunc status=none
		assert_error "$3" run_with_limits 100000 hpct-rawdata "${1%/*}"
	}
	write_database old
	write_v4_database new 1 2
	assert_count_rejected "old/$file" 24 'do not take the 112 bytes'
	merge_profiles old
	assert_count_rejected old/experiment-1.mdb 4 'not enough bytes for the list of profiles'
	# The table's count lies 8 bytes into its section, which is 32 bytes from the end.
	assert_count_rejected new/profile.db $(($(stat -c %s new/profile.db) - 24)) 'not enough bytes for the profiles'
}

@test "a merged file reads as its parts, and a truncated one is rejected" {
	write_database db
	print_tree_json db >parts.json
	merge_profiles db
	rm db/*-000000-*.metric-db
	print_tree_json db | cmp - parts.json
	truncate -s -9 db/experiment-1.mdb
	assert_error 'experiment-1.mdb: has no end marker' hpct-tree db
}

@test "values that experiment.xml lists for each thread are profiles" {
	write_xml_database raw '<Metric i="0" n="REALTIME (sec).[1,0]"/><Metric i="1" n="REALTIME (sec).[0,0]"/>
		<Metric i="2" n="REALTIME (sec).[0,500]"/>' '' '<M n="0" v="3"/><M n="1" v="9"/>' '<M n="0" v="7"/><M n="1" v="1"/>'
	print_tree_json --flat raw | assert_json 'map([.name, .inclusive, .self])' '[["solve",12,12],["MPI_Wait",8,8],["main",20,0]]'
	print_tree_json --profiles raw | assert_json 'map([.rank, .stream, .useful, .mpi])' '[[0,null,9,1],[0,0,0,0],[1,null,3,7]]'
	hpct-rawdata raw | pop-metrics --format json | assert_json '.runs[0].metrics | [.parallel_eff, .comm_eff]' '[60,90]'
	write_xml_database both '<Metric i="0" n="cycles.[0,0] (I)"/><Metric i="1" n="cycles.[0,1] (I)"/><Metric i="2" n="cycles:Sum (I)"/>' \
		'<M n="0" v="2"/><M n="1" v="5"/><M n="2" v="7"/>' '' ''
	print_tree_json --profiles both | assert_json 'map([.thread, .total])' '[[0,2],[1,5]]'
}

@test "a thread keeps its role in a metric for which it has no value" {
	write_xml_database db '<Metric i="0" n="cycles.[0,1]"/><Metric i="1" n="misses.[0,0]"/><LoadModule i="1" n="/bin/demo"/>' '' \
		'<M n="0" v="3"/><M n="1" v="9"/>' ''
	sed -i 's/<PF i="2"/& lm="1"/' db/experiment.xml
	print_tree_json --profiles --metric misses db | assert_json 'map([.role, .total])' '[["worker",9],["worker",0]]'
}

@test "rawdata warns when the files of some threads are missing" {
	write_database db
	sed -i 's|<MetricDBTable>|<Metric i="4" n="REALTIME (sec):Sum (I)"/>&|; s|<PF i="2" [^>]*>|&<M n="4" v="200"/>|
		s|<PF i="10" \(.*\)/>|<PF i="10" \1><M n="4" v="100"/></PF>|' db/experiment.xml
	hpct-rawdata db | assert_json '.warnings | any(test("missing"))' false
	rm db/*-000001-000-*
	hpct-rawdata db | assert_json '.warnings | any(test("only 66.67% of the time.*missing"))' true
}

@test "a damaged database is one error that names the file" {
	write_database good
	assert_damage_detected() {
		rm -rf db
		cp -r good db
		"${@:2}"
		assert_error "$1" hpct-tree -o out db
		[ ! -e out ]
	}
	local file=db/1.my-app-2-000001-000-a8c0-77-0.metric-db
	assert_damage_detected "$file: byte 0: 10 nodes by 1 metrics" truncate -s -8 "$file"
	assert_damage_detected "$file: byte 0: not enough bytes for the header" truncate -s 0 "$file"
	assert_damage_detected 'experiment.xml has a node 10' write_metric_db "$file" 0 1 1
	assert_damage_detected 'node 3: the sum of its children exceeds' write_metric_db "$file" 0 5 5 9 0 0 0 0 0 0
	assert_damage_detected 'several runs' mv "$file" "${file/1.my/2.my}"
	assert_damage_detected 'rank is unknown' touch db/1.x.metric-db
	assert_damage_detected 'db/experiment.xml:15: no element found' sed -i 15,99d db/experiment.xml
	assert_damage_detected 'experiment.xml:13: a second node has the id 5' sed -i 's/i="7" n="4"/i="5" n="4"/' db/experiment.xml
	assert_damage_detected 'procedure 9 is not in its table' sed -i 's/n="4" lm/n="9" lm/' db/experiment.xml
	assert_damage_detected 'format 4.0' sed -i 's/"2.2"/"4.0"/' db/experiment.xml
	assert_damage_detected 'db: is not an HPCToolkit database' rm db/experiment.xml
}

@test "a chain of 100,000 calls needs no stack" {
	mkdir db
	awk 'BEGIN {
		print "<HPCToolkitExperiment version=\"2.2\"><Metric i=\"0\" n=\"CPUTIME (sec):Sum (I)\"/><SecCallPathProfileData>"
		for (i = 2; i < 100002; i++) print "<PF i=\"" i "\"><M n=\"0\" v=\"7\"/>"
		for (i = 0; i < 100000; i++) print "</PF>"
		print "</SecCallPathProfileData></HPCToolkitExperiment>"
	}' >db/experiment.xml
	ulimit -s 512
	[[ $(hpct-tree db | tail -n 1) == *'(99999) <unknown function>' ]]
	print_tree_json --flat db | assert_json 'map([.self, .inclusive])' '[[7,7]]'
	[ "$(hpct-tree --folded db | tr -cd ';' | wc -c)" -eq 99999 ]
	assert_error 'hpcprof-mpi --metric-db yes' hpct-rawdata db
}

@test "invalid requests are errors, and the database is never overwritten" {
	write_database db
	run -2 hpct-tree
	run -2 hpct-rawdata
	run -2 hpct-tree --flat --hot-path db
	run -2 hpct-tree --rank one db
	run -2 hpct-tree --flat -f csv -m REALTIME -m cycles db
	run -2 hpct-tree --filter '(' db
	assert_error 'no such rank' hpct-tree --rank 2 db
	assert_error 'has no metric cycles' hpct-tree --metric cycles db
	assert_error 'is an input' hpct-tree -o db/experiment.xml db
	assert_error 'is an input' hpct-rawdata -o db/1.my-app-2-000001-000-a8c0-77-0.metric-db db
	print_tree_json --metric realtime --metrics db | assert_json . '[{"total":300,"name":"REALTIME (sec)"}]'
}

@test "names in experiment.xml keep their bytes, in any encoding" {
	write_database db
	LC_ALL=C sed -i $'s/"solve"/"r\xe9soudre"/; s/"poll"/"\xe2\x88\x91\xf0\x9f\x98\x80\xef\x9c\x81"/; s/"demo"/"d\xe9mo"/
		s/"compute"/"\\&#233;\\&lt;\x01"/; s/demo.c/d\xe9mo.c/' db/experiment.xml
	print_tree_json --flat db | assert_json '["r\\xe9soudre", "\u2211\ud83d\ude00\uf701", "\u00e9<\u0001"] - map(.name)' '[]'
	hpct-rawdata db | assert_json '[.raw_data.useful_tot, .program == "d\\xe9mo"]' '[140000000,true]'
}

@test "many ranks give the same output on one CPU and on all, and the first damaged file is reported" {
	write_database db
	for rank in 0 1; do
		# shellcheck disable=SC2016 # sh expands its own arguments
		seq -f 'db/1.my-app-2-%06g-000-a8c0-77-0.metric-db' $((rank + 2)) 2 1199 |
			xargs sh -c 'tee "$@" <"$0" >/dev/null' "db/1.my-app-2-00000$rank-000-a8c0-77-0.metric-db"
	done
	cpu=$(awk '/^Cpus_allowed_list/ { print $2 + 0 }' /proc/self/status)
	for command in hpct-rawdata 'hpct-tree --imbalance' 'hpct-tree -f csv' 'hpct-tree --metrics'; do
		$command db >all
		# shellcheck disable=SC2086 # it is a list of words
		taskset -c "$cpu" $command db >one
		cmp all one
	done
	# 600 pairs of ranks with 90 s and 50 s.
	hpct-rawdata db | assert_json .raw_data.useful_tot 84000000000
	truncate -s -1 db/1.my-app-2-000{700,704,705,900}-*
	assert_error 000700-000 hpct-rawdata db
}
