#!/usr/bin/env bash
# shellcheck source=scripts/tools.sh
source "$(dirname "$0")/../../scripts/tools.sh"

name=bloomwire-c-$VERSION
prefix=$TARGET/c/$name
example=$ROOT/examples/c/example.c
c_flags=(-std=c99 -Wall -Wextra -Wpedantic -Wconversion -Werror -O2 -g)

need_cbindgen() {
  export PATH=$TOOLS/cbindgen/bin:$PATH
  if [ "$(cbindgen --version 2>/dev/null)" = "cbindgen 0.29.4" ]; then return; fi
  echo "Installing cbindgen from crates.io" >&2
  cargo install --quiet --locked --debug --root "$TOOLS/cbindgen" cbindgen@0.29.4 >&2
}

need_compilers() { { have cc && have c++ && have pkg-config; } || debian gcc g++ pkgconf; }
need_hiredis() { pkg-config --exists hiredis || debian libhiredis-dev; }
need_valgrind() { have valgrind || debian valgrind; }

generate_header() {
  need rust cbindgen
  cbindgen --quiet --config cbindgen.toml src/lib.rs
}

task_header() {
  local header
  header=$(generate_header)
  echo "$header" >include/bloomwire.h
}

# Builds the libraries, and prints the folder that has them under lib/ and the header under include/.
task_build() {
  need rust
  cargo build --quiet --locked --release --package bloomwire-c
  local built=$TARGET/release/libbloomwire_c lib=$prefix/lib
  if [ ! "$lib/libbloomwire.a" -nt "$built.a" ]; then
    mkdir -p "$lib/pkgconfig" "$prefix/include"
    if [ "$(uname)" = Darwin ]; then
      install "$built.dylib" "$lib/libbloomwire.dylib"
    else
      install -s "$built.so" "$lib/libbloomwire.so.0"
      ln -sf libbloomwire.so.0 "$lib/libbloomwire.so"
    fi
    install -m 644 "$built.a" "$lib/libbloomwire.a"
  fi
  sed "s/@VERSION@/$VERSION/" bloomwire.pc.in >"$lib/pkgconfig/bloomwire.pc"
  cp include/bloomwire.h "$prefix/include"
  cp "$example" "$ROOT"/{examples/c/over_hiredis.h,LICENSE-*} "$prefix"
  echo "$prefix"
}

task_dist() {
  task_build >/dev/null
  tar -C "$TARGET/c" --owner=0 --group=0 -czf "$DIST/$name.tar.gz" "$name"
}

# compile SOURCE: prints the path of the program.
compile() {
  local program libraries=(-lbloomwire)
  if grep -qE 'hiredis|operations\.h' "$1"; then
    need hiredis
    libraries+=(-lhiredis)
  fi
  program=$TARGET/c/$(basename "$1" .c)
  cc "${c_flags[@]}" -D_POSIX_C_SOURCE=200809L -pthread "$1" -I"$prefix/include" -L"$prefix/lib" \
    -Wl,-rpath,"$prefix/lib" "${libraries[@]}" -o "$program" || return
  echo "$program"
}

# run SOURCE ARGS...: compiles a C program against the shared library, and runs it.
task_run() {
  need compilers
  task_build >/dev/null
  local program
  program=$(compile "$1")
  "${wrapper[@]}" "$program" "${@:2}"
}
wrapper=(env)

task_lint() {
  generate_header | diff include/bloomwire.h - || fail "the header is stale: run bindings/c/tasks.sh header"
  need compilers hiredis
  python_env clang clang-format==21.1.2 clang-tidy==21.1.1
  local sources=({tests,bench,../php/bench}/*.c "$ROOT"/examples/c/*.c "$ROOT"/tests/languages/*.c)
  clang-format --dry-run --Werror "${sources[@]}" tests/*.h "$ROOT"/examples/c/*.h
  clang-tidy --quiet "${sources[@]}" -- -std=c99 -D_POSIX_C_SOURCE=200809L -Iinclude
}

# The archive in an empty folder, used as docs/c.md says: as C and C++, shared and static.
test_archive() (
  folder=$(mktemp -d)
  trap 'rm -rf "$folder"' EXIT
  cd "$folder"
  tar -xzf "$DIST/$name.tar.gz" --strip-components 1
  export PKG_CONFIG_PATH=$PWD/lib/pkgconfig
  read -ra shared < <(pkg-config --cflags --libs bloomwire)
  cc "${c_flags[@]}" example.c "${shared[@]}" -Wl,-rpath,"$PWD/lib" -o as-c
  c++ -std=c++11 "${c_flags[@]:1}" -x c++ example.c "${shared[@]}" -Wl,-rpath,"$PWD/lib" -o as-cpp
  cc "${c_flags[@]}" example.c -Iinclude lib/libbloomwire.a -lpthread -ldl -lm -o as-static
  for program in as-c as-cpp as-static; do
    [ $program != as-static ] || rm -r lib
    "./$program" | diff - <(printf '%s\n' 'https://example.com/a: maybe' 'https://example.com/c: no' '42: maybe')
  done
)

task_test() {
  need rust compilers valgrind
  cargo test --locked
  task_dist
  test_archive
  task_run tests/test.c "$ROOT/tests/vectors/golden.bloom"
  wrapper=(valgrind --quiet --fair-sched=yes --error-exitcode=1 --leak-check=full --{show,errors-for}-leak-kinds=definite)
  task_run tests/test.c "$ROOT/tests/vectors/golden.bloom"
  wrapper=(with_redis "${wrapper[@]}")
  task_run tests/redis.c
  task_run tests/foreign.c
  task_run tests/guard.c
  task_run tests/layered.c
}

# bench [GROUP...]: the groups are those of the Rust benchmark.
task_bench() {
  task_build >/dev/null
  local libraries=("$prefix"/lib/libbloomwire.[sd]*)
  "$ROOT/benches/tasks.sh" bench_c "${libraries[0]}" "$@"
  if [[ $# = 0 || " $* " = *" redis "* ]]; then
    wrapper=(timed_with_redis)
    task_run bench/redis.c "$("$ROOT/benches/tasks.sh" inputs)"
  fi
}

task_demo() { task_run "$ROOT/examples/c/demo.c" "$@"; }

run_task "$@"
