import hashlib
import json
import random
import struct
import zlib
from pathlib import Path

import pytest

from artifacts import images
from artifacts.models import Screenshot
from artifacts.screenshots import services, tagger
from claude_code.program.scripted_model import error, tool
from claude_code.terminal import paste
from common.errors import Refusal
from core import accounts, options
from core.models import Account, Project
from sessions_app.models import Session
from tests.support.lab import PINNED_CLI
from tests.support.pictures import data_url, noisy_picture, opened, picture, sideways_photo
from usage import reports

PNG = picture()


@pytest.fixture
def add(home, admin):
    def post(content=PNG, media_type="image/png", **fields):
        response = admin.post("/api/screenshots", {"data_url": data_url(content, media_type), **fields})
        assert response.status_code == 201, response.content
        return response.json()

    return post


def claiming(width, height):
    header = b"IHDR" + struct.pack(">II", width, height) + PNG[24:29]
    return PNG[:12] + header + struct.pack(">I", zlib.crc32(header)) + PNG[33:]


def test_each_format_is_kept_as_it_came_and_a_photo_is_turned_upright(add, admin):
    for kind in ("png", "jpeg", "webp", "gif"):
        content = picture(kind)
        row = add(content, f"image/{kind}")
        assert (row["width"], row["height"], row["sha256"]) == (60, 40, hashlib.sha256(content).hexdigest())
        assert Path(row["path"]).read_bytes() == admin.get(f"/api/screenshots/{row['id']}/image").content
    for mode, colour in (("I;16", 32768), ("LA", 128), ("P", 3), ("1", 1)):
        small = admin.get(f"/api/screenshots/{add(picture(mode=mode, colour=colour))['id']}/thumbnail")
        assert opened(small.content).size == (60, 40)

    photo = add(sideways_photo(), "image/jpeg")

    upright = opened(Path(photo["path"]).read_bytes())
    assert upright.size == (photo["width"], photo["height"]) == (40, 60)
    assert upright.getpixel((20, 5))[0] > 200
    assert images.ORIENTATION_TAG not in upright.getexif()


def test_a_false_cut_or_huge_image_is_refused_and_stores_nothing(home, admin):
    refusals = [
        *((url, 400) for url in ("", "https://example.com/a.png", "data:image/png,abc", 7, None)),
        *((f"data:image/png;base64,{rest}", 400) for rest in ("", "@@@@", "é", "\0", "\ud800")),
        (data_url(b"<svg/>", "image/svg+xml"), 400),
        (data_url(b"<script>"), 400),
        (data_url(picture("JPEG")), 400),
        (data_url(PNG[:-20]), 400),
        *((data_url(picture(kind, (600, 400))[:-30], f"image/{kind}"), 400) for kind in ("jpeg", "webp")),
        *((data_url(claiming(*size)), 413) for size in ((8001, 8000), (20_000, 1), (99_999, 99_999))),
    ]
    for url, status in refusals:
        body = json.dumps({"data_url": url})
        assert admin.post("/api/screenshots", body, content_type="application/json").status_code == status, (
            url
        )
    for fields in ({"session": 99}, {"project_id": 99}, {"project": [1]}, {"note": "x" * 2001}):
        assert admin.post("/api/screenshots", {"data_url": data_url(PNG), **fields}).status_code == 400
    assert (Screenshot.objects.count(), list(home.glob("screenshots/*"))) == (0, [])


@pytest.mark.filterwarnings("ignore:::PIL.TiffImagePlugin")
def test_a_damaged_image_is_read_or_refused_but_never_crashes():
    dice, refused = random.Random(7), 0
    for kind in ("png", "jpeg", "webp", "gif") * 40:
        content = bytearray(sideways_photo() if kind == "jpeg" else picture(kind))
        content[dice.randrange(len(content))] = dice.randrange(256)
        try:
            assert images.checked(bytes(content), f"image/{kind}").width
        except Refusal:
            refused += 1
    assert refused > 40


def test_annotating_twice_keeps_the_pristine_image_and_the_path(add, admin, home):
    row = add()
    url, path = f"/api/screenshots/{row['id']}", Path(row["path"])
    assert admin.get(f"{url}/base").content == PNG

    for marked in (picture(colour="red"), picture(size=(30, 20))):
        answer = admin.post(f"{url}/annotate", {"data_url": data_url(marked)}).json()
        assert path.read_bytes() == marked
        assert Path(f"{path}.orig").read_bytes() == admin.get(f"{url}/base").content == PNG

    measures = (answer["path"], answer["size"], answer["width"], answer["sha256"])
    assert measures == (str(path), len(marked), 30, hashlib.sha256(marked).hexdigest())
    for media_type in ("image/jpeg", "image/png"):
        refused = admin.post(f"{url}/annotate", {"data_url": data_url(picture("JPEG"), media_type)})
        assert refused.status_code == 400
    assert admin.delete(url).status_code == 204
    assert list(home.glob("screenshots/*")) == []

    photo = add(picture("JPEG"), "image/jpeg")
    admin.post(f"/api/screenshots/{photo['id']}/annotate", {"data_url": data_url(picture(mode="RGBA"))})
    assert opened(Path(photo["path"]).read_bytes()).format == "JPEG"


