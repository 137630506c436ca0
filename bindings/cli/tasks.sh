#!/usr/bin/env bash
# shellcheck source=scripts/tools.sh
source "$(dirname "$0")/../../scripts/tools.sh"

task_lint() {
  need shellcheck
  program actionlint actionlint
  actionlint "$ROOT"/.github/workflows/*.yml
  (task_check_other_systems)
}

# Type-checks the native code for systems that no test runs on.
task_check_other_systems() {
  local system options=() ring
  conda_env rust-other-systems rust=1.96.0 rust-std-{x86_64-pc-windows-msvc,aarch64-apple-darwin}=1.96.0
  export PATH=$TOOLS/rust-other-systems/bin:$PATH
  # ring's build script would compile C for the system. Giving its outputs makes Cargo skip it.
  ring=ring_core_$(sed -n '/^name = "ring"$/{n;s/version = "\(.*\)"/\1/;y/./_/;p;}' "$ROOT/Cargo.lock")_
  for system in x86_64-pc-windows-msvc aarch64-apple-darwin; do
    options+=(--target "$system" --config "target.$system.$ring.rustc-cfg=[]")
  done
  cargo check --quiet --locked --target-dir "$TARGET/other-systems" "${options[@]}" \
    --package=bloomwire{,-c,-cli,-jni}
}

task_test() {
  need rust redis_versions
  program openssl openssl
  cargo test --locked
  task_dist
  with_redis tests/samples.sh
}

# dedup beside awk, sort and huniq, on 10 million lines. Then build, check, info and merge.
task_bench() {
  ./bench.sh peers
  ./bench.sh filters
}

# dedup on 100 million lines, which take 6 GB of disk.
task_bench_large() { ./bench.sh large; }

task_dist() {
  need rust
  cargo build --locked --release
  install "$TARGET/release/bloomwire" "$DIST/bloomwire"
}

run_task "$@"
