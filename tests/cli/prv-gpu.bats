#!/usr/bin/env bats
# Streams, devices and their replay. No recorded trace exists, so expected values are arithmetic on the synthetic traces.
# shellcheck disable=SC2016 # jq has its own variables

load prv

LAUNCH=63000000:1 COPY=63000000:3 DEVICE_SYNC=63000000:4 STREAM_SYNC=63000000:5 ASYNC_COPY=63000000:7

# Two ranks with a stream each. The kernels overlap by 100; the second stream also copies from 500 to 700.
write_two_stream_trace() {
	print_trace 1000 2 2 >a.prv <<-EOF
		run 1.1 0 1000
		run 2.1 0 500
		call 2.1 500 510 $LAUNCH
		run 1.2 100 400
		run 2.2 300 600
		state 2.2 600 700 17
	EOF
}

@test "every format of a stream name is recognised, and ranks share a device" {
	write_two_stream_trace
	for label in CUDA-D1.S1-node-a HIP-D1.S1-node-a CUDA-0.1-node-a CUDA-D0.S7 GPU-D1.S1 GPU-D1.S1-node-a \
		GPU-D1.S1-a2f80454 GPU_a2f80454.1 'GPU a2f80454.1' GPU_a2f80454-12ab-34cd-56ef-0123456789ab.1; do
		print_row_file 'THREAD 1.1.1' "$label" 'THREAD 1.2.1' "$label" >a.row
		prv-rawdata a.prv
	done | jq -s . | assert_json 'length == 10 and all(has_no_warnings and
		has_quantities({count_devices: 1, count_gpu_streams: 2,
		count_host_threads: 2, useful_host: 1500, useful_device: 500, useful_memtransf_device: 600}))'
}

@test "devices differ by their number, their identifier or their node" {
	write_two_stream_trace
	sed '1s/:1(8):1:2(2:1,2:1)/:2(4,4):1:2(2:1,2:2)/' a.prv >b.prv
	while read -r name first second; do
		print_row_file 'THREAD 1.1.1' "$first" 'THREAD 1.2.1' "$second" >"$name.row"
		prv-rawdata "$name.prv"
	done <<-EOF | jq -s . | assert_json 'length == 5 and all(has_quantities({count_devices: 2, useful_device: 600, useful_device_max: 300}))'
		a CUDA-D1.S1-node-a CUDA-D11.S1-node-a
		a GPU_a1.1 GPU_a2.1
		b CUDA-D1.S1-node-a CUDA-D1.S1-node-b
		b GPU-D1.S1 GPU-D1.S1
		b GPU_a1.1 GPU_a1.1
	EOF
}

@test "slices count a device once, and add up to the parallel efficiency of hosts and devices" {
	write_two_stream_trace
	print_row_file 'THREAD 1.1.1' GPU-D1.S1 'THREAD 1.2.1' GPU-D1.S2 >a.row
	# The device computes from 100 to 600: 400 and 100 of the two halves, beside the hosts' 1000 and 500.
	prv-rawdata --slices 2 a.prv >a.json
	jq .slices a.json |
		assert_json 'has_fields({useful_tot: [1400, 600], useful_max: [500, 500]}) and .useful_avg[1] == 200'
	pop-metrics -pop-model classic --format json a.json |
		assert_json '(.runs[0].metrics.parallel_eff - 200 / 3 | fabs) < 1e-9'
	prv-rawdata --from 250us --to 550us --slices 3 a.prv | assert_json '.slices.useful_tot == [300, 300, 250]'
}

@test "without a matching .row there are no device quantities, and a warning" {
	write_two_stream_trace
	prv-rawdata a.prv |
		assert_json 'has_quantities({useful_device: null, useful_host: null}) and has_warning("no .row")'
	print_row_file 'THREAD 1.1.1' GPU-D1.S1 >a.row
	prv-rawdata a.prv |
		assert_json 'has_quantities({useful_device: null, useful_host: null}) and has_warning("no .row")'
}

# assert_ideal_runtime TIME: for the records of one rank with two streams, from MPI_Init at 0 to MPI_Finalize at 1000.
assert_ideal_runtime() {
	{ printf '%s\n' "call 1.1 0 0 $INIT" 'run 1.1 0 1' && cat && echo "call 1.1 1000 1000 $FINALIZE"; } |
		print_trace 1000 3 >a.prv
	print_row_file 'THREAD 1.1.1' GPU-D1.S1 GPU-D1.S2 >a.row
	printf '%s\n' EVENT_TYPE '9 50000003 MPI' '0 63000000 CUDA library call' '0 63300000 Synchronized stream (on thread)' >a.pcf
	prv-rawdata a.prv | assert_json 'has_quantities({runtime_dim: 1000}) and has_no_warnings'
	prv-rawdata -scuda a.prv | assert_json "has_quantities({runtime_dim: $1}) and has_no_warnings"
}

