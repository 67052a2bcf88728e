"""Sets a checkout up. A step is skipped while its inputs are unchanged and its result runs.

It uses the standard library only.

prepare.py run    the virtual environment, the console, and a Claude Code if there is none
prepare.py demo   the same, with the pinned Claude Code
prepare.py test   also the development tools, the tests' servers, a Chromium and the programs that tests run
"""

import contextlib
import fcntl
import hashlib
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

CHECKOUT = Path(__file__).resolve().parents[1]
CONSOLE = CHECKOUT / "console"
TOOLS = CHECKOUT / ".tools"
VENV = CHECKOUT / ".venv"
PYTHON = VENV / "bin/python"
CLI_VERSION = (CHECKOUT / "tests/claude-code-version").read_text().strip()
CLI_PACKAGE = "@anthropic-ai/claude-code"
CLI_FOLDER = TOOLS / f"claude-{CLI_VERSION}"
CLI = CLI_FOLDER / "node_modules/.bin/claude"
GITEA_VERSION = "1.25.5"
GITHUB_DESCRIPTION = "@octokit/openapi@24.0.0"
OLDEST_NODE = 20
HEADLESS_SHELL = "chromium-headless-shell"
# npm 12 skips install scripts and earlier releases run them. Skipping them always makes all releases alike.
# Native programs come as optional packages, which a user's npmrc may leave out.
NPM_FLAGS = ("--no-audit", "--no-fund", "--loglevel=error", "--ignore-scripts", "--include=optional")
# The programs that some tests need, each with its Debian package.
TEST_PROGRAMS = {
    "bwrap": "bubblewrap",
    "socat": "socat",
    "tmux": "tmux",
    "zsh": "zsh",
    "fish": "fish",
    "pgbouncer": "pgbouncer",
    "caddy": "caddy",
    "faketime": "faketime",
    "chromium": "chromium",  # only the whole browser says whether the console can be installed
}

Command = Sequence[str | Path]


def run(*command: str | Path, cwd: Path = CHECKOUT, env: dict[str, str] | None = None) -> None:
    if subprocess.run(command, cwd=cwd, env=env, stdout=sys.stderr).returncode:
        sys.exit(f"`{' '.join(map(str, command))}` failed. Fix the error above, and run this again.")


def failure_of(check: Command) -> str:
    """Why a command does not succeed, or nothing if it does."""
    with tempfile.TemporaryDirectory() as home:
        # Claude Code must not see the user's login. Other programs may need a version manager's variables.
        env = {"HOME": home, "PATH": os.defpath} if check[0] == CLI else None
        try:
            result = subprocess.run(check, cwd=CHECKOUT, env=env, capture_output=True, errors="replace")
        except OSError as error:
            return str(error)
    return (result.stderr.strip() or f"exit code {result.returncode}") if result.returncode else ""


def step(name: str, inputs: Iterable[Path], product: Path, work: Callable[[], None], check: Command) -> None:
    """Does `work`, unless it was done for these inputs and `check` still succeeds.

    The stamp lives beside the product, so that deleting one deletes the other.
    """
    digest = hashlib.sha256(bytes(CHECKOUT))
    for path in sorted(path for path in inputs if path.is_file()):
        digest.update(bytes(path) + path.read_bytes())
    stamp = product / f".{name.replace(' ', '-')}.stamp"
    if stamp.exists() and stamp.read_text() == digest.hexdigest() and not failure_of(check):
        return
    print(f"Preparing {name}…", file=sys.stderr)
    stamp.unlink(missing_ok=True)
    work()
    if failure := failure_of(check):
        sys.exit(
            f"{failure}\nPreparing {name} gave a result that does not run. Fix that, and run this again."
        )
    stamp.write_text(digest.hexdigest())


def require_node() -> None:
    if shutil.which("node") and shutil.which("npm"):
        version = subprocess.run(["node", "--version"], capture_output=True, text=True).stdout
        if int(version.lstrip("v").partition(".")[0] or 0) >= OLDEST_NODE:
            return
    sys.exit(f"Commander needs Node.js {OLDEST_NODE} or later, with npm. Install it from nodejs.org.")


def python_packages(name: str, requirements: str) -> None:
    def install() -> None:
        if not PYTHON.exists() or not (VENV / "bin/pip").exists():
            run(sys.executable, "-m", "venv", "--clear", VENV)
        pip = [PYTHON, "-m", "pip", "install", "--quiet", "--disable-pip-version-check"]
        run(*map(str, pip), "--requirement", requirements, "--editable", ".")

    check: Command = [PYTHON, "-c", "import django, cryptography.hazmat.primitives.ciphers.aead"]
    step(name, [CHECKOUT / requirements, CHECKOUT / "pyproject.toml"], VENV, install, check)


def node_packages(name: str, folder: Path, check: Command) -> None:
    def install() -> None:
        require_node()
        run("npm", "ci", *NPM_FLAGS, "--include=dev", cwd=folder)

    step(name, [folder / "package-lock.json"], folder / "node_modules", install, check)


