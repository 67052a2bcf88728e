import json
import random

import pytest

from claude_code.launching import tunables
from core import accounts
from core.models import Setting
from personas import descriptor
from tests.support.lab import PINNED_CLI_VERSION


def reasons(dropped):
    return {(item["layer"], item["key"]): item["reason"] for item in dropped}


def test_the_descriptor_is_public_and_marked_for_the_installed_version(client, ok):
    served = client.get("/api/cc/capability").json()
    assert (served["descriptor_version"], served["cli_version"]) == (2, PINNED_CLI_VERSION)
    assert (len(served["narrative"]), len(served["tunables"])) == (3, 7)
    assert all(feature["available"] for feature in served["commands"] + served["tunables"])
    suggested = {model["id"] for model in ok("get", "models")["results"]}
    assert {persona["model"] for persona in ok("get", "personas")["results"]} <= suggested


@pytest.mark.parametrize("value", [{"nope": 1}, {"effort": "loud"}, {"startup_commands": ["/plan"]}])
def test_the_instance_layer_refuses_what_a_launch_would_drop(admin, value):
    refused = admin.patch("/api/settings/cc_config", {"value": value})
    assert (refused.status_code, next(iter(value)) in refused.data["error"]) == (400, True)
    form = admin.post(
        "/admin/core/setting/cc_5Fconfig/change/", {"value": json.dumps(value)}, format="multipart"
    )
    assert (form.status_code, Setting.objects.get(key="cc_config").value) == (200, None)


def test_the_later_layer_wins_and_a_bad_value_lets_the_one_below_through(ok, project, receipt):
    instance = {
        "effort": "low",
        "output_style": "Concise",
        "co_authored_by": False,
        "startup_commands": ["/plan"],
    }
    Setting.objects.filter(key="cc_config").update(value=instance)  # as an earlier release could store it
    ok(
        "put",
        f"cc/config/account/{accounts.default().pk}",
        {"config": {"effort": "medium", "permission_mode": "plan"}},
    )
    own = {"effort": "high", "allowed_tools": ["Read", "Bash(git log:*)"], "startup_commands": ["/context"]}
    ok("put", "cc/config/persona/developer", {"config": own})
    fields = {"persona_id": "developer", "cc_config": {"effort": "max", "output_style": "Loud", "nope": 1}}
    session = ok("post", f"projects/{project.pk}/sessions", fields)

    answer = ok("post", f"cc/sessions/{session['id']}/launch-config")
    assert answer["flags"] == [
        "--permission-mode",
        "plan",
        "--effort",
        "max",
        "--allowedTools",
        "Read,Bash(git log:*)",
    ]
    assert answer["settings"] == {"outputStyle": "Concise", "includeCoAuthoredBy": False}
    assert answer["bootCommands"] == ["/context"]
    assert reasons(answer["dropped"]) == {
        ("instance", "startup_commands"): "scope not permitted",
        ("session", "output_style"): "invalid value",
        ("session", "nope"): "unknown tunable",
    }
    launched = receipt(**fields, permission_mode="acceptEdits")
    assert [(row["key"], row["layer"], row["overrides"]) for row in launched["config"][:2]] == [
        ("permission_mode", "launcher", ["account"]),
        ("effort", "session", ["instance", "account", "persona"]),
    ]
    assert launched["flags"].count("--permission-mode") == 1

    ok("patch", "settings/cc_config_enabled", {"value": False})
    off = {"enabled": False, "flags": [], "settingsPath": None, "bootCommands": [], "dropped": []}
    assert off.items() <= ok("post", f"cc/sessions/{session['id']}/launch-config").items()
    assert "--effort" not in receipt(**fields)["flags"]


def test_saving_a_layer_returns_what_it_dropped_and_refuses_skew(ok, admin):
    lines = ["/context", "/nope", "rm -rf .", "/model opus", "/rename", "/rename a\r!ls"]
    path = "cc/config/persona/tester"
    saved = ok("put", path, {"config": {"startup_commands": lines}, "expectedUpdatedAt": None})
    assert saved["config"] == {"startup_commands": ["/context"]}
    assert [item["reason"] for item in saved["dropped"]] == [
        "not a known /command: /nope",
        "not a known /command: rm -rf .",
        "not safe at startup: /model opus",
        "not safe at startup: /rename",
        "invalid value",
    ]
    ok("put", path, {"config": {"effort": "low"}, "expectedUpdatedAt": saved["updated_at"]})
    for stale in (saved["updated_at"], None):
        assert admin.put(f"/api/{path}", {"config": {}, "expectedUpdatedAt": stale}).status_code == 409
    assert ok("get", path)["config"] == {"effort": "low"}


def test_a_version_is_a_floor_and_an_unknown_one_holds_nothing_back():
    layers = {"persona": {"output_style": "Concise", "startup_commands": ["/plan"]}}
    assert [item.reason for item in tunables.resolve(descriptor.get(), layers, "1.0.9").dropped] == [
        "requires CC 1.0.81+ (have 1.0.9)",
        "requires CC 2.1.0+ (have 1.0.9)",
    ]
    for version in ("2.1.0", "10.0.0", None):
        assert tunables.resolve(descriptor.get(), layers, version).dropped == []


def test_every_value_is_chosen_overridden_or_dropped():
    chance = random.Random(3)
    values = [
        "low",
        "plan",
        "Concise",
        True,
        0,
        1.5,
        [],
        ["Read"],
        ["/plan"],
        ["--x"],
        [1],
        {"a": 1},
        "",
        [[]],
    ]
    keys = [*descriptor.get().tunables, "other"]
    for _ in range(500):
        layers = {
            layer: {key: chance.choice(values) for key in chance.sample(keys, 4)} for layer in tunables.LAYERS
        }
        result = tunables.resolve(descriptor.get(), layers, None)
        counted = [
            (layer, choice.key)
            for choice in result.choices.values()
            for layer in [*choice.overrides, choice.layer]
        ]
        counted += [(item.layer, item.key) for item in result.dropped]
        assert sorted(counted) == sorted((layer, key) for layer in layers for key in layers[layer])
        assert list(result.choices) == [key for key in keys if key in result.choices]
        assert "--x" not in tunables.emit(descriptor.get(), result).flags
