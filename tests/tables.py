"""Tables for tests, saved in each of the ways that people save them."""

import csv
import io
import re
import zipfile
from contextlib import suppress
from xml.sax.saxutils import escape

import openpyxl
import pyarrow as pa
import pyarrow.parquet

from tests.support import ROOT


def rows_of(path):
    return list(csv.reader((ROOT / path).read_text().splitlines()))


SEASON, RACES = rows_of("examples/season.csv")[:761], rows_of("examples/races.csv")


def text(rows, name="data.csv", encoding="utf-8", **dialect):
    out = io.StringIO()
    csv.writer(out, **{"lineterminator": "\n"} | dialect).writerows(rows)
    return name, out.getvalue().encode(encoding)


def workbook(*sheets):
    book, out = openpyxl.Workbook(), io.BytesIO()
    book.remove(book.active)
    for rows in sheets:
        sheet = book.create_sheet()
        for row in rows:
            sheet.append(row)
    book.save(out)
    return "data.xlsx", out.getvalue()


def edit(rows, columns, change):
    return [
        rows[0],
        *([change(c) if i in columns else c for i, c in enumerate(row)] for row in rows[1:]),
    ]


def with_cell(rows, line, column, value):
    changed = [list(row) for row in rows]
    changed[line - 1][column] = value
    return changed


def typed(rows):
    """With numbers in the columns that hold nothing else, as a program would read them."""
    columns = []
    for cells in zip(*rows[1:], strict=True):
        column = [cell or None for cell in cells]
        with suppress(ValueError):
            column = [float(cell) if cell else None for cell in cells]
        columns.append(column)
    return [rows[0], *map(list, zip(*columns, strict=True))]


def columnar(table, kind, **options):
    """Written by pyarrow, which shares no code with the reader. `table` may be a list of rows."""
    if isinstance(table, list):
        table = pa.table(list(map(list, zip(*table[1:], strict=True))), table[0])
    out = io.BytesIO()
    if kind == "parquet":
        pyarrow.parquet.write_table(table, out, **options)
    else:
        start = pa.ipc.new_file if kind == "arrow" else pa.ipc.new_stream
        with start(out, table.schema, options=pa.ipc.IpcWriteOptions(**options)) as writer:
            writer.write_table(table, max_chunksize=max(len(table) // 3, 1))
    return f"data.{kind}", out.getvalue()


def zipped(name, members):
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w", zipfile.ZIP_DEFLATED) as archive:
        for path, content in members.items():
            archive.writestr(path, content)
    return name, out.getvalue()


def rewritten(file, part, pattern, replacement):
    """A workbook with the XML of one of its parts changed."""
    with zipfile.ZipFile(io.BytesIO(file[1])) as archive:
        members = {path: archive.read(path).decode() for path in archive.namelist()}
    return zipped(file[0], members | {part: re.sub(pattern, replacement, members[part])})


def ods(rows, last_repeats=1):
    """As LibreOffice saves it, with empty cells out to the sheet's edges."""

    def cell(value):
        if value is None:
            return "<table:table-cell/>"
        kind = '"string"' if isinstance(value, str) else f'"float" office:value="{value}"'
        shown = f"<text:p>{escape(str(value))}</text:p>"
        return f"<table:table-cell office:value-type={kind}>{shown}</table:table-cell>"

    def line(cells, repeats):
        rest = '<table:table-cell table:number-columns-repeated="1000"/>'
        start = f'<table:table-row table:number-rows-repeated="{repeats}">'
        return f"{start}{''.join(map(cell, cells))}{rest}</table:table-row>"

    body = [*(line(row, 1) for row in rows[:-1]), line(rows[-1], last_repeats), line([], 10**6)]
    sheet = f'<table:table table:name="Sheet1">{"".join(body)}</table:table>'
    content = f"<office:document-content>{sheet}</office:document-content>"
    kind = "application/vnd.oasis.opendocument.spreadsheet"
    members = {"mimetype": kind, "META-INF/manifest.xml": "<manifest/>", "content.xml": content}
    return zipped("data.ods", members)
