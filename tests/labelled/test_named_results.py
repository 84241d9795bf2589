import copy
import os
import pickle
import subprocess
import sys

import numpy as np
import pandas as pd
import polars as pl
import pytest
from pytest import approx

from lib.results import named_array, named_mapping

SHARES = {"b": 0.25, "a": 0.75}


@pytest.mark.parametrize("make", [named_array, named_mapping])
def test_names_and_numbers_reach_pandas_and_survive_copying(make):
    first = make(SHARES, list(SHARES.values()), "p")
    for own in first, copy.copy(first), copy.deepcopy(first), pickle.loads(pickle.dumps(first)):
        assert type(own) is type(first)
        assert pd.Series(own).to_dict() == own.to_dict() == dict(own) == SHARES
        assert pd.DataFrame(own).to_dict() == pd.DataFrame({"p": own}).to_dict() == {"p": SHARES}
        assert pd.DataFrame({"q": [1, 2]}, index=["a", "b"]).assign(p=own)["p"]["a"] == 0.75
        assert pd.DataFrame([own, own])["a"].tolist() == [0.75, 0.75]
        assert pd.concat([own, 1 - own], axis=1).loc["a"].tolist() == [0.75, 0.25]
        assert pl.Series(own.to_numpy()).to_list() == np.asarray(own).tolist() == [0.25, 0.75]
        assert own.sort_values(ascending=False).index[0] == own.idxmax() == "a"
        assert own[own > 0.5].to_dict() == {"a": 0.75}
        assert own.round(1).to_dict() == {"b": 0.2, "a": 0.8}
        assert str(own) == "b  0.25\na  0.75"
        with pytest.raises(KeyError, match="'b', 'a'"):
            own["c"]


def test_a_named_array_is_used_as_an_array():
    shares = named_array(SHARES, [0.25, 0.75], "p")
    assert shares == approx([0.25, 0.75])
    assert list(shares) == shares[["b", "a"]].tolist() == shares[[1, 0]][::-1].tolist()
    assert (1 - shares)[-1] == 0.25
    assert shares.names[np.argsort(-shares)[0]] == "a"
    assert shares[np.argsort(-shares)].tolist() == [0.75, 0.25]
    assert shares[:, None].shape == (2, 1)
    assert list(np.eye(2) @ shares) == [0.25, 0.75]


@pytest.mark.parametrize("names", [[1, 0], [("x1", "x2"), ()], ["a", 2], [True, False]])
def test_a_named_mapping_is_used_as_a_dict(names):
    probs, plain = (
        named_mapping(names, [0.25, 0.75], "p"),
        dict(zip(names, [0.25, 0.75], strict=True)),
    )
    assert probs == plain == {**probs} == dict(probs.items())
    assert probs == approx(plain)
    assert plain == approx(probs)
    assert (list(probs), probs.values(), probs.get("none")) == (names, [0.25, 0.75], None)
    assert max(probs, key=probs.get) == names[1]


@pytest.mark.parametrize(
    ("encoding", "line"),
    [
        ("cp1252", "theta <= 0, R² delta"),
        pytest.param("ascii", "theta <= 0, R^2 delta", marks=pytest.mark.slow),
        pytest.param("utf-8", "θ ≤ 0, R² δ", marks=pytest.mark.slow),
    ],
)
def test_printing_into_any_pipe(encoding, line):
    script = (
        r"from lib import *; print(bf.ttest([1, 2, 4])); print('\u03b8 \u2264 0, R\xb2 \u03b4')"
    )
    environment = os.environ | {"PYTHONIOENCODING": encoding}
    printed = subprocess.check_output([sys.executable, "-c", script], env=environment)
    assert printed.decode(encoding).splitlines()[-1] == line
    assert printed.startswith(b"B01 = ")
