"""Turn TeX into Office's own equations, with pandoc, and into text for programs without them."""

import copy
import io
import json
import re
import subprocess
import zipfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace

import pypandoc
from lxml import etree

M = "{http://schemas.openxmlformats.org/officeDocument/2006/math}"
W = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
A = "{http://schemas.openxmlformats.org/drawingml/2006/main}"
SUB, SUP = -25_000, 30_000  # baselines, in thousandths of a percent
# Their bars, brackets and signs take size and colour from a ctrlPr, and not from the runs within.
STRUCTURES = ("acc", "bar", "borderBox", "d", "eqArr", "f", "groupChr", "m", "nary", "rad")
TAG = re.compile(r"\\tag\*?\{([^{}]*)\}")
INFIX = re.compile(r"\\(over|choose|atop)\b")  # these take all that follows in their group
RELATIONS = set(":=<>≤≥≠≈∼∝→⇒⇔⟺⟹∈∉⊂≡↦")
OPERATORS = set("+−×±∩∪⋅·∣∧∨")
FUNCTIONS = {"log", "ln", "exp", "sup", "inf", "max", "min", "lim", "det", "sin", "cos"}
ENDS = {"", *"+−,.;)]}"}  # of a term
THIN = "\u2009"
ALPHABETS = {"double-struck": dict(zip("1ENPRZ", "𝟙𝔼ℕℙℝℤ", strict=True))}
ACCENTS = {"‾": "\u0304", "¯": "\u0304"}


@dataclass(frozen=True)
class Run:
    """Words in one style, or an equation."""

    text: str = ""
    baseline: int = 0
    italic: bool = False
    bold: bool = False
    code: bool = False
    link: str = ""
    equation: "Equation | None" = None


@dataclass(frozen=True)
class Equation:
    """``pieces`` write it as text. They hold its TeX if pandoc could make no ``omml``."""

    omml: etree._Element | None
    pieces: list[Run]

    @property
    def text(self) -> str:
        return "".join(piece.text for piece in self.pieces)

    @property
    def lines(self) -> float:
        """Its height in lines of text."""
        return 1 if self.omml is None else _height(self.omml)

    def xml(self, properties: str) -> str:
        """The equation for a slide, with the ``properties`` (an ``a:rPr``) of the text around."""
        omml = copy.deepcopy(self.omml)
        assert omml is not None
        style = etree.fromstring(f'<x xmlns:a="{A[1:-1]}">{properties}</x>')[0]
        for text in omml.iter(f"{M}t"):
            text.addprevious(own := copy.deepcopy(style))
            run = text.getparent()
            if run.find(f"{M}rPr/{M}nor") is not None:  # the schema gives words no maths style
                weight = "".join(x.get(f"{M}val", "") for x in run.iter(f"{M}sty"))
                own.attrib.update({flag: str(int(flag in weight)) for flag in "bi"})
                etree.strip_elements(run, f"{M}sty", f"{M}scr")
        for node in list(omml.iter(*(M + name for name in STRUCTURES))):
            if node.find(f"{node.tag}Pr") is None:
                node.insert(0, etree.Element(f"{node.tag}Pr"))
            etree.SubElement(node[0], f"{M}ctrlPr").append(copy.deepcopy(style))
        etree.cleanup_namespaces(omml, top_nsmap={"a": A[1:-1]})
        return etree.tostring(omml, encoding="unicode")


def convert(formulas: Iterable[str], typeset: Callable[[str, bool], str]) -> dict[str, Equation]:
    r"""Equations by their source, ``\(inline\)`` or ``\[displayed\]``.

    TeX that pandoc cannot read, such as ``\over``, reaches it as MathML from ``typeset``.
    """
    given = {source: (_untagged(source[2:-2]), source.startswith(r"\[")) for source in formulas}
    kinds = ("InlineMath", "DisplayMath")
    maths = ({"t": "Math", "c": [{"t": kinds[display]}, tex]} for tex, display in given.values())
    document = json.loads(_pandoc(b"", "--to=json"))
    document["blocks"] = [{"t": "Para", "c": [formula]} for formula in maths]
    found = dict(zip(given, _omml(json.dumps(document), "json"), strict=False))
    for source in [source for source, omml in found.items() if omml is None]:
        with suppress(ValueError):
            mathml = "".join(re.findall("<math.*</math>", typeset(*given[source]), re.S))
            found[source] = next(_omml(f"<p>{mathml}</p>", "html"), None)
    return {
        source: Equation(omml, [Run(source[2:-2].strip())] if omml is None else [*_linear(omml)])
        for source, omml in found.items()
    }


def _untagged(tex: str) -> str:
    """The formula with its number as text, since pandoc drops a tag."""
    numbers = "".join(rf" \qquad\text{{({tag})}}" for tag in TAG.findall(tex))
    bare = TAG.sub("", tex).strip() or r"\,"
    return f"{{{bare}}}{numbers}" if numbers and INFIX.search(bare) else bare + numbers


def _omml(document: str, language: str) -> Iterator[etree._Element | None]:
    """The equation in each paragraph of a document."""
    docx = _pandoc(document.encode(), f"--from={language}", "--to=docx")
    body = etree.fromstring(zipfile.ZipFile(io.BytesIO(docx)).read("word/document.xml"))
    for paragraph in body.findall(f".//{W}p"):
        etree.strip_elements(paragraph, f"{W}*", f"{M}mcJc")  # [MS-ODRAWXML] 2.2.5 forbids these
        yield next(paragraph.iter(f"{M}oMathPara", f"{M}oMath"), None)


