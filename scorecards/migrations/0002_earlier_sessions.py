"""Gives the sessions, turns, landings and commits that are still known their records."""

from typing import Any

from django.db import migrations


def record_earlier_work(apps: Any, schema_editor: Any) -> None:
    launched = (
        apps.get_model("sessions_app", "Session").objects.filter(is_evaluation=False).exclude(launch=None)
    )
    baselines = apps.get_model("sessions_app", "Baseline").objects.in_bulk()
    authors = {}
    for session in launched.exclude(launch__mode="shell").select_related("launch", "owner"):
        authors[session.pk] = _record_session(apps, session, baselines)
    _record_landings(apps)
    commits = apps.get_model("scorecards", "CommitRecord").objects
    for event in apps.get_model("core", "AuditEvent").objects.filter(action="review.commit"):
        kind, _, number = event.target.partition(":")[0].partition(" ")
        author = authors.get(int(number)) if kind == "session" and number.isdecimal() else None
        if author and event.details.get("commit"):
            commits.get_or_create(
                project_id=author.record.project_id,
                worktree_id=author.record.worktree_id,
                commit=event.details["commit"],
                defaults={"at": int(event.at.timestamp()), "committed_by": event.actor, "author": author},
            )


def _record_session(apps: Any, session: Any, baselines: dict[int, Any]) -> Any:
    kept, baseline = session.persona_snapshot or {}, baselines.get(session.pk)
    first = baselines.get(next(iter(session.ancestor_ids), 0))
    is_offshoot = baseline and baseline.parents_commit
    record = apps.get_model("scorecards", "SessionRecord").objects.create(
        session_id=session.pk,
        persona_id=session.persona_id if session.persona_id == kept.get("id") else None,
        persona_slug=kept.get("id", ""),
        persona_name=kept.get("name", ""),
        prompt_version=kept.get("prompt_version", 0),
        project_id=session.project_id,
        worktree_id=(baseline and baseline.worktree_id) or 0,
        parents_worktree_id=((first and first.worktree_id) or 0) if is_offshoot else None,
        has_joined=bool(baseline and baseline.is_handed_over),
        is_reviewer=session.gives_verdict,
        is_partial=True,
        started_at=session.created_at,
    )

    def author_in(conversation_id: str) -> Any:
        return apps.get_model("scorecards", "Author").objects.get_or_create(
            record=record,
            session_id=session.pk,
            claude_session_id=conversation_id,
            username=session.owner.username if session.owner else "",
        )[0]

    for turn in session.turns.defer("answer").select_related("launch"):
        apps.get_model("scorecards", "TurnRecord").objects.create(
            author=author_in(turn.conversation_id),
            at=turn.ended_at,
            started=turn.started_at.timestamp(),
            ended=turn.ended_at.timestamp(),
            model=session.model if turn.has_output else "",
            has_task=bool(turn.prompt),
            host_id=turn.launch.host_id,
            folder=turn.launch.current_cwd or turn.launch.cwd,
            start_offset=turn.start_offset or 0,
            is_read=turn.start_offset is None or not turn.has_output,
        )
    return author_in(session.claude_session_id)


def _record_landings(apps: Any) -> None:
    landed = apps.get_model("scorecards", "LandedWork").objects
    for worktree in apps.get_model("worktrees", "Worktree").objects.exclude(landed_commit=""):
        queued = worktree.landings.filter(state="landed").values_list("ended_at", flat=True).last()
        if at := queued or worktree.landed_at:
            landed.create(
                worktree_id=worktree.pk, commit=worktree.landed_commit, within=worktree.landed_within, at=at
            )


class Migration(migrations.Migration):
    dependencies = [
        ("scorecards", "0001_initial"),
        ("landing", "0002_pull_requests"),
        ("sessions_app", "0022_is_evaluation"),
        ("worktrees", "0007_pool_host"),
    ]

    operations = [migrations.RunPython(record_earlier_work, migrations.RunPython.noop)]