def console() -> None:
    def build() -> None:
        require_node()
        run("npm", "run", "--silent", "build", cwd=CONSOLE)

    node_packages("console packages", CONSOLE, [CONSOLE / "node_modules/.bin/esbuild", "--version"])
    code = [path for path in (CONSOLE / "src").rglob("*") if not path.name.endswith(".d.ts")]  # only types
    sources = [CONSOLE / "package-lock.json", CONSOLE / "build.mjs", *code]
    built = CHECKOUT / "commander_site/static/console"
    step("the console", sources, built, build, ["test", "-s", built / "main.js"])


def pinned_cli() -> None:
    def install() -> None:
        require_node()
        CLI_FOLDER.mkdir(exist_ok=True)
        run("npm", "install", *NPM_FLAGS, "--prefix", CLI_FOLDER, f"{CLI_PACKAGE}@{CLI_VERSION}")
        # Until its install script has run, the package's `claude` is a placeholder.
        run("node", CLI_FOLDER / "node_modules" / CLI_PACKAGE / "install.cjs")

    step(f"Claude Code {CLI_VERSION}", [], CLI_FOLDER, install, [CLI, "--version"])


def has_cli() -> bool:
    """Whether the server will find a Claude Code. It looks through the login shell."""
    if os.environ.get("COMMANDER_CLAUDE_BIN"):
        return True
    search = "from node.shell import cli; cli.path()"
    return subprocess.run([PYTHON, "-c", search], cwd=CHECKOUT, capture_output=True).returncode == 0


def apt_install(*packages: str) -> None:
    quiet = {**os.environ, "DEBIAN_FRONTEND": "noninteractive"}
    run("apt-get", "update", "-qq")
    run("apt-get", "install", "-qq", "--yes", "--no-install-recommends", *packages, env=quiet)


def test_programs() -> None:
    """A test whose program is missing is skipped, and says why."""
    places = f"{os.environ['PATH']}:/usr/sbin"
    missing = [
        package for program, package in TEST_PROGRAMS.items() if not shutil.which(program, path=places)
    ]
    if missing and os.geteuid() == 0 and shutil.which("apt-get"):
        apt_install(*missing)


def gitea() -> None:
    """conda-forge's build. Without micromamba, its tests take one from PATH, or are skipped."""
    program = TOOLS / "gitea/gitea"

    def install() -> None:
        with tempfile.TemporaryDirectory() as scratch:
            places = ("--root-prefix", f"{scratch}/root", "--prefix", f"{scratch}/gitea")
            wanted = (
                "--override-channels",
                "--channel",
                "conda-forge",
                "--no-deps",
                f"gitea={GITEA_VERSION}",
            )
            run("micromamba", "create", "--quiet", "--yes", *places, *wanted)
            program.parent.mkdir(exist_ok=True)
            program.unlink(missing_ok=True)
            shutil.copy(f"{scratch}/gitea/bin/gitea", program)

    if shutil.which("micromamba"):
        step(f"Gitea {GITEA_VERSION}", [], program.parent, install, [program, "--version"])


def github_description() -> None:
    """GitHub's published description of its API, which the tests hold our requests to."""
    cutter, result = CHECKOUT / "scripts/github_description.py", TOOLS / "github/openapi.json"

    def install() -> None:
        require_node()
        result.parent.mkdir(exist_ok=True)
        with tempfile.TemporaryDirectory() as scratch:
            run("npm", "pack", "--loglevel=error", GITHUB_DESCRIPTION, cwd=Path(scratch))
            run(sys.executable, cutter, next(Path(scratch).glob("*.tgz")), result)

    version = GITHUB_DESCRIPTION.rpartition("@")[2]
    step(f"GitHub's API {version}", [cutter], result.parent, install, ["test", "-s", result])


def chromium() -> str:
    """The one on PATH, else Debian's when root, else Playwright's. The headless shell takes half the CPU."""
    for name in (HEADLESS_SHELL, "chromium", "chromium-browser"):
        if found := shutil.which(name):
            return found
    if os.geteuid() == 0 and shutil.which("apt-get"):
        with contextlib.suppress(SystemExit):  # not every distribution has it
            apt_install(HEADLESS_SHELL)
            return f"/usr/bin/{HEADLESS_SHELL}"
    run(PYTHON, "-m", "playwright", "install", "chromium")
    locate = (
        "from playwright.sync_api import sync_playwright\n"
        "with sync_playwright() as playwright: print(playwright.chromium.executable_path)"
    )
    return subprocess.check_output([PYTHON, "-c", locate], text=True).strip()


def main(purpose: str) -> None:
    TOOLS.mkdir(exist_ok=True)
    with (TOOLS / "prepare.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if purpose == "test":
            python_packages("development packages", "requirements-dev.txt")
        else:
            python_packages("Python packages", "requirements.txt")
        console()
        if purpose != "run" or CLI_FOLDER.exists() or not has_cli():
            pinned_cli()
        if purpose == "test":
            servers = CHECKOUT / "tests/mcp/javascript"
            node_packages("test servers", servers, ["test", "-d", servers / "node_modules/oidc-provider"])
            draft = TOOLS / "chromium-path.new"  # another script may be reading the old one
            draft.write_text(os.environ.get("COMMANDER_TEST_CHROMIUM") or chromium())
            draft.replace(TOOLS / "chromium-path")
            test_programs()
            gitea()
            github_description()


if __name__ == "__main__":
    main(sys.argv[1])
