import gzip
import io
import re
from types import SimpleNamespace
from urllib.error import URLError

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from ratecheck.studies.multipass import tabular

# Invented rows in the layout of each data set.
HEADER = "age,work,weight,school,years,status,job,role,race,sex,gain,loss,hours,country,target\n"
TRAIN = (
    "20, Private, 1000, 11th, 7, Single, Sales, Child, A, Male, 0, 0, 40, Peru, <=50K\n"
    "40, ?, 2000, Masters, 14, Single, ?, Child, A, Female, 50, 0, 20, Peru, >50K\n"
)
TEST = "60, Private, 1500, 11th, 7, Single, Sales, Child, A, Male, 0, 0, 30, ?, >50K.\n"
CPU = pd.DataFrame([[1, 2, 3, 4, 5, 0.5, 7, 8, 9, 10, 11, 1200, 90]] * 2)
CPU.iloc[1, [0, 5, 12]] = 3, 1.5, 70
LABEL_FIRST = [12, *range(12)]


@pytest.fixture(autouse=True)
def offline(monkeypatch):
    def refuse(*args, **kwargs):
        raise URLError("no network")

    monkeypatch.setattr("sklearn.datasets.fetch_openml", refuse)


def adult(folder, train=HEADER + TRAIN, test=HEADER + TEST):
    (folder / "adult_train.csv.gz").write_bytes(gzip.compress(train.encode()))
    (folder / "adult_test.csv").write_bytes(test.encode())
    return tabular.load("Adult", folder)


def test_numbers_are_standardised_and_a_missing_category_is_one_more(tmp_path):
    X, y = adult(tmp_path)
    assert_array_equal(y, [-1, 1, 1])
    assert_allclose(X[:, 0], np.array([-1, 0, 1]) * 1.5**0.5)
    assert X.shape == (3, 6 + 13)
    assert_array_equal(X[:, 6:8], [[0, 1], [1, 0], [0, 1]])


@pytest.mark.parametrize(
    "save",
    [
        lambda text: text.removeprefix(HEADER),
        lambda text: "|1x3 Cross validator\n" + text.removeprefix(HEADER) + "\n",
        lambda text: "\ufeff" + text.replace("\n", "\r\n"),
        lambda text: text.replace(", ", ",").replace(",", ";"),
        lambda text: text.replace("?", "").replace("\n", ",\n"),
        lambda text: text.replace("Private", '"Private"'),
        lambda text: text.replace(HEADER, ",".join(map(str, range(15))) + "\n"),
        lambda text: re.sub(r"(.*),(.*)", r"\2,\1", text),
    ],
)
def test_other_ways_to_save_a_file_give_the_same_data(tmp_path, save):
    X, y = adult(tmp_path)
    other = adult(tmp_path, save(HEADER + TRAIN), save(HEADER + TEST))
    assert_array_equal(other[0], X)
    assert_array_equal(other[1], y)


@pytest.mark.parametrize(
    ("test", "message"),
    [
        (HEADER + TEST.replace("60", "?"), r"line 2, column 1: '\?' is not a number"),
        (TEST.replace(">50K.", "rich"), "line 1, column 15: 'rich' is not <=50K"),
        (TEST + "33, Private\n", "line 2"),
        (TEST.replace("1500", "1,500"), "16 columns"),
        (HEADER, "0 rows"),
        ("", "adult_test.csv"),
    ],
)
def test_a_faulty_file_is_named_with_its_fault(tmp_path, test, message):
    with pytest.raises(tabular.DataError, match=message):
        adult(tmp_path, test=test)


def cpu(folder, table, header):
    table.to_csv(folder / "cpu_small.csv", index=False, header=header)
    return tabular.load("cpuSmall", folder)


@pytest.mark.parametrize(
    ("order", "header"),
    [
        (range(13), False),
        (range(13), True),
        (range(13), list(range(1, 14))),
        (range(13), [*"abcdefghijkl", "usr"]),
        (range(13), [*"abcdefghijkl", "anything"]),
        (LABEL_FIRST, ["usr", *"abcdefghijkl"]),
        (LABEL_FIRST, ["Target", *"abcdefghijkl"]),
    ],
)
def test_cpu_small_is_read_right_under_any_usual_header(tmp_path, order, header):
    X, y = cpu(tmp_path, CPU[list(order)], header)
    assert_array_equal(y, [90, 70])
    assert_array_equal(X[1], [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 0, 0])


@pytest.mark.parametrize("header", [False, True, ["anything", *"abcdefghijkl"]])
def test_an_input_in_the_place_of_the_cpu_label_is_refused(tmp_path, header):
    with pytest.raises(tabular.DataError, match="column 13: '1200' is not usr"):
        cpu(tmp_path, CPU[LABEL_FIRST].set_axis(range(13), axis=1), header)


def test_openml_gives_the_same_data_as_the_files(tmp_path, monkeypatch):
    text = io.StringIO(HEADER + TRAIN + TEST.replace("K.", "K"))
    frame = pd.read_csv(text, skipinitialspace=True, na_values="?")
    frame = frame.astype(dict.fromkeys(frame.select_dtypes(exclude="number"), "category"))

    def fetch(title, version, **options):
        assert (title, version) == ("adult", 2)
        return SimpleNamespace(data=frame.iloc[:, :-1], target=frame["target"])

    monkeypatch.setattr("sklearn.datasets.fetch_openml", fetch)
    for fetched, read in zip(tabular.load("Adult", None), adult(tmp_path), strict=True):
        assert_array_equal(fetched, read)


def test_without_files_or_network_the_error_says_what_to_download(tmp_path):
    for folder in (None, tmp_path):
        with pytest.raises(tabular.DataError, match=r"Download adult\.data.*table_runs\.folder"):
            tabular.load("cpuSmall", folder)
