"""The Compare screen."""

from screens.compare.screen import CompareScreen

__all__ = ["CompareScreen"]
