"""What a reader sees: the plot style, explorers, and checks of answers."""

from lib.display.answers import Answer, Answers, reveal
from lib.display.auditing import audit, audit_figure, may_leave
from lib.display.drawing import log_axes, shade
from lib.display.explorers.explorer import Explorer
from lib.display.explorers.scene import ExplorerError
from lib.display.explorers.slider import Slider
from lib.display.style import ACCENT, FAINT, GOLD, GREY, H0, H1, INK, PURPLE, use_style
from lib.display.versions import require

__all__ = [
    "ACCENT",
    "FAINT",
    "GOLD",
    "GREY",
    "H0",
    "H1",
    "INK",
    "PURPLE",
    "Answer",
    "Answers",
    "Explorer",
    "ExplorerError",
    "Slider",
    "audit",
    "audit_figure",
    "log_axes",
    "may_leave",
    "require",
    "reveal",
    "shade",
    "use_style",
]
