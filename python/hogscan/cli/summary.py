"""A model's settings and training report as text."""

from hogscan.detector import Detector

_TRAINED_ON = "{objects} objects: {positives} positive and {negatives} negative windows"
_HELD_OUT = "precision {precision:.2f}, recall {recall:.2f} ({objects} objects, {images} pictures)"


def describe(detector: Detector) -> str:
    settings, report = detector.settings, detector.report
    rows = [("label", detector.label), ("descriptor", str(detector.descriptor))]
    for template in detector.templates:
        box = ",".join(f"{edge:.1f}".removesuffix(".0") for edge in template.object_box)
        rows.append(("template", "window {}x{}, object at {}".format(*template.window, box)))
    scan = f"scale step {settings.scale_step:.4g}, stride {settings.stride}"
    rows += [
        ("min size", f"{settings.min_size:.4g} px high"),
        ("scan", f"{scan}, padding {settings.padding}" + ", in grey" * settings.grey),
        ("overlap", f"{settings.overlap:.3g}"),
        ("size prior", f"{settings.size_prior:.3g}"),
        ("threshold", f"{settings.threshold:.3g}"),
    ]
    if (verifier := detector.verifier) is not None:
        networks = (
            "{}x{} px, {:.1f} M multiply-adds".format(*network.patch, network.multiply_adds / 1e6)
            for network in verifier.networks
        )
        rows.append(("verifier", "; then ".join(networks)))
    if "steps" in report:
        rows.append(("trained on", "{objects} objects, for {steps} steps".format_map(report)))
    if "margin" in report:
        rows.append(("margin", f"{report['margin']} px"))
    if "c" in report:
        rows += [("C", f"{report['c']:g}"), ("trained on", _TRAINED_ON.format_map(report))]
    if results := report.get("held_out"):
        rows.append(("held out", _HELD_OUT.format_map(results)))
    return "\n".join([f"{name:<11} {value}" for name, value in rows] + report.get("advice", []))
