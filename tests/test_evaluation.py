"""Matching, the figures, the per-window curve and `hogscan evaluate`."""

import json
import sys

import numpy as np
import pytest
from click.testing import CliRunner
from PIL import Image

import hogscan
from hogscan.cli import main
from hogscan.evaluation import per_window
from hogscan.evaluation.matching import match
from hogscan.labels import Scene
from support import (
    EVERY_WINDOW,
    RING_IN_CROP,
    RINGS_IN_SCENE,
    random_detector,
    ring_examples,
    ring_scene,
    run_python,
)

BLANK = np.zeros((200, 200), np.uint8)
A, B, C = [0, 0, 10, 10], [20, 0, 30, 10], [40, 0, 50, 10]
ELSEWHERE = [100, 100, 110, 110]


def found(*pairs):
    boxes = np.array([box for box, _ in pairs], np.float32).reshape(-1, 4)
    return hogscan.Detections(boxes, np.array([score for _, score in pairs], np.float32))


def scene(boxes=(), ignored=()):
    return Scene(BLANK, np.reshape(boxes, (-1, 4)), np.reshape(ignored, (-1, 4)))


@pytest.fixture(scope="module")
def rings():
    crops, negatives = ring_examples()
    return hogscan.train(crops=crops, negatives=negatives, object_box=RING_IN_CROP, threads=1)


def test_the_strongest_claims_an_object_and_duplicates_are_false():
    detections = found((A, 1), ([1, 0, 11, 10], 2), (ELSEWHERE, 3), (B, 0))
    assert match(detections, scene([A], ignored=[[90, 90, 200, 200]])).tolist() == [0, 1, -1, 0]


def test_an_object_comes_before_an_ignore_region_and_a_free_one_before_a_taken_one():
    objects = scene([A, [2, 0, 12, 10]], ignored=[[0, 0, 50, 50]])
    assert match(found((A, 3), (A, 2), (A, 1)), objects).tolist() == [1, 1, -1]


def test_iou_is_inclusive_and_aspect_evens_out_widths():
    wide = found(([-5, 0, 15, 10], 1))
    assert match(wide, scene([A]), iou=0.5).tolist() == [1]
    assert match(wide, scene([A]), iou=0.51).tolist() == [0]
    assert match(wide, scene([A]), iou=0.99, aspect=0.41).tolist() == [1]


def test_figures_worked_out_on_paper():
    # By score: true, false, true, true, false; one of four objects is never found.
    detections = [found((A, 0.9), (ELSEWHERE, 0.8), (B, 0.7)), found((A, 0.6), (A, 0.5))]
    result = hogscan.evaluate(detections, [scene([A, B]), scene([A, C])], threshold=0.7)
    assert result.average_precision == pytest.approx((1 + 0.75 + 0.75) / 4)
    # Seven of the nine points lie below one false positive in two pictures.
    assert result.log_average_miss_rate == pytest.approx((0.75**7 * 0.25**2) ** (1 / 9))
    assert (result.precision, result.recall) == pytest.approx((2 / 3, 2 / 4))
    assert result.curves.false_positives_per_image.tolist() == [0, 0.5, 0.5, 0.5, 1]
    assert [(miss.box.tolist(), miss.score) for miss in result.misses()] == [
        (C, None),
        (A, pytest.approx(0.6)),
    ]
    assert [false.scene_index for false in result.strongest_false_positives(5)] == [0, 1]


def test_finding_nothing():
    result = hogscan.evaluate([found()], ([BLANK], [[A]]))
    assert (result.average_precision, result.log_average_miss_rate) == (0, 1)
    assert (result.precision, result.recall, len(result.misses())) == (0, 0, 1)


@pytest.mark.parametrize(
    ("detections", "labels", "options", "message"),
    [
        ([found()], [scene()], {}, "no usable object"),
        ([], [scene([A])], {}, "for 0 pictures, but labels for 1"),
        (found(), [scene([A])], {}, "a list with one Detections"),
        ([found((A, np.nan))], [scene([A])], {}, "finite"),
        ([found()], [scene([A])], {"iou": 50}, "iou must be"),
        ([found()], [scene([A])], {"aspect": 0}, "aspect must be"),
        ([found()], [scene([A])], {"min_size": 9}, "min_size cannot apply"),
        ([found()], 7, {}, "labels must be"),
    ],
)
def test_bad_input(detections, labels, options, message):
    with pytest.raises(hogscan.Error, match=message):
        hogscan.evaluate(detections, labels, **options)


def test_the_scan_goes_below_the_models_threshold(rings):
    labels = ([ring_scene()], [RINGS_IN_SCENE])
    result = hogscan.evaluate(rings.replace(threshold=100), labels)
    assert (result.average_precision, result.recall, result.threshold) == (1, 0, 100)
    assert hogscan.evaluate(rings.replace(threshold=-9), labels).curves.scores.min() < -1
    assert hogscan.evaluate(rings, labels, max_size=40, iou=0.6).average_precision == 0.5


