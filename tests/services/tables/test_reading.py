import io
import zipfile
from datetime import date, timedelta

import numpy as np
import polars as pl
import pyarrow as pa
import pyarrow.parquet
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from services.errors import InvalidFileError, TooLargeError
from services.job import JOB, Job, Limits
from services.tables.cells.dates import read_days
from services.tables.cells.numbers import read_numbers, read_prices
from services.tables.options import TableFormat
from services.tables.reading.columnar_size import measure_arrow, measure_parquet
from services.tables.reading.sheet import having
from services.tables.reading.table import Table
from services.tables.uploads import DecimalMark, Files, Upload
from services.tables.writing import write_table
from tests.tables import columnar, ods, rewritten, text, workbook, zipped

SHEET = "xl/worksheets/sheet1.xml"


def read(*files, likely=(), **options):
    return Table(Files([Upload(*file) for file in files], **options), having(["a"]), likely)


def every(table):
    return np.ones(table.size, bool)


@pytest.fixture
def small_limits():
    token = JOB.set(Job(Limits(max_cells=20_000, max_unpacked_bytes=1_000_000)))
    yield
    JOB.reset(token)


ROWS = st.lists(st.lists(st.text('x1é ,;"\n', max_size=3).map(str.strip), max_size=5), max_size=8)


@settings(max_examples=150)
@given(
    st.lists(ROWS, min_size=1, max_size=3), st.sampled_from(",;"), st.sampled_from(["\n", "\r\n"])
)
def test_cells_lines_and_stray_rows_are_those_written(bodies, separator, ending):
    files, cells, places, stray = [], [], [], []
    for number, body in enumerate(bodies):
        rows, line = [["b", "a", f"c{number}"], ["1", "2", "3"], *body], 1
        files.append(text(rows, str(number), delimiter=separator, lineterminator=ending))
        for row in rows[1:]:
            line += 1 + "".join(row).count("\n")
            extra = "".join(row[3:]).strip(f' "{separator}')
            if extra or any(row[:3]):
                cells.append([*row, "", ""][1])
                places.append((str(number), line))
                stray.append(bool(extra))
    table = read(*files, likely=["b"])
    assert table.cells("a").fill_null("").to_list() == cells
    assert [tuple(vars(table.locate(row)).values()) for row in range(table.size)] == places
    assert table.stray.tolist() == stray


def test_a_space_may_come_before_a_quoted_cell():
    table = read(("a.csv", b'b, a\n"x, y", "1,5"\n\n5\'11", 2\n'))
    assert read_numbers(table, "a", every(table)).tolist() == [1.5, 2]
    assert table.locate(1).line == 4


@settings(max_examples=40)
@given(
    st.lists(st.integers(-(10**9), 10**9), min_size=1, max_size=9),
    st.sampled_from([",.", ".,", " ,", "'."]),
)
def test_numbers_in_any_marks(thousandths, marks):
    numbers = [*(n / 1000 for n in thousandths), 0.5]
    spelt = [[f"{n:,.3f}".translate(str.maketrans(",.", marks))] for n in numbers]
    table = read(text([["a"], *spelt], delimiter="\t", quoting=1))
    assert read_numbers(table, "a", every(table)).tolist() == numbers


def test_each_file_has_its_own_decimal_mark_and_a_workbooks_numbers_have_none():
    files = [text([["a"], ["1.125"], ["2.5"]]), text([["a"], ["1.125"], ["2,5"]])]
    assert read_prices(read(*files), ["a"]).numbers.tolist() == [1.125, 2.5, 1125, 2.5]
    table = read(workbook([["a"], [1.125], ["2,500"]]), decimal_mark=DecimalMark.COMMA)
    assert read_prices(table, ["a"]).numbers.tolist() == [1.125, 2.5]
    mixed = [columnar([["a"], [1.125]], "parquet"), text([["a"], ["2,500"]])]
    table = read(*mixed, decimal_mark=DecimalMark.COMMA)
    assert read_prices(table, ["a"]).numbers.tolist() == [1.125, 2.5]


@pytest.mark.parametrize(
    "form", ["%d/%m/%Y", "%m-%d-%y", "%Y%m%d", "%b %d, %Y 7:05 PM", "%Y-%m-%dT23:30:00-05:00"]
)
def test_dates(form):
    days = [date(1995, 1, 1) + timedelta(37 * n) for n in range(200)]
    table = read(text([["a"], *([f"{day:{form}}"] for day in days)]))
    assert read_days(table, "a", every(table)).tolist() == [
        (d - date(1970, 1, 1)).days for d in days
    ]


