"""The search route, against ripgrep on the same gigabyte of transcripts."""

import contextlib
import re
import shutil
import subprocess
import time
from collections import Counter
from pathlib import Path
from statistics import median

from tests.support.commander import Api, Commander
from tests.support.lab import Lab

from .. import corpus
from ..figures import Figure, PeerMissing, take_turns

ROUNDS = 15


def run() -> list[Figure]:
    ripgrep = shutil.which("rg")
    if not ripgrep:
        raise PeerMissing("Install ripgrep with your package manager.")
    with contextlib.closing(Lab()) as lab, contextlib.closing(Commander(lab)) as commander:
        transcripts = corpus.make(lab.config_dir, megabytes=1000)
        scan = commander.run("scan", timeout=1800)
        assert scan.returncode == 0, scan.stderr
        api = commander.start().api
        assert len(api.results("/search", q=corpus.NEEDLE, limit=200)) >= transcripts.needles
        queries = {"a rare identifier": corpus.NEEDLE, **_common_queries(api)}
        folder = lab.config_dir / "projects"
        return [_compare(api, ripgrep, folder, what, query) for what, query in queries.items()]


def _common_queries(api: Api) -> dict[str, str]:
    """Taken from the corpus, whose words are made up."""
    hits = api.results("/search", q="command", limit=200)
    text = " ".join(hit["snippet"].replace("command:", "") for hit in hits)
    words = Counter(re.findall(r"[a-z]{4,}", text)).most_common()
    return {
        "the commonest word": words[0][0],
        "an everyday word": words[50][0],
        "a path": re.findall(r"\b[a-z]{4,}/[a-z]{4,}\b(?!…)", text)[0],
    }


def _compare(api: Api, ripgrep: str, folder: Path, what: str, query: str) -> Figure:
    def search() -> float:
        started = time.monotonic()
        assert api.results("/search", q=query)
        return 1000 * (time.monotonic() - started)

    def grep() -> float:
        """It only counts, which is quicker than printing lines."""
        started = time.monotonic()
        command = [ripgrep, "--ignore-case", "--fixed-strings", "--count", query, str(folder)]
        subprocess.run(command, stdout=subprocess.DEVNULL, check=True)
        return 1000 * (time.monotonic() - started)

    ours, theirs = take_turns(search, grep, rounds=ROUNDS)
    return Figure(what=what, unit="ms", value=median(ours), peer="rg", peer_value=median(theirs), at_most=0.1)
