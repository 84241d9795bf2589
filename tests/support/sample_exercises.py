"""The sample course with a library of its own, and an exercise of each kind in chapter 2."""

import os
import shutil

import forked
import sample_course
from PIL import Image
from sample_course import ROOT, code, text

SLIP = "You gave <failures> & not {successes} ~ #1."
ANSWERS = f"""from lib.display import Answer, Answers, require
check = Answers()

@check.add("ex-share", k=range(11, 60), n=range(130, 400, 10))
def _share(k=37, n=150):
    return Answer(k / n, slips={{{SLIP!r}: 1 - k / n}})

@check.add("ex-rare", n=range(20, 90))
def _rare(n=45):
    return Answer((n**-3, n + 1), slips={{"Three dice, not two.": (n**-2, n + 1)}})

check.add("ex-picture")(lambda: Answer(2.5))
"""


def exercises():
    plot = "import matplotlib.pyplot as plt\nplt.plot([1, 4])\nplt.show()"
    choice = "<details><summary>{}</summary>\n\n**{}.** {}\n\n</details>\n"
    return [
        text("# Dice"),
        code("from lib.answers.mine import check\nfrom rate import RATE"),
        text(
            "**Exercise (a share).** Of $n = 150$ seeds, 37 grow. Find the share, by "
            "[Theorem (sum)](one.ipynb#thm-sum).\n\n| Sown | Grown |\n|---|---|\n| 150 | 37 |\n\n"
            "<!--vary n, k-->",
            "ex-share",
        ),
        code('check("ex-share", ...)  # p1', None, "answer"),
        text("**Hint.** Divide by 150.\n\n<!--vary n-->"),
        text(
            "**Solution.** The quokka finds\n\n$$\n37 / 150 = 0.247.\n$$\n<!--vary k, n, answer-->"
        ),
        code(
            '# Solution\ncheck.confirm("ex-share", 37 / 150)\nprint("sown", 150, RATE)\n# vary k, n'
        ),
        text(
            "**Exercise.** Three dice have 45 faces. Show that\n$$p = n^{-3} \\tag{rare}$$ "
            "is the chance of three ones. Find it, and the next $n$.\n\n<!--vary n, 3-->",
            "ex-rare",
        ),
        code('check("ex-rare", ...)  # (chance, next n)', None, "answer"),
        text("**Solution.** Multiply; then comes 46.\n\n<!--vary n + 1-->"),
        text(
            "**Exercise.** Where is the middle of the line? ![A square](square.png)", "ex-picture"
        ),
        code(plot, "fig-line"),
        code('check("ex-picture", ...)', None, "answer"),
        text(
            "**Quick check.** Which is odd?\n\n"
            + choice.format("$3$", "Right", "It is.")
            + "".join(choice.format(n, "No", f"Halve {n}.") for n in (4, 6, 8)),
            "quick-odd",
        ),
    ]


def installed(root, *arguments):
    """What this project's command prints, as an installed one would, in a course with a `lib`."""
    if not forked.AVAILABLE:
        environment = os.environ | {"PYTHONPATH": str(ROOT)}
        return sample_course.command(root, *arguments, flags=["-P"], env=environment)
    status, said = forked.run(root, list(arguments))
    assert status == 0, said
    return said


def make(root):
    sample_course.make(root)
    shutil.copytree(ROOT / "lib", root / "lib", ignore=shutil.ignore_patterns("publish"))
    (root / "lib/answers/mine.py").write_text(ANSWERS)
    Image.new("RGB", (30, 30), "teal").save(root / "chapters/square.png")
    sample_course.write_chapter(root, "two", exercises())
    return root