def test_a_day_that_does_not_exist_is_no_date():
    table = read(text([["a"], ["28/02/2031"], ["29/02/2031"]]))
    with pytest.raises(InvalidFileError, match="line 3"):
        read_days(table, "a", every(table))


def test_declared_sizes_are_those_that_pyarrow_reports():
    table = pa.table({"a": np.arange(3000.0), "b": [f"row {n}" for n in range(3000)]})
    content = columnar(table, "parquet", row_group_size=100)[1]
    about = pyarrow.parquet.read_metadata(io.BytesIO(content))
    unpacked = sum(about.row_group(n).total_byte_size for n in range(30))
    assert measure_parquet(content) == (3000, 2, 6000, unpacked)
    for kind in ("arrow", "stream"):
        size = measure_arrow(columnar(table, kind, compression="zstd")[1])
        assert size == (3000, 2, 6000, pytest.approx(table.nbytes, rel=0.01))


@pytest.mark.parametrize("kind", ["parquet", "arrow", "stream"])
@pytest.mark.parametrize(
    ("column", "limit"),
    [
        (lambda: np.zeros(6000), "max_cells"),
        (lambda: [[0] * 30_000], "max_cells"),
        (lambda: ["x" * 2_000_000], "max_unpacked_bytes"),
        (lambda: pa.array(["x" * 2000] * 1000).dictionary_encode(), "max_unpacked_bytes"),
    ],
)
def test_small_files_that_unpack_past_a_limit(small_limits, kind, column, limit):
    with pytest.raises(TooLargeError, match=limit):
        read(columnar(pa.table({"a": column()}), kind, compression="zstd"))


@pytest.mark.parametrize("kind", ["parquet", "arrow", "stream"])
def test_nested_and_damaged_files(kind):
    with pytest.raises(InvalidFileError, match='the column "odds"'):
        read(columnar(pa.table({"a": [1], "odds": [[2.1, 1.8]]}), kind))
    for times, hint in (
        (pa.array([0, 2**62], pa.timestamp("ms")), "out-of-range"),
        (pa.array([0], pa.timestamp("s", "+05:30")), "UTC"),
    ):
        with pytest.raises(InvalidFileError, match=hint):
            read(columnar(pa.table({"a": times}), kind))
    name, content = columnar(pa.table({"a": np.arange(900.0)}), kind)
    for broken in (content[:9], content[:60], content[: len(content) // 2], content[:-30]):
        with pytest.raises(InvalidFileError):
            read((name, broken))


def shared_text(file, words):
    """Every number becomes a reference to one text."""
    name, content = rewritten(file, SHEET, 't="n"', 't="s"')
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        members = {path: archive.read(path) for path in archive.namelist()}
    return zipped(name, members | {"xl/sharedStrings.xml": f"<sst><si><t>{words}</t></si></sst>"})


def test_workbooks_are_measured_without_references_and_with_repeats(small_limits):
    def bare(rows):
        return rewritten(workbook(rows), SHEET, r' r="\w+"', "")

    assert read(bare([["a", "b"], [1, 2]])).cells("b").to_list() == [2]
    assert read(ods([["a"], [1.5]], last_repeats=9)).size == 9
    for file, limit in (
        (bare([["a"] * 200, *[[1]] * 200]), "max_cells"),
        (rewritten(bare([["a"], [1]]), SHEET, "<row>", '<row r="90000">'), "max_cells"),
        (shared_text(workbook([["a"], *[[0]] * 1000]), "x" * 2000), "max_unpacked_bytes"),
        (ods([["a"], [1.5]], last_repeats=10**5), "max_cells"),
        (ods([["a"], ["x" * 2000]], last_repeats=1000), "max_unpacked_bytes"),
    ):
        with pytest.raises(TooLargeError, match=limit):
            read(file)


def test_only_csv_keeps_repeated_names_and_needs_its_text_made_inert():
    columns = [pl.Series("a", ["=1", "-1.5", ""]), pl.Series("a", [-1, None, 2])]
    assert write_table(columns, TableFormat.CSV).content == b"a,a\r\n'=1,-1\r\n-1.5,\r\n,2\r\n"
    written = pa.ipc.open_file(write_table(columns, TableFormat.ARROW).content).read_all()
    assert written.to_pydict() == {"a": ["=1", "-1.5", ""], "a (2)": [-1, None, 2]}
