#!/usr/bin/env bash
# shellcheck source=scripts/tools.sh
source "$(dirname "$0")/../scripts/tools.sh"

# Covers the Rust and the shell scripts of every part.
task_lint() {
  need rust shellcheck
  cd "$ROOT"
  cargo fmt --all --check
  cargo clippy --locked --all-targets -- --deny warnings
  cargo clippy --locked -p bloomwire --no-default-features -- --deny warnings
  RUSTDOCFLAGS="--deny warnings" cargo doc --locked -p bloomwire --no-deps
  git ls-files -z '*.sh' .ci/run | xargs -0 shellcheck --external-sources
}

task_test() {
  need rust
  cargo test --locked
  cargo build --locked --no-default-features
  (
    need rust_wasm
    cargo build --locked --no-default-features --target wasm32-unknown-unknown --target-dir "$TARGET/wasm"
  )
}

run_task "$@"
