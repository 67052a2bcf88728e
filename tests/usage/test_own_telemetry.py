"""Commander listens to the CLI's telemetry without disturbing the user's own, and without starting any."""

import pytest

from claude_code.program.scripted_model import text, tool
from tests.support.bills import SEARCH, counted_in_full
from tests.support.collectors import collector


def search_and_list_variables(commander, lab):
    lab.model.scripts["search"] = [SEARCH, [tool("Bash", command="env > variables")], [text("Searched")]]
    agent = commander.create(cc_config={"allowed_tools": ["WebSearch", "Bash"]})
    agent.launch(task="A private question. RUN:search")
    agent.wait_for_screen("Searched")
    assert counted_in_full(commander)["side"]["webSearches"] == 5
    return agent


@pytest.mark.parametrize("protocol", ["http/json", "http/protobuf", "grpc"])
def test_the_users_collector_still_gets_its_events_with_its_key(commander, lab, protocol):
    with collector(protocol) as (address, received):
        own = {
            "CLAUDE_CODE_ENABLE_TELEMETRY": "1",
            "OTEL_LOGS_EXPORTER": "otlp",
            "OTEL_METRICS_EXPORTER": "none" if protocol == "grpc" else "otlp",
            "OTEL_METRIC_EXPORT_INTERVAL": "500",
            "OTEL_EXPORTER_OTLP_PROTOCOL": protocol,
            "OTEL_EXPORTER_OTLP_ENDPOINT": address,
            "OTEL_EXPORTER_OTLP_HEADERS": "x-key=made-up",
            "OTEL_LOG_USER_PROMPTS": "1",
        }
        lab.write(lab.config_dir / "settings.json", {"env": own})
        agent = search_and_list_variables(commander, lab)
        agent.wait(lambda: any("web_search_tool" in delivery.text for delivery in received), "the events")
        if protocol != "grpc":
            agent.wait(lambda: any(delivery.path == "/v1/metrics" for delivery in received), "the metrics")
        assert any("A private question" in delivery.text for delivery in received)
        assert {delivery.headers["x-key"] for delivery in received} == {"made-up"}
    assert "private" not in "".join(path.read_text() for path in (commander.home / "spools").iterdir())


def test_telemetry_from_an_alias_and_from_the_state_file_is_the_users_own_too(make_commander, lab):
    with collector("http/json") as (address, received):
        alias = f"CLAUDE_CODE_ENABLE_TELEMETRY=1 OTEL_EXPORTER_OTLP_ENDPOINT={address} {lab.claude}"
        lab.write("home/.bash_profile", f"alias claude='{alias}'\n")
        exporters = {
            **dict.fromkeys(["OTEL_LOGS_EXPORTER", "OTEL_METRICS_EXPORTER"], "otlp"),
            "OTEL_EXPORTER_OTLP_PROTOCOL": "http/json",
            "OTEL_METRIC_EXPORT_INTERVAL": "500",
        }
        lab.write(lab.config_dir / ".claude.json", lab.cli_state | {"env": exporters})
        commander = make_commander(env={"COMMANDER_CLAUDE_BIN": None}).start().use_scripted_model()
        agent = search_and_list_variables(commander, lab)
        paths = {"/v1/logs", "/v1/metrics"}
        agent.wait(lambda: {delivery.path for delivery in received} == paths, "events and metrics", 15)


def test_nothing_goes_to_a_proxy_or_to_a_collector_that_was_set_up_for_other_programs(commander, lab):
    with collector("http/json") as (address, received):
        dormant = {
            **dict.fromkeys(["OTEL_LOGS_EXPORTER", "OTEL_METRICS_EXPORTER", "OTEL_TRACES_EXPORTER"], "otlp"),
            **dict.fromkeys(["OTEL_EXPORTER_OTLP_ENDPOINT", "HTTP_PROXY", "HTTPS_PROXY"], address),
            "OTEL_EXPORTER_OTLP_PROTOCOL": "http/json",
            "OTEL_METRIC_EXPORT_INTERVAL": "100",
            "NO_PROXY": lab.model.url.removeprefix("http://"),
        }
        commander.set_variables(**dormant)
        lab.write(lab.project / ".claude/settings.json", {"env": {"OTEL_LOGS_EXPORTER": "none"}})
        search_and_list_variables(commander, lab).stop()
        assert received == []
    inherited = (lab.project / "variables").read_text()
    assert "TELEMETRY" not in inherited
    assert "OTLP_LOGS_ENDPOINT" not in inherited
