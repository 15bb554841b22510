"""Carrying a video's sound over to a new one."""

import math
from collections.abc import Iterable, Iterator
from contextlib import suppress
from fractions import Fraction
from typing import Any

from hogscan.io.timeline import RESTART_SECONDS

#: MP4 holds these as they are. Any other sound becomes AAC.
_COPIED = frozenset({"aac", "ac3", "alac", "eac3", "flac", "mp3", "opus"})
_LOWEST_MP3_RATE, _AAC_RATE = 16_000, 48_000


class _Encoder:
    """To AAC, from sound whose rate or channels may change on the way."""

    def __init__(self, stream: Any) -> None:
        self._stream = stream
        self._resampler: Any = None
        self._kind: object = None

    def packets_for(self, packet: Any) -> Iterator[Any]:
        import av

        with suppress(av.FFmpegError):
            for frame in packet.decode():
                if (kind := (frame.format.name, frame.layout.name, frame.rate)) != self._kind:
                    layout = self._stream.codec_context.layout
                    self._resampler = av.AudioResampler("fltp", layout, _AAC_RATE)
                    self._kind = kind
                for resampled in self._resampler.resample(frame):
                    resampled.pts = round(resampled.pts * resampled.time_base * _AAC_RATE)
                    resampled.time_base = Fraction(1, _AAC_RATE)
                    yield from self._stream.encode(resampled)

    def last_packets(self) -> list[Any]:
        return [] if self._kind is None else list(self._stream.encode())


class _Track:
    def __init__(self, source: Any, output: Any, start: Fraction) -> None:
        decoder = source.codec_context
        codec = decoder.codec.canonical_name
        self.encoder = None
        if codec in _COPIED and (codec != "mp3" or decoder.rate >= _LOWEST_MP3_RATE):
            self._stream = output.add_stream_from_template(source)
        else:
            layout = "mono" if decoder.channels == 1 else "stereo"
            self._stream = output.add_stream("aac", _AAC_RATE, layout=layout)
            self.encoder = _Encoder(self._stream)
        if language := source.language:
            self._stream.metadata["language"] = language
        self._shift = -round(start / source.time_base)
        #: The new time of the latest packet.
        self.seconds: float = -math.inf

    def packets_for(self, packet: Any) -> Iterable[Any]:
        """A packet that goes back in time is left out, unless the clock has restarted."""
        if packet.pts is None:
            return ()
        behind = self.seconds - (packet.pts + self._shift) * packet.time_base
        if behind > RESTART_SECONDS:
            self._shift += round(behind / packet.time_base) + (packet.duration or 1)
        elif behind >= 0:
            return ()
        packet.pts = packet.dts = packet.pts + self._shift
        self.seconds = packet.pts * packet.time_base
        if self.encoder:
            return self.encoder.packets_for(packet)
        packet.stream = self._stream
        return [packet]


class Sound:
    """Adds the sound tracks beside `video` to `output`, with the video's first frame at time 0."""

    def __init__(self, video: Any, output: Any) -> None:
        self._output = output
        start = (video.start_time or 0) * video.time_base
        sounds = video.container.streams.audio
        sources = [one for one in sounds if one.codec_context and one.codec_context.rate]
        self._tracks = {source.index: _Track(source, output, start) for source in sources}
        self._packets = video.container.demux(sources) if sources else iter(())
        self._written = -math.inf

    def write_until(self, seconds: float) -> None:
        import av

        while self._written < seconds and (packet := next(self._packets, None)) is not None:
            track = self._tracks[packet.stream.index]
            with suppress(av.InvalidDataError):  # Damaged sound must not cost the whole copy.
                self._output.mux(list(track.packets_for(packet)))
            self._written = track.seconds

    def finish(self) -> None:
        self.write_until(math.inf)
        for track in self._tracks.values():
            self._output.mux(track.encoder.last_packets() if track.encoder else [])
