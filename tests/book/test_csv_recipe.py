"""Chapter 7's way to read a file works, as printed, on the files that people have."""

import re

import matplotlib.pyplot as plt
import pandas as pd
import pytest
from sample_course import ROOT

from lib import bf, datasets
from lib.publish.read.course import read_notebook

CELLS = {
    c.id: c.source for c in read_notebook(ROOT / "chapters/07-analysing-your-data.ipynb").cells
}
CALLS = dict(re.findall(r"^\| (.+) \| `(pd\.read.+)` \|$", "\n".join(CELLS.values()), re.M))
OPTIONS = dict(re.findall(r"^- \*(.+)\* .*\n.* add `(.+)`", "\n".join(CELLS.values()), re.M))
PLAIN = "pd.read_csv(file, index_col=0)"
SLEEP = datasets.sleep().rename(columns={"patient": "NUMÉRO"})
SAVED = {
    "Tabs between the columns": {"sep": "\t"},
    "Semicolons, and decimal commas": {"sep": ";", "decimal": ",", "encoding": "utf-8-sig"},
    "An Excel workbook (`.xlsx`)": None,
    'Plain "CSV" from Excel on Windows, with accents': {"encoding": "cp1252"},
    '"Unicode Text" from Excel': {"sep": "\t", "encoding": "utf-16"},
}
ROWS = [[*SLEEP.columns], *SLEEP.to_numpy().tolist()]
CLUTTERED = {
    "A title above the names": [["Sleep trial", None, None], [None] * 3, *ROWS],
    "Means or notes below the data": [*ROWS, [None] * 3, [None, 0.75, 2.33]],
    "A word among the numbers": [*ROWS, [11, 0.3, "absent"]],
}


def follow_the_chapter(file, call=PLAIN):
    """Run the chapter's cells on this file, with this call in place of the plain one."""
    reading = CELLS["read-table"].partition("\n")[2]
    assert PLAIN in reading
    names = {"pd": pd, "plt": plt, "bf": bf, "file": file}
    for source in (reading.replace(PLAIN, call), CELLS["fig-own-data"], CELLS["own-analysis"]):
        exec(source.replace("plt.show()", "plt.close()"), names)


@pytest.mark.parametrize("kind", ["plain", *CALLS])
def test_each_kind_of_file_gives_the_same_analysis(kind, tmp_path, capsys):
    file = tmp_path / "my trial.xlsx"
    if (options := SAVED[kind] if kind in CALLS else {}) is None:
        SLEEP.to_excel(file, index=False)
    else:
        SLEEP.to_csv(
            file := file.with_suffix(".csv"), index=False, lineterminator="\r\n", **options
        )
    follow_the_chapter(file, CALLS.get(kind, PLAIN))
    said = capsys.readouterr().out
    assert re.search(r"count +10\.0 +10\.0", said) and "B10 = 17.26" in said


@pytest.mark.parametrize("reader", ["csv", "excel"])
@pytest.mark.parametrize("clutter", OPTIONS)
def test_each_option_clears_its_clutter(clutter, reader, tmp_path):
    sheet, file = pd.DataFrame(CLUTTERED[clutter]), tmp_path / "trial.xlsx"
    getattr(sheet, f"to_{reader}")(file, index=False, header=False)
    with pytest.raises((TypeError, ValueError)):
        follow_the_chapter(file, f"pd.read_{reader}(file, index_col=0)")
    table = eval(f"pd.read_{reader}(file, index_col=0, {OPTIONS[clutter]})")
    assert table.dropna().to_numpy().tolist() == SLEEP[["drug1", "drug2"]].to_numpy().tolist()


def test_the_chapter_shows_every_kind():
    assert (CALLS.keys(), OPTIONS.keys()) == (SAVED.keys(), CLUTTERED.keys())


def test_a_patient_entered_twice_is_named(tmp_path):
    SLEEP.iloc[[*range(9), 3]].to_csv(tmp_path / "trial.csv", index=False)
    with pytest.raises(ValueError, match="label 4 .*repeated subject"):
        follow_the_chapter(tmp_path / "trial.csv")
