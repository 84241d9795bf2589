"""What goes on paper, as MyST: chapters, the solutions at the back, problem sheets and keys."""

import re
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path

from nbformat import NotebookNode

from lib.publish.printing import latex_log, pictures
from lib.publish.read import cells, markdown
from lib.publish.read.cells import text_cell
from lib.publish.read.choices import choices, replace_choices
from lib.publish.read.course import CourseError, Page
from lib.publish.read.edition import Edition
from lib.publish.read.labels import Target
from lib.publish.read.markdown.raw_html import without_html
from lib.publish.read.outputs import TERMINAL_CODE
from lib.publish.site.myst import BOX_END, DECK_LIST, MystPage, box_start
from lib.publish.web import data_url, image_url

# The address of an image, in Markdown or HTML.
IMAGE = re.compile(
    r"""(!\[[^\]]*\]\(|<img\b[^>]*?\bsrc=["'])"""
    r"""(<[^>]*>|(?<=\()(?:[^\s()]|\([^\s()]*\))+|(?<!\()[^"']+)"""
)
KNOWN_TO_TEX = ("image/png", "image/jpeg", "application/pdf")
CONTENTS = re.compile(r"```\{tableofcontents\}\s*```")


def is_printed(page: Page) -> bool:
    """The list of decks and the library reference belong to the site."""
    return page.is_notebook or not re.search(
        f"{DECK_LIST}|auto(class|function)::", page.notebook.cells[0].source
    )


class PrintedPage(MystPage):
    """A page for TeX. Only ``linked`` text has live links; ``folder`` is for work files."""

    def __init__(self, edition: Edition, page: Page, folder: Path, *, linked: bool = True) -> None:
        super().__init__(edition, page)
        self.folder, self.linked = folder, linked

    @cached_property
    def blocks(self) -> list[cells.Block]:
        return cells.blocks(self.edition.cells(self.page))

    @cached_property
    def _exercise_of(self) -> dict[str, cells.Block]:
        found, exercise = {}, None
        for block in self.blocks:
            exercise = block if block.kind == "exercise" else exercise
            if exercise and block.kind in ("hint", "solution"):
                found[block.label] = exercise
        return found

    def chapter(self) -> list[NotebookNode]:
        """The page without its solutions, after TeX has been told its number."""
        depth = -1 if self.page.chapter is None else 1
        counters = rf"\setcounter{{secnumdepth}}{{{depth}}}"
        if self.page.chapter:
            counters += rf"\setcounter{{chapter}}{{{self.page.chapter - 1}}}"
        kept = (block for block in self.blocks if block.kind != "solution")
        return [raw_tex(counters), *(cell for block in kept for cell in self.block(block))]

    def only(self, *kinds: str) -> list[NotebookNode]:
        return [cell for block in self.blocks if block.kind in kinds for cell in self.block(block)]

    def block(self, block: cells.Block) -> Iterator[NotebookNode]:
        if converted := list(super().block(block)):
            yield from (self._mark(block.cells[0]), *converted)

    def cell(self, cell: NotebookNode, text: str) -> NotebookNode:
        converted = super().cell(cell, text)
        if cells.kind(cell) and cell.cell_type == "markdown":  # a box may have several cells
            converted.source = f"{self._mark(cell).source}\n{converted.source}"
        return converted

    def quick_check_answers(self) -> Iterator[NotebookNode]:
        for block in self.blocks:
            if block.kind == "quick-check":
                first = block.cells[0]
                verdicts = " ".join(choice.verdict for choice in choices(first.source))
                start = box_start("solution", self.title(block))
                text = self.markdown(self.html(verdicts, first), first)
                yield from (self._mark(first), text_cell(f"{start}\n\n{text}\n\n{BOX_END}"))

    def title(self, block: cells.Block) -> str:
        if exercise := self._exercise_of.get(block.label):
            whose = "Solution to" if block.kind == "solution" else "Hint for"
            return f"{whose} {self.labels.on(self.page, exercise.label).numbered_name}"
        return super().title(block)

    def code(self, cell: NotebookNode) -> NotebookNode:
        cell = super().code(cell)
        cell.metadata["tags"] = [tag.replace("hide-", "remove-") for tag in cells.tags(cell)]
        for output in list(cell.outputs):
            data = output.get("data", {})
            for holder, key in ((output, "text"), (data, "text/plain")):
                if key in holder:
                    holder[key] = TERMINAL_CODE.sub("", holder[key])
            if "application/pdf" in data and "text/markdown" in data:  # a still and its settings
                caption = {"text/markdown": data["text/markdown"]}
                cell.outputs.append(NotebookNode(output, data=caption))
            elif not {*KNOWN_TO_TEX} & set(data) and "image/svg+xml" in data:
                png = self._png(data_url(data["image/svg+xml"].encode(), "image/svg+xml"), cell)
                output.data = {"image/png": png.partition(",")[2]}
            elif "text/markdown" in data:
                data["text/markdown"] = self._with_images(data["text/markdown"], cell)
        return cell

    def html(self, text: str, cell: NotebookNode) -> str:
        return without_html(text)

    def choices(self, text: str) -> str:
        return replace_choices(text, lambda choice: f"\n\n{choice.offer}\n\n")

    def markdown(self, text: str, cell: NotebookNode) -> str:
        return super().markdown(self._with_images(CONTENTS.sub("", text), cell), cell)

    def address(self, target: Target) -> str | None:
        at_the_back = target.kind == "solution"
        if not self.linked or not target.anchor or at_the_back or not is_printed(target.page):
            return None
        return super().address(target)

    def deck_link(self) -> str:
        return ""

    def _mark(self, cell: NotebookNode) -> NotebookNode:
        return raw_tex(latex_log.mark(self.page.where(cell)))

    def _with_images(self, text: str, cell: NotebookNode) -> str:
        """A text that holds its images, as it is typeset elsewhere, even on another drive."""
        outside_code = markdown.masked(text, ("code",))

        def embedded(image: re.Match[str]) -> str:
            url = image[2].strip("<>")
            if outside_code[image.start()] != image[0][0] or url.startswith(pictures.ON_THE_WEB):
                return image[0]
            url = image_url(url, self.page, cell)
            is_known = url.removeprefix("data:").startswith(KNOWN_TO_TEX)
            return image[1] + (url if is_known else self._png(url, cell))

        return IMAGE.sub(embedded, text)

    def _png(self, url: str, cell: NotebookNode) -> str:
        try:
            return data_url(pictures.as_png(url, self.folder), "image/png")
        except ValueError as error:
            raise CourseError(f"{self.page.where(cell)}: {error}") from None


def raw_tex(tex: str) -> NotebookNode:
    return text_cell(f"```{{raw}} latex\n{tex}\n```")
