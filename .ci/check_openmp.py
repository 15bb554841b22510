"""A repaired wheel uses its own OpenMP runtime: check_openmp.py PHOTO MODULE...

The modules, hogscan and perhaps sklearn.cluster, are imported in the order given.
"""

import importlib
import multiprocessing
import sys
from pathlib import Path

import numpy as np

photo, *names = sys.argv[1:]
modules = {name: importlib.import_module(name) for name in names}


def find_faces(threads: int) -> list[list[float]]:
    return modules["hogscan"].load("face").detect(photo, threads=threads).boxes.tolist()


expected = find_faces(1)
assert expected and find_faces(2) == expected
owners = {"hogscan.libs"}
if "sklearn.cluster" in modules:
    owners.add("scikit_learn.libs")
    modules["sklearn.cluster"].KMeans(2).fit(np.random.default_rng(0).random((2000, 2)))
    assert find_faces(2) == expected
with multiprocessing.get_context("fork").Pool(1) as pool:
    assert pool.apply_async(find_faces, [2]).get(60) == expected

runtimes = {Path(word) for word in Path("/proc/self/maps").read_text().split() if "libgomp" in word}
assert {runtime.parent.name for runtime in runtimes} == owners, runtimes
print(f"{' then '.join(names)}: libgomp comes only from {' and '.join(sorted(owners))}")
