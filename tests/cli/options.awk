# options.awk HELP... PAGE...: prints each difference between the manual and the --help texts in the files NAME.help.
#
# A command's page has each option in an item (.It Fl), or under "Options of other commands" below the page that does.
# Options that all commands take are in prvtools(7). Any page may name only options that exist.

function report_error(text) {
	print text
	status = 1
}

# Fills `flags` with the options on this line of mdoc, and `choices` with the words (Cm) after each. Returns their count.
function parse_options(   i, macro, n) {
	for (i = 1; i <= NF; i++) {
		if ($i ~ /^\.?[A-Z][a-z]$/)
			macro = substr($i, length($i) - 1)
		else if (macro == "Fl" && $i ~ /[a-z]/) {
			flags[++n] = "-" $i
			choices[n] = ""
		} else if (macro == "Cm" && n && $i ~ /^[a-z]/)
			choices[n] = choices[n] "|" $i
	}
	return n
}

function check_option(name, flag, source) {
	if (!((name, flag) in in_help))
		report_error(name ".1 has " flag ", and its --help does not")
	if (!((source, flag) in described))
		report_error(name ".1 refers to " source ".1 for " flag ", which is not described there")
	covered[name, long_name[name, flag]] = source
}

function has_extra_choice(actual, allowed,   words, n) {
	for (n = split(actual, words, "|"); n; n--)
		if (words[n] != "" && !index(allowed "|", "|" words[n] "|"))
			return 1
	return 0
}

FNR == 1 {
	name = FILENAME
	sub(/.*\//, "", name)
	is_help = sub(/\.help$/, "", name)
	is_command = sub(/\.1$/, "", name)
}

is_help {
	commands[name]
	if (!/^  -/)
		next
	split($0, columns, /  +/)
	n = split(columns[2], words, /,? /)
	value = words[n] ~ /^-/ ? "" : words[n--]
	gsub(/(^|\|)[A-Z][^|]*/, "", value)
	if (words[n] !~ /^--(help|version)$/)
		expected[name, words[n]] = (n > 1 ? words[1] : words[n]) SUBSEP (value ~ /^\||[a-z]\|/ ? "|" value : "")
	for (i = 1; i <= n; i++) {
		in_help[name, words[i]]
		long_name[name, words[i]] = words[n]
		exists[words[i]]
	}
	next
}

/^\.S[hs] / { section = substr($0, 5) }
!/^\./ {
	if (section == "Options of other commands" && /^All\./)
		takes_all[name] = source
	next
}
{ n = parse_options() }
section == "Options of other commands" {
	if ($2 == "Xr")
		source = $3
	for (i = 1; i <= n; i++)
		listed[name, flags[i], source]
	next
}
{
	for (i = 1; i <= n; i++) {
		if (is_command && $1 $2 == ".ItFl") {
			described[name, flags[i]] = choices[i]
			listed[name, flags[i], name]
		} else if (match($0, /Nm [^ ]+ Fl/) && (owner = substr($0, RSTART + 3, RLENGTH - 6)) in commands)
			named[owner, flags[i], FILENAME ":" FNR]
		else if (section == "SYNOPSIS")
			named[name, flags[i], FILENAME ":" FNR]
		else if (flags[i] ~ /^--/ && !(flags[i] in exists) && !index(" " unlisted " ", " " flags[i] " "))
			report_error(FILENAME ":" FNR ": no command has " flags[i])
	}
}

END {
	for (key in listed) {
		split(key, part, SUBSEP)
		check_option(part[1], part[2], part[3])
	}
	for (name in takes_all)
		for (key in listed)
			if (split(key, part, SUBSEP) && part[1] == takes_all[name] && !((name, part[2]) in described) &&
			    !((name, long_name[part[1], part[2]]) in described))
				check_option(name, part[2], part[3])
	for (key in named)
		if (split(key, part, SUBSEP) && !((part[1], part[2]) in in_help))
			report_error(part[3] ": " part[1] " --help has no " part[2])
	for (key in expected) {
		split(key SUBSEP expected[key], part, SUBSEP)
		if (!(key in covered) || !((covered[key], part[3]) in described))
			report_error(part[1] " --help has " (key in covered ? part[3] : part[2]) ", and its page does not")
		else if (part[4] != "" && (has_extra_choice(part[4], documented = described[covered[key], part[2]]) ||
		    has_extra_choice(documented, part[4])))
			report_error(part[1] " --help and " covered[key] ".1 have different choices for " part[2])
	}
	exit status
}
