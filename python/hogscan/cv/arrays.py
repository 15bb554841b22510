"""Arguments and lists of points and rectangles, as OpenCV's bindings take and return them."""

import inspect
from collections.abc import Callable, Iterator
from functools import wraps
from typing import Any, ParamSpec, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from hogscan._core import Error

Integers = NDArray[np.int64]
Doubles = NDArray[np.float64]
Found = tuple[NDArray[np.int32], NDArray[Any]] | tuple[tuple[()], tuple[()]]

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")

_BATCH = 128


def none_is_default(function: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    """Lets None stand for the default of any argument that has one."""
    parameters = inspect.signature(function).parameters
    defaults = {name: p.default for name, p in parameters.items() if p.default is not p.empty}
    names = dict(enumerate(parameters))

    def filled(name: str, value: Any) -> Any:
        return defaults.get(name) if value is None else value

    @wraps(function)
    def call(*args: Arguments.args, **keywords: Arguments.kwargs) -> Result:
        values: Any = [filled(names.get(place, ""), value) for place, value in enumerate(args)]
        named: Any = {name: filled(name, value) for name, value in keywords.items()}
        return function(*values, **named)

    return call


def rows_of(name: str, values: ArrayLike | None, columns: int) -> Integers:
    problem = Error(f"{name} must be rows of {columns} whole numbers below 2**31")
    try:
        array = np.asarray(() if values is None else values, np.float64)
    except (TypeError, ValueError):
        raise problem from None
    is_whole = ((abs(array) < 2**31) & (array == array.round())).all()
    if array.size and not (is_whole and array.shape[-1:] == (columns,)):
        raise problem
    return array.astype(np.int64).reshape(-1, columns)


def as_found(places: Integers, weights: NDArray[Any]) -> Found:
    return (places.astype(np.int32), weights) if len(places) else ((), ())


def batches(count: int) -> Iterator[slice]:
    """Few enough rows to compare with all the others at once, in linear memory."""
    return (slice(start, start + _BATCH) for start in range(0, count, _BATCH))
