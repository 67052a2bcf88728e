"""What the routes about conversations take and give."""

# ruff: noqa: N815  (the scanner's routes answer in camelCase)
from typing import Any

from rest_framework import serializers

from claude_code.transcript.messages import MessageKind
from core.api.conventions import LARGEST_ID
from transcripts.reading.entries import START
from transcripts.scanning import progress, statistics
from transcripts.search.hits import TITLE
from transcripts.storage.places import StoragePlace

OFFSET_PAIR = r"[0-9]{1,15}-[0-9]{1,10}"
KINDS = [kind.value for kind in MessageKind]
HIT_KINDS = [*KINDS, TITLE]

Shape = serializers.Serializer[Any]


def _text(help_text: str | None = None) -> serializers.CharField:
    return serializers.CharField(default="", allow_blank=True, max_length=4096, help_text=help_text)


class FiltersQuery(Shape):
    project = serializers.IntegerField(required=False, min_value=1, max_value=LARGEST_ID)
    folder = _text("The very folder that it was held in.")
    account = serializers.IntegerField(required=False, min_value=1, max_value=LARGEST_ID)
    persona = _text()
    conversation = _text("A Claude session id.")
    since = serializers.DateTimeField(required=False, help_text="A date or a time; UTC unless it says.")
    until = serializers.DateTimeField(required=False, help_text="Not included.")

    def to_internal_value(self, data: Any) -> Any:
        """A filter that is left empty is no filter."""
        return super().to_internal_value({name: value for name, value in data.items() if value != ""})


class HistoryQuery(FiltersQuery):
    trashed = serializers.BooleanField(default=False)


class SearchQuery(FiltersQuery):
    q = serializers.CharField(default="", allow_blank=True)
    kind = serializers.RegexField(
        f"^({'|'.join(HIT_KINDS)})(,({'|'.join(HIT_KINDS)}))*$",
        required=False,
        help_text=f"Any of {', '.join(HIT_KINDS)}, with commas between.",
        error_messages={"invalid": f"Give any of {', '.join(HIT_KINDS)}, with commas between."},
    )
    limit = serializers.IntegerField(default=20, min_value=1, max_value=200)
    cursor = serializers.IntegerField(default=LARGEST_ID, min_value=0, max_value=LARGEST_ID)


class AgentQuery(Shape):
    agent = _text("A sub-agent's id, to read its transcript instead.")


class EntriesQuery(AgentQuery):
    after = serializers.RegexField(f"^{OFFSET_PAIR}$", default=START, help_text="An earlier `cursor`.")


class DetailQuery(AgentQuery):
    result = serializers.RegexField(
        f"^{OFFSET_PAIR}$", required=False, help_text="The id of a call's result."
    )


class ForceSerializer(Shape):
    force = serializers.BooleanField(default=False, help_text="Even if an agent may still be using it.")


class PurgeSerializer(ForceSerializer):
    artifacts = serializers.BooleanField(
        default=False, help_text="Also delete its artifacts, and the screenshots that were added to it."
    )


class DaemonSerializer(Shape):
    short = serializers.CharField()
    live = serializers.BooleanField()
    cwd = serializers.CharField()
    cliVersion = serializers.CharField(source="cli_version")
    root = serializers.CharField()  # type: ignore[assignment]


class ConversationSerializer(Shape):
    daemon = DaemonSerializer(allow_null=True, help_text="If Claude Code's background service lists it.")
    claude_session_id = serializers.CharField()
    title = serializers.CharField()
    first_prompt = serializers.CharField()
    cwd = serializers.CharField()
    git_branch = serializers.CharField()
    model = serializers.CharField()
    message_count = serializers.IntegerField()
    started_at = serializers.DateTimeField(allow_null=True)
    last_at = serializers.DateTimeField(allow_null=True)
    project_id = serializers.IntegerField(allow_null=True)
    project_name = serializers.CharField()
    account_id = serializers.IntegerField(allow_null=True)
    account_name = serializers.CharField()
    persona_id = serializers.CharField()
    session_id = serializers.IntegerField(allow_null=True)
    trashed_at = serializers.DateTimeField(allow_null=True)
    place = serializers.ChoiceField(
        [place.value for place in StoragePlace], allow_null=True, help_text="Null if it is kept nowhere."
    )


class TranscriptAgentSerializer(Shape):
    agent_id = serializers.CharField()
    name = serializers.CharField()
    tool_id = serializers.CharField()


class HistoryFolderSerializer(Shape):
    path = serializers.CharField()
    conversations = serializers.IntegerField()


