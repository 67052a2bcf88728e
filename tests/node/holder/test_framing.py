import random

import pytest

from node.holder.characters import split, whole_length
from node.holder.protocol import HEADER, FrameKind, FrameReader, ProtocolError, frame, greeting

ALPHABET = "a\x1bé語🎉"


def cut_at_random(data, chance):
    while data:
        length = chance.choice([1, 2, 3, 5, 50, 5000])
        yield data[:length]
        data = data[length:]


def test_frames_survive_any_cutting():
    chance = random.Random(1)
    for _ in range(200):
        sent = [
            (chance.choice(list(FrameKind)), chance.randbytes(chance.choice([0, 1, 4, 5, 1000])))
            for _ in range(chance.randrange(10))
        ]
        reader = FrameReader(limit=1000)
        pieces = cut_at_random(b"".join(frame(*entry) for entry in sent), chance)
        assert [entry for piece in pieces for entry in reader.feed(piece)] == sent


def test_an_oversized_frame_is_refused_from_its_header():
    with pytest.raises(ProtocolError, match="limit of 1000"):
        FrameReader(limit=1000).feed(HEADER.pack(FrameKind.INPUT, 1001))


def test_the_greeting_keeps_the_shape_that_running_holders_expect():
    assert greeting() == b"\x01\x00\x00\x00\x02\x00\x01"


def test_only_an_unfinished_character_is_held_back():
    chance = random.Random(2)
    for _ in range(200):
        data = "".join(chance.choices(ALPHABET, k=8)).encode()
        for cut in range(len(data) + 1):
            assert whole_length(data[:cut]) == len(data[:cut].decode(errors="ignore").encode())


def test_text_is_split_between_characters():
    chance = random.Random(3)
    for _ in range(300):
        text, limit = "".join(chance.choices(ALPHABET, k=chance.randrange(40))), chance.randint(4, 12)
        pieces = split(text.encode(), limit)
        assert "".join(piece.decode() for piece in pieces) == text
        assert all(0 < len(piece) <= limit for piece in pieces)


def test_splitting_loses_no_byte_of_binary_output():
    chance = random.Random(4)
    for _ in range(300):
        data, limit = chance.randbytes(chance.randrange(80)), chance.randint(4, 12)
        pieces = split(data, limit)
        assert b"".join(pieces) == data
        assert all(0 < len(piece) <= limit for piece in pieces)
