# shellcheck shell=bash
# Stands in for the function of bats.
load() { :; }
# shellcheck source=../cli/profiles.bash
. "$ROOT/tests/cli/profiles.bash"

print_statistics | tr -s ' ' >threads
print_statistics aggregate | tr -s ' ' >sums
sed 's/Unknown/2.5 GHz/' sums sums >two
sed 's/OMP_worker_thread_life/OMP_start_end/; s/OMP_serial/Total_work/' sums >layout-a
sed 's/OMP_loop_static /OMP_parallel /; s/OMP_LOOP_STATIC/OMP_CRITICAL/; s/OMP_serial/Total_OMP_parallel/' sums >layout-b
