#!/usr/bin/env bash
# shellcheck source=scripts/tools.sh
source "$(dirname "$0")/../../scripts/tools.sh"

task_test() {
  need rust redis_versions
  program openssl openssl
  cargo test --locked
}

task_dist() {
  need rust
  cargo build --locked --release
  install "$TARGET/release/bloomwire" "$DIST/bloomwire"
}

run_task "$@"
