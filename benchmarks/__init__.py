"""Measurements of the running service. docs/performance.md reports them."""

import os

from app.workers.threads import ONE_THREAD

# The peers and the measuring process get the one thread that booksum gives itself.
os.environ.update(ONE_THREAD)
