"""Runs the examples in the README that the installed package carries."""

import re
from importlib.metadata import metadata

examples = re.findall(r"```python\n(.*?)```", metadata("bloomwire").get_payload(), re.DOTALL)
assert examples
exec("\n".join(examples), {})
