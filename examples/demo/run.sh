#!/usr/bin/env bash
# usage: run.sh [KEYS_FILE]
# Builds a filter from a list, measures it, and has Redis and each binding answer from it.
# shellcheck source=scripts/tools.sh
source "$(dirname "$0")/../../scripts/tools.sh"

list=${1:-$ROOT/examples/demo/sample.txt}
[ -f "$list" ] || fail "$list is not a file"
strangers=1000000
# Redis takes eight or more commands a key, so it is asked about a sample.
redis_members=100000
redis_strangers=20000

need rust redis
cargo=(cargo build --quiet --locked --release --manifest-path "$ROOT/Cargo.toml")
[ -x "$TARGET/release/bloomwire-demo" ] || echo "Compiling, which takes a minute or two" >&2
"${cargo[@]}" --package bloomwire-cli
"${cargo[@]}" --package bloomwire-demo

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
filter=$work/keys.bloom

bloomwire() { "$TARGET/release/bloomwire" "$@"; }
# Selecting no line is an answer, not a failure.
check() { bloomwire check "$@" || [ $? = 1 ]; }
field() { sed -n "s/^ *\"$1\": \"*\([^\",]*\).*/\1/p" "$work/$2.json"; }
commas() { sed -E -e :more -e 's/([0-9])([0-9]{3})($|,)/\1,\2\3/' -e tmore <<<"$1"; }
row() { printf '%-17s%s\n' "$1" "$2"; }

bloomwire build --json --output "$filter" -- "$list" >"$work/build.json"
bloomwire info --json "$filter" >"$work/info.json"
lines=$(field keys build)
row List "$(commas "$lines") lines, $(commas "$(field distinct_keys build)") distinct keys"
row Filter "$(commas "$(field bytes info)") bytes"
row Kernel "$(field kernel info)"

check --only-keys -- "$filter" "$list" >"$work/keys"
found=$(($(wc -l <"$work/keys")))
[ "$found" = "$lines" ] || fail "the filter finds only $found of $lines lines"
row Found "all $(commas "$lines") lines"

prefix=https://absent.invalid/
while grep -qF "$prefix" "$work/keys"; do prefix+=x/; done
awk -v prefix="$prefix" -v n=$strangers 'BEGIN { for (i = 0; i < n; i++) print prefix i }' >"$work/strangers"
check "$filter" "$work/strangers" >"$work/false"
false_positives=$(($(wc -l <"$work/false")))
rates=$(awk -v hits=$false_positives -v n=$strangers -v asked="$(field error_rate info)" \
  'BEGIN { printf "%.3f%% measured, %g%% asked", 100 * hits / n, 100 * asked }')
row "False positives" "$rates ($(commas $false_positives) of $(commas $strangers) other keys)"

# The false positives are included, since Redis must agree on the mistakes too.
{
  head -n $redis_members "$work/keys"
  head -n $redis_strangers "$work/strangers"
  cat "$work/false"
} >"$work/asked"
check "$filter" "$work/asked" >"$work/present"
check -v "$filter" "$work/asked" >"$work/absent"
version=$("$TARGET/release/bloomwire-demo" "$filter" "$work/present" "$work/absent")
present=$(commas $(($(wc -l <"$work/present"))))
absent=$(commas $(($(wc -l <"$work/absent"))))
row "Redis $version" "the same answers by GETBIT: $present present, $absent absent"

for tasks in "$ROOT"/bindings/*/tasks.sh; do
  "$tasks" demo "$filter" "$work/keys"
done
