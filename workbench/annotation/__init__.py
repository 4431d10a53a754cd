"""Human ratings, persona prompts, and the runs that have a model answer them."""

from workbench.annotation.orders import Design, Model, Order
from workbench.annotation.prompts.scale import Scale
from workbench.annotation.records import Answer

__all__ = ["Answer", "Design", "Model", "Order", "Scale"]
