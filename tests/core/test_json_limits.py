import json
import random
import tracemalloc

import pytest
from django import forms
from django.contrib import admin as django_admin
from django.contrib.auth.models import User

from core import json_limits, options
from core.models import Project
from sessions_app import services
from tests.operations.test_roles import offered, routes

DEEP = '{"a":' * 940 + "1" + "}" * 940


def measured(value):
    """The depth of a parsed value, and its longest list or object."""
    if not isinstance(value, list | dict):
        return 0, 0
    inner = [measured(one) for one in (value.values() if isinstance(value, dict) else value)]
    return 1 + max((depth for depth, _ in inner), default=0), max([len(value), *(size for _, size in inner)])


def test_the_text_is_measured_as_its_parsed_value_would_be(monkeypatch):
    monkeypatch.setattr(json_limits, "MAX_DEPTH", 3)
    monkeypatch.setattr(json_limits, "MAX_LENGTH", 4)
    dice = random.Random(13)

    def text():
        return "".join(dice.choices('[]{},"\\\né', k=dice.randrange(8)))

    def value(depth):
        if not depth or dice.random() < 0.4:
            return dice.choice([text(), 1.5, None])
        inner = [value(depth - 1) for _ in range(dice.choice([0, 1, 2, 2, 4, 5]))]
        return inner if dice.random() < 0.5 else {text(): one for one in inner}

    refused = 0
    for _ in range(500):
        sample = value(4)
        depth, length = measured(sample)
        encoded = json.dumps(sample, indent=dice.choice([None, 1]))
        if depth > 3 or length > 4:
            refused += 1
            with pytest.raises(json_limits.TooComplex):
                json_limits.loads(encoded)
        else:
            assert json_limits.loads(encoded) == sample
    assert 50 < refused < 450


@pytest.fixture
def session_path(seeded, tmp_path):
    project = Project.objects.create(name="shop", path=str(tmp_path))
    return f"/api/sessions/{services.create(actor='test', project=project).pk}"


def test_a_huge_or_deep_body_gets_a_small_refusal_before_it_is_parsed(admin, session_path):
    reorder, row = f"{session_path}/prompts/reorder", "[" + ",".join(["[]"] * 4000) + "]"
    for method, path, body, limit in [
        ("POST", reorder, json.dumps({"ids": ["x"] * 500_000}), "5,000 entries"),
        ("POST", reorder, '{"ids": [' + ",".join([row] * 2000) + "]}", "100,000 values"),
        ("PATCH", session_path, f'{{"cc_config": {DEEP}}}', "32 levels"),
        ("POST", reorder, json.dumps({"ids": ["x"] * 5000}), "4,990 more"),
        ("POST", f"{session_path}/launch", json.dumps({"mode": "x" * 1_000_000}), "not a valid choice"),
        ("POST", reorder, '"' + '\\"' * 1_000_000, "parse error"),
    ]:
        tracemalloc.start()
        response = admin.generic(method, path, body, "application/json")
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        assert response.status_code == 400
        assert len(response.content) < 4000
        assert limit in response.data["error"]
        assert peak < 6 * len(body) + (30 << 20)


def test_every_route_parses_its_body_within_the_limits():
    for route, _, view in routes():
        if hasattr(view, "cls") and {"POST", "PUT", "PATCH"} & set(offered(view)):
            parsers = view.initkwargs.get("parser_classes", view.cls.parser_classes)
            assert [parser.__name__ for parser in parsers] == ["BoundedJSONParser"], route


def test_every_json_field_in_admin_is_within_the_limits(admin, rf):
    request = rf.get("/")
    request.user = User.objects.get(username="admin")
    fields = [option.form_field() for option in options.declared.values()]
    for page in django_admin.site._registry.values():
        if page.has_change_permission(request):
            fields += page.get_form(request).base_fields.values()
            for formset, _ in page.get_formsets_with_inlines(request):
                fields += formset.form.base_fields.values()

    json_fields = [field for field in fields if isinstance(field, forms.JSONField)]
    assert len(json_fields) > 3
    for field in json_fields:
        assert isinstance(field, json_limits.LimitedJSONField), field.label
        with pytest.raises(forms.ValidationError, match="32 levels"):
            field.clean(DEEP)
        assert field.prepare_value(field.bound_data("[" * 100_000, None)) == "[" * 100_000

    page = admin.post("/admin/core/setting/artifact_kinds/change/", {"value": DEEP}, format="multipart")
    assert "32 levels" in page.text
