"""The XML that python-pptx has no calls for: bullets, equations, slide numbers and clicks."""

import copy
import itertools
import re
from dataclasses import replace
from xml.sax.saxutils import escape

from lxml import etree
from pptx.enum.text import MSO_AUTO_SIZE
from pptx.opc.constants import RELATIONSHIP_TYPE
from pptx.oxml import parse_xml
from pptx.oxml.ns import nsdecls
from pptx.text.text import TextFrame
from pptx.util import Emu

from lib.publish.slides.powerpoint.content import Paragraph
from lib.publish.slides.powerpoint.equations import Run

PIXEL = 9525  # in English Metric Units
SCALE = {"code": 0.7, "caption": 0.64, "table": 0.88}  # of the type, beside that of the text
SPACE, INDENT = 0.4, 1.3  # above a paragraph, and for each level of a list, in ems
NOT_IN_XML = re.compile(r"[\x00-\x08\x0b-\x1f]")
EXTENSION = "http://schemas.microsoft.com/office/drawing/2010/main"
AS_TEXT = "as-text"  # holds an equation's runs of text, until `offer_equations` parts the two
# Office goes by the namespace, which it calls a14. LibreOffice goes by the prefix: it would take
# that one, and then leave out every equation that stands among words.
ALTERNATIVES = (
    '<mc:AlternateContent xmlns:mc="http://schemas.openxmlformats.org/markup-compatibility/2006">'
    f'<mc:Choice xmlns:eq="{EXTENSION}" Requires="eq"/><mc:Fallback/></mc:AlternateContent>'
)


def emu(pixels: float) -> Emu:
    return Emu(round(pixels * PIXEL))


def points(pixels: float) -> str:
    """A size in hundredths of a point."""
    return str(round(pixels * 0.75) * 100 or 100)


def is_bold(paragraph: Paragraph) -> bool:
    asks = paragraph.box is not None and "ask" in paragraph.box.get_attribute_list("class")
    return asks or paragraph.role == "title"


def fill(
    frame: TextFrame, paragraphs: list[Paragraph], size: float, colour: str, inset: float = 0
) -> None:
    """Replace a shape's text. Titles, questions and captions take the ``colour``."""
    frame.word_wrap, frame.auto_size = True, MSO_AUTO_SIZE.NONE
    frame.margin_left = frame.margin_right = frame.margin_top = frame.margin_bottom = emu(inset)
    body = frame._txBody
    body.clear_content()
    for number, paragraph in enumerate(paragraphs):
        own_size = size * SCALE.get(paragraph.role, 1)
        ink = colour if is_bold(paragraph) or paragraph.role in ("caption", "subtitle") else ""
        runs = [replace(run, bold=run.bold or is_bold(paragraph)) for run in paragraph.runs]
        runs[-1:] = [replace(run, text=run.text.rstrip()) for run in runs[-1:]]
        xml = _paragraph_properties(paragraph, own_size, SPACE * size * bool(number))
        xml += "".join(_run(frame, run, own_size, ink) for run in runs)
        xml += f'<a:endParaRPr sz="{points(own_size)}"/>'
        body.append(parse_xml(f"<a:p {nsdecls('a', 'r')}>{xml}</a:p>"))


def offer_equations(shape: etree._Element) -> None:
    """Write a shape twice, as [MS-ODRAWXML] 2.2.5 asks: with equations, and with them as text."""
    if shape.find(f".//{AS_TEXT}") is None:
        return
    both, fallback = parse_xml(ALTERNATIVES), copy.deepcopy(shape)
    etree.strip_elements(shape, AS_TEXT)
    etree.strip_elements(fallback, f"{{{EXTENSION}}}m")
    etree.strip_tags(fallback, AS_TEXT)
    shape.addprevious(both)
    both[0].append(shape)
    both[1].append(fallback)


def notes_master(relationship: str) -> etree._Element:
    """python-pptx leaves this list out, and Keynote then refuses the file."""
    entry = f'<p:notesMasterId r:id="{relationship}"/>'
    return parse_xml(f"<p:notesMasterIdLst {nsdecls('p', 'r')}>{entry}</p:notesMasterIdLst>")


def number(frame: TextFrame, page: int) -> None:
    field = 'id="{B6F15528-21DE-4FAA-801E-634DDDAF4B2B}" type="slidenum"'
    frame.paragraphs[0]._p.append(
        parse_xml(f"<a:fld {nsdecls('a')} {field}><a:t>{page}</a:t></a:fld>")
    )


