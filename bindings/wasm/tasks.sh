#!/usr/bin/env bash
# shellcheck source=scripts/tools.sh
source "$(dirname "$0")/../../scripts/tools.sh"

caller=$PWD
tarball=$DIST/bloomwire-$VERSION.tgz
# Where `require("bloomwire")` finds the packed package.
installed=$TARGET/npm/node_modules
wasm_target=(--locked --target wasm32-unknown-unknown --target-dir "$TARGET/wasm-npm")

need_packages() {
  need node
  if [ ! node_modules/.package-lock.json -nt package-lock.json ]; then
    npm ci --include=dev --silent --no-audit --no-fund >&2
  fi
  export PATH=$PWD/node_modules/.bin:$PATH
}

need_compiler() {
  need rust_wasm
  # Panic messages would otherwise hold the builder's home folder.
  export RUSTFLAGS="-C target-feature=+simd128 --remap-path-prefix=${CARGO_HOME:-$HOME/.cargo}/registry/src="
}

# compile VARIANT CARGO_FEATURES WASM_OPT_FLAG...
compile() {
  local out=build/$1
  cargo build --quiet --release --features "$2" "${wasm_target[@]}"
  wasm-bindgen --target web --omit-default-module-path --remove-name-section --remove-producers-section \
    --out-dir "$out" --out-name glue "$TARGET/wasm-npm/wasm32-unknown-unknown/release/bloomwire_wasm.wasm"
  wasm-opt "${@:3}" --strip-target-features "$out/glue_bg.wasm" -o "$out/glue_bg.wasm"
}

build_wasm() {
  is_stale build/complete src Cargo.toml tasks.sh "$ROOT"/core/{src,Cargo.toml} "$ROOT"/Cargo.{toml,lock} || return 0
  echo "Compiling the WebAssembly"
  need compiler wasm_bindgen wasm_opt
  CARGO_PROFILE_RELEASE_OPT_LEVEL=s compile small "" -Oz --converge
  # Without `multivalue` here, wasm-bindgen returns results through memory. Node compiles a wrapper
  # for each signature with several results, which would double the time that the module takes.
  RUSTFLAGS+=" -C link-arg=--no-check-features -C link-arg=--features=simd128,bulk-memory,mutable-globals,nontrapping-fptoint,reference-types,sign-ext"
  # The calls for each key are marked to be inlined. The rest, mostly talk with Redis, gains only size by it.
  RUSTFLAGS+=" -C llvm-args=-inline-threshold=75" compile full full -O2
  touch build/complete
}

task_dist() {
  # A subshell, so that the flags for Wasm do not reach the build of the test servers.
  (build_wasm) >&2
  is_stale "$tarball" build/complete js scripts/bundle.js {package,tsconfig}.json README.md || return 0
  need packages
  [ "$(node -p 'require("./package.json").version')" = "$VERSION" ] || fail "package.json is not at version $VERSION"
  tsc >&2
  node scripts/bundle.js
  npm pack --silent --pack-destination "$DIST" >/dev/null
}

task_lint() {
  # This also checks the types.
  task_dist
  need packages compiler
  cargo clippy "${wasm_target[@]}" -- --deny warnings
  cargo clippy "${wasm_target[@]}" --features full -- --deny warnings
  prettier --check --log-level warn .
  prettier --check --log-level warn "$ROOT/package.json"
  eslint .
}

# lint_script FILE: lints a script from elsewhere in the tree as one of our own.
task_lint_script() {
  need packages
  prettier --check --log-level warn --config .prettierrc "$1"
  eslint --stdin --stdin-filename "scripts/${1##*/}" <"$1"
}

task_test() {
  task_dist
  need packages chromium python
  make_project
  local sample
  for sample in $(python3 "$ROOT/scripts/samples.py" sh "$PROJECT/samples" docs/javascript.md); do
    (cd "$PROJECT" && npm_config_offline=true npm_config_audit=false bash -e "$sample" >/dev/null)
  done
  with_redis node --test --test-concurrency=2 --test-reporter=spec test/*.test.js
}

# Sets PROJECT to a user's empty project, outside the checkout.
make_project() {
  PROJECT=$(realpath "$(mktemp -d)")
  export PROJECT
  trap 'rm -rf "$PROJECT"' EXIT
  echo '{}' >"$PROJECT/package.json"
}

# Installs the last commit from its git URL. npm builds it in a fresh clone, which is too slow for CI.
task_test_git() {
  # The clone finds these on PATH, and so need not install them.
  need node rust_wasm wasm_bindgen wasm_opt
  make_project
  cp test/installed.mjs "$PROJECT"
  cd "$PROJECT"
  env -u CARGO_TARGET_DIR npm install --no-audit --no-fund "git+file://$ROOT"
  node installed.mjs
}

task_soak() {
  task_dist
  node scripts/soak.js
}

# bench [GROUP...]: runs the groups named, or all.
task_bench() {
  task_dist
  need packages chromium
  local inputs group scratch=$TARGET/bench-js
  inputs=$("$ROOT/benches/tasks.sh" inputs)
  mkdir -p "$scratch"
  [ $# -gt 0 ] || set -- keys kinds whole start_up redis guard chromium
  for group in "$@"; do
    case $group in
      keys | kinds | start_up) node bench/node.js "$inputs" "$scratch" "$group" ;;
      whole) node bench/whole.js "$scratch" ;;
      redis) timed_with_redis node bench/redis.js "$inputs" ;;
      guard) timed_with_redis node bench/guard.js ;;
      chromium) node bench/chromium.js "$inputs" "$scratch" ;;
      *) fail "the groups are: keys kinds whole start_up redis guard chromium" ;;
    esac
  done
  rm -r "$scratch"
}

# run SCRIPT ARGS...: runs a CommonJS script, given by its absolute path, with the package
# and the Redis clients.
task_run() {
  task_dist
  need packages
  if is_stale "$installed/bloomwire" "$tarball"; then
    rm -rf "$installed"
    mkdir -p "$installed/bloomwire"
    tar -xzf "$tarball" -C "$installed/bloomwire" --strip-components 1
  fi
  export NODE_PATH=$installed:$PWD/node_modules
  cd "$caller"
  node "$@"
}

task_demo() { task_run "$PWD/scripts/demo.cjs" "$@"; }

run_task "$@"
