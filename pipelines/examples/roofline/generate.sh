#!/bin/sh
# Prints the synthetic trace: ./generate.sh | gzip -n >synthetic.prv.gz
set -eu

# Kernel: microseconds, GFLOP/s, FLOP/byte, share of FLOPs that are scalar (the rest are 256-bit), share of loads.
print_records() {
	awk -v ranks=4 -v steps=20 '
		function add_noise(value, spread) {
			seed = seed * 16807 % 2147483647
			return value * (1 + spread * (2 * seed / 2147483647 - 1))
		}
		function print_event(rank, pairs, scalar, packed, loads, stores) {
			printf "2:%d:1:%d:1:%d:%s:44548973:%d:44995982:%d:44723342:%d:44604811:%d",
				rank, rank, now[rank], pairs, scalar, packed, loads, stores
			print ":44561246:0:44021956:0:44827185:0:44721282:0:44784441:0:44447523:0"
		}
		function print_state(rank, number, end) {
			printf "1:%d:1:%d:1:%d:%d:%d\n", rank, rank, now[rank], end, number
			now[rank] = end
		}
		function print_kernel(rank, k, pairs,   ns, flops, scalar, packed, width, accesses) {
			ns = int(add_noise(1000 * us[k], 0.15))
			flops = ns * add_noise(gflops[k], 0.2)
			scalar = flops * scalar_share[k]
			packed = (flops - scalar) / 4
			width = (8 * scalar + 32 * packed) / (scalar + packed)
			accesses = flops / add_noise(ai[k], 0.15) / width
			print_state(rank, 1, now[rank] + ns)
			print_event(rank, pairs, scalar, packed, accesses * load_share[k], accesses * (1 - load_share[k]))
		}
		{ us[NR] = $2; gflops[NR] = $3; ai[NR] = $4; scalar_share[NR] = $5; load_share[NR] = $6 }
		END {
			seed = 1
			for (rank = 1; rank <= ranks; rank++)
				print_event(rank, "41999999:1:1000:1")
			for (step = 1; step <= steps; step++) {
				for (rank = 1; rank <= ranks; rank++) {
					for (k = 1; k <= NR; k++)
						print_kernel(rank, k, k < NR ? "1000:" k + 1 : "1000:0:50000002:10:50100004:1")
					last = now[rank] > last ? now[rank] : last
				}
				for (rank = 1; rank <= ranks; rank++) {
					print_state(rank, 13, last + 20000)
					print_event(rank, "50000002:0" (step < steps ? ":1000:1" : ""), 0, 0, 9000, 3000)
				}
			}
		}' <<-END
		triad     3000   0.55  0.083  0     0.67
		stencil   4000   3.2   0.2    0.05  0.88
		gemm      2000  30     1.5    0     0.95
		boundary  1000   0.12  0.04   1     0.6
	END
}

echo "#Paraver (01/01/2027 at 00:00):$(print_records | tail -n 1 | cut -d: -f6)_ns:1(4):1:4(1:1,1:1,1:1,1:1),1"
echo "c:1:1:4:1:2:3:4"
echo "# Synthetic, not a measurement."
print_records | LC_ALL=C sort -s -t: -k6,6n
