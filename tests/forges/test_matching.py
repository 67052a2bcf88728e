import pytest

from forges import projects, rate_limits
from tests.support.repositories import add_remote, git
from vault.integrations.calls import ServiceResponse

GITEA = {"base_url": "https://git.example.invalid/sub"}


@pytest.mark.parametrize(
    ("provider", "values", "remote", "expected"),
    [
        ("github", {}, "git@github.com:acme/app.git", "acme/app"),
        ("github", {}, "git@github.com-work:acme/app", "acme/app"),
        ("github", {}, "https://me:secret@github.com/acme/app.git/", "acme/app"),
        ("github", {}, "https://github.com.example.invalid/acme/app", None),
        ("github", {}, "https://github.com/acme/..", None),
        ("github", {}, "/srv/acme/app.git", None),
        ("github", {"org_id": "ACME"}, "git@github.com:acme/app", "acme/app"),
        ("github", {"org_id": "other"}, "git@github.com:acme/app", None),
        ("github", {"base_url": "https://code.invalid/api/v3"}, "git@code.invalid:acme/app", "acme/app"),
        ("github", {"base_url": "https://code.invalid/api/v3"}, "git@github.com:acme/app", None),
        ("gitea", GITEA, "https://git.example.invalid:443/sub/acme/app.git", "acme/app"),
        ("gitea", GITEA, "https://git.example.invalid:3000/acme/app.git", None),
        ("forgejo", GITEA, "ssh://git@git.example.invalid:2222/acme/app.git", "acme/app"),
        ("forgejo", {**GITEA, "git_host": "Work"}, "work:acme/app.git", "acme/app"),
        ("gitlab", {}, "git@gitlab.com:acme/app", None),
    ],
)
def test_an_integration_serves_the_remotes_of_its_host(admin, project, provider, values, remote, expected):
    """No request is made."""
    git(project.path, "remote", "add", "origin", remote)
    admin.post("/api/integrations", {"name": "a", "provider": provider, "values": {"token": "t", **values}})

    forge = projects.of_project(project)

    assert (forge and forge.repository) == expected
    assert "secret" not in (forge.address if forge else "")


def test_without_an_integration_the_link_stays(start, folder, tmp_path):
    add_remote(folder, tmp_path / "bare.git", known_as="https://gitlab.example.invalid/acme/app.git")
    work = start()
    assert work.post(title="A").data["code"] == "NO_FORGE"
    git(work.cwd, "push", "origin", "HEAD")

    draft = work.get("/draft").json()

    assert draft["forge"] is None
    assert draft["link"].startswith("https://gitlab.example.invalid/acme/app/-/merge_requests/new?")
    assert work.ok("/refresh")["pull_request"] is None


@pytest.mark.parametrize(
    ("status", "headers", "body", "pause_s"),
    [
        (200, {"x-ratelimit-remaining": "1", "x-ratelimit-reset": "1100"}, b"", 0),
        (200, {"x-ratelimit-remaining": "0", "x-ratelimit-reset": "1100"}, b"", 100),
        (403, {}, b"Resource not accessible", 0),
        (403, {}, b"You have exceeded a secondary rate limit", 60),
        (403, {"retry-after": "7"}, b"", 7),
        (429, {"retry-after": "9" * 400}, b"", 3600),
        (429, {"retry-after": "soon"}, b"", 60),
        (
            429,
            {"retry-after": "Thu, 01 Jan 1970 00:02:00 GMT", "date": "Thu, 01 Jan 1970 00:01:30 GMT"},
            b"",
            30,
        ),
    ],
)
def test_the_pause_is_the_one_that_the_forge_asks_for(status, headers, body, pause_s):
    assert rate_limits.pause_s(ServiceResponse(status, headers, body), now=1000) == pause_s
