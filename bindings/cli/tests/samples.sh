#!/usr/bin/env bash
# Runs the command's samples outside the checkout. Needs dist/bloomwire and with_redis.
# shellcheck source=scripts/tools.sh
source "$(dirname "$0")/../../../scripts/tools.sh"

folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
cd "$folder"
mkdir bin
export PATH=$folder/bin:$PATH CARGO_INSTALL_ROOT=$folder

# The README's, with the command from dist/.
cp "$DIST/bloomwire" bin
[ "$(bloomwire --version)" = "bloomwire $VERSION" ] || fail "dist/bloomwire is not at version $VERSION"
python3 "$ROOT/scripts/samples.py" sh readme README.md >/dev/null
sample=$(grep -l '^bloomwire ' readme/*)
bash -e "$sample" >answers
cat urls.txt urls.txt | diff answers -
openssl dgst -sha256 seen.bloom | grep -qFf "$ROOT/tests/vectors/readme.sha256" || fail "the README's filter differs"
rm bin/bloomwire seen.bloom

# The page's, the first of which installs the command.
for list in urls candidates crawl part-7 monday; do seq 1 60 >"$list.txt"; done
seq 41 100 | tee tuesday.txt | gzip | tee more.txt.gz >urls.txt.gz
echo stranger >>candidates.txt
samples=$(python3 "$ROOT/scripts/samples.py" sh page docs/command.md)
while read -r sample; do
  script=$(sed "s|redis://localhost|redis://127.0.0.1:${REDIS_PORT:?}|" "$sample")
  if grep -o '[a-z]*://[^ ]*' <<<"$script" | grep -vx "redis://127.0.0.1:$REDIS_PORT"; then
    fail "$sample names a server that is not the test's"
  fi
  bash -e -o pipefail -c "$script" </dev/null >>printed
done <<<"$samples"
grep -qx stranger printed || fail "check -v did not print the absent line"
cmp urls.bloom copy.bloom
seq 1 100 | bloomwire build --capacity 10M -o - | cmp - week.bloom
