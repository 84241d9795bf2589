r"""Rewrite a formula that MathJax reads in a notebook as one that stands alone, in TeX too.

In JupyterLab a ``\newcommand`` holds for the whole notebook. A slide, a problem sheet or a preview
shows a formula without its notebook, so the macros are written out.
"""

import re
from dataclasses import dataclass

from lib.publish.read.cells import EQUATION_TAG

COMMAND = re.compile(r"\\(?:[a-zA-Z]+|.)", re.S)
TOKEN = re.compile(rf"{COMMAND.pattern}|\S", re.S)
COMMENT = re.compile(r"(\\.)|%.*")
DEFINERS = {r"\newcommand", r"\renewcommand", r"\providecommand", r"\def", r"\let"}
OPERATOR = r"\DeclareMathOperator"
MAX_EXPANSIONS = 10_000  # far above any formula's; a macro that uses itself gets there at once
ONLY_IN_MATHJAX = {r"\lt": "<", r"\gt": ">", r"\LaTeX": r"\text{LaTeX}", r"\TeX": r"\text{TeX}"}
# Environments that make a display of their own, and the same inside one.
INNER = {
    "align": (r"\begin{aligned}", r"\end{aligned}"),
    "flalign": (r"\begin{aligned}", r"\end{aligned}"),
    "alignat": (r"\begin{alignedat}", r"\end{alignedat}"),
    "gather": (r"\begin{gathered}", r"\end{gathered}"),
    "multline": (r"\begin{gathered}", r"\end{gathered}"),
    "eqnarray": (r"\begin{array}{rcl}", r"\end{array}"),
    "equation": ("", ""),
    "displaymath": ("", ""),
}
ENVIRONMENT = re.compile(rf"\\begin\{{({'|'.join(INNER)})\*?\}}(.*?)\\end\{{\1\*?\}}", re.S)


@dataclass(frozen=True)
class Macro:
    body: str
    arguments: int = 0
    default: str | None = None  # of the first argument, which is then optional


class Macros:
    """The macros that a notebook has defined so far, and those that only MathJax has."""

    def __init__(self) -> None:
        self.defined = {name: Macro(body) for name, body in ONLY_IN_MATHJAX.items()}

    def expand(self, tex: str) -> str:
        """A formula without comments or definitions, and with its macros written out."""
        tex, position, expansions = COMMENT.sub(lambda found: found[1] or "", tex), 0, 0
        while command := COMMAND.search(tex, position):
            rest, name = _Reader(tex, command.end()), command[0]
            if name in DEFINERS or name == OPERATOR:
                self._define(name, rest)
                written = ""
            elif name in self.defined:
                written = self._call(self.defined[name], rest)
            else:
                position = command.end()
                continue
            if (expansions := expansions + 1) > MAX_EXPANSIONS or len(tex) > 10 * MAX_EXPANSIONS:
                raise ValueError(f"the macro {name} is defined by itself")
            position = command.start()
            tex = _join(tex[:position], written, tex[rest.position :])
        return tex

    def _define(self, definer: str, rest: "_Reader") -> None:
        star = rest.take(r"\*?")
        name = rest.argument().strip()
        if definer == OPERATOR:
            macro = Macro(rf"\operatorname{star}{{{rest.argument()}}}")
        elif definer == r"\let":
            rest.take(r"=?")
            other = rest.argument()
            macro = self.defined.get(other, Macro(other))
        elif definer == r"\def":
            arguments = rest.take(r"(?:#\d\s*)*").count("#")
            macro = Macro(rest.argument(), arguments)
        else:
            arguments, default = int(rest.optional() or 0), rest.optional()
            macro = Macro(rest.argument(), arguments, default)
        if definer != r"\providecommand" or name not in self.defined:
            self.defined[name] = macro

    def _call(self, macro: Macro, rest: "_Reader") -> str:
        given = []
        if macro.default is not None:
            first = rest.optional()
            given.append(macro.default if first is None else first)
        given += [rest.argument() for _ in range(macro.arguments - len(given))]
        by_mark = {f"#{number}": text for number, text in enumerate(given, start=1)}
        return _join(*(by_mark.get(piece, piece) for piece in re.split(r"(#\d)", macro.body)))


def inside_a_display(tex: str) -> str:
    r"""``align`` and its kin as their inner forms, unless tags must stay on their rows."""
    tex = re.sub(r"\\(?:nonumber|notag)\b", "", tex).replace("{split}", "{aligned}")
    tags, labels = tex.count(r"\tag"), list(EQUATION_TAG.finditer(tex))

    def rewrite(found: re.Match[str]) -> str:
        name, rows = found.groups()
        opening, closing = INNER[name]
        if not opening or not tags:
            return opening + rows + closing
        if tags == len(labels) == 1:
            return opening + EQUATION_TAG.sub("", rows) + closing + labels[0][0]
        return rf"\begin{{{name}*}}{rows}\end{{{name}*}}"

    return ENVIRONMENT.sub(rewrite, tex)


def _join(*pieces: str) -> str:
    """Pieces of TeX in a row, without a command's name running into the next one's letters."""
    tex = ""
    for piece in pieces:
        tex += " " * bool(piece[:1].isalpha() and re.search(r"\\[a-zA-Z]+\Z", tex[-50:])) + piece
    return tex


@dataclass
class _Reader:
    """Reads a command's arguments."""

    tex: str
    position: int

    def take(self, pattern: str) -> str:
        found = re.compile(rf"\s*({pattern})", re.S).match(self.tex, self.position)
        if found is None:
            return ""
        self.position = found.end()
        return found[1]

    def argument(self) -> str:
        first = self.take(TOKEN.pattern)
        if not first:
            raise ValueError(f"a macro lacks an argument in ${self.tex.strip()}$")
        return self._up_to("}") if first == "{" else first

    def optional(self) -> str | None:
        return self._up_to("]") if self.take(r"\[") else None

    def _up_to(self, closing: str) -> str:
        start, depth = self.position, 0
        for token in TOKEN.finditer(self.tex, start):
            if token[0] == closing and depth == 0:
                self.position = token.end()
                return self.tex[start : token.start()]
            depth += (token[0] == "{") - (token[0] == "}")
        raise ValueError(f"a {closing} is missing in ${self.tex.strip()}$")
