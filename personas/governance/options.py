"""This app's settings."""

from core.options import Option

SYNC_INTERVAL_MS = Option(
    "manifest_sync_interval_ms",
    15 * 60 * 1000,
    "How often governed personas and MCP entitlements are synced, in milliseconds. 0 is only on request.",
)
