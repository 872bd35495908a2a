from .blending import blend_markets
from .comparison import compare_rows

__all__ = ["blend_markets", "compare_rows"]
