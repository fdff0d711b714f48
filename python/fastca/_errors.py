"""Exceptions and warnings. The extension raises these too."""


class FastcaError(Exception):
    """A job gave no result."""


class InputError(FastcaError, ValueError):
    """A bad model, suite or setting, or input past a stated limit."""


class UnsatisfiableError(FastcaError):
    """The constraints allow no row. The message names those that conflict."""


class LimitError(FastcaError):
    """A count ran out of time or memory."""


class ModelWarning(UserWarning):
    """The model is odd, though its meaning is not in doubt."""
