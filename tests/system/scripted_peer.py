"""A peer that says exactly what a test tells it to, on a bare ipc socket.

It shares nothing with the product: framing follows ZMTP 3.0 with the NULL mechanism, and frames
follow the field numbers in proto/.
"""

import socket
import struct
import time
from collections import defaultdict

import harness

NEVER = 2**64 - 1
HOST, GPU, MEMORY = 1, 2, 3
RUN_ID, SEQUENCE, HELLO, GOODBYE, NEXT, SEEN, COMMANDS, NOTICES, REQUESTS, RESPONSES = range(1, 11)
MORE, LONG, COMMAND = 1, 2, 4  # the flags of a ZMTP frame


def varint(value):
    return bytes([value]) if value < 128 else bytes([value & 127 | 128]) + varint(value >> 7)


def number(field, value):
    return varint(field << 3) + varint(value)


def fixed64(field, value):
    return varint(field << 3 | 1) + struct.pack("<Q", value)


def nested(field, *parts):
    return varint(field << 3 | 2) + varint(sum(map(len, parts))) + b"".join(parts)


def packed(field, code, values):
    return nested(field, struct.pack(f"<{len(values)}{code}", *values))


def decode(data):
    """Each field's values: integers, or bytes for the caller to take further apart."""
    fields, at = defaultdict(list), 0

    def take(count):
        nonlocal at
        at += count
        return data[at - count : at]

    def take_varint():
        byte = take(1)[0]
        return byte if byte < 128 else byte - 128 + (take_varint() << 7)

    while at < len(data):
        field, form = divmod(take_varint(), 8)
        if form == 1:
            fields[field].append(int.from_bytes(take(8), "little"))
        else:
            fields[field].append(take(take_varint()) if form == 2 else take_varint())
    return fields


def hello(role, version=1, terms=()):
    """`terms` are the latency, channels, bytes a channel and outstanding limit."""
    latency, *geometry = terms or [0]
    stated = [fixed64(4, latency), *(number(5 + i, term) for i, term in enumerate(geometry))]
    return nested(HELLO, nested(1, b"cowarp"), number(2, version), number(3, role), *stated)


class Peer:
    def __init__(self, connection, socket_type):
        self.connection, self.run_id, self.sequence = connection, 77, 0
        connection.settimeout(harness.TIMEOUT_SECONDS)
        connection.sendall(b"\xff" + bytes(8) + b"\x7f\x03\x00" + b"NULL".ljust(52, b"\0"))
        self._read(64)
        self.send_part(b"\x05READY\x0bSocket-Type\0\0\0\x06" + socket_type, COMMAND)
        self._read_part()

    def _read(self, count):
        data = b""
        while len(data) < count:
            data += (piece := self.connection.recv(count - len(data)))
            assert piece, "the connection closed"
        return data

    def _read_part(self):
        size = self._read(8 if self._read(1)[0] & LONG else 1)
        return self._read(int.from_bytes(size, "big"))

    def send_part(self, data, flags=0):
        self.connection.sendall(bytes([flags | LONG]) + struct.pack(">Q", len(data)) + data)

    def send(self, *fields):
        numbered = fixed64(RUN_ID, self.run_id) + number(SEQUENCE, self.sequence)
        self.sequence += 1
        self.send_part(numbered + b"".join(fields))

    def receive(self, field):
        """The next frame that has this field."""
        while field not in (frame := decode(self._read_part())):
            pass
        return frame

    def greet(self, *arguments, **options):
        self.send(hello(*arguments, **options))
        return decode(self.receive(HELLO)[HELLO][0])

    def leave(self, time_ps=0):
        self.send(nested(GOODBYE, fixed64(3, time_ps)))
        return decode(self.receive(GOODBYE)[GOODBYE][0])

    def see_off(self):
        """Waits for the other end's goodbye, answers it, and returns its message."""
        goodbye = decode(self.receive(GOODBYE)[GOODBYE][0])
        self.send(nested(GOODBYE))
        return b"".join(goodbye[2]).decode()


def connect_bare(test, endpoint):
    connection = socket.socket(socket.AF_UNIX)
    test.addCleanup(connection.close)
    deadline = time.monotonic() + harness.TIMEOUT_SECONDS
    while connection.connect_ex(endpoint.removeprefix("ipc://")):
        test.assertLess(time.monotonic(), deadline, f"nobody listens at {endpoint}")
        time.sleep(0.01)
    return connection


def connect(test, endpoint):
    return Peer(connect_bare(test, endpoint), b"DEALER")


def accept_as_memory(test, endpoint):
    """Listens for one GPU, and agrees to whatever terms it states."""
    with socket.socket(socket.AF_UNIX) as listener:
        listener.settimeout(harness.TIMEOUT_SECONDS)
        listener.bind(endpoint.removeprefix("ipc://"))
        listener.listen()
        connection = listener.accept()[0]
    test.addCleanup(connection.close)
    peer = Peer(connection, b"ROUTER")
    frame = peer.receive(HELLO)
    theirs = decode(frame[HELLO][0])
    peer.run_id = frame[RUN_ID][0]
    peer.send(hello(MEMORY, terms=[theirs[field][0] for field in range(4, 8)]))
    return peer


def frames_of_an_idle_second(recording):
    """Those between the last promise within the first 10 ms and the first beyond a second."""
    data, at, promises = recording.read_bytes(), len(b"cowarp recording") + 4, []
    while at < len(data):
        _, length, _ = struct.unpack_from("<III", data, at)
        at += 12 + length
        promises.append(max(decode(data[at - length : at])[NEXT], default=NEVER))
    before = max(i for i, promise in enumerate(promises) if promise < 10**10)
    return min(i for i, promise in enumerate(promises) if 10**12 < promise < NEVER) - before
