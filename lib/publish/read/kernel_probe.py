"""Run inside a build's kernel: note every file and folder that the notebook's results depend on."""

import gc
import json
import os
import site
import sys
from pathlib import Path
from typing import Any

_read: set[str] = set()
_written: set[str] = set()


def _note(event: str, arguments: tuple[Any, ...]) -> None:
    if event == "open" and isinstance(arguments[0], str | os.PathLike):
        name = os.path.abspath(arguments[0])
        if name not in _written:
            (_written if arguments[2] & (os.O_TRUNC | os.O_EXCL) else _read).add(name)
    elif event in ("os.listdir", "os.scandir") and not isinstance(arguments[0], int):
        importing = "importlib" in sys._getframe(1).f_code.co_filename
        if not importing:  # Python lists every folder of its path
            _read.add(os.path.abspath(os.fsdecode(arguments[0] or ".")))
    elif event in ("os.system", "os.forkpty"):  # a line like `!ls`
        _read.add(os.getcwd())


def start() -> None:
    sys.addaudithook(_note)
    gc.set_threshold(100_000)  # by default a tenth of the time goes on scanning figures


def report(lib: str, root: str) -> None:
    """Print what was read and written, other than the files of Python and of other packages."""
    modules = {getattr(each, "__dict__", {}).get("__file__") for each in [*sys.modules.values()]}
    installed = (sys.prefix, sys.base_prefix, site.getusersitepackages(), "/proc", "/sys", "/dev")
    folders = [Path(folder).resolve() for folder in installed]

    def matters(path: Path) -> bool:
        if "__pycache__" in path.parts:
            return False
        is_ours = path.is_relative_to(lib) or path.is_relative_to(Path.cwd())
        may_exist = path.exists() or path.is_relative_to(root)  # a missing file may turn up
        is_installed = not is_ours and any(map(path.is_relative_to, folders))
        return may_exist and not is_installed

    def own(names: set[Any]) -> list[str]:
        paths = (Path(name).resolve() for name in names if isinstance(name, str))
        return [str(path) for path in paths if matters(path)]

    written = [name for name in own({*_written}) if Path(name).is_relative_to(root)]
    print(json.dumps({"read": own({*_read, *modules}), "written": written}))
