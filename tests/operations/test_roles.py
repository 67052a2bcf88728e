"""Every route of the URL map, with every method, as every kind of caller.

A route that no table here names must refuse all but admins. So a new one fails until it is listed.
"""

import re

import pytest
from django.contrib.admindocs.views import extract_views_from_urlpatterns, simplify_regex
from django.contrib.auth.models import User
from django.urls import Resolver404, get_resolver, resolve
from drf_spectacular.generators import SchemaGenerator
from rest_framework.test import APIClient
from websockets.exceptions import ConnectionClosed, InvalidStatus

from commander_site.asgi import CONSUMERS
from tests.support.commander import Terminal

METHODS = ("GET", "POST", "PUT", "PATCH", "DELETE")
CALLERS = ("anyone", "logged in", "viewer", "operator", "admin")
SAMPLES = ("999999", "00000000-0000-4000-8000-000000000000", "0-0", "0", "personas")

# Lines of methods and routes. A `*` stands for one parameter.
LEAST_ROLE = {
    "anyone": """
        GET /healthz /login /login/status /setup /invite /admin /admin/login/ /api/cc/capability
        GET /login/sso /login/sso/callback /login/link
        POST /login/link
        POST /login /logout /setup /invite /admin/logout/ /api/hooks/*
    """,
    "viewer": """
        GET / /api/schema /api/docs /api/me /api/tokens /api/cc/status /api/projects /api/projects/*
        GET /api/personas /api/personas/* /api/personas/*/cc-agents /api/personas/*/prompt-history
        GET /api/personas/*/skills /api/personas/*/mcp-bindings /api/mcp/bindings/* /api/skill-packs
        GET /api/models /api/cc/agents /api/cc/config/persona/* /api/projects/*/sessions /api/approvals
        GET /api/sessions /api/sessions/* /api/sessions/*/screen /api/sessions/*/prompts /api/sessions/*/usage
        GET /api/sessions/*/turns
        GET /api/rules /api/projects/*/rules
        POST /api/sessions/*/read
        GET /api/sessions/*/chain /api/sessions/close-policy /api/sessions/*/budget
        GET /api/tasks /api/tasks/* /api/runs /api/runs/* /api/deletions/*/* /api/wall
        GET /api/workflows /api/workflows/* /api/workflow-runs /api/workflow-runs/*
        POST /api/tokens /api/me/sign-on
        PATCH /api/me
        DELETE /api/tokens/*
    """,
    "operator": """
        GET /api/folders /api/projects/suggestions /api/accounts /api/accounts/* /api/accounts/*/status
        GET /api/cc/config/account/* /api/manifest /api/mcp/servers /api/outside-agents
        POST /api/projects /api/projects/*/sessions /api/projects/*/launch-preview /api/approvals/*
        PATCH DELETE /api/projects/* /api/sessions/* /api/sessions/*/prompts/*
        GET POST /api/mcp/connections
        POST /api/mcp/sign-ins
        DELETE /api/mcp/connections/*
        POST /api/cc/sessions/*/launch-config /api/mcp/sessions/*/launch-config
        POST /api/sessions/*/launch /api/sessions/*/stop /api/sessions/*/prompts /api/sessions/*/screenshots
        POST /api/sessions/*/prompts/reorder /api/sessions/*/prompts/*/resend
        POST /api/sessions/*/prompts/pause /api/sessions/*/prompts/resume
        POST DELETE /api/sessions/*/prompts/*/hold
        POST DELETE /api/sessions/restore
        GET /api/budgets
        GET /api/personas/*/scorecard /api/blame /api/blame/commits /api/sessions/*/blame
        GET /api/rule-offers /api/pools /api/pools/* /api/hosts /api/hosts/*
        POST DELETE /api/rule-offers/*
        DELETE /api/projects/*/rules/*
        PATCH /api/sessions/*/archive
        GET /api/sessions/*/commands /api/claude-sessions/*/boot-prompts /api/launch-choices
        POST DELETE /api/projects/*/launch-choices
        GET /api/projects/*/branches /api/projects/*/pull-requests/*
        POST /api/worktrees/*/shell
        GET POST /api/vault /api/notifications/channels /api/screenshots /api/prompts
        GET PATCH DELETE /api/vault/* /api/notifications/channels/* /api/screenshots/* /api/prompts/*
        POST /api/vault/*/reveal /api/notifications/presence /api/notifications/channels/*/test
        GET /api/vault/*/replaced
        POST /api/vault/*/restore
        GET /api/sessions/*/diff /api/sessions/*/diff/size /api/sessions/*/checkout /api/worktrees
        GET /api/worktrees/*
        GET /api/sessions/*/commits
        POST /api/sessions/*/diff/viewed /api/sessions/*/diff/looks
        POST /api/worktrees/compare /api/worktrees/clean-up /api/worktrees/*/rebase
        GET /api/worktrees/*/check
        POST /api/worktrees/*/check /api/worktrees/*/check/send
        DELETE /api/worktrees/*/check
        GET /api/worktrees/*/pull-request /api/worktrees/*/pull-request/draft
        POST /api/worktrees/*/pull-request /api/worktrees/*/pull-request/push
        POST /api/worktrees/*/pull-request/refresh /api/worktrees/*/pull-request/send
        POST /api/sessions/*/comments /api/sessions/*/commit /api/sessions/*/push
        GET /api/sessions/*/hand-off /api/sessions/*/send-back
        POST /api/sessions/*/hand-off /api/sessions/*/send-back
        GET POST /api/worktrees/*/land
        GET /api/landings /api/landings/*
        POST /api/landings/*/cancel /api/landings/*/send-back
        DELETE /api/sessions/*/worktree /api/worktrees/*
        GET /api/usage/stats /api/usage/stats/progress /api/usage/export /api/usage/window
        GET /api/artifacts /api/artifacts/* /api/artifacts/*/raw /api/artifacts/*/thumbnail
        GET /api/screenshots/*/image /api/screenshots/*/base /api/screenshots/*/thumbnail
        POST /api/artifacts/prune /api/artifacts/sync /api/screenshots/*/annotate /api/screenshots/*/tag
        POST /api/prompts/*/use /api/sessions/*/move /api/tasks /api/tasks/*/retry /api/runs
        POST /api/tasks/batch /api/tasks/cancel-queued /api/tasks/*/cancel
        POST /api/workflows/*/runs /api/workflow-runs/*/pause /api/workflow-runs/*/take-over
        POST /api/workflow-runs/*/resume /api/workflow-runs/*/retry /api/workflow-runs/*/cancel
        DELETE /api/workflow-runs/*
        DELETE /api/tasks/* /api/artifacts/*
        GET /api/schedules /api/schedules/* /api/schedules/*/history /api/schedules/preview
        POST /api/schedules /api/schedules/*/run
        PATCH DELETE /api/schedules/*
        GET /api/triggers /api/triggers/* /api/triggers/*/deliveries
        GET /api/quota /api/sessions/*/quota
        GET POST PATCH DELETE /api/accounts/*/login
        GET /api/search /api/transcripts/stats /api/transcripts/archive /api/transcripts/folders
        GET /api/claude-sessions /api/claude-sessions/* /api/claude-sessions/*/prompts
        GET /api/claude-sessions/*/agents /api/claude-sessions/*/export /api/claude-sessions/*/messages
        GET /api/claude-sessions/*/messages/* /api/claude-sessions/*/messages/*/images/*
        POST /api/claude-sessions/*/resume /api/claude-sessions/*/brief
        POST /api/claude-sessions/*/trash /api/claude-sessions/*/restore
    """,
}
SOCKETS = {
    "^ws$": "/ws?session={id}",
    "^ws/events$": "/ws/events",
    "^ws/screens$": "/ws/screens",
    "": "/ws/unknown",
}


