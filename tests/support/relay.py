"""A network that fails: it passes connections on to a port of loopback, up to a number of bytes."""

import contextlib
import math
import socket
import threading


class Relay:
    """Once `left` bytes have come back, every connection is cut, or with `hangs` falls silent."""

    def __init__(self, port):
        self._target, self._listener, self._open = port, socket.create_server(("127.0.0.1", 0)), []
        self.port, self.passed, self.left, self.hangs = self._listener.getsockname()[1], 0, math.inf, False
        threading.Thread(target=self._accept, daemon=True).start()

    def close(self):
        _hang_up(self._listener, *self._open)

    def _accept(self):
        with contextlib.suppress(OSError):
            while True:
                client = self._listener.accept()[0]
                server = socket.create_connection(("127.0.0.1", self._target))
                self._open += [client, server]
                for ends in ((client, server, False), (server, client, True)):
                    ends[0].setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                    threading.Thread(target=self._pass, args=ends, daemon=True).start()

    def _pass(self, source, sink, counted):
        with contextlib.suppress(OSError):
            while data := source.recv(1 << 16):
                if counted and len(data) > self.left:
                    part, self.left = data[: self.left], 0
                    sink.sendall(part)
                    if self.hangs:
                        return
                    break
                if counted:
                    self.left, self.passed = self.left - len(data), self.passed + len(data)
                sink.sendall(data)
        _hang_up(source, sink)


def _hang_up(*sockets):
    for each in sockets:
        with contextlib.suppress(OSError), each:
            each.shutdown(socket.SHUT_RDWR)
