import threading
from collections.abc import Callable
from concurrent.futures import Executor, Future


class Backlog:
    """Jobs that several threads hand to a pool. They wait while it has ``most`` to do.

    A job's error is raised by the next call.
    """

    def __init__(self, pool: Executor, most: int) -> None:
        self._pool = pool
        self._most = most
        self._room = threading.Semaphore(most)
        self._failure: BaseException | None = None

    def add(self, job: Callable[[], None]) -> None:
        self._raise_failure()
        self._room.acquire()
        self._pool.submit(job).add_done_callback(self._make_room)

    def finish(self) -> None:
        """Wait for all. No more can be added."""
        for _ in range(self._most):
            self._room.acquire()
        self._raise_failure()

    def _make_room(self, done: Future[None]) -> None:
        if not done.cancelled() and (failure := done.exception()):
            self._failure = failure
        self._room.release()

    def _raise_failure(self) -> None:
        if self._failure:
            raise self._failure
