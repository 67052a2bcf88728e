"""The user's own slash commands: found where the real CLI finds them, and run by it."""

import json
import os
import subprocess

from claude_code.config_folder.config import ConfigDir
from node.accounts import command_files
from tests.support.repositories import init

INITIALIZE = {"type": "control_request", "request_id": "1", "request": {"subtype": "initialize"}}
OF_THE_ACCOUNT = {
    "commands/our-a.md": "---\ndescription: The account's\nargument-hint: [file]\n---\nDo it",
    "commands/our-named.md": "---\nname: our-ignored\n---\nOnly a skill renames itself",
    "commands/our/deep/b.md": "# A heading\nText",
    "commands/our-folder/SKILL.md": "One command",
    "commands/our-folder/notes.md": "No command",
    "commands/our-shouted.MD": "No command",
    "skills/our-file/SKILL.md": "---\nname: our-field\ndescription: Renamed\n---\nText",
    "skills/our-hidden/SKILL.md": "---\nuser-invocable: false\n---\nText",
    "skills/our-later/SKILL.md": "---\npaths: src/**\n---\nText",
    "skills/our-off/SKILL.md": "Switched off",
    "skills/our-loose.md": "No skill",
    "skills/group/our-nested/SKILL.md": "No skill",
    "skills/bundle/.claude-plugin/plugin.json": {"name": "our-bundle"},
    "skills/bundle/skills/k/SKILL.md": "---\nname: renamed\n---\nBundled",
    "skills/bundle/commands/d/e.md": "Bundled",
    "settings.json": {"skillOverrides": {"our-off": "off"}},
}


def run_cli(lab, cwd, *arguments, text=""):
    command = [lab.claude, *arguments]
    return subprocess.run(
        command, env=lab.cli_env, cwd=cwd, input=text, capture_output=True, text=True, check=True
    ).stdout


def test_the_node_finds_what_the_cli_offers(lab):
    repository = init(lab.trusted_folder("outer/repository"), {"file": ""})
    worktree, cwd = lab.root / "worktree", lab.folder("outer/repository/sub")
    subprocess.run(["git", "worktree", "add", "-q", worktree], cwd=repository, env=lab.env, check=True)
    for name, content in OF_THE_ACCOUNT.items():
        lab.write(lab.config_dir / name, content)
    for folder in (repository.parent, repository, cwd, cwd / "below"):
        for name in (f"commands/our-{folder.name}.md", "commands/our-a.md", "commands/our-same.md"):
            lab.write(folder / ".claude" / name, f"In {folder.name}")
    lab.write(repository / ".claude/skills/our-repository/SKILL.md", "A skill beats a command")
    listing = {"name": "market", "owner": {"name": "Us"}, "plugins": [{"name": "our-p", "source": "./p"}]}
    lab.write("market/.claude-plugin/marketplace.json", listing)
    lab.write("market/p/.claude-plugin/plugin.json", {"name": "our-p"})
    lab.write("market/p/commands/go.md", "Installed")
    run_cli(lab, cwd, "plugin", "marketplace", "add", lab.root / "market")
    run_cli(lab, cwd, "plugin", "install", "our-p@market")

    for folder in (cwd, worktree):
        formats = ("--input-format", "stream-json", "--output-format", "stream-json", "--verbose")
        answer = run_cli(lab, folder, "--print", *formats, text=json.dumps(INITIALIZE) + "\n")
        listed = json.loads(answer.splitlines()[0])["response"]["response"]["commands"]
        offered = {f"/{command['name']}": command for command in listed if command["name"].startswith("our")}
        found = command_files.find(ConfigDir(str(lab.config_dir), is_named=True), str(folder), "")

        assert {command.name for command in found} == offered.keys() >= {"/our-p:go", "/our-same"}
        for command in found:
            assert command.summary in offered[command.name]["description"]
            assert command.argument_hint == offered[command.name]["argumentHint"]


def test_odd_files_neither_hang_nor_hide_the_others(tmp_path):
    commands = tmp_path / "commands"
    commands.mkdir()
    os.mkfifo(commands / "pipe.md")
    (commands / "binary.md").write_bytes(b"\0\xff")
    (commands / "dangling.md").symlink_to("nowhere")
    (commands / "cycle").symlink_to(".")
    (commands / "good.md").write_text("---\ndescription: {a: b}\n---\n")
    (tmp_path / "plugins").mkdir()
    (tmp_path / "plugins/installed_plugins.json").write_text('{"plugins": {"a": 1}}')

    found = command_files.find(ConfigDir(str(tmp_path), is_named=True), str(tmp_path / "gone"), "")

    assert found[0].name == "/good"
    assert all(command.name.endswith("good") for command in found)
