"""Connections between all the workers of one fit. They carry bytes, and unpickle nothing."""

import contextlib
import os
import socket
import threading
import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from multiprocessing import AuthenticationError
from multiprocessing.connection import Connection, answer_challenge, deliver_challenge
from typing import TypeAlias

Address: TypeAlias = tuple[str, int]
Link: TypeAlias = "Connection[bytes, bytes]"

MEETING_SECONDS = 120.0
KEEPALIVE_SECONDS = 20
RANK_BYTES = 4
# Before Python 3.12, a challenge of the wrong form fails an assertion.
FAILED_HANDSHAKE = (AuthenticationError, AssertionError, EOFError, OSError)


class WorkerLostError(RuntimeError):
    """Another worker could not be reached, or went away."""


class Mesh:
    """Listens on `host` until `meet` has connected it to every other worker."""

    def __init__(self, host: str, key: bytes) -> None:
        family, *_, place = socket.getaddrinfo(host, 0, type=socket.SOCK_STREAM)[0]
        self._listener = socket.create_server(place, family=family, backlog=socket.SOMAXCONN)
        self.address: Address = self._listener.getsockname()[:2]
        self._key = key
        self._rank = 0
        self._sockets: list[tuple[socket.socket, Link]] = []
        self._greeters: list[threading.Thread] = []
        self._peers: dict[int, Link] = {}
        self._sender = ThreadPoolExecutor(1)

    def meet(self, rank: int, addresses: Sequence[Address]) -> None:
        """Calls the workers of lower rank, and then waits for the others to call."""
        self._rank = rank
        for peer, address in enumerate(addresses[:rank]):
            try:
                self._peers[peer] = self._call(address)
            except FAILED_HANDSHAKE as error:
                raise WorkerLostError(
                    f"worker {rank} could not connect to worker {peer} at {address[0]} port "
                    f"{address[1]}: {error!r}"
                ) from error
        deadline = time.monotonic() + MEETING_SECONDS
        self._listener.settimeout(0.002)
        while len(self._peers) < len(addresses) - 1:
            if time.monotonic() > deadline:
                raise WorkerLostError(
                    f"some workers did not connect to worker {rank} in {MEETING_SECONDS:g} s"
                )
            with contextlib.suppress(TimeoutError, ConnectionError):
                link = self._adopt(self._listener.accept()[0])
                # A thread for each caller, so that a silent stranger holds up no one.
                callers = range(rank + 1, len(addresses))
                self._greeters.append(threading.Thread(target=self._greet, args=(link, callers)))
                self._greeters[-1].start()
        self._listener.close()

    def _adopt(self, connected: socket.socket) -> Link:
        link: Link = Connection(os.dup(connected.fileno()))
        self._sockets.append((connected, link))
        connected.setblocking(True)
        connected.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        # Probes find a broken network, however long a healthy peer takes to answer.
        connected.setsockopt(socket.SOL_SOCKET, socket.SO_KEEPALIVE, 1)
        for name in {"TCP_KEEPIDLE", "TCP_KEEPALIVE", "TCP_KEEPINTVL"} & vars(socket).keys():
            connected.setsockopt(socket.IPPROTO_TCP, getattr(socket, name), KEEPALIVE_SECONDS)
        return link

    def _call(self, address: Address) -> Link:
        link = self._adopt(socket.create_connection(address, MEETING_SECONDS))
        answer_challenge(link, self._key)
        deliver_challenge(link, self._key)
        link.send_bytes(self._rank.to_bytes(RANK_BYTES))
        return link

    def _greet(self, link: Link, callers: range) -> None:
        with contextlib.suppress(*FAILED_HANDSHAKE):
            deliver_challenge(link, self._key)
            answer_challenge(link, self._key)
            if (peer := int.from_bytes(link.recv_bytes(RANK_BYTES))) in callers:
                self._peers.setdefault(peer, link)

    def exchange(self, messages: list[bytes]) -> list[bytes]:
        """Sends each worker its message, and returns one from each."""
        rank, size = self._rank, len(messages)

        def send() -> None:
            for step in range(1, size):
                peer = (rank + step) % size
                self._peers[peer].send_bytes(messages[peer])

        # In each step a worker reads from the one that is writing to it, so none waits in a circle.
        sending = self._sender.submit(send)
        received = list(messages)
        try:
            for step in range(1, size):
                peer = (rank - step) % size
                received[peer] = self._peers[peer].recv_bytes()
            sending.result()
        except (EOFError, OSError) as error:
            raise WorkerLostError(f"worker {rank} lost its connection to another") from error
        return received

    def close(self) -> None:
        """Any worker that still waits for this one then fails too."""
        self._listener.close()
        for connected, _ in self._sockets:
            with contextlib.suppress(OSError):
                connected.shutdown(socket.SHUT_RDWR)
        self._sender.shutdown()
        for greeter in self._greeters:
            greeter.join()
        for connected, link in self._sockets:
            link.close()
            connected.close()
