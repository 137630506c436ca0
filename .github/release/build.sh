#!/usr/bin/env bash
# usage: SYSTEM=linux-x86_64 build.sh tag|native|wheel|packages
# Puts a release's files in target/assets. Windows has its own steps, as no tasks.sh runs there.
# shellcheck source=scripts/tools.sh
source "$(dirname "$0")/../../scripts/tools.sh"

assets=$TARGET/assets
stage=$TARGET/release-stage
newest_glibc=GLIBC_2.34
mkdir -p "$assets"
rm -rf "$stage"
mkdir "$stage"

dist() { "$ROOT/bindings/$1/tasks.sh" dist; }
is_windows() { [[ ${SYSTEM:?} = windows-* ]]; }

# pack FOLDER: an archive of that folder of the stage, named for this system.
pack() { tar -C "$stage" -czf "$assets/$1-$SYSTEM.tar.gz" "$1"; }

task_tag() {
  [ "$GITHUB_REF_TYPE" != tag ] || [ "$GITHUB_REF_NAME" = "v$VERSION" ] || fail "the tag must be v$VERSION"
  echo "tag=v$VERSION"
}

task_native() {
  local command=$stage/bloomwire-cli-$VERSION c=$stage/bloomwire-c-$VERSION jni=$TARGET/jni/$SYSTEM
  local built=$TARGET/release
  mkdir -p "$command" "$jni"
  cp "$ROOT"/{LICENSE-*,docs/command.md} "$command"
  cargo build --locked --release --package bloomwire-jni
  if is_windows; then
    cargo build --locked --release --package bloomwire-cli
    cargo build --locked --release --package bloomwire-c
    mkdir -p "$c/lib"
    cp "$built/bloomwire.exe" "$command"
    cp "$built"/bloomwire_c.{dll,dll.lib,lib} "$c/lib"
    cp -R "$ROOT"/{LICENSE-*,bindings/c/include,examples/c/example.c} "$c"
    cp "$built/bloomwire_jni.dll" "$jni"
    pack "${c##*/}"
  else
    dist cli
    dist c
    cp "$DIST/bloomwire" "$command"
    cp "$DIST/${c##*/}.tar.gz" "$assets/${c##*/}-$SYSTEM.tar.gz"
    if [[ $SYSTEM = darwin-* ]]; then
      cp "$built/libbloomwire_jni.dylib" "$jni"
    else
      install -s "$built/libbloomwire_jni.so" "$jni"
      require_old_glibc "$command/bloomwire" "$built/libbloomwire_c.so" "$jni"/*
    fi
  fi
  pack "${command##*/}"
}

# A newer runner must not quietly raise what users need.
require_old_glibc() {
  local needed
  needed=$(objdump -T "$@" | grep -o 'GLIBC_[0-9.]*' | sort -V - <(echo $newest_glibc) | tail -n 1)
  [ "$needed" = $newest_glibc ] || fail "$needed is needed, and docs/platforms.md promises $newest_glibc"
}

task_wheel() {
  if is_windows; then
    python3 -m pip wheel --no-deps --wheel-dir "$assets" "$ROOT/bindings/python"
  else
    dist python
    cp "$DIST/bloomwire-$VERSION"-*.whl "$assets"
  fi
}

# Needs every system's `native`: its assets in target/native-assets, and its target/jni.
task_packages() {
  dist wasm
  dist python
  NATIVE_LIBRARIES=$TARGET/jni dist java
  "$ROOT/core/tasks.sh" dist
  cp "$DIST/bloomwire-$VERSION".{crate,tgz,tar.gz} "$DIST"/*"$VERSION"*.{jar,pom} "$assets"
  task_php
}

# PHP's zips differ only in the C library, so each system's is put in a copy of this one's.
task_php() {
  local archive system zip library name
  have zip || debian zip
  dist php
  for archive in "$TARGET/native-assets/bloomwire-c-$VERSION"-*.tar.gz; do
    system=$(basename "${archive##*"-$VERSION-"}" .tar.gz)
    zip=$assets/bloomwire-php-$VERSION-$system.zip
    case $system in
      linux-*) library=libbloomwire.so name=libbloomwire.so ;;
      darwin-*) library=libbloomwire.dylib name=libbloomwire.dylib ;;
      # This is the name that the package opens, and Windows loads a DLL under any.
      windows-*) library=bloomwire_c.dll name=libbloomwire.so ;;
    esac
    mkdir -p "$stage/$system/lib"
    tar -C "$stage/$system" -xzf "$archive"
    cp "$DIST/bloomwire-php-$VERSION.zip" "$zip"
    zip --quiet --delete "$zip" 'lib/libbloomwire.*'
    (cd "$stage/$system" && cp "bloomwire-c-$VERSION/lib/$library" "lib/$name" && zip --quiet "$zip" "lib/$name")
  done
}

run_task "$@"
