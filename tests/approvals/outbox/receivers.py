"""Servers on loopback that take what the outbox sends."""

import json
import threading
from http.server import BaseHTTPRequestHandler
from socketserver import ThreadingTCPServer
from types import SimpleNamespace


def status(code, **headers):
    def reply(handler):
        handler.send_response(code)
        for name, value in headers.items():
            handler.send_header(name.replace("_", "-"), value)
        handler.end_headers()

    return reply


def hang(handler):
    handler.server.closing.wait(60)


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        reply = self.server.reply
        body = self.rfile.read(int(self.headers["Content-Length"]))
        self.server.got.append(SimpleNamespace(headers=dict(self.headers), body=body, path=self.path))
        reply(self)

    def log_message(self, *_):
        pass


class Receiver(ThreadingTCPServer):
    """`reply` writes the answer to each POST, and `got` lists them."""

    def __init__(self, tls=None):
        super().__init__(("127.0.0.1", 0), Handler)
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_side=True)
        self.got, self.reply, self.closing, self.connections = [], status(204), threading.Event(), 0
        self.port = self.server_address[1]
        self.url = f"http://127.0.0.1:{self.port}/hooks/T0PSECRET"
        threading.Thread(target=self.serve_forever, args=[0.01]).start()

    def verify_request(self, *_):
        self.connections += 1
        return True

    def handle_error(self, *_):
        """The sender hangs up on slow and long replies."""

    def __exit__(self, *_):
        self.closing.set()
        self.shutdown()
        self.server_close()

    @property
    def messages(self):
        return [json.loads(each.body) for each in self.got]
