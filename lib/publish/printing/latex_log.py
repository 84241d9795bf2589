"""Trace what TeX complains of back to a cell. Each cell leaves its name in the log."""

import re
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import quote, unquote

from lib.publish.printing import fonts

ENTRY = re.compile(
    r"^course-cell:(?P<place>\S+)|^Missing character: There is no (?P<character>.)"
    r"|^! (?P<error>.*)|^Overfull \\hbox \((?P<excess>[\d.]+)pt"
    r"(?!.* paragraph at lines (?P<line>\d+)--(?P=line)$)",  # a trial, before code is wrapped
    re.M,
)
MARGIN = 72  # points; whatever juts out further is off the paper


def mark(place: str) -> str:
    """TeX that writes the place into the log."""
    return rf"\wlog{{course-cell:{quote(place).replace('%', '+').replace('~', '+7E')}}}"


def of(pdf: Path) -> str:
    log = pdf.with_suffix(".log")
    return log.read_text(encoding="utf-8", errors="replace") if log.exists() else ""


def faults(pdf: Path) -> Iterator[str]:
    """A message for each dropped character or column, and for the error that stopped TeX."""
    log, place = of(pdf), f"The title or contents of {pdf.name}"
    dropped: set[str] = set()  # a running head repeats one amid cells that do not have it
    for entry in ENTRY.finditer(log):
        if entry["place"]:
            place = unquote(entry["place"].replace("+", "%"))
        elif entry["error"] is not None:
            yield f"{place}: {_explained(entry['error'], log[entry.end() :])}"
            return
        elif entry["excess"]:
            if float(entry["excess"]) > MARGIN:
                yield f"{place}: a table, formula or word runs off the page; split it."
        elif entry["character"] not in dropped:
            dropped.add(entry["character"])
            yield f"{place}: {fonts.lacking(entry['character'])}"


def _explained(error: str, context: str) -> str:
    """TeX shows the input up to the fault on the line below its message."""
    if error.startswith("Undefined control sequence"):
        commands = re.findall(r"\\[a-zA-Z@]+", context.lstrip("\n").partition("\n")[0])
        return f"TeX does not know the command {''.join(commands[-1:])}; mend or define it."
    line = re.search(r"^l\.\d+ (.*)", context, re.M)
    near = f" near `{line[1].strip()}`" if line else ""
    return f"TeX cannot set this{near}: {error}"
