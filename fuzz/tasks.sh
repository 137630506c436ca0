#!/usr/bin/env bash
# shellcheck source=scripts/tools.sh
source "$(dirname "$0")/../scripts/tools.sh"

task_lint() {
  need rust
  cargo clippy --locked --features libfuzzer -- --deny warnings
}

task_test() {
  need rust redis_versions
  cargo test --locked
}

# usage: tasks.sh fuzz TARGET [SECONDS]. The targets are in src/lib.rs. It stops at the first
# fault, and leaves the input in findings/, where the tests run it from then on.
task_fuzz() {
  need rust redis_versions
  local host flags=(-Zsanitizer=address -Cpasses=sancov-module -Cllvm-args=-sanitizer-coverage-{level=4,inline-8bit-counters,pc-table,trace-compares})
  host=$(rustc --print host-tuple)
  export FUZZ_TARGET=${1:?name a target} FUZZ_CORPUS=$TARGET/fuzz/corpus/$1
  mkdir -p "$FUZZ_CORPUS"
  # Stable Rust ships the sanitizer, but asks for RUSTC_BOOTSTRAP to turn it on.
  RUSTC_BOOTSTRAP=1 RUSTFLAGS=${flags[*]} ASAN_OPTIONS=allocator_may_return_null=1 \
    cargo run --quiet --locked --profile test --features libfuzzer --target "$host" --target-dir "$TARGET/fuzz" -- \
    "$FUZZ_CORPUS" -max_total_time="${2:-600}" -timeout=20 -artifact_prefix="findings/$1-" -print_final_stats=1
}

run_task "$@"
