#!/usr/bin/env bash
# shellcheck source=scripts/tools.sh
source "$(dirname "$0")/../scripts/tools.sh"

run() { cargo run --quiet --release --locked --target-dir "$TARGET/benches" --bin "$@"; }

task_lint() {
  need rust python_tools
  ruff format --check report
  ruff check report
  mypy --strict report
  cargo fmt --check
  cargo clippy --locked --target-dir "$TARGET/benches" -- --deny warnings
}

# Writes the keys that the other languages' benchmarks read, and prints their folder.
task_inputs() {
  need rust
  local folder=$TARGET/bench-inputs
  if [ ! "$folder/ids.probes.txt" -nt src/lib.rs ]; then
    mkdir -p "$folder"
    run inputs -- "$folder"
  fi
  echo "$folder"
}

# bench [GROUP...]: the groups are `redis` and those in src/bin/rust/main.rs.
task_bench() {
  need rust
  run rust -- "$@"
  if [[ $# = 0 || " $* " = *" redis "* ]]; then
    timed_with_redis cargo run --quiet --release --locked --target-dir "$TARGET/benches" --bin on_redis
  fi
}

# bench_c LIBRARY [GROUP...]
task_bench_c() {
  need rust
  BLOOMWIRE_LIBRARY=$1 run c -- "${@:2}"
}

# Runs the benchmark of each part named, each of which prints rows, and makes tables of them.
# With RECORD set, it also writes them and their chart to the docs.
task_report() {
  need python
  local part rows=$TARGET/bench-rows.tsv
  mkdir -p "$TARGET"
  for part in "$@"; do
    echo "Measuring ${part#../}" >&2
    "$part/tasks.sh" bench
  done >"$rows"
  python3 -B -m report ${RECORD:+"$ROOT/docs/performance.md"} <"$rows"
}

run_task "$@"
