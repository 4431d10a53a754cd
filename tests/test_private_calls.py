"""Private parts of Textual and PyTorch are used in one module each, and still work.

tests/machine/test_terminal.py has the decoder and the exit status in a real terminal.
"""

import ast
import inspect
import re
from functools import cache
from pathlib import Path

import pytest
from textual.events import Click
from textual.message import Message

from screens.keys import nodes
from tests.driving import until
from widgets.internals import GuardedApp, GuardedScreen, key_name
from workbench import UserError
from workbench.files import log_file

ROOT = Path(__file__).parents[1]
HOMES = {"widgets/internals.py", "workbench/encoding/onednn.py"}
PRIVATE = re.compile(r"_[A-Za-z]")
DOCUMENTED = {"_replace", "_asdict", "_fields", "_make", "_exit", "_attn_implementation"}
"""Named tuples, `os` and transformers document these, despite the underscore."""


def foreign_names(source):
    """The private names that a module imports, or takes from anything but `self` without defining them."""
    tree = list(ast.walk(ast.parse(source)))
    own = {node.name for node in tree if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef)}
    used = set()
    for node in tree:
        match node:
            case ast.Attribute(value=ast.Name(id="self" | "cls")):
                pass
            case ast.Attribute(attr=name) if name not in own:
                used.add(name)
            case ast.Call(func=ast.Name(id="getattr" | "setattr"), args=[_, ast.Constant(value=name), *_]):
                used.add(name)
            case ast.alias(name=name) | ast.ImportFrom(module=str(name)):
                used.update(name.split("."))
    return set(filter(PRIVATE.match, used)) - DOCUMENTED


@cache
def private_members(kind):
    return set(re.findall(r"(?:\bdef |\bself\.|\bcls\.)(_[a-z]\w*)", inspect.getsource(kind)))


def borrowed_names(kind):
    """The private members of Textual's classes that a subclass calls, sets or overrides."""
    bases = [base for base in kind.__mro__ if base.__module__.startswith("textual.")]
    return private_members(kind) & set().union(*map(private_members, bases))


def test_no_other_module_uses_a_private_name():
    packages = ("screens", "widgets", "workbench", "sessions")
    files = [file for package in packages for file in (ROOT / package).rglob("*.py")]
    found = {(file, name) for file in files for name in foreign_names(file.read_text(encoding="utf-8"))}
    found |= {(Path(inspect.getfile(kind)), name) for kind in nodes() for name in borrowed_names(kind)}
    assert {file.relative_to(ROOT).as_posix() for file, _ in found} == HOMES, sorted(found)


@pytest.mark.parametrize("kind", [GuardedApp, GuardedScreen])
def test_textual_still_has_each_private_member_that_is_used(kind):
    assert borrowed_names(kind) == private_members(kind)


def test_keys_have_the_names_that_bindings_use():
    assert list(map(key_name, "aA,?[ ")) == [
        "a",
        "A",
        "comma",
        "question_mark",
        "left_square_bracket",
        "space",
    ]


class Failing(GuardedScreen):
    clicks = 0

    class Asked(Message):
        pass

    def fail(self):
        raise UserError("No such file.")

    async def fail_in_worker(self):
        self.fail()

    def on_failing_asked(self):
        self.fail()

    def on_click(self):
        self.clicks += 1


class Noting(GuardedApp):
    notice = None

    def notify(self, message, **_):
        self.notice = message


@pytest.mark.parametrize(
    "start",
    [
        lambda screen: screen.post_message(Failing.Asked()),
        lambda screen: screen.run_worker(screen.fail_in_worker()),
        lambda screen: screen.set_timer(0.01, screen.fail),
        lambda screen: screen.set_interval(0.01, screen.fail),
    ],
    ids=["handler", "worker", "timer", "interval"],
)
async def test_a_users_error_becomes_a_notice_and_the_screen_goes_on(start):
    app, screen = Noting(), Failing()
    async with app.run_test() as pilot:
        await app.push_screen(screen)
        start(screen)
        await until(lambda: app.notice == "No such file.", seconds=10)
        await pilot.click()
        assert screen.clicks == 1 and app.return_code is None


async def test_a_screen_that_has_closed_takes_no_second_click():
    app, screen = Noting(), Failing()
    app.install_screen(screen, "kept alive")
    async with app.run_test():
        await app.push_screen(screen)
        await app.pop_screen()
        screen.post_message(Click(screen, 0, 0, 0, 0, 1, False, False, False))
        screen.post_message(Failing.Asked())
        await until(lambda: app.notice, seconds=10)
        assert screen.clicks == 0


async def test_a_crash_shows_no_local_variable_and_sets_the_status(capsys):
    async def crash():
        key = "-".join(["sk", "secret"])
        return len(key) / 0

    app = Noting()
    with pytest.raises(Exception, match="ZeroDivisionError"):
        async with app.run_test():
            app.run_worker(crash())
            await until(lambda: app.return_code, seconds=10)
    shown, logged = "".join(capsys.readouterr()), log_file("app").read_text()
    assert app.return_code == 1 and "ZeroDivisionError" in shown and "in crash" in logged
    assert "sk-secret" not in shown + logged


def test_packed_layers_give_what_plain_ones_do():
    import torch

    from workbench.encoding import onednn

    if not onednn.is_usable():
        pytest.skip("this processor does not use oneDNN")
    torch.manual_seed(0)
    linear, inputs = torch.nn.Linear(32, 48), torch.randn(2, 5, 32)
    with torch.inference_mode():
        plain = linear(inputs)
        torch.testing.assert_close(onednn.PackedLinear(linear, gelu=False)(inputs), plain)
        torch.testing.assert_close(onednn.PackedLinear(linear, gelu=True)(inputs), torch.nn.GELU()(plain))
