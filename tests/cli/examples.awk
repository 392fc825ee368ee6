# Prints the examples of a page in mdoc or Markdown: the requirement, the command and the expected output of each,
# all terminated by \036.
#
# In a display, "$ " starts a command, which continues after a final | or \. The other lines are its output. In a block
# marked sh, each line is a command. A display needs root if it has `make setup`, and Slurm if it has --slurm, salloc or
# `make submit`. Any other display must be outside EXAMPLES, and no line of it may start with one of `commands`.

function report_error(cause) {
	print FILENAME ":" FNR ": " cause >"/dev/stderr"
	status = 1
}

function unescape(text) {
	gsub(/\\&/, "", text)
	gsub(/\\\(aq/, "'", text)
	gsub(/\\\(dq/, "\"", text)
	gsub(/\\\(ha/, "^", text)
	gsub(/\\e/, "\\", text)
	return text
}

function add_line(line) {
	if (is_continued)
		command[count] = command[count] "\n" line
	else if (sub(/^\$ /, "", line) || is_script) {
		command[++count] = line
		expected[count] = ""
	} else if (count) {
		expected[count] = expected[count] line "\n"
		return
	} else {
		if (all_are_examples || line ~ "^ *(make|" commands ") ")
			report_error("an example starts with '$ ', so that it is run")
		return
	}
	is_continued = line ~ /[|\\]$/
	if (line ~ /make setup/)
		requirement = "root"
	if (line ~ /--slurm|salloc|make .*submit/)
		requirement = "slurm"
}

function print_examples(   i) {
	for (i = 1; i <= count; i++)
		printf "%s\036%s\036%s\036", requirement ? requirement : "nothing", command[i], expected[i]
	count = in_display = is_continued = requirement = 0
}

FILENAME ~ /\.md$/ {
	all_are_examples = 1
	if (!/^```/) {
		if (in_display)
			add_line($0)
	} else if (in_display)
		print_examples()
	else {
		in_display = 1
		is_script = /^```sh/
	}
	next
}
/^\.Sh / { all_are_examples = $2 == "EXAMPLES" }
/^\.Dl / { add_line(unescape(substr($0, 5))); print_examples() }
/^\.Ed/ { print_examples() }
in_display { add_line(unescape($0)) }
/^\.Bd / { in_display = 1 }
END { exit status }
