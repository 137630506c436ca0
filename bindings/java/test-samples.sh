#!/usr/bin/env bash
# usage: test-samples.sh JAVA_HOME CLASS_PATH
# Runs the docs' Java samples and the Redis example from an empty folder. Needs with_redis.
# shellcheck source=scripts/tools.sh
source "$(dirname "$0")/../../scripts/tools.sh"

url=redis://127.0.0.1:$REDIS_PORT
java=("$1/bin/java" -XX:TieredStopAtLevel=1 -XX:+UseSerialGC -Dredis="$url" -cp "$2:.")
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
cd "$folder"
python3 "$ROOT/scripts/samples.py" java samples >/dev/null
# The starter's tests run these, which need a Spring application.
rm samples/docs-spring-[0-9]*

for sample in samples/*; do
  class=$(basename "$sample" .java | tr - _)
  {
    echo 'import io.bloomwire.*; import java.nio.file.*; import java.time.*; import java.util.*;'
    echo 'import redis.clients.jedis.RedisClient;'
    sed -n '/^import /p' "$sample"
    echo "class $class extends SampleNames { public static void main(String[] args) throws Exception {"
    sed "/^import /d; s|redis://localhost:6379|$url|" "$sample"
    echo '} }'
  } >"$class.java"
done
if grep -E 'localhost|\b6379\b' ./*.java; then fail "a sample names a server that is not the tests' own"; fi
"$1/bin/javac" -encoding UTF-8 -cp "$2" -d . ./*.java "$ROOT/examples/java/RedisExample.java" \
  "$ROOT/bindings/java/samples/src/SampleNames.java"

# run CLASS [ARGUMENT...]: SLF4J has no logger here, and says so.
run() { "${java[@]}" "$@" 2>log || fail "$1 failed: $(cat log)"; }

redis-cli -u "$url" flushall >/dev/null
readme=(README_*.java)
[ "$(run "${readme[0]%.java}")" = true ] || fail "the README's sample did not print true"
echo "$(cat "$ROOT/tests/vectors/readme.sha256")  seen.bloom" | sha256sum --check --quiet
rm "${readme[0]}"
for source in *.java; do run "${source%.java}"; done
run RedisExample "$url" | diff - <(printf '%s\n' 'new: [true, true, false]' 'a: true, c: false')
