"""`python -m benchmarks [NAME ...]`. Exits 1 if a target is missed, and 2 if a peer is missing."""

import argparse
import importlib
import pkgutil
import sys

import tests.support.isolation  # noqa: F401  (replaces the environment, so that no real account is used)
from tests.support import waiting

from . import comparisons, corpus
from .figures import PeerMissing


def main() -> int:
    known = sorted(module.name for module in pkgutil.iter_modules(comparisons.__path__))
    parser = argparse.ArgumentParser(
        prog="python -m benchmarks", description="Compare Commander with its peers."
    )
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"{', '.join(known)} (default: all)")
    parser.add_argument(
        "--megabytes",
        type=int,
        default=corpus.large_megabytes,
        help="of transcripts, for first_scan, scan_writes and usage (default: %(default)s)",
    )
    arguments = parser.parse_args()
    names, corpus.large_megabytes = arguments.names or known, arguments.megabytes
    if unknown := [name for name in names if name not in known]:
        parser.error(f"there is no benchmark {unknown[0]!r}; choose from {', '.join(known)}")

    waiting.LONGEST_PAUSE_S = 0.02  # some waits are timed
    status = 0
    for name in names:
        print(name, flush=True)
        try:
            figures = importlib.import_module(f"{comparisons.__name__}.{name}").run()
        except PeerMissing as error:
            print(f"  not run: {error}", flush=True)
            status = 2
            continue
        for figure in figures:
            print(f"  {figure}", flush=True)
            if not figure.meets_target:
                status = max(status, 1)
    return status


if __name__ == "__main__":
    sys.exit(main())
