import re

from tests.support.lab import CHECKOUT

POSSESSIVE_GROUP = re.compile(r"(?<!\\)\)(?:[*+?]|\{[\d,]+\})\+")


def test_a_group_that_repeats_possessively_is_atomic():
    """In Debian 12's Python, 3.11.2, `(?:…)*+` keeps what its last, failed try read. `(?>…)*+` does not."""
    packages = [path.parent for path in CHECKOUT.glob("*/__init__.py") if path.parent.name != "tests"]
    sources = [path for package in packages for path in package.rglob("*.py")]
    lines = [line for path in sources for line in path.read_text().splitlines()]
    repeating = [line for line in lines if POSSESSIVE_GROUP.search(line)]

    assert repeating
    assert [line for line in repeating if line.count("(?>") < len(POSSESSIVE_GROUP.findall(line))] == []
