# Bash completion for a command of prvtools, installed under that command's name. It reads the command's --help.
# shellcheck shell=bash

# Prints "NAME VALUE" for each spelling of each option; a flag has no VALUE.
_prvtools_list_options() {
	"${1/#\~\//$HOME/}" --help 2>/dev/null | awk -F '  +' '/^  -/ {
		count = split($2, words, /,? /)
		value = words[count] ~ /^-/ ? "" : words[count--]
		for (i = 1; i <= count; i++)
			print words[i], value
	}'
}

_prvtools() {
	local word=$2 option=$3 options value words

	COMPREPLY=()
	[[ " ${COMP_WORDS[*]:0:COMP_CWORD} " != *" -- "* ]] || return 0
	# Bash splits --format=json into three words.
	[[ $option != = ]] || option=${COMP_WORDS[COMP_CWORD - 2]}
	options=$(_prvtools_list_options "$1")
	value=$(option=${option//_/-} awk '{ gsub(/_/, "-", $1) } $1 == ENVIRON["option"] { print $2 }' <<<"$options")

	case $value in
	'')
		[[ $word == -* ]] || return 0
		words=$(awk '/^--/ { print $1 }' <<<"$options")
		;;
	*'|'*) words=$(tr '|' '\n' <<<"$value" | grep '^[[:lower:][:digit:]]') ;;
	DIR)
		compopt +o default -o dirnames
		return 0
		;;
	*) return 0 ;;
	esac
	compopt +o default
	mapfile -t COMPREPLY < <(compgen -W "$words" -- "$word")
}

complete -o default -F _prvtools "${BASH_SOURCE[0]##*/}"
