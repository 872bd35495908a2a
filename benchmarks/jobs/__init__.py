"""What is measured, with a module for each part of the API.

ratios(ours, peer)  prints its rows of `make bench`, given the two servers.
sweep(server)       yields (name, three sizes, a function from a size to a request).
extremes()          yields (limit, description, build): build(0) is a request just inside that
                    default limit, and build(1) one just past it.
"""

from importlib import import_module
from pkgutil import iter_modules


def each(function):
    """That function of each module that has it, by the module's name."""
    modules = {m.name: import_module(f"{__name__}.{m.name}") for m in iter_modules(__path__)}
    return {name: getattr(m, function) for name, m in modules.items() if hasattr(m, function)}
