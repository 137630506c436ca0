#!/usr/bin/env bash
# usage: SYSTEM=linux-x86_64 smoke.sh command|c|php|jar|npm|wheel|crate...
# Installs each from target/assets in an empty folder, where the README's sample must write the
# same bytes as on every other system.
# shellcheck source=scripts/tools.sh
source "$(dirname "$0")/../../scripts/tools.sh"

assets=$TARGET/assets

# sample LANGUAGE: prints the README's, without the CRs that Python writes on Windows.
sample() {
  python3 "$ROOT/scripts/samples.py" "$1" samples README.md >/dev/null
  grep -l seen.bloom samples/* | xargs cat | tr -d '\r'
}

unpack() { tar -xzf "$assets/bloomwire-$1" --strip-components 1; }

try_command() {
  unpack "cli-$VERSION-$SYSTEM.tar.gz"
  export PATH=$PWD:$PATH
  sample sh | bash -e
  # Pipes and the state's lock are what differs most between systems.
  printf 'a\na\n' | bloomwire dedup --state state | grep -cx a | grep -x 1
  printf 'a\nb\n' | bloomwire dedup --state state | tr -d '\n' | grep -x b
}

try_c() {
  unpack "c-$VERSION-$SYSTEM.tar.gz"
  printf '#include <bloomwire.h>\n#include <stdio.h>\nint main(void) {\n%s\n}\n' "$(sample c)" >main.c
  if [[ $SYSTEM = windows-* ]]; then
    gcc main.c -Iinclude lib/bloomwire_c.dll -o lib/main
  else
    cc main.c -Iinclude -Llib -lbloomwire -Wl,-rpath,"$PWD/lib" -o lib/main
  fi
  lib/main | grep true
}

try_php() {
  local php=(php)
  { have php && have composer; } || debian php-cli composer
  php -r 'exit((int) !extension_loaded("ffi"));' || php+=(-d extension=ffi)
  unzip -q "$assets/bloomwire-php-$VERSION-$SYSTEM.zip"
  composer dump-autoload --quiet --no-interaction
  printf '<?php\nrequire "vendor/autoload.php";\n%s\n' "$(sample php)" >main.php
  "${php[@]}" main.php | grep true
}

try_jar() {
  sample java >lines
  {
    grep '^import ' lines
    echo 'class Main { public static void main(String[] args) throws Exception {'
    grep -v '^import ' lines
    echo '} }'
  } >Main.java
  java -cp "$assets/bloomwire-$VERSION.jar" Main.java | grep true
}

try_npm() {
  echo '{}' >package.json
  npm install --silent --offline --no-audit "$assets/bloomwire-$VERSION.tgz"
  sample js >main.mjs
  node main.mjs | grep true
}

try_wheel() {
  python3 -m pip install --quiet --no-index --only-binary :all: --find-links "$assets" --target . bloomwire
  sample python >main.py
  python3 main.py | grep True
}

try_crate() {
  unpack "$VERSION.crate"
  mkdir -p src/bin
  printf '//! The sample.\nfn main() -> Result<(), Box<dyn std::error::Error>> {\n%s\nOk(())\n}\n' "$(sample rust)" >src/bin/main.rs
  printf '\n[[bin]]\nname = "main"\n' >>Cargo.toml
  cargo run --quiet --bin main --target-dir "$TARGET" | grep true
}

folder=$(mktemp -d)
trap 'cd / && rm -rf "$folder"' EXIT
for package in "$@"; do
  echo "== $package"
  mkdir "$folder/$package"
  cd "$folder/$package"
  "try_$package"
  written=$(openssl dgst -sha256 -r seen.bloom)
  [ "${written%% *}" = "$(cat "$ROOT/tests/vectors/readme.sha256")" ] || fail "$package wrote other bytes"
done
