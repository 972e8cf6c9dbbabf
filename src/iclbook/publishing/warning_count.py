"""How many warnings Sphinx has shown, for which it has no public count."""

import logging

from sphinx.application import Sphinx


class WarningCount(logging.Handler):
    """Listens to Sphinx's logger from its making until the next application starts."""

    def __init__(self, app: Sphinx) -> None:
        super().__init__(logging.WARNING)
        self.total, self._config = 0, app.config
        logging.getLogger("sphinx").addHandler(self)

    def emit(self, record: logging.LogRecord) -> None:
        kind, detail = (getattr(record, name, "") for name in ("type", "subtype"))
        self.total += {kind, f"{kind}.*", f"{kind}.{detail}"}.isdisjoint(self._config.suppress_warnings)
