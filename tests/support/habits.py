"""Notebooks as other people type them. Each says what a reader of any medium must see, and not."""

import base64
import io
import json
from dataclasses import dataclass, field

from nbformat.v4 import new_notebook, new_raw_cell
from PIL import Image
from sample_course import code, text


@dataclass
class Habit:
    cells: list
    seen: list
    unseen: list = field(default_factory=list)
    saved_as: object = json.dumps


def png():
    file = io.BytesIO()
    Image.new("RGB", (30, 9), "red").save(file, "png")
    return file.getvalue()


def pasted(source):
    cell = text(source)
    cell.attachments = {"image.png": {"image/png": base64.b64encode(png()).decode()}}
    return cell


def shown_as(kind, source):
    cell = text(source)
    cell.metadata.slideshow = {"slide_type": kind}
    return cell


def without_ids(notebook):
    for cell in notebook["cells"]:
        del cell["id"]
    return json.dumps(notebook | {"nbformat_minor": 2}, indent=1).replace("\n", "\r\n")


def as_version_3(notebook):
    cells = [
        {"cell_type": "heading", "level": 1, "metadata": {}, "source": ["From 2014"]},
        {"cell_type": "markdown", "metadata": {}, "source": ["An old ", "worksheet."]},
    ]
    sheets = [{"cells": cells, "metadata": {}}]
    return json.dumps({"metadata": {}, "nbformat": 3, "nbformat_minor": 0, "worksheets": sheets})


