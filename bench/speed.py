"""hogscan against its peers, from array in to boxes out: python bench/speed.py"""

import cv2

import hogscan
from common import SIZES, machine, photos, print_header, print_row, race

if __name__ == "__main__":
    cv2.setNumThreads(1)
    coefficients = cv2.HOGDescriptor_getDefaultPeopleDetector()
    opencv = cv2.HOGDescriptor()
    opencv.setSVMDetector(coefficients)
    same = hogscan.Detector.from_opencv(coefficients)
    print(machine())
    print_header("Target", "Size", "OpenCV", "hogscan", "Ratio")
    for target in hogscan.available_targets():
        hogscan.set_target(target)
        for size in SIZES:
            theirs, ours = race(
                [
                    lambda image: opencv.detectMultiScale(image, winStride=(8, 8), scale=1.05),
                    lambda image: same.detect(image, threads=1),
                ],
                photos(size),
                3,
            )
            print_row(target, size, f"{theirs:.4f} s", f"{ours:.4f} s", f"{theirs / ours:.1f}")
