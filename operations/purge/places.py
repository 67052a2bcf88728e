"""The list of where a conversation's words are kept.

Every text column of the database, and every entry of the home, is named here once. A test fails for one
that is not. A new one that can quote a conversation goes in `WITH_WORDS`, with a function that erases it.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

from operations.purge import erasers
from operations.purge.scope import Scope

EVERY_COLUMN = "*"


@dataclass(frozen=True)
class Place:
    """One place that keeps a conversation's words.

    `columns` gives each table's columns, with spaces between. `files` are entries of the home.
    """

    erase: Callable[[Scope], None]
    columns: Mapping[str, str] = field(default_factory=dict)
    files: tuple[str, ...] = ()


# In the order of erasing. A purge that is repeated after a crash finds its rows through the prompts and
# the titles, so those go last. `core.scrubbing` then removes what the database keeps of deleted rows.
WITH_WORDS = (
    Place(erasers.copies, {"archived_files": "path"}, files=("archive", "trash", "hosts")),
    Place(erasers.screens, {"launches": "exit_message"}, files=("terminals", "runtime")),
    Place(
        erasers.tasks_and_runs,
        {"tasks": "text title options answer detail denied", "runs": "answer detail denied"},
    ),
    Place(
        erasers.workflow_runs,
        {"workflow_runs": "title task detail", "workflow_attempts": "detail answer comments denied"},
    ),
    Place(erasers.evaluation_runs, {"evaluation_trials": "detail denied patch output"}),
    Place(erasers.turns, {"turns": "prompt answer summary error"}),
    Place(erasers.edited_lines, {"written_lines": "file renamed_from marks"}),
    Place(erasers.verdicts, {"verdicts": "comments"}),
    Place(erasers.cards, {"inbox_cards": "key hold title summary details actions rule answer"}),
    Place(erasers.hand_offs, {"hand_offs": "task"}),
    Place(erasers.landings, {"landings": "message detail paths output"}),
    Place(erasers.check_output, {"worktree_checks": "output"}),
    Place(erasers.branch_names, {"worktrees": "branch first_branch"}),
    Place(erasers.pull_requests, {"pull_requests": "title head_branch checks remarks"}),
    Place(erasers.repeatable_answers, {"keyed_requests": "body"}),
    Place(erasers.audit_details, {"audit_log": "details"}),
    Place(erasers.audit_actors, {"audit_log": "actor"}),
    Place(erasers.prompts, {"session_prompts": "label text detail", "launches": "task"}),
    # These two go only when the purge is asked to take artifacts.
    Place(
        erasers.artifacts,
        {"artifacts": "title local_path published_url excerpt"},
        files=("artifacts", "thumbnails"),
    ),
    Place(
        erasers.screenshots,
        {
            "screenshots": "note context category ai_description ai_tags visible_text tag_error",
            "screenshot_text": EVERY_COLUMN,
        },
        files=("screenshots",),
    ),
    Place(
        erasers.scanned_text,
        {
            "transcript_text": EVERY_COLUMN,
            "title_text": EVERY_COLUMN,
            "transcript_passages": "tool",
            "transcript_cursors": "memo",
            "transcript_files": "error",
            "conversation_outlines": "title first_prompt git_branch",
        },
    ),
    Place(erasers.names, {"conversations": "name", "sessions": "title", "audit_log": "target"}),
)

# In tables whose rows belong to a conversation or a session: ids, states, paths and Commander's own words.
COLUMNS_WITHOUT_WORDS = {
    "archived_files": "claude_session_id fingerprint",
    "artifact_versions": "sha256 agent_id message_id",
    "artifacts": "claude_session_id kind agent_id message_id sha256",
    "audit_log": "action",
    "commit_records": "commit signature committed_by",
    "checkouts": "commit path pristine_path subfolder",
    "conversation_outlines": "conversation_id model",
    "conversation_spans": "claude_session_id",
    "conversations": "claude_session_id persona_id cwd former_project_path",
    "diff_looks": "merge_base commit tree stamps",
    "diff_viewed_marks": "fingerprint",
    "evaluation_trials": "state claude_session_id",
    "inbox_cards": "kind held_ids user_ids group state answered_by",
    "keyed_requests": "key fingerprint",
    "landed_commits": "commit",
    "landed_work": "commit within",
    "landings": "requested_by commit method state onto result cause",
    "launches": (
        "state mode asked_permission_mode conversation_id forked_from daemon_short permission_mode "
        "hook_token_hash config_dir cwd command warnings receipt undo current_permission_mode current_cwd "
        "stop_wanted_by confinement"
    ),
    "mcp_connection_leases": "server_slug audience handed",
    "mcp_session_tokens": "server_slug grant_enc",
    "parent_calls": "key",
    "pending_purges": "claude_session_id",
    "pull_requests": (
        "address forge url author state head_commit head_repository base_branch merge_commit reviews sent "
        "checks_state review_state problem"
    ),
    "runs": "state claude_session_id",
    "screenshots": "source created_by filename media_type sha256 tag_status",
    "session_baselines": "folder commit tree stamps parents_commit",
    "session_authors": "claude_session_id username",
    "session_events": "kind",
    "session_records": "persona_id persona_slug persona_name",
    "session_prompts": "kind source state",
    "session_stalls": "cause",
    "session_vitals": "windows",
    "sessions": (
        "ancestor_ids "
        "persona_id env_name context_file model_override cc_config provider_override claude_session_id "
        "paused_by status activity waiting_for model persona_snapshot persona_prompt config_snapshot ceiling"
    ),
    "tasks": "state claude_session_id task_owner created_by persona_id allowed_tools key",
    "transcript_cursors": "reader fingerprint stamp problems",
    "transcript_files": "path kind claude_session_id agent_id cwd",
    "transcript_passages": "kind",
    "trashed_conversations": "conversation_id",
    "turn_records": "model folder commit_spans",
    "turns": "conversation_id key outcome cause",
    "usage_attributions": "claude_session_id username ancestors",
    "usage_cost_states": "key claude_session_id by_model parent_id",
    "usage_coverage": "claude_session_id heard",
    "usage_ledger": "key claude_session_id model advice",
    "usage_slices": "claude_session_id model",
    "verdicts": "decision",
    "workflow_attempts": "kind persona_id found_commit commit outcome decided_by url",
    "workflow_runs": (
        "workflow_id definition_data started_by key launch_options state question asked_commit paused_by "
        "leftovers"
    ),
    "worktree_checks": "phase job command tree summary seen_tree edited_scripts turn_tree",
    "worktree_comparisons": "problem head tree snapshot own_commit base_name conflicts",
    "worktrees": (
        "name parent subfolder base_commit base_branch base_remote start_commit last_commit landed_commit "
        "landed_within set_up_stamps"
    ),
}

# No row of these belongs to a conversation. A saved prompt or a rule is its author's, wherever it came from.
UNRELATED_TABLES = (
    *("account_*", "accounts", "api_tokens", "auth_*", "axes_*", "invites", "knox_*"),
    *("profiles", "sign_ons"),
    *("cc_agents", "governed_personas", "manifest_*", "persona_*", "personas", "skill_packs"),
    *("external_integrations", "mcp_available_servers", "vault_entries", "vault_replaced_secrets"),
    *("mcp_connections", "mcp_sign_ins"),
    *("hosts", "notification_channels", "pools", "projects", "prompt_text", "prompts", "settings"),
    "evaluations",  # its copies of cases and prompts
    *("schedules", "starts", "triggers"),  # a delivery's words go once it is decided
    *("launch_choices", "project_rules", "rule_tallies", "workflows", "budgets", "shared_budgets"),
    *("change_counters", "cli_trials", "database_owner", "django_*", "masking_pass", "transcript_roots"),
)

FILES_WITHOUT_WORDS = (
    *("*.key*", "*.lock", "*.token", "prices.json", "run", "scan.json*", "scrub-due", "server.json"),
    *("agents", "governed", "skills"),
    "commander.sqlite3*",  # once its rows are erased, and it is scrubbed
    "mcp-refreshes",  # encrypted tokens
    "spools",  # the ids and token counts of billed requests
    "questions",  # a folder there lasts as long as its question to a model
)

# What a purge leaves on purpose. The dialog and docs/guides/history/history.md name these.
FILES_THAT_STAY = (
    "accounts",  # Claude Code's own prompt history, where an entry names no conversation
    *("worktrees", "worktrees-throwaway", "baselines", "looks", "comparisons", "bundles"),  # project files
    *("before-upgrade", "*.tar.zst"),  # upgrade copies and backups
)
