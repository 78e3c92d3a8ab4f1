"""Makes a server on the loopback interface answer as a distant one would."""

import contextlib
import multiprocessing
import queue
import socket
import threading
import time
from collections.abc import Iterator

# Bytes, and when they are due. Empty ones end the stream.
Pieces = queue.SimpleQueue[tuple[bytes, float]]


def receive(sender: socket.socket, pieces: Pieces, delay: float) -> None:
    with contextlib.suppress(OSError):
        while data := sender.recv(1 << 18):
            pieces.put((data, time.monotonic() + delay))
    pieces.put((b"", 0))


def deliver(pieces: Pieces, receiver: socket.socket) -> None:
    with contextlib.suppress(OSError):
        while (piece := pieces.get())[0]:
            time.sleep(max(0.0, piece[1] - time.monotonic()))
            receiver.sendall(piece[0])
        receiver.shutdown(socket.SHUT_WR)


def serve(listener: socket.socket, port: int, delay: float) -> None:
    while True:
        near, _ = listener.accept()
        far = socket.create_connection(("127.0.0.1", port))
        for sender, receiver in ((near, far), (far, near)):
            receiver.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            pieces: Pieces = queue.SimpleQueue()
            threading.Thread(target=receive, args=(sender, pieces, delay)).start()
            threading.Thread(target=deliver, args=(pieces, receiver)).start()


@contextlib.contextmanager
def delayed(port: int, round_trip_seconds: float) -> Iterator[int]:
    """Gives a port that leads to `port`. It delays bytes, and does not limit their rate."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        # In a process of its own, so that the benchmark's polling adds no delay.
        proxy = multiprocessing.get_context("spawn").Process(
            target=serve, args=(listener, port, round_trip_seconds / 2), daemon=True
        )
        proxy.start()
        try:
            yield listener.getsockname()[1]
        finally:
            proxy.kill()
            proxy.join()
