"""A model's settings and training report as text."""

from typing import Any

from hogscan.detector import Detector

_TRAINED_ON = "{objects} objects: {positives} positive and {negatives} negative windows"
_HELD_OUT = "precision {precision:.2f}, recall {recall:.2f} ({objects} objects, {images} pictures)"
_CLASS_HELD_OUT = "; precision {precision:.2f}, recall {recall:.2f} ({objects} objects)"
_CHANGES = {"mirrored": "mirrored", "flipped": "upside down", "transposed": "turned by quarters"}


def _choices(choices: dict[str, Any], detector: Detector) -> list[tuple[str, str]]:
    changes = [
        words + ("" if len(own) == len(detector.labels) else f" ({', '.join(own)})")
        for name, words in _CHANGES.items()
        if (own := choices[name])
    ]
    kind = "linear" if detector.verifier is None else "with a verifier"
    colour = "; the classes differ in colour" * choices["needs_colour"]
    return [
        ("kind", f"{kind}: {choices['why']}"),
        ("learned", ("also " + "; ".join(changes) if changes else "only as labelled") + colour),
    ]


def describe(detector: Detector) -> str:
    settings, report = detector.settings, detector.report
    rows = [("label", ", ".join(detector.labels)), ("descriptor", str(detector.descriptor))]
    names_templates = len(detector.labels) > 1 and detector.verifier is None
    for template in detector.templates:
        box = ",".join(f"{edge:.1f}".removesuffix(".0") for edge in template.object_box)
        what = f", for {detector.labels[template.class_index]}" if names_templates else ""
        turn = f", turned {template.angle:g}" if template.angle else ""
        rows.append(
            ("template", "window {}x{}, object at {}".format(*template.window, box + turn + what))
        )
    scan = f"scale step {settings.scale_step:.4g}, stride {settings.stride}"
    rows += [
        ("min size", f"{settings.min_size:.4g} px high"),
        *([("max size", f"{settings.max_size:.4g} px high")] if settings.max_size else []),
        ("scan", f"{scan}, padding {settings.padding}" + ", in grey" * settings.grey),
        ("overlap", f"{settings.overlap:.3g}"),
        ("size prior", f"{settings.size_prior:.3g}"),
    ]
    if len(detector.labels) == 1:
        rows.append(("threshold", f"{detector.thresholds[detector.label]:.3g}"))
    if (verifier := detector.verifier) is not None:
        networks = (
            "{}x{} px, {:.1f} M multiply-adds".format(*network.patch, network.multiply_adds / 1e6)
            for network in verifier.networks
        )
        rows.append(("verifier", "; then ".join(networks)))
    if choices := report.get("choices"):
        rows += _choices(choices, detector)
    if "steps" in report:
        rows.append(("trained on", "{objects} objects, for {steps} steps".format_map(report)))
    if "margin" in report:
        rows.append(("margin", f"{report['margin']} px"))
    if "c" in report:
        rows += [("C", f"{report['c']:g}"), ("trained on", _TRAINED_ON.format_map(report))]
    if results := report.get("held_out"):
        rows.append(("held out", _HELD_OUT.format_map(results)))
    for name, threshold in detector.thresholds.items() if len(detector.labels) > 1 else ():
        own = report.get("classes", {}).get(name, {})
        tested = _CLASS_HELD_OUT.format_map(own) if own.get("objects") else ""
        rows.append(("class", f"{name}: threshold {threshold:.2f}{tested}"))
    return "\n".join([f"{name:<11} {value}" for name, value in rows] + report.get("advice", []))
