# awk -f profiles.awk EXPECTED.csv ACTUAL.csv: fails unless every expected row is among the actual ones.
#   keys     the columns that identify a row
#   texts    those that must be equal; a file or module is compared by its base name
#   numbers  those that must agree to 1e-6, or to 1e-9 of `total`
#   exhaustive    if set, there may be no other rows
# Each list is of NAME or EXPECTED_NAME:ACTUAL_NAME.
function split_csv(line, cells,    count) {
	for (count = 0; match(line, /^("([^"]|"")*"|[^,]*)/); line = substr(line, RLENGTH + 2)) {
		cells[++count] = substr(line, 1, RLENGTH)
		if (RLENGTH == length(line))
			break
	}
	return count
}

function join_columns(list, side,    names, pair, count, i, name, cell, text) {
	count = split(list, names, " ")
	for (i = 1; i <= count; i++) {
		name = split(names[i], pair, ":") > 1 ? pair[side] : names[i]
		if (!((side, name) in column))
			fail(FILENAME " has no column " name)
		cell = row[column[side, name]]
		if (cell ~ /^"/)
			cell = substr(cell, 2, length(cell) - 2)
		if (name == "file" || name == "module")
			sub(/.*\//, "", cell)
		text = text (i > 1 ? "\t" : "") cell
	}
	return text
}

function fail(cause) {
	print cause
	failed = 1
	exit 1
}

function abs(x) {
	return x < 0 ? -x : x
}

{
	sub(/\r$/, "")
	side = FILENAME == ARGV[1] ? 1 : 2
	count = split_csv($0, row)
}

FNR == 1 {
	for (i = 1; i <= count; i++)
		column[side, row[i]] = i
	next
}

# Rows with one key are matched in order.
{
	key = join_columns(keys, side)
	key = key "#" (++seen[side, key])
}

side == 1 {
	expected_texts[key] = join_columns(texts, 1)
	expected_numbers[key] = join_columns(numbers, 1)
	expected++
	next
}

!(key in expected_texts) {
	if (exhaustive)
		fail("not expected: " $0)
	next
}

{
	if (join_columns(texts, 2) != expected_texts[key])
		fail(key ": " join_columns(texts, 2) " is not " expected_texts[key])
	count = split(expected_numbers[key], expected_values, "\t")
	split(join_columns(numbers, 2), actual, "\t")
	for (i = 1; i <= count; i++)
		if (abs(actual[i] - expected_values[i]) > 1e-6 * abs(expected_values[i]) + 1e-9 * total)
			fail(key ": " join_columns(numbers, 2) " is not " expected_numbers[key])
	found++
}

END {
	if (!failed && (!expected || found != expected))
		fail(found + 0 " of the " expected + 0 " expected rows were found")
}
