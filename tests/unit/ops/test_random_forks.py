"""Random numbers in forked processes, as a data loader makes them."""

import multiprocessing
import threading

import pytest

import ctensor as ct

pytestmark = [
    pytest.mark.once,
    pytest.mark.not_on_windows(lacks="fork"),
    pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning"),
]


def draw(generator=None):
    return ct.randint(0, 2**60, (), generator=generator).item()


def in_child(work):
    receiver, sender = multiprocessing.Pipe(duplex=False)
    child = multiprocessing.get_context("fork").Process(target=lambda: sender.send(work()))
    child.start()
    try:
        assert receiver.poll(60), "the child hangs"
        return receiver.recv()
    finally:
        child.kill()
        child.join()


def test_each_child_has_a_stream_that_the_seed_repeats():
    def family():
        return [in_child(draw), in_child(lambda: in_child(draw)), in_child(draw), draw()]

    ct.manual_seed(0)
    alone = draw()
    ct.manual_seed(0)
    first = family()
    assert first[-1] == alone and len({*first, *family()}) == 8
    ct.manual_seed(0)
    assert family() == first


def test_a_restored_state_gives_later_children_their_streams():
    generator = ct.manual_seed(0)
    earlier, state, later = in_child(draw), generator.get_state(), in_child(draw)
    ct.manual_seed(1).set_state(state)
    assert in_child(draw) == later != earlier and generator.initial_seed() == 0


def test_a_generator_of_ones_own_goes_on_in_the_child():
    generator = ct.Generator().manual_seed(3)
    draw(generator)
    assert in_child(lambda: draw(generator)) == draw(generator)


@pytest.mark.parametrize("generator", [None, ct.Generator()], ids=["default", "own"])
def test_a_fork_while_another_thread_draws(generator):
    started, done = threading.Event(), threading.Event()

    def keep_drawing():
        while not done.is_set():
            ct.rand(1 << 20, generator=generator)
            started.set()

    thread = threading.Thread(target=keep_drawing)
    thread.start()
    try:
        started.wait()
        assert all(in_child(lambda: draw(generator)) < 2**60 for _ in range(3))
    finally:
        done.set()
        thread.join()
