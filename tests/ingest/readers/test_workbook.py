import io
from datetime import date, time

import pytest
import xlsxwriter

from pipeline.errors import InputError

HEADER = ["Date", "Time", "Track ID", "Title"]


def workbook(*sheets):
    """Each sheet is its rows by their cells' addresses."""
    buffer = io.BytesIO()
    with xlsxwriter.Workbook(buffer, {"default_date_format": "dd/mm/yyyy hh:mm"}) as book:
        for rows in sheets:
            sheet = book.add_worksheet()
            for address, row in rows.items():
                sheet.write_row(address, row)
    return buffer.getvalue()


def test_every_sheet_with_the_tables_columns_is_read(load):
    december = {
        "B2": ["Airplay"],
        "B4": HEADER,
        "B5": [date(2023, 12, 1), time(18, 30), 123456789012, 1999],
        "B7": ["soon", time(1), 8, "Bells"],
    }
    january = {"A1": HEADER, "A2": [date(2024, 1, 2), time(0, 5), "007", "Snow"]}
    loaded = load(workbook({"A1": ["Notes"]}, december, {}, january))
    assert loaded.clocks == ["2023-12-01 18:30:00", "2024-01-02 00:05:00"]
    assert loaded.rows.select("track_id", "title").rows() == [
        ("123456789012", "1999"),
        ("007", "Snow"),
    ]
    assert list(loaded.set_aside) == [7]


def test_a_sheet_of_another_kind_is_not_silently_left_out(load):
    with pytest.raises(InputError, match="'Sheet2' has other columns"):
        load(workbook({"A1": HEADER}, {"A1": ["playlist", "position", "title"]}))


def test_a_grid_past_the_limit_is_refused_before_it_is_built(load):
    with pytest.raises(InputError, match="past the limit"):
        load(workbook({"A1": HEADER, "XFD1048576": ["stray"]}))