class EntrySerializer(Shape):
    id = serializers.CharField()
    kind = serializers.ChoiceField(KINDS)
    at = serializers.DateTimeField(allow_null=True)
    text = serializers.CharField(help_text="One line for a tool call, and empty for its result.")
    is_cut = serializers.BooleanField()
    is_error = serializers.BooleanField()
    is_sidechain = serializers.BooleanField()
    tool = serializers.CharField()
    tool_id = serializers.CharField()
    agent_id = serializers.CharField()
    images = serializers.IntegerField()
    attached = serializers.CharField(help_text="The path by which the prompt before it mentioned its image.")
    is_rewound = serializers.BooleanField(help_text="Its turn was undone with /rewind.")


class EntryPageSerializer(Shape):
    results = EntrySerializer(many=True)
    next = serializers.URLField(allow_null=True)
    cursor = serializers.CharField(help_text="Pass it as `after` to get what has been written since.")
    unreadable_lines = serializers.IntegerField()
    is_torn = serializers.BooleanField(help_text="The transcript ends in a line that is not finished.")
    rewound = serializers.ListField(
        child=serializers.ListField(child=serializers.IntegerField()),
        help_text="Where each rewound part of the whole transcript starts and ends. An entry is in one if "
        "the number before the hyphen in its `id` is, the end not included.",
    )


class EntryDetailSerializer(Shape):
    text = serializers.CharField()
    output = serializers.CharField()
    patch = serializers.CharField()
    is_cut = serializers.BooleanField()


class SaidSerializer(Shape):
    id = serializers.CharField()
    role = serializers.CharField()
    text = serializers.CharField()
    timestamp = serializers.DateTimeField(allow_null=True)
    is_rewound = serializers.BooleanField()


class DialogueSerializer(Shape):
    messages = SaidSerializer(many=True)
    truncated = serializers.BooleanField()


class HitSerializer(Shape):
    claude_session_id = serializers.CharField()
    agent_id = serializers.CharField()
    message_id = serializers.CharField()
    kind = serializers.ChoiceField(HIT_KINDS)
    tool = serializers.CharField()
    at = serializers.DateTimeField()
    snippet = serializers.CharField()
    marks = serializers.ListField(
        child=serializers.ListField(child=serializers.IntegerField()),
        help_text="Where each match starts and ends in `snippet`, in code points.",
    )
    title = serializers.CharField()
    cwd = serializers.CharField()
    project_name = serializers.CharField()


class HitPageSerializer(Shape):
    results = HitSerializer(many=True)
    next = serializers.URLField(allow_null=True)


class DiskUseSerializer(Shape):
    archive_folder = serializers.CharField()
    archived_files = serializers.IntegerField()
    original_bytes = serializers.IntegerField()
    archive_bytes = serializers.IntegerField()
    archive_retention_days = serializers.IntegerField()
    trashed_conversations = serializers.IntegerField()
    trash_bytes = serializers.IntegerField()
    trash_retention_days = serializers.IntegerField()
    excluded_folders = serializers.ListField(child=serializers.CharField())
    is_scrub_due = serializers.BooleanField(
        help_text="The database's file may still hold purged or newly masked text, until it is rewritten."
    )


class ProblemKindSerializer(serializers.Serializer[statistics.ProblemKind]):
    kind = serializers.CharField()
    count = serializers.IntegerField()
    meaning = serializers.CharField()


class TroubledFileSerializer(serializers.Serializer[statistics.TroubledFile]):
    path = serializers.CharField()
    summary = serializers.CharField()


class ScanProblemsSerializer(serializers.Serializer[statistics.Problems]):
    kinds = ProblemKindSerializer(many=True)
    fileCount = serializers.IntegerField(source="file_count")
    files = TroubledFileSerializer(many=True, help_text=f"The worst {statistics.MOST_LISTED}.")


class FanOutSerializer(serializers.Serializer[statistics.Band]):
    subagents = serializers.CharField()
    conversations = serializers.IntegerField()


class TranscriptStatsSerializer(serializers.Serializer[statistics.Statistics]):
    total = serializers.IntegerField()
    bytes = serializers.IntegerField()
    primary = serializers.IntegerField()
    subagent = serializers.IntegerField()
    unknown = serializers.IntegerField()
    unknownPct = serializers.FloatField(source="unknown_pct")
    alertPct = serializers.FloatField(source="alert_pct")
    alert = serializers.BooleanField()
    unknownExamples = serializers.ListField(child=serializers.CharField(), source="unknown_examples")
    fanOut = FanOutSerializer(many=True, source="fan_out")
    maxFanOut = serializers.IntegerField(source="max_fan_out")
    problems = ScanProblemsSerializer()


class ScanProgressSerializer(serializers.Serializer[progress.ScanProgress]):
    running = serializers.BooleanField()
    stage = serializers.CharField(help_text="usage, index or files; empty when nothing runs.")
    description = serializers.CharField(source="label")
    percent = serializers.IntegerField()
    filesDone = serializers.IntegerField(source="files_done")
    filesTotal = serializers.IntegerField(source="files_total")
    bytesDone = serializers.IntegerField(source="bytes_done")
    bytesTotal = serializers.IntegerField(source="bytes_total")
