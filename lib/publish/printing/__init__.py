"""The course on paper: the book, problem sheets and keys by TeX, slide handouts by a browser."""

from pathlib import Path

from lib.publish import delivery, slides
from lib.publish.printing import browser, handouts, tex
from lib.publish.publishing import publishing, work_folder
from lib.publish.read.course import Course, CourseError
from lib.publish.slides.exporting import deliver_decks


def write_pdfs(
    course: Course, out: Path, *, solutions: str | None, decks: list[str], steps: bool = False
) -> None:
    """Write every PDF that this machine's programs can make, then name what is amiss.

    With ``decks`` or ``steps``, only handouts are printed.
    """
    work, kind = work_folder(course), "steps" if steps else "handouts"
    with publishing(course, out, solutions) as edition:
        chosen = slides.chosen(edition, decks)
        if program := browser.find_chromium():
            files, faults = handouts.make(edition, chosen, kind, program, work / "handouts")
            deliver_decks(kind, files, edition, out, whole=not decks)
        else:
            faults = [f"Slide handouts need {browser.ADVICE}"]
        if not (decks or steps):
            if advice := tex.what_to_install():
                faults.append(advice)
            else:
                for_all, secret, unprinted = tex.make(edition, work / "typeset")
                parts = {"typeset": for_all, "typeset" + delivery.WITH_SOLUTIONS: secret}
                delivery.deliver(parts, out)
                faults += unprinted
    if faults:
        raise CourseError("\n".join(["not everything could be made.", *dict.fromkeys(faults)]))