def _pandoc(source: bytes, *options: str) -> bytes:
    command = [pypandoc.get_pandoc_path(), *options, "--output=-"]
    return subprocess.run(command, input=source, capture_output=True, check=True).stdout


def _height(node: etree._Element) -> float:
    heights = [_height(child) for child in node if not child.tag.endswith("Pr")] or [1]
    name = node.tag.removeprefix(M)
    if name in ("f", "eqArr", "m"):
        return sum(heights)
    if name in ("sub", "sup", "lim"):
        return 0.7 * max(heights)
    return max(2, *heights) if name == "nary" else max(heights) + 0.7 * name.startswith("lim")


def _beside(siblings: Iterator[etree._Element]) -> str:
    """The text of the nearest sibling that has any."""
    texts = ("".join(sibling.itertext()).strip().strip("&") for sibling in siblings)
    return next(filter(None, texts), "")


def _opens(node: etree._Element) -> bool:
    """Whether a new expression starts at the node."""
    return _beside(node.itersiblings(preceding=True))[-1:] in {"", *"([{,", *RELATIONS}


def _linear(node: etree._Element, baseline: int = 0) -> Iterator[Run]:
    name = node.tag.removeprefix(M)

    def setting(key: str, default: str = "") -> str:
        found = node.find(f"{M}{name}Pr/{M}{key}")
        return default if found is None else found.get(f"{M}val", "on")

    def plain(text: str) -> list[Run]:
        return [Run(text, baseline)]

    def part(key: str, *, grouped: bool = False) -> list[Run]:
        pieces = [p for child in node.findall(M + key) for p in _linear(child, baseline)]
        text = "".join(piece.text for piece in pieces if piece.baseline == baseline).strip()
        is_one_thing = re.fullmatch(r"[\d.]+|√?[^\W\d]\W?(\([^()]*\))?|\([^()]*\)|.?", text)
        return [*plain("("), *pieces, *plain(")")] if grouped and not is_one_thing else pieces

    def script(key: str, height: int) -> list[Run]:
        found = node.find(M + key)
        nested = baseline + height // 2 if baseline else height
        return [] if found is None else list(_linear(found, nested))

    def joined(key: str, between: str) -> Iterator[Run]:
        for number, child in enumerate(node.findall(M + key)):
            yield from plain(between * bool(number))
            yield from _linear(child, baseline)

    match name:
        case "r":
            text = node.findtext(f"{M}t", "").replace("\u200b", "")
            alphabet = ALPHABETS.get(setting("scr"), {})
            text = "" if text == "&" else "".join(alphabet.get(c, c) for c in text)
            if not baseline and (text in RELATIONS or (text in OPERATORS and not _opens(node))):
                text = f" {text} "
            elif not baseline and text in {*FUNCTIONS, ","}:
                text = THIN * (text != "," and not _opens(node)) + text + THIN
            upright = setting("sty") in ("p", "b") or setting("nor") or alphabet
            yield Run(text, baseline, text.isalpha() and not upright, "b" in setting("sty"))
        case "f" if setting("type") == "noBar":
            yield from [*part("num"), *plain(" choose "), *part("den")]
        case "f":
            quotient = [*part("num", grouped=True), *plain("/"), *part("den", grouped=True)]
            sums = list(node.iterancestors(f"{M}nary"))  # each holds only its first factor
            after = _beside(s for x in (node, *sums[:1]) for s in x.itersiblings())[:1]
            before = _beside(node.itersiblings(preceding=True))[-1:]
            stands_alone = (_opens(node) or before in "+−") and after in {*ENDS, *RELATIONS}
            yield from quotient if stands_alone else [*plain("("), *quotient, *plain(")")]
        case "sSub" | "sSup" | "sSubSup":
            yield from [*part("e"), *script("sub", SUB), *script("sup", SUP)]
        case "limLow" | "limUpp":
            limit = script("lim", SUB if name == "limLow" else SUP)
            yield from [*part("e"), *(piece for piece in limit if piece.text not in "⏟⏞")]
        case "nary":
            yield from [*plain(setting("chr", "∫")), *script("sub", SUB), *script("sup", SUP)]
            yield from [*plain(THIN), *part("e")]
        case "rad":
            yield from [*script("deg", SUP), *plain("√"), *part("e", grouped=True)]
        case "acc" | "bar":
            accent = setting("chr", "\u0302") if name == "acc" else "‾"
            *rest, last = part("e") or plain("")
            yield from [*rest, replace(last, text=last.text + ACCENTS.get(accent, accent))]
        case "d" if (setting("begChr"), setting("endChr", ")")) == ("{", ""):  # cases
            yield from [*plain("\n"), *part("e")]
        case "d":
            yield from [*plain(setting("begChr", "(")), *joined("e", setting("sepChr", "|"))]
            yield from plain(setting("endChr", ")"))
        case "eqArr":
            yield from joined("e", "\n")
        case "m":
            yield from joined("mr", "\n")
        case "mr":
            yield from joined("e", "  ")
        case _ if not name.endswith("Pr"):
            for child in node:
                yield from _linear(child, baseline)
