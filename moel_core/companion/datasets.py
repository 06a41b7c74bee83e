"""The papers' data sets, downloaded once and checked against their hashes."""

import os
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import yaml
from scipy import sparse
from scipy.io import arff, loadmat
from sklearn import datasets as bundled

from ..pareto.jit import Floats

# In a notebook, importing pooch warns that widgets are missing, for a progress bar not used here.
with warnings.catch_warnings(action="ignore"):
    import pooch

Table = tuple[Any, Floats]


class DataError(RuntimeError):
    """A data file cannot be had."""


@dataclass(frozen=True)
class File:
    name: str
    url: str
    sha256: str | None = None


@dataclass(frozen=True)
class Source:
    format: str
    shape: list[int]
    credit: str
    files: list[File]
    note: str = ""
    optimum: float | None = None


@cache
def registry() -> dict[str, Source]:
    entries = yaml.safe_load(Path(__file__).with_suffix(".yml").read_text("utf-8"))
    return {
        name: Source(**entry | {"files": [File(**file) for file in entry["files"]]})
        for name, entry in entries.items()
    }


def data_folder() -> Path:
    return Path(os.environ.get("MOEL_DATA") or pooch.os_cache("moel")).expanduser().resolve()


def load(name: str) -> Table:
    """(X, y) of a set in the registry, or of one that scikit-learn ships. Classes are numbers.

    For a set-cover instance, they are the incidence matrix and the costs.
    """
    if name in _BUNDLED:
        X, y = _BUNDLED[name](return_X_y=True)
    elif name in registry():
        source = registry()[name]
        X, y = _READERS[source.format]([fetch(file) for file in source.files])
    else:
        known = ", ".join([*registry(), *_BUNDLED])
        raise ValueError(f"there is no data set {name!r}; choose from {known}")
    return X, np.asarray(y, np.float64)


def fetch(file: File) -> Path:
    """The file's path in the data folder, after a download if it is not there."""
    folder = data_folder()
    path = folder / file.name
    # Left to itself, pooch would overwrite a file that does not match, which may be the user's.
    if path.exists() and file.sha256 and pooch.file_hash(str(path)) != file.sha256:
        raise DataError(
            f"{path} does not have the SHA-256 hash {file.sha256}. "
            f"Move it away, and it will be downloaded again from {file.url}"
        )
    if not path.exists():
        pooch.get_logger().setLevel("WARNING")  # a notebook's output must not show the download
        try:
            pooch.retrieve(file.url, file.sha256, fname=file.name, path=folder)
        except (OSError, ValueError) as error:
            raise DataError(
                f"Could not get {file.name}. Download it from {file.url} and put it in {folder} "
                f"under that name, or set MOEL_DATA to a folder that has it. The cause: {error}"
            ) from None
    return path


def _target_last(frame: pd.DataFrame) -> Table:
    target = frame.iloc[:, -1]
    if not pd.api.types.is_numeric_dtype(target):
        target = pd.factorize(target, sort=True)[0]
    return frame.iloc[:, :-1].to_numpy().astype(np.float64), target


def _read_arff(paths: list[Path]) -> Table:
    return _target_last(pd.DataFrame(arff.loadarff(paths[0])[0]))


def _read_csv(paths: list[Path]) -> Table:
    return _target_last(pd.read_csv(paths[0], header=None))


def _read_csv_with_named_rows(paths: list[Path]) -> Table:
    return _target_last(pd.read_csv(paths[0], header=None, index_col=[0, 1]))


def _read_csv_with_target_first(paths: list[Path]) -> Table:
    table = pd.concat(map(pd.read_csv, paths)).to_numpy(np.float64)
    return table[:, 1:], table[:, 0]


def _read_libsvm(paths: list[Path]) -> Table:
    parts = bundled.load_svmlight_files(paths, zero_based=False)
    # These sets are largely filled, so dense products are the faster ones.
    return sparse.vstack(parts[::2]).toarray(), np.concatenate(parts[1::2])


def _read_matlab(paths: list[Path]) -> Table:
    table = loadmat(paths[0], variable_names=["data"])["data"]
    return sparse.csr_array(table[:, 1:].astype(np.float64)), table[:, 0]


def _read_numpy(paths: list[Path]) -> Table:
    return sparse.csr_array(sparse.load_npz(paths[0])), np.load(paths[1])


def _read_set_cover(paths: list[Path]) -> Table:
    """OR-Library's format: two sizes, the costs, then for each element the sets that cover it."""
    numbers = map(int, paths[0].read_bytes().split())
    n_elements, n_sets = islice(numbers, 2)
    costs, incidence = (
        np.fromiter(numbers, np.float64, n_sets),
        np.zeros((n_sets, n_elements), bool),
    )
    for element in range(n_elements):
        incidence[np.fromiter(numbers, int, next(numbers)) - 1, element] = True
    return incidence, costs


_READERS: dict[str, Callable[[list[Path]], Table]] = {
    "arff": _read_arff,
    "csv": _read_csv,
    "csv-named-rows": _read_csv_with_named_rows,
    "csv-target-first": _read_csv_with_target_first,
    "libsvm": _read_libsvm,
    "matlab": _read_matlab,
    "numpy": _read_numpy,
    "set-cover": _read_set_cover,
}

_BUNDLED = {
    "diabetes": bundled.load_diabetes,
    "wine": bundled.load_wine,
    "wdbc": bundled.load_breast_cancer,
    "digits": bundled.load_digits,
}
