"""What every result can do to show itself."""

from __future__ import annotations

PAGE_SUFFIXES = (".html", ".htm")


class Displayed:
    """Pages are imported only when one is asked for."""

    inputs: frozenset[str] = frozenset()
    """The files that were read to make it, which `save` never replaces."""

    def page(self, subject: str = "") -> str:
        """One self-contained HTML document, headed by `subject`."""
        from tracelore.views.pages.page import page

        return page(self, subject)

    def _repr_html_(self) -> str:
        from tracelore.views.pages.page import fragment

        return fragment(self)