def appear_on_clicks(steps: list[list[int]]) -> etree._Element:
    """The timing of a slide on which each click shows the shapes with the next ids."""
    ids = itertools.count(3)

    def node(delay: str, children: str, more: str = "") -> str:
        return (
            f'<p:par><p:cTn id="{next(ids)}" fill="hold" {more}><p:stCondLst>'
            f'<p:cond delay="{delay}"/></p:stCondLst><p:childTnLst>{children}</p:childTnLst>'
            "</p:cTn></p:par>"
        )

    def appear(shape: int, when: str) -> str:
        change = (
            f'<p:set><p:cBhvr><p:cTn id="{next(ids)}" dur="1" fill="hold"><p:stCondLst>'
            f'<p:cond delay="0"/></p:stCondLst></p:cTn><p:tgtEl><p:spTgt spid="{shape}"/></p:tgtEl>'
            "<p:attrNameLst><p:attrName>style.visibility</p:attrName></p:attrNameLst></p:cBhvr>"
            '<p:to><p:strVal val="visible"/></p:to></p:set>'
        )
        return node(
            "0", change, f'presetID="1" presetClass="entr" presetSubtype="0" nodeType="{when}"'
        )

    clicks = ""
    for first, *others in steps:
        effects = appear(first, "clickEffect") + "".join(appear(s, "withEffect") for s in others)
        clicks += node("indefinite", node("0", effects))
    on = '<p:cond evt="on{}" delay="0"><p:tgtEl><p:sldTgt/></p:tgtEl></p:cond>'
    return parse_xml(
        f'<p:timing {nsdecls("p")}><p:tnLst><p:par><p:cTn id="1" dur="indefinite" restart="never" '
        'nodeType="tmRoot"><p:childTnLst><p:seq concurrent="1" nextAc="seek">'
        f'<p:cTn id="2" dur="indefinite" nodeType="mainSeq"><p:childTnLst>{clicks}</p:childTnLst>'
        f"</p:cTn><p:prevCondLst>{on.format('Prev')}</p:prevCondLst>"
        f"<p:nextCondLst>{on.format('Next')}</p:nextCondLst></p:seq></p:childTnLst></p:cTn></p:par>"
        "</p:tnLst></p:timing>"
    )


def _paragraph_properties(paragraph: Paragraph, size: float, space: float) -> str:
    indent = emu(INDENT * size)
    bullet = {"": "<a:buNone/>", "•": '<a:buChar char="•"/>'}.get(
        paragraph.bullet, f'<a:buAutoNum type="arabicPeriod" startAt="{paragraph.bullet}"/>'
    )
    align = "ctr" if paragraph.role in ("display", "caption") else "l"
    return (
        f'<a:pPr marL="{indent * paragraph.depth}" indent="{-indent * bool(paragraph.bullet)}" '
        f'algn="{align}"><a:spcBef><a:spcPts val="{round(space * 75)}"/></a:spcBef>{bullet}</a:pPr>'
    )


def _run(frame: TextFrame, run: Run, size: float, colour: str) -> str:
    fill = f'<a:solidFill><a:srgbClr val="{colour[1:]}"/></a:solidFill>' if colour else ""
    if run.equation and run.equation.omml is not None:
        properties = f'<a:rPr sz="{points(size)}">{fill}<a:latin typeface="Cambria Math"/></a:rPr>'
        pieces = (replace(piece, bold=run.bold or piece.bold) for piece in run.equation.pieces)
        as_text = "".join(_run(frame, piece, size, colour) for piece in pieces if piece.text)
        native = f'<eq:m xmlns:eq="{EXTENSION}">{run.equation.xml(properties)}</eq:m>'
        return f"{native}<{AS_TEXT}>{as_text}</{AS_TEXT}>"
    inside = fill + '<a:latin typeface="Courier New"/>' * run.code
    if run.link:
        link = frame.part.relate_to(run.link, RELATIONSHIP_TYPE.HYPERLINK, is_external=True)
        inside += f'<a:hlinkClick r:id="{link}"/>'
    properties = (
        f'<a:rPr sz="{points(size)}" b="{run.bold:d}" i="{run.italic:d}" '
        f'baseline="{run.baseline}">{inside}</a:rPr>'
    )
    lines = escape(NOT_IN_XML.sub("", run.text)).split("\n")
    runs = (f"<a:r>{properties}<a:t>{line}</a:t></a:r>" for line in lines)
    return f"<a:br>{properties}</a:br>".join(runs)
