"""OpenTelemetry collectors on loopback, as a user might run for Claude Code."""

import contextlib
import json
import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import grpc
from opentelemetry.proto.collector.logs.v1 import logs_service_pb2, logs_service_pb2_grpc


@dataclass
class Delivery:
    path: str
    headers: dict
    text: str


@contextlib.contextmanager
def collector(protocol):
    """Gives its address, and the list of what it has received."""
    with (over_grpc if protocol == "grpc" else over_http)(received := []) as port:
        yield f"http://127.0.0.1:{port}", received


@contextlib.contextmanager
def over_http(received):
    class Handler(BaseHTTPRequestHandler):
        def log_message(self, *arguments):
            pass

        def do_POST(self):
            body = self.rfile.read(int(self.headers["content-length"]))
            if not self.path.endswith("/logs"):
                content = ""
            elif "json" in self.headers["content-type"]:
                content = json.loads(body)
            else:
                content = logs_service_pb2.ExportLogsServiceRequest.FromString(body)
            headers = {name.lower(): value for name, value in self.headers.items()}
            received.append(Delivery(self.path, headers, str(content)))
            self.send_response(200)
            self.end_headers()

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        try:
            yield server.server_port
        finally:
            server.shutdown()


@contextlib.contextmanager
def over_grpc(received):
    class Logs(logs_service_pb2_grpc.LogsServiceServicer):
        def Export(self, request, context):  # noqa: N802
            received.append(Delivery("/v1/logs", dict(context.invocation_metadata()), str(request)))
            return logs_service_pb2.ExportLogsServiceResponse()

    server = grpc.server(ThreadPoolExecutor(1))
    logs_service_pb2_grpc.add_LogsServiceServicer_to_server(Logs(), server)
    port = server.add_insecure_port("127.0.0.1:0")
    server.start()
    try:
        yield port
    finally:
        server.stop(None)
