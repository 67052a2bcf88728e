import shutil
import sys

import pytest

from node.shell import cli, login_shell
from node.shell.data import CLI_VARIABLE, NoProgram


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

    login = login_shell.read_login()

    assert login.variables["PATH"] == "/nvm/bin:/usr/bin:/only/the/server:/bin"
    assert login.variables["LINES_"] == "a\nb=c"
    assert not login.variables.keys() & {"DATABASE_URL", "COMMANDER_HOME"}


@pytest.mark.parametrize("profile", ["exit 3", "sleep 1000"])
def test_a_profile_that_never_finishes_is_reported(home, monkeypatch, profile):
    monkeypatch.setattr(login_shell, "TIMEOUT_S", 0.5)
    (home / ".bash_profile").write_text(profile)

    login = login_shell.read_login()

    assert "/bin/bash" in login.problem
    assert login.variables["HOME"] == str(home)


STARTUP_FILES = {
    "bash": ".bash_profile",
    "zsh": ".zshrc",
    "dash": ".profile",
    "fish": ".config/fish/config.fish",
}


@pytest.fixture
def start_with(home, monkeypatch):
    """Gives the user a shell with this start-up file, and a CLI in ~/tools, which is on no PATH yet."""
    (home / "tools").mkdir()
    (home / "tools/claude").touch(mode=0o755)
    monkeypatch.delenv(CLI_VARIABLE, raising=False)

    def start(name, text):
        for program in (name, *(["tmux"] if "tmux" in text else [])):
            if not shutil.which(program):
                pytest.skip(f"{program} is not installed")
        monkeypatch.setenv("SHELL", shutil.which(name))
        path = home / STARTUP_FILES[name]
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(f'export TMUX_TMPDIR="$HOME"\n{text}\n')  # never the tmux server of whoever tests
        login = login_shell.read_login()
        monkeypatch.setattr(login_shell, "login", lambda: login)
        return login

    return start


@pytest.mark.parametrize(
    ("name", "handover"),
    [
        ("bash", "exec tmux"),
        ("bash", 'if [ -z "$TMUX" ]; then tmux attach || tmux; exit; fi'),
        ("zsh", "exec tmux new-session -A -s main"),
        ("dash", "exec tmux"),
        ("fish", "if not set -q TMUX; exec tmux; end"),
    ],
)
def test_a_profile_that_starts_tmux_still_gives_the_cli_and_its_variables(home, start_with, name, handover):
    login = start_with(name, f'export PATH="$HOME/tools:$PATH"\n{handover}\nexport AFTER=yes')

    assert cli.path() == str(home / "tools/claude")
    assert (login.problem, login.variables["AFTER"], login.variables["TERM"]) == ("", "yes", "xterm-256color")
    assert not login.variables.keys() & {"TMUX", "STY", "ZELLIJ"}


def test_a_profile_that_hands_over_to_another_shell_gives_that_shells_variables(home, start_with):
    start_with("zsh", 'export PATH="$HOME/tools:$PATH"')
    login = start_with("bash", "export FROM_BASH=yes\nexec zsh -l")

    assert cli.path() == str(home / "tools/claude")
    assert login.variables["FROM_BASH"] == "yes"


def test_bashrc_counts_even_where_the_profile_does_not_read_it(home, start_with, monkeypatch):
    monkeypatch.setattr(sys, "platform", "linux")
    (home / ".bashrc").write_text('export PATH="$HOME/tools:$PATH"')
    start_with("bash", "")

    assert cli.path() == str(home / "tools/claude")


@pytest.mark.parametrize("name", STARTUP_FILES)
@pytest.mark.parametrize("program", ["~/tools/claude", '"$HOME/tools/claude" --dangerously-skip-permissions'])
def test_an_alias_gives_its_program_and_its_variables_but_no_flags(home, start_with, name, program):
    login = start_with(name, f"alias claude='HTTPS_PROXY=http://proxy.example {program}'")

    assert cli.path() == str(home / "tools/claude")
    assert login.cli_variables["HTTPS_PROXY"] == "http://proxy.example"
    assert "HTTPS_PROXY" not in login.variables


@pytest.mark.parametrize("name", ["bash", "zsh"])
@pytest.mark.parametrize("value", ["$(gh auth token)", '"$(cat $(ls key))"', "`gh auth token`", "${KEY:-x}"])
def test_an_aliass_computed_variable_leaves_the_profiles_own(home, start_with, name, value):
    alias = f"alias claude='GITHUB_TOKEN={value} NPM_TOKEN={value} EDITOR=$HOME/vi ~/tools/claude'"
    login = start_with(name, f"export GITHUB_TOKEN=exported\n{alias}")

    assert login.cli_variables["GITHUB_TOKEN"] == "exported"
    assert login.cli_variables["EDITOR"] == str(home / "vi")
    assert "computes NPM_TOKEN," in login.problem
    assert cli.path() == str(home / "tools/claude")


@pytest.mark.parametrize(
    ("profile", "cause"),
    [
        ("alias claude='env A=b true @anthropic-ai/claude-code'", "is an alias that runs true"),
        ("claude() { ~/tools/claude; }", "is a shell function"),
        ("exit 3", "ended it with code 3"),
    ],
)
def test_a_cli_that_cannot_be_found_names_the_real_cause(start_with, profile, cause):
    start_with("bash", f"PATH=/usr/bin:/bin\n{profile}")

    with pytest.raises(NoProgram, match=cause) as refusal:
        cli.path()
    assert "npm" not in str(refusal.value)


def test_the_placeholder_of_a_skipped_install_script_is_passed_over_or_explained(home, start_with):
    (home / "package/bin").mkdir(parents=True)
    (home / "package/install.cjs").touch()
    (home / "package/bin/claude").touch(mode=0o755)

    start_with("bash", 'PATH="$HOME/package/bin:/usr/bin"')
    with pytest.raises(NoProgram, match=f"node {home}/package/install.cjs"):
        cli.path()

    start_with("bash", 'PATH="$HOME/package/bin:$HOME/tools:/usr/bin"')
    assert cli.path() == str(home / "tools/claude")
