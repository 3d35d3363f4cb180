"""Showing an object in a notebook."""

from exactgam.display.document import Document


class Displayed:
    """An object that a notebook shows as its `document`."""

    def document(self) -> Document:
        """What to show."""
        raise NotImplementedError

    def _repr_html_(self) -> str:
        return self.document().html()

    def _repr_markdown_(self) -> str:
        return self.document().markdown()

    def _repr_latex_(self) -> str:
        return self.document().latex()
