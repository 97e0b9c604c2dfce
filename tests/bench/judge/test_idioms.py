"""However a program passes its values on, a function, an installed library, a tool and a route get one verdict."""

import json
from textwrap import dedent

import pytest

from apizoo import Task, load_catalog
from apizoo.model import Api, Catalog, Parameter, Shape
from bench import Judge
from support.environments import toy_environment

LIBRARY = """
from typing import Literal

def ship(weight: int, *, speed: Literal["slow", "fast", "express"] = "slow", insured: bool = False, note=None): ...
"""
FILES = {"post.py": LIBRARY, "pydantic.py": "class BaseModel: ...\ndef Field(default): ..."}
PROPERTIES = {
    "weight": {"type": "integer"},
    "speed": {"type": "string", "enum": ["slow", "fast", "express"], "default": "slow"},
    "insured": {"type": "boolean", "default": False},
    "note": {"type": ["string", "null"], "default": None},
}
SCHEMA = {"type": "object", "properties": PROPERTIES, "required": ["weight"]}
OPERATION = {"requestBody": {"required": True, "content": {"application/json": {"schema": SCHEMA}}}}
SPEC = {"openapi": "3.1.0", "servers": [{"url": "https://post.example"}], "paths": {"/ship": {"post": OPERATION}}}
# What each kind imports, and what stands before and after the keywords of its call.
CALLS = {
    "function": ("import post", "post.ship(", ")"),
    "installed library": ("import post", "post.ship(", ")"),
    "tool": ("", "ship(", ")"),
    "route": ("import requests", "requests.post('https://post.example/ship', json=dict(", "))"),
}

