"""A process that streams its replies within a time and a memory limit, whatever it is asked to do.

The limits are kept from outside, since none that a process sets on itself works on every platform. Looking from
outside can miss a short peak, so each reply also carries the most memory that the process has ever held. Whether
work is within the limit then depends on the work alone, and not on when we happened to look.
"""

from __future__ import annotations

import faulthandler
import gc
import os
import pickle
import subprocess
import sys
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path
from queue import Empty, SimpleQueue
from threading import Lock, Thread
from time import monotonic
from typing import IO, Generic, NamedTuple, TypeAlias, TypeVar, cast

import psutil

from cilogic.errors import CilogicError, InputError, InternalError, LimitError

Request = TypeVar("Request")
Reply = TypeVar("Reply")
Handler: TypeAlias = Callable[[Request], Iterable[Reply]]

_POLL_SECONDS = 0.025
_START_SECONDS = 600.0
_GRACE_SECONDS = 10.0


class Limits(NamedTuple):
    seconds: float
    mebibytes: int  # beyond what the process needed to get ready

    def checked(self) -> Limits:
        if not 0 < self.seconds <= 86_400 or self.mebibytes < 1:
            raise InputError("usage", "the timeout is above 0 and at most a day, and the memory is at least 1 MiB")
        return self


def never() -> bool:
    """For work that nobody can cancel."""
    return False


class Worker(Generic[Request, Reply]):
    """`prepare` is pickled, and called once in each new process, to give the handler of its requests.

    A request that gets no reply raises `timeout`, `out-of-memory`, `cancelled` or `worker-died`. The process is then
    killed, or its late reply would be taken for that of the next request.
    """

    def __init__(self, name: str, prepare: Callable[[], Handler[Request, Reply]], mebibytes: int) -> None:
        self._name, self._prepare, self._mebibytes = name, prepare, mebibytes
        self._child: subprocess.Popen[bytes] | None = None
        self._ready: psutil.Process | None = None  # on Windows, the child may be only its launcher
        self.baseline = 0  # the MiB that the process needed to get ready
        self._messages: SimpleQueue[tuple[object, int] | None] = SimpleQueue()

    @property
    def pid(self) -> int | None:
        return self._child.pid if self._child else None

    def cpu_seconds(self) -> float:
        """The processor time that the process has used, or 0 if none is ready."""
        with suppress(psutil.Error):
            if self._ready:
                return float(sum(self._ready.cpu_times()[:2]))
        return 0

    def start(self) -> None:
        """Have a process ready, or getting ready, in which earlier requests have left little to count against it."""
        if self._child and self._child.poll() is None and self._growth() <= self._mebibytes / 4:
            return
        self.stop()
        package = Path(__file__).absolute().parent
        paths = [*filter(os.path.isabs, sys.path), str(package.parent)]
        self._child = subprocess.Popen(
            # -P and `cwd` keep a student's `z3.py` or `libz3.so`, in the user's folder, from being loaded.
            [sys.executable, "-P", "-m", "cilogic.workers", self._name],
            cwd=package,
            env=os.environ | {"PYTHONPATH": os.pathsep.join(paths), "OPENBLAS_NUM_THREADS": "1"},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            # Ctrl-C is for the parent alone, which then ends its workers.
            start_new_session=True,
            creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
        )
        self._messages = SimpleQueue()
        Thread(target=_collect, args=(self._child.stdout, self._messages), daemon=True).start()
        self._write(self._prepare)

    def send(self, request: Request, seconds: float, cancelled: Callable[[], bool]) -> float:
        """Hand over a request, and return the time at which its `seconds` end. Getting ready takes none of them."""
        self.start()
        if self._ready is None:
            greeting, self.baseline = self._wait(monotonic() + _START_SECONDS, cancelled)
            if isinstance(greeting, CilogicError):
                raise greeting
            with suppress(psutil.Error):  # if it has died, its pipe says so
                self._ready = psutil.Process(cast(int, greeting))
        self._write((request, seconds))
        return monotonic() + seconds

    def receive(self, end: float, cancelled: Callable[[], bool]) -> Reply:
        """The next reply, if it comes by the time `end`."""
        try:
            reply, peak = self._wait(end, cancelled)
            self._hold_to_limit(peak - self.baseline)
        except BaseException:
            self.stop()
            raise
        return cast(Reply, reply)

    def stop(self) -> None:
        child, ready, self._child, self._ready = self._child, self._ready, None, None
        if ready:
            with suppress(psutil.Error):
                ready.kill()
        if child:
            child.kill()
            child.wait()
            with suppress(OSError):
                cast(IO[bytes], child.stdin).close()

    def _wait(self, end: float, cancelled: Callable[[], bool]) -> tuple[object, int]:
        while True:
            try:
                message = self._messages.get(timeout=_POLL_SECONDS)
            except Empty:
                self._hold_to_limit(self._growth())
                if cancelled():
                    raise LimitError("cancelled", "the work was cancelled") from None
                if monotonic() > end:
                    raise LimitError("timeout", "the work ran out of time") from None
                continue
            if message is None:
                self.stop()
                raise InternalError("worker-died", "the work ended without an answer", hint="memory may have run out")
            return message

    def _hold_to_limit(self, mebibytes: int) -> None:
        if mebibytes > self._mebibytes:
            raise LimitError("out-of-memory", f"the work needed more than {self._mebibytes:,} MiB")

    def _growth(self) -> int:
        with suppress(psutil.Error):
            if self._ready:
                return (int(self._ready.memory_info().rss) >> 20) - self.baseline
        return 0

    def _write(self, message: object) -> None:
        if self._child and self._child.stdin:
            with suppress(OSError):  # if it has died, its pipe says so
                pickle.dump(message, self._child.stdin)
                self._child.stdin.flush()


