"""ZeroMQ: the socket, its keys, and which connections are still there."""

import time
from dataclasses import dataclass
from pathlib import Path

import zmq
from zmq.utils import z85
from zmq.utils.monitor import parse_monitor_message

from cowarp_peer.endpoint import Endpoint
from cowarp_peer.errors import LinkError
from cowarp_peer.keys import read_key, read_keys
from cowarp_peer.options import LinkOptions

FRAME_LIMIT = 272 << 20
_LINGER_MS = 2000
_OVERTIME_MS = 5000
_NAP_MS = 500  # Python sees a signal that comes just before a poll only when the poll ends
_WATCHED = (
    zmq.EVENT_ACCEPTED
    | zmq.EVENT_DISCONNECTED
    | zmq.EVENT_HANDSHAKE_SUCCEEDED
    | zmq.EVENT_HANDSHAKE_FAILED_AUTH
    | zmq.EVENT_HANDSHAKE_FAILED_PROTOCOL
)


@dataclass(frozen=True)
class Arrival:
    parts: list[bytes]
    sender: bytes = b""  # the routing id, on a listener
    descriptor: int = -1  # of its connection, on a listener


@dataclass(frozen=True)
class Event:
    kind: int  # one of ZeroMQ's
    descriptor: int


class Wire:
    def __init__(self, endpoint: str, listens: bool, options: LinkOptions) -> None:
        self.endpoint = Endpoint.parse(endpoint)
        self.listens = listens
        self._socket_file: Path | None = None
        self._allowed: list[bytes] = []
        self._context = zmq.Context()
        self._context.linger = 0
        try:
            self._socket = self._context.socket(zmq.ROUTER if listens else zmq.DEALER)
            self._monitor = self._socket.get_monitor_socket(_WATCHED)
            self._gate = self._context.socket(zmq.REP)
            self._poller = zmq.Poller()
            for watched in (self._socket, self._monitor, self._gate):
                self._poller.register(watched, zmq.POLLIN)
            self._configure()
            if listens:
                self._listen(options)
            else:
                self._connect(options)
        except BaseException as error:
            self._context.destroy()
            if isinstance(error, zmq.ZMQError):
                raise LinkError(f"cannot use {endpoint}: {error}") from None
            raise

    def _configure(self) -> None:
        for option, value in (
            (zmq.SNDHWM, 0),
            (zmq.RCVHWM, 0),
            (zmq.MAXMSGSIZE, FRAME_LIMIT),
            (zmq.IPV6, self.endpoint.ipv6),
            (zmq.TCP_KEEPALIVE, 1),
            (zmq.TCP_KEEPALIVE_IDLE, 2),
            (zmq.TCP_KEEPALIVE_INTVL, 1),
            (zmq.TCP_KEEPALIVE_CNT, 4),
        ):
            self._socket.set(option, value)

    def _listen(self, options: LinkOptions) -> None:
        if options.server_key or bool(options.key) != bool(options.allow):
            raise LinkError("a listener takes --key and --allow together, and no --server-key")
        if options.key and options.allow:
            self._allowed = read_keys(options.allow, "public")
            self._gate.bind("inproc://zeromq.zap.01")
            self._socket.curve_secretkey = read_key(options.key, "secret")
            self._socket.curve_server = True
        elif not self.endpoint.local and not options.insecure:
            raise LinkError(
                f"other machines may reach {self.endpoint.text}: "
                "give --key and --allow, or --insecure to let anyone in"
            )
        self.endpoint.check_vacant()
        self._socket.bind(self.endpoint.address(listening=True))
        if self.endpoint.path and not self.endpoint.path.startswith("@"):
            self._socket_file = Path(self.endpoint.path).absolute()

    def _connect(self, options: LinkOptions) -> None:
        if options.allow or bool(options.key) != bool(options.server_key):
            raise LinkError("a client takes --key and --server-key together, and no --allow")
        if options.key and options.server_key:
            secret = read_key(options.key, "secret")
            self._socket.curve_serverkey = read_key(options.server_key, "public")
            self._socket.curve_publickey = zmq.curve_public(secret)
            self._socket.curve_secretkey = secret
        self._socket.connect(self.endpoint.address(listening=False))

    def send(self, data: bytes, to: bytes = b"") -> None:
        if len(data) > FRAME_LIMIT:
            raise LinkError(f"a frame of {len(data)} bytes is over the limit of {FRAME_LIMIT}")
        try:
            self._socket.send_multipart([to, data] if self.listens else [data], zmq.DONTWAIT)
        except zmq.Again:
            raise LinkError(f"lost the connection to {self.endpoint.text}") from None

    def next(self, deadline: float | None) -> Arrival | Event | None:
        """What happens next, or None at the deadline, which is by time.monotonic().

        Events come first, so a connection is always reported before what arrives on it.
        """
        while True:
            left_ms = None if deadline is None else int((deadline - time.monotonic()) * 1000)
            nap_ms = _NAP_MS if left_ms is None else min(max(left_ms, 0), _NAP_MS)
            ready = dict(self._poller.poll(nap_ms))
            if self._gate in ready:
                self._admit()
            if self._monitor in ready:
                event = parse_monitor_message(self._monitor.recv_multipart())
                return Event(event["event"], event["value"])
            # A little beyond the deadline, so that a flood of garbage cannot put it off.
            if self._socket in ready and (left_ms is None or left_ms > -_OVERTIME_MS):
                return self._receive()
            if left_ms is not None and left_ms <= 0:
                return None

    def _receive(self) -> Arrival:
        if not self.listens:
            return Arrival(self._socket.recv_multipart())
        sender, *parts = self._socket.recv_multipart(copy=False)
        descriptor = int(parts[0].get(zmq.SRCFD))
        return Arrival([part.bytes for part in parts], sender.bytes, descriptor)

    def _admit(self) -> None:
        """CURVE alone would let in anyone who knows the listener's public key."""
        version, request, *_, key = self._gate.recv_multipart()
        status = b"200" if z85.encode(key) in self._allowed else b"400"
        self._gate.send_multipart([version, request, status, b"", b"", b""])

    def close(self, flush: bool) -> None:
        if self._context.closed:
            return
        self._socket.disable_monitor()
        self._socket.close(_LINGER_MS if flush else 0)
        self._context.destroy()
        if self._socket_file:
            self._socket_file.unlink(missing_ok=True)
