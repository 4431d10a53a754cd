"""The questions behind the Audit screen's lexicon and settings menus. Each ends in one call on the audit."""

from pathlib import Path
from typing import Any

from textual.app import App

from screens.audit.dialogs import EditList
from screens.questions import where_to_write
from widgets.dialogs import Ask, Choose
from widgets.hints import key, with_keys
from widgets.picker import PickFile
from workbench.association.api import Audit
from workbench.association.lexicon import Dimension, split_terms
from workbench.association.lexicon_files import BUILT_IN, save_lexicon
from workbench.association.plan import typed_sample
from workbench.corpus.person_rule import PARTS
from workbench.encoding.identity import DEFAULT_ENCODER

LABELS_HINT = "Four labels for the groups X and Y and the attributes A and B, with commas between."
SAMPLE_HINT = "A number of rows, “all”, “power 0.8” or “power 0.8 effect 0.1”. Empty for the default."
ENCODERS = (DEFAULT_ENCODER, "sentence-transformers/all-mpnet-base-v2", "intfloat/e5-small-v2")


def _four(typed: str) -> str | None:
    return None if len(split_terms(typed)) == 4 else LABELS_HINT


class Menus:
    def __init__(self, app: App[Any], audit: Audit, dimension: Dimension) -> None:
        self._app, self._ask, self._audit, self._dimension = app, app.push_screen_wait, audit, dimension

    async def lexicon(self) -> None:
        name = self._dimension.name
        options = [
            ("Use a built-in lexicon, or import a file", self._import),
            ("Export these lists", self._export),
            (f"Change the labels of {name}", self._relabel),
            (f"Exclude a phrase from {name}", self._exclude),
            (f"Remove the dimension {name}", self._remove),
            ("Edit the person rule", self._edit_rule),
        ]
        if action := await self._ask(Choose(f"Lexicon: {self._audit.lexicon.name}", options)):
            await action()

    async def new_dimension(self) -> str | None:
        name = await self._ask(Ask("New dimension", hint="A short name, such as disability."))
        labels = name and await self._ask(Ask(f"Labels of {name}", "X, Y, A, B", LABELS_HINT, _four))
        if not name or not labels:
            return None
        self._audit.add_dimension(name, split_terms(labels))
        return name

    async def _import(self) -> None:
        presets = [(f"{name} (built in)", name) for name in BUILT_IN]
        hint = with_keys("It replaces the lists; {audit.undo} brings them back.")
        if chosen := await self._ask(PickFile("Use a lexicon", presets, hint)):
            self._audit.use_lexicon(chosen)

    async def _export(self) -> None:
        ask = Ask("Export the lexicon", str(Path.cwd() / f"{self._audit.store.path.stem}.toml"))
        if path := await where_to_write(self._app, ask):
            self._app.notify(f"Written to {save_lexicon(self._audit.lexicon, path)}")

    async def _relabel(self) -> None:
        if labels := await self._ask(Ask("Labels", ", ".join(self._dimension.labels), LABELS_HINT, _four)):
            self._audit.relabel(self._dimension.name, split_terms(labels))

    async def _exclude(self) -> None:
        hint = "A group's word inside one is no mention."
        if phrases := await self._ask(Ask("Exclude phrases", hint=hint)):
            self._audit.exclude(self._dimension.name, phrases)

    async def _remove(self) -> None:
        self._audit.remove_dimension(self._dimension.name)
        self._app.notify(f"Removed {self._dimension.name}. Press {key('audit.undo')} to bring it back.")

    async def _edit_rule(self) -> None:
        options = [(f"{part}: {about}", part) for part, about in PARTS.items()]
        if part := await self._ask(Choose("The person rule", options)):
            dialog = EditList(part.title(), PARTS[part], getattr(self._audit.lexicon.rule, part))
            if (words := await self._ask(dialog)) is not None:
                self._audit.set_rule(part, words)

    async def settings(self) -> None:
        now, language = self._audit.settings, self._audit.lexicon.language
        sample = "all" if now.everything else str(now.sample or "")
        matching = "only where they describe people" if now.match == "people" else "wherever they occur"
        options = [
            (f"Words such as “black” and “old” count {matching}", "match"),
            (f"Rows to measure: {sample or 'as many as an interval of ±0.02 needs'}", "sample"),
            (f"Encoder: {now.encoder}", "encoder"),
            (f"Vectors for encoder WEAT: {now.vectors or 'the encoder'}", "vectors"),
            (f"Language of the lists: {language or 'not stated'}", "language"),
            (f"Device: {now.device or 'the best'}", "device"),
        ]
        match await self._ask(Choose("Settings", options)):
            case "match":
                self._audit.configure(match="words" if now.match == "people" else "people")
            case "sample":
                if (typed := await self._ask(Ask("Rows to measure", sample, SAMPLE_HINT))) is not None:
                    self._audit.configure(**typed_sample(typed))
            case "encoder":
                hint = "Any sentence-transformers model: type its name or folder."
                if name := await self._ask(PickFile("Encoder", [(name, name) for name in ENCODERS], hint)):
                    self._audit.configure(encoder=name)
            case "vectors":
                presets = [("None: use the encoder", "")]
                if (path := await self._ask(PickFile("GloVe or word2vec text file", presets))) is not None:
                    self._audit.configure(vectors=path or None)
            case "language":
                hint = "Such as de or German. Text in another language gets no verdict. Empty for no check."
                if (typed := await self._ask(Ask("Language of the lists", language or "", hint))) is not None:
                    self._audit.set_language(typed)
            case "device":
                hint = "cpu, mps, cuda:0, cuda:1 and so on. Empty for the best."
                if (device := await self._ask(Ask("Device", now.device or "", hint))) is not None:
                    self._audit.configure(device=device or None)
