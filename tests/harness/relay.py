"""A loopback relay whose connections can be cut, at once or at a chosen byte."""

import contextlib
import socket
import threading
from dataclasses import dataclass
from typing import Self, TypeVar

from harness.database import ServerDatabase

SameDatabase = TypeVar("SameDatabase", bound=ServerDatabase)


@dataclass
class Cut:
    """It waits for `after_bytes` more to pass, in one direction."""

    of_replies: bool
    after_bytes: int
    has_struck: bool = False


class Relay:
    """Leads from `port` to `far_port`, and drops any connection beyond the `most`."""

    def __init__(self, far_port: int, most: int = 1000) -> None:
        self._far_port = far_port
        self._most = most
        self._listener = socket.create_server(("127.0.0.1", 0))
        self.port: int = self._listener.getsockname()[1]
        self.cut: Cut | None = None
        self._connections: set[tuple[socket.socket, socket.socket]] = set()
        self._dead: set[tuple[socket.socket, socket.socket]] = set()
        self._lock = threading.RLock()

    def __enter__(self) -> Self:
        threading.Thread(target=self._accept, daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        hang_up(self._listener)
        self._listener.close()
        self.cut_now()
        self.mend()

    def leading_to(self, database: SameDatabase) -> SameDatabase:
        """The same database, as it is reached through this relay."""
        return type(database)(self.port, database.name, database.user)

    def is_in_use(self) -> bool:
        return bool(self._connections)

    def cut_now(self) -> None:
        """The present connections stay open, and carry nothing more. New ones work."""
        with self._lock:
            self._dead |= self._connections
            self._connections.clear()

    def tell_clients(self) -> None:
        """Ends the near side of what was cut. The server still takes those sessions for alive."""
        with self._lock:
            for near, _ in self._dead:
                hang_up(near)

    def mend(self) -> None:
        """Both sides learn of what was cut."""
        with self._lock:
            self.cut = None
            for connection in self._dead:
                for end in connection:
                    hang_up(end)
                    end.close()
            self._dead.clear()

    def _accept(self) -> None:
        with contextlib.suppress(OSError):
            while True:
                near, _ = self._listener.accept()
                threading.Thread(target=self._serve, args=(near,), daemon=True).start()

    def _serve(self, near: socket.socket) -> None:
        try:
            far = socket.create_connection(("127.0.0.1", self._far_port))
        except OSError:
            near.close()
            return
        connection = (near, far)
        with self._lock:
            if len(self._connections) >= self._most:
                near.close()
                far.close()
                return
            self._connections.add(connection)
        replies = threading.Thread(target=self._carry, args=(connection, True), daemon=True)
        replies.start()
        self._carry(connection, False)
        replies.join()
        with self._lock:
            self._connections.discard(connection)
            if connection not in self._dead:
                near.close()
                far.close()

    def _carry(self, connection: tuple[socket.socket, socket.socket], is_reply: bool) -> None:
        sender, receiver = reversed(connection) if is_reply else connection
        with contextlib.suppress(OSError):
            receiver.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            while (data := sender.recv(1 << 18)) and connection in self._connections:
                receiver.sendall(self._passing(data, is_reply))
        if connection in self._connections:
            hang_up(receiver)

    def _passing(self, data: bytes, is_reply: bool) -> bytes:
        with self._lock:
            cut = self.cut
            if not cut or cut.has_struck or cut.of_replies != is_reply:
                return data
            passing = data[: cut.after_bytes]
            cut.after_bytes -= len(passing)
            if len(passing) < len(data):
                cut.has_struck = True
                self.cut_now()
            return passing


def hang_up(end: socket.socket) -> None:
    with contextlib.suppress(OSError):
        end.shutdown(socket.SHUT_RDWR)
