"""Each program ends in an object that has no `fly`. The finding names the class that the checker arrived at."""

import pytest

from support.environments import faults

START = "import harbour\nfrom harbour import *\nport = Harbour()\n"
BOAT, ANCHOR = "harbour.Boat.fly", "harbour.Anchor.fly"


@pytest.mark.parametrize(
    ("program", "invented"),
    [
        ("Boat().sail().sail().fly()", BOAT),
        ("Boat().anchor.fly()", ANCHOR),
        ("Boat().crates()[0].fly()", "harbour.cargo.Crate.fly"),
        ("port.boats[0].fly()", BOAT),
        ("for boat in port.boats: boat.fly()", BOAT),
        ("[boat.fly() for boat in port.boats]", BOAT),
        ("for n, boat in enumerate(sorted(port.boats)): boat.fly()", BOAT),
        ("[each.anchor for each in port.boats][0].fly()", ANCHOR),
        ("for name, boat in {'a': Boat()}.items(): boat.fly()", BOAT),
        ("with port as boat: boat.fly()", BOAT),
        ("with port.moored() as boat: boat.fly()", BOAT),
        ("async def f():\n async with port as anchor: anchor.fly()", ANCHOR),
        ("async def f():\n async for boat in port: boat.fly()", BOAT),
        ("async def f(): (await port.launch()).fly()", BOAT),
        ("async def f():\n later = port.launch()\n (await later).fly()", BOAT),
        ("boat, anchor = port.pair()\nanchor.fly()", ANCHOR),
        ("(port + port).fly()", ANCHOR),
        ("port.find().fly()", ANCHOR),
        ("port.find(many=True)[0].fly()", BOAT),
        ("first([Anchor()]).fly()", ANCHOR),
        ("port.boats.each(lambda boat: boat.fly())", BOAT),
        ("def visit(boat): boat.fly()\nport.boats.each(visit)", BOAT),
        ("documented().fly()", ANCHOR),
        ("undeclared().fly()", BOAT),
        ("harbour.engine.start().fly()", ANCHOR),
        ("def f(boat: Boat): boat.fly()", BOAT),
        ("def f(boats: 'list[harbour.Boat] | None' = None): boats[0].fly()", BOAT),
        ("boat: Boat = anything()\nboat.fly()", BOAT),
        ("def is_late(boat): return boat.fly()\nis_late(Boat())", BOAT),
        ("def make(): return Anchor()\nmake().fly()", ANCHOR),
        ("def use(thing): thing.fly()\nuse(Anchor())", ANCHOR),
        ("class Trip:\n def go(self): self.boat.fly()\n def __init__(self): self.boat = Boat()", BOAT),
        ("class Trip:\n @property\n def boat(self): return Boat()\nTrip().boat.fly()", BOAT),
        ("class Yacht(Boat):\n def race(self): self.sail().fly()", BOAT),
        ("try: pass\nexcept Anchor as error: error.fly()", ANCHOR),
        ("thing = Boat() if anything() else Anchor()\nthing.fly()", BOAT),
        ("'a b'.split()[0].fly()", "str.fly"),
        ("import pathlib\n(pathlib.Path('a') / 'b').parent.fly()", "pathlib.Path.fly"),
        ("with open('a', 'rb') as file: file.read().fly()", "bytes.fly"),
        ("with open('a') as file: file.read().fly()", "str.fly"),
    ],
)
def test_an_object_is_followed(toy, program, invented):
    assert faults(toy, START + program) == [invented]


@pytest.mark.parametrize(
    "program",
    [
        "port.either().drop()",
        "port.boats[0].board()",  # it may be a Ferry
        "port.boats[0].tow()",  # or a Tug, whose module nothing has imported
        "port.boats[0].sail(cars=3)",
        "anything().fly()",
        "Barge().unload().fly()",
        "print(input.shape)",
        "port.book(...)",
        "encode(return_tensors='pt').shape",
        "thing = Boat()\nif anything(): thing = Anchor()\nthing.drop()",
        "thing = Boat()\nthing = Anchor()\nthing.drop()",
        "def use(thing):\n if isinstance(thing, Anchor): thing.drop()\nuse(Boat())",
        "def use(thing):\n if hasattr(thing, 'drop'): thing.drop()\nuse(Boat())",
        "def use(thing): thing.drop()\nuse(Boat())\nregistry = [use]",
        "def use(thing: Boat): thing.drop()\nuse(Anchor())",
        "things = [Boat()]\nthings.append(Anchor())\nthings[1].drop()",
        "rows = [{'a': Boat()}]\nfor row in rows: row['a'] = Anchor()\nfor row in rows: row['a'].drop()",
        "parts = 'a b'.split()\nparts[1] = Anchor()\nparts[1].drop()",
        "def use(names: list): names.drop()\nuse(anything())",
        "class Trip:\n def __init__(self, thing: Boat): thing.drop()\nTrip(Anchor())",
        "def use(thing, is_anchor=False):\n if is_anchor: thing.drop()\nuse(Boat())",
        "thing = []\ndef use(): thing.drop()\ndef load():\n global thing\n thing = Anchor()",
        "thing = [1]\nif type(thing) is dict: thing.items()",
        "import enum\nenum.Enum('Colour', ['RED']).RED",
        "import sys\nsys.stdout.getvalue()",
        "boat = Boat()\nboat.crew = 3\nprint(boat.crew)",
        "boat = Boat()\nsetattr(boat, input(), 3)\nprint(boat.crew)",
        "class Yacht(Boat):\n def race(self): ...\nYacht().sail().race()",
        "class Yacht(Boat):\n def __getattr__(self, name): ...\nYacht().fly()",
        "class Yacht(Boat, anything()): ...\nYacht().fly()",
        "class Yacht(Boat):\n def go(self): self.race()\nclass Racer(Yacht):\n def race(self): ...",
        "import enum\nclass Colour(str, enum.Enum):\n RED = 'r'\nColour.RED.value",
        "import asyncio\nasync def f(): (await asyncio.create_task(port.launch())).sail()",
        "from unittest import mock\nwith mock.patch('harbour.cruise'): harbour.cruise.assert_called()",
        "try: Boat().sail()\nexcept AttributeError: Boat().row()",
        "import pytest\nwith pytest.raises(TypeError): Boat(colour=1)",
    ],
)
def test_what_may_be_right_is_no_fault(toy, program):
    assert faults(toy, START + program) == []


def test_a_chain_has_one_fault_and_the_rest_is_unchecked(toy):
    findings = toy.judge(START + "Boat().fly().land()").findings
    assert [each.status for each in findings[-3:]] == ["real", "invented", "unchecked"]


def test_a_long_chain_of_variables_is_followed_to_its_end(toy):
    assert faults(toy, START + "boat = Boat()\n" + "boat = boat.sail()\n" * 500 + "boat.fly()") == [BOAT]


def test_a_subclass_with_no_constructor_calls_its_base(toy):
    judgement = toy.judge(START + "class Yacht(Boat): ...\nYacht('Ada')")
    assert "harbour.Boat" in [each.api for each in judgement.findings]
