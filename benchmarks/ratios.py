"""booksum beside its peers, in server CPU for each request. Arguments choose the sections."""

import sys

from benchmarks import jobs
from benchmarks.compare import PEERS, notes
from benchmarks.harness import (
    heading,
    warm_up,
)
from tests.support import serve

if __name__ == "__main__":
    sections = jobs.each("ratios")
    with serve() as booksum, serve(PEERS) as peers:
        warm_up(booksum)
        heading("Job", "booksum", "Against", "Its time", "Ratio", "Target")
        for name in sys.argv[1:] or sections:
            sections[name](booksum, peers)
    print("", *notes, sep="\n")