def written_down():
    table = {}
    for role, lines in LEAST_ROLE.items():
        for words in map(str.split, lines.strip().splitlines()):
            routes = [word for word in words if word not in METHODS]
            table |= {(method, route): role for method in words if method in METHODS for route in routes}
    return table


def sample_path(route, view):
    """Parameters that lead to this very view."""
    count = route.count("*")
    for last in SAMPLES:
        for values in ([last] * count, [SAMPLES[1], SAMPLES[2], last][:count]):
            path = route.replace("*", "{}").format(*values, *[last] * count)
            try:
                if resolve(path).func is view:
                    return path
            except Resolver404:
                continue
    return None


def routes():
    for view, pattern, _, _ in extract_views_from_urlpatterns(get_resolver().url_patterns):
        if "(?!" in pattern:  # the console's deep links
            yield "/", "/sessions/1", view
            continue
        route = re.sub(r"<[^>]+>", "*", simplify_regex(pattern))
        path = sample_path(route, view)
        assert path or route.startswith("/admin/"), f"Add a sample parameter for {route}"
        yield route, path or route.replace("*", "1"), view


def offered(view):
    """A method that a view of the API lacks can do nothing."""
    if not hasattr(view, "cls"):
        return ["GET", "POST"]
    names = getattr(view, "actions", None) or dir(view.cls)
    return [name.upper() for name in view.cls.http_method_names if name in names and name.upper() in METHODS]


