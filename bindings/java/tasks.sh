#!/usr/bin/env bash
# shellcheck source=scripts/tools.sh
source "$(dirname "$0")/../../scripts/tools.sh"

here=$ROOT/bindings/java
examples=$ROOT/examples/java
jar=$here/bloomwire/target/bloomwire-$VERSION.jar
starter_jar=$here/starter/target/bloomwire-spring-boot-starter-$VERSION.jar
jedis_path=$here/bloomwire/target/jedis.classpath
programs=("$examples"/*.java "$ROOT/tests/languages/Languages.java")
formatter_version=1.28.0
oldest_jedis=5.2.0
newest_boot=4.2.0

# Builds the jar unless it is fresh. The lock lets tests that run side by side share one build.
need_jar() {
  need java
  mkdir -p "$here/target"
  (
    if have flock; then flock 9; fi
    cd "$here"
    sources=("$ROOT"/{Cargo.*,core/Cargo.toml,core/src} ../c/{Cargo.toml,src} native pom.xml bloomwire/{pom.xml,src/main})
    if [ -e "$jar" ] && [ -e "$jedis_path" ] && ! is_stale target/built "${sources[@]}"; then exit; fi
    for pom in pom.xml ./*/pom.xml; do
      [[ $(grep -m1 '<version>' "$pom") == *">$VERSION<"* ]] || fail "bindings/java/$pom must have Cargo.toml's version, $VERSION"
    done
    need rust
    echo "Building the jar"
    rm -rf target/{built,native}
    touch target/started
    cargo build --quiet --locked --release --package bloomwire-jni
    folder=target/native/$(uname -s | tr '[:upper:]' '[:lower:]')-$(uname -m | sed s/arm64/aarch64/)
    mkdir -p "$folder"
    if [ "$(uname)" = Darwin ]; then
      install "$TARGET/release/libbloomwire_jni.dylib" "$folder"
    else
      install -s "$TARGET/release/libbloomwire_jni.so" "$folder"
    fi
    maven --projects bloomwire package dependency:build-classpath -Dmaven.test.skip -Dmdep.outputFile="$jedis_path" \
      -DincludeArtifactIds=jedis,commons-pool2,gson,error_prone_annotations,json,redis-authx-core,slf4j-api
    mv target/started target/built
  ) 9>"$here/target/lock" >&2
}

in_starter() { maven --activate-profiles starter --projects starter "$@"; }

need_starter() {
  need jar
  (
    if have flock; then flock 9; fi
    is_stale "$starter_jar" "$here"/{pom.xml,starter/pom.xml,starter/src/main} || exit 0
    in_starter package -Dmaven.test.skip -Dmaven.jar.forceCreation
  ) 9>"$here/target/starter.lock"
}

