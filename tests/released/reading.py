"""What a Commander serves of the things that `keep` stored."""

import hashlib


def served_lists(commander, fields_by_path):
    found = {}
    for path, names in fields_by_path.items():
        answer = commander.api.ok("GET", path)
        rows = [answer] if "id" in answer or "results" not in answer else answer["results"]
        found[path] = [{name: row[name] for name in names} for row in rows]
    return found


def served(commander):
    api = commander.api

    def listed(path, *names, **query):
        return [{name: row[name] for name in names} for row in api.results(path, **query)]

    def digests(path, form, **query):
        answers = [api.get(f"{path}/{row['id']}/{form}") for row in api.results(path, **query)]
        return [hashlib.sha256(answer.raise_for_status().content).hexdigest() for answer in answers]

    (entry,) = api.results("/vault")
    session = min(api.results("/sessions"), key=lambda row: row["id"])
    (conversation,) = (row for row in api.results("/claude-sessions") if "walrus" in str(row))
    totals = api.ok("GET", "/usage/stats", params={"days": 3650})["totals"]
    return {
        "persona": api.ok("GET", "/personas/keeper")["current_prompt"],
        "versions": listed("/personas/keeper/prompt-history", "version", "prompt"),
        "secret": api.ok("POST", f"/vault/{entry['id']}/reveal")["secret"],
        "prompts": listed("/prompts", "title", "body"),
        "last screen": api.ok("GET", f"/sessions/{session['id']}/screen")["text"].strip(),
        "messages": listed(f"/claude-sessions/{conversation['claude_session_id']}/messages", "kind", "text"),
        "search": listed("/search", "snippet", q="walrus"),
        "tokens": {name: totals[name] for name in ("input", "output", "requests")},
        "artifacts": digests("/artifacts", "raw", scope="all"),
        "screenshots": digests("/screenshots", "image"),
    }