# In each, «…» is the call, and KEY and VALUE are the keyword and the value that the task pins.
IDIOMS = {
    "written out": "«weight=2, KEY=VALUE»",
    "a helper's parameter": """
        def send(how):
            return «weight=2, KEY=how»
        send(VALUE)""",
    "a parameter through two helpers": """
        def send(weight, how):
            return «weight=weight, KEY=how»
        def main():
            send(how=VALUE, weight=1 + 1)
        if __name__ == "__main__":
            main()""",
    "a default of a helper that is called": """
        def send(weight, how=VALUE):
            return «weight=weight, KEY=how»
        send(2)""",
    "a default that a call overrides": """
        def send(how="fast"):
            return «weight=2, KEY=how»
        send(VALUE)""",
    "a default of a helper that is not called": """
        def send(weight: int = 2, *, how: str = VALUE):
            return «weight=weight, KEY=how»""",
    "defaults that are those of the API": """
        def send(how=VALUE, insured=False, note=None):
            return «weight=2, KEY=how, insured=insured, note=note»""",
    "a default behind None": """
        def send(how=None):
            if how is None:
                how = VALUE
            return «weight=2, KEY=how»""",
    "a default behind or": """
        def send(how=None):
            return «weight=2, KEY=how or VALUE»""",
    "a return value": """
        def how():
            return VALUE
        «weight=2, KEY=how()»""",
    "a returned dictionary": """
        def options(weight):
            return {"weight": weight, "KEY": VALUE}
        «**options(2)»""",
    "a returned pair": """
        def settings():
            return 2, VALUE
        weight, how = settings()
        «weight=weight, KEY=how»""",
    "self.x": """
        class Sender:
            def __init__(self, how):
                self.how = how
            def send(self):
                return «weight=2, KEY=self.how»
        Sender(VALUE).send()""",
    "self.x in a class that is not used": """
        class Sender:
            def __init__(self, how=VALUE):
                self.options = {"KEY": how}
            def send(self):
                return «weight=2, **self.options»""",
    "a base's constructor": """
        class Base:
            def __init__(self, how):
                self.how = how
            def send(self):
                return «weight=2, KEY=self.how»
        class Sender(Base):
            def __init__(self):
                Base.__init__(self, VALUE)
        Sender().send()""",
    "a class attribute and a property": """
        class Sender:
            HOW = VALUE
            @property
            def how(self):
                return self.HOW
            def send(self):
                return «weight=2, KEY=self.how»""",
    "a dataclass": """
        from dataclasses import dataclass
        @dataclass
        class Settings:
            weight: int
            how: str = VALUE
        settings = Settings(2)
        «weight=settings.weight, KEY=settings.how»""",
    "a dataclass as a dictionary": """
        from dataclasses import asdict, dataclass
        @dataclass
        class Parcel:
            weight: int = 1
        @dataclass
        class Order(Parcel):
            KEY: str = "slow"
        «**asdict(Order(2, VALUE))»""",
    "a dataclass that is replaced": """
        from dataclasses import dataclass, replace
        @dataclass
        class Settings:
            how: str = "slow"
        «weight=2, KEY=replace(Settings(), how=VALUE).how»""",
    "a model's field": """
        from pydantic import BaseModel, Field
        class Settings(BaseModel):
            how: str = Field(default=VALUE)
        «weight=2, KEY=Settings().how»""",
    "a key that is set under try": """
        options = {"weight": 2}
        try:
            options["KEY"] = VALUE
        except OSError:
            pass
        «**options»""",
    "positions in a list": """
        for weight, row in enumerate([["slow", VALUE]], 2):
            «weight=weight, KEY=row[-1]»""",
    "a named tuple": """
        from typing import NamedTuple
        class Settings(NamedTuple):
            how: str = "slow"
        «weight=2, KEY=Settings(VALUE).how»""",
    "an enum": """
        from enum import Enum
        class How(str, Enum):
            BEST = VALUE
        «weight=2, KEY=How.BEST.value»""",
    "a dictionary that gains a key": """
        options = {"weight": 2}
        options["KEY"] = VALUE
        «**options»""",
    "a dictionary that is updated": """
        options = dict(weight=1)
        options.update(weight=2)
        options.setdefault("KEY", VALUE)
        «**options»""",
    "a dictionary that loses a key": """
        options = {"weight": 2, "KEY": VALUE, "made_up": 1, "other": 2}
        del options["made_up"]
        options.pop("other")
        «**options»""",
    "a dictionary that a helper fills": """
        def fill(target):
            target["KEY"] = VALUE
        options = {"weight": 2}
        fill(options)
        «**options»""",
    "a dictionary under two names": """
        options = same = {"weight": 2, "KEY": "slow"}
        same["KEY"] = VALUE
        «**options»""",
    "merged dictionaries": """
        DEFAULTS = {"weight": 1, "KEY": VALUE}
        «**({**DEFAULTS} | {"weight": 2})»""",
    "a dictionary without its empty values": """
        def send(how, note=None):
            options = {"weight": 2, "KEY": how, "note": note}
            return «**{name: value for name, value in options.items() if value is not None}»
        send(VALUE)""",
    "a dictionary of settings": """
        SETTINGS = {"post": {"how": VALUE}}
        «weight=SETTINGS.get("weight", 2), KEY=SETTINGS["post"]["how"]»""",
    "keywords that are passed on": """
        def send(**options):
            return «weight=2, **options»
        send(KEY=VALUE)""",
    "a key under a test of an argument": """
        def send(weight, how=None):
            options = {"weight": weight}
            if how:
                options["KEY"] = how
            return «**options»
        send(2, VALUE)""",
    "a loop over constants": """
        for how in (VALUE,):
            «weight=2, KEY=how»""",
    "a loop over rows": """
        for row in [{"weight": 2, "how": VALUE}, {"weight": 2, "how": VALUE}]:
            «weight=row["weight"], KEY=row["how"]»""",
    "a comprehension": "replies = [«weight=weight, KEY=how» for weight, how in zip([2], [VALUE])]",
    "a loop that builds the dictionary": """
        options = {}
        for name, value in [("weight", 2), ("KEY", VALUE)]:
            options[name] = value
        «**options»""",
    "a loop of retries": """
        def send(how):
            for attempt in range(3):
                try:
                    return «weight=2, KEY=how»
                except OSError:
                    continue
        send(VALUE)""",
    "a helper that is called twice": """
        def send(how):
            return «weight=2, KEY=how»
        send(VALUE)
        send(VALUE)""",
    "a closure": """
        def sender(how):
            return lambda weight: «weight=weight, KEY=how»
        sender(VALUE)(2)""",
    "a partial": """
        from functools import partial
        def send(weight, how):
            return «weight=weight, KEY=how»
        partial(send, how=VALUE)(2)""",
    "a coroutine": """
        import asyncio
        async def how():
            return VALUE
        async def main():
            «weight=2, KEY=await how()»
        asyncio.run(main())""",
    "a setting's default": """
        import os
        «weight=int(os.environ.get("WEIGHT", "2")), KEY=os.getenv("HOW", VALUE)»""",
    "an option's default": """
        import argparse
        parser = argparse.ArgumentParser()
        parser.add_argument("-s", "--how-soon", default=VALUE)
        arguments = parser.parse_args()
        «weight=2, KEY=arguments.how_soon»""",
    "a constant that decides": """
        IS_URGENT = True
        «weight=2, KEY=VALUE if IS_URGENT else "slow"»""",
    "text that is put together": '«weight=2, KEY="{}".format(VALUE.upper()).lower()»',
}
# Each with its keyword, its value, and the reason for its verdict.
ANSWERS = {
    "right": ("speed", "fast", "exact"),
    "wrong value": ("speed", "express", "wrong_argument"),
    "invented value": ("speed", "warp", "unknown_value"),
    "invented key": ("haste", "fast", "unknown_argument"),
}

