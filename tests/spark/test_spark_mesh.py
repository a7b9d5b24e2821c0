"""The connections between workers, on loopback."""

import socket
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from multiprocessing import AuthenticationError
from multiprocessing.connection import Client

import pytest

from weald.spark import _mesh
from weald.spark._mesh import Mesh, WorkerLostError

KEY = b"the key of one job"


@pytest.fixture
def pool():
    with ThreadPoolExecutor(4) as threads:
        yield threads


@pytest.fixture
def listening(pool):
    with ExitStack() as stack:
        yield lambda *keys: [stack.enter_context(closing(Mesh("127.0.0.1", key))) for key in keys]


def meet(pool, meshes):
    addresses = [mesh.address for mesh in meshes]
    list(pool.map(lambda rank: meshes[rank].meet(rank, addresses), range(len(meshes))))


def test_large_messages_cross_without_deadlock(pool, listening):
    meshes = listening(KEY, KEY, KEY)
    meet(pool, meshes)

    def message(sender, receiver):
        return bytes([sender, receiver]) * 2**22 * (sender + receiver - 1)

    received = pool.map(lambda i: meshes[i].exchange([message(i, j) for j in range(3)]), range(3))
    assert list(received) == [[message(i, j) for i in range(3)] for j in range(3)]


def test_callers_without_the_key_are_turned_away_and_hold_up_no_one(pool, listening):
    first, second = listening(KEY, KEY)
    addresses = [first.address, second.address]
    waiting = pool.submit(first.meet, 0, addresses)
    with socket.create_connection(first.address):  # and says nothing
        with pytest.raises(AuthenticationError):
            Client(first.address, authkey=b"the key of another job")
        assert not waiting.done()
        second.meet(1, addresses)
        waiting.result()
    answer = pool.submit(second.exchange, [b"b", b""])
    assert (first.exchange([b"", b"a"])[1], answer.result()[0]) == (b"b", b"a")
    with pytest.raises(ConnectionRefusedError):
        socket.create_connection(first.address)


def test_workers_with_different_keys_fail_to_meet(pool, listening, monkeypatch):
    monkeypatch.setattr(_mesh, "MEETING_SECONDS", 0.5)
    first, second = listening(KEY, b"the key of another job")
    addresses = [first.address, second.address]
    waiting = pool.submit(first.meet, 0, addresses)
    with pytest.raises(WorkerLostError, match="could not connect to worker 0"):
        second.meet(1, addresses)
    with pytest.raises(WorkerLostError, match="did not connect to worker 0"):
        waiting.result()


def test_a_worker_that_leaves_ends_the_others_wait(pool, listening):
    meshes = listening(KEY, KEY, KEY)
    meet(pool, meshes)
    waiting = [pool.submit(mesh.exchange, [b"x"] * 3) for mesh in meshes[:2]]
    meshes[2].close()
    for one in waiting:
        with pytest.raises(WorkerLostError, match="lost its connection"):
            one.result()
