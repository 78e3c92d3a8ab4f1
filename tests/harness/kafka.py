"""A Kafka cluster: librdkafka's mock on loopback, or the one that $TRAILGATE_TEST_KAFKA names."""

import contextlib
import ctypes
import json
import os
import socket
import subprocess
import uuid
from collections.abc import Iterator
from ctypes import byref, c_char_p, c_int, c_size_t, c_void_p
from typing import Any, Self

from harness.lifetime import PATIENCE_SECONDS

# HOST:PORT[,HOST:PORT...] of a throw-away cluster that needs no login. Tests leave topics there.
REAL_CLUSTER = os.environ.get("TRAILGATE_TEST_KAFKA")

PRODUCE_REQUEST = 0
FETCH_REQUEST = 1
UNKNOWN_TOPIC = 3

_library = ctypes.CDLL("librdkafka.so.1")


def _call(name: str, *arguments: object, returns: Any = c_int) -> Any:
    function = getattr(_library, f"rd_kafka_{name}")
    function.restype = returns
    return function(*arguments)


def _new(name: str, *arguments: object) -> c_void_p:
    if not (address := _call(name, *arguments, returns=c_void_p)):
        raise RuntimeError(f"rd_kafka_{name} failed")
    return c_void_p(address)


def _check(code: int) -> None:
    if code != 0:
        raise RuntimeError(_call("err2str", code, returns=c_char_p).decode())


def _answer_at_once(brokers: str) -> None:
    """A real broker turns Nagle's algorithm off. The mock does not, and stalls for 40 ms."""
    addresses = {("127.0.0.1", int(broker.split(":")[1])) for broker in brokers.split(",")}
    for name in os.listdir("/proc/self/fd"):
        with contextlib.suppress(OSError):
            if os.readlink(f"/proc/self/fd/{name}").startswith("socket:"):
                with socket.fromfd(int(name), socket.AF_INET, socket.SOCK_STREAM) as listener:
                    if listener.getsockname() in addresses:
                        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)


class Kafka:
    """Runs inside its `with` block. The mock keeps only the last 5 MB or so of a partition."""

    def __init__(self, broker_count: int = 1, real: str | None = REAL_CLUSTER) -> None:
        self._broker_count = broker_count
        self._mock: c_void_p | None = None
        self.brokers = real or ""

    def __enter__(self) -> Self:
        conf = _new("conf_new")
        settings = {"log_level": "0"}
        if self.brokers:
            settings["bootstrap.servers"] = self.brokers
        for name, value in settings.items():
            _call("conf_set", conf, name.encode(), value.encode(), None, c_size_t(0))
        self._client = _new("new", 0, conf, None, c_size_t(0))
        if not self.brokers:
            self._mock = _new("mock_cluster_new", self._client, self._broker_count)
            self.brokers = _call("mock_cluster_bootstraps", self._mock, returns=c_char_p).decode()
            _answer_at_once(self.brokers)
        return self

    def __exit__(self, *_: object) -> None:
        if self._mock:
            _call("mock_cluster_destroy", self._mock)
        _call("destroy", self._client)

    @property
    def url(self) -> str:
        return f"kafka://{self.brokers}"

    def new_topic(self, partitions: int = 1, name: str | None = None) -> str:
        name = name or f"t{uuid.uuid4().hex[:12]}"
        if self._mock:
            _check(_call("mock_topic_create", self._mock, name.encode(), partitions, 1))
        else:
            self._create_real_topic(name, partitions)
        return name

    def read(self, topic: str) -> list[dict[str, Any]]:
        """Each text message as kcat sees it: partition, offset, key, payload and headers."""
        output = self.kcat("-C", "-t", topic, "-e", "-q", "-J", "-X", "fetch.wait.max.ms=10")
        return [json.loads(line) for line in output.splitlines()]

    def kcat(self, *arguments: str, stdin: bytes = b"") -> bytes:
        done = subprocess.run(
            ["kcat", "-F", os.devnull, "-b", self.brokers, *arguments],
            input=stdin,
            capture_output=True,
            timeout=PATIENCE_SECONDS,
        )
        if done.returncode != 0:
            raise RuntimeError(f"kcat failed: {done.stderr.decode(errors='replace')}")
        return done.stdout

    @contextlib.contextmanager
    def stopped(self) -> Iterator[None]:
        """Takes every broker of the mock down for the length of the `with` block."""
        brokers = range(1, self._broker_count + 1)
        for broker in brokers:
            _check(_call("mock_broker_set_down", self._own_cluster(), broker))
        try:
            yield
        finally:
            for broker in brokers:
                _check(_call("mock_broker_set_up", self._own_cluster(), broker))

    @contextlib.contextmanager
    def denying(self, topic: str) -> Iterator[None]:
        """The mock says that there is no such topic, as a broker that has just started may."""
        _call("mock_topic_set_error", self._own_cluster(), topic.encode(), UNKNOWN_TOPIC)
        try:
            yield
        finally:
            _call("mock_topic_set_error", self._own_cluster(), topic.encode(), 0)

    def fail_requests(self, api_key: int, *errors: int) -> None:
        """The mock answers its next requests of that kind with these errors of the protocol."""
        codes = (c_int * len(errors))(*errors)
        count = c_size_t(len(errors))
        _call("mock_push_request_errors_array", self._own_cluster(), api_key, count, codes)

    def move_leader(self, topic: str, broker: int) -> None:
        """Has that broker of the mock, counted from 1, lead the topic's first partition."""
        _check(_call("mock_partition_set_leader", self._own_cluster(), topic.encode(), 0, broker))

    def _own_cluster(self) -> c_void_p:
        if not self._mock:
            raise RuntimeError("only the mock can be made to fail: use the mock_kafka fixture")
        return self._mock

    def _create_real_topic(self, name: str, partitions: int) -> None:
        default_replicas = -1
        topic = _new("NewTopic_new", name.encode(), partitions, default_replicas, None, c_size_t(0))
        queue = _new("queue_new", self._client)
        _call("CreateTopics", self._client, byref(topic), c_size_t(1), None, queue)
        event = _new("queue_poll", queue, int(PATIENCE_SECONDS * 1000))
        code = _call("event_error", event)
        _call("event_destroy", event)
        _call("queue_destroy", queue)
        _call("NewTopic_destroy", topic)
        _check(code)
