"""The three data sets of Rosasco and Villa's Table 1, as features and labels."""

import csv
from pathlib import Path

import numpy as np
import pandas as pd
lazy from sklearn import datasets

_OPENML = {"Adult": ("adult", 2), "cpuSmall": ("cpu_small", 1)}
# For each part of a data set, the names under which it may lie.
_FILES = {
    "Adult": [
        ["adult_train.csv", "adult_train.csv.gz", "adult.data"],
        ["adult_test.csv", "adult_test.csv.gz", "adult.test"],
    ],
    "cpuSmall": [["cpu_small.csv", "cpu_small.csv.gz"]],
}
# Each column is a number, a category, Adult's label or cpuSmall's percentage.
_COLUMNS = {"Adult": "ncncncccccnnncl", "cpuSmall": "n" * 12 + "p"}
# A column under one of these headings is the label, wherever it stands.
_LABEL_HEADINGS = ["usr", "target", "label", "class", "income", "y"]
_LAYOUT = {
    "Adult": "the 14 inputs in UCI's order, from age to country, and then the label",
    "cpuSmall": "the 12 inputs and then usr",
}
_WIDEST = 64
_DOWNLOAD = (
    "Download adult.data and adult.test from https://doi.org/10.24432/C5XW20, and OpenML's "
    "cpu_small (version 1) as cpu_small.csv, with its 12 inputs and then usr. Put the three in one "
    "folder, and add --set multipass.table_runs.folder=FOLDER."
)


class DataError(SystemExit):
    """A fault that the user can mend, shown without a traceback."""


def load(name: str, folder: Path | None) -> tuple[np.ndarray, np.ndarray]:
    """Standardised numbers with one-hot categories, and labels that are ±1 if they are classes."""
    if name == "Breast Cancer":
        X, y = datasets.load_breast_cancer(return_X_y=True)
        return _standardised(X), 2.0 * y - 1
    if folder:
        table = pd.concat(_read(name, _find(folder, names)) for names in _FILES[name])
    else:
        table = _typed(name, _fetch(name), f"OpenML's {_OPENML[name][0]}")
    y, kinds = table.iloc[:, -1].to_numpy(float), np.array(list(_COLUMNS[name][:-1]))
    parts = [_standardised(table[np.flatnonzero(kinds == "n")].to_numpy(float))]
    parts += [pd.get_dummies(table[j]).to_numpy(float) for j in np.flatnonzero(kinds == "c")]
    return np.hstack(parts), y


def _standardised(X: np.ndarray) -> np.ndarray:
    spread = X.std(axis=0)
    return (X - X.mean(axis=0)) / np.where(spread > 0, spread, 1)


def _fetch(name: str) -> pd.DataFrame:
    title, version = _OPENML[name]
    try:
        fetched = datasets.fetch_openml(title, version=version, as_frame=True, n_retries=1)
    except (OSError, ValueError) as error:
        raise DataError(f"Cannot fetch {name} from OpenML ({error}). {_DOWNLOAD}") from None
    cells = pd.concat([fetched.data, fetched.target], axis=1).astype("string").fillna("")
    return cells.set_axis(range(cells.shape[1]), axis=1).set_axis(range(1, len(cells) + 1))


def _find(folder: Path, names: list[str]) -> Path:
    for name in names:
        if (folder / name).is_file():
            return folder / name
    raise DataError(f"{folder} holds none of {', '.join(names)}. {_DOWNLOAD}")


def _read(name: str, path: Path) -> pd.DataFrame:
    try:
        lines = pd.read_csv(
            path,
            sep="[,;\t]",
            engine="python",
            names=range(_WIDEST),
            dtype=str,
            keep_default_na=False,
            skip_blank_lines=False,
            quoting=csv.QUOTE_NONE,
            encoding="utf-8-sig",
        )
    except (OSError, EOFError, ValueError) as error:
        raise DataError(f"Cannot read {path} as UTF-8 CSV: {error}") from None
    cells = lines.dropna(axis=1, how="all").fillna("").set_axis(range(1, len(lines) + 1))
    cells = cells.apply(lambda column: column.str.strip(" \xa0\"'"))
    # A title, like the first line of adult.test, fills a cell or two. Later, that is a broken row.
    filled = (cells != "").sum(axis=1)
    cells = cells[(filled > 2).cummax() & (filled > 0)]
    cells = cells.loc[:, (cells != "").any()]
    return _typed(name, _without_header(cells) if len(cells) else cells, str(path))


def _without_header(cells: pd.DataFrame) -> pd.DataFrame:
    """Drop a first row of names, or of column numbers as pandas writes, and put the label last."""
    first = cells.iloc[0].str.lower()
    numbered = any(list(first) == [str(start + j) for j in range(len(first))] for start in (0, 1))
    if not numbered and pd.to_numeric(first, errors="coerce").notna().any():
        return cells
    return cells.iloc[1:, np.argsort(first.isin(_LABEL_HEADINGS).to_numpy(), kind="stable")]


def _typed(name: str, cells: pd.DataFrame, where: str) -> pd.DataFrame:
    """Turn text, indexed by line, into numbers and categories. A missing category is one more."""
    kinds = _COLUMNS[name]
    if cells.empty or cells.shape[1] != len(kinds):
        raise DataError(
            f"{where} has {len(cells)} rows of up to {cells.shape[1]} columns, and {name} has "
            f"{len(kinds)}: {_LAYOUT[name]}. A comma in a number also ends a column."
        )
    typed = {}
    for j, (column, kind) in enumerate(zip(cells.columns, kinds, strict=True)):
        text = cells[column].str.lower()
        if kind == "c":
            typed[j] = text.replace(["", "na", "n/a", "nan"], "?")
            continue
        if kind == "n":
            values, wanted = pd.to_numeric(text, errors="coerce").astype(float), "a number"
        elif kind == "p":
            # No input of cpuSmall is always a whole percentage, so none can pass for the label.
            values, wanted = pd.to_numeric(text, errors="coerce"), "usr, a whole number to 100"
            values = values.astype(float).where(values.isin(range(101)))
        else:
            values, wanted = text.str.rstrip(".").map({"<=50k": -1, ">50k": 1}), "<=50K or >50K"
        if (bad := ~np.isfinite(values.astype(float))).any():
            line = bad.idxmax()
            raise DataError(
                f"{where}, line {line}, column {column + 1}: {cells[column][line]!r} is not "
                f"{wanted}. The columns must be {_LAYOUT[name]}, unless a header calls the label "
                "'target'."
            )
        typed[j] = values
    return pd.DataFrame(typed)
