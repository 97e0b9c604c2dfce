"""Which names and keywords are certainly absent, which are real, and which are left unchecked."""

import pytest

from apizoo import InputError, Task
from support.environments import statuses

INVENTED, REAL = ("invented", "unknown_function"), ("real", "exists")
MAY_EXIST, OPEN = ("unchecked", "off_catalog"), ("unchecked", "open_arguments")
UNKNOWN_ARGUMENT = ("invented", "unknown_argument")


@pytest.mark.parametrize(
    ("program", "name", "expected"),
    [
        ("from harbour import Plane", "harbour.Plane", INVENTED),
        ("import harbour.planes", "harbour.planes", INVENTED),
        ("import harbour.cruise", "harbour.cruise", INVENTED),
        ("from harbour.cargo import Crate", "harbour.cargo.Crate", REAL),
        ("import airport", "airport", ("unchecked", "not_installed")),
        ("from harbour import *\nfly()", "harbour.fly", INVENTED),
        ("from harbour import *\nfrom airport import *\nfly()", "fly", MAY_EXIST),
        ("try: from harbour import Plane\nexcept ImportError: pass", "harbour.Plane", ("unchecked", "guarded")),
        ("harbour.Boat().board()", "harbour.Boat.board", INVENTED),  # it is no Ferry
        ("harbour.Harbour().boats[0].board()", "harbour.Ferry.board", MAY_EXIST),
        ("import typing\ntyping.NewType('Id', int)(5)", "typing.NewType", REAL),
        ("harbour.Anchor().weight", "harbour.Anchor.weight", INVENTED),
        ("harbour.Boat().wings", "harbour.Boat.wings", INVENTED),
        ("harbour.Boat().flag_", "harbour.Boat.flag_", REAL),
        ("harbour.Boat().fields", "harbour.Boat.fields", REAL),
        ("harbour.Boat().sponsor", "harbour.Boat.sponsor", MAY_EXIST),
        ("harbour.Radio().call()", "harbour.Radio.call", MAY_EXIST),
        ("harbour.Strict().call()", "harbour.Strict.call", INVENTED),
        ("harbour.Options().depth", "harbour.Options.depth", MAY_EXIST),
        ("import harbour, sonar\nharbour.Anchor().echo()", "harbour.Anchor.echo", MAY_EXIST),
        ("import harbour\nharbour.Anchor().echo()", "harbour.Anchor.echo", INVENTED),
        ("import os\nos.startfile('a')", "os.startfile", MAY_EXIST),
        ("import itertools\nitertools.flatten([])", "itertools.flatten", INVENTED),
        ("os.make_dirs('a')", "os.make_dirs", INVENTED),
        ("signal.butter(2, 0.1)", "signal.butter", MAY_EXIST),
        ("harbour.Barge(rig='ketch')", "harbour.Barge", REAL),
        ("harbour.Barge(sails=2)", "harbour.Barge.sails", UNKNOWN_ARGUMENT),
        ("harbour.Boat(colour=1)", "harbour.Boat.colour", UNKNOWN_ARGUMENT),
        ("harbour.Boat(rig='yawl')", "harbour.Boat.rig.yawl", ("invented", "unknown_value")),
        ("harbour.Boat().repaint()", "harbour.Boat.repaint.colour", ("misused", "missing_argument")),
        ("harbour.Boat().repaint('red', coats=2, gloss=True)", "harbour.Boat.repaint", REAL),
        ("harbour.Boat().repaint('red', layers=2)", "harbour.Boat.repaint.layers", UNKNOWN_ARGUMENT),
        ("harbour.Boat().log(wind=2)", "harbour.Boat.log.wind", OPEN),
        ("harbour.Harbour().book(seats=2)", "harbour.Harbour.book", REAL),
        ("harbour.Harbour().book(cars=2)", "harbour.Harbour.book.cars", UNKNOWN_ARGUMENT),
        ("harbour.cruise(speed=2)", "harbour.cruise.speed", OPEN),
        ("harbour.cruise(pace=2)", "harbour.cruise.pace", UNKNOWN_ARGUMENT),
        ("sorted([], cmp=len)", "sorted.cmp", UNKNOWN_ARGUMENT),
        ("import datetime\ndatetime.timedelta(years=1)", "datetime.timedelta.years", UNKNOWN_ARGUMENT),
    ],
)
def test_a_name(toy, program, name, expected):
    assert statuses(toy, program)[name] == expected


def test_another_import_may_add_a_name_that_was_absent_before(toy):
    assert statuses(toy, "import harbour\nharbour.Anchor().pong()")["harbour.Anchor.pong"] == INVENTED
    assert statuses(toy, "import harbour, sonar\nharbour.Anchor().ping()")["harbour.Anchor.ping"][0] == "real"


def test_a_fault_comes_with_the_nearest_name_and_its_signature(toy):
    name, keyword = (toy.judge(f"harbour.Boat().{call}").findings[-1] for call in ("sale()", "sail(knot=1)"))
    assert (name.suggestions[0], name.signature) == ("harbour.Boat.sail", "harbour.Boat().sail(knots=5)")
    assert (keyword.suggestions, keyword.signature) == (("knots",), "harbour.Boat().sail(knots=5)")
    assert toy.api("harbour.Boat().sail").call == "harbour.Boat().sail()"


@pytest.mark.parametrize(
    ("accept", "answer", "reason"),
    [
        ("harbour.Boat().sail(knots=7)", "import harbour\nfor each in harbour.Harbour().boats: each.sail(7)", "exact"),
        ("harbour.Boat().sail(knots=7)", "from harbour import Ferry\nFerry().sail(knots=7)", "exact"),
        ("harbour.Boat().sail(knots=7)", "from harbour import Boat\nBoat().sail()", "wrong_argument"),
        ("harbour.Boat().name", "from harbour import Boat\nprint(Boat().name)", "exact"),
        ("harbour.Boat().name", "from harbour import Boat\nprint(Boat().anchor)", "wrong_api"),
        ("sorted(x, reverse=True)", "sorted(names, reverse=True)", "exact"),
        ("sorted(x)", "sorted(names, reverse=True)", "wrong_argument"),
        ("print(harbour.cruise(3))", "harbour.cruise(knots=3)", "exact"),
        ("re.compile(p, re.I)", "import re\nre.compile('a', re.M)", "wrong_argument"),
        ("harbour.cruise(3)", "print('I do not know'.upper())", "no_call"),
    ],
)
def test_a_task(toy, accept, answer, reason):
    assert toy.judge(answer, Task("", "", (accept,))).reason == reason


def test_a_task_that_accepts_an_invention_is_refused(toy):
    with pytest.raises(InputError, match="only partly understood"):
        toy.judge("", Task("", "", ("harbour.Boat().fly()",)))


def test_a_real_name_that_is_imported_as_a_module_is_not_said_to_be_missing(toy):
    explanations = [toy.judge(f"import harbour.{name}").explanation for name in ("Boat", "Plane")]
    assert explanations == [
        "harbour.Boat is no module: write `from harbour import Boat`",
        "harbour.Plane does not exist",
    ]
