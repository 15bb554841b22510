"""Labels as the labelling tools export them. docs/labels.md describes the formats."""

from hogscan.labels.reading import LabelSet, read_labels, scenes_from
from hogscan.labels.scene import Scene

__all__ = ["LabelSet", "Scene", "read_labels", "scenes_from"]
