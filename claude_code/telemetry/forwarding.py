"""Finds the collector that the user has set up for Claude Code.

The CLI sends its log events to one place only, so Commander's receiver stands in between.
"""

import contextlib
import urllib.request
from collections.abc import Mapping
from urllib.parse import urlsplit

import msgspec

JSON, PROTOBUF, GRPC = "http/json", "http/protobuf", "grpc"
GRPC_METHOD = "/opentelemetry.proto.collector.logs.v1.LogsService/Export"


class Collector(msgspec.Struct, frozen=True):
    url: str
    protocol: str
    proxy: str = ""
    authority_file: str = ""
    certificate_file: str = ""
    key_file: str = ""
    key_passphrase: str = ""


def collector_of(variables: Mapping[str, str]) -> Collector | None:
    """Where the CLI would send its log events under these variables, if telemetry were on."""

    def setting(name: str) -> str:
        return variables.get(f"OTEL_EXPORTER_OTLP_LOGS_{name}") or variables.get(
            f"OTEL_EXPORTER_OTLP_{name}", ""
        )

    protocol = setting("PROTOCOL").strip()
    exporters = [name.strip() for name in variables.get("OTEL_LOGS_EXPORTER", "").split(",")]
    if "otlp" not in exporters or protocol not in (JSON, PROTOBUF, GRPC):
        return None
    if protocol == GRPC:
        address = setting("ENDPOINT").strip() or "http://localhost:4317"
        if "://" not in address:
            address = f"{'http' if setting('INSECURE').lower() == 'true' else 'https'}://{address}"
        url = "/".join(address.split("/")[:3]) + GRPC_METHOD
    else:
        base = variables.get("OTEL_EXPORTER_OTLP_ENDPOINT", "").strip() or "http://localhost:4318"
        url = variables.get("OTEL_EXPORTER_OTLP_LOGS_ENDPOINT", "").strip() or f"{base.rstrip('/')}/v1/logs"
    return Collector(
        url=url,
        protocol=protocol,
        proxy=_proxy_for(url, variables),
        authority_file=setting("CERTIFICATE") or variables.get("NODE_EXTRA_CA_CERTS", ""),
        certificate_file=setting("CLIENT_CERTIFICATE") or variables.get("CLAUDE_CODE_CLIENT_CERT", ""),
        key_file=setting("CLIENT_KEY") or variables.get("CLAUDE_CODE_CLIENT_KEY", ""),
        key_passphrase=variables.get("CLAUDE_CODE_CLIENT_KEY_PASSPHRASE", ""),
    )


def _proxy_for(url: str, variables: Mapping[str, str]) -> str:
    lowered = {name.lower(): value for name, value in sorted(variables.items()) if value}
    with contextlib.suppress(ValueError):  # a bad address is reported when something is sent to it
        address = urlsplit(url)
        exceptions = {"no": f"localhost,127.0.0.1,[::1],{lowered.get('no_proxy', '').replace(' ', ',')}"}
        is_direct = urllib.request.proxy_bypass_environment(address.netloc, exceptions)  # type: ignore[attr-defined]
        if not is_direct and lowered.get("no_proxy") != "*":
            return lowered.get("https_proxy") or lowered.get("http_proxy", "")
    return ""
