"""Without a network, a model that cannot be loaded is explained by its real cause."""

import shutil

import pytest
from huggingface_hub import constants

from workbench import UserError, audit
from workbench.annotation.orders import Model as Annotator
from workbench.annotation.prompts.scale import Scale
from workbench.annotation.providers import connect
from workbench.encoding.identity import DEFAULT_ENCODER
from workbench.encoding.model import Model


@pytest.fixture
def offline_copy(tmp_path, monkeypatch):
    """A Hub cache that holds only the default encoder, and no network. Gives the encoder's folder."""
    Model(DEFAULT_ENCODER)
    name = "models--" + DEFAULT_ENCODER.replace("/", "--")
    shutil.copytree(f"{constants.HF_HUB_CACHE}/{name}", tmp_path / name, symlinks=False)
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path))
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    return next((tmp_path / name / "snapshots").iterdir())


def test_each_failure_has_its_own_cause(offline_copy):
    with pytest.raises(UserError, match="someone/absent has not been downloaded, and HF_HUB_OFFLINE is set"):
        Model("someone/absent")
    with pytest.raises(UserError, match="someone/absent has not been downloaded"):
        connect(Annotator.named("local:someone/absent"), Scale.parse("1-5"), 1)
    with pytest.raises(UserError, match="not a model that generates text"):
        connect(Annotator.named(f"local:{DEFAULT_ENCODER}"), Scale.parse("1-5"), 1)
    with pytest.raises(UserError, match="someone/absent has not been downloaded"):
        audit("someone/absent")
    (offline_copy / "model.safetensors").write_bytes(b"cut short")
    with pytest.raises(UserError, match=r"Cannot load the encoder '\S+'\. .*header"):
        Model(DEFAULT_ENCODER)
