"""A loopback service for Apprise's json:// scheme."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class Receiver(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"json://127.0.0.1:{self.server_port}/made-up-secret"
        self.messages = []
        self.failures = []  # statuses to answer with first
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()

    def __exit__(self, *exception):
        self.shutdown()
        self.server_close()


class Handler(BaseHTTPRequestHandler):
    def log_message(self, *args):
        pass

    def do_POST(self):
        message = json.loads(self.rfile.read(int(self.headers["content-length"])))
        status = self.server.failures.pop(0) if self.server.failures else 200
        if status == 200:
            self.server.messages.append(message)
        self.send_response(status)
        self.send_header("content-length", "0")
        self.end_headers()
