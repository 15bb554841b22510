"""Label files as text, CSV, JSON, XML and YAML, within limits. Errors name the file and line."""

import csv
import io
import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat

import yaml

from hogscan._core import Error
from hogscan.io.images import IMAGE_SUFFIXES

Record = dict[str, Any]
Row = tuple[str, list[str]]

DELIMITERS = ",;\t|"
ROWS_ABOVE_HEADER = 20
MOST_BYTES = 200_000_000
# A data.yaml holds a few paths and names, and YAML is slow to parse.
MOST_YAML_BYTES = 1_000_000
# No XML attribute can have this name.
_WHERE = " where"
_ONE_CELL = re.compile(r'^"([^"\r\n]*(?:""[^"\r\n]*)*)"[,;\t]*(?=\r?$)', re.MULTILINE)


def _read(path: Path, limit: int = MOST_BYTES) -> bytes:
    if path.exists() and not path.is_file():
        raise Error(f"{path}: not a regular file")
    if path.stat().st_size > limit:
        raise Error(f"{path}: larger than the limit of {limit // 10**6} MB for such a label file")
    return path.read_bytes()


def decoded(path: Path, limit: int = MOST_BYTES) -> str:
    """From Unicode of any kind. A code page cannot be told from another, so none is guessed."""
    data = _read(path, limit)
    try:
        text = data.decode(json.detect_encoding(data))
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise Error(f"{path}:{line}: not UTF-8 text; save the file as UTF-8") from None
    # Joining files on Windows leaves byte-order marks inside, and Ctrl-Z at the end.
    return text.replace("\ufeff", "").rstrip("\x1a")


def _unquoted(cell: re.Match[str]) -> str:
    is_picture = Path(cell[1]).suffix.lower() in IMAGE_SUFFIXES
    return cell[0] if is_picture else cell[1].replace('""', '"')


def read_text(path: Path) -> str:
    """A spreadsheet that expects another delimiter takes a line for one cell, and may quote it."""
    return _ONE_CELL.sub(_unquoted, decoded(path))


def read_lines(path: Path) -> Iterator[tuple[str, str]]:
    """The place and stripped text of each line that is neither empty nor a `# comment`."""
    for index, line in enumerate(read_text(path).splitlines(), 1):
        if line.split(maxsplit=1)[:1] not in ([], ["#"]):
            yield f"{path}:{index}", line.strip()


def csv_rows(text: str, delimiter: str, path: Path) -> Iterator[Row]:
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True)
    try:
        for row in reader:
            cells = [cell.strip() for cell in row]
            if any(cells) and not cells[0].startswith("# "):
                yield f"{path}:{reader.line_num}", cells
    except csv.Error as error:
        raise Error(f"{path}:{reader.line_num}: not valid CSV: {error}") from None


def read_json(path: Path) -> Any:
    text = decoded(path)
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        raise Error(f"{path}:{error.lineno}: not valid JSON: {error.msg}") from None
    except (ValueError, RecursionError) as error:
        raise Error(f"{path}: not valid JSON: {error}") from None


def read_yaml(path: Path) -> Any:
    """Every scalar stays text, so that a class may be called `no`, and no merge is expanded."""
    text = decoded(path, MOST_YAML_BYTES)
    try:
        return yaml.load(text, yaml.BaseLoader)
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


def records(value: object, where: str) -> list[tuple[str, Record]]:
    """The place and content of each object in the JSON list at `where`, which may be null."""
    items = value or []
    if not isinstance(items, list) or not all(isinstance(item, dict) for item in items):
        raise Error(f"{where} must be a list of objects")
    return [(f"{where}[{index}]", item) for index, item in enumerate(items)]


def any_record_has(value: object, *keys: str) -> bool:
    """Whether `value` is a list in which some object has one of these keys."""
    items = value if isinstance(value, list) else []
    return any(isinstance(item, dict) and key in item for item in items for key in keys)


def object_at(record: Record, key: str, where: str) -> Record:
    value = record.get(key) or {}
    if not isinstance(value, dict):
        raise Error(f"{where}: {key} must be an object")
    return value


def text_at(record: Record, key: str, where: str, default: str | None = None) -> str:
    """Exporters write ids and names as 7, 7.0 or "7"."""
    value = default if record.get(key) is None else record[key]
    if not isinstance(value, str | int | float):
        raise Error(f"{where}: {key} is missing, or is neither text nor a number")
    return value.strip() if isinstance(value, str) else str(value).removesuffix(".0")


@dataclass(frozen=True)
class LabelFile:
    """Parsed once, however many formats look at it. `split` is the part wanted, or None for all."""

    path: Path
    split: str | None = None

    @property
    def suffix(self) -> str:
        return self.path.suffix.lower()

    @cached_property
    def json(self) -> Any:
        """None for other kinds of file."""
        return read_json(self.path) if self.suffix == ".json" else None

    @cached_property
    def xml(self) -> Element:
        """A nameless element for other kinds of file."""
        return read_xml(self.path) if self.suffix == ".xml" else Element("")

    @cached_property
    def text(self) -> str:
        return read_text(self.path)
