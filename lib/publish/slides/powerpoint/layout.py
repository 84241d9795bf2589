"""Place a deck's content on slides of 1280 x 720 pixels, shrinking the type of a full one."""

import io
import math
import re
from dataclasses import dataclass
from itertools import repeat, zip_longest

import pptx
from pptx.dml.color import RGBColor
from pptx.opc.constants import RELATIONSHIP_TYPE
from pptx.shapes.autoshape import Shape
from pptx.shapes.base import BaseShape
from pptx.slide import Slide
from pptx.util import Emu

from lib.publish.slides import Deck
from lib.publish.slides.powerpoint import drawingml
from lib.publish.slides.powerpoint.content import Content, Item, Paragraph, Picture, Reader, Table
from lib.publish.slides.powerpoint.drawingml import PIXEL, emu
from lib.publish.slides.powerpoint.equations import Run

LEFT, WIDTH, TOP, BOTTOM = 48, 1184, 104, 676
TYPE, TITLE_TYPE = 36, 42  # pixels
GAP = 0.45  # between shapes, and within a box, in ems
LEAST_PICTURE = 13  # ems of height that the words must leave to a picture
# The mean width of a character in ems, with some to spare: in Arial, in its bold, in Courier.
LETTER, BOLD_LETTER, CODE_LETTER = 0.49, 0.55, 0.61
BOX_COLOURS = {
    "definition": "#00704f",
    "misconception": "#a84a00",
    **dict.fromkeys(("exercise", "quick-check", "ask"), "#7a4499"),
}
TABLE_STYLE = "{3B4B98B0-60AC-42C2-AFA5-B58CD77FA1E5}"  # Light Style 1, legible on any background
GREY = "#6b7580"
Block = list[Paragraph] | Table | Picture  # what becomes one shape


@dataclass(frozen=True)
class Place:
    top: float
    height: float
    left: float = LEFT
    width: float = WIDTH

    @property
    def emu(self) -> list[Emu]:
        return list(map(emu, (self.left, self.top, self.width, self.height)))

    def take(self, shape: Shape) -> None:
        shape.left, shape.top, shape.width, shape.height = self.emu


