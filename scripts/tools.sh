# shellcheck shell=bash
# Sourced by every task. `need TOOL...` uses what is on PATH and installs what is missing,
# under .tools/ where it can. A tool that cannot be installed stops the task.

set -euo pipefail

ROOT=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
TOOLS=$ROOT/.tools
DIST=$ROOT/dist
TARGET=${CARGO_TARGET_DIR:-$ROOT/target}
VERSION=$(sed -n 's/^version = "\(.*\)"/\1/p' "$ROOT/Cargo.toml")
export ROOT TOOLS DIST TARGET VERSION
export PATH=$PATH:$TOOLS/bin
mkdir -p "$TOOLS/bin" "$DIST"

fail() {
  echo "error: $*" >&2
  exit 1
}

have() { command -v "$1" >/dev/null; }

# is_stale PRODUCT SOURCE...
is_stale() { [ ! -e "$1" ] || [ -n "$(find "${@:2}" -newer "$1" -print -quit)" ]; }

need() {
  local tool
  for tool in "$@"; do "need_$tool"; done
}

# conda_env NAME SPEC...: makes .tools/NAME from conda-forge, once.
conda_env() {
  local prefix=$TOOLS/$1
  shift
  [ ! -e "$prefix/.complete" ] || return 0
  have micromamba || fail "installing $* needs micromamba"
  echo "Installing $* from conda-forge" >&2
  rm -rf "$prefix"
  micromamba create --quiet --yes --prefix "$prefix" --override-channels -c conda-forge "$@" >&2
  touch "$prefix/.complete"
}

