"""Peers that are of another version, or wrong, or stuck."""

import asyncio
import socket
import threading

import pytest

from node.holder.client import Holder, HolderGone, HolderIncompatible, HolderTimeout, Viewer
from node.holder.protocol import HEADER, HELLO, VERSION, FrameKind, FrameReader, frame, greeting

NEXT_VERSION = frame(FrameKind.HELLO, HELLO.pack(VERSION + 1))


def ask_for_screen(path):
    Holder(path).screen()


def watch(path):
    asyncio.run(Viewer.connect(path, sink=None))


def exchange(path, data):
    with socket.socket(socket.AF_UNIX) as connection:
        connection.settimeout(20)
        connection.connect(str(path))
        connection.sendall(data)
        return FrameReader(1 << 20).feed(connection.makefile("rb").read())


def test_a_holder_refuses_bad_requests_and_goes_on(run):
    terminal = run("echo alive; read line")
    requests = {
        NEXT_VERSION + frame(FrameKind.STOP): b"protocol 1 only",
        frame(FrameKind.STOP): b"protocol 1 only",
        greeting() + HEADER.pack(99, 0): b"kind 99",
        greeting() + HEADER.pack(FrameKind.TYPE_ONCE, 1 << 30): b"over the limit",
        greeting() + frame(FrameKind.TYPE_ONCE, b"short"): b"malformed",
        greeting() + frame(FrameKind.WATCH) + frame(FrameKind.RESIZE, b"x"): b"malformed",
        greeting() + frame(FrameKind.WATCH) + frame(FrameKind.STOP): b"a viewer cannot",
    }
    for request, reason in requests.items():
        hello, *_, (kind, message) = exchange(terminal.socket_path, request)
        assert hello == (FrameKind.HELLO, HELLO.pack(VERSION))
        assert kind == FrameKind.REFUSED
        assert reason in message
    terminal.shows("alive")


@pytest.mark.parametrize("use", [ask_for_screen, watch])
@pytest.mark.parametrize("hangs_up", [False, True])
def test_a_holder_of_another_version_is_named_as_such(folder, use, hangs_up):
    def answer():
        with listener.accept()[0] as peer:
            peer.recv(1024)
            peer.sendall(NEXT_VERSION)
            if not hangs_up:
                peer.recv(1024)

    with socket.create_server(str(folder / "socket"), family=socket.AF_UNIX) as listener:
        thread = threading.Thread(target=answer, daemon=True)
        thread.start()
        with pytest.raises(HolderIncompatible, match=r"speaks protocol 2.*launch it again"):
            use(folder / "socket")
        thread.join()


@pytest.mark.parametrize("use", [ask_for_screen, watch])
def test_a_missing_holder_is_gone(folder, use):
    with pytest.raises(HolderGone):
        use(folder / "socket")


def test_a_frozen_holder_times_out_and_a_retry_types_once(run):
    terminal = run("stty -echo; echo ready; cat")
    terminal.shows("ready")
    terminal.holder.suspend()
    with pytest.raises(HolderTimeout):
        Holder(terminal.socket_path, timeout=0.05).type_once("prompt", b"hello\n")
    terminal.holder.resume()

    terminal.type_once("prompt", b"hello\n")
    terminal.type_once("next", b"end\n")

    terminal.shows("end")
    assert terminal.screen().text.split() == ["ready", "hello", "end"]
