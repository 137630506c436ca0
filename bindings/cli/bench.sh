#!/usr/bin/env bash
# Times `bloomwire dedup` beside its peers, and prints rows for benches/report.py.
# shellcheck source=scripts/tools.sh
source "$(dirname "$0")/../../scripts/tools.sh"

INPUTS=$TARGET/bench-inputs
BLOOMWIRE=$TARGET/release/bloomwire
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

# measure CONTENDER LIST COMMAND...: keeps its best time and its peak memory.
measure() {
  local start=${EPOCHREALTIME/./} peak elapsed
  peak=$(/usr/bin/time --format %M "${@:3}" <"$2" 2>&1 >/dev/null) || fail "$1 failed: $peak"
  elapsed=$((${EPOCHREALTIME/./} - start))
  if ((elapsed < ${microseconds[$1]:-elapsed + 1})); then microseconds[$1]=$elapsed; fi
  kilobytes[$1]=$peak
}

# report MILLIONS KIND MODE: prints what was measured, and forgets it.
report() {
  local name time peaks=
  for name in "${!microseconds[@]}"; do
    time=${microseconds[$name]}
    printf 'Command\t%s URLs\t%sM\tdedup\t%s\t%s\t%s\n' "$2" "$1" "$3" "$name" "$((time / $1))e-3"
    peaks+=", $name $((kilobytes[$name] * 1024 / 1000000)) MB"
  done
  echo "# Peak memory of dedup on $1M $2 URLs, $3:${peaks#,}"
  microseconds=()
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
    [ $kind = repeated ] || measure awk "$list" awk '!s[$0]++'
    measure 'sort -u' "$list" sort -u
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
    measure 'wc -l' "$list" wc -l
  done
  report 100 distinct 'fixed at 0.001'
}

prepare
"bench_${1:?usage: bench.sh peers|large}"
