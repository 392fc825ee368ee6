# shellcheck shell=bash
example=$ROOT/pipelines/examples/roofline/synthetic.prv.gz
print_points() {
	carm-points --window-event Kernel "$@" "$example" 2>/dev/null
}
print_points --thread 1.2.1 | sed -n -e '1s/"count":[0-9]*,//p' -e 2,7p >bursts
print_points --by value --roofs "${example%.prv.gz}_roofline.csv" >values
print_points --accumulate | sed -n -e '1s/"count":[0-9]*,//p' -e 2,4p >runs
cat >sums <<-'END'
	{"format":1,"trace":"a:b","threads":{"id":["1.1.1"]},"roofline":{"by":"burst","end_ns":90,"date":"14/01/26 at 10:30","window":{"name":"w","legend":[{"value":1,"up_to":2,"label":"a","color":"#102030"}]},"sums":[{"start_ns":0,"dur_ns":9,"flops":1e3,"bytes":8,"win_value":1},{"start_ns":0,"dur_ns":9,"flops":5,"bytes":8}]}}
	{ "thread": "1.1.1", "start_ns": 0, "dur_ns": 9, "flops": 1e3, "bytes": 2e-1, "ai": null, "other": [1, {}], "win_value": -1 }
END
