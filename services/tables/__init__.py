"""The jobs that take uploaded tables. A request goes one way: bytes, frame, markets.

1. `reading.table.Table(files, is_header)` reads every kind of file into one table, which knows the
   file and line of each row. `table.refuse` words an error about a cell.
2. `cells` reads a named column: `read_prices`, `read_numbers`, `read_labels`, `read_codes`,
   `decode` and `read_days`.
3. `layouts` makes markets of rows. `read_market_rows` takes either shape of table; `published`
   knows football and tennis files, with their bookmakers and goals; `read_results` says who won;
   and `count_events` opens the ledger, with each event counted once.
4. `writing.write_table` returns any columns as CSV, Parquet or Arrow.

Only workers need Polars, so the entry points load on first use, and `uploads`, `options` and
`results` do not import it.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
