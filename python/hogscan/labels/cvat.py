"""CVAT's XML, for images and for video. Shapes are in pixels, and turn about their centres."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import pairwise
from pathlib import Path
from xml.etree.ElementTree import Element

from hogscan._core import Error
from hogscan.boxes import Box
from hogscan.labels.documents import LabelFile, place_of, text_of
from hogscan.labels.entries import Entry, Mark, NotFound, flag, number, stated_size
from hogscan.labels.locating import Locator
from hogscan.labels.paths import folded
from hogscan.labels.shapes import Point, bounds, ellipse, points_in, turned
from hogscan.labels.splits import PART_NAMES, chosen_part

_OUTLINES = ("box", "polygon", "ellipse", "mask", "cuboid")
_POINTS_AND_LINES = ("points", "polyline", "skeleton")
_CUBOID_CORNERS = [corner + face for corner in ("tl", "bl", "tr", "br") for face in "12"]
_FRAME_NAME = re.compile(r"frame_(\d{6,})")


def _numbers(element: Element, *names: str) -> list[float]:
    return [number(element.get(name), name, place_of(element)) for name in names]


def _is_outside(shape: Element) -> bool:
    return flag(shape.get("outside"), "outside", place_of(shape))


def _points(shape: Element) -> list[Point]:
    if shape.tag == "skeleton":
        return [point for joint in shape.findall("points") for point in _points(joint)]
    pairs = [pair.split(",") for pair in shape.get("points", "").split(";")]
    return points_in(pairs, place_of(shape))


def _box(shape: Element) -> Box:
    rotation = number(shape.get("rotation") or 0, "rotation", place_of(shape))
    if shape.tag == "box":
        left, top, right, bottom = _numbers(shape, "xtl", "ytl", "xbr", "ybr")
        return turned((left, top, right, bottom), rotation)
    if shape.tag == "ellipse":
        x, y, radius_x, radius_y = _numbers(shape, "cx", "cy", "rx", "ry")
        return ellipse(x, y, radius_x, radius_y, rotation)
    if shape.tag == "mask":
        left, top, width, height = _numbers(shape, "left", "top", "width", "height")
        return left, top, left + width, top + height
    if shape.tag == "cuboid":
        corners = (_numbers(shape, f"x{name}", f"y{name}") for name in _CUBOID_CORNERS)
        return bounds([(x, y) for x, y in corners])
    return bounds(_points(shape) or [(0, 0)])


def _shapes(parent: Element) -> list[Element]:
    shapes = [child for child in parent if child.tag not in ("tag", "attribute", "track")]
    for shape in shapes:
        if shape.tag not in (*_OUTLINES, *_POINTS_AND_LINES):
            raise Error(f"{place_of(shape)}: the shape <{shape.tag}> is not known")
    return shapes


def _mark(shape: Element, label: str) -> Mark:
    return Mark(place_of(shape), _box(shape), label, is_outline=shape.tag in _OUTLINES)


def _of_split(images: list[Element], file: LabelFile) -> list[Element]:
    """A project's export says in which subset each image is."""
    subsets = defaultdict(list)
    for image in images:
        subsets[folded(image.get("subset", ""))].append(image)
    if not file.split or len(subsets) < 2 or subsets.keys().isdisjoint(PART_NAMES):
        return images
    if not (chosen := chosen_part(subsets, file.split)):
        listed = ", ".join(map(repr, subsets))
        raise Error(f"{file.path}: there is no {file.split} part among the subsets {listed}")
    return chosen


def _image_entry(image: Element, locator: Locator) -> Entry:
    where = place_of(image)
    if not (name := image.get("name")):
        raise Error(f"{where}: <image> has no name attribute")
    # A project's pictures lie in a folder for each subset, and their names may repeat.
    subset = image.get("subset")
    picture = locator.find(f"images/{subset}/{name}" if subset else name)
    shapes = (shape for shape in _shapes(image) if not _is_outside(shape))
    marks = [_mark(shape, shape.get("label", "")) for shape in shapes]
    return Entry(where, picture, marks, stated_size(image.get("width"), image.get("height"), where))


def _frame_of(shape: Element) -> int:
    return int(_numbers(shape, "frame")[0])


def _track_marks(track: Element, frames: Iterable[int]) -> Iterator[tuple[int, Mark]]:
    """On those `frames` that the track passes over, its box moves evenly, as CVAT shows it."""
    label, shapes = track.get("label", ""), sorted(_shapes(track), key=_frame_of)
    yield from ((_frame_of(one), _mark(one, label)) for one in shapes if not _is_outside(one))
    for before, after in pairwise(shapes):
        start, stop = _frame_of(before), _frame_of(after)
        if stop - start < 2 or _is_outside(before):
            continue
        mark, end = _mark(before, label), _box(after)
        for frame in (frame for frame in frames if start < frame < stop):
            share = (frame - start) / (stop - start)
            left, top, right, bottom = (
                a + (b - a) * share for a, b in zip(mark.box, end, strict=True)
            )
            yield frame, replace(mark, box=(left, top, right, bottom))


def _saved_frames(root: Element, locator: Locator) -> set[int]:
    """The frames of this task or job of which there are pictures."""
    where = place_of(root)
    first = number(text_of(root, "meta/*/start_frame") or 0, "start_frame", where)
    last = text_of(root, "meta/*/stop_frame")
    names = (_FRAME_NAME.fullmatch(picture.stem) for picture in locator.pictures)
    frames = {int(name[1]) for name in names if name and int(name[1]) >= first}
    return {frame for frame in frames if not last or frame <= number(last, "stop_frame", where)}


def _video_entries(root: Element, path: Path, locator: Locator) -> list[Entry]:
    tracks = root.findall("track")
    if len({track.get("task_id") for track in tracks}) > 1:
        raise Error(f'{path}: the tracks are of several videos; export as "CVAT for images"')
    if not (saved := _saved_frames(root, locator)):
        raise Error(
            f"{path}: there are no frames such as frame_000000.png; export the images as well"
        )
    marks: dict[int, list[Mark]] = {frame: [] for frame in saved}
    # The joints of a skeleton may be tracks within its track.
    for track in root.iter("track"):
        for frame, mark in _track_marks(track, saved):
            marks.setdefault(frame, []).append(mark)
    sides = (text_of(root, f"meta//original_size/{side}") for side in ("width", "height"))
    size = stated_size(next(sides), next(sides), str(path))
    pictures: dict[int, Path | NotFound] = {n: locator.find(f"frame_{n:06d}") for n in marks}
    return [Entry(f"{path}: frame {n}", pictures[n], marks[n], size) for n in sorted(marks)]


def recognises(file: LabelFile) -> bool:
    return file.xml.tag == "annotations"


def read(file: LabelFile, locator: Locator) -> list[Entry]:
    entries = [_image_entry(one, locator) for one in _of_split(file.xml.findall("image"), file)]
    if file.xml.find("track") is None:
        return entries
    if entries:
        raise Error(f'{file.path}: there are both images and tracks; export as "CVAT for images"')
    return _video_entries(file.xml, file.path, locator)
