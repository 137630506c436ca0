#!/usr/bin/env bash
# shellcheck source=scripts/tools.sh
source "$(dirname "$0")/../../scripts/tools.sh"

name=bloomwire-c-$VERSION
prefix=$TARGET/c/$name
programs=$TARGET/c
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
      install -m 644 "$built.a" "$lib/libbloomwire.a"
    else
      install -s "$built.so" "$lib/libbloomwire.so.0"
      ln -sf libbloomwire.so.0 "$lib/libbloomwire.so"
      # Most of it is LLVM's bitcode, which only Rust's own linking uses.
      strip --strip-debug -R .llvmbc -R .llvmcmd "$built.a" -o "$lib/libbloomwire.a"
    fi
  fi
  sed "s/@VERSION@/$VERSION/" bloomwire.pc.in >"$lib/pkgconfig/bloomwire.pc"
  cp include/bloomwire.h "$prefix/include"
  echo "$prefix"
}

task_dist() {
  task_build >/dev/null
  cp README.md "$ROOT"/{examples/c/{example.c,over_hiredis.h},LICENSE-*} "$prefix"
  rm -f "$DIST"/bloomwire-c-*.tar.gz
  tar -C "$TARGET/c" --owner=0 --group=0 -czf "$DIST/$name.tar.gz" \
    "$name"/{README.md,LICENSE-{APACHE,MIT},example.c,over_hiredis.h,include/bloomwire.h,lib}
}

# compile SOURCE FLAG...: prints the path of the program.
compile() {
  local program libraries=(-lbloomwire)
  if grep -qE 'hiredis|operations\.h' "$1"; then
    need hiredis
    libraries+=(-lhiredis)
  fi
  program=$programs/$(basename "$1" .c)
  cc "${c_flags[@]}" -D_POSIX_C_SOURCE=200809L -pthread "$@" -I"$prefix/include" -L"$prefix/lib" \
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
  local function
  while read -r function; do
    grep -qw "$function" "$ROOT"/fuzz/src/c*.rs || fail "fuzz/src/c*.rs never calls $function"
  done < <(grep -oE 'bloomwire_[a-z0-9_]+\(' include/bloomwire.h | tr -d '(')
  need compilers hiredis
  python_env clang clang-format==21.1.2 clang-tidy==21.1.1
  local sources=({tests,bench,../php/bench}/*.c "$ROOT"/examples/c/*.c "$ROOT"/tests/languages/*.c)
  clang-format --dry-run --Werror "${sources[@]}" tests/*.h "$ROOT"/examples/c/*.h
  printf '%s\0' "${sources[@]}" |
    xargs -0 -P "$(getconf _NPROCESSORS_ONLN)" -I{} clang-tidy --quiet {} -- -std=c99 -D_POSIX_C_SOURCE=200809L -Iinclude
}

# Follows docs/c.md in an empty folder, and goes on with the archive that it has unpacked there.
task_test() {
  need rust compilers hiredis valgrind
  cargo test --locked --profile dev # Optimising for its one test would take longer than the rest.
  local sample
  folder=$(mktemp -d)
  trap 'rm -rf "$folder"' EXIT
  cd "$folder"
  python3 "$ROOT/scripts/samples.py" sh samples docs/c.md >/dev/null
  for sample in samples/*.sh; do bash -e "$sample" >/dev/null; done
  test_archive
  with_redis "$ROOT/bindings/c/tasks.sh" test_installed "$folder"
}

test_archive() (
  cd "$name"
  export PKG_CONFIG_PATH=$PWD/lib/pkgconfig
  pkg-config --exact-version "$VERSION" bloomwire
  read -ra shared < <(pkg-config --cflags --libs bloomwire)
  c++ -std=c++11 "${c_flags[@]:1}" -x c++ example.c -include over_hiredis.h "${shared[@]}" -Wl,-rpath,"$PWD/lib" -o as-cpp
  if ldd static | grep bloomwire; then fail "the static program needs the shared library"; fi
  for program in shared static as-cpp; do
    "./$program" | diff - <(printf '%s\n' 'https://example.com/a: maybe' 'https://example.com/c: no' '42: maybe')
  done
)

# test_installed FOLDER: the tests and the docs' samples, against the archive in FOLDER and one Redis.
task_test_installed() {
  local tests=$PWD/tests vectors=$ROOT/tests/vectors test sample
  local valgrind=(valgrind --quiet --fair-sched=yes --error-exitcode=1 --leak-check=full --{show,errors-for}-leak-kinds=definite)
  cd "$1"
  prefix=$1/$name programs=$1
  for test in test golden limits faults redis foreign guard layered; do compile "$tests/$test.c" >/dev/null; done
  # Valgrind hides AVX-512, and runs one thread at a time.
  ./test "$vectors/golden.bloom" "$VERSION"
  "${valgrind[@]}" ./test "$vectors/golden.bloom" "$VERSION"
  ./golden "$vectors/golden"
  ./limits
  ./faults
  for test in redis foreign guard layered; do
    "${valgrind[@]}" "./$test"
    redis-cli -p "$REDIS_PORT" flushall >/dev/null
  done

  python3 "$ROOT/scripts/samples.py" c samples >/dev/null
  for sample in samples/*.c; do
    rm -f seen.bloom
    compile "$tests/sample.c" -DSAMPLE="\"$PWD/$sample\"" >/dev/null
    ./sample >printed || fail "$sample failed"
    if [[ $sample = samples/README-* ]]; then
      diff printed <(echo true)
      sha256sum --quiet --check <<<"$(cat "$vectors/readme.sha256")  seen.bloom"
    fi
  done
}

task_soak() { task_run tests/soak.c; }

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
