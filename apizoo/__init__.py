"""What exists and what is asked: catalogs of APIs, and their tasks."""

from apizoo.errors import InputError
from apizoo.formats.storage import save_catalog
from apizoo.model import Api, Catalog, Parameter, Task
from apizoo.sources.locate import add_catalog, catalog_names, load_catalog

__all__ = [
    "Api",
    "Catalog",
    "InputError",
    "Parameter",
    "Task",
    "add_catalog",
    "catalog_names",
    "load_catalog",
    "save_catalog",
]
