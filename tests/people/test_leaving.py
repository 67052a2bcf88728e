"""What happens to a person's sessions when they may no longer operate."""

import pytest

from core.models import Project
from sessions_app.models import Launch, Session


@pytest.mark.parametrize(
    ("page", "form", "stopped_by"),
    [
        ("change", {"role": "admin", "is_active": "on"}, ""),
        ("change", {"role": "viewer", "is_active": "on"}, "admin"),
        ("change", {"role": "operator"}, "admin"),
        ("delete", {"post": "yes"}, "admin"),
    ],
)
def test_their_sessions_are_stopped_and_nobody_elses(admin, person, tmp_path, page, form, stopped_by):
    project, leaver = Project.objects.create(name="shop", path=str(tmp_path)), person("leaver").user
    for owner in (leaver, None):
        session = Session.objects.create(project=project, owner=owner)
        Launch.objects.create(id=session.next_launch_id, session=session, state="running")

    admin.post(f"/admin/auth/user/{leaver.pk}/{page}/", {"username": "leaver", **form}, format="multipart")

    assert [launch.stop_wanted_by for launch in Launch.objects.order_by("session_id")] == [stopped_by, ""]
