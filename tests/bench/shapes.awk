# Synthetic traces of unusual shapes: awk -v shape=NAME -v ranks=N -v steps=N -f shapes.awk
# In each step of 1000 ns every rank computes for 600, and then has the events of the shape.
function print_events(format, time, value,    rank) {
	for (rank = 1; rank <= ranks; rank++)
		printf "2:0:1:%d:1:%.0f:" format "\n", rank, time, value, shape == "collectives" ? group[current_split, rank] : 1
}

function print_communicator(id, first, size,    i) {
	printf "c:1:%d:%d", id, size
	for (i = first; i < first + size; i++)
		printf ":%d", order[i]
	printf "\n"
}

# Defines SPLITS random partitions of the ranks into groups of eight.
function split_ranks(    split_index, i, other, swapped) {
	for (split_index = 0; split_index < SPLITS; split_index++) {
		for (i = ranks; i > 1; i--) {
			other = 1 + int(rand() * i)
			swapped = order[i]; order[i] = order[other]; order[other] = swapped
		}
		for (i = 1; i <= ranks; i++)
			group[split_index, order[i]] = 2 + split_index * ranks / 8 + int((i - 1) / 8)
		for (i = 1; i <= ranks; i += 8)
			print_communicator(group[split_index, order[i]], i, 8)
	}
}

BEGIN {
	SPLITS = 200
	srand(1)
	printf "#Paraver (synthetic):%.0f_ns:1(%d):1:%d(", 1000 * steps, ranks, ranks
	for (rank = 1; rank <= ranks; rank++) {
		order[rank] = rank
		printf "%s1:1", (rank == 1 ? "" : ",")
	}
	printf "),0\n"
	print_communicator(1, 1, ranks)
	if (shape == "collectives")
		split_ranks()
	for (step = 0; step < steps; step++) {
		now = 1000 * step
		current_split = int(rand() * SPLITS)
		for (rank = 1; rank <= ranks; rank++)
			printf "1:0:1:%d:1:%.0f:%.0f:1\n", rank, now, now + 600
		if (shape == "functions") {
			print_events("60000019:%d:1000:%d", now + 100, 1 + int(rand() * 10000))
			print_events("60000019:%d:42000050:900:42000059:700:1000:%d", now + 1000, 0)
		} else if (shape == "sets") {
			print_events("42000050:900:42000059:700:" (42001000 + step % 40) ":12345:41999999:%d:1000:%d", now + 600, 1 + step % 8)
			print_events("42000050:90:42000059:70:" (42002000 + step % 40) ":%d:1000:%d", now + 1000, 5)
		} else {
			print_events("50000002:%d:50100004:%d", now + 600, 10)
			print_events("50000002:%d:1000:%d", now + 1000, 0)
		}
	}
}
