#!/usr/bin/env bash
# shellcheck source=scripts/tools.sh
source "$(dirname "$0")/../../scripts/tools.sh"

BUILDS=$TARGET/python
EXAMPLES=$ROOT/examples/python
PYTEST=pytest==9.2.0
NUMPY=numpy==2.4.6
PANDAS=pandas==3.1.2
REDIS=redis==8.2.1
export PIP_DISABLE_PIP_VERSION_CHECK=1 PIP_ROOT_USER_ACTION=ignore

need_maturin() { python_env maturin maturin==1.17.3; }

need_libraries() {
  python_env python-libraries $PYTEST $NUMPY $PANDAS pyarrow==27.0.0 polars==2.2.0 \
    $REDIS hiredis==3.5.0 mypy==2.5.0 ruff==0.17.8 abloom==1.1.0 rbloom==1.5.4 fastbloom-rs==0.5.10
}

# install_wheel NAME PYTHON: unless it is fresh, builds a wheel for PYTHON and installs it alone
# in the environment $BUILDS/NAME/env.
install_wheel() (
  local build=$BUILDS/$1 sources=("$ROOT"/{Cargo.*,core/Cargo.toml,core/src} ./*.{md,rs,toml} bloomwire src)
  is_stale "$build/built" "${sources[@]}" || return 0
  need rust maturin
  echo "Building the Python wheel ($1)"
  rm -rf "$build"/{built,wheel}
  mkdir -p "$build"
  touch "$build/started"
  [ -x "$build/env/bin/python" ] || "$2" -m venv --clear "$build/env"
  maturin build --quiet --release --interpreter "$build/env/bin/python" \
    --target-dir "$build/cargo" --out "$build/wheel"
  "$build/env/bin/pip" install --quiet --no-index --force-reinstall "$build"/wheel/*.whl
  mv "$build/started" "$build/built"
) >&2

need_wheel() {
  need python
  install_wheel default python3
}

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

# run_tests PYTHON PATH...
run_tests() { elsewhere "$1" -m pytest "${@:2}"; }

# Commits the sources to a new repository first, so that uncommitted changes are tested too.
install_from_git() {
  git init --quiet .
  git -C "$ROOT" ls-files -z --cached --others --exclude-standard |
    tar -C "$ROOT" --null --ignore-failed-read -T - -cf - | tar -xf -
  git add --all
  git -c user.name=test -c user.email=test@example.com commit --quiet --message Sources
  CARGO_TARGET_DIR=$BUILDS/oldest/cargo "$1" -m pip install --quiet $PYTEST \
    "git+file://$PWD#subdirectory=bindings/python"
}

task_lint() {
  need rust everything
  export MYPY_CACHE_DIR=$TOOLS/mypy-cache-python
  ruff format --check . "$EXAMPLES"
  ruff check . "$EXAMPLES"
  mypy bloomwire bench "$EXAMPLES"
  elsewhere python -m mypy.stubtest --allowlist "$PWD/stubtest-allowlist.txt" bloomwire
  cargo fmt --check --package bloomwire-python
  cargo clippy --locked --all-features --all-targets --target-dir "$BUILDS/lint" -- --deny warnings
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
  elsewhere "$BUILDS/default/env/bin/python" "$PWD/tests/run_readme.py"
  elsewhere with_redis python -m pytest "$PWD/tests"
}

# Installed from a git URL, with no optional library.
task_test_oldest() {
  need rust
  program git git
  conda_env python-3.10 python=3.10 pip
  local python=$BUILDS/oldest/env/bin/python
  "$TOOLS/python-3.10/bin/python" -m venv --clear "$BUILDS/oldest/env"
  elsewhere install_from_git "$python"
  elsewhere "$python" "$PWD/tests/run_readme.py"
  run_tests "$python" "$PWD/tests/plain"
}

# With pandas but not pyarrow, which changes how pandas holds strings.
task_test_free_threaded() {
  conda_env python-free-threaded python-freethreading=3.14 pip
  install_wheel free-threaded "$TOOLS/python-free-threaded/bin/python"
  local python=$BUILDS/free-threaded/env/bin/python
  "$python" -m pip install --quiet $PYTEST $NUMPY $PANDAS
  run_tests "$python" "$PWD"/tests/{plain,columns/test_numpy.py,columns/test_pandas.py}
}

task_dist() {
  need wheel
  cp "$BUILDS"/default/wheel/*.whl "$DIST"
}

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