def test_a_large_image_is_attached_as_a_copy_that_follows_it(add, admin, home):
    small, large = (Screenshot.objects.get(pk=add(each)["id"]) for each in (PNG, noisy_picture((900, 600))))
    assert Path(services.attach(small).sent) == small.path

    copy = Path(services.attach(large).sent)
    assert paste.MAX_ATTACHED_BYTES / 2 < copy.stat().st_size <= paste.MAX_ATTACHED_BYTES
    admin.post(f"/api/screenshots/{large.pk}/annotate", {"data_url": data_url(PNG)})
    assert opened(copy.read_bytes()).size == opened(PNG).size
    admin.delete(f"/api/screenshots/{large.pk}")
    assert list(home.glob("screenshots/*")) == [small.path]


def test_a_full_disk_adds_nothing_and_spoils_nothing(add, admin, home, full_disk):
    row, body = add(), {"data_url": data_url(picture(colour="red"))}
    full_disk()

    answers = [
        admin.post(url, body) for url in ("/api/screenshots", f"/api/screenshots/{row['id']}/annotate")
    ]

    assert [answer.status_code for answer in answers] == [503, 503]
    assert {path.read_bytes() for path in home.glob("screenshots/*")} == {PNG}
    assert Screenshot.objects.get().sha256 == row["sha256"]


def test_the_gallery_finds_words_and_whole_tags_in_capped_pages(add, admin, client_as):
    first, second, _ = (add(note=note)["id"] for note in ("The checkout is broken", "", ""))
    found = {"ai_description": "A login form", "visible_text": "Wrong password", "context": "signin-bug.png"}
    found["ai_tags"] = ["c++", "été", "dark mode"]
    Screenshot.objects.filter(pk=second).update(**found)
    admin.patch(f"/api/screenshots/{second}", {"category": "bugs"})

    def ids(**query):
        return [row["id"] for row in admin.get("/api/screenshots", query).json()["results"]]

    file = Screenshot.objects.get(pk=second).path
    assert ids(q="checkout") == [first]
    for words in ("login", "password wrong", "bugs", "C++", "dark", "signin-bug.png", file.name, str(file)):
        assert ids(q=words) == [second]
    assert (ids(tag="été"), ids(tag="ét"), ids(q="'; --%")) == ([second], [], [])
    options.change(actor="test", key="screenshots_page_max", value=2)
    assert len(ids()) == len(ids(limit=500)) == 2
    assert client_as("viewer").get(f"/api/screenshots/{first}/image").status_code == 403


def test_the_tagger_bills_the_sessions_account_shows_a_failure_and_can_be_off(add, admin, lab, monkeypatch):
    monkeypatch.setenv("COMMANDER_CLAUDE_BIN", str(PINNED_CLI))
    account = Account(name="Second", config_dir=str(lab.config_dir))
    accounts.save(actor="test", account=account, env=lab.account_env)
    project = Project.objects.create(name="shop", path=lab.project)
    session = Session.objects.create(project=project, account=account, claude_session_id="a" * 36)
    row = add(session=session.pk, note="RUN:tag", category="mine")
    url = f"/api/screenshots/{row['id']}"
    assert (row["project_id"], row["tag_status"]) == (project.pk, "pending")

    lab.model.scripts["tag"] = [[error(400, "invalid_request_error")]]
    assert tagger.tag_next()
    assert not tagger.tag_next()
    assert "scripted failure" in admin.get(url).json()["tag_error"]

    said = {"description": "A teal box", "tags": ["Teal", "teal", "x" * 99], "category": "ui"}
    lab.model.scripts["tag"] = [[tool("StructuredOutput", **said)]]
    assert admin.post(f"{url}/tag").json()["tag_status"] == "pending"
    tagger.tag_next()
    (row,) = admin.get("/api/screenshots", {"q": "box"}).json()["results"]
    assert (row["tag_status"], row["ai_tags"], row["category"]) == ("done", ["teal", "x" * 40], "mine")
    assert (
        reports.of_conversations({"a" * 36}).totals.output >= lab.model.requests[-1].billed["output_tokens"]
    )

    waiting, asked = add(session=session.pk), len(lab.model.requests)
    options.change(actor="test", key="screenshots_tagger_enabled", value=False)
    tagger.tag_next()
    assert Screenshot.objects.get(pk=waiting["id"]).tag_status == add()["tag_status"] == "off"
    assert (admin.post(f"{url}/tag").status_code, len(lab.model.requests)) == (409, asked)


def test_a_screenshot_stays_until_its_message_has_gone(add, admin, tmp_path):
    session = Session.objects.create(project=Project.objects.create(name="shop", path=tmp_path), title="Cart")
    add()
    screenshot = Screenshot.objects.get()
    path = f"/api/screenshots/{screenshot.pk}"
    admin.post(f"/api/sessions/{session.pk}/screenshots", {"screenshot_ids": [screenshot.pk], "text": "Look"})

    for state in ("queued", "sending", "unknown"):
        session.prompts.update(state=state)
        refusal = admin.delete(path)
        assert (refusal.status_code, screenshot.path.exists()) == (409, True)
        assert "the session Cart" in refusal.data["error"]
    assert admin.get(f"/api/deletions/screenshot/{screenshot.pk}").data["in_use"] == refusal.data["error"]

    session.prompts.update(state="confirmed")
    assert admin.delete(path).status_code == 204
    with pytest.raises(Refusal, match="has been deleted"):
        services.hold([screenshot])
