# LC_ALL=C awk -v db=DIRECTORY -v ranks=N -v nodes=N -f hpct-v4.awk: a synthetic meta.db and profile.db.
# Node i is the parent of 4i + 1 to 4i + 4. Node 0 is the entry, node 1 is MPI_Wait, every third is a loop, and each of
# the others is a function of its own. On every rank each node has a self time of 1 s.

function encode_integer(value, size,    bytes) {
	for (bytes = ""; size-- > 0; value = int(value / 256))
		bytes = bytes byte[value % 256]
	return bytes
}

function encode_word(value) {
	return encode_integer(value, 8)
}

function encode_double(value,    exponent, mantissa) {
	for (exponent = 0; value >= 2 ^ (exponent + 1); )
		exponent++
	mantissa = (value / 2 ^ exponent - 1) * 2 ^ 52
	return encode_integer(mantissa, 6) encode_integer((1023 + exponent) * 16 + int(mantissa / 2 ^ 48), 2)
}

# This function and the next return the file offset of their bytes.
function append_bytes(bytes) {
	pieces[piece_count++] = bytes
	at += length(bytes)
	return at - length(bytes)
}

function append_string(string) {
	return append_bytes(string byte[0])
}

function append_section(bytes) {
	sections = sections encode_word(length(bytes)) encode_word(append_bytes(bytes))
}

function start_file(section_count) {
	at = 16 + 16 * section_count
	piece_count = 0
	sections = ""
}

function save_file(name, tag,    file, i) {
	file = db "/" name ".db"
	printf "HPCTOOLKIT%s%s%s", tag, encode_integer(4, 2), sections >file
	for (i = 0; i < piece_count; i++)
		printf "%s", pieces[i] >file
	printf "_%s.db", tag >file
}

# The common prefix of entries and nodes. Node 1 is at offset `first`, and a node takes 64 bytes.
function encode_links(i, first,    count) {
	count = nodes - 1 - 4 * i
	count = count < 0 ? 0 : count > 4 ? 4 : count
	return encode_word(64 * count) encode_word(count ? first + 64 * 4 * i : 0) encode_integer(i + 1, 4)
}

function write_meta(    names, scopes, module, file, record, first, i) {
	start_file(8)
	append_section(encode_word(append_string("synthetic")) encode_word(0))
	names = encode_word(append_string("RANK")) encode_word(append_string("THREAD"))
	append_section(encode_word(append_bytes(names)) encode_word(2))
	scopes = encode_word(append_bytes(encode_word(append_string("execution")) encode_word(2))) encode_word(0)
	scopes = append_bytes(scopes encode_word(append_bytes(encode_word(append_string("function")) \
		encode_word(3))) encode_word(1))
	append_section(encode_word(append_bytes(encode_word(append_string("REALTIME (sec)")) encode_word(scopes) \
		encode_word(0) encode_word(2))) encode_integer(1, 4) encode_integer(32 + 256 * 16, 4))
	module = append_bytes(encode_word(0) encode_word(append_string("/bin/demo")))
	file = append_bytes(encode_word(0) encode_word(append_string("demo.c")))
	for (i = 1; i < nodes; i++)
		if (i % 3)
			record[i] = append_bytes(encode_word(append_string(i == 1 ? "MPI_Wait" : "step_" i)) \
				encode_word(module) encode_word(i) encode_word(file) encode_word(i))
	first = at
	for (i = 1; i < nodes; i++)
		append_bytes(encode_links(i, first) (i % 3 ? byte[1] byte[1] byte[0] byte[4] encode_word(0) \
			encode_word(record[i]) encode_integer(0, 24) : \
			byte[6] byte[0] byte[1] byte[4] encode_word(0) encode_word(file) encode_word(i) \
				encode_word(module) encode_word(i)))
	append_section(encode_word(append_bytes(encode_links(0, first) encode_integer(1, 4) \
		encode_word(append_string("main thread")))) encode_integer(1, 2) encode_integer(32, 6))
	for (i = 0; i < 4; i++)
		append_section(encode_integer(0, 16))
	save_file("meta", "meta")
}

function write_profiles(    below, block, item, values, tuple, table, i, rank) {
	start_file(2)
	for (i = nodes - 1; i >= 0; i--) {
		values[i] = encode_integer(0, 2) encode_double(++below[i])
		item[i] = encode_integer(i + 1, 4) encode_word(i)
		below[int((i + 3) / 4) - 1] += below[i]
	}
	# In blocks, since a piece for each value would be slow, and so would one string that grows.
	for (i = 0; i < 2 * nodes; i++)
		block[int(i / 500)] = block[int(i / 500)] (i < nodes ? values[i] : item[i - nodes])
	for (rank = 0; rank < ranks; rank++) {
		tuple[rank] = append_bytes(encode_word(2) encode_integer(0, 4) encode_integer(rank, 4) \
			encode_word(0) encode_word(1) encode_word(0))
		for (i = 0; i in block; i++)
			append_bytes(block[i])
	}
	table = append_bytes(encode_integer(0, 40) encode_word(1))
	for (rank = 0; rank < ranks; rank++)
		append_bytes(encode_word(nodes) encode_word(tuple[rank] + 40) encode_word(nodes) \
			encode_word(tuple[rank] + 40 + 10 * nodes) encode_word(tuple[rank]) encode_word(0))
	append_section(encode_word(table) encode_integer(ranks + 1, 4) encode_integer(48, 4))
	append_section(encode_word(0))
	save_file("profile", "prof")
}

BEGIN {
	for (code = 0; code < 256; code++)
		byte[code] = sprintf("%c", code)
	write_meta()
	write_profiles()
}