@pytest.mark.parametrize("stride", [8, 3])
@pytest.mark.parametrize("descriptor", [hogscan.DalalTriggs(), hogscan.Felzenszwalb()])
def test_the_window_curve_counts_every_window(descriptor, stride, colour):
    detector = random_detector(descriptor, padding=8, min_size=100, max_size=120)
    crops = [colour[y : y + 64, 200:248] for y in range(0, 400, 40)]
    negatives = [colour[:131, :157], colour[300:, 400:], colour[:20, :20]]
    curve = hogscan.evaluate_windows(detector, crops, negatives, stride=stride)

    scan = {"min_size": 48, "max_size": 1e6, "scale_step": 1.2, "padding": 0, "stride": stride}
    false = np.concatenate([detector.detect(x, **scan, **EVERY_WINDOW).scores for x in negatives])
    [template] = detector.templates
    rows, columns, _ = template.weights.shape
    grids = [descriptor.compute(view) for crop in crops for view in (crop, crop[:, ::-1])]
    true = [(grid[1 : 1 + rows, 1 : 1 + columns] * template.weights).sum() for grid in grids]
    true = np.array(true) + template.bias
    assert (curve.windows, curve.positives) == (len(false), 20)
    np.testing.assert_allclose(curve.thresholds, np.sort(true)[::-1], atol=2e-3)
    for rate in (0, 0.1, 0.5):
        bar = np.sort(false)[::-1][int(rate * len(false))]
        assert curve.miss_rate_at(rate) == np.mean(curve.thresholds <= bar)


def test_a_cut_window_curve_says_where_it_ends(colour, monkeypatch):
    arguments = (
        random_detector(hogscan.Felzenszwalb()),
        [colour[y : y + 48, 200:232] for y in range(0, 400, 20)],
        [colour[:200, :200]],
    )
    whole = hogscan.evaluate_windows(*arguments)
    monkeypatch.setattr(per_window, "_STRONGEST", whole.windows // 2)
    cut = hogscan.evaluate_windows(*arguments)
    assert cut.miss_rate_at(0.49) == whole.miss_rate_at(0.49) < 1
    with pytest.raises(hogscan.Error, match="the curve runs from 0 to"):
        cut.miss_rate_at(0.6)


def test_a_crop_must_hold_the_window(rings):
    with pytest.raises(hogscan.Error, match=r"positives\[0\]: 9x9 is smaller"):
        hogscan.evaluate_windows(rings, [BLANK[:9, :9]], [BLANK])


@pytest.fixture
def command(rings, tmp_path):
    """One ring is labelled, one is not, and one label is on nothing."""
    name = "$_^$ 停止 {0}.png"
    Image.fromarray(ring_scene()).save(tmp_path / name)
    boxes = [RINGS_IN_SCENE[0], (70, 110, 110, 150), (5, 5, 6, 6)]
    rows = [",".join([name, *map(str, box), r"$\oops$"]) for box in boxes]
    (tmp_path / "labels.csv").write_text("\n".join(rows), "utf-8")
    rings.replace(label=r"$\oops$").save(tmp_path / "rings.hogscan")
    return ["evaluate", str(tmp_path / "rings.hogscan"), str(tmp_path / "labels.csv")]


def test_the_command_and_its_report(command, tmp_path):
    report = tmp_path / "new/report"
    result = run_python("-m", "hogscan", *command, "--json", "--report", report)
    assert result.returncode == 0, result.stderr
    assert "labels.csv:3: the box 5,5,6,6" in result.stderr
    figures = json.loads(result.stdout)
    assert (figures["precision"], figures["recall"], figures["objects"]) == (0.5, 0.5, 2)
    [miss] = json.loads((report / "report.json").read_bytes())["misses"]
    assert miss["box"] == [70, 110, 110, 150] and miss["file"].endswith("$_^$ 停止 {0}.png")
    for name, colour in [
        ("curves", (31, 119, 180)),
        ("false_positives", (255, 59, 48)),
        ("misses", (255, 214, 10)),
    ]:
        assert (hogscan.read_image(report / f"{name}.png")[:, :, :3] == colour).all(axis=2).any()


def test_a_report_without_matplotlib_is_refused_before_any_work(command, tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "matplotlib", None)
    assert "recall               0.500" in CliRunner().invoke(main, command).output
    result = CliRunner().invoke(main, [*command, "--report", str(tmp_path / "report")])
    assert result.exit_code == 1
    assert "needs Matplotlib" in result.output and "recall" not in result.output