# debian PACKAGE...: installs those that are missing.
debian() {
  have apt-get || fail "install your system's equivalent of these Debian packages: $*"
  local package missing=() as_root=()
  for package in "$@"; do
    [ "$(dpkg-query -Wf '${db:Status-Status}' "$package" 2>/dev/null)" = installed ] || missing+=("$package")
  done
  [ ${#missing[@]} -gt 0 ] || return 0
  echo "Installing ${missing[*]} from Debian" >&2
  [ "$(id -u)" = 0 ] || as_root=(sudo)
  "${as_root[@]}" apt-get -qq update >&2
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=300 \
    install --no-install-recommends "${missing[@]}" >/dev/null
}

# program COMMAND PACKAGE: for a package with the same name in conda-forge and Debian.
program() {
  if have "$1"; then return; fi
  if have micromamba; then
    conda_env "$2" "$2"
    ln -sf "$TOOLS/$2/bin/$1" "$TOOLS/bin/"
  else
    debian "$2"
  fi
}

# rust_for TARGET VERSION: puts a Rust that can build for TARGET first on PATH.
rust_for() {
  need rust
  if [ -d "$(rustc --print target-libdir --target "$1")" ]; then return; fi
  if have micromamba; then
    conda_env "rust-$1" "rust=$2" "rust-std-$1=$2"
    export PATH=$TOOLS/rust-$1/bin:$PATH
  else
    rustup target add "$1"
  fi
}

# python_env NAME REQUIREMENT...: puts the virtual environment .tools/NAME first on PATH.
# It is made again when the requirements change.
python_env() {
  local prefix=$TOOLS/$1
  shift
  if [ ! -e "$prefix/.complete" ] || [ "$(cat "$prefix/.complete")" != "$*" ]; then
    need python
    echo "Installing $* from PyPI" >&2
    python3 -m venv --clear "$prefix"
    "$prefix/bin/pip" install --quiet --disable-pip-version-check "$@" >&2
    echo "$*" >"$prefix/.complete"
  fi
  export VIRTUAL_ENV=$prefix PATH=$prefix/bin:$PATH
}

# Debian ships Python without the part that makes virtual environments.
need_python() { python3 -c 'import ensurepip' 2>/dev/null || debian python3 python3-venv; }

# The linters, and what the reference implementations import.
need_python_tools() {
  python_env reference mypy==2.5.0 ruff==0.17.8 xxhash==4.1.0
  export MYPY_CACHE_DIR=$TOOLS/mypy-cache
}

need_rust() {
  if have cargo; then return; fi
  conda_env rust rust
  export PATH=$TOOLS/rust/bin:$PATH
}

need_rust_wasm() { rust_for wasm32-unknown-unknown 1.96.0; }

# The command must have the same version as the crate. It runs for a moment, so is not optimised.
need_wasm_bindgen() {
  local version
  version=$(sed -n '/^name = "wasm-bindgen"$/{n;s/version = "\(.*\)"/\1/p;}' "$ROOT/Cargo.lock")
  export PATH=$TOOLS/wasm-bindgen/bin:$PATH
  if [ "$(wasm-bindgen --version 2>/dev/null)" = "wasm-bindgen $version" ]; then return; fi
  need rust
  echo "Installing wasm-bindgen $version from crates.io" >&2
  env -u RUSTFLAGS cargo install --quiet --locked --debug --root "$TOOLS/wasm-bindgen" \
    --bin wasm-bindgen "wasm-bindgen-cli@$version" >&2
}

# Debian's is too old for what Rust emits.
need_wasm_opt() {
  if have wasm-opt; then return; fi
  conda_env binaryen binaryen
  ln -sf "$TOOLS/binaryen/bin/wasm-opt" "$TOOLS/bin/"
}

need_node() {
  if have node && have npm; then return; fi
  conda_env nodejs nodejs
  export PATH=$TOOLS/nodejs/bin:$PATH
}

# Sets CHROMIUM to the browser's path, unless it is set.
need_chromium() {
  if [ -n "${CHROMIUM:-}" ]; then return; fi
  have chromium || debian chromium
  CHROMIUM=$(command -v chromium)
  export CHROMIUM
}

# jdk MAJOR: prints the home of such a JDK, from the usual places or else from conda-forge.
jdk() {
  local home
  for home in "${JAVA_HOME:-}" /usr/lib/jvm/* /Library/Java/JavaVirtualMachines/*/Contents/Home; do
    if [ -x "$home/bin/javac" ] && grep -qs "^JAVA_VERSION=\"$1[.\"]" "$home/release"; then
      echo "$home"
      return
    fi
  done
  conda_env "openjdk-$1" "openjdk=$1" || return
  echo "$TOOLS/openjdk-$1/lib/jvm"
}

need_java() {
  JAVA_HOME=$(jdk 17)
  export JAVA_HOME PATH=$JAVA_HOME/bin:$PATH
}

maven() {
  need java
  program mvn maven
  # Maven runs for seconds, so the optimising compiler would only take a core from it.
  MAVEN_OPTS="-Djansi.noreset=true -XX:TieredStopAtLevel=1 -XX:+UseSerialGC ${MAVEN_OPTS:-}" \
    mvn --batch-mode --quiet -Dstyle.color=never "$@" >&2
}

need_redis() { program redis-server redis-server; }

# Sets REDIS_SERVERS to the oldest Redis that we support, the newest, and Valkey, separated as in
# PATH. Tests that need only one take the newest, which goes first on PATH with its redis-cli.
need_redis_versions() {
  conda_env redis-6 redis-server=6.2
  conda_env redis-8 redis-server=8.8
  conda_env valkey valkey-server=9
  export REDIS_SERVERS=$TOOLS/redis-6/bin/redis-server:$TOOLS/redis-8/bin/redis-server:$TOOLS/valkey/bin/valkey-server
  mkdir -p "$TOOLS/redis-newest"
  ln -sf "$TOOLS"/redis-8/bin/redis-{server,cli} "$TOOLS/redis-newest"
  export PATH=$TOOLS/redis-newest:$PATH
}

# with_redis COMMAND...: runs it beside a throwaway Redis and a cluster of three primaries, whose
# ports on 127.0.0.1 it finds in REDIS_PORT and REDIS_CLUSTER_PORT.
with_redis() {
  need rust redis_versions
  cargo run --quiet --locked --manifest-path "$ROOT/tests/Cargo.toml" --bin with-redis -- "$@"
}

# `with_redis` for a benchmark, with client and server on one core. A round trip takes twice as long
# when it must wake the other core, so contenders would otherwise win by luck.
timed_with_redis() (
  taskset --cpu-list --pid 0 "$BASHPID" >/dev/null
  with_redis "$@"
)

need_shellcheck() { program shellcheck shellcheck; }

# The last line of a tasks.sh: runs `task_NAME` from the script's folder, if the part has one.
run_task() {
  cd "$(dirname "$0")"
  local task=task_${1:?usage: tasks.sh lint|test|demo|bench|dist|soak}
  shift
  if declare -F "$task" >/dev/null; then "$task" "$@"; fi
}
