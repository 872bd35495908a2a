"""Measurements of tables."""

import io
import zipfile

import polars as pl

from benchmarks import inputs
from benchmarks.compare import faster, note_memory, same, within
from benchmarks.harness import as_form, as_json, ask, connect, send

DERIVED = {"covariates": ["form", "weekend"]}


def season(path, write, **fields):
    return lambda rows: as_form(path, [write(inputs.season_rows(rows))], **fields)


def as_arrow(rows):
    header, *body = rows
    return "data.arrow", pl.DataFrame(body, header, orient="row").write_ipc(None).getvalue()


def as_parquet(rows):
    out = io.BytesIO()
    pl.read_ipc(as_arrow(rows)[1]).write_parquet(out)
    return "data.parquet", out.getvalue()


def ratios(ours, peer):
    odds = inputs.markets(100_000)
    batch, options = as_json("/shin/batch", odds=odds), {"odds_columns": list("abc")}
    arrow = as_form(
        "/implied/file", [as_arrow([list("abc"), *odds.tolist()])], output="arrow", **options
    )
    priced = pl.read_ipc(send(connect(ours.port), arrow)).select("^probability_.*$")
    same(priced.to_numpy(), ask(peer, batch)["probabilities"], 1e-9)
    faster("100,000 markets, Arrow to Arrow", "`shin`", (ours, arrow), (peer, batch), 80)
    small, large = map(season("/implied/file", inputs.as_csv), (100_000, 1_000_000))
    within("A CSV of 1,000,000 rows, priced", "100,000 rows", (ours, large), (ours, small), 12)
    note_memory("that CSV, priced", large)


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
    for output, write in (("parquet", as_parquet), ("arrow", as_arrow)):
        yield (
            f"`/implied/file`, {output}, rows",
            rows,
            season("/implied/file", write, output=output),
        )
    yield (
        "`/implied/file`, a row for each runner, races",
        rows,
        lambda races: as_form(
            "/implied/file",
            [inputs.as_csv(inputs.race_rows(races, 8))],
            market_column="race_id",
            odds_column="win_odds",
        ),
    )
    yield "`/columns`, CSV, rows", rows, season("/columns", inputs.as_csv)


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
        notes = {f"note {n}": "x" * 16 for n in range(14 + over)}
        frame = pl.select(
            a=pl.repeat(1.5, 10**6), b=2.6, **{k: pl.lit(v) for k, v in notes.items()}
        )
        frame.write_parquet(out := io.BytesIO())
        return as_form("/implied/file", [("data.parquet", out.getvalue())], odds_columns=["a", "b"])

    yield "max_cells", "Parquet of 1,000,000 rows and 16 columns, priced as CSV", build

    def build(over):
        return as_form(
            "/columns", [inputs.as_csv([["a", "b"], *[[1.5, 2.6]] * (3_999_999 + over)])]
        )

    yield "max_cells", "CSV of 4,000,000 rows, its columns listed", build

    def build(over):
        return as_form("/calibrate/file", [inputs.as_csv(inputs.season_rows(1_000_000 + over))])

    yield "max_markets", "CSV of 1,000,000 rows, calibrated", build

    def build(over):
        header, *rows = inputs.season_rows(380 * 101)
        files = [inputs.as_csv([header, *rows[380 * i : 380 * (i + 1)]]) for i in range(100 + over)]
        return as_form("/calibrate/file", files, covariates=["form", "weekend"])

    yield "max_files", "100 season files", build
