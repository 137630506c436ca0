#!/usr/bin/env bash
# shellcheck source=scripts/tools.sh
source "$(dirname "$0")/../scripts/tools.sh"

need_reference() { python_env reference mypy==2.5.0 ruff==0.17.8 xxhash==4.1.0; }

task_lint() {
  need reference
  ruff format --check reference
  ruff check reference
  mypy --strict --cache-dir "$TOOLS/mypy-cache" reference
}

task_test() {
  need rust redis reference
  python reference/native.py | cmp - vectors/native.json
  python reference/sizing.py | diff - vectors/sizing.json
  python reference/reader.py vectors/golden.bloom hello world 布隆过滤器 42 43 "" |
    diff - <(printf '%s\n' maybe no maybe maybe no maybe)
  cargo test --locked
}

run_task "$@"
