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
  test_installed
}

task_dist() {
  need rust
  cargo package --quiet --locked --allow-dirty --no-verify
  cp "$TARGET/package/bloomwire-$VERSION.crate" "$DIST"
}

task_soak() {
  need rust
  cargo run --quiet --locked --profile test --example soak
}

# In a project outside the checkout: the docs' samples on the packed crate, and the README's again
# on the crate from a git URL.
test_installed() (
  need python
  task_dist
  folder=$(mktemp -d)
  trap 'rm -rf "$folder"' EXIT
  cd "$folder"
  export CARGO_TARGET_DIR=$TARGET/installed/build
  tar -xzf "$DIST/bloomwire-$VERSION.crate"
  cargo init --quiet --vcs none --lib --name samples
  cp "$ROOT/Cargo.lock" .
  mkdir examples
  for sample in $(python3 "$ROOT/scripts/samples.py" rust samples); do
    {
      echo 'fn main() -> Result<(), Box<dyn std::error::Error>> {'
      sed 's|"redis://127.0.0.1/"|format!("redis://127.0.0.1:{}", std::env::var("REDIS_PORT")?)|' "$sample"
      echo 'Ok(()) }'
    } >"examples/$(basename "$sample" .rust).rs"
  done
  cargo add --quiet bloomwire --path "bloomwire-$VERSION" --features redis
  cargo add --quiet redis@1 --no-default-features
  cargo build --quiet --examples
  for example in examples/*.rs; do
    example=$CARGO_TARGET_DIR/debug/${example%.rs}
    # The server's program is built in the checkout's own folder.
    CARGO_TARGET_DIR=$TARGET with_redis "$example" >/dev/null
  done
  cargo remove --quiet bloomwire redis
  cargo add --quiet bloomwire --git "file://$ROOT"
  [ "$(cargo run --quiet --example "$(basename examples/README-*.rs .rs)")" = true ]
  [ "$(sha256sum <seen.bloom)" = "$(cat "$ROOT/tests/vectors/readme.sha256")  -" ]
)

# The NEON kernel answers to the same tests as the others. An emulated program cannot start
# itself, as `processes` do, and `rates` take minutes there: ARM_RATES=1 includes them.
test_on_emulated_arm() {
  debian qemu-user gcc-aarch64-linux-gnu libc6-dev-arm64-cross
  rust_for aarch64-unknown-linux-gnu 1.94.0
  export CARGO_TARGET_AARCH64_UNKNOWN_LINUX_GNU_LINKER=aarch64-linux-gnu-gcc
  # Emulating the default CPU's pointer authentication is slow.
  export CARGO_TARGET_AARCH64_UNKNOWN_LINUX_GNU_RUNNER="qemu-aarch64 -cpu cortex-a72 -L /usr/aarch64-linux-gnu"
  local left_out=(--skip processes::)
  [ -n "${ARM_RATES:-}" ] || left_out+=(--skip rates::)
  cargo test --locked --tests --target aarch64-unknown-linux-gnu --target-dir "$TARGET/arm" -- "${left_out[@]}"
}

run_task "$@"
