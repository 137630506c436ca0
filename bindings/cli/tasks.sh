#!/usr/bin/env bash
# shellcheck source=scripts/tools.sh
source "$(dirname "$0")/../../scripts/tools.sh"

task_test() {
  need rust redis_versions
  program openssl openssl
  cargo test --locked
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
