#!/usr/bin/env bash
# shellcheck source=scripts/tools.sh
source "$(dirname "$0")/../scripts/tools.sh"

task_lint() {
  need python_tools
  ruff format --check reference
  ruff check reference
  mypy --strict reference
}

task_test() {
  need rust redis python_tools
  python reference/native.py | cmp - vectors/native.json
  python reference/sizing.py | diff - vectors/sizing.json
  python reference/reader.py vectors/golden.bloom hello world 布隆过滤器 42 43 "" |
    diff - <(printf '%s\n' maybe no maybe maybe no maybe)
  cargo test --locked
}

run_task "$@"
