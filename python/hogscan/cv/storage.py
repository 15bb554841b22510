"""The files of `cv2.HOGDescriptor.save`: XML or JSON by their suffix, and otherwise YAML."""

import json
import os
import re
import textwrap
from dataclasses import asdict, fields
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

import numpy as np
import yaml
from numpy.typing import NDArray

from hogscan._core import Error
from hogscan.cv.layout import from_opencv_order
from hogscan.cv.parameters import Parameters
from hogscan.io.files import PathLike, replacing

_TYPE = "opencv-object-detector-hog"
_COEFFICIENTS = "SVMDetector"
_ABSENT_FROM_OLD_FILES = ("nlevels", "signedGradient")


def _suffix(path: PathLike) -> str:
    suffix = Path(path).suffix.lower()
    if suffix == ".gz":
        raise Error(f"{os.fspath(path)}: compressed files are not supported")
    return suffix


def _parse(data: bytes, suffix: str) -> Any:
    if suffix == ".xml":
        return {
            node.tag: {child.tag: (child.text or "").split() for child in node}
            for node in ElementTree.fromstring(data)
        }
    if suffix == ".json":
        return json.loads(data)
    # `%YAML:1.0` is not valid YAML. The base loader leaves tags alone and builds only strings.
    return yaml.load(re.sub(rb"\A%YAML.*", b"", data), yaml.BaseLoader)


def _numbers(name: str, value: Any) -> list[float]:
    try:
        return [float(item) for item in (value if isinstance(value, list) else [value])]
    except (TypeError, ValueError):
        raise Error(f"{name} must hold numbers only") from None


def _contents(document: Any, name: str) -> tuple[Parameters, NDArray[np.float32]]:
    nodes = document if isinstance(document, dict) else {}
    node = nodes.get(name or next(iter(nodes), ""))
    if not isinstance(node, dict):
        raise Error("it holds no HOGDescriptor" + (f" named {name!r}" if name else ""))
    values: dict[str, Any] = {}
    for field in fields(Parameters):
        if field.name in node:
            numbers = _numbers(field.name, node[field.name])
            if len(numbers) != np.size(field.default):  # type: ignore[arg-type]
                raise Error(f"{field.name} cannot be {len(numbers)} numbers")
            values[field.name] = numbers[0] if len(numbers) == 1 else tuple(numbers)
        elif field.name not in _ABSENT_FROM_OLD_FILES:
            raise Error(f"it is not a saved HOGDescriptor: {field.name} is missing")
    parameters = Parameters(**values)
    coefficients = np.array(_numbers(_COEFFICIENTS, node.get(_COEFFICIENTS, [])), np.float32)
    if len(coefficients):
        from_opencv_order(coefficients, parameters.descriptor(), parameters.winSize)
    return parameters, coefficients


def read(path: PathLike, name: str = "") -> tuple[Parameters, NDArray[np.float32]]:
    """The parameters and coefficients, if any, of the object with this name or of the first."""
    suffix, data = _suffix(path), Path(path).read_bytes()
    try:
        return _contents(_parse(data, suffix), name)
    except (ValueError, RecursionError, yaml.YAMLError, ElementTree.ParseError) as error:
        raise Error(f"{os.fspath(path)}: {error}") from None


def _as_xml(name: str, values: dict[str, Any]) -> str:
    root = ElementTree.Element("opencv_storage")
    node = ElementTree.SubElement(root, name, type_id=_TYPE)
    for key, value in values.items():
        text = " ".join(map(str, np.ravel(value).tolist()))
        ElementTree.SubElement(node, key).text = textwrap.fill(text, break_on_hyphens=False)
    ElementTree.indent(root)
    return f'<?xml version="1.0"?>\n{ElementTree.tostring(root, "unicode")}\n'


def _as_yaml(name: str, values: dict[str, Any]) -> str:
    body = yaml.safe_dump(values, default_flow_style=None, sort_keys=False)
    return f"%YAML:1.0\n---\n{name}: !!{_TYPE}\n{textwrap.indent(body, '   ')}"


def _as_json(name: str, values: dict[str, Any]) -> str:
    return json.dumps({name: {"type_id": _TYPE, **values}}, indent=4) + "\n"


def write(
    path: PathLike, parameters: Parameters, coefficients: NDArray[np.float32], name: str = ""
) -> None:
    """As in OpenCV, the object is named after the file unless `name` is given."""
    name = name or re.sub(r"^(?=[\d-])|[^\w-]", "_", Path(path).stem, flags=re.ASCII)
    if not re.fullmatch(r"[A-Za-z_][\w-]*", name, re.ASCII):
        raise Error(f"OpenCV cannot read an object named {name!r}; use letters, digits, _ and -")
    values = {
        key: int(value) if isinstance(value, bool) else np.asarray(value).tolist()
        for key, value in (asdict(parameters) | {"winSigma": parameters.sigma}).items()
    }
    if len(coefficients):
        values[_COEFFICIENTS] = [float(f"{value:.9g}") for value in coefficients]
    render = {".xml": _as_xml, ".json": _as_json}.get(_suffix(path), _as_yaml)
    with replacing(path) as file:
        file.write(render(name, values).encode())
