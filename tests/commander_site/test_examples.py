"""The examples in the help and the schema are ones that Commander accepts."""

import shlex

import pytest
from drf_spectacular.generators import SchemaGenerator
from jsonschema import Draft4Validator

from commander_site.examples import commands, requests
from scripts import reference


@pytest.fixture(scope="module")
def schema():
    return SchemaGenerator().get_schema(request=None, public=True)


def test_every_example_of_a_command_parses():
    parsers = reference.parsers()

    for command, examples in commands.EXAMPLES.items():
        for arguments in examples.values():
            assert parsers[command](shlex.split(arguments))


@pytest.mark.parametrize("command", ["run", "backup", "vault"])
def test_help_ends_with_the_examples(make_commander, command):
    helped = make_commander(fresh=True).run(command, "--help")

    assert helped.returncode == 0
    assert helped.stdout.startswith(f"usage: commander {command}")
    assert helped.stdout.endswith(f"\n{commands.text(command)}\n")


def test_every_example_of_a_request_fits_its_route(schema):
    for path, body in requests.BODIES.items():
        described = schema["paths"][path]["post"]["requestBody"]["content"]["application/json"]
        shape = schema["components"]["schemas"][described["schema"]["$ref"].rpartition("/")[2]]

        assert described["example"] == body
        assert body.keys() <= shape["properties"].keys()
        Draft4Validator(shape | {"components": schema["components"]}).validate(body)


def test_every_route_says_what_it_does(schema):
    operations = [
        (f"{method} {path}", operation.get("description", ""))
        for path, methods in schema["paths"].items()
        for method, operation in methods.items()
    ]

    assert [route for route, said in operations if not said or said.startswith("An API view")] == []
