"""What the trainer chose and measured, as data and as text."""

from typing import Any

from hogscan.detector import Detector
from hogscan.training.held_out import HeldOut

_POOR = 0.7


def _advice(held_out: HeldOut, results: dict[str, Any] | None, objects: int) -> list[str]:
    if not held_out.has_background:
        return [
            "There was too little background to test for false detections, so expect many. Add "
            "ten or more whole, varied photos without the object as negatives."
        ]
    if results is None:
        return ["There were too few distinct pictures to hold any out, so the model is untested."]
    advice = []
    if results["recall"] < _POOR:
        more = "Label more examples; 30 or more is a good start. " if objects < 30 else ""
        advice.append(
            f"Recall is low. {more}Check that boxes are tight and show one kind of view. Add "
            "rotations if the objects lie at an angle."
        )
    if results["precision"] < _POOR:
        advice.append(
            "Precision is low. Check that every object in the pictures is labelled, and add "
            "pictures without the object as negatives."
        )
    return advice


def finish(
    detector: Detector, held_out: HeldOut, threshold: float | None, **facts: Any
) -> Detector:
    """The trained detector with its threshold and report. `facts` count the `objects`."""
    threshold = held_out.best_threshold() if threshold is None else threshold
    results = held_out.summary(threshold) if held_out.objects and held_out.has_background else None
    report = {
        **facts,
        "descriptor": repr(detector.descriptor),
        "windows": [template.window for template in detector.templates],
        "min_size": detector.settings.min_size,
        "overlap": detector.settings.overlap,
        "threshold": threshold,
        "held_out": results,
        "advice": _advice(held_out, results, facts["objects"]),
    }
    calibration = None if results is None else held_out.calibration()
    return detector.replace(threshold=threshold, report=report, calibration=calibration)
