#!/usr/bin/env bash
# shellcheck source=scripts/tools.sh
source "$(dirname "$0")/../../scripts/tools.sh"

# Maven never fetches a release twice, so the checkout's jars go straight into a repository of our
# own. That also leaves the user's alone.
repository=$TOOLS/maven-storefront

in_shop() { maven -Dmaven.repo.local="$repository" "$@"; }

# Compiles the shop against the packed packages, and writes the arguments for `java` that start it.
need_shop() {
  need node java
  "$ROOT/bindings/wasm/tasks.sh" dist
  local tarball=$DIST/bloomwire-$VERSION.tgz jars
  jars=$("$ROOT/bindings/java/tasks.sh" install_local)
  if is_stale node_modules/bloomwire "$tarball" package-lock.json; then
    npm install --silent --no-save --no-audit --no-fund "$tarball"
    touch node_modules/bloomwire
  fi
  is_stale target/java.args "$jars" node_modules/bloomwire src pom.xml tasks.sh || return 0
  echo "Building the shop" >&2
  rm -rf target
  mkdir -p "$repository"
  cp -R "$jars/io" "$repository"
  in_shop compile dependency:build-classpath -Dmdep.outputFile=target/classpath
  # A short run starts sooner without the optimising compiler.
  echo "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC -cp \"target/classes:$(cat target/classpath)\"" \
    io.bloomwire.storefront.Storefront >target/java.args
}

# run [--server.port=PORT]
task_run() {
  need shop
  with_redis java @target/java.args "$@"
}

task_format() {
  need shop
  in_shop fmt:format
  npx prettier --write --log-level warn --ignore-path "$ROOT/.gitignore" .
}

task_lint() {
  need shop
  in_shop fmt:check checkstyle:check
  npx prettier --check --log-level warn --ignore-path "$ROOT/.gitignore" .
  npx eslint .
  npx tsc
}

task_test() {
  need shop chromium python redis_versions
  SAMPLE=$(python3 "$ROOT/scripts/samples.py" sh "$PWD/target/samples" examples/storefront/README.md) \
    node --test --test-reporter=spec "$@" test/shop.test.js
}

run_task "$@"
