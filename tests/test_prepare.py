import pytest

from scripts import prepare


def test_a_step_is_stamped_only_once_its_result_runs_and_is_redone_when_it_stops_running(tmp_path):
    program, done = tmp_path / "program", []

    def install(content):
        def work():
            done.append(content)
            program.write_text(content)
            program.chmod(0o755)

        prepare.step("the program", [], tmp_path, work, [program])

    with pytest.raises(SystemExit, match="Exec format error"):
        install("a placeholder")
    assert not list(tmp_path.glob(".*.stamp"))

    install("#!/bin/sh\n")
    install("#!/bin/sh\n")
    assert len(done) == 2

    program.write_text("a placeholder")
    install("#!/bin/sh\n")
    assert len(done) == 3
