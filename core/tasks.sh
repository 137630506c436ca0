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
  cargo clippy --locked -p bloomwire --no-default-features --features remote -- --deny warnings
  RUSTDOCFLAGS="--deny warnings" cargo doc --locked -p bloomwire --all-features --no-deps
  git ls-files -z '*.sh' .ci/run | xargs -0 shellcheck --external-sources
}

task_test() {
  need rust
  cargo test --locked --all-features
  cargo build --locked --no-default-features
  (
    need rust_wasm
    cargo build --locked --no-default-features --target wasm32-unknown-unknown --target-dir "$TARGET/wasm"
  )
  if [ "$(uname -sm)" = "Linux x86_64" ]; then (test_on_emulated_arm); fi
}

# The NEON kernel answers to the same vectors and properties as the others.
test_on_emulated_arm() {
  debian qemu-user gcc-aarch64-linux-gnu libc6-dev-arm64-cross
  rust_for aarch64-unknown-linux-gnu 1.94.0
  export CARGO_TARGET_AARCH64_UNKNOWN_LINUX_GNU_LINKER=aarch64-linux-gnu-gcc
  # Emulating the default CPU's pointer authentication is slow.
  export CARGO_TARGET_AARCH64_UNKNOWN_LINUX_GNU_RUNNER="qemu-aarch64 -cpu cortex-a72 -L /usr/aarch64-linux-gnu"
  cargo test --locked --test kernels --target aarch64-unknown-linux-gnu --target-dir "$TARGET/arm"
}

run_task "$@"
