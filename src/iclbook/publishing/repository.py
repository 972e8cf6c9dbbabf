"""Links to the book's repository, if it has a public address."""

import os
import posixpath
import re
from urllib.parse import quote

from iclbook.errors import InputError
from iclbook.pages.book import Book
from iclbook.pages.cells import Page


def repository(book: Book) -> str | None:
    """`OWNER/NAME` on GitHub, from `_config.yml` or else GITHUB_REPOSITORY."""
    if not (url := _setting(book, "url")):
        return os.environ.get("GITHUB_REPOSITORY") or None
    if not (match := re.fullmatch(r"https://github\.com/([\w.-]+/[\w.-]+?)(?:\.git)?/?", url)):
        raise InputError(f"the repository must be https://github.com/OWNER/NAME, got {url!r}")
    return match[1]


def repository_links(book: Book, page: Page) -> dict[str, str]:
    """Button text to address."""
    if not (name := repository(book)):
        return {}
    branch, source = _branch(book), posixpath.join(_setting(book, "path_to_book"), page.file)
    launch = (
        f"https://mybinder.org/v2/gh/{name}/{quote(branch, safe='')}?urlpath={quote(launch_path(book, page))}"
    )
    links = {"Run in Binder": launch} if page.code_cells else {}
    return links | {"Source": f"https://github.com/{name}/blob/{quote(branch)}/{quote(source)}"}


def install_address(book: Book) -> str | None:
    """What to give pip, to install the package from the repository."""
    name, folder = repository(book), _setting(book, "path_to_book")
    within = f"#subdirectory={folder}" if folder else ""
    return name and f"git+https://github.com/{name}@{_branch(book)}{within}"


def notebook_file(book: Book, page: Page) -> str:
    return f"{book.short_names[page.name]}.ipynb"


def launch_path(book: Book, page: Page) -> str:
    """Where JupyterLab finds the page, once `.binder/postBuild` or `make lab` has written the notebooks."""
    return f"lab/tree/notebooks/{notebook_file(book, page)}"


def _branch(book: Book) -> str:
    return _setting(book, "branch") or "main"


def _setting(book: Book, name: str) -> str:
    return str((book.config.get("repository") or {}).get(name) or "")
