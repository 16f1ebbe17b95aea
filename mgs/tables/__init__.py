"""The one reader of users' files: CSV and its dialects, Excel, JSON, Parquet and plain text, compressed or not."""

from mgs.tables.files import read_text
from mgs.tables.headers import TEXT_COLUMNS, Columns, locate
from mgs.tables.records import Record, read_table, spreadsheet_safe

__all__ = ["TEXT_COLUMNS", "Columns", "Record", "locate", "read_table", "read_text", "spreadsheet_safe"]