class Presentation:
    """One deck as a PowerPoint file."""

    def __init__(self, reader: Reader, deck: Deck) -> None:
        self.reader, self.colours = reader, reader.look.colours
        self.byline = reader.look.byline(deck.plan)
        self.file = pptx.Presentation()
        self._style_master()
        about = self.file.core_properties
        about.title, about.author = deck.title[:255], reader.look.author[:255]
        about.comments = about.last_modified_by = ""
        self._title_slide(deck)
        for slide in deck.slides:
            self._slide(reader.contents[slide])
        for page in self.file.slides:
            for shape in list(page.shapes):
                drawingml.offer_equations(shape.element)

    def _style_master(self) -> None:
        """Widen the stock template, so that slides added by hand look like the rest."""
        self.file.slide_width, self.file.slide_height = emu(1280), emu(720)
        self.file.element.sldSz.attrib.pop("type")  # it says 4:3
        notes = self.file.part.relate_to(
            self.file.notes_master.part, RELATIONSHIP_TYPE.NOTES_MASTER
        )
        self.file.element.sldMasterIdLst.addnext(drawingml.notes_master(notes))
        master, layouts = self.file.slide_master, self.file.slide_layouts
        for layout in list(layouts)[2:]:
            layouts.remove(layout)
        places = [Place(20, 72), Place(TOP, BOTTOM - TOP), Place(682, 30, 900, 100)]
        places += [Place(682, 30, LEFT, 850), Place(682, 30, 1162, 70)]
        for shape, place in zip(master.placeholders, places, strict=True):
            place.take(shape)
        on_the_cover = (Place(230, 190), Place(430, 140))
        for shape, place in zip(layouts[0].placeholders, on_the_cover, strict=False):
            place.take(shape)
        for style in [*master.element.iter("{*}lvl1pPr"), *layouts[0].element.iter("{*}lvl1pPr")]:
            if style.get("algn") == "ctr":
                style.set("algn", "l")
        for style, size in (("titleStyle", TITLE_TYPE), ("bodyStyle", TYPE)):
            first_level = master.element.find(f".//{{*}}{style}/{{*}}lvl1pPr/{{*}}defRPr")
            first_level.set("sz", drawingml.points(size))
        theme = master.part.part_related_by(RELATIONSHIP_TYPE.THEME)
        text = theme.blob.decode().replace('latin typeface="Calibri"', 'latin typeface="Arial"')
        for slot, role in (("dk1", "text"), ("lt1", "background"), ("accent1", "accent")):
            colour = f'<a:{slot}><a:srgbClr val="{self.colours[role][1:]}"/></a:{slot}>'
            text = re.sub(f"<a:{slot}>.*?</a:{slot}>", colour, text, flags=re.S)
        theme.blob = text.encode()

    def _title_slide(self, deck: Deck) -> None:
        slide = self.file.slides.add_slide(self.file.slide_layouts[0])
        self._title(slide, self.reader.titles[deck.name], 56, lines=2)
        below = [self.reader.course.title, self.byline]
        lines = [Paragraph([Run(line)], "subtitle") for line in below if line]
        drawingml.fill(slide.placeholders[1].text_frame, lines or [Paragraph()], TYPE, GREY)
        if self.reader.logo:
            _add_picture(slide, self.reader.logo, Place(90, 130), align=0)

    def _title(self, slide: Slide, title: Paragraph, size: float, lines: int = 1) -> None:
        size = min(size, lines * WIDTH / (BOLD_LETTER * max(len(title.text), 1)))
        title = Paragraph(title.runs, "title")
        drawingml.fill(slide.placeholders[0].text_frame, [title], size, self.colours["accent"])

    def _slide(self, content: Content) -> None:
        slide = self.file.slides.add_slide(self.file.slide_layouts[1])
        self._title(slide, content.title, TITLE_TYPE)
        steps = [_blocks(items) for items in content.steps]
        blocks = [block for step in steps for block in step]
        size = float(TYPE)
        while size > 2 and _spare_height(blocks, size) < 0:
            size *= 0.96
        pictures = sum(isinstance(block, Picture) for block in blocks)
        growth = max(_spare_height(blocks, size), 0) / max(pictures, 1)
        body, top = slide.placeholders[1], float(TOP)
        outline = next((x for x in blocks if isinstance(x, list) and x[0].box is None), None)
        shapes: list[list[int]] = []  # their ids, step by step
        for step in steps:
            shapes.append([])
            for block in step:
                height = _height(block, size) + growth * isinstance(block, Picture)
                if isinstance(block, Picture):
                    shape = _add_picture(slide, block, Place(top, height))
                elif isinstance(block, Table):
                    shape = _add_table(slide, block, top, size)
                else:
                    box = body if block is outline else slide.shapes.add_textbox(*Place(0, 0).emu)
                    self._set_text(box, block, Place(top, height), size)
                    shape = box
                shape.element.getparent().append(shape.element)  # the order of reading aloud
                shapes[-1].append(shape.shape_id)
                top += shape.height / PIXEL + GAP * size
        if outline is None:
            body.element.getparent().remove(body.element)
        self._footer(slide)
        if later := [step for step in shapes[1:] if step]:
            slide.element.append(drawingml.appear_on_clicks(later))
        if content.notes:
            slide.notes_slide.notes_text_frame.text = content.notes

    def _set_text(self, shape: Shape, block: list[Paragraph], place: Place, size: float) -> None:
        place.take(shape)
        if block[0].box is None:
            drawingml.fill(shape.text_frame, block, size, GREY)
            return
        kind = block[0].box.get_attribute_list("class")[-1]
        colour = self.colours["accent"] if kind == "theorem" else BOX_COLOURS.get(kind, GREY)
        shape.fill.solid()
        shape.fill.fore_color.rgb = _tint(colour, self.colours["background"])
        drawingml.fill(shape.text_frame, block, size, colour, inset=GAP * size)

    def _footer(self, slide: Slide) -> None:
        *_, footer, number = slide.slide_layout.placeholders  # type: ignore[misc]
        slide.shapes.clone_placeholder(number)
        drawingml.number(list(slide.placeholders)[-1].text_frame, len(self.file.slides))
        if self.byline:
            slide.shapes.clone_placeholder(footer)
            slide.placeholders[footer.placeholder_format.idx].text_frame.text = self.byline
        if self.reader.logo:
            _add_picture(slide, self.reader.logo, Place(680, 34, 1000, 160), align=1)


