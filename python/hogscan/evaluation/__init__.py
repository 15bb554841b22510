"""Measuring a detector against labels. docs/evaluation.md defines the figures."""

from hogscan.evaluation.per_image import evaluate
from hogscan.evaluation.per_window import WindowCurve, evaluate_windows
from hogscan.evaluation.results import Evaluation

__all__ = ["Evaluation", "WindowCurve", "evaluate", "evaluate_windows"]
