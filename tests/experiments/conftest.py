from importlib import import_module
from inspect import isclass, isfunction

import jax
import pytest
from beartype import beartype
from jaxtyping import jaxtyped

CHECKED = [f"iclbook.learners.{name}" for name in ("network", "flips", "streams", "transformer", "words")]


def check_shapes(owner, module):
    """Check each call against its annotations. jaxtyping's own import hook fails on Python 3.15."""
    for name, member in list(vars(owner).items()):
        if getattr(member, "__module__", None) == module:
            if isclass(member):
                check_shapes(member, module)
            elif isfunction(member):
                setattr(owner, name, jaxtyped(member, typechecker=beartype))


for module in CHECKED:
    check_shapes(import_module(module), module)


@pytest.fixture(autouse=True)
def no_rank_promotion():
    with jax.numpy_rank_promotion("raise"):
        yield
