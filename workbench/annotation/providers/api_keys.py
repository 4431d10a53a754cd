"""Which key a model gets, and the user's consent to an address that only a session names."""

import os
from urllib.parse import urlsplit

from workbench.annotation.orders import Model, Order
from workbench.files import consent


def key_for(model: Model) -> str:
    """The key in the environment. One for any server is withheld if the user has tied it to another."""
    home = os.environ.get(model.kind.address_variable)
    if model.kind.any_server and home and urlsplit(home).netloc != model.host:
        return ""
    return os.environ.get(model.kind.key_variable, "").strip()


def _permission(model: Model) -> str:
    return model.name if model.kind.is_local else f"{model.kind.key_variable} to {model.base_url}"


def is_trusted(model: Model) -> bool:
    """Whether the address is the vendor's, is set in the environment, or was allowed on this machine."""
    homes = (model.kind.address, os.environ.get(model.kind.address_variable, ""))
    own = model.base_url in [home.strip().rstrip("/") for home in homes]
    return own or consent.is_allowed(_permission(model))


def remember_typed(order: Order) -> None:
    """The user named the model and address of an order that resumes no stored one."""
    if order.resumes is None:
        consent.allow(_permission(order.model))


def require_consent(order: Order) -> None:
    """Raise `NeedsConsent` if resuming would send a key, or load a model, on the session's word alone."""
    model = order.model
    if order.resumes is None:
        return
    if model.kind.is_local:
        from workbench.files import hub

        consent.require(hub.model_needs(model.name))
    elif key_for(model) and not is_trusted(model):
        what = f"your {model.kind.key_variable}, the task's texts and the raters' attributes"
        consent.require({_permission(model): f"send {what} to {model.base_url}"})
