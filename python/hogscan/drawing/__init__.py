"""Pictures of detections, features and weights."""

from hogscan.drawing.detections import draw
from hogscan.drawing.features import draw_hog, draw_weights

__all__ = ["draw", "draw_hog", "draw_weights"]
