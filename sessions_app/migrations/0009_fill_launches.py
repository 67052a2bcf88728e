import hashlib
import json
import uuid
from datetime import timedelta
from pathlib import Path
from typing import Any

from django.apps.registry import Apps
from django.conf import settings
from django.db import migrations

COPIED = (
    *("mode", "daemon_short", "config_dir", "cwd", "command", "warnings", "receipt", "undo", "pid"),
    *("exit_code", "exit_message"),
)


def fill(apps: Apps, editor: object) -> None:
    """Makes a row of each session's latest launch."""
    launches = apps.get_model("sessions_app", "Launch").objects
    sessions: Any = apps.get_model("sessions_app", "Session").objects  # with the columns of that time
    for session in sessions.exclude(launch_id=None).iterator():
        began = session.launched_at or session.created_at
        is_running = session.status == "running"
        state = ("running" if session.pid else "preparing") if is_running else "ended"
        asked = _asked(session)
        if session.mode in ("shell", "attach"):
            # The options are those of the agent that ran before, and the next resume repeats them.
            if mode := session.options.get("mode"):
                earlier = began - timedelta(seconds=1)
                times = {"created_at": earlier, "started_at": earlier, "ended_at": earlier}
                launches.create(id=uuid.uuid4(), session=session, state="ended", mode=mode, **times, **asked)
            asked = {}
        launches.create(
            id=session.launch_id,
            session=session,
            state=state,
            task=session.options.get("task", ""),
            permission_mode=session.receipt.get("permission_mode", ""),
            can_pause=bool(session.receipt.get("can_pause")),
            hook_token_hash=_hook_token_hash(session.launch_id) if is_running else "",
            created_at=began,
            started_at=began,
            ended_at=session.stopped_at,
            **{name: getattr(session, name) for name in COPIED},
            **asked,
        )


def _asked(session: Any) -> dict[str, Any]:
    options = session.options
    conversation_id, parent_id = next(iter(options.get("forks", {}).items()), (session.claude_session_id, ""))
    return {
        "asked_permission_mode": options.get("permission_mode") or "",
        "dangerous": bool(options.get("dangerous")),
        "sandbox": bool(options.get("sandbox")),
        "conversation_id": conversation_id,
        "forked_from": parent_id,
    }


def _hook_token_hash(launch_id: uuid.UUID) -> str:
    """Until now, only the launch's own folder had the token. A restored backup has no such folder."""
    try:
        contact = json.loads(Path(settings.HOME, "runtime", str(launch_id), "hook.json").read_bytes())
        return hashlib.sha256(contact["token"].encode()).hexdigest()
    except (FileNotFoundError, ValueError, KeyError, TypeError):
        return ""


class Migration(migrations.Migration):
    dependencies = [("sessions_app", "0008_launches")]

    operations = [migrations.RunPython(fill)]
