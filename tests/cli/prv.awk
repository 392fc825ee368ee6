# Converts a trace description to Paraver records, each prefixed with its sort key, the time.
# A thread is TASK.THREAD or APPLICATION.TASK.THREAD.
#
#   run     THREAD BEGIN END [BEGIN END]...
#   state   THREAD BEGIN END STATE
#   event   THREAD TIME TYPE:VALUE[:TYPE:VALUE]...
#   call    THREAD ENTRY EXIT TYPE:VALUE[:TYPE:VALUE]...   the first type is 0 at the exit
#   message SENDER LSEND PSEND RECEIVER LRECV PRECV SIZE [TAG]
#
# Any other line is copied, and sorts before all records.
function format_thread(name, parts) {
	return "0:" (split(name, parts, ".") == 2 ? "1:" parts[1] ":" parts[2] : parts[1] ":" parts[2] ":" parts[3])
}
function print_state(begin, end, number) { print begin, "1:" format_thread($2) ":" begin ":" end ":" number }
function print_event(time, pairs) { print time, "2:" format_thread($2) ":" time ":" pairs }

$1 == "run" { for (i = 3; i < NF; i += 2) print_state($i, $(i + 1), 1); next }
$1 == "state" { print_state($3, $4, $5); next }
$1 == "event" { print_event($3, $4); next }
$1 == "call" { print_event($3, $5); split($5, pair, ":"); print_event($4, pair[1] ":0"); next }
$1 == "message" { print $4, "3:" format_thread($2) ":" $3 ":" $4 ":" format_thread($5) ":" $6 ":" $7 ":" $8 ":" $9 + 0; next }
NF { print -1, $0 }
