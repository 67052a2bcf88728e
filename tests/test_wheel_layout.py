import tomllib

from tests.support.lab import CHECKOUT


def test_the_wheel_holds_and_nests_every_package():
    wheel = tomllib.loads((CHECKOUT / "pyproject.toml").read_text())["tool"]["hatch"]["build"]["targets"][
        "wheel"
    ]
    packages = {path.parent.name for path in CHECKOUT.glob("*/__init__.py")} - {
        "benchmarks",
        "scripts",
        "tests",
    }

    assert packages <= set(wheel["only-include"])
    assert packages - {"commander_site"} <= wheel["sources"].keys()
