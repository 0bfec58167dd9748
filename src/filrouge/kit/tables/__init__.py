"""The one reader of users' tables (CSV, TSV, xlsx, xls, ods) and text files, and the CSV writer.

    COLUMNS = {"sku": ["référence"], "name": ["nom", "title"], "price": ["prix"]}

    table = read_table(path, options, columns=COLUMNS, required=["name", "price"])
    for row in table.rows:
        try:
            print(row.line, row["sku"], table.number(row, "price"))
        except BadCell as error:  # one row's fault; any other InvalidInput is the file's
            print(error.line, error.reason)

`table.account` says how the file was understood: complete it, and show it to the user.
`options` is a `TableOptions`, which `filrouge.kit.table_options.table_options` builds from flags.
A file with no header has `table.header_line` None: read its `row.cells`, or `row[0]`.
"""

from filrouge.kit.tables.account import Account, Choice
from filrouge.kit.tables.headers import fold
from filrouge.kit.tables.messages import Unreadable
from filrouge.kit.tables.numbers import is_missing, parse_number
from filrouge.kit.tables.options import TableOptions
from filrouge.kit.tables.reader import read_table
from filrouge.kit.tables.table import BadCell, Row, Table
from filrouge.kit.tables.text import read_text
from filrouge.kit.tables.writer import csv_text, write_csv

__all__ = [
    "Account",
    "BadCell",
    "Choice",
    "Row",
    "Table",
    "TableOptions",
    "Unreadable",
    "csv_text",
    "fold",
    "is_missing",
    "parse_number",
    "read_table",
    "read_text",
    "write_csv",
]