@test "a kernel starts at its launch, and a device synchronisation waits for it" {
	# The kernel runs from 100 to 400; the host reaches the wait at 150, and has 400 remaining after it.
	assert_ideal_runtime 800 <<-EOF
		call 1.1 100 150 $LAUNCH
		run 1.2 250 550
		call 1.1 200 600 $DEVICE_SYNC
	EOF
}

@test "a kernel that seems to end just after the synchronisation is still waited for" {
	# The clocks of host and device differ a little. The kernel runs from 100 to 451.
	assert_ideal_runtime 851 <<-EOF
		call 1.1 100 150 $LAUNCH
		run 1.2 250 601
		call 1.1 200 600 $DEVICE_SYNC
	EOF
}

@test "kernels of one stream are serialised, and those of two overlap" {
	records="call 1.1 100 110 $LAUNCH"$'\n'"call 1.1 120 130 $LAUNCH"$'\n'"call 1.1 130 900 $DEVICE_SYNC"$'\nrun 1.2 200 500'
	assert_ideal_runtime 700 <<<"$records"$'\nrun 1.2 600 800'
	assert_ideal_runtime 500 <<<"$records"$'\nrun 1.3 600 800'
}

@test "a blocking copy waits for its stream and takes no time, and an asynchronous one does not wait" {
	records="call 1.1 100 110 $LAUNCH"$'\nrun 1.2 200 500\nstate 1.2 500 650 17'
	assert_ideal_runtime 700 <<<"$records"$'\n'"call 1.1 150 700 $COPY"
	assert_ideal_runtime 440 <<<"$records"$'\n'"call 1.1 150 700 $ASYNC_COPY"
}

@test "a stream synchronisation waits only for its stream" {
	# The kernels run from 100 to 600 and from 110 to 210. The host has 200 remaining after the wait.
	records="call 1.1 100 110 $LAUNCH"$'\n'"call 1.1 120 130 $LAUNCH"$'\nrun 1.2 140 640\nrun 1.3 150 250'
	assert_ideal_runtime 800 <<<"$records"$'\n'"call 1.1 130 800 $STREAM_SYNC:63300000:2"
	assert_ideal_runtime 600 <<<"$records"$'\n'"call 1.1 130 800 $STREAM_SYNC:63300000:3"
}

# The first launch is for the kernel that starts last: it runs from 100 to 500, and the other from 290 to 340.
REORDERED_KERNELS="run 1.3 320 370
run 1.2 400 800
call 1.1 310 900 $DEVICE_SYNC"

@test "launch messages link a launch to its kernel" {
	assert_ideal_runtime 600 <<-EOF
		call 1.1 100 110 $LAUNCH
		message 1.1 100 110 1.2 400 400 0 49370
		call 1.1 300 310 $LAUNCH
		message 1.1 300 310 1.3 320 320 0 49371
		$REORDERED_KERNELS
	EOF
}

@test "a launch message may come before the entry of its call, or after the next one's" {
	assert_ideal_runtime 600 <<-EOF
		message 1.1 100 100 1.2 400 400 0 49370
		call 1.1 100 110 $LAUNCH
		message 1.1 300 300 1.3 320 320 0 49371
		call 1.1 300 310 $LAUNCH
		$REORDERED_KERNELS
	EOF
	assert_ideal_runtime 600 <<-EOF
		call 1.1 100 110 $LAUNCH
		call 1.1 110 110 63000000:2
		message 1.1 100 110 1.2 400 400 0 49370
		call 1.1 300 310 $LAUNCH
		$REORDERED_KERNELS
		message 1.1 300 310 1.3 320 320 0 49371
	EOF
}

@test "a copy that leaves no record on a stream is not matched with the record of a later copy" {
	# The kernel runs from 90 to 390, the blocking copy waits for it, and the host has 300 remaining.
	assert_ideal_runtime 690 <<-EOF
		call 1.1 50 60 $ASYNC_COPY
		call 1.1 100 110 $LAUNCH
		run 1.2 200 500
		call 1.1 150 700 $COPY
		state 1.2 500 650 17
	EOF
}

@test "a rank that waits for its GPU delays the others" {
	# Rank 1 reaches the barrier at 100 + 300 + 50, and rank 2 has 300 remaining after it.
	print_trace 1000 2 1 >a.prv <<-EOF
		c:1:1:2:1:2
		call 1.1 100 150 63500000:1
		run 1.2 250 550
		call 1.1 200 600 63500000:4
		call 1.1 650 700 $BARRIER
		call 2.1 10 700 $BARRIER
		run 2.1 700 1000
		event 2.1 1000 1000:1
	EOF
	print_row_file 'THREAD 1.1.1' HIP-D1.S1-node-a 'THREAD 1.2.1' >a.row
	prv-rawdata a.prv | assert_json '.trace_mode == "Detailed+MPI+HIP" and has_quantities({runtime_dim: 950})'
	prv-rawdata -scuda a.prv | assert_json 'has_quantities({runtime_dim: 750})'
}

