#!/usr/bin/env bash
# Times the command beside its peers, and prints rows for benches/report.
# shellcheck source=scripts/tools.sh
source "$(dirname "$0")/../../scripts/tools.sh"

INPUTS=$TARGET/bench-inputs
BLOOMWIRE=$TARGET/release/bloomwire
OUTPUT=/dev/null
export LC_ALL=C
declare -A microseconds kilobytes

prepare() {
  need rust
  [ -x /usr/bin/time ] || debian time
  if [ ! -x "$TOOLS/huniq/bin/huniq" ]; then
    echo "Installing huniq from crates.io" >&2
    cargo install --quiet --root "$TOOLS/huniq" huniq@2.7.0 >&2
  fi
  cargo build --quiet --locked --release --manifest-path "$ROOT/bindings/cli/Cargo.toml"
  mkdir -p "$INPUTS"
}

# urls MILLIONS distinct|repeated: prints the path of a list of URLs of about 60 bytes. Repeated
# ones are drawn at random from half as many, so that 43% of the lines are new.
urls() {
  local path=$INPUTS/dedup.$1M.$2.txt
  if [ ! -e "$path" ]; then
    awk -v lines="${1}000000" -v kind="$2" 'BEGIN {
      srand(1)
      for (w = 0; w < 10007; w++)
        for (n = 3 + int(rand() * 12); n > 0; n--) word[w] = word[w] sprintf("%c", 97 + int(rand() * 26))
      for (line = 0; line < lines; line++) {
        id = kind == "distinct" ? line : int(rand() * lines / 2)
        printf "https://%s.example.com/%s/%s/%d\n", word[id % 10007], word[id % 9973], word[id % 9967], id
      }
    }' >"$path.part"
    mv "$path.part" "$path"
  fi
  echo "$path"
}