def _blocks(items: list[Item]) -> list[Block]:
    """Neighbouring paragraphs share a shape, if they share a box."""
    blocks: list[Block] = []
    for item in items:
        last = blocks[-1] if blocks else None
        if isinstance(item, Paragraph) and isinstance(last, list) and last[0].box is item.box:
            last.append(item)
        else:
            blocks.append([item] if isinstance(item, Paragraph) else item)
    return blocks


def _spare_height(blocks: list[Block], size: float) -> float:
    return BOTTOM - TOP + GAP * size - sum(_height(block, size) + GAP * size for block in blocks)


def _height(block: Block, size: float) -> float:
    if isinstance(block, Picture):
        return min(LEAST_PICTURE * size, block.height * min(1, WIDTH / block.width))
    if isinstance(block, Table):
        return sum(_table_grid(block, size)[1])
    inset = 2 * GAP * size * (block[0].box is not None)
    between = drawingml.SPACE * size * (len(block) - 1)
    return inset + between + sum(_text_height(part, size, WIDTH - inset) for part in block)


def _line_widths(paragraph: Paragraph, size: float) -> list[float]:
    widths = [0.0]
    for run in paragraph.runs:
        bold = run.bold or drawingml.is_bold(paragraph)
        letter = CODE_LETTER if run.code else BOLD_LETTER if bold else LETTER
        first, *others = (len(line) * letter * size for line in run.text.split("\n"))
        widths = [*widths[:-1], widths[-1] + first, *others]
    return widths if widths[-1] or len(widths) == 1 else widths[:-1]


def _text_height(paragraph: Paragraph, size: float, width: float) -> float:
    size *= drawingml.SCALE.get(paragraph.role, 1)
    room = width - drawingml.INDENT * size * paragraph.depth
    lines = float(sum(max(1, math.ceil(line / room)) for line in _line_widths(paragraph, size)))
    tallest = max((run.equation.lines for run in paragraph.runs if run.equation), default=1)
    # Within a line, Office sets fractions small.
    lines = max(lines, tallest) if paragraph.role == "display" else lines + 0.4 * (tallest - 1)
    return 1.22 * size * lines


def _table_grid(table: Table, size: float) -> tuple[list[float], list[float]]:
    """The widths of its columns and the heights of its rows."""
    size *= drawingml.SCALE["table"]
    columns = zip_longest(*table.rows, fillvalue=Paragraph())
    wanted = [max(max(_line_widths(cell, size)) for cell in cells) + 2 * size for cells in columns]
    widths = [width * min(1, WIDTH / sum(wanted)) for width in wanted]
    rooms = [max(width - size, size) for width in widths]
    heights = [max(map(_text_height, row, repeat(size), rooms)) + size / 2 for row in table.rows]
    return widths, heights


def _add_table(slide: Slide, table: Table, top: float, size: float) -> BaseShape:
    widths, heights = _table_grid(table, size)
    place = Place(top, sum(heights), LEFT + (WIDTH - sum(widths)) / 2, sum(widths))
    frame = slide.shapes.add_table(len(heights), len(widths), *place.emu)
    frame.element.find(".//{*}tableStyleId").text = TABLE_STYLE
    grid, type_size = frame.table, size * drawingml.SCALE["table"]
    for column, width in enumerate(widths):
        grid.columns[column].width = emu(width)
        for row, (height, paragraphs) in enumerate(zip(heights, table.rows, strict=True)):
            grid.rows[row].height = emu(height)
            cell = grid.cell(row, column)
            cell.margin_top = cell.margin_bottom = emu(size / 5)
            text = paragraphs[column : column + 1] or [Paragraph()]
            drawingml.fill(cell.text_frame, text, type_size, GREY)
    return frame


def _add_picture(slide: Slide, picture: Picture, within: Place, align: float = 0.5) -> BaseShape:
    scale = min(within.width / picture.width, within.height / picture.height, 1.5)
    width, height = picture.width * scale, picture.height * scale
    place = Place(within.top, height, within.left + align * (within.width - width), width)
    shape = slide.shapes.add_picture(io.BytesIO(picture.png), *place.emu)
    shape.element.xpath("p:nvPicPr/p:cNvPr")[0].set("descr", picture.alt)
    return shape


def _tint(colour: str, background: str) -> RGBColor:
    pairs = zip(RGBColor.from_string(colour[1:]), RGBColor.from_string(background[1:]), strict=True)
    return RGBColor(*(round(0.09 * ink + 0.91 * paper) for ink, paper in pairs))
