"""What a run of a page asked of the world outside it, and what the answers were."""

import os
import re
import sys
import threading
import traceback
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import wraps
from pathlib import Path
from typing import Any

from iclbook.writing import digest

PACKAGE = Path(__file__).resolve().parents[1]
"""Not taken from `pages.book`, or an edit there would make every page run again."""

_READS = {"open": "file", "sqlite3.connect": "file", "os.listdir": "folder", "os.scandir": "folder"}
_UNSEEN = {
    "subprocess.Popen",
    "os.system",
    "os.exec",
    "os.spawn",
    "os.posix_spawn",
    "os.fork",
    "socket.connect",
}
"""Audit events after which there is no knowing what was read."""
_PROBES = {
    os: ("stat", "lstat", "readlink", "access"),
    os.path: ("exists", "lexists", "isfile", "isdir", "islink"),
}
"""These raise no audit event. On Windows, those of `os.path` do not go through `os.stat`."""


def state(kind: str, path: Path) -> str:
    """What a page could have learned of a file, or of a folder that it listed, as a short text."""
    try:
        link = f"link to {path.readlink()}, " if path.is_symlink() else ""
        if path.is_file():
            return link + digest(path.read_bytes())
        if not path.is_dir():
            return link + ("special" if path.exists() else "missing")
        children = path.iterdir() if kind == "folder" else ()
        names = (f"{child.name} {child.is_dir()}" for child in children if child.name != "__pycache__")
        return f"{link}folder {digest(*sorted(names))}"
    except (OSError, ValueError):
        return "unreadable"


def setting(environment: Mapping[str, str], name: str) -> str:
    """A variable's value as a hash, since it may be a secret. The empty name stands for the list of names."""
    if not name:
        return digest(*sorted(environment))
    return digest(os.fsencode(environment[name])) if name in environment else "unset"


class _Passed(str):
    """A variable's name that a library met while looking through them all, as many do on import."""


def _caller() -> str:
    """The file of the nearest caller outside this module and the standard library."""
    for frame, _ in traceback.walk_stack(sys._getframe()):
        module = frame.f_globals.get("__name__", "")
        if module != __name__ and module.partition(".")[0] not in sys.stdlib_module_names:
            return frame.f_code.co_filename
    return ""


class Watch:
    """From its making to the end of the process, notes each input as it was when first touched."""

    def __init__(self, root: str, scratch: str) -> None:
        self.files: dict[tuple[str, str], str] = {}
        self.variables: set[str] = set()
        self.complete = True
        """False if the page started a program or used the network."""
        self._busy = threading.local()
        folders = (sys.prefix, sys.base_prefix, "/proc", "/sys", "/dev", "/usr/share", scratch)
        self._system = tuple(
            f"{folder}{os.sep}" for folder in folders if not Path(root).is_relative_to(folder)
        )
        self._book = f"{root}{os.sep}"
        sys.addaudithook(self._audit)
        sys.meta_path.insert(0, self)
        self._watch_probes()
        self._watch_environment()

    def find_spec(self, name: str, folders: Sequence[str] | None = None, _target: object = None) -> None:
        """Finds nothing, but notes the files whose coming would change what an import finds."""
        stem = name.rpartition(".")[2]
        for folder in sys.path if folders is None else folders:
            for ending in (".py", f"{os.sep}__init__.py"):
                self._note("file", f"{folder or '.'}{os.sep}{stem}{ending}")

    def note_modules(self) -> None:
        """Those that were loaded before the watch began."""
        for module in list(sys.modules.values()):
            self._note("file", getattr(module, "__dict__", {}).get("__file__"))

    def note_named_files(self, source: str) -> None:
        """Compiled code opens files unseen, but a cell usually spells out their names."""
        for name in re.findall(r"""["']([^"'\s]+\.\w+)["']""", source):
            self._note("file", name)

    def _audit(self, event: str, arguments: tuple[Any, ...]) -> None:
        if event in _UNSEEN:
            self.complete = False
        elif event in _READS and "importlib._bootstrap" not in sys._getframe(1).f_code.co_filename:
            self._note(_READS[event], "." if arguments[0] is None else arguments[0])

    def _note(self, kind: str, name: object) -> None:
        if getattr(self._busy, "now", False) or not isinstance(name, str | bytes | os.PathLike):
            return
        self._busy.now = True
        try:
            # Not resolved: a link on the way may point somewhere else next time.
            path = os.path.join(os.getcwd(), os.fsdecode(name))  # noqa: PTH109, PTH118
            if (kind, path) not in self.files and not self._installed(path):
                self.files[kind, path] = state(kind, Path(path))
        finally:
            self._busy.now = False

    def _installed(self, path: str) -> bool:
        """Whether a file belongs to the system or to another package, whose version stands for it."""
        if path.startswith(f"{PACKAGE}{os.sep}"):
            return False
        within_book = path.removeprefix(self._book)
        return "site-packages" in within_book or f"{path}{os.sep}".startswith(self._system)

    def _watch_probes(self) -> None:
        def watched(probe: Callable[..., Any]) -> Callable[..., Any]:
            @wraps(probe)
            def ask(*arguments: Any, **options: Any) -> Any:
                self._note("file", arguments[0] if arguments else options.get("path"))
                return probe(*arguments, **options)

            for able in (os.supports_fd, os.supports_dir_fd, os.supports_follow_symlinks):
                able.update([ask] * (probe in able))
            return ask

        for module, names in _PROBES.items():
            for name in names:
                setattr(module, name, watched(getattr(module, name)))

    def _watch_environment(self) -> None:
        variables, installed = self.variables, self._installed

        class Watched(type(os.environ)):  # type: ignore[misc]
            def __getitem__(self, name: Any) -> Any:
                if not isinstance(name, _Passed):
                    variables.add(os.fsdecode(name).upper() if os.name == "nt" else os.fsdecode(name))
                return super().__getitem__(name)

            def __iter__(self) -> Iterator[Any]:
                if self is os.environ and installed(_caller()):
                    return map(_Passed, super().__iter__())
                variables.add("")
                return super().__iter__()

        for environment in (os.environ, getattr(os, "environb", os.environ)):
            environment.__class__ = Watched
