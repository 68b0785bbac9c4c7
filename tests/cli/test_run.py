import shutil


def test_a_run_with_nothing_new_publishes_nothing_but_restores_the_files(simulated, almanac, home):
    before = home.manifest()
    shutil.rmtree(home.path / "playlists")
    result = almanac("run")
    assert "up to date" in result.stderr
    assert "almanac report" in result.stderr
    assert "christmas" in result.stdout
    assert home.manifest() == before
    assert (home.path / "playlists/US/christmas.csv").exists()


def test_an_empty_home_says_how_to_fill_it_and_is_not_created(almanac, home):
    assert "almanac demo" in almanac("run", fails=True).stderr
    assert "almanac demo" in almanac("status").stdout
    assert not home.path.exists()


def test_a_missing_input_is_named(almanac):
    assert "nowhere.csv does not exist" in almanac("run", "nowhere.csv", fails=True).stderr
