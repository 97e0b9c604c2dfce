"""The error for a model that cannot answer any more. Bad input is `apizoo.InputError`."""


class ModelError(Exception):
    """No further request can succeed: a bad key, an unknown model, a dead server, or a wish it cannot honour."""
