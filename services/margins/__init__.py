"""Removing a bookmaker's margin from prices, and putting one on probabilities."""

# Importing a module of definitions registers its methods.
from services.margins import closed_form, jsd, shin, transforms
from services.margins.batch import imply_batch, imply_shin_batch, remove_margins
from services.margins.inverse import add_margin
from services.margins.market import compare_methods, imply, imply_shin
from services.margins.method import Method, Terms
from services.margins.screening import price_sample
