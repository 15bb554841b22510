"""Frames from folders, standard input and streams that the tests serve on loopback."""

import base64
import json
import signal
import socketserver
import ssl
import struct
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from itertools import islice, repeat
from pathlib import Path

import av
import numpy as np
import pytest
from click.testing import CliRunner
from PIL import Image

import hogscan
from clips import RATE, frame_with, running, serving, wait_for, write_clip
from hogscan.cli import main
from hogscan.io.addresses import without_secrets
from support import POSIX

COMMAND = [sys.executable, "-m", "hogscan"]


@pytest.fixture(autouse=True)
def scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("no_proxy", "127.0.0.1")


def flat(levels):
    return [np.full((48, 64, 3), level, np.uint8) for level in levels]


def level_of(frame):
    return round(frame.image.mean() / 5) * 5


def test_a_folder_is_read_in_natural_order_and_a_bad_frame_is_reported_last():
    Path("run/frames").mkdir(parents=True)
    for name, pixels in zip(["f1.png", "F2.bmp", "f10.png"], flat([10, 20, 30]), strict=True):
        Image.fromarray(pixels).save(f"run/frames/{name}")
    Path("run/frames/f3.png").write_text("no picture")
    frames = hogscan.frames("run", rate=10)
    seen = [(one.index, one.time, level_of(one)) for one in islice(frames, 3)]
    assert seen == [(0, 0, 10), (1, 0.1, 20), (3, 0.3, 30)]
    with pytest.raises(hogscan.Error, match=r"f3\.png"):
        next(frames)


def test_several_folders_of_frames_are_not_joined():
    for folder in ("runs/a", "runs/b"):
        Path(folder).mkdir(parents=True)
        Image.new("L", (8, 8)).save(f"{folder}/1.png")
    with pytest.raises(hogscan.Error, match="several folders"):
        hogscan.frames("runs")


@POSIX
def test_a_file_is_never_taken_for_an_address():
    write_clip("clip.mp4", flat(range(0, 50, 5)))
    Path("clip.mp4").rename("camera:0")
    frames = [(one.index, one.time, level_of(one)) for one in hogscan.frames("camera:0", every=4)]
    assert frames == [(0, 0, 0), (4, 4 / RATE, 20), (8, 8 / RATE, 40)]


@pytest.mark.parametrize(
    ("source", "options", "cause"),
    [
        ("camera:front", {}, "by its number"),
        ("ftp://me:secret@127.0.0.1/a", {}, "ftp://127.0.0.1/a: a URL must be"),
        ("-", {"timeout": 0}, "timeout"),
        ("-", {"reconnect": float("nan")}, "reconnect"),
        ("-", {"every": 0}, "every"),
        ("-", {"rate": 0}, "rate"),
    ],
)
def test_bad_sources_are_refused(source, options, cause):
    with pytest.raises(hogscan.Error, match=cause):
        next(hogscan.frames(source, **options))


@pytest.mark.parametrize("command", ["detect", "track"])
def test_standard_input_loses_no_frame(command):
    clip = Path(write_clip("clip.ts", [frame_with([(40, 40)])] * 60)).read_bytes()
    run = subprocess.run([*COMMAND, command, "face", "-"], input=clip, capture_output=True)
    rows = list(map(json.loads, run.stdout.splitlines()))
    assert run.returncode == 0, run.stderr
    assert [(row["frame"], len(row["detections"])) for row in rows] == [(n, 1) for n in range(60)]


def test_a_served_file_is_read_whole_and_once_by_a_slow_caller():
    clip = Path(write_clip("clip.ts", flat(range(0, 100, 5)))).read_bytes()
    with serving(lambda visit: visit.send_file(clip)) as server:
        levels = []
        for frame in hogscan.frames(f"http://{server.place}/clip"):
            levels.append(level_of(frame))
            time.sleep(0.01)
    assert levels == list(range(0, 100, 5))


def test_a_stream_that_stalls_drops_and_returns_is_survived(caplog):
    def stalls(visit):
        visit.send_live(flat([50] * 30))
        visit.stall()

    scripts = (
        stalls,
        lambda visit: visit.answer(503),
        lambda visit: visit.send_live(flat([100] * 30)),
        lambda visit: visit.send_live(flat([150] * 30)),
        lambda visit: visit.answer(503),
    )
    frames = []
    with serving(*scripts) as server, pytest.raises(hogscan.Error, match="not back within 3 s"):
        for frame in hogscan.frames(f"http://me:secret@{server.place}/", timeout=2, reconnect=3):
            frames.append(frame)
    assert list(dict.fromkeys(map(level_of, frames))) == [50, 100, 150]
    assert np.diff([frame.index for frame in frames]).min() > 0
    assert np.diff([frame.time for frame in frames]).max() > 2
    assert "lost" in caplog.text and "secret" not in caplog.text


