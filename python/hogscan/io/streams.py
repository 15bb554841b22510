"""The frames of standard input, a camera or a URL.

A thread reads them, so that a slow caller gets the newest frame of a live source, and a silent
source cannot keep Ctrl-C waiting.
"""

import logging
import math
import threading
import time
from collections.abc import Callable, Generator, Iterator
from contextlib import suppress
from dataclasses import dataclass
from queue import Empty, Full, Queue
from typing import Any

from hogscan._core import Error
from hogscan.io.addresses import RECONNECT, TIMEOUT, Address
from hogscan.io.containers import DEFAULT_RATE, format_of, naming, video_of
from hogscan.io.pixels import Pixels
from hogscan.io.timeline import Moment
from hogscan.io.video import Display, frames_in, prepare_decoder

_LONGEST_TIMEOUT = 3600
_POLL_SECONDS, _RETRY_SECONDS = 0.1, 0.5

Shot = tuple[Moment, Pixels]


@dataclass(frozen=True)
class Stream:
    address: Address
    #: Seconds of silence after which a connection counts as lost.
    timeout: float = TIMEOUT
    #: For how many seconds a lost live source is tried again.
    reconnect: float = RECONNECT
    #: Asked often. Once it says yes, the frames end without an error.
    should_stop: Callable[[], bool] = bool

    def __post_init__(self) -> None:
        if not 0 < self.timeout <= _LONGEST_TIMEOUT:
            raise Error(
                f"timeout must be above 0 and at most {_LONGEST_TIMEOUT}, not {self.timeout}"
            )
        if not self.reconnect >= 0:
            raise Error(f"reconnect must be 0 or more, not {self.reconnect}")

    def frames(self, every: int) -> Generator[Shot, None, None]:
        reader = _Reader(self, every)
        reader.start()
        try:
            while not self.should_stop():
                with suppress(Empty):
                    item = reader.waiting.get(timeout=_POLL_SECONDS)
                    if isinstance(item, Exception):
                        raise item
                    if item is None:
                        return
                    yield item
        finally:
            reader.closed.set()
            reader.join(_RETRY_SECONDS)  # It cannot be woken while it waits for data.


def _has_end(video: Any) -> bool:
    """A live MP4 comes in fragments, and states the length of the first few."""
    is_fragmented = format_of(video) == "mov" and not video.frames
    return (video.container.size or 0) > 0 or bool(video.container.duration and not is_fragmented)


class _Clock:
    """Numbers a live source's frames, and times them as they arrive."""

    def __init__(self) -> None:
        self._first = self.latest = -math.inf
        self._number = -1

    def next_moment(self, rate_if_new: float) -> Moment:
        """On a new connection, the frames that the outage has cost keep their numbers."""
        now = time.monotonic()
        if self._number < 0:
            self._first = self.latest = now
        self._number += max(round((now - self.latest) * rate_if_new), 1)
        self.latest = now
        return Moment(self._number, now - self._first)


class _Reader(threading.Thread):
    def __init__(self, stream: Stream, every: int) -> None:
        super().__init__(daemon=True)
        #: A frame; or, as the last item, an error or None.
        self.waiting: Queue[Shot | Exception | None] = Queue(1)
        self.closed = threading.Event()
        self._stream, self._every, self._source = stream, every, str(stream.address)
        self._clock = _Clock()

    def run(self) -> None:
        try:
            self._read()
        except Exception as error:
            self._hand_over(error)
        else:
            self._hand_over(None)

    def _hand_over(self, item: Shot | Exception | None) -> None:
        while not self.closed.is_set():
            with suppress(Full):
                return self.waiting.put(item, timeout=_POLL_SECONDS)

    def _connect(self) -> Any:
        failure = "cannot open it as a video"
        if self._stream.address.is_standard_input:
            failure = "standard input is not a video in a known format"
        elif self._stream.address.uses_tls:
            failure += (
                ", or its certificate is not trusted for that host; SSL_CERT_FILE can name it"
            )
        with naming(self._source, failure):
            return self._stream.address.open(self._stream.timeout)

    def _read(self) -> None:
        with self._connect() as container:
            if self._stream.address.is_standard_input or _has_end(
                video_of(container, self._source)
            ):
                return self._read_to_end(container)
            self._follow(container)
        if self._clock.latest < 0 and not self.closed.is_set():
            raise Error(f"{self._source}: no frame arrived")
        while not self.closed.is_set():
            self._reconnect()

    def _read_to_end(self, container: Any) -> None:
        failure = "the video broke off"
        if format_of(video := video_of(container, self._source)) == "mov":
            failure += "; an MP4 with its index at the end can be read only as a file"
        with naming(self._source, failure):
            for shot in frames_in(video, self._source, self._every):
                self._hand_over(shot)
                if self.closed.is_set():
                    return

    def _reconnect(self) -> None:
        """Returns when a connection that gave frames is lost in its turn."""
        latest, patience = self._clock.latest, self._stream.reconnect
        deadline = time.monotonic() + patience
        if patience:
            logging.getLogger("hogscan").warning(
                "%s: lost; trying again for %g s", self._source, patience
            )
        while self._clock.latest == latest:
            if time.monotonic() >= deadline:
                raise Error(f"{self._source}: lost, and not back within {patience:g} s")
            if self.closed.wait(_RETRY_SECONDS):
                return
            with suppress(Error), self._connect() as container:
                self._follow(container)

    def _decoded(self, stream: Any) -> Iterator[Any]:
        """Until the connection ends, fails or gives no frame in time."""
        import av

        heard = time.monotonic()
        with suppress(av.FFmpegError):
            for packet in stream.container.demux(stream):
                if self.closed.is_set() or time.monotonic() - heard > 2 * self._stream.timeout:
                    return
                # A stream is joined between key frames, and may lose packets.
                with suppress(av.FFmpegError):
                    for frame in packet.decode():
                        heard = time.monotonic()
                        yield frame

    def _follow(self, container: Any) -> None:
        stream = video_of(container, self._source)
        prepare_decoder(stream, self._source, threads=1)  # Each further one holds a frame back.
        display, rate = None, float(stream.average_rate or DEFAULT_RATE)
        for frame in self._decoded(stream):
            moment = self._clock.next_moment(0 if display else rate)
            display = display or Display(self._source, stream, frame)
            if moment.frame % self._every == 0:
                shot = moment, display.pixels(frame)
                with suppress(Empty):
                    self.waiting.get_nowait()
                self.waiting.put(shot)
