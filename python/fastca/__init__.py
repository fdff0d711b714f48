"""Small test suites that cover every possible combination of a few parameter values."""

from ._errors import FastcaError, InputError, LimitError, ModelWarning, UnsatisfiableError
from ._jobs import Suite, Verdict, check, count, generate, sample
from ._machines import check_on, generate_on
from ._model import Model
from ._native import __version__
from ._pytest import parametrize

__all__ = [
    "FastcaError",
    "InputError",
    "LimitError",
    "Model",
    "ModelWarning",
    "Suite",
    "UnsatisfiableError",
    "Verdict",
    "__version__",
    "check",
    "check_on",
    "count",
    "generate",
    "generate_on",
    "parametrize",
    "sample",
]
