"""Two releases of a toy package, in which each kind of change occurs once."""

from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

from support.environments import toy_environment

OLD = {
    "kiln/__init__.py": '''
        from kiln import shelves

        __version__ = "1.0"
        MAX_HEAT = 1300

        def fire(pot, heat=900, hrs=None, fast=False, **options):
            """Fire a pot."""

        def glaze(pot, colour="blue", thick=False):
            """Glaze a pot."""

        def cool(pot):
            """Let a pot cool."""

        def bake(pot):
            """Bake a pot.

            .. deprecated:: 0.9
                Use `fire` instead.
            """

        def weigh(pot):
            """Weigh a pot."""

        def polish(pot):
            """Polish a pot."""

        def smash(pot):
            """Smash a pot."""

        def dry(pot, wind=None):
            """Dry a pot."""

        def wheel():
            """Get the wheel."""
            return globals()["Wheel"]()

        class Wheel:
            """A potter's wheel."""

            def kick(self):
                """Kick it."""

            def spin(self, turns=1, loud=False):
                """Spin it."""

        class Bucket:
            """A bucket."""

            def fill(self):
                """Fill it."""
    ''',
    "kiln/shelves.py": "",
}
NEW = {
    "kiln/__init__.py": '''
        import warnings

        from kiln import shelves

        __version__ = "2.0"

        def fire(pot, heat=900, hours=None, **options):
            """Fire a pot.

            >>> fire(pot)
            """
            return options.get("fast")

        def glaze(pot, color="blue", thick=False):
            """Glaze a pot."""

        def cool_down(pot):
            """Let a pot cool."""

        def polish(pot):
            """Polish a pot."""
            warnings.warn("polish is deprecated since 2.0; use buff() instead", DeprecationWarning)

        def buff(pot):
            """Rub a pot until it shines."""

        def dry(pot, wind=None, fan=None):
            """Dry a pot."""
            if wind is not None:
                warnings.warn("The 'wind' argument is deprecated. Use 'fan' instead.", FutureWarning)

        def wheel() -> "Wheel":
            """Get the wheel."""

        class Wheel:
            """A potter's wheel."""

            def spin(self, turns=1):
                """Spin it."""

        def __getattr__(name):
            if name == "MAX_HEAT":
                warnings.warn("MAX_HEAT is deprecated", DeprecationWarning)
                return 1300
            raise AttributeError(name)
    ''',
    "kiln/shelves.py": '''
        def weigh(pot):
            """Weigh a pot."""
    ''',
}


@cache
def _folder():
    return TemporaryDirectory()


@cache
def pythons():
    """The older release's environment, and the newer's."""
    return [toy_environment(Path(_folder().name, name), files) for name, files in (("old", OLD), ("new", NEW))]
