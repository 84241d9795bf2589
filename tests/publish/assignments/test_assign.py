"""Follow an assignment to its papers and exports, and mark them as a student would be marked."""

import base64
import csv
import html
import io
import re
import shutil
import subprocess
import zipfile
from urllib.parse import unquote
from xml.etree import ElementTree

import pytest
import sample_exercises
from programs import require
from sample_course import all_text
from sample_exercises import SLIP, installed

from lib.display import Answer
from lib.publish.assignments import assigning, marking
from lib.publish.printing import tex
from lib.publish.read.course import Course, CourseError

TITLE = r"Week 1/2: <b> & \input{x} 100% $_#"
WORK = f"""title: '{TITLE}'
seed: 90817263
roster: class list.csv
exercises:
  - {{label: ex-share, points: 2}}
  - {{label: ex-rare, points: 6, written: 2}}
  - ex-picture
  - {{label: ex-add, points: 3}}
  - quick-odd
"""
ROSTER = "Name,ID\nZoë O'Neil,007\n=1+1 \\bye ../%~^,8\nDmitri Иванов,9\n"


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    require(not tex.what_to_install(), "TeX Live")
    root = sample_exercises.make(tmp_path_factory.mktemp("café course"))
    (root / "hw.yml").write_text(WORK)
    (root / "class list.csv").write_text(ROSTER, encoding="utf-8")
    said = installed(root, "assign", "hw.yml", "--out", "out")
    assert "[3/3] typeset" in said and said.count("releases the book's solution") == 3
    return root


def table(out):
    return [*csv.DictReader(io.StringIO((out / "keys/answers.csv").read_text("utf-8-sig")))]


def share_in(text):
    n, k = map(int, re.search(r"n = (\d+)\D+(\d+) grow", text).groups())
    return k, n


def test_each_key_works_its_own_sheet(root):
    texts = {name: " ".join(text.split()) for name, text in all_text(root / "out").items()}
    rows = table(root / "out")
    assert {row["paper"] for row in rows} == {"Zoë O'Neil", "'=1+1 \\bye ../%~^", "Dmitri Иванов"}
    for file in {row["file"] for row in rows}:
        own = {row["part"]: row for row in rows if row["file"] == file}
        sheet, key = texts[f"sheets/{file}"], texts[f"keys/{file}"]
        k, n = share_in(sheet)
        assert (k, n) == share_in(key) != (37, 150)
        assert float(own["p1"]["answer"]) == pytest.approx(k / n, rel=1e-4)
        assert f"{k}/{n}={k / n:.2}"[:-1] in key.replace(" ", "") and f"sown {n} 0.25" in key
        assert f"({own['choice']['answer']}) 3 " in sheet
        assert TITLE.lower() in sheet
        assert "theorem 1.1" in sheet and "(2.1)" in sheet and "13 points in all" in sheet
        assert not re.search("quokka|aardvark|halve|divide|vary", sheet)
        assert "quokka" in key and "7654321" in key and SLIP.lower() in key
        assert sum(float(row["points"]) for row in rows if row["file"] == file) == 13
    assert r"=1+1 \bye ../%~^ (8)" in texts["sheets/1-1-bye-8.pdf"]
    assert "dmitri иванов" in texts["sheets/dmitri-иванов-9.pdf"]
    images = subprocess.check_output(["pdfimages", "-list", root / "out/sheets/1-1-bye-8.pdf"])
    assert len(re.findall(rb"\d image ", images)) == 2


def test_moodle_marks_each_part(root):
    quiz = ElementTree.parse(root / "out/moodle.xml").getroot()
    assert quiz.findtext("*/category/text").endswith(
        TITLE.replace("/", "//") + "/Question 1 (2 points)"
    )
    *shares, picture = quiz.findall("*[@type='numerical']")
    assert len(shares) == 3
    for question in shares:
        k, n = share_in(question.findtext("questiontext/text"))

        def reply(value, question=question):
            for answer in question.iter("answer"):
                if abs(value - float(answer.findtext("text"))) <= float(
                    answer.findtext("tolerance")
                ):
                    return answer.get("fraction"), html.unescape(answer.findtext("feedback/text"))

        assert reply(float(f"{k / n:.3g}")) == ("100", "Correct.")
        assert reply(1 - k / n) == ("0", SLIP) and reply(0.247) is reply(1.02 * k / n) is None
    for file in picture.findall("questiontext/file"):
        assert f"@@PLUGINFILE@@/{file.get('name')}" in picture.findtext("questiontext/text")
        assert base64.b64decode(file.text).startswith(b"\x89PNG")
    assert len(picture.findall("questiontext/file")) == 2
    text = quiz.findtext("*[@type='cloze']/questiontext/text")
    n = int(re.search(r"(\d+) faces", text)[1])
    chance, following = map(float, re.findall(r"\{2:NUMERICAL:=([\d.]+):", text))
    assert (chance, following) == (pytest.approx(n**-3), n + 1) and "#Three dice" in text
    assert re.search(r"\$\$\s*p = n\^\{-3\} \\tag\{2.1\}\s*\$\$", text)
    essays = {question.findtext("defaultgrade") for question in quiz.findall("*[@type='essay']")}
    assert essays == {"2", "3"}
    assert r"\(3\)" in quiz.findtext("*[@type='multichoice']/answer[@fraction='100']/text")


