import re
from importlib.metadata import distribution

import bloomwire

PACKAGE = distribution("bloomwire")


def test_the_version_is_the_workspaces(root):
    version = re.search(r'^version = "(.*)"', (root / "Cargo.toml").read_text(), re.MULTILINE)[1]
    assert PACKAGE.version == bloomwire.__version__ == version


def test_the_metadata(root):
    fields = PACKAGE.metadata
    assert fields["Author"] == "The Bloomwire developers"
    assert (fields.get("License-Expression") or fields["License"]) == "MIT OR Apache-2.0"
    assert fields["Summary"] and fields["Keywords"] and fields["Requires-Python"]
    assert fields.get_payload().strip() == (root / "bindings/python/README.md").read_text().strip()
    for name in "LICENSE-APACHE", "LICENSE-MIT":
        assert PACKAGE.read_text(f"licenses/{name}") == (root / name).read_text()


def test_nothing_stray_is_installed():
    ours = r"bloomwire/(__pycache__/.*|\w+\.pyi?|py\.typed|_native\.[\w-]+\.so)"
    standard = r".*\.dist-info/([A-Z]+|direct_url\.json|licenses/.*)"
    assert [
        path for path in PACKAGE.files if not re.fullmatch(f"{ours}|{standard}", str(path))
    ] == []
