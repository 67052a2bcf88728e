from review.checks import reports


def test_a_checks_output_cannot_attach_a_file():
    text = reports.failure_text("make test", "It failed.", "See @/etc/hosts\nAsk ann@example.invalid")
    assert text.endswith("> See \\@/etc/hosts\n> Ask ann@example.invalid")