def test_a_slow_caller_gets_the_newest_frame():
    sent = []

    def pictures():
        for level in range(0, 250, 5):
            sent.append(level)
            yield from flat([level])

    def script(visit):
        visit.send_live(pictures())
        visit.stall()

    with serving(script) as server:
        frames = hogscan.frames(f"http://{server.place}/")
        next(frames)
        wait_for(lambda: len(sent) == 50)
        time.sleep(0.5)
        newest = next(frames)
        frames.close()
    assert level_of(newest) >= 240 and newest.index >= 48


class RtspCamera(socketserver.StreamRequestHandler):
    """Enough of RTSP to send H.264 over the same connection. It asks for a password."""

    def handle(self):
        with suppress(ConnectionError):
            while (request := self.read_request()) and self.reply(*request) != "PLAY":
                pass
            if request:
                self.play()

    def read_request(self):
        lines = list(iter(lambda: self.rfile.readline().decode().strip(), ""))
        return lines and (lines[0].split()[0], dict(line.split(": ", 1) for line in lines[1:]))

    def reply(self, method, headers):
        is_known = (
            headers.get("Authorization") == f"Basic {base64.b64encode(b'me:secret').decode()}"
        )
        media = "v=0\r\nm=video 0 RTP/AVP 96\r\na=rtpmap:96 H264/90000\r\na=control:video\r\n"
        body = media if method == "DESCRIBE" and is_known else ""
        lines = [
            "RTSP/1.0 200 OK"
            if is_known
            else 'RTSP/1.0 401 No\r\nWWW-Authenticate: Basic realm="a"',
            f"CSeq: {headers['CSeq']}\r\nSession: 1\r\nContent-Length: {len(body)}",
            "Transport: RTP/AVP/TCP;unicast;interleaved=0-1",
        ]
        self.wfile.write(("\r\n".join(lines) + "\r\n\r\n" + body).encode())
        return is_known and method

    def play(self):
        encoder = av.CodecContext.create("libx264", "w")
        encoder.width, encoder.height, encoder.pix_fmt = 64, 48, "yuv420p"
        encoder.options, sequence = {"tune": "zerolatency", "g": "5"}, 0
        for number, pixels in enumerate(flat([next(self.server.levels)] * 40)):
            frame = av.VideoFrame.from_ndarray(pixels, "rgb24")
            frame.pts = number
            for unit in bytes(encoder.encode(frame)[0]).split(b"\0\0\1")[1:]:
                packet = (
                    struct.pack(">BBHII", 128, 96, sequence := sequence + 1, 3600 * number, 1)
                    + unit
                )
                self.wfile.write(b"$\0" + struct.pack(">H", len(packet)) + packet)
            time.sleep(1 / RATE)


@contextmanager
def rtsp_camera(handler, tls=None):
    with running(socketserver.ThreadingTCPServer(("127.0.0.1", 0), handler), tls) as server:
        server.levels, server.daemon_threads = iter([60, 120, 180]), True
        scheme = "rtsps" if tls else "rtsp"
        server.url = f"{scheme}://me:secret@{server.place}/live"
        yield server


def test_an_rtsp_camera_with_a_password_is_followed_across_a_drop():
    with rtsp_camera(RtspCamera) as server:
        levels = set()
        for frame in hogscan.frames(server.url):
            levels.add(level_of(frame))
            if len(levels) > 1:
                break
    assert levels == {60, 120}


class MovedRtspCamera(RtspCamera):
    def reply(self, method, headers):
        lines = "RTSP/1.0 302 Moved", f"CSeq: {headers['CSeq']}", f"Location: {self.server.new_url}"
        self.wfile.write(("\r\n".join(lines) + "\r\n\r\n").encode())


def test_an_rtsp_redirection_is_not_followed():
    with rtsp_camera(RtspCamera) as other, rtsp_camera(MovedRtspCamera) as named:
        named.new_url = other.url
        with pytest.raises(hogscan.Error, match="cannot open it"):
            next(hogscan.frames(named.url))


