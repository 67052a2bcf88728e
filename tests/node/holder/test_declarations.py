from scripts import ghostty_declarations


def test_the_declarations_are_those_of_the_installed_library():
    is_current = ghostty_declarations.TARGET.read_text() == ghostty_declarations.render()

    assert is_current, "Run: .venv/bin/python -m scripts.ghostty_declarations"
