"""Which mouse events the program wants.

That depends on the order in which it set and reset the mouse modes, which the library's list of
modes forgets. Its mouse encoder remembers, so we ask it what it would report.
"""

from .library import check, ffi, lib, new, new_sized
from .native import Handle

# Each mode, and an event that it reports and none of the modes after it does.
PROBES = {
    1003: (lib.GHOSTTY_MOUSE_ACTION_MOTION, False),
    1002: (lib.GHOSTTY_MOUSE_ACTION_MOTION, True),
    1000: (lib.GHOSTTY_MOUSE_ACTION_RELEASE, True),
    9: (lib.GHOSTTY_MOUSE_ACTION_PRESS, True),
}
GEOMETRY = {"screen_width": 100, "screen_height": 100, "cell_width": 10, "cell_height": 10}


def tracking_sequence(handle: Handle) -> bytes:
    for mode, (action, with_button) in PROBES.items():
        if _would_report(handle, action, with_button):
            return b"\x1b[?%dh" % mode
    return b""


def _would_report(handle: Handle, action: int, with_button: bool) -> bool:
    encoder, event = new("GhosttyMouseEncoder"), new("GhosttyMouseEvent")
    size = new_sized("GhosttyMouseEncoderSize", **GEOMETRY)
    report, length = ffi.new("char[]", 64), new("size_t")
    try:
        check(lib.ghostty_mouse_encoder_new(ffi.NULL, encoder), "mouse encoder")
        check(lib.ghostty_mouse_event_new(ffi.NULL, event), "mouse event")
        lib.ghostty_mouse_encoder_setopt_from_terminal(encoder[0], handle)
        lib.ghostty_mouse_encoder_setopt(encoder[0], lib.GHOSTTY_MOUSE_ENCODER_OPT_SIZE, size)
        lib.ghostty_mouse_event_set_action(event[0], action)
        if with_button:
            lib.ghostty_mouse_event_set_button(event[0], lib.GHOSTTY_MOUSE_BUTTON_LEFT)
        check(lib.ghostty_mouse_encoder_encode(encoder[0], event[0], report, len(report), length), "mouse")
        return bool(length[0])
    finally:
        lib.ghostty_mouse_event_free(event[0])
        lib.ghostty_mouse_encoder_free(encoder[0])