def test_canvas_draws_one_of_each_group(root):
    with zipfile.ZipFile(root / "out/canvas.zip") as archive:
        files = {name: archive.read(name) for name in archive.namelist()}
    listed = ElementTree.fromstring(files.pop("imsmanifest.xml")).findall(".//{*}file")
    assert {file.get("href") for file in listed} == set(files)
    quiz = ElementTree.fromstring(files[listed[0].get("href")]).find("{*}assessment")
    groups = quiz.findall("{*}section/{*}section")
    assert quiz.get("title") == TITLE
    assert [x.findtext(".//{*}points_per_item") for x in groups] == [*"2222131"]

    def band(item):
        (low,), (high,) = (item.findall(f".//{{*}}{end}") for end in ("vargte", "varlte"))
        return float(low.text), float(high.text)

    for item in groups[0].findall("{*}item"):
        k, n = share_in(item.findtext(".//{*}mattext"))
        assert band(item)[0] < k / n < band(item)[1] < 1.011 * k / n
        reply = html.unescape(item.findtext("{*}itemfeedback//{*}mattext"))
        assert f"{1 - k / n:.3g}: {SLIP}" in reply
    for item in groups[1].findall("{*}item"):  # Canvas keeps four decimals of what is typed
        text = item.findtext(".//{*}mattext")
        n = int(re.search(r"(\d+) faces", text)[1])
        scale = int(re.search(r"by ([\d,]+)", text)[1].replace(",", ""))
        assert band(item)[0] < round(scale * float(f"{n**-3:.3g}"), 4) < band(item)[1]
    shown = re.findall(r'src="(.*?)"', groups[4].findtext(".//{*}mattext"))
    assert [files[unquote(x).removeprefix("$IMS-CC-FILEBASE$/")][1:4] for x in shown] == [
        b"PNG"
    ] * 2
    assert not re.search(b"90817263|Neil|quokka", b"".join(files.values()))


def test_git_sees_neither_seed_roster_nor_key(root):
    subprocess.run(["git", "init", "--quiet"], cwd=root, check=True)
    seen = subprocess.check_output(["git", "status", "--porcelain"], cwd=root, text=True)
    assert "chapters" in seen and not re.search("hw.yml|class|out", seen)


def test_a_new_student_changes_nobody_even_without_tex(root, tmp_path, monkeypatch):
    shutil.copy(root / "hw.yml", tmp_path)
    others = ROSTER.replace("007", "7").splitlines()
    lines = "\r\n".join([others[0], "Ann Other,1", *reversed(others[1:])])
    (tmp_path / "class list.csv").write_text(lines, encoding="utf-8-sig")
    monkeypatch.setenv("PATH", "")
    with pytest.raises(CourseError, match="apt-get install texlive-xetex"):
        assigning.assign(Course(root), tmp_path / "hw.yml", tmp_path / "out")

    def answers(out):
        return {(x["paper"], x["label"], x["version"], x["answer"]) for x in table(out)}

    assert answers(root / "out") == {x for x in answers(tmp_path / "out") if x[0] != "Ann Other"}
    assert (tmp_path / "out/canvas.zip").exists() and not (tmp_path / "out/sheets").exists()


@pytest.mark.slow
def test_numbered_versions_differ_repeat_and_survive_a_failure(root, tmp_path):
    (tmp_path / "hw.yml").write_text(WORK.replace("roster: class list.csv", "versions: 35"))
    for out in ("a", "b"):
        assigning.assign(Course(root), tmp_path / "hw.yml", tmp_path / out)
    rows = table(tmp_path / "a")
    assert len({x["version"] for x in rows if x["label"] == "ex-rare"}) == 35
    assert {x["answer"] for x in rows if x["part"] == "choice"} == {*"abcd"}
    broken = shutil.copytree(root, tmp_path / "broken")
    (broken / "lib/answers/mine.py").write_text(
        sample_exercises.ANSWERS.replace("k / n,", "k / 150,")
    )
    with pytest.raises(CourseError, match=r"\(ex-share\): its code fails with"):
        assigning.assign(Course(broken), tmp_path / "hw.yml", tmp_path / "b")
    for path in (tmp_path / "a").rglob("*.*"):
        assert path.read_bytes() == (tmp_path / "b" / path.relative_to(tmp_path / "a")).read_bytes()


@pytest.mark.parametrize(
    ("answer", "book", "tolerance"),
    [
        (Answer(0.5), 9.0, 0.001),
        (Answer(0.5, digits=4), 9.0, 0.0001),
        (Answer(0.5, slips={"Near.": 0.5012}), 9.0, 0.0007),
        (Answer(0.5), 0.4992, 0.0005),
        (Answer(0.5, tolerance=0.01), 9.0, 0.01),
        (Answer(12), 11, 0),
    ],
)
def test_a_tolerance_is_a_unit_of_the_last_digit_where_that_is_safe(answer, book, tolerance):
    (part,) = marking.parts(answer, Answer(book), ["x"])
    assert part.right.tolerance == pytest.approx(tolerance, rel=0.02)
    assert part.slips.keys() == answer.slips.keys()
