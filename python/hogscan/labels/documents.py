"""Label files as text, JSON, XML and YAML, within limits. Errors name the file and line."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat

import yaml

from hogscan._core import Error

MOST_BYTES = 200_000_000
# A data.yaml holds a few paths and names, and YAML is slow to parse.
MOST_YAML_BYTES = 1_000_000
# No XML attribute can have this name.
_WHERE = " where"


def _read(path: Path, limit: int = MOST_BYTES) -> bytes:
    if path.exists() and not path.is_file():
        raise Error(f"{path}: not a regular file")
    if path.stat().st_size > limit:
        raise Error(f"{path}: larger than the limit of {limit // 10**6} MB for such a label file")
    return path.read_bytes()


def read_text(path: Path) -> str:
    try:
        return _read(path).decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise Error(f"{path}:{line}: not UTF-8 text; save the file as UTF-8") from None


def read_lines(path: Path) -> Iterator[tuple[str, str]]:
    """The place and stripped text of each line that is neither empty nor a `# comment`."""
    for index, line in enumerate(read_text(path).splitlines(), 1):
        if line.split(maxsplit=1)[:1] not in ([], ["#"]):
            yield f"{path}:{index}", line.strip()


def read_json(path: Path) -> Any:
    data = _read(path)
    try:
        return json.loads(data)
    except json.JSONDecodeError as error:
        raise Error(f"{path}:{error.lineno}: not valid JSON: {error.msg}") from None
    except UnicodeDecodeError:
        raise Error(f"{path}: not UTF-8 text; save the file as UTF-8") from None
    except (ValueError, RecursionError) as error:
        raise Error(f"{path}: not valid JSON: {error}") from None


def read_yaml(path: Path) -> Any:
    """Every scalar stays text, so that a class may be called `no`, and no merge is expanded."""
    data = _read(path, MOST_YAML_BYTES)
    try:
        return yaml.load(data, yaml.BaseLoader)
    except yaml.MarkedYAMLError as error:
        line = f":{error.problem_mark.line + 1}" if error.problem_mark else ""
        raise Error(f"{path}{line}: not valid YAML: {error.problem}") from None
    except (yaml.YAMLError, ValueError, RecursionError) as error:
        raise Error(f"{path}: not valid YAML: {error}") from None


def read_xml(path: Path) -> Element:
    """The root element. `place_of` gives the file and line of any element."""
    data = _read(path)
    parser, builder = expat.ParserCreate(), TreeBuilder()

    def start(tag: str, attributes: dict[str, str]) -> None:
        builder.start(tag, attributes | {_WHERE: f"{path}:{parser.CurrentLineNumber}"})

    def refuse_definitions(_name: str, _system: object, _public: object, internal: int) -> None:
        if internal:
            raise ValueError("a DOCTYPE with definitions is refused, as they can expand endlessly")

    parser.StartElementHandler = start
    parser.EndElementHandler = builder.end
    parser.CharacterDataHandler = builder.data
    parser.StartDoctypeDeclHandler = refuse_definitions
    try:
        parser.Parse(data, True)
    except (expat.ExpatError, ValueError, LookupError) as error:
        raise Error(f"{path}:{parser.CurrentLineNumber}: cannot read the XML: {error}") from None
    return builder.close()


def place_of(element: Element) -> str:
    return element.attrib[_WHERE]


def text_of(element: Element, child: str) -> str:
    return (element.findtext(child) or "").strip()
