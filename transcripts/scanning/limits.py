from claude_code.transcript import lines
from core.options import Option

MAX_LINE_BYTES = Option(
    "artifact_scan_max_line_bytes",
    lines.MAX_LINE_BYTES,
    "A transcript line with more bytes than this is skipped and reported, for usage and search too.",
    minimum=1 << 20,
    maximum=1 << 30,
)
UNKNOWN_ALERT_PCT = Option(
    "transcript_unknown_alert_pct",
    5.0,
    "Warn when more than this share of transcripts is of no known kind, a sign that the layout has changed.",
    maximum=100,
)
