#!/usr/bin/env bash
# shellcheck source=scripts/tools.sh
source "$(dirname "$0")/../../scripts/tools.sh"

# Maven never fetches a release twice, so the checkout's jars go straight into a repository of our
# own. That also leaves the user's alone.
repository=$TOOLS/maven-storefront

need_maven() {
  if ! have javac; then
    conda_env openjdk-17 openjdk=17
    export JAVA_HOME=$TOOLS/openjdk-17/lib/jvm PATH=$TOOLS/openjdk-17/lib/jvm/bin:$PATH
  fi
  program mvn maven
}

maven() {
  MAVEN_OPTS="-Djansi.noreset=true -XX:TieredStopAtLevel=1 ${MAVEN_OPTS:-}" \
    mvn --batch-mode --quiet -Dmaven.repo.local="$repository" "$@" >&2
}

# Compiles the shop against the packed packages, and writes the arguments for `java` that start it.
need_shop() {
  need node maven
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
  maven compile dependency:build-classpath -Dmdep.outputFile=target/classpath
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
  maven fmt:format
  npx prettier --write --log-level warn --ignore-path "$ROOT/.gitignore" .
}

task_lint() {
  need shop
  maven fmt:check checkstyle:check
  npx prettier --check --log-level warn --ignore-path "$ROOT/.gitignore" .
  npx eslint .
  npx tsc
}

task_test() {
  need shop chromium
  with_redis node --test --test-reporter=spec "$@" test/shop.test.js
}

run_task "$@"
