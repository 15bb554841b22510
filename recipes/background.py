"""Measures the background for training from one example: python recipes/background.py"""

import numpy as np

import hogscan
from data import empty, without_people
from hogscan.training.whitening import STATISTICS

DESCRIPTOR = hogscan.Felzenszwalb(cell=6, colour=True)
#: In cells. Farther ones hardly vary together.
REACH = 7

scenes = without_people()[::6] + empty("inria/train_negatives")[::16]
grids = [DESCRIPTOR.compute(scene.image)[1:-1, 1:-1] for scene in scenes]
mean = np.mean([grid.mean(axis=(0, 1)) for grid in grids], axis=0)
sums = np.zeros((REACH + 1, 2 * REACH + 1, len(mean), len(mean)))
for grid in grids:
    # Zeros around each grid keep the sums those of a covariance.
    padded = np.pad(grid - mean, [(0, REACH + 1), (0, REACH), (0, 0)])
    cells = np.pad(padded.reshape(-1, len(mean)), [(REACH, 0), (0, 0)])
    count = len(grid) * padded.shape[1]
    for down, across in np.ndindex(sums.shape[:2]):
        first = down * padded.shape[1] + across
        sums[down, across] += cells[REACH : REACH + count].T @ cells[first : first + count]
covariances = sums / sum(grid[..., 0].size for grid in grids)
np.savez_compressed(STATISTICS, mean=mean, covariances=covariances.astype(np.float16))
