"""The projects of the VGG Image Annotator 3, in which files, views and regions refer by id."""

from hogscan._core import Error
from hogscan.labels.documents import LabelFile, Record, object_at, text_at
from hogscan.labels.entries import Entry, number
from hogscan.labels.locating import Locator
from hogscan.labels.via_regions import Picture, Region, entries_of

# A region's `xy` is the number of its shape, and then these values.
_SHAPES = {
    1: ("point", ("cx", "cy")),
    2: ("rect", ("x", "y", "width", "height")),
    3: ("circle", ("cx", "cy", "r")),
    4: ("ellipse", ("cx", "cy", "rx", "ry")),
}
# Or then x y pairs. Shape 8 is a rectangle given by the object's extreme points.
_SHAPES_OF_POINTS = {5: "polyline", 6: "polyline", 7: "polygon", 8: "polygon"}


def _table(file: LabelFile, name: str) -> dict[str, Record]:
    table = object_at(file.json, name, str(file.path))
    return {key: object_at(table, key, f"{file.path}: {name}") for key in table}


def _shape(xy: object, where: str) -> Record:
    first, *values = xy if isinstance(xy, list) else [xy]
    kind = int(number(first, "the shape's number", where))
    if kind in _SHAPES:
        name, keys = _SHAPES[kind]
        return {"name": name, **dict(zip(keys, values, strict=False))}
    if kind not in _SHAPES_OF_POINTS:
        raise Error(f"{where}: the shape number {kind} is not read; draw a rectangle or a circle")
    name = _SHAPES_OF_POINTS[kind]
    return {"name": name, "all_points_x": values[::2], "all_points_y": values[1::2]}


def _attributes(record: Record, definitions: dict[str, Record], where: str) -> Record:
    """By their names, and with the text of the options in place of their ids."""
    named: Record = {}
    for identity, value in object_at(record, "av", where).items():
        definition = definitions.get(identity, {})
        if options := object_at(definition, "options", where):
            value = {
                str(options.get(one, one)): True
                for one in str(value).removesuffix(".0").split(",")
                if one
            }
        named[text_at(definition, "aname", where, identity)] = value
    return named


def recognises(file: LabelFile) -> bool:
    return isinstance(file.json, dict) and {"file", "view", "metadata"} <= file.json.keys()


def read(file: LabelFile, locator: Locator) -> list[Entry]:
    files, definitions = _table(file, "file"), _table(file, "attribute")
    pictures = {}
    for identity, view in _table(file, "view").items():
        where, shown = f"{file.path}: view {identity}", view.get("fid_list")
        only = shown[0] if isinstance(shown, list) and len(shown) == 1 else None
        if (file_id := str(only).removesuffix(".0")) not in files:
            raise Error(f"{where}: a view must show one of the project's files")
        pictures[identity] = Picture(where, text_at(files[file_id], "fname", where), [])
    for identity, record in _table(file, "metadata").items():
        where = f"{file.path}: metadata {identity}"
        if record.get("z"):
            raise Error(f"{where}: regions in a video are not read; label its frames as images")
        if (view_id := text_at(record, "vid", where)) not in pictures:
            raise Error(f"{where}: no view has the id {view_id!r}")
        if xy := record.get("xy"):
            region = Region(where, _shape(xy, where), _attributes(record, definitions, where))
            pictures[view_id].regions.append(region)
    return entries_of(list(pictures.values()), file, locator)
