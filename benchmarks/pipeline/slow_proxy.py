"""A loopback proxy that holds each HTTP request back, and counts them. It prints the count when its input ends."""

import asyncio
import re
import sys
from contextlib import suppress

_LENGTH = re.compile(rb"\r\ncontent-length: *(\d+)", re.IGNORECASE)


class Proxy:
    def __init__(self, upstream_port, delay):
        self.requests = 0
        self._upstream_port, self._delay = upstream_port, delay

    async def serve(self, from_client, to_client):
        from_server, to_server = await asyncio.open_connection("127.0.0.1", self._upstream_port)
        answering = asyncio.create_task(self._answer(from_server, to_client))
        try:
            while True:
                head = await from_client.readuntil(b"\r\n\r\n")
                length = _LENGTH.search(head)
                body = await from_client.readexactly(int(length[1])) if length else b""
                self.requests += 1
                await asyncio.sleep(self._delay)
                to_server.write(head + body)
        except (asyncio.IncompleteReadError, ConnectionError):
            answering.cancel()
            to_server.close()
            to_client.close()

    async def _answer(self, from_server, to_client):
        # MinIO resets the connection after a 412. A client left open would wait out its read timeout.
        with suppress(ConnectionError):
            while data := await from_server.read(1 << 20):
                to_client.write(data)
        to_client.close()


async def main(port, upstream_port, delay_ms):
    proxy = Proxy(upstream_port, delay_ms / 1000)
    await asyncio.start_server(proxy.serve, "127.0.0.1", port, backlog=512)
    print("listening", flush=True)
    await asyncio.to_thread(sys.stdin.read)
    print(proxy.requests)


if __name__ == "__main__":
    asyncio.run(main(*map(int, sys.argv[1:])))
