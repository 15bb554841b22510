"""Label Studio's JSON and JSON_MIN exports. Regions are in per cent of the upright picture."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

from hogscan._core import Error
from hogscan.boxes import Box
from hogscan.io.images import IMAGE_SUFFIXES
from hogscan.labels.documents import LabelFile, Record, any_record_has, object_at, records
from hogscan.labels.entries import Entry, Mark, Units, flag, number, stated_size
from hogscan.labels.locating import Locator
from hogscan.labels.paths import portable
from hogscan.labels.shapes import bounds, ellipse, points_in, scaled, turned
from hogscan.labels.uploads import Uploads, path_in

# A region's place in the file, and its value together with the picture's size.
Region = tuple[str, Record]

_GEOMETRY = ("x", "points", "rle", "imageDataURL", "sequence", "vertices")


@dataclass(frozen=True)
class _Annotation:
    """One person's work on one picture."""

    where: str
    address: str
    regions: list[Region]
    #: Of several for one picture, the greatest is read.
    rank: tuple[bool, str]


def _address(data: Record, where: str) -> str:
    """The project's configuration names the field, so any may hold the picture."""
    if isinstance(data.get("image"), str):
        return str(data["image"])
    texts = (value for value in data.values() if isinstance(value, str))
    found = {text for text in texts if portable(path_in(text)).suffix.lower() in IMAGE_SUFFIXES}
    if len(found) != 1:
        raise Error(f"{where}: a task must name one picture, but this one names {len(found)}")
    return found.pop()


def _rank(record: Record, where: str) -> tuple[bool, str]:
    time = record.get("updated_at") or record.get("created_at") or ""
    return flag(record.get("ground_truth"), "ground_truth", where), str(time)


def _full_annotations(task: Record, where: str) -> Iterator[_Annotation]:
    key = "completions" if "completions" in task else "annotations"
    for place, annotation in records(task.get(key), f"{where}.{key}"):
        if not any(flag(annotation.get(one), one, place) for one in ("was_cancelled", "skipped")):
            results = records(annotation.get("result"), f"{place}.result")
            regions = [(at, result | object_at(result, "value", at)) for at, result in results]
            address = _address(object_at(task, "data", where), where)
            yield _Annotation(where, address, regions, _rank(annotation, place))


def _minimal_annotations(row: Record, where: str) -> Iterator[_Annotation]:
    lists = (key for key, value in row.items() if any_record_has(value, *_GEOMETRY))
    regions = [region for key in lists for region in records(row[key], f"{where}.{key}")]
    if regions or row.get("annotation_id") not in (None, ""):
        yield _Annotation(where, _address(row, where), regions, _rank(row, where))


def _size(region: Record, where: str) -> tuple[float, float]:
    return stated_size(region.get("original_width"), region.get("original_height"), where)


def _box(region: Record, where: str) -> Box:
    """In fractions of the picture's size."""
    if "points" in region:
        return scaled(bounds(points_in(region["points"], where)), 0.01, 0.01)
    if "x" not in region:
        raise Error(
            f"{where}: brush masks, vectors and video are not read from this export; "
            "export the project as COCO"
        )
    rotation = number(region.get("rotation") or 0, "rotation", where)
    # Turning is done in pixels, as a per cent across is not a per cent down.
    width, height = _size(region, where) if rotation else (1, 1)
    if not (width and height):
        raise Error(f"{where}: a turned region needs original_width and original_height")

    def pair(across: str, down: str) -> tuple[float, float]:
        a, b = (number(region.get(key), key, where) for key in (across, down))
        return a * width / 100, b * height / 100

    x, y = pair("x", "y")
    if "radiusX" in region:
        box = ellipse(x, y, *pair("radiusX", "radiusY"), rotation)
    elif _is_keypoint(region):
        box = (x, y, x, y)
    else:
        across, down = pair("width", "height")
        box = turned((x, y, x + across, y + down), rotation, pivot=(x, y))
    return scaled(box, 1 / width, 1 / height)


def _is_keypoint(region: Record) -> bool:
    return region.keys().isdisjoint(("height", "radiusX", "points", "rectanglelabels"))


def _names(value: Any) -> list[str]:
    return [str(name) for name in (value if isinstance(value, list) else [value]) if name != ""]


def _marks(regions: list[Region]) -> list[Mark]:
    """Each control that describes a region repeats its geometry, with or without a class."""
    shapes: dict[Mark, str] = {}
    labels: dict[Mark, list[str]] = {}
    choices: dict[Mark, list[str]] = {}
    for where, region in regions:
        if not any(key in region for key in _GEOMETRY):
            continue
        is_outline = not _is_keypoint(region)
        shape = Mark("", _box(region, where), units=Units.FRACTIONS, is_outline=is_outline)
        shapes.setdefault(shape, where)
        for key, value in region.items():
            if value and (key.endswith("labels") or key == "choices"):
                (choices if key == "choices" else labels).setdefault(shape, []).extend(
                    _names(value)
                )
    return [
        replace(shape, where=where, label=name)
        for shape, where in shapes.items()
        for name in labels.get(shape) or choices.get(shape) or [""]
    ]


def _entry(annotation: _Annotation, uploads: Uploads) -> Entry:
    sizes = (_size(region, where) for where, region in annotation.regions)
    size = next(filter(all, sizes), (0.0, 0.0))
    return Entry(
        annotation.where, uploads.find(annotation.address), _marks(annotation.regions), size
    )


def _tasks(document: object) -> list[Any]:
    return document if isinstance(document, list) else [document]


def _is_full(task: Record) -> bool:
    return isinstance(task.get("data"), dict) and ("annotations" in task or "completions" in task)


def _is_minimal(row: Record) -> bool:
    regions = (any_record_has(value, "original_width", "rectanglelabels") for value in row.values())
    return "annotation_id" in row or any(regions)


def recognises(file: LabelFile) -> bool:
    tasks = (task for task in _tasks(file.json) if isinstance(task, dict))
    return any(_is_full(task) or _is_minimal(task) for task in tasks)


def read(file: LabelFile, locator: Locator) -> list[Entry]:
    """A task that nobody has finished is left out: it is not known to be empty."""
    best: dict[tuple[str, str], _Annotation] = {}
    for where, task in records(_tasks(file.json), f"{file.path}: "):
        annotations = _full_annotations if _is_full(task) else _minimal_annotations
        for annotation in annotations(task, where):
            key = (str(task.get("id", where)), annotation.address)
            if key not in best or annotation.rank >= best[key].rank:
                best[key] = annotation
    uploads = Uploads(locator)
    return [_entry(annotation, uploads) for annotation in best.values()]
