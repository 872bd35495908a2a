from .image import draw_figure as draw_figure