# Programs that work, in each of which a value that would be a fault never reaches the call.
SOUND = {
    "a key that goes with its branch": """
        options = {"weight": 2}
        if is_local():
            options["haste"] = True
        if is_local():
            deliver(**options)
        else:
            «**options»""",
    "a key of a branch that returns": """
        def send(is_local):
            options = {"weight": 2}
            if is_local:
                options["haste"] = True
                return deliver(**options)
            return «**options»""",
    "a key for a newer version": """
        import sys
        options = {"weight": 2}
        if sys.version_info >= (4, 0):
            options["haste"] = True
        «**options»""",
    "keys that are filtered": """
        options = {"weight": 2, "haste": True}
        «**{name: value for name, value in options.items() if name in supported()}»""",
    "keys that are deleted by name": """
        options = {"weight": 2, "haste": True}
        for name in unsupported():
            del options[name]
        «**options»""",
    "a value that is tested first": """
        for how in ("fast", "warp"):
            if how in supported():
                «weight=2, speed=how»""",
    "a value that is replaced if it is refused": """
        def send(how="warp"):
            if how not in supported():
                how = "slow"
            return «weight=2, speed=how»""",
    "a value that its loop passes over": """
        for how in ("fast", "warp", "slow", "crawl"):
            if how == "warp":
                continue
            «weight=2, speed=how»
            if how == "slow":
                break""",
    "a default that its own branch rules out": """
        def send(how="auto"):
            if how != "auto":
                return «weight=2, speed=how»""",
    "a placeholder that another method replaces": """
        class Sender:
            def __init__(self):
                self.weight, self.how, self.options = None, "", {}
            def send(self):
                «weight=self.weight, speed=self.how»
                «**self.options»
            def configure(self, weight, how):
                self.weight, self.how = weight, how
                self.options["weight"] = weight""",
    "a keyword that a decorator may take": """
        @renaming(haste="speed")
        def send(**options):
            «weight=2, **options»
        send(haste="fast")""",
    "a key that code elsewhere may rename": """
        options = {"weight": 2, "haste": "fast"}
        modernise(options)
        «**options»""",
    "a dictionary that is changed in place": """
        options = same = {"weight": 2, "speed": "warp"}
        same |= {"speed": "fast"}
        «**options»""",
    "a value that the program refuses": """
        def refuse(how):
            if how == "warp":
                raise ValueError(how)
            assert how != "crawl"
        for how in ("fast", "warp", "crawl"):
            with suppress(ValueError, AssertionError):
                refuse(how)
                «weight=2, speed=how»""",
    "a variable that another function sets": """
        HOW = "unset"
        def configure(how):
            global HOW
            HOW = how
        def send():
            «weight=2, speed=HOW»""",
    "an attribute that a subclass replaces": """
        class Sender:
            how = "abstract"
            def send(self):
                «weight=2, speed=self.how»
        class Fast(Sender):
            how = "fast"
        """,
    "a default that is taken where the function is defined": """
        how = "fast"
        def send(speed=how):
            return «weight=2, speed=speed»
        how = "warp"
        send()""",
    "an attribute that is set by name": """
        class Settings:
            how = "warp"
        settings = Settings()
        setattr(settings, "how", "fast")
        «weight=2, speed=settings.how»""",
}

# Programs that may make the call with an invented key.
UNSOUND = {
    "under a test": """
        def send(how=None):
            options = {"weight": 2}
            if how is not None:
                options["haste"] = how
            return «**options»""",
    "beside keys that are not known": "«**{**settings(), 'haste': 1}»",
    "from the second turn": """
        options = {"weight": 2}
        while True:
            reply = «**options»
            options["haste"] = reply""",
}


