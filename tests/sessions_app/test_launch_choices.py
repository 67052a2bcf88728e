"""What the launcher remembers."""

from django.contrib.auth.models import User

from sessions_app.models import LaunchChoices


def test_choices_are_one_persons_and_the_latest_replace_the_earlier(admin, project):
    other = LaunchChoices.objects.create(user=User.objects.create(username="other"), project=project)
    path = f"/api/projects/{project.pk}/launch-choices"
    assert admin.get("/api/launch-choices").data["results"] == []

    admin.post(path, {"worktree": True}, format="json")
    admin.post(path, {"persona_id": "gone", "account_id": 999, "budget_usd": 2}, format="json")

    (row,) = admin.get("/api/launch-choices").data["results"]
    assert row["choices"].items() >= {"persona_id": "gone", "account_id": 999, "worktree": False}.items()
    for refused in ({"task": "words"}, {"permission_mode": "any"}, {"budget_usd": -1}, []):
        assert admin.post(path, refused, format="json").status_code == 400
    assert admin.delete(path).status_code == 204
    assert list(LaunchChoices.objects.all()) == [other]
