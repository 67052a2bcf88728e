"""Fails if modules import each other in a circle, even inside a function or only for types.

import-linter holds the layers between folders, but has no contract for cycles between single modules.
"""

import graphlib
import sys
import tomllib

import grimp

from commander_site import APPS_ROOT


def main() -> None:
    project = tomllib.loads((APPS_ROOT / "pyproject.toml").read_text())
    graph = grimp.build_graph(*project["tool"]["importlinter"]["root_packages"], cache_dir=None)
    importers = {module: graph.find_modules_that_directly_import(module) for module in graph.modules}
    try:
        graphlib.TopologicalSorter(importers).prepare()
    except graphlib.CycleError as error:
        sys.exit(f"These modules import each other: {' -> '.join(error.args[1])}")


if __name__ == "__main__":
    main()
