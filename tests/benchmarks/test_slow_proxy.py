import asyncio
import socket
import struct

from benchmarks.pipeline.slow_proxy import Proxy


def test_a_reset_by_the_server_closes_the_client():
    async def reset(reader, writer):
        await reader.readuntil(b"\r\n\r\n")
        writer.get_extra_info("socket").setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
        writer.transport.abort()

    async def ask():
        async with await asyncio.start_server(reset, "127.0.0.1") as server:
            proxy = Proxy(server.sockets[0].getsockname()[1], delay=0)
            async with await asyncio.start_server(proxy.serve, "127.0.0.1") as listener:
                reader, writer = await asyncio.open_connection(*listener.sockets[0].getsockname())
                writer.write(b"GET / HTTP/1.1\r\n\r\n")
                try:
                    return await asyncio.wait_for(reader.read(), 10)
                finally:
                    writer.close()

    assert asyncio.run(ask()) == b""