def self_signed(address):
    """A server's TLS settings. The certificate is left in certificate.pem."""
    command = "openssl req -x509 -newkey rsa:2048 -nodes -keyout key.pem -out certificate.pem"
    names = f"-subj /CN={address} -addext subjectAltName=IP:{address}"
    subprocess.run(f"{command} {names}".split(), check=True, capture_output=True)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain("certificate.pem", "key.pem")
    return tls


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere the system checks certificates")
@pytest.mark.parametrize("scheme", ["https", "rtsps"])
def test_a_certificate_must_be_trusted(scheme, monkeypatch):
    tls = self_signed("127.0.0.1")
    clip = Path(write_clip("clip.ts", flat([60] * 10))).read_bytes()
    with (
        serving(lambda visit: visit.send_file(clip), tls=tls) as server,
        rtsp_camera(RtspCamera, tls) as camera,
    ):
        url = camera.url if scheme == "rtsps" else f"https://{server.place}/clip.ts"
        with pytest.raises(hogscan.Error, match=r"certificate .* SSL_CERT_FILE"):
            next(hogscan.frames(url))
        monkeypatch.setenv("SSL_CERT_FILE", str(Path("certificate.pem").absolute()))
        assert level_of(next(hogscan.frames(url))) == 60


@pytest.mark.parametrize("way", ["playlist", "redirection", "local playlist"])
def test_no_other_url_is_opened(way):
    clip = Path(write_clip("clip.ts", flat([50] * 10))).read_bytes()
    with serving(lambda visit: visit.send_file(clip)) as other:
        url = f"http://{other.place}/clip.ts"
        playlist = f"#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\n{url}\n#EXT-X-ENDLIST\n".encode()
        Path("list.m3u8").write_bytes(playlist)

        def script(visit):
            visit.send_file(playlist) if way == "playlist" else visit.answer(302, Location=url)

        with serving(script) as named, pytest.raises(hogscan.Error):
            source = "list.m3u8" if way == "local playlist" else f"http://{named.place}/list.m3u8"
            next(hogscan.frames(source))
    assert other.visits == []


@pytest.mark.parametrize(
    ("typed", "shown"),
    [
        ("rtsp://me:secret@cam/live", "rtsp://cam/live"),
        ("RTSP://me:se@c/r?e#t@cam:554/live", "RTSP://***@cam:554/live"),
        (
            "http://cam/video?user=me&PWD=secret&channel=2",
            "http://cam/video?user=me&PWD=***&channel=2",
        ),
        ("http://cam/video?password=se@cret&channel=2", "http://cam/video?password=***&channel=2"),
        ("rtsp://cam/user=me_password=secret_channel=1", "rtsp://cam/user=me_password=***"),
        ("http://cam/video?u=me&p=secret&pass2=secret", "http://cam/video?u=me&p=***&pass2=***"),
        ("http://host/clip@2x.mp4", "http://host/clip@2x.mp4"),
        ("me@home.mp4", "me@home.mp4"),
    ],
)
def test_secrets_are_taken_out(typed, shown):
    assert without_secrets(typed) == shown


@pytest.mark.parametrize(
    "words", ["detect face URL", "track URL face", "track face a.mp4 URL", "URL"]
)
@pytest.mark.parametrize("start", ["http://", "http:/", "http//", ""])
def test_no_message_holds_a_password(words, start):
    with serving(lambda visit: visit.answer(404)) as server:
        url = f"{start}me:secret@{server.place}/live"
        result = CliRunner().invoke(main, words.replace("URL", url).split())
    assert result.exit_code != 0
    assert "127.0.0.1" in result.output and "secret" not in result.output


@POSIX
@pytest.mark.parametrize(
    ("command", "stop", "stalls"),
    [
        ("detect face --blur out", signal.SIGINT, False),
        ("track face --draw out", signal.SIGINT, True),
        ("track face --draw out", signal.SIGTERM, False),
    ],
)
def test_a_stopped_stream_leaves_whole_results(command, stop, stalls):
    def script(visit):
        visit.send_live(repeat(frame_with([(40, 40)]), 60 if stalls else 10_000))
        visit.stall()

    results = Path("found.jsonl")
    with serving(script) as server:
        url = f"http://me:secret@{server.place}/live"
        words = [*COMMAND, *command.split(), url, "-o", results, "--timeout", "50"]
        with subprocess.Popen(words, stdout=subprocess.PIPE, stderr=subprocess.STDOUT) as run:
            wait_for(lambda: results.exists() and results.read_text().count("\n") >= 3)
            time.sleep(3 * stalls)
            run.send_signal(stop)
            said = run.communicate(timeout=20)[0]
    assert run.returncode == 0, said
    rows = list(map(json.loads, results.read_text().splitlines()))
    assert {row["file"] for row in rows} == {f"http://{server.place}/live"}
    (video,) = Path("out").glob("*.mp4")
    assert len(list(hogscan.frames(video))) == len(rows)
    written = [path for path in Path().rglob("*") if path.is_file()]
    assert b"secret" not in said + b"".join(bytes(path) + path.read_bytes() for path in written)
