"""What the scripted model has billed, to compare with the ledger."""

from claude_code.program.scripted_model import tool
from tests.support.waiting import wait_for

SEARCH = [tool("WebSearch", query="rye")]
MAY_SEARCH = {"allowed_tools": ["WebSearch"]}


def billed(requests):
    bills = [request.billed for request in requests]
    return {
        "input": sum(bill["input_tokens"] for bill in bills),
        "output": sum(bill["output_tokens"] for bill in bills),
        "cacheRead": sum(bill["cache_read_input_tokens"] for bill in bills),
        "cacheWrite5m": sum(bill["cache_creation"]["ephemeral_5m_input_tokens"] for bill in bills),
        "cacheWrite1h": sum(bill["cache_creation"]["ephemeral_1h_input_tokens"] for bill in bills),
        "webSearches": sum(bill["server_tool_use"]["web_search_requests"] for bill in bills),
    }


def list_price(requests):
    """Of claude-opus-5-6, the CLI's default."""
    rates = (4e-6, 20e-6, 0.2e-6, 5e-6, 8e-6, 0.01)
    return sum(amount * rate for amount, rate in zip(billed(requests).values(), rates, strict=True))


def counted_in_full(commander, path="/usage/stats", requests=None):
    def matching():
        report = commander.api.ok("GET", path)
        is_equal = (
            billed(requests or commander.lab.model.requests).items() <= report.get("totals", {}).items()
        )
        return report if is_equal and not report["lowerBound"] else None

    try:
        return wait_for(matching, "the ledger to equal the bill")
    except TimeoutError as error:
        error.add_note(f"{billed(commander.lab.model.requests)}\n{commander.api.ok('GET', path)}")
        raise
