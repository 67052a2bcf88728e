"""Retakes the manual's pictures from the demo: the real Claude Code, answered by a scripted model."""

import argparse
import contextlib
import signal
import sys
import traceback

from playwright.sync_api import sync_playwright

from scripts.manual_pictures import camera
from scripts.manual_pictures.scenes import SCENES
from scripts.manual_pictures.stage import Stage, open_stage
from tests.support.lab import CHECKOUT

FOLDER = CHECKOUT / "docs/images"


def retake(stage: Stage, name: str) -> None:
    file = FOLDER / f"{name}.png"
    with contextlib.closing(stage.new_page()) as page:
        camera.take(SCENES[name](stage, page), file, stand_ins=stage.stand_ins, secrets=stage.secrets)
    print(f"{file.relative_to(CHECKOUT)}: {file.stat().st_size // 1000} kB", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(prog="scripts/pictures", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help="such as wall; all of them, if left out")
    names = parser.parse_args().names or list(SCENES)
    if unknown := [name for name in names if name not in SCENES]:
        parser.error(f"There is no picture {unknown[0]}. Choose from: {', '.join(sorted(SCENES))}.")
    for ending in (signal.SIGTERM, signal.SIGHUP):
        signal.signal(ending, signal.default_int_handler)
    failed = []
    with sync_playwright() as playwright, open_stage(playwright) as stage:
        for name in sorted(set(names), key=list(SCENES).index):
            try:
                retake(stage, name)
            except Exception:  # the other scenes may still work
                traceback.print_exc()
                failed.append(name)
    if failed:
        sys.exit(f"These pictures were not retaken: {' '.join(failed)}")


if __name__ == "__main__":
    main()
