"""Takes a conversation's prompts out of an account's prompt history, while running CLIs add to it."""

from pathlib import Path

from claude_code.config_folder import prompt_history
from common.files import replace_whole
from node.accounts import state_file


def forget(config_dir: Path, conversation_id: str) -> None:
    path = (config_dir / prompt_history.FILE).resolve()
    if not path.is_file() or conversation_id.encode() not in path.read_bytes():
        return
    with state_file.locked(path):  # the CLI locks both files in the same way
        remainder = prompt_history.without(path.read_bytes(), conversation_id)
        for name in remainder.unused_pastes:  # first, since only the history names them
            (config_dir / prompt_history.PASTES_FOLDER / name).unlink(missing_ok=True)
        replace_whole(path, remainder.content, make_folder=False)
