import random

from claude_code.terminal import paste

PIECES = [
    *"!/ \n\r\t\\ab日",
    "\x1b[201~",
    "\x9b201~",
    "\x1b",
    "\x03",
    "\u200b",
    "\u200d",
    "\ufeff",
    "\u3164",
    "exit",
]


def test_no_text_ends_its_paste_early_or_starts_a_command():
    generator = random.Random(1)
    for _ in range(5000):
        text = "".join(generator.choices(PIECES, k=generator.randint(1, 6)))
        keys = paste.message_keystrokes(text)
        body = keys.removeprefix(paste.PASTE_START).removesuffix(paste.PASTE_END + paste.ENTER).decode()

        assert not set(body) & set("\x1b\x9b\r\x03")
        bare = paste.skeleton(body)
        if bare.startswith("!"):
            assert body.startswith(" ")
        if bare.startswith("/") or bare == "exit":
            assert body.count("\n") > 3
        assert paste.arrived_as(text, f'<pasted_content id="1">\n{body.expandtabs()}\n</pasted_content>')


def test_another_message_is_not_taken_for_the_one_sent():
    assert not paste.arrived_as("deploy to staging", "deploy to production")
    assert not paste.arrived_as("x" * 5000 + "the end", "x" * 4000)
