#!/usr/bin/env bash
# usage: test-jar.sh JAVA_HOME JAR EXAMPLE
# Uses the jar from an empty folder, in each way that docs/java.md gives.
set -euo pipefail

java=$1/bin/java
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
cd "$folder"
cp "$2" bloomwire.jar
mkdir tmp
"$1/bin/javac" -cp bloomwire.jar -d . "$3"
"$1/bin/jar" --extract --file bloomwire.jar io/bloomwire/native
library=$(echo io/bloomwire/native/"$(uname -s | tr '[:upper:]' '[:lower:]')-$(uname -m | sed s/arm64/aarch64/)"/*)
# JDK 11 has no --enable-native-access, and needs none.
options=(-XX:+IgnoreUnrecognizedVMOptions -Djava.io.tmpdir=tmp)
example=("${options[@]}" --enable-native-access=ALL-UNNAMED -cp bloomwire.jar:. Example)

# Any warning would show in the output too.
works() {
  "$@" 2>&1 | diff - <(printf '%s\n' 'new: [true, true, false]' 'https://example.com/a: true' 'https://example.com/c: false' '42: true')
}

# fails MESSAGE COMMAND...
fails() {
  if "${@:2}" >log 2>&1 || ! grep -q "$1" log; then
    echo "error: expected a failure with \"$1\"" | cat - log >&2
    exit 1
  fi
}

# Runs a command in a mount namespace of its own, where tmp is noexec.
noexec() {
  unshare --map-root-user --mount sh -c 'mount -t tmpfs -o noexec tmpfs tmp && exec "$@"' sh "$@"
}

works "$java" "${example[@]}"
works "$java" "${options[@]}" --module-path bloomwire.jar --add-modules io.bloomwire \
  --enable-native-access=io.bloomwire -cp . Example
fails 'no native library for .*-sparc' "$java" -Dos.arch=sparc "${example[@]}"
fails 'bloomwire.library.path must name' "$java" -Dbloomwire.library.path=missing "${example[@]}"
works "$java" -Dos.arch=sparc -Dbloomwire.library.path="$library" "${example[@]}"
if [ "$(uname)" = Linux ]; then
  fails 'noexec.*bloomwire.library.path' noexec "$java" "${example[@]}"
  works noexec "$java" -Dbloomwire.library.path="$library" "${example[@]}"
fi
# This fails if anything was left behind.
rmdir tmp