# assert_gpu_runtime TIME [PCF_LINE...]: the ideal runtime with -scuda of one rank with two streams that ends at 1000.
assert_gpu_runtime() {
	{ printf '%s\n' "call 1.1 0 0 $INIT" 'run 1.1 0 1' && cat && echo "call 1.1 1000 1000 $FINALIZE"; } |
		print_trace 1000 3 >a.prv
	print_row_file 'THREAD 1.1.1' GPU-D1.S1 GPU-D1.S2 >a.row
	printf '%s\n' EVENT_TYPE '9 50000003 MPI' EVENT_TYPE '0 63500000 HIP library call' "${@:2}" \
		EVENT_TYPE '0 63000000 CUDA library call' "${@:2}" >a.pcf
	prv-rawdata -scuda a.prv | assert_json "has_quantities({runtime_dim: $1}) and has_no_warnings"
}

# print_call_during_kernel TYPE VALUE: the kernel runs from 100 to 400 in the replay. The host reaches the call at 150,
# spends 400 in it, the last 50 of them after the kernel, and has 400 remaining.
print_call_during_kernel() {
	printf '%s\n' "call 1.1 100 150 $1:1" 'run 1.2 250 550' "call 1.1 200 600 $1:$2"
}

# The values are those of src/common/events.h in Extrae 5.1.2.
@test "each CUDA and HIP call blocks, takes no time or is copied, by its value" {
	while read -r expected values; do
		for call in 63000000 63500000; do
			for value in $values; do
				print_call_during_kernel "$call" "$value" | assert_gpu_runtime "$expected"
			done
		done
	done <<-EOF
		800 3 4 5 19 25 26 34 37
		850 8 9 13 15 17
		550 6 7 27 33 35
		950 2 11 18 36 39
	EOF
}

@test "the label of a GPU call overrides its value" {
	while read -r expected call value label; do
		print_call_during_kernel "$call" "$value" | assert_gpu_runtime "$expected" VALUES "$value $label"
	done <<-EOF
		800 63000000 36 cudaEventSynchronize
		950 63000000 35 cudaEventRecord
		800 63000000 4 cudaThreadSynchronize
		800 63500000 90 hipMemcpyDtoH
		550 63500000 90 hipMemcpy2DAsync
		550 63000000 90 cudaLaunchKernel
		950 63000000 90 cudaFreeAsync
	EOF
}

@test "the stream of a synchronisation is read with Extrae 5's types, with or without their label" {
	# The kernels run from 100 to 600 and from 110 to 210. The host ends at 210 + 200, before the first kernel.
	for call in 63000000 63500000; do
		records="call 1.1 100 110 $call:1"$'\n'"call 1.1 120 130 $call:1"$'\nrun 1.2 140 640\nrun 1.3 150 250'
		records+=$'\n'"call 1.1 130 800 $call:5:$((call + 8)):3"
		assert_gpu_runtime 600 <<<"$records"
		assert_gpu_runtime 600 EVENT_TYPE '0 63000008 Stream ID destination' '0 63500008 Stream ID destination' <<<"$records"
	done
}

@test "an event synchronisation waits for the stream on which the event was recorded" {
	# The kernels run from 100 to 600 and from 110 to 210. The host ends at 210 + 200, before the first kernel.
	for call in 63000000 63500000; do
		assert_gpu_runtime 600 EVENT_TYPE '0 63000014 cudaEvent ID' <<-EOF
			call 1.1 100 110 $call:1
			call 1.1 120 130 $call:1
			call 1.1 130 132 $call:36:$((call + 14)):94000000000001:$((call + 8)):3
			call 1.1 132 134 $call:36:$((call + 14)):94000000000002:$((call + 8)):2
			run 1.2 140 640
			run 1.3 150 250
			call 1.1 134 800 $call:37:$((call + 14)):94000000000001
		EOF
	done
}

@test "an event synchronisation does not wait for the kernel that follows the event" {
	# The kernels run from 100 to 400 and from 400 to 700. The host has 490 remaining after the first.
	assert_gpu_runtime 890 <<-EOF
		call 1.1 100 110 $LAUNCH
		call 1.1 110 120 $LAUNCH
		run 1.2 200 500 500 800
		call 1.1 120 510 63000000:37
	EOF
}

@test "a stream that waits for an event causes a warning" {
	print_call_during_kernel 63000000 38 | { cat && echo "call 1.1 1000 1000 $FINALIZE"; } |
		print_trace 1000 2 >a.prv
	print_row_file 'THREAD 1.1.1' GPU-D1.S1 >a.row
	prv-rawdata -scuda a.prv |
		assert_json 'has_quantities({runtime_dim: 550}) and has_warning("1 calls that make a GPU stream wait")'
}
