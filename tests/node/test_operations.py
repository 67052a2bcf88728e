"""The node's operations must be able to cross a byte stream."""

import inspect
import typing
from pathlib import Path

import msgspec
import pytest

from node.operations import Node
from node.wire.catalogue import operations_of


def operations():
    for name, operation in operations_of(Node(Path("/home"))).items():
        yield pytest.param(operation.function, id=name)


def foreign_types(described):
    """The types within a type that msgspec does not know, or that are dataclasses which can change."""
    if isinstance(described, msgspec.inspect.CustomType) or (
        isinstance(described, msgspec.inspect.DataclassType) and not described.cls.__dataclass_params__.frozen
    ):
        yield described.cls
    elif isinstance(described, msgspec.Struct | tuple):
        for part in described if isinstance(described, tuple) else msgspec.structs.astuple(described):
            yield from foreign_types(part)


@pytest.mark.parametrize("operation", list(operations()))
def test_an_operation_takes_and_gives_plain_data(operation):
    annotations = typing.get_type_hints(operation)

    assert annotations.keys() == {*inspect.signature(operation).parameters, "return"}
    for annotation in annotations.values():
        assert list(foreign_types(msgspec.inspect.type_info(annotation))) == []
        msgspec.msgpack.Decoder(annotation)  # raises at a union that could not be told apart


def test_a_path_inside_plain_data_is_noticed():
    assert list(foreign_types(msgspec.inspect.type_info(dict[str, list[Path | None]]))) == [Path]