HABITS = {
    "tight_maths": Habit(
        [
            text("# Tight maths"),
            text("We have\n$$\na\n=\n    b\n- c\n$$\nand so $$d^2$$ too, for **all $$e$$ here**."),
            text("1. First\n$$f = 1$$\n2. Second \\\\(g\\\\)\n\n> Quoted\n> $$\n> h\n> $$\n> end"),
            text("$$\n\\begin{align*}\ni &= 1 \\\\\nj &= 2\n\\end{align*}\n$$"),
            text(
                "So\n\\begin{eqnarray}\nk &=& 1 \\nonumber\\\\\nl &\\lt& 2\n\\end{eqnarray}\nthen"
            ),
            text("Spaced $t\\ \\ $ out by $\\LaTeX$, in $\\color{DarkBlue}{u}$."),
            text("".join(f"{'  ' * depth}- deep\n" for depth in range(6))),
            text("$$m \\tag{1}$$ and $$n \\tag{1}$$ and $$o \\text{ if $p$} \\tag{*}$$"),
            text("\\begin{align}q &= 1 \\tag{top}\\\\ r &= 2 \\tag{by Bayes}\\end{align}"),
            text("\\begin{equation}s\\label{eq:last}\\end{equation} By \\eqref{eq:last}, done."),
        ],
        ["and so", "too, for all", "Second", "Quoted", "out by", "By (1.2), done."],
        ["$", "eqref"],
    ),
    "money": Habit(
        [
            text("# Money\n\nIt costs \\\\$40, or \\$20, or from $5 to $10."),
            text("A lone $ sign.\n\n% of people agree\n\n~~Struck~~ at https://example.org/a_b"),
            text("| Event | Price |\n|---|---|\n| $P(H|x)$ or $\\|y\\|$ | seven |"),
            text("<table><tr><td>$3</td><td>$4</td></tr></table>"),
        ],
        ["costs $40, or $20, or from $5 to $10.", "lone $ sign", "% of people", "seven", "$4"],
        ["~~"],
    ),
    "macros": Habit(
        [
            text("# Macros\n\nEarly $\\E X$."),
            text(
                "$$\n\\newcommand{\\E}{\\mathbb{E}} % the mean\n\\def\\half#1{\\frac{#1}{2}}\n"
                "\\newcommand\\norm[2][2]{\\|#2\\|_{#1}}\n\\DeclareMathOperator*{\\argmax}{argmax}\n$$"
            ),
            text("Late $\\argmax_x \\half{\\norm{x}} + \\norm[1]{\\E X}$."),
        ],
        ["Early", "Late"],
        ["newcommand", "$"],
    ),
    "html": Habit(
        [
            text('<center><h1><font color="red">In HTML</font></h1></center>'),
            text('<div class="alert alert-info">\n<b>Note:</b> the mean $\\mu<1$ matters.\n</div>'),
            text('<a id="back"></a>H<sub>0</sub> is <i>plain</i>,<br>or <font color=red>red.'),
            text("<table><tr><th>Die</th></tr><tr><td>six</td></tr></table>\n\n[Return](#back)"),
            text("<details><summary>More</summary>\n\nInside the fold.\n\n</details>\n</div>"),
            text('<center><img src="dot.png" width="30"></center>'),
        ],
        ["In HTML", "Note: the mean", "matters.", "plain", "six", "Inside the fold.", "Return"],
        ["$", "<b", "</", "<font"],
    ),
    "headings": Habit(
        [
            text("Week one\n========\n\n---"),
            text("#### Deep at once\n\nSee [below](#Further-on) and [the top](#Week-one).\n\n***"),
            text("# Week two\nWords.\n### Further on\n```python\n# a comment\n```"),
            text("**Example.** A coin.\n\n### Its tosses\n\nTen.\n\n---"),
        ],
        ["5.1. Deep at once", "5.2. Week two", "below (Section 5.2)", "# a comment", "Its tosses"],
    ),
    "no_title": Habit([text("Just words.\n\n## One\n\n## Two")], ["No title", "6.2. Two"]),
    "raw_cells": Habit(
        [
            new_raw_cell("---\nauthor: A. Lecturer\n---"),
            text("# Raw\n\n```Rscript\nx <- 1\n```\n\n```python\n>>> ? $\n```"),
            new_raw_cell("*kept* as $typed$"),
        ],
        ["author: A. Lecturer", "*kept* as $typed$", "x <- 1"],
    ),
    "pictures": Habit(
        [
            text("# Pictures"),
            pasted('![A dot](attachment:image.png)\n\n<img src="dot.png">\nDots'),
            text('<!-- <img src="gone.png"> [Unsaid](#gone) -->\n<IMG SRC=dot.png width=70/>'),
            text("""A <img src='dot.png' alt='"Red" dot' align=middle height="100%"> inline."""),
            text('<img style="width: 60px" src="dot.png">'),
        ],
        ["Dots", "inline."],
        ["attachment:", "Unsaid"],
        saved_as=without_ids,
    ),
    "old_format": Habit([], ["From 2014", "An old worksheet."], saved_as=as_version_3),
    "slide_show": Habit(
        [
            shown_as("slide", "# A slide show"),
            shown_as("notes", "Whisper this."),
            shown_as("skip", "For readers."),
        ],
        ["For readers."],
        ["Whisper"],
    ),
    "outputs": Habit(
        [
            text("# Outputs\n\n$\\newcommand{\\R}{\\mathbb{R}}$"),
            code(
                "%precision 3\nimport logging, pandas as pd\nfrom IPython.display import *\n"
                "logging.warning('look' + 'out')\n"
                "pd.DataFrame({'weight': [61 + 1]}, index=['Ann'.upper()])"
            ),
            code(
                "Markdown('# Found\\nThe ' + 'threshold is $k \\\\in \\\\R$.')",
                None,
                "remove-input",
            ),
            code(
                "class Symbolic:  # as sympy prints\n"
                "    def _repr_latex_(self): return r'$\\displaystyle \\frac{x}{2}$'\n"
                "display(Symbolic(), Math(r'\\begin{align}a&=b\\end{align}'))\n"
                "display(HTML('<h3>Bold ' + 'claim</h3><p>$z$</p>'), Javascript('1'))",
                None,
                "remove-input",
            ),
            code(
                "display({'text/html': '<p>As ' + 'plotly', 'application/json': {}}, raw=True)",
                None,
                "remove-input",
            ),
            code(
                "print('\\x1b[31mrosy\\x1b[0m' + 'red', 'x' * 200 + 'end')\n"
                "HTML('<img id=frame><form>Loop</form><script>1</script>')  # an animation",
                None,
                "remove-input",
            ),
            code("def twice(): 'Dou' 'bles it.'\ntwice?", None, "remove-input"),
            code("import textwrap\ntextwrap.dedent?", None, "remove-input"),
            code("FileLink('dot.png')", None, "remove-input"),
            code(
                "halves = (pd.DataFrame({side: [n]}) for side, n in [('lhs', 71), ('rhs', 83)])\n"
                "HTML('<table><tr>' + ''.join(f'<td>{x.to_html()}</td>' for x in halves))",
                None,
                "remove-input",
            ),
            code("%%capture\nprint('hush' * 2)"),
            code("[][0]", None, "raises-exception"),
        ],
        ["lookout", "62", "threshold is", "Bold claim", "As plotly", "needs Jupyter", "IndexError"]
        + ["rosyred", "xend", "Doubles it.", "Remove any", "dot.png", "lhs 0 71", "rhs 0 83"],
        ["$", "hushhush", " object", "0x", "/chapters/", "textwrap.py", "|"],
    ),
    "widgets": Habit(
        [
            text("# Widgets"),
            code(
                "import ipywidgets as w\n\n@w.interact(n=(1, 10), coin=['fair', 'bent'])\n"
                "def chance(n=3, coin='bent'):\n    print(0.5**n)"
            ),
            code("w.VBox([w.FloatSlider(0.25, description='rate'), w.HTML('<b>Go' + 'ne</b>')])"),
        ],
        ["n: 3", "coin: bent", "0.125", "rate: 0.25", "Gone", "need a running kernel"],
        ["children="],
    ),
}


def write(folder):
    (folder / "dot.png").write_bytes(png())
    for name, habit in HABITS.items():
        saved = habit.saved_as(new_notebook(cells=[cell.copy() for cell in habit.cells]))
        (folder / f"{name}.ipynb").write_bytes(saved.encode())
