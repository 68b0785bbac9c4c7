from datetime import date

from pipeline.cli.tables import laid_out

REASON = "No more songs rise for it than for an ordinary day, in any of the years."
COLUMNS = ["track_id", "day", "reason"]
ROW = ["22245f90da30f6e6", date(2024, 10, 31), REASON]


def test_a_narrow_table_wraps_its_sentences_and_keeps_ids_and_dates_whole():
    lines = laid_out(COLUMNS, [ROW], None, 55).splitlines()
    assert lines[2].split()[:2] == ["22245f90da30f6e6", "2024-10-31"]
    assert " ".join(line[32:] for line in lines[2:]) == REASON
    assert max(map(len, lines)) <= 55


def test_where_no_table_fits_each_row_is_a_block():
    lines = laid_out(COLUMNS, [ROW, ROW], None, 40).splitlines()
    assert lines[:2] == ["track_id  22245f90da30f6e6", "day       2024-10-31"]
    assert lines.count("") == 1


def test_a_wide_table_has_a_line_a_row_and_no_padding_at_its_end():
    text = laid_out(["n", "title"], [[1, "[bold]A\x1b[31m\nB"], [20, ""]], "Songs", 200)
    assert text.splitlines()[3:] == [" 1   [bold]A [31m B", "20", ""]


def test_a_blank_column_with_a_blank_name_is_still_a_column():
    assert laid_out(["", "a"], [[None, "x"]], None, 80).splitlines()[-1].strip() == "x"
