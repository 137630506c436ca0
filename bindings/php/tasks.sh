#!/usr/bin/env bash
# shellcheck source=scripts/tools.sh
source "$(dirname "$0")/../../scripts/tools.sh"

name=bloomwire-php-$VERSION
export COMPOSER_ALLOW_SUPERUSER=1 COMPOSER_DISABLE_NETWORK=1 COMPOSER_NO_INTERACTION=1
export COMPOSER_HOME=$TOOLS/composer COMPOSER_ROOT_VERSION=$VERSION

need_php() { { have php && have composer; } || debian php-cli composer; }
need_zip() { php -r 'exit((int) !extension_loaded("zip"));' || debian php-zip; }

# Predis is loaded from PHP's include path.
need_clients() {
  php -r 'exit((int) !extension_loaded("redis"));' || debian php-redis
  php -r 'exit((int) !stream_resolve_include_path("Predis/autoload.php"));' || debian php-predis
}

# It runs for a second, so is not optimised.
need_mago() {
  if have mago; then return; fi
  need rust
  echo "Installing Mago from crates.io" >&2
  env -u RUSTFLAGS -u CARGO_TARGET_DIR CARGO_PROFILE_DEV_DEBUG=0 CARGO_INCREMENTAL=0 \
    cargo install --quiet --locked --debug --root "$TOOLS" mago@1.29.0 >&2
}

# Sets PHP_FPM to the server's path, unless it is set.
need_fpm() {
  have cgi-fcgi || debian libfcgi-bin
  if [ -n "${PHP_FPM:-}" ]; then return; fi
  debian php-fpm
  PHP_FPM=/usr/sbin/php-fpm$(php -r 'echo PHP_MAJOR_VERSION, ".", PHP_MINOR_VERSION;')
  export PHP_FPM
}

# Fills lib/ with the library and its declarations, and vendor/ with the autoloader.
need_package() (
  mkdir -p "$TARGET/php" lib
  exec 9>"$TARGET/php/lock"
  flock 9
  need php
  built=$(../c/tasks.sh build)
  library=libbloomwire.so
  [ "$(uname)" != Darwin ] || library=libbloomwire.dylib
  # By rename, since a running PHP may be using them.
  cmp -s "$built/lib/$library" "lib/$library" || { cp "$built/lib/$library" lib/new && mv lib/new "lib/$library"; }
  php generate-abi.php <../c/include/bloomwire.h >lib/new
  mv lib/new lib/Abi.php
  [ vendor/autoload.php -nt composer.json ] || { composer dump-autoload --quiet && touch vendor/autoload.php; }
) >&2

task_lint() {
  need package clients mago
  have phpcs || debian php-codesniffer
  local sources=(./*.php src tests bench "$ROOT/examples/php" "$ROOT/tests/languages/php.php")
  composer validate --quiet --strict
  phpcs -q --standard=PSR12 "${sources[@]}"
  ln -sfn "$(php -r 'echo dirname(stream_resolve_include_path("Predis/autoload.php"));')" vendor/predis
  export MAGO_LOG=warn
  mago lint --semantics "${sources[@]}"
  mago analyze --minimum-fail-level warning
}

task_dist() {
  need package zip
  local stage=$TARGET/php/$name
  rm -rf "$stage" "$DIST"/bloomwire-php-*.zip
  mkdir -p "$stage/lib"
  cp -R composer.json preload.php README.md src "$ROOT"/LICENSE-* "$stage"
  cp lib/Abi.php lib/libbloomwire.* "$stage/lib"
  composer --working-dir="$stage" config version "$VERSION"
  composer --working-dir="$stage" archive --quiet --format=zip --dir="$DIST" --file="$name"
}

# One test runs the manual's commands, and so `dist`.
task_test() {
  need package zip fpm clients python
  have phpunit || debian phpunit
  with_redis phpunit -d memory_limit=512M --bootstrap tests/bootstrap.php --do-not-cache-result \
    --fail-on-warning --fail-on-risky "$@" tests
}

task_soak() { task_run "$PWD/tests/scripts/soak.php"; }

# bench [GROUP...]: all of them, unless some are named.
task_bench() {
  need package fpm clients
  local group jit=(-d opcache.enable_cli=1 -d opcache.jit=tracing -d opcache.jit_buffer_size=32M)
  BENCH_INPUTS=$("$ROOT/benches/tasks.sh" inputs)
  export BENCH_INPUTS BENCH_FLOOR=$TARGET/php/floor.so
  have cc || debian gcc
  cc -O2 -shared -fPIC bench/floor.c -o "$BENCH_FLOOR"
  [ $# -gt 0 ] || set -- keys jit whole kinds start-up request redis
  for group in "$@"; do
    case $group in
    keys) php bench/keys.php PHP ;;
    jit) php "${jit[@]}" bench/keys.php "PHP with JIT" ;;
    redis) timed_with_redis php bench/redis.php ;;
    *) php "bench/$group.php" ;;
    esac
  done
}

# run SCRIPT ARGS...: PHP with the package autoloaded. Paths must be absolute.
task_run() {
  need package clients </dev/null
  php -d display_errors=stderr -d auto_prepend_file="\"$PWD/vendor/autoload.php\"" "$@"
}

task_demo() { task_run "$ROOT/examples/php/demo.php" "$@"; }

run_task "$@"
