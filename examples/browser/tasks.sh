#!/usr/bin/env bash
# shellcheck source=scripts/tools.sh
source "$(dirname "$0")/../../scripts/tools.sh"

# Installs the packed package, as a user would.
need_packages() {
  need node
  "$ROOT/bindings/wasm/tasks.sh" dist
  local tarball=$DIST/bloomwire-$VERSION.tgz
  if is_stale node_modules/bloomwire "$tarball" package-lock.json; then
    npm install --silent --no-save --no-audit --no-fund "$tarball"
    touch node_modules/bloomwire
  fi
  export PATH=$PWD/node_modules/.bin:$PATH
}

need_command() {
  "$ROOT/bindings/cli/tasks.sh" dist
  export PATH=$DIST:$PATH
}

task_serve() {
  need packages command
  exec node server.js "$@"
}

task_lint() {
  need packages
  prettier --check --log-level warn .
  eslint .
  tsc
}

task_test() {
  need packages command chromium python
  SAMPLE=$(python3 "$ROOT/scripts/samples.py" sh "$TARGET/samples-browser" examples/browser/README.md) \
    node --test test/page.test.js
}

run_task "$@"
