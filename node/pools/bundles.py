"""`node.bundles`: packs and unpacks the git bundles in which objects travel between two machines.

Each is made and opened in a throwaway repository, so that a real one gains only whole, checked packs.
"""

import contextlib
import dataclasses
import json
import os
import re
import shutil
import time
from collections.abc import Iterable
from pathlib import Path

from common.errors import Refusal
from common.files import writing
from node.git import repository
from node.git.repository import SLOW_TIMEOUT_S, Repository
from node.pools.data import PART_BYTES, Need, Store, require_ids
from node.pools.origins import HEADS

BUNDLE = "commits.bundle"
NAME = re.compile(r"\w[\w.-]*")
BRANCHES = ["refs/heads", "refs/remotes", "refs/commander"]
MAX_TIPS = 100
KEEP_S = 6 * 3600  # what a killed server left


class Bundles:
    def __init__(self, home: Path) -> None:
        self._transfers = home / "bundles"
        self._readings = home / "comparisons"

    def tips(self, store: Store) -> list[str]:
        """The commits of the newest branches, which the other end may have too.

        A project names only the worktree's own. A pool that knew another's id could claim it as its HEAD,
        and be sent it.
        """
        newest = ("--sort=-committerdate", f"--count={MAX_TIPS}", "--format=%(objectname)")
        kinds = [HEADS + store.worktree] if store.worktree else BRANCHES
        return repository.of_project(store.path).git("for-each-ref", *newest, *kinds).text.split()

    def has(self, store: Store, wanted: list[str]) -> bool:
        """Whether it has these objects, with all that they reach."""
        require_ids(*wanted)
        git = repository.of_project(store.path)
        if store.reading:
            aside = json.dumps(str(self._reading(store)), ensure_ascii=False)
            git = dataclasses.replace(git, variables={"GIT_ALTERNATE_OBJECT_DIRECTORIES": aside})
        walk = ("rev-list", "--quiet", "--objects", "--stdin", "--not", "--all")
        return not git.attempt(*walk, stdin=_lines(wanted), timeout_s=SLOW_TIMEOUT_S).failed

    def known(self, store: Store, wanted: list[str], their_tips: list[str]) -> list[str]:
        """Commits that a bundle of `wanted` may leave out."""
        git = repository.of_project(store.path)
        known = _present(git, [*their_tips[:MAX_TIPS], *self.tips(store)])
        return [commit for commit in known if commit not in wanted]

    def pack(self, store: Store, need: Need, transfer: str) -> int:
        """Makes the bundle, and returns its size."""
        self._tidy()
        scratch = self._scratch(store, transfer, with_reading=bool(store.reading))
        _name_all(scratch, "wanted", need.wanted)
        _name_all(scratch, "known", _present(scratch, need.known))
        span = ("--glob=refs/wanted", "--not", "--glob=refs/known")
        scratch.git("bundle", "create", "--quiet", BUNDLE, *span, timeout_s=SLOW_TIMEOUT_S)
        return (scratch.top / BUNDLE).stat().st_size

    def read(self, transfer: str, offset: int) -> bytes:
        with writing(), (self._folder(transfer) / BUNDLE).open("rb") as file:
            return os.pread(file.fileno(), PART_BYTES, offset)

    def append(self, transfer: str, part: bytes) -> None:
        with writing():
            self._transfers.mkdir(mode=0o700, exist_ok=True)
            self._folder(transfer).mkdir(exist_ok=True)
            with (self._folder(transfer) / BUNDLE).open("ab") as file:
                file.write(part)

    def unpack(self, store: Store, need: Need, transfer: str, *, is_trusted: bool) -> None:
        """Adds the bundle's objects, and moves no ref. Those of an untrusted one must pass git's fsck."""
        self._tidy()
        scratch = self._scratch(store, transfer, with_reading=False)
        _name_all(scratch, "known", need.known)
        scratch.git("bundle", "unbundle", BUNDLE, timeout_s=SLOW_TIMEOUT_S)
        objects = self._reading(store) if store.reading else _objects(repository.of_project(store.path))
        with writing():
            if store.reading:
                shutil.rmtree(objects, ignore_errors=True)
            (objects / "pack").mkdir(mode=0o700, parents=True, exist_ok=True)
            for pack in (scratch.top / "objects/pack").glob("*.pack"):
                if not is_trusted:
                    check = ("index-pack", "--strict", "-o", "checked.idx", str(pack))
                    scratch.git(*check, timeout_s=SLOW_TIMEOUT_S)
                for file in (pack, pack.with_suffix(".idx")):  # git sees a pack once it has its index
                    arriving = shutil.move(file, objects / "pack" / f"tmp_{transfer}")
                    os.replace(arriving, objects / "pack" / file.name)
        if not self.has(store, need.wanted):
            raise repository.GitFailed("A bundle lacked some of what it was to bring. Try again.")

    def discard(self, transfer: str) -> None:
        shutil.rmtree(self._folder(transfer), ignore_errors=True)

    def _scratch(self, store: Store, transfer: str, *, with_reading: bool) -> Repository:
        """An empty repository that can read the real one's objects."""
        real, folder = repository.of_project(store.path), self._folder(transfer)
        readable = [_objects(real), *([self._reading(store)] if with_reading else [])]
        object_format = real.git("rev-parse", "--show-object-format").text
        with writing():
            self._transfers.mkdir(mode=0o700, exist_ok=True)
            folder.mkdir(exist_ok=True)
            scratch = Repository(folder, variables={"GIT_DIR": str(folder)})
            scratch.git("init", "--quiet", "--bare", "--template=", f"--object-format={object_format}")
            (folder / "objects/info/alternates").write_bytes(_lines(map(str, readable)))
            with contextlib.suppress(FileNotFoundError):
                shutil.copyfile(real.own_file("shallow"), folder / "shallow")
        return scratch

    def _folder(self, transfer: str) -> Path:
        return self._transfers / _plain(transfer)

    def _reading(self, store: Store) -> Path:
        return self._readings / _plain(store.reading)

    def _tidy(self) -> None:
        with contextlib.suppress(OSError):
            for folder in self._transfers.iterdir():
                if time.time() - folder.stat().st_mtime > KEEP_S:
                    shutil.rmtree(folder, ignore_errors=True)


def _plain(name: str) -> str:
    if not NAME.fullmatch(name):
        raise Refusal(f"{name!r} cannot name a folder.")
    return name


def _objects(git: Repository) -> Path:
    return git.own_file("objects").resolve()


def _lines(texts: Iterable[str]) -> bytes:
    return os.fsencode("".join(f"{text}\n" for text in texts))


def _present(git: Repository, commits: list[str]) -> list[str]:
    require_ids(*commits)
    asked = _lines(dict.fromkeys(commits))
    found = git.git("cat-file", "--batch-check=%(objectname) %(objecttype)", stdin=asked).text.split("\n")
    return [line.partition(" ")[0] for line in found if line.endswith(" commit")]


def _name_all(scratch: Repository, kind: str, ids: list[str]) -> None:
    require_ids(*ids)
    orders = (f"update refs/{kind}/{number} {object_id}" for number, object_id in enumerate(ids))
    scratch.git("update-ref", "--stdin", stdin=_lines(orders))
