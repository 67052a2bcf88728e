from node.holder.process.sizing import Sizing
from tests.support.waiting import wait_for

from .rig import python

# Prints its size for each "." that it reads, with the number of SIGWINCHes so far.
REPORT_SIZE = r"""
import signal
changes = []
signal.signal(signal.SIGWINCH, lambda *_: changes.append(1))
say(b"ready\r\n")
while hear():
    say(b"%dx%d #%d\r\n" % (*os.get_terminal_size(0), len(changes)))
"""


def test_a_phone_changes_the_size_only_by_typing(run):
    terminal = run(python(REPORT_SIZE), cols=160, rows=40)
    terminal.shows("ready")
    desk = terminal.watch()
    desk.resize(160, 40)
    wait_for(lambda: desk.owner, "the desk to own the size")

    phone = terminal.watch()
    phone.resize(40, 30)
    phone.input(b"\x1b[I")
    phone.close()
    desk.input(b".")

    desk.sees(b"160x40 #0")
    assert desk.sizes == phone.sizes == [(160, 40)]

    phone = terminal.watch()
    phone.resize(40, 30)
    phone.input(b".")

    for watcher in desk, phone:
        watcher.sees(b"40x30")
        assert watcher.sizes == [(160, 40), (40, 30)]
    assert (desk.owner, phone.owner) == (False, True)
    phone.close()
    assert terminal.size() == (40, 30)
    desk.resize(160, 40, claim=True)
    desk.sees_size((160, 40))


def test_sizes_are_clamped_from_the_start_and_on_resize(run):
    terminal = run(python(REPORT_SIZE), cols=1, rows=1)
    terminal.shows("ready")
    assert terminal.size() == (20, 5)
    watcher = terminal.watch()
    for wish, size in [((99_999, 99_999), b"500x200"), ((1, 1), b"20x5"), ((-3, 7), b"20x7")]:
        watcher.resize(*wish)
        watcher.input(b".")
        watcher.sees(size)


def test_until_someone_types_the_earliest_viewer_with_a_wish_owns_the_size():
    sizing = Sizing((120, 36))
    for viewer in 1, 2, 3:
        sizing.join(viewer)
    sizing.wish(3, 30, 30)
    sizing.wish(2, 80, 24)
    sizing.wish(3, 35, 35)
    assert (sizing.owner, sizing.size) == (2, (80, 24))

    sizing.leave(2)
    assert (sizing.owner, sizing.size) == (3, (80, 24))


def test_a_typist_keeps_the_size_after_leaving():
    sizing = Sizing((120, 36))
    sizing.join(1)
    sizing.wish(1, 160, 40)
    sizing.claim(1)
    sizing.leave(1)
    sizing.join(2)
    sizing.wish(2, 40, 30)
    assert (sizing.owner, sizing.size) == (None, (160, 40))
