"""A person's forge token, and the hosts that push for them."""

import pytest
from django.contrib.auth.models import User

from core import roles
from node.wire.data import NodeFailed
from people import profiles
from review import publishing
from vault.models import Integration

FORGE, TOKEN = "https://git.example.invalid", "made-up-token"


def test_a_host_is_sent_it_only_once_it_is_granted_that_forge(faulty, monkeypatch, client):
    ann = User.objects.create_user("ann")
    roles.set_role(actor="test", user=ann, role="admin")
    own, other = (
        Integration.objects.create(name=name, provider="gitea", base_url=url)
        for name, url in (("Our forge", FORGE), ("Another", "https://other.example.invalid"))
    )
    profiles.change(actor=ann, user=ann, forge_url=FORGE, forge_token=TOKEN)
    worktree, answer, logins = faulty.worktree(), faulty.call, []

    def call(name, arguments, expected):
        if name != "git.push":
            return answer(name, arguments, expected)
        logins.append(arguments["login"])
        raise NodeFailed("That will do.")

    monkeypatch.setattr(faulty, "call", call)
    for granted in ([], [other], [own]):
        faulty.row.integrations.set(granted)
        with pytest.raises(NodeFailed):
            publishing.push_worktree(actor=ann, worktree=worktree)

    assert [login and login.token for login in logins] == [None, None, TOKEN]
    client.force_login(ann)
    assert "Our forge" in client.get(f"/admin/core/host/{faulty.id}/change/").content.decode()
