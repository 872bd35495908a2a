"""Measurements of tables."""

import io
import zipfile

from benchmarks import inputs
from benchmarks.harness import (
    as_form,
)

DERIVED = {"covariates": ["form", "weekend"]}


def season(path, write, **fields):
    return lambda rows: as_form(path, [write(inputs.season_rows(rows))], **fields)


def sweep(server):
    rows = (400, 5000, 50_000)
    yield "`/calibrate/file`, CSV, rows", rows, season("/calibrate/file", inputs.as_csv, **DERIVED)
    yield (
        "`/calibrate/file`, xlsx, rows",
        rows,
        season("/calibrate/file", inputs.as_xlsx, **DERIVED),
    )
    yield "`/implied/file`, CSV, rows", rows, season("/implied/file", inputs.as_csv)
    yield "`/implied/file`, xlsx, rows", rows, season("/implied/file", inputs.as_xlsx)


def extremes():
    def build(over):
        name, content = inputs.as_xlsx(inputs.season_rows(100_000))
        packed = io.BytesIO(content)
        with zipfile.ZipFile(packed, "a", zipfile.ZIP_DEFLATED) as archive:
            room = (255 + 2 * over) * 2**20 - sum(member.file_size for member in archive.infolist())
            archive.writestr("padding.xml", b" " * room)
        return as_form("/calibrate/file", [(name, packed.getvalue())])

    yield "max_unpacked_bytes", "a workbook of 255 MiB unpacked", build

    def build(over):
        header = ["a", "b", *(f"note {n}" for n in range(14 + over))]
        rows = [header, *[[1.5, 2.6, *[10] * (14 + over)]] * 999_999]
        return as_form("/implied/file", [inputs.as_csv(rows)], odds_columns=["a", "b"])

    yield "max_cells", "CSV of 999,999 rows and 16 columns, priced", build

    def build(over):
        return as_form("/calibrate/file", [inputs.as_csv(inputs.season_rows(1_000_000 + over))])

    yield "max_markets", "CSV of 1,000,000 rows, calibrated", build

    def build(over):
        header, *rows = inputs.season_rows(380 * 101)
        files = [inputs.as_csv([header, *rows[380 * i : 380 * (i + 1)]]) for i in range(100 + over)]
        return as_form("/calibrate/file", files, covariates=["form", "weekend"])

    yield "max_files", "100 season files", build
