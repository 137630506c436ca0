#!/usr/bin/env bash
# shellcheck source=scripts/tools.sh
source "$(dirname "$0")/../scripts/tools.sh"

task_lint() {
  need python_tools
  ruff format --check reference languages ../scripts
  ruff check reference languages ../scripts
  mypy --strict reference ../scripts
  "$ROOT/bindings/wasm/tasks.sh" lint_script "$PWD/languages/node.cjs"
}

# From a git URL, as the README's readers do before there is a registry to install from.
test_cargo_install() {
  local root=$TARGET/installed
  cargo install --quiet --locked --force --debug --git "file://$ROOT" --root "$root" --target-dir "$root/build" bloomwire-cli
  printf 'a\nb\n' | "$root/bin/bloomwire" build --output "$root/keys.bloom"
  [ "$(printf 'b\nc\n' | "$root/bin/bloomwire" check "$root/keys.bloom")" = b ]
}

task_test() {
  need rust redis_versions python_tools
  python reference/native.py | cmp - vectors/native.json
  python reference/sizing.py | diff - vectors/sizing.json
  python reference/reader.py vectors/golden.bloom hello world 布隆过滤器 42 43 "" |
    diff - <(printf '%s\n' maybe no maybe maybe no maybe)
  cargo test --locked
  test_cargo_install
}

# usage: tasks.sh billion [SERVER]. Needs 3 GB of memory.
task_billion() {
  need rust redis_versions
  cargo run --quiet --locked --profile test --example billion -- "$@"
}

run_task "$@"
