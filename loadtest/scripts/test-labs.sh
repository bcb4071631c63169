#!/bin/sh
# Runs every lab, or those named. Run it as `make test-labs`.
# It stops at the first lab whose money does not add up, or in which a service dies. At the end it fails
# if a lab was refuted or could not run, or if fewer than three quarters of the labs were confirmed.
set -eu
cd "$(dirname "$0")/../.."

labs=$*
if [ -z "$labs" ]; then
	listing=$(bin/lab list)
	labs=$(echo "$listing" | awk 'NR > 1 { print $1 }')
fi

results=.headroom/test-labs
rm -rf "$results"

count=0 passed=0 confirmed='' inconclusive='' refuted='' broken=''
for lab in $labs; do
	status=0
	bin/lab run "$lab" --out "$results" || status=$?
	[ "$status" -lt 128 ] || exit "$status" # interrupted
	echo
	if grep -qs '"checks":\[[^]]*"holds":false' "$results"/*.json; then
		echo "$lab failed a check that every lab must pass."
		exit 1
	fi
	count=$((count + 1))
	case $status in
	0) confirmed="$confirmed $lab" passed=$((passed + 1)) ;;
	1) refuted="$refuted $lab" ;;
	3) inconclusive="$inconclusive $lab" ;;
	*) broken="$broken $lab" ;;
	esac
done

list() {
	[ -z "$2" ] || echo "$1:$2"
}
list Confirmed "$confirmed"
list Inconclusive "$inconclusive"
list Refuted "$refuted"
list 'Could not run' "$broken"
[ -z "$refuted$broken" ] || exit 1
if [ "$count" -eq 0 ] || [ $((4 * passed)) -lt $((3 * count)) ]; then
	echo "Only $passed of $count labs were confirmed, and three quarters must be. Run them on a quieter machine."
	exit 1
fi
