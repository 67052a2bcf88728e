"""Sets a checkout up. Each step is skipped while its inputs are unchanged. Standard library only.

prepare.py run    the virtual environment, the console, and a Claude Code if there is none
prepare.py demo   the same, with the pinned Claude Code
prepare.py test   also the development tools, the tests' servers, a Chromium and what the sandbox needs
"""

import contextlib
import fcntl
import hashlib
import os
import shutil
import subprocess
import sys
from collections.abc import Callable, Iterable
from pathlib import Path

CHECKOUT = Path(__file__).resolve().parents[1]
CONSOLE = CHECKOUT / "console"
TOOLS = CHECKOUT / ".tools"
VENV = CHECKOUT / ".venv"
PYTHON = VENV / "bin/python"
CLI_VERSION = (CHECKOUT / "tests/claude-code-version").read_text().strip()
CLI_FOLDER = TOOLS / f"claude-{CLI_VERSION}"
CLI = CLI_FOLDER / "node_modules/.bin/claude"
OLDEST_NODE = 20
HEADLESS_SHELL = "chromium-headless-shell"


def run(*command: str | Path, cwd: Path = CHECKOUT, env: dict[str, str] | None = None) -> None:
    if subprocess.run(command, cwd=cwd, env=env, stdout=sys.stderr).returncode:
        sys.exit(f"`{' '.join(map(str, command))}` failed. Mend the error above, and run this again.")


def step(name: str, inputs: Iterable[Path], product: Path, work: Callable[[], None]) -> None:
    """The stamp lives beside the product, so that deleting one deletes the other."""
    digest = hashlib.sha256(bytes(CHECKOUT))
    for path in sorted(path for path in inputs if path.is_file()):
        digest.update(bytes(path) + path.read_bytes())
    stamp = product / f".{name.replace(' ', '-')}.stamp"
    if not stamp.exists() or stamp.read_text() != digest.hexdigest():
        print(f"Preparing {name}…", file=sys.stderr)
        work()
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

    step(name, [CHECKOUT / requirements, CHECKOUT / "pyproject.toml"], VENV, install)


def node_packages(name: str, folder: Path) -> None:
    def install() -> None:
        require_node()
        run("npm", "ci", "--no-audit", "--no-fund", "--include=dev", "--loglevel=error", cwd=folder)

    step(name, [folder / "package-lock.json"], folder / "node_modules", install)


def console() -> None:
    def build() -> None:
        require_node()
        run("npm", "run", "--silent", "build", cwd=CONSOLE)

    node_packages("console packages", CONSOLE)
    sources = [CONSOLE / "package-lock.json", CONSOLE / "build.mjs", *(CONSOLE / "src").rglob("*")]
    step("the console", sources, CHECKOUT / "commander_site/static/console", build)


def pinned_cli() -> None:
    def install() -> None:
        require_node()
        CLI_FOLDER.mkdir(exist_ok=True)
        package = f"@anthropic-ai/claude-code@{CLI_VERSION}"
        run("npm", "install", "--no-audit", "--no-fund", "--loglevel=error", "--prefix", CLI_FOLDER, package)

    step(f"Claude Code {CLI_VERSION}", [], CLI_FOLDER, install)


def has_cli() -> bool:
    if os.environ.get("COMMANDER_CLAUDE_BIN") or CLI.exists() or shutil.which("claude"):
        return True
    # As the server will look: through the login shell.
    search = (
        "import sys; from claude_code import probes; from core import shell; "
        "sys.exit(not probes.find_program(shell.login().variables['PATH']))"
    )
    return subprocess.run([PYTHON, "-c", search], cwd=CHECKOUT).returncode == 0


def apt_install(*packages: str) -> None:
    quiet = {**os.environ, "DEBIAN_FRONTEND": "noninteractive"}
    run("apt-get", "update", "-qq")
    run("apt-get", "install", "-qq", "--yes", "--no-install-recommends", *packages, env=quiet)


def sandbox_programs() -> None:
    """Without them the sandbox's test is skipped, and says why."""
    is_missing = not (shutil.which("bwrap") and shutil.which("socat"))
    if is_missing and os.geteuid() == 0 and shutil.which("apt-get"):
        apt_install("bubblewrap", "socat")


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
        if purpose != "run" or not has_cli():
            pinned_cli()
        if purpose == "test":
            node_packages("test servers", CHECKOUT / "tests/node")
            sandbox_programs()
            (TOOLS / "chromium-path").write_text(os.environ.get("COMMANDER_TEST_CHROMIUM") or chromium())


if __name__ == "__main__":
    main(sys.argv[1])
