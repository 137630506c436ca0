#!/usr/bin/env bash
# shellcheck source=scripts/tools.sh
source "$(dirname "$0")/../scripts/tools.sh"

run() { cargo run --quiet --release --locked --target-dir "$TARGET/benches" --bin "$@"; }

task_lint() {
  need rust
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

task_bench() {
  need rust
  run rust -- "$@"
}

run_task "$@"