# measure CONTENDER LIST COMMAND...: keeps its best time and its peak memory. It writes to OUTPUT.
measure() {
  local start=${EPOCHREALTIME/./} peak elapsed
  peak=$(/usr/bin/time --format %M "${@:3}" <"$2" 2>&1 >"$OUTPUT") || fail "$1 failed: $peak"
  elapsed=$((${EPOCHREALTIME/./} - start))
  if ((elapsed < ${microseconds[$1]:-elapsed + 1})); then microseconds[$1]=$elapsed; fi
  kilobytes[$1]=${peak##*$'\n'}
}

# rows KEYS CAPACITY CALL MODE COUNT: prints the times for each of COUNT things, and forgets them.
rows() {
  local name
  for name in "${!microseconds[@]}"; do
    printf 'Command\t%s\t%s\t%s\t%s\t%s\t%.2f\n' "${@:1:4}" "$name" "$((microseconds[$name] * 1000000 / $5))e-3"
  done
  microseconds=()
}

# report MILLIONS KIND MODE: prints dedup's times and peak memory.
report() {
  local name peaks=
  for name in "${!microseconds[@]}"; do
    peaks+=", ${name#*: } $((kilobytes[$name] * 1024 / 1000000)) MB"
  done
  echo "# Peak memory of dedup on $1M $2 URLs, $3:${peaks#,}"
  rows "$2 URLs" "$1M" dedup "$3" "${1}000000"
}

race_huniq() {
  for _ in 1 2 3; do
    measure bloomwire "$1" "$BLOOMWIRE" dedup
    measure huniq "$1" "$TOOLS/huniq/bin/huniq"
  done
}

bench_peers() {
  local kind list
  for kind in distinct repeated; do
    list=$(urls 10 $kind)
    race_huniq "$list"
    # awk takes longer than all the rest together, so it gets one list.
    # shellcheck disable=SC2016
    [ $kind = repeated ] || measure 'baseline: awk' "$list" awk '!s[$0]++'
    measure 'baseline: sort -u' "$list" sort -u
    report 10 $kind growing
  done
}

bench_large() {
  local millions list
  for millions in 10 100; do
    list=$(urls $millions distinct)
    race_huniq "$list"
    report $millions distinct growing
  done
  for _ in 1 2 3; do
    measure bloomwire "$list" "$BLOOMWIRE" dedup --capacity 100000000 --error-rate 0.001
    measure 'floor: wc -l' "$list" wc -l
  done
  report 100 distinct 'fixed at 0.001'
}

# race_check FILTER PROBES CONTENDER COMMAND...: the other contender is slow, so it runs once.
race_check() {
  # Into a file, since grep stops at the first match when it writes to /dev/null.
  local OUTPUT=$SCRATCH/matches
  for _ in 1 2 3 4 5; do
    measure bloomwire /dev/null "$BLOOMWIRE" check "$1" "$2"
    # Emptying it would count against the next contender.
    rm "$OUTPUT"
    measure 'floor: wc -l' "$2" wc -l
  done
  measure "$3" /dev/null "${@:4}" "$2"
  rm "$OUTPUT"
}

race_lists() {
  local added=$1/urls.added.txt filter=$SCRATCH/urls.bloom
  for _ in 1 2 3 4 5; do
    measure bloomwire /dev/null "$BLOOMWIRE" build --output "$filter" "$added"
    measure 'floor: wc -l' "$added" wc -l
  done
  rows urls 1M build batch 1000000
  [ "$("$BLOOMWIRE" check --count "$filter" "$added")" = 1000000 ] || fail "an added key is absent"
  # shellcheck disable=SC2016
  race_check "$filter" "$1/urls.probes.txt" 'baseline: awk' awk 'NR == FNR { s[$0]; next } $0 in s' "$added"
  rows urls 1M check batch 1000000

  # For 1M patterns grep needs over 4 GB and longer than all the rest, so it gets a tenth of them.
  head -n 100000 "$added" >"$SCRATCH/added"
  sed -n '50001,150000p' "$added" | shuf --random-source="$added" >"$SCRATCH/probes"
  "$BLOOMWIRE" build --output "$filter" "$SCRATCH/added" >&2
  race_check "$filter" "$SCRATCH/probes" 'baseline: grep -Fxf' grep -Fxf "$SCRATCH/added"
  rows urls 100k check batch 100000
}

race_whole_filters() {
  local added=$1/urls.added.txt filters=("$SCRATCH"/{urls,text}.100M.bloom) merged=$SCRATCH/merged.bloom
  "$BLOOMWIRE" build --capacity 100M --output "${filters[0]}" "$added" >&2
  "$BLOOMWIRE" build --capacity 100M --output "${filters[1]}" "$1/text.added.txt" >&2
  for _ in 1 2 3; do
    measure bloomwire /dev/null "$BLOOMWIRE" info "${filters[0]}"
    measure 'floor: cat' /dev/null cat "${filters[0]}"
  done
  rows - 100M info one 1
  for _ in 1 2 3; do
    measure bloomwire /dev/null "$BLOOMWIRE" merge --output "$merged" "${filters[@]}"
    measure 'floor: cat' /dev/null cat "${filters[@]}"
    measure 'baseline: a synced copy' "${filters[0]}" dd of="$SCRATCH/copy" bs=1M conv=fsync status=none
  done
  rows - 100M merge one 1
  [ "$("$BLOOMWIRE" check --count "$merged" "$added")" = 1000000 ] || fail "a merged key is absent"
  echo "# Command: times include starting the process. The 100M filters hold 1M keys each." \
    "merge and build write and sync their output, while cat and wc only read."
}

bench_filters() {
  local inputs
  inputs=$("$ROOT/benches/tasks.sh" inputs)
  SCRATCH=$(mktemp -d "$TARGET/bench-command.XXXXXX")
  trap 'rm -rf "$SCRATCH"' EXIT
  race_lists "$inputs"
  race_whole_filters "$inputs"
}

prepare
"bench_${1:?usage: bench.sh peers|filters|large}"
