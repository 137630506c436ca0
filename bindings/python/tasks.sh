#!/usr/bin/env bash
# shellcheck source=scripts/tools.sh
source "$(dirname "$0")/../../scripts/tools.sh"

BUILDS=$TARGET/python
EXAMPLES=$ROOT/examples/python
PYTEST=pytest==9.2.0
NUMPY=numpy==2.4.6
PANDAS=pandas==3.1.2
REDIS=redis==8.2.1
OLDEST_REDIS=redis==5.2.0
export PIP_DISABLE_PIP_VERSION_CHECK=1 PIP_ROOT_USER_ACTION=ignore

need_maturin() { python_env maturin maturin==1.17.3; }

need_libraries() {
  python_env python-libraries $PYTEST $NUMPY $PANDAS pyarrow==27.0.0 polars==2.2.0 \
    $REDIS hiredis==3.5.0 mypy==2.5.0 ruff==0.17.8 abloom==1.1.0 rbloom==1.5.4 fastbloom-rs==0.5.10
}

# Unless it is fresh, builds the wheel and installs it alone in the environment $BUILDS/default/env.
need_wheel() (
  local build=$BUILDS/default sources=("$ROOT"/{Cargo.*,core/Cargo.toml,core/src} ./*.{md,rs,toml} bloomwire src)
  is_stale "$build/built" "${sources[@]}" || return 0
  need python
  mkdir -p "$build"
  [ -x "$build/env/bin/python" ] || python3 -m venv --clear "$build/env"
  need rust maturin
  echo "Building the Python wheel"
  rm -rf "$build"/{built,wheel}
  touch "$build/started"
  maturin build --quiet --locked --release --interpreter "$build/env/bin/python" \
    --target-dir "$build/cargo" --out "$build/wheel"
  "$build/env/bin/pip" install --quiet --no-index --force-reinstall "$build"/wheel/*.whl
  mv "$build/started" "$build/built"
) >&2

# Its Cargo.lock also lists other parts' crates, which is why pyproject.toml does not say `locked`.
make_sdist() (
  need rust maturin
  maturin sdist --out "$1" >/dev/null
)

# The wheel beside every optional library and peer.
need_everything() {
  need wheel libraries
  pip install --quiet --no-index --force-reinstall "$BUILDS"/default/wheel/*.whl >&2
}

# Runs a command in an empty folder, where only an installed package can be imported.
elsewhere() (
  folder=$(mktemp -d)
  trap 'rm -rf "$folder"' EXIT
  cd "$folder"
  "$@"
)

# quick_pip NAME ARGUMENT...: installs in the environment $BUILDS/NAME/env. It compiles with little
# optimisation, since only the default wheel is timed or shipped.
quick_pip() {
  CARGO_TARGET_DIR=$BUILDS/$1/cargo CARGO_PROFILE_RELEASE_OPT_LEVEL=1 CARGO_PROFILE_RELEASE_LTO=off \
    CARGO_PROFILE_RELEASE_CODEGEN_UNITS=4 "$BUILDS/$1/env/bin/python" -m pip install --quiet "${@:2}"
}

# fresh_env NAME PYTHON: the environment $BUILDS/NAME/env, without Bloomwire.
fresh_env() {
  [ -x "$BUILDS/$1/env/bin/python" ] || "$2" -m venv --clear "$BUILDS/$1/env"
  rm -rf "$BUILDS/$1"/env/lib/*/site-packages/bloomwire*
}

# Commits the sources to a new repository first, so that uncommitted changes are tested too.
install_from_git() {
  git init --quiet .
  git -C "$ROOT" ls-files -z --cached --others --exclude-standard |
    tar -C "$ROOT" --null --ignore-failed-read -T - -cf - | tar -xf -
  git add --all
  git -c user.name=test -c user.email=test@example.com commit --quiet --message Sources
  quick_pip oldest $PYTEST $OLDEST_REDIS "git+file://$PWD#subdirectory=bindings/python"
}

# Its files have one fixed date, which would make cargo reuse an old build, so tar gives them today's.
install_from_sdist() {
  (cd "$ROOT/bindings/python" && make_sdist "$OLDPWD")
  tar -xmf "bloomwire-$VERSION.tar.gz"
  quick_pip free-threaded $PYTEST $NUMPY $PANDAS "./bloomwire-$VERSION"
}

task_lint() {
  need rust
  cargo fmt --check --package bloomwire-python
  # Before a virtual environment changes which Python PyO3 sees, so that the core's lint is reused.
  cargo clippy --locked --all-features --all-targets -- --deny warnings
  need everything
  export MYPY_CACHE_DIR=$TOOLS/mypy-cache-python
  ruff format --check . "$EXAMPLES"
  ruff check . "$EXAMPLES"
  mypy bloomwire bench "$EXAMPLES"
  elsewhere python -m mypy.stubtest --allowlist "$PWD/stubtest-allowlist.txt" bloomwire
  python_env clang clang-format==21.1.2 clang-tidy==21.1.1
  clang-format --dry-run --Werror bench/floor.c
}

task_test() {
  task_test_default
  task_test_oldest
  task_test_free_threaded
}

task_test_default() {
  need everything
  elsewhere with_redis python -m pytest "$PWD/tests"
  (need rust && elsewhere install_as_documented)
}

# The page's commands build from the checkout or from git, as the other two tests do. So pip here
# only resolves each one, which reads its metadata and compiles nothing.
install_as_documented() {
  local sample
  sample=$(python "$ROOT/scripts/samples.py" sh . docs/python.md)
  mkdir dist
  cp "$BUILDS"/default/wheel/*.whl dist
  sed -i "s|$ROOT/dist|dist|" "$sample"
  need maturin
  # To pip, 0 here means the maturin that is installed.
  PIP_QUIET=1 PIP_DRY_RUN=1 PIP_NO_BUILD_ISOLATION=0 bash -e "$sample"
}

# Installed from a git URL, with the oldest redis-py and no other library.
task_test_oldest() {
  need rust
  program git git
  conda_env python-3.10 python=3.10 pip
  fresh_env oldest "$TOOLS/python-3.10/bin/python"
  elsewhere install_from_git
  elsewhere with_redis "$BUILDS/oldest/env/bin/python" -m pytest \
    "$PWD"/tests/{plain,on_redis/test_faults.py,on_redis/test_guard.py}
}

# Installed from the sdist. With pandas but not pyarrow, which changes how pandas holds strings.
task_test_free_threaded() {
  need rust
  conda_env python-free-threaded python-freethreading=3.14 pip
  fresh_env free-threaded "$TOOLS/python-free-threaded/bin/python"
  elsewhere install_from_sdist
  elsewhere "$BUILDS/free-threaded/env/bin/python" -m pytest \
    "$PWD"/tests/{plain,columns/test_numpy.py,columns/test_pandas.py}
}

task_dist() {
  need wheel
  rm -f "$DIST"/bloomwire-*.whl "$DIST"/bloomwire-[0-9]*.tar.gz
  cp "$BUILDS"/default/wheel/*.whl "$DIST"
  make_sdist "$DIST"
}

task_soak() { run_installed "$PWD/tests/soak.py"; }

# Prints the folder of the peers that only the benchmark installs. One is built from its C source.
slower_peers() (
  python_env python-peers pybloomfiltermmap3==0.6.3 pybloom-live==4.0.0 'bloomfilter-py[native]==2.0.0' xxhash==4.1.0
  python -c 'import site; print(site.getsitepackages()[0])'
)

# bench [GROUP...]: see bench/bench.py.
task_bench() {
  need rust everything
  local inputs peers headers
  headers=$(python -c 'import sysconfig; print(sysconfig.get_path("include"))')
  [ -e "$headers/Python.h" ] || debian python3-dev
  inputs=$("$ROOT/benches/tasks.sh" inputs)
  peers=$(set -e && slower_peers)
  cargo build --quiet --locked --release --features bench --example rust-batch --target-dir "$BUILDS/bench"
  mkdir -p "$BUILDS/floor"
  cc -O3 -DNDEBUG -Wall -Werror -march=native -shared -fPIC -I"$headers" bench/floor.c -o "$BUILDS/floor/floor.so"
  PYTHONPATH=$BUILDS/floor:$peers with_redis python -B bench/bench.py "$inputs" "$BUILDS/bench/release/examples/rust-batch" "$@"
}

run_installed() {
  need wheel
  cd "$BUILDS/default"
  env/bin/python "$@"
}

# run ARGS...: Python with the wheel and redis-py. Paths must be absolute.
task_run() {
  local packages
  packages=$(python_env python-redis $REDIS && python -c 'import site; print(site.getsitepackages()[0])')
  PYTHONPATH=$packages run_installed "$@"
}

task_demo() { run_installed "$EXAMPLES/demo.py" "$@"; }

run_task "$@"
