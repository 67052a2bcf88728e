"""This app's settings."""

from core.options import Option

TEST_TIMEOUT_MS = Option(
    "mcp_test_timeout_ms",
    20_000,
    "How long an MCP server has to start and list its tools, in milliseconds.",
    minimum=100,
    maximum=300_000,
)
