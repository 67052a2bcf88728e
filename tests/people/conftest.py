import pytest
from django.contrib.auth.models import User
from rest_framework.test import APIClient

from core import roles
from people.backends import WITHOUT_PASSWORD
from tests.review.conftest import begin, folder, project

__all__ = ["begin", "folder", "project"]


@pytest.fixture
def person(seeded):
    """`person("ann")` is a client that is logged in as an operator of that name, who is its `user`."""

    def make(name, role="operator", **profile):
        client = APIClient()
        client.user = User.objects.create_user(name)
        roles.set_role(actor="test", user=client.user, role=role)
        client.force_login(client.user, backend=WITHOUT_PASSWORD)
        if profile:
            response = client.patch("/api/me", profile)
            assert response.status_code == 200, response.data
        return client

    return make
