"""Every operation on small, usual and ten-times inputs, beside the cost of its input and output.

That floor is the CPU to parse the request into Python values and to write the response from them
(orjson, csv, calamine or Polars), plus one round trip to `/health`. Arguments choose rows by name.
"""

import csv
import io
import sys
import timeit

import orjson
import polars as pl
from python_calamine import CalamineWorkbook

from app.http.multipart import read_parts
from benchmarks import jobs
from benchmarks.harness import (
    Request,
    connect,
    cpu_per_request,
    duration,
    heading,
    row,
    send,
    warm_up,
)
from tests.support import serve


def read_table(content):
    if content.startswith((b"PAR1", b"ARROW1")):
        return (pl.read_parquet if content.startswith(b"PAR1") else pl.read_ipc)(content)
    if content.startswith(b"PK"):
        book = CalamineWorkbook.from_filelike(io.BytesIO(content))
        return book.get_sheet_by_index(0, load_merged_cells=False).to_python()
    return list(csv.reader(io.StringIO(content.decode())))


def input_and_output(request, response):
    def seconds(work):
        return min(timeit.repeat(work, number=1, repeat=3))

    if request.content_type == "application/json":
        reading = seconds(lambda: orjson.loads(request.body))
    else:
        upload = dict(read_parts(request.content_type.encode(), request.body))["files"]
        reading = seconds(lambda: read_table(upload.content))
    if response.startswith(b"<"):
        return reading
    if response.startswith(b"{"):
        values = orjson.loads(response)
        return reading + seconds(lambda: orjson.dumps(values))
    table = read_table(response)
    if isinstance(table, pl.DataFrame):
        write = table.write_parquet if response.startswith(b"PAR1") else table.write_ipc
        return reading + seconds(lambda: write(io.BytesIO()))
    return reading + seconds(lambda: csv.writer(io.StringIO()).writerows(table))


def main():
    with serve() as server:
        warm_up(server)
        (round_trip,) = cpu_per_request((server, Request("/health", b"", method="GET")))
        heading("Job", "Sizes", "Small", "Usual", "Ten times")
        for name, sizes, build in (
            job for sweep in jobs.each("sweep").values() for job in sweep(server)
        ):
            if all(word in name for word in sys.argv[1:]):
                cells = []
                for request in map(build, sizes):
                    floor = round_trip + input_and_output(
                        request, send(connect(server.port), request)
                    )
                    (cost,) = cpu_per_request((server, request), rounds=1, seconds=0.5)
                    cells.append(f"{duration(cost)} ({cost / floor:.1f}x)")
                row(name, ", ".join(f"{size:,}" for size in sizes), *cells)


if __name__ == "__main__":
    main()
