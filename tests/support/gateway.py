"""An HTTP server on loopback in front of a test S3 server. It records each request, and misbehaves as told.

It serves as an endpoint or as a proxy. Whatever host a request names, it goes to the one server behind.
"""

import http.client
import threading
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple
from urllib.parse import urlsplit

_OWN_HEADERS = {"connection", "content-length", "date", "expect", "server", "transfer-encoding"}


@dataclass
class Request:
    method: str
    path: str
    headers: dict  # names in lower case
    body: bytes

    def writes(self, part):
        return self.method == "PUT" and part in self.path


class Answer(NamedTuple):
    status: int
    body: bytes = b""
    headers: tuple = ()


def s3_error(status, code):
    return Answer(status, f"<Error><Code>{code}</Code><Message>{code}</Message></Error>".encode())


class Gateway:
    """`behave(request, forward)` gives an Answer, or None to drop the connection without one."""

    def __init__(self, server, tls=None):
        self.requests = []
        self.behave = lambda request, forward: forward(request)
        self._behind = server.port
        self._server = _Server(("127.0.0.1", 0), _Handler)
        self._server.gateway = self
        if tls:
            self._server.socket = tls.wrap_socket(self._server.socket, server_side=True)
        self.port = self._server.server_port
        self.endpoint = f"{'https' if tls else 'http'}://127.0.0.1:{self.port}"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *exception):
        self._server.shutdown()
        self._server.server_close()

    def forward(self, request):
        connection = http.client.HTTPConnection("127.0.0.1", self._behind, timeout=60)
        try:
            headers = {name: value for name, value in request.headers.items() if name not in _OWN_HEADERS}
            connection.request(request.method, request.path, request.body, headers)
            answer = connection.getresponse()
            return Answer(answer.status, answer.read(), tuple(answer.getheaders()))
        finally:
            connection.close()


class _Server(ThreadingHTTPServer):
    request_queue_size = 128


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def serve(self):
        gateway = self.server.gateway
        headers = {name.lower(): value for name, value in self.headers.items()}
        path = urlsplit(self.path)._replace(scheme="", netloc="").geturl()
        request = Request(self.command, path, headers, self.rfile.read(int(headers.get("content-length", 0))))
        gateway.requests.append(request)
        answer = gateway.behave(request, gateway.forward)
        if answer is None:
            self.close_connection = True
            return
        self.send_response(answer.status)
        length = len(answer.body)
        for name, value in answer.headers:
            if name.lower() == "content-length":
                length = value
            elif name.lower() not in _OWN_HEADERS:
                self.send_header(name, value)
        self.send_header("Content-Length", length)
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(answer.body)

    do_GET = do_HEAD = do_PUT = do_POST = do_DELETE = serve

    def log_message(self, *arguments):
        pass
