"""From a result to the bytes of its figure."""

import io
import warnings
from importlib import import_module
from pkgutil import iter_modules

import numpy as np
from matplotlib import rc_context

from services import figures
from services.errors import InvalidRequestError
from services.figures.style import STYLE, draw

# Importing a module registers its drawing.
for _module in iter_modules(figures.__path__):
    import_module(f"{figures.__name__}.{_module.name}")


def draw_figure(result: object, image_format: str) -> bytes:
    """The figure of any result that has one, as "svg" or "png"."""
    image = io.BytesIO()
    with rc_context(STYLE), warnings.catch_warnings(), np.errstate(all="ignore"):
        # A name may have characters that the font lacks, and a result may have been edited.
        warnings.simplefilter("ignore", UserWarning)
        try:
            draw(result).savefig(image, format=image_format, metadata={"Date": None})
        except (ValueError, OverflowError) as error:
            problem = "Its numbers cannot be drawn. Send the response as it was returned."
            raise InvalidRequestError("not_drawable", problem) from error
    return image.getvalue()
