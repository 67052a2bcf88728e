import pytest

from core import shell


@pytest.fixture
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("SHELL", "/bin/bash")
    monkeypatch.setenv("PATH", "/only/the/server:/usr/bin:/bin")
    return tmp_path


def test_interactive_only_exports_are_read_and_the_servers_path_is_kept_last(home):
    (home / ".bash_profile").write_text(". ~/.bashrc")
    (home / ".bashrc").write_text(
        "case $- in *i*) ;; *) return;; esac\n"
        'export PATH=/nvm/bin:/usr/bin LINES_="a\nb=c" DATABASE_URL=x\nread'
    )

    login = shell.read_login()

    assert login.variables["PATH"] == "/nvm/bin:/usr/bin:/only/the/server:/bin"
    assert login.variables["LINES_"] == "a\nb=c"
    assert not login.variables.keys() & {"DATABASE_URL", "COMMANDER_HOME"}


@pytest.mark.parametrize("profile", ["exit 3", "sleep 1000"])
def test_a_profile_that_never_finishes_is_reported(home, monkeypatch, profile):
    monkeypatch.setattr(shell, "TIMEOUT_S", 0.5)
    (home / ".bash_profile").write_text(profile)

    login = shell.read_login()

    assert "/bin/bash" in login.problem
    assert login.variables["HOME"] == str(home)
