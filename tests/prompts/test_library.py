import pytest
from django.db import connection

from core.models import Project
from prompts.models import SavedPrompt


@pytest.fixture
def save(admin):
    with connection.cursor() as cursor:  # Django's flush after other tests does not know this table
        cursor.execute("DELETE FROM prompt_text")
    return lambda title="A title", body="A body", **fields: admin.post(
        "/api/prompts", {"title": title, "body": body, **fields}
    )


@pytest.fixture
def titles(admin):
    return lambda **query: [row["title"] for row in admin.get("/api/prompts", query).json()["results"]]


def test_search_finds_words_whole_tags_and_parts_of_titles(save, titles, admin):
    review = save("Review", "Look for races", category="quality", tags=["c++", "Pre-merge", "c++", ""]).json()
    save("100% coverage", "Add tests")

    assert review["tags"] == ["c++", "Pre-merge"]
    for typed in ("races", "quality", "C++", "pre-merge", "merge", "EVIE"):
        assert titles(q=typed) == ["Review"], typed
    assert (titles(tag="merge"), titles(q="%"), titles(tag="pre-MERGE")) == (
        [],
        ["100% coverage"],
        ["Review"],
    )

    url = f"/api/prompts/{review['id']}"
    admin.patch(url, {"body": "Look for leaks"})
    assert (titles(q="races"), titles(q="leaks")) == ([], ["Review"])
    assert (admin.delete(url).status_code, titles(q="leaks")) == (204, [])
    assert admin.post(f"{url}/use").status_code == 404


def test_a_project_sees_its_own_and_the_global_ones_most_used_first(save, titles, admin, client_as):
    shop, blog = (Project.objects.create(name=name, path=f"/{name}") for name in ("shop", "blog"))
    ids = [save(title, project_id=pk).json()["id"] for title, pk in (("all", None), ("shop", shop.pk))]
    save("blog", project_id=blog.pk)
    for used in (ids[0], ids[1], ids[0]):
        admin.post(f"/api/prompts/{used}/use")

    assert titles() == ["all", "shop", "blog"]
    assert titles(project=shop.pk) == ["all", "shop"]
    assert titles(project=shop.pk, scope="project") == ["shop"]
    assert admin.patch(f"/api/prompts/{ids[0]}", {"use_count": 99}).json()["use_count"] == 2
    admin.delete(f"/api/projects/{blog.pk}")
    assert titles(scope="global") == ["all", "blog"]
    assert client_as("viewer").get("/api/prompts").status_code == 403


def test_a_cap_gives_413_a_wrong_shape_400_and_text_is_literal(save, admin):
    body = "  {{name}} $HOME\n".ljust(32_768, "é")
    fullest = {"title": "t" * 200, "body": body, "category": "c" * 64}
    row = save(**fullest, tags=[f"{number:040}" for number in range(16)]).json()
    assert row["body"] == body

    over = [{name: f"{text}x"} for name, text in fullest.items()]
    for fields in (*over, {"tags": list("abcdefghijklmnopq")}, {"tags": ["t" * 41]}):
        assert save(**fields).status_code == 413
        assert admin.patch(f"/api/prompts/{row['id']}", fields).status_code == 413
    wrong = [{"title": ""}, {"title": 7}, {"body": " \n"}, {"body": None}, {"body": "a\0"}, {"tags": "a"}]
    for fields in (*wrong, {"tags": [1]}, {"project_id": 10**30}, {"project_id": "shop"}):
        assert save(**fields).status_code == 400, fields
    assert SavedPrompt.objects.get().body == body