format() {
  need java
  local formatter=$TOOLS/google-java-format-$formatter_version-all-deps.jar
  [ -e "$formatter" ] || maven --non-recursive dependency:copy -DoutputDirectory="$TOOLS" \
    -Dartifact=com.google.googlejavaformat:google-java-format:$formatter_version:jar:all-deps
  find ./*/src "${programs[@]}" -name '*.java' -exec java -XX:TieredStopAtLevel=1 -jar "$formatter" "$@" {} +
}

task_format() { format --replace; }

task_lint() {
  need rust jar
  cargo fmt --check --package bloomwire-jni
  cargo clippy --quiet --locked --package bloomwire-jni -- --deny warnings
  format --dry-run --set-exit-if-changed
  maven --non-recursive checkstyle:check
  maven --activate-profiles bench,interop,starter test-compile
  need javadoc
  javac --release 11 -encoding UTF-8 -Xlint:all -Xdoclint:all,-missing -Werror -cp "$jar:$(cat "$jedis_path")" \
    -d target/programs "${programs[@]}"
}

need_javadoc() {
  need starter
  local sources=(pom.xml {bloomwire,starter}/{pom.xml,src/main})
  is_stale "${starter_jar%.jar}-javadoc.jar" "${sources[@]}" || is_stale "${jar%.jar}-javadoc.jar" "${sources[@]}" || return 0
  maven --activate-profiles starter --projects bloomwire,starter javadoc:jar
  touch "${jar%.jar}-javadoc.jar" "${starter_jar%.jar}-javadoc.jar"
}

# add_libraries JAR FOLDER: refuses a name that NativeLibrary.java would never look for.
add_libraries() {
  local library name staged=target/libraries/io/bloomwire/native
  rm -rf target/libraries
  for library in "$2"/*/*bloomwire_jni.{so,dylib,dll}; do
    [ -e "$library" ] || continue
    name=${library#"$2"/}
    [[ $name =~ ^(linux-(x86_64|aarch64)/lib.*so|darwin-(x86_64|aarch64)/lib.*dylib|windows-(x86_64|aarch64)/bloom.*dll)$ ]] ||
      fail "the jar would never load $name: see task_dist in bindings/java/tasks.sh for the names"
    mkdir -p "$staged/${name%/*}"
    cp "$library" "$staged/$name"
  done
  [ -d "$staged" ] || fail "$2 has no OS-ARCH/ folder with a bloomwire_jni library"
  jar --update --no-compress --file "$1" -C target/libraries io/bloomwire/native
}

# Writes the jar, sources, Javadoc and POM of the library and of the starter, and their parent POM.
#
# The jar carries this machine's native library. If NATIVE_LIBRARIES names a folder (by an absolute
# path, or from the checkout's root), the one jar also gets every library under
# $NATIVE_LIBRARIES/OS-ARCH/, in preference to that one. ARCH is x86_64 or aarch64, and each file is
# what `cargo build --release --package bloomwire-jni` makes:
#   linux-ARCH/libbloomwire_jni.so   darwin-ARCH/libbloomwire_jni.dylib   windows-ARCH/bloomwire_jni.dll
task_dist() {
  need javadoc
  local built module name
  # Finished under target/, since other parts' tests may be using the jar in dist/.
  rm -rf target/dist
  mkdir target/dist
  cp pom.xml "target/dist/bloomwire-parent-$VERSION.pom"
  for built in "$jar" "$starter_jar"; do
    module=${built%/target/*} name=target/dist/$(basename "$built" .jar)
    cp "$built" "${built%.jar}-javadoc.jar" target/dist
    cp "$module/pom.xml" "$name.pom"
    jar --create --file "$name-sources.jar" -C "$module/src/main/java" . -C "$ROOT" LICENSE-APACHE -C "$ROOT" LICENSE-MIT
  done
  if [ -n "${NATIVE_LIBRARIES:-}" ]; then
    local libraries
    libraries=$(cd "$ROOT" && cd "$NATIVE_LIBRARIES" && pwd)
    add_libraries "target/dist/${jar##*/}" "$libraries"
  fi
  mv target/dist/* "$DIST"
}

# Puts what task_dist writes in the user's local Maven repository.
task_install() {
  task_dist
  local name=$DIST/bloomwire-parent-$VERSION
  maven --non-recursive install:install-file -DpomFile="$name.pom" -Dfile="$name.pom"
  for name in "$DIST"/bloomwire{,-spring-boot-starter}-"$VERSION"; do
    maven --non-recursive install:install-file -DpomFile="$name.pom" -Dfile="$name.jar" \
      -Dsources="$name-sources.jar" -Djavadoc="$name-javadoc.jar"
  done
}

# Puts both jars in a Maven repository under target/, and prints its path.
task_install_local() {
  need starter
  local repository=$here/target/repository module name folder
  for module in .:bloomwire-parent bloomwire:bloomwire starter:bloomwire-spring-boot-starter; do
    name=${module#*:} module=${module%:*}
    folder=$repository/io/bloomwire/$name/$VERSION
    mkdir -p "$folder"
    cp -p "$module/pom.xml" "$folder/$name-$VERSION.pom"
    [ "$module" = . ] || cp -p "$module/target/$name-$VERSION.jar" "$folder"
  done
  echo "$repository"
}

# junit [OPTION...]: the tests tagged "redis" need the servers of with_redis.
task_junit() {
  need jar
  local old=$TOOLS/jedis-$oldest_jedis.jar
  [ -e "$old" ] || maven --non-recursive dependency:copy -DoutputDirectory="$TOOLS" -Dartifact=redis.clients:jedis:$oldest_jedis
  maven test -DoldestJedis="$old" "$@"
}

# interop [OPTION...]: runs beside the real Redisson, Guava and RedisTemplate. Needs with_redis.
task_interop() {
  need jar
  maven --activate-profiles interop --projects interop test "$@"
  maven --activate-profiles interop,old-redisson --projects interop surefire:test "$@"
}

# starter [OPTION...]: runs the same classes on the oldest and the newest Spring Boot. Needs with_redis.
task_starter() {
  need jar
  in_starter test "$@"
  in_starter surefire:test -Dboot.version=$newest_boot "$@"
  starter/test-manual.sh $newest_boot
}

# Runs the commands of docs/java.md from an empty folder, and keeps them out of the user's ~/.m2.
run_shell_samples() (
  folder=$(mktemp -d)
  trap 'rm -rf "$folder"' EXIT
  cd "$folder"
  samples=$(python3 "$ROOT/scripts/samples.py" sh . docs/java.md)
  for sample in $samples; do
    MAVEN_OPTS="-DlocalRepositoryPath=$folder/m2 ${MAVEN_OPTS:-}" bash -eu "$sample" >/dev/null
  done
  for file in "$DIST"/bloomwire*-"$VERSION"*.{jar,pom}; do cmp "$file" m2/io/bloomwire/*/"$VERSION/${file##*/}"; done
)

# samples: runs the docs' Java with the jar in dist/, on the oldest JDK. Needs with_redis.
task_samples() {
  local oldest
  oldest=$(jdk 11)
  ./test-samples.sh "$oldest" "$DIST/${jar##*/}:$(cat "$jedis_path")"
}

# The suites that can share one set of servers.
task_on_servers() {
  # The JVM prints most of what this finds as warnings, and carries on.
  rm -f target/jni.log
  task_junit -DargLine="-Xcheck:jni -XX:+UnlockDiagnosticVMOptions -XX:+LogVMOutput -XX:LogFile=$here/target/jni.log"
  [ -s target/jni.log ] || fail "-Xcheck:jni left no log"
  if grep WARNING target/jni.log; then fail "-Xcheck:jni found misuse"; fi
  task_samples
}

task_test() {
  need java
  local oldest newest home
  oldest=$(jdk 11) newest=$(jdk 25)
  # These also fill dist/.
  run_shell_samples
  for home in "$oldest" "$newest"; do ./test-jar.sh "$home" "$DIST/${jar##*/}" "$examples/Example.java"; done
  with_redis "$here/tasks.sh" on_servers
  maven --projects bloomwire surefire:test -DexcludedGroups=redis,large -Djvm="$newest/bin/java" \
    -DargLine=--enable-native-access=ALL-UNNAMED
  with_redis "$here/tasks.sh" interop
  with_redis "$here/tasks.sh" starter
  echo "The Java tests pass on JDK 17 and 25, and the jar and the samples on 11"
}

# The heap is small and all resident from the start, so that only native memory can grow.
task_soak() {
  need jar
  java -Xms32m -Xmx32m -XX:+AlwaysPreTouch -XX:+UseSerialGC -cp "$jar" bloomwire/src/test/java/io/bloomwire/Soak.java
}

# bench [GROUP...]: a group is the name of an input, or whole, start-up or redis.
task_bench() {
  need jar
  local inputs group race heap servers
  inputs=$("$ROOT/benches/tasks.sh" inputs)
  maven --activate-profiles bench package dependency:build-classpath -Dmaven.test.skip -Dmdep.outputFile=target/classpath
  # The floor of start-up.
  cc -shared -x c /dev/null -o bench/target/empty.so
  jar --create --no-compress --file bench/target/empty.jar -C bench/target empty.so
  [ $# -gt 0 ] || set -- urls text ids uuids short-ids long-urls 4kb whole start-up redis
  for group in "$@"; do
    heap=2g servers=()
    case $group in
      whole) race=WholeRace heap=3g ;;
      start-up) race=StartRace ;;
      redis) race=RedisRace servers=(with_redis) ;;
      *) race=KeyRace ;;
    esac
    # Huge pages give the peers' bitmaps, which are on the heap, what ours has. Without the scavenge,
    # a collection leaves the keys in the order in which they were read. DataSketches needs the export.
    "${servers[@]}" java -Xms$heap -Xmx$heap -Xmn1g -XX:+UseParallelGC -XX:-ScavengeBeforeFullGC \
      -XX:+UseTransparentHugePages -XX:+AlwaysPreTouch --add-exports=java.base/sun.nio.ch=ALL-UNNAMED \
      -Dinputs="$inputs" -Djava.io.tmpdir="$here/bench/target" \
      -cp "$here/bench/target/classes:$here/bench/target/empty.jar:$(cat bench/target/classpath)" "io.bloomwire.bench.$race" "$group"
  done
}

# run SOURCE ARGS...: runs a source file against the jar and Jedis. Paths must be absolute.
task_run() {
  need jar
  java -Dfile.encoding=UTF-8 -cp "$jar:$(cat "$jedis_path")" "$@"
}

task_demo() { task_run "$examples/Demo.java" "$@"; }

run_task "$@"