def is_refused(response):
    to_login = response.status_code == 302 and "login" in response["Location"]
    return response.status_code in (401, 403) or to_login


def test_the_schema_names_the_same_roles():
    table = written_down()
    paths = SchemaGenerator().get_schema(request=None, public=True)["paths"]
    named = {
        (method.upper(), re.sub(r"\{\w+\}", "*", path)): operation["x-least-role"]
        for path, operations in paths.items()
        for method, operation in operations.items()
    }

    assert {route: role for route, role in named.items() if role != table.get(route, "admin")} == {}


def test_each_route_refuses_every_caller_below_its_role_and_no_other(client_as):
    nobody = APIClient()
    nobody.force_login(User.objects.create(username="roleless"), "django.contrib.auth.backends.ModelBackend")
    clients = {"anyone": APIClient(), "logged in": nobody, **{role: client_as(role) for role in CALLERS[2:4]}}
    table, seen, wrong = written_down(), set(), []
    for route, path, view in routes():
        for method in offered(view):
            seen.add((method, route))
            least = table.get((method, route), "admin")
            if least == "anyone" or route in ("/logout", "/admin/logout/", "/admin/login/", "/admin"):
                continue
            for caller in CALLERS[: min(CALLERS.index(least) + 1, len(clients))]:
                response = clients[caller].generic(method, path, "{}", "application/json")
                if response.status_code != 405 and is_refused(response) == (caller == least):
                    wrong.append(f"{method} {route} as {caller}: {response.status_code}")
    assert not wrong, "\n".join(wrong)
    assert {route for _, route in table} <= {route for _, route in seen}
    assert len(seen) > 200


def test_each_socket_needs_a_role_and_closes_when_its_user_is_disabled(commander):
    assert SOCKETS.keys() == CONSUMERS.keys()
    shell = commander.launch(mode="shell")
    token = commander.new_token("watcher", "viewer")
    paths = [path.format(id=shell.id) for path in SOCKETS.values()]
    for path in paths:
        for headers in ({}, {"Authorization": "Bearer cmdr_wrong"}):
            with pytest.raises(InvalidStatus, match="403"):
                commander.socket(path, additional_headers=headers)
    opened = [Terminal(commander.socket(path, token=token)) for path in paths[:-1]]

    disable = (
        "from django.test import Client; client = Client(SERVER_NAME='localhost'); "
        "from commander_site.pages import BACKEND; "
        "client.force_login(User.objects.get(username='robot'), BACKEND); "
        "client.post(f'/admin/auth/user/{User.objects.get(username=\"watcher\").pk}/change/', "
        "{'username': 'watcher', 'role': 'viewer'})"
    )
    assert commander.run("shell", "-c", disable).returncode == 0

    for socket in opened:
        with pytest.raises(ConnectionClosed, match="4401"):
            socket.expect("nothing")
    with pytest.raises(InvalidStatus, match="403"):
        commander.socket(paths[0], token=token)
