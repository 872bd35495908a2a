from .blending import blend_markets
from .comparison import compare_rows
from .files.upload import compare_table

__all__ = ["blend_markets", "compare_rows", "compare_table"]
