import os
import subprocess

import pytest
from rest_framework.test import APIClient

from artifacts import roots, store
from common.errors import Refusal
from core.models import Project
from node.files import serving
from tests.artifacts.workshop import HOSTED
from tests.support.pictures import opened, picture

POLICY = (
    "default-src 'none'; img-src 'self' data:; style-src 'unsafe-inline'; font-src data:; "
    "media-src 'self' data:; sandbox"
)
INERT = {
    "Content-Security-Policy": POLICY,
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "private, no-store",
    "Referrer-Policy": "no-referrer",
}


def test_the_live_file_goes_first_and_then_its_copy(shop, tmp_path):
    path = shop.write('a "b"\r\n报告.html', "as written")
    shop.listed()
    path.write_text("by hand")
    response = shop.raw(path.name)
    assert response.content == b"by hand"
    assert INERT.items() <= dict(response.headers).items()
    assert response["Content-Type"] == "text/html; charset=utf-8"
    assert response["Content-Disposition"] == "inline; filename*=utf-8''a%20_b___%E6%8A%A5%E5%91%8A.html"
    assert shop.raw(path.name, download=True)["Content-Disposition"].startswith("attachment")

    path.unlink()
    path.symlink_to(shop.put(tmp_path / "private.html", "private"))
    assert shop.raw(path.name).content == b"as written"

    path.unlink()
    store.path_of(shop.listed()[path.name]["sha256"]).write_text("damaged")
    assert shop.raw(path.name).status_code == 410
    assert shop.raw(path.name, version=0).status_code == 404


def test_each_refusal_has_its_status_and_is_as_inert_as_a_file(shop, tmp_path):
    shop.set("artifact_serve_max_bytes", 10)
    outside = shop.put(tmp_path / "outside/private.md", "private")
    (shop.folder / "link.md").symlink_to(outside)
    (shop.folder / "door").symlink_to(outside.parent)
    (tmp_path / "way-in.md").symlink_to(shop.put("inside.md", "fine"))
    os.mkfifo(shop.folder / "pipe.md")
    (shop.folder / "folder.md").mkdir()
    shop.put("../outside/dots.md", "private")
    shop.put("../shop-next-door/near.md", "private")
    shop.put("large.md", "x" * 11)
    expected = {
        **dict.fromkeys(["link.md", "door/private.md", "../outside/dots.md", "../way-in.md"], 403),
        "../shop-next-door/near.md": 403,
        "pipe.md": 415,
        "folder.md": 415,
        "large.md": 413,
        "gone.md": 410,
    }
    for name in expected:
        shop.publish(shop.folder / name)
    shop.chat.assistant(HOSTED)

    answers = {name: shop.raw(os.path.basename(name)) for name in expected} | {HOSTED: shop.raw(HOSTED)}

    assert {name: answer.status_code for name, answer in answers.items()} == {**expected, HOSTED: 400}
    others = [shop.client.get("/api/artifacts/0/raw"), APIClient().get("/api/artifacts/1/raw")]
    for answer in (*answers.values(), *others):
        assert INERT.items() <= dict(answer.headers).items()
    assert not store.folder().exists()


def test_a_project_around_the_home_serves_worktrees_but_no_secret(shop, home, tmp_path):
    Project.objects.create(name="everything", path=tmp_path)
    key = shop.put(home / "encryption.key", "secret")
    (shop.folder / "soft.md").symlink_to(key)
    (shop.folder / "hard.md").hardlink_to(key)
    secrets = [key, shop.folder / "soft.md", shop.folder / "hard.md"]
    secrets += [shop.put(tmp_path / name, "secret") for name in ("claude/settings.json", ".claude.json")]
    for path in secrets:
        shop.publish(path)
    shop.write(home / "worktrees/one/fine.md", "fine")

    assert [shop.raw(path.name).status_code for path in secrets] == [403] * 5
    assert shop.raw("fine.md").content == b"fine"


def test_a_git_worktree_is_a_root_only_if_it_points_back(shop, tmp_path):
    git = ["git", "-C", shop.folder, "-c", "user.name=t", "-c", "user.email=t@example.com"]
    for arguments in (["init"], ["commit", "--allow-empty", "-m", "x"], ["worktree", "add", "../branch"]):
        subprocess.run([*git, *arguments], check=True, capture_output=True)
    shop.put(".git/worktrees/false/gitdir", f"{tmp_path}/.git\n")

    assert roots.current().holds(f"{tmp_path}/branch/a.md")
    assert not roots.current().holds(f"{tmp_path}/a.md")
    shop.set("artifact_serve_roots", [f"{tmp_path}/chosen"])
    assert roots.current().open == (f"{tmp_path}/chosen/",)


@pytest.mark.parametrize("swap", ["file", "link", "pipe", "folder"])
def test_a_file_that_is_swapped_after_the_check_is_refused(shop, tmp_path, monkeypatch, swap):
    path, other = shop.put("docs/a.md", "public"), shop.put(tmp_path / "outside/a.md", "secret")
    allowed, real_open = roots.current(), serving._open_without_links

    def swap_then_open(real):
        (path.parent if swap == "folder" else path).rename(tmp_path / "aside")
        {
            "file": lambda: other.rename(path),
            "link": lambda: path.symlink_to(other),
            "pipe": lambda: os.mkfifo(path),
            "folder": lambda: path.parent.symlink_to(other.parent),
        }[swap]()
        return real_open(real)

    monkeypatch.setattr(serving, "_open_without_links", swap_then_open)
    with pytest.raises(Refusal) as refused:
        serving.read(allowed, str(path))
    assert refused.value.status == 403


def test_types_come_from_the_name_and_images_and_pdfs_have_thumbnails(shop):
    files = {
        "a.xhtml": "<html>",
        "b.PNG": picture(size=(1120, 100)),
        "c.pdf": picture("PDF"),
        "d.pdf": "%PDF",
    }
    for name, content in files.items():
        shop.publish(shop.put(name, content))

    types = [shop.raw(name)["Content-Type"] for name in files]

    assert types == ["application/octet-stream", "image/png", "application/pdf", "application/pdf"]
    small = [shop.client.get(f"/api/artifacts/{shop.listed()[name]['id']}/thumbnail") for name in files]
    assert [answer.status_code for answer in small] == [415, 200, 200, 415]
    assert [opened(answer.content).width for answer in small[1:3]] == [560, 560]