class Lane(Generic[Request, Reply]):
    """A worker that is kept warm, and a queue for it. Each request has one reply, and any thread may ask."""

    def __init__(self, name: str, prepare: Callable[[], Handler[Request, Reply]], limits: Limits) -> None:
        self.seconds = limits.seconds
        self._turn = Lock()
        self._closed = False
        self.worker = Worker(name, prepare, limits.mebibytes)
        self.worker.start()

    def run(self, request: Request, abandoned: Callable[[], bool], patience: float = 0) -> Reply:
        """Abandoned work may last `patience` seconds in all, since stopping it costs a new process."""
        while not (self._closed or abandoned()):
            if self._turn.acquire(timeout=_POLL_SECONDS):
                try:
                    return self._ask(request, abandoned, patience)
                finally:
                    if not self._closed:
                        with suppress(OSError):  # the next request will try again, and report it
                            self.worker.start()  # if it needs replacing, that is done before the next one comes
                    self._turn.release()
        raise LimitError("cancelled", "the work was cancelled")

    def _ask(self, request: Request, abandoned: Callable[[], bool], patience: float) -> Reply:
        end = self.worker.send(request, self.seconds, lambda: self._closed)
        spared = monotonic() + patience
        return self.worker.receive(end, lambda: self._closed or (monotonic() > spared and abandoned()))

    def close(self) -> None:
        self._closed = True
        with self._turn:
            self.worker.stop()


def _collect(pipe: IO[bytes], messages: SimpleQueue[tuple[object, int] | None]) -> None:
    with pipe, suppress(Exception):  # a process that is killed can stop in the middle of a message
        while True:
            messages.put((pickle.load(pipe), pickle.load(pipe)))
    messages.put(None)


def _serve() -> None:
    """The process itself."""
    # The pipes move off the standard streams: a library may print, and on Windows a pending read of standard
    # input blocks the loading of extension modules.
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    nowhere = os.open(os.devnull, os.O_RDWR)
    os.dup2(nowhere, 0)
    os.dup2(nowhere, 1)

    def send(message: object) -> None:
        pickle.dump(message, replies)
        pickle.dump(_peak_mebibytes(), replies)
        replies.flush()

    def listen() -> None:
        with suppress(Exception):
            while True:
                pending.put(pickle.load(requests))
        os._exit(0)  # the parent is gone, however it ended, so even a running request stops

    prepare = pickle.load(requests)
    pending: SimpleQueue[tuple[object, float]] = SimpleQueue()
    Thread(target=listen, daemon=True).start()
    try:
        handle = prepare()
    except CilogicError as error:
        return send(InputError(error.code, f"a worker could not start: {error.message}"))
    gc.freeze()  # the libraries stay for good, so no collection need look through them again
    send(os.getpid())
    while True:
        request, seconds = pending.get()
        # Arithmetic that never lets another thread run would keep `listen` from ending a process with no parent.
        faulthandler.dump_traceback_later(seconds + _GRACE_SECONDS, exit=True, file=nowhere)
        for reply in handle(request):
            send(reply)
        faulthandler.cancel_dump_traceback_later()


def _peak_mebibytes() -> int:
    if sys.platform == "win32":
        return psutil.Process().memory_info().peak_wset >> 20
    if sys.platform == "linux":  # where `getrusage` would count the parent's peak too
        return int(Path("/proc/self/status").read_bytes().split(b"VmHWM:")[1].split()[0]) >> 10
    import resource

    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss >> (20 if sys.platform == "darwin" else 10)


if __name__ == "__main__":
    with suppress(BrokenPipeError, EOFError):  # the parent has gone
        _serve()
    os._exit(0)  # without waiting for the pipe that `listen` is reading