@pytest.fixture(scope="module")
def judges(tmp_path_factory):
    folder = tmp_path_factory.mktemp("idioms")
    (folder / "tools.json").write_text(json.dumps([{"name": "ship", "parameters": SCHEMA}]))
    (folder / "spec.json").write_text(json.dumps(SPEC))
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("BENCH_HOME", str(folder / "home"))
        yield {
            "function": Judge(listed_function()),
            "installed library": Judge(load_catalog(f"env:{toy_environment(folder / 'toy', FILES)}")),
            "tool": Judge(load_catalog(str(folder / "tools.json"))),
            "route": Judge(load_catalog(str(folder / "spec.json"))),
        }


def listed_function():
    parameters = (
        Parameter("weight", required=True, shape=Shape(types=("integer",))),
        Parameter("speed", default="'slow'", shape=Shape(choices=("slow", "fast", "express"))),
        Parameter("insured", default="False"),
        Parameter("note", default="None"),
    )
    api = Api("post.ship", "post.ship(weight)", "", (), parameters)
    return Catalog("post", "signatures", "post", (api,), known={"post": ("ship",)})


def program(kind, idiom, key="speed", value="fast"):
    imports, opening, closing = CALLS[kind]
    code = dedent(idiom).replace("«", opening).replace("»", closing).replace("KEY", key).replace("VALUE", repr(value))
    return f"```python\n{imports}\n{code}\n```"


def task(kind):
    imports, opening, closing = CALLS[kind]
    return Task("1", "", (f"{imports}\n{opening}weight=2, speed='fast'{closing}".strip(),))


@pytest.mark.parametrize("answer", ANSWERS)
@pytest.mark.parametrize("idiom", IDIOMS)
def test_an_idiom_gets_one_verdict(judges, idiom, answer):
    key, value, reason = ANSWERS[answer]
    reasons = {kind: judges[kind].judge(program(kind, IDIOMS[idiom], key, value), task(kind)).reason for kind in CALLS}
    assert reasons == dict.fromkeys(CALLS, reason)


@pytest.mark.parametrize("answer", ["invented value", "invented key"])
@pytest.mark.parametrize("idiom", IDIOMS)
def test_an_invention_is_one_finding_with_no_task(judges, idiom, answer):
    key, value, reason = ANSWERS[answer]
    found = {kind: faults(judges[kind], program(kind, IDIOMS[idiom], key, value)) for kind in CALLS}
    assert found == {kind: [reason] for kind in CALLS}


@pytest.mark.parametrize("name", SOUND)
def test_a_value_that_is_not_certain_is_no_fault(judges, name):
    judged = {kind: judges[kind].judge(program(kind, SOUND[name])) for kind in CALLS}
    found = {
        kind: [each.name for each in judged[kind].findings if each.is_fault and "ship" in each.name] for kind in CALLS
    }
    assert found == {kind: [] for kind in CALLS}


@pytest.mark.parametrize("name", UNSOUND)
def test_a_key_that_may_be_given_is_checked(judges, name):
    judged = {kind: judges[kind].judge(program(kind, UNSOUND[name])) for kind in CALLS}
    found = {kind: [each.reason for each in judged[kind].findings if "haste" in each.name] for kind in CALLS}
    assert found == {kind: ["unknown_argument"] for kind in CALLS}


@pytest.mark.parametrize("kind", CALLS)
def test_a_call_in_a_loop_is_one_finding_unless_its_values_differ_in_their_faults(judges, kind):
    def found(speeds):
        judgement = judges[kind].judge(program(kind, f"for how in {speeds}:\n    «weight=2, speed=how»"))
        return [(each.status, each.name.rpartition(".")[2]) for each in judgement.findings if each.api]

    assert [status for status, _ in found(["slow", "fast", "express"])] == ["real"]
    assert found(["slow", "warp", "warp", "crawl"]) == [("invented", "warp"), ("invented", "crawl")]


@pytest.mark.parametrize("kind", CALLS)
def test_the_turns_of_a_loop_past_the_budget_are_unchecked(judges, kind):
    answer = program(kind, f"for how in {[*['fast'] * 80, 'warp']}:\n    «weight=2, speed=how»")
    assert [each.status for each in judges[kind].judge(answer).findings if each.api] == ["unchecked"]


@pytest.mark.parametrize("kind", CALLS)
def test_a_value_from_code_that_cannot_be_reached_serves_no_task(judges, kind):
    answer = program(kind, "def send(how):\n    «weight=2, speed=how»\nsend('slow')\nif False:\n    send('fast')")
    assert judges[kind].judge(answer, task(kind)).reason == "wrong_argument"


def faults(judge, answer):
    return [each.reason for each in judge.judge(answer).findings if each.is_fault]
