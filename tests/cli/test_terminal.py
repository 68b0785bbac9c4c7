import time

from pipeline import progress
from pipeline.cli import main, messages


def test_help_lists_every_command_by_subject_and_cuts_no_summary_short(almanac):
    text = almanac("--help").stdout.partition("Loading:")[2]
    assert {line.split()[0] for line in text.splitlines() if line} >= {*main.commands}
    assert text.index("Curation:") < text.index("  pin ") < text.index("Sound:")
    assert "..." not in text + almanac("evaluate", "--help").stdout.partition("Commands:")[2]


def test_the_home_may_be_named_before_or_after_a_command(almanac, tmp_path):
    for words in (
        ["--home", tmp_path / "named", "evaluate", "paper"],
        ["evaluate", "--home", tmp_path / "named"],
        ["--home", tmp_path / "other", "evaluate", "paper", "--home", tmp_path / "named"],
    ):
        assert f"Nothing is loaded in {tmp_path / 'named'}" in almanac(*words, fails=True).stderr


def test_a_log_hears_only_of_the_steps_that_take_time(monkeypatch, capsys):
    messages.show_messages()
    assert list(progress.track([1, 2], "Quick")) == [1, 2]
    monkeypatch.setattr(messages, "QUIET_SECONDS", 0)
    for _ in progress.track([1], "Slow"):
        time.sleep(0.5)
    assert capsys.readouterr().err == "Slow...\n"
