"""Videos of a known content, as files and as a stream on loopback."""

import io
import threading
import time
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import av
import numpy as np
import skimage.data
from PIL import Image

RATE = 25
#: The face within `head()`.
FACE = np.array([16, 22, 56, 72])


def head():
    return np.asarray(Image.fromarray(skimage.data.astronaut()[10:220, 140:320]).resize((72, 84)))


def frame_with(corners, size=(480, 240)):
    """A head with its top left at each of the corners."""
    picture, one = Image.new("RGB", size, (120, 125, 130)), Image.fromarray(head())
    for x, y in corners:
        picture.paste(one, (round(x), round(y)))
    return np.asarray(picture)


def write_clip(path, pictures, *, sound=None, start=0, layout="yuv420p", **colours):
    """`sound` is a codec. The sound is silent but for a beep from 1 s after the first frame."""
    with av.open(path, "w") as container:
        container.metadata["location"] = "+48.8584+002.2945/"
        video = container.add_stream("h264", RATE, {"crf": "15", "preset": "ultrafast"})
        encoder = video.codec_context
        (encoder.height, encoder.width), encoder.pix_fmt = pictures[0].shape[:2], layout
        for name, value in colours.items():
            setattr(encoder, name, value)
        if sound:
            audio = container.add_stream(sound, 48_000, layout="mono")
            times = np.arange(48_000 * (start + len(pictures)) // RATE) / 48_000 - start / RATE
            wave = 0.5 * np.sin(3000 * times) * ((times >= 1) & (times < 1.2))
            samples = av.AudioFrame.from_ndarray(wave[None].astype(np.float32), "flt", "mono")
            samples.sample_rate, samples.pts = 48_000, 0
            container.mux(audio.encode(samples) + audio.encode())
        for number, pixels in enumerate(pictures):
            frame = av.VideoFrame.from_ndarray(pixels, "rgb24")
            frame.pts = start + number
            container.mux(video.encode(frame))
        container.mux(video.encode())
    return path


def jpeg(pixels):
    Image.fromarray(pixels).save(file := io.BytesIO(), "JPEG", quality=90)
    return file.getvalue()


class Visit(BaseHTTPRequestHandler):
    """One connection to the test's server."""

    def log_message(self, *_):
        pass

    def do_GET(self):
        self.server.visits.append(self)
        script = self.server.scripts[min(len(self.server.visits), len(self.server.scripts)) - 1]
        with suppress(ConnectionError):
            script(self)

    def answer(self, status, body=b"", **headers):
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name.replace("_", "-"), str(value))
        self.end_headers()
        self.wfile.write(body)

    def send_file(self, data):
        self.answer(200, data, Content_Length=len(data))

    def send_live(self, pictures):
        """As a network camera sends MJPEG."""
        self.answer(200, Content_Type="multipart/x-mixed-replace; boundary=frame")
        for data in map(jpeg, pictures):
            heading = f"--frame\r\nContent-Type: image/jpeg\r\nContent-Length: {len(data)}\r\n\r\n"
            self.wfile.write(heading.encode() + data + b"\r\n")
            if self.server.closing.wait(1 / RATE):
                return

    def stall(self):
        self.server.closing.wait(60)


@contextmanager
def running(server, tls=None):
    with server:
        if tls:
            server.socket = tls.wrap_socket(server.socket, server_side=True)
        server.place = f"127.0.0.1:{server.server_address[1]}"
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()


@contextmanager
def serving(*scripts, tls=None):
    """Each connection gets the next script, and all later ones the last."""
    with running(ThreadingHTTPServer(("127.0.0.1", 0), Visit), tls) as server:
        server.scripts, server.visits, server.closing = scripts, [], threading.Event()
        try:
            yield server
        finally:
            server.closing.set()


def wait_for(condition, seconds=30):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)
