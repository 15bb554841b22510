"""Sources that are not files: standard input, cameras and URLs. Their passwords stay unseen."""

import os
import re
import sys
from dataclasses import dataclass
from typing import Any

from hogscan._core import Error
from hogscan.io.containers import MJPEG_FORMATS, VIDEO_FORMATS, open_input

#: The defaults of a `Stream`, in seconds.
TIMEOUT, RECONNECT = 10.0, 30.0

_URL = re.compile(r"([a-z][a-z0-9+.-]+)://(.*)", re.I | re.S)
_MISTYPED_LOGIN = re.compile(r"\W*(\w+:?/+)?[^/\\:@]{2,}:.*@")
_SECRET = re.compile(r"(?:(?:pas|pw|token|key|secret|auth|sig|cred)[\w-]*|[?&]p)=([^&]*)", re.I)
# An RTSP camera needs only TCP. With "rtsp" on its list, it could redirect to another host.
_PROTOCOLS = {"http": "http,tcp", "https": "https,tls,tcp", "rtsp": "tcp", "rtsps": "tls,tcp"}
# PyAV warns of an option that the protocol does not use.
_HTTP_OPTIONS = {"max_redirects": "0"}
_RTSP_OPTIONS = {"rtsp_transport": "tcp", "allowed_media_types": "video"}
_STREAM_FORMATS = f"{VIDEO_FORMATS}{MJPEG_FORMATS},png_pipe"
_CAMERA = "camera:"


def without_secrets(text: str) -> str:
    """A URL loses its login, and the values of fields such as `password` and `token`."""
    if not (url := _URL.fullmatch(text.strip())):
        login = _MISTYPED_LOGIN.match(text)
        return f"***@{text[login.end() :]}" if login else text
    rest, host = url[2], url[2].partition("/")[0]
    # People type passwords with any character, unescaped, so only the last @ surely ends a login.
    start = rest.rfind("@") + 1 if ":" in host or "@" in host else 0
    shown = "***@" if start > len(host) else ""
    for secret in _SECRET.finditer(rest):
        if secret.end() > start:
            shown += rest[start : secret.start(1)] + "***"
            start = secret.end()
    return f"{url[1]}://{shown}{rest[start:]}"


def _tls_options() -> dict[str, str]:
    """FFmpeg checks certificates by itself only from version 9, and may not find the system's."""
    import ssl  # Slow to load, and few commands need it.

    trusted = ssl.get_default_verify_paths().cafile
    return {"tls_verify": "1", **({"ca_file": trusted} if trusted else {})}


@dataclass(frozen=True, repr=False)
class Address:
    _text: str

    @staticmethod
    def of(source: object) -> "Address | None":
        """None for a file. A `Path`, and the name of a file that exists, are never an address."""
        if not isinstance(source, str | os.PathLike) or os.path.lexists(source):
            return None
        if not _URL.fullmatch(typed := os.fsdecode(source).strip()) and _MISTYPED_LOGIN.match(
            typed
        ):
            raise Error(f"{without_secrets(typed)}: no such file, nor a URL like rtsp://host/path")
        if not isinstance(source, str):
            return None
        if (url := _URL.fullmatch(typed)) and url[1].lower() not in _PROTOCOLS:
            raise Error(f"{without_secrets(typed)}: a URL must be one of {', '.join(_PROTOCOLS)}")
        is_address = url or typed == "-" or typed.lower().startswith(_CAMERA)
        return Address(typed) if is_address else None

    def __repr__(self) -> str:
        return without_secrets(self._text)

    @property
    def is_standard_input(self) -> bool:
        return self._text == "-"

    @property
    def uses_tls(self) -> bool:
        return self._text.lower().startswith(("https:", "rtsps:"))

    def open(self, timeout: float) -> Any:
        """Its PyAV container. FFmpeg's errors hold the address as it was typed."""
        url = _URL.fullmatch(self._text)
        if self.is_standard_input:
            options = {"protocol_whitelist": "fd", "format_whitelist": _STREAM_FORMATS}
            return open_input("fd:", container_options=options)
        if url is None:
            return self._open_camera(timeout)
        scheme = url[1].lower()
        options = {
            # No playlist leads to another address.
            "protocol_whitelist": _PROTOCOLS[scheme],
            "format_whitelist": f"{_STREAM_FORMATS},rtsp",
            "analyzeduration": "500000",
            **(_RTSP_OPTIONS if scheme.startswith("rtsp") else _HTTP_OPTIONS),
            **(_tls_options() if self.uses_tls else {}),
        }
        return open_input(f"{scheme}://{url[2]}", container_options=options, timeout=timeout)

    def _open_camera(self, timeout: float) -> Any:
        import av

        which = self._text[len(_CAMERA) :]
        if not re.fullmatch("[0-9]{1,3}", which):
            raise Error(f"{self}: a camera is named by its number, as in {_CAMERA}0")
        if sys.platform == "win32":
            cameras = [
                one for one in av.enumerate_input_devices("dshow") if "video" in one.media_types
            ]
            if int(which) >= len(cameras):
                raise Error(f"{self}: there is no such camera; {len(cameras)} were found")
            return av.open(f"video={cameras[int(which)].name}", format="dshow", timeout=timeout)
        if sys.platform == "darwin":
            rate = {"framerate": "30"}  # FFmpeg's default is 29.97, which few cameras offer.
            return av.open(f"{which}:none", format="avfoundation", options=rate, timeout=timeout)
        return av.open(f"/dev/video{which}", format="v4l2", timeout=timeout)
