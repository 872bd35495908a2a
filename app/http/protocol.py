"""uvicorn's HTTP protocol, mended where ordinary clients and proxies trip on it."""

import asyncio

from httptools import HttpParserError, HttpParserUpgrade, HttpRequestParser
from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol

# A refused body is read and thrown away until it pauses for the first, or at most the second.
_LINGER_PAUSE, _LINGER_SECONDS = 2, 30


class HttpProtocol(HttpToolsProtocol):
    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        self._outlet, self._declined = _Outlet(transport), b""
        # uvicorn alone would wait for ever for the head of the first request.
        self.timeout_keep_alive_task = self.loop.call_later(
            self.timeout_keep_alive, self.timeout_keep_alive_handler
        )

    def data_received(self, data: bytes) -> None:
        if self._outlet.lingering:
            self._outlet.heard = True
            return
        try:
            self.parser.feed_data(data)
        except HttpParserError:
            self.send_400_response("Invalid HTTP request received.")
        except HttpParserUpgrade as upgrade:
            head, self._declined = self._declined, b""
            self.parser = HttpRequestParser(self)
            self.data_received(head + data[upgrade.args[0] :])

    def on_headers_complete(self) -> None:
        if self.parser.should_upgrade():
            # Java's client and `curl --http2` offer HTTP/2, and the parser then skips the body.
            # So it is given the request again, without the offer.
            method = self.parser.get_method().replace(b"CONNECT", b"GET")
            fields = (b"%s: %s\r\n" % field for field in self.headers if field[0] != b"upgrade")
            self._declined = b"%s %s HTTP/1.1\r\n%s\r\n" % (method, self.url, b"".join(fields))
            return
        self._unset_keepalive_if_required()
        super().on_headers_complete()
        self._outlet.unread, self.cycle.transport = True, self._outlet  # type: ignore[assignment]

    def on_message_complete(self) -> None:
        if not self._declined:
            self._outlet.unread = False
            super().on_message_complete()

    def on_response_complete(self) -> None:
        self._outlet.flush()
        super().on_response_complete()


class _Outlet:
    """The transport as a response sees it."""

    def __init__(self, transport: asyncio.Transport) -> None:
        self._transport, self._head, self._loop = transport, b"", asyncio.get_running_loop()
        self.is_closing = transport.is_closing
        self.unread = self.lingering = self.heard = False

    def write(self, data: bytes) -> None:
        """A head goes in one write with the start of its body.

        A proxy can send a request to another replica only if it has seen none of the response, so
        a replica killed between two writes would lose it.
        """
        if (
            not self._head
            and data.startswith(b"HTTP/1.1 ")
            and not data.startswith(b"HTTP/1.1 100")
        ):
            self._head = data
        else:
            head, self._head = self._head, b""
            self._transport.write(head + data)

    def close(self) -> None:
        """A client that is still sending reads nothing, and would see only a broken pipe."""
        self.flush()
        self.lingering = self.heard = self.unread
        self._linger(_LINGER_SECONDS)

    def _linger(self, seconds: float) -> None:
        if self.heard and seconds > 0:
            self.heard = False
            self._loop.call_later(_LINGER_PAUSE, self._linger, seconds - _LINGER_PAUSE)
        else:
            self._transport.close()

    def flush(self) -> None:
        if self._head and not self.is_closing():
            self.write(b"")
