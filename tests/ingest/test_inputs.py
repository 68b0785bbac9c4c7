import bz2
import gzip
import io
import lzma
import tarfile
import zipfile

import pyarrow as pa
import pytest

from pipeline.errors import InputError
from pipeline.ingest import archives
from pipeline.ingest.inputs import find_inputs, listed_audio
from pipeline.ingest.reading import read
from pipeline.settings.inputs import Inputs

TEXT = b"".join(b"track %d\n" % number for number in range(500))


def zipped(members):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def tarred(members):
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w") as archive:
        for name, content in members.items():
            member = tarfile.TarInfo(name)
            member.size = len(content)
            archive.addfile(member, io.BytesIO(content))
    return buffer.getvalue()


def zstd(content):
    return pa.compress(content, "zstd", asbytes=True)


@pytest.fixture
def find(tmp_path):
    def run(files, argument=""):
        for name, content in files.items():
            path = tmp_path / "in" / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content)
        found = find_inputs([tmp_path / "in" / argument], tmp_path / "scratch")
        return {file.name.removeprefix(f"{tmp_path}/in/"): file for file in found}

    return run


@pytest.mark.parametrize("argument", ["", "**/*"])
def test_hidden_files_temporary_files_and_homes_are_passed_over(find, argument):
    names = ["b.csv", "a/z.csv", ".x.csv", "~$b.xlsx", "c.csv.part", "h/release.json", "h/t/x.csv"]
    found = find(dict.fromkeys(names, TEXT), argument)
    assert list(found) == ["a/z.csv", "b.csv"]
    assert not any(file.is_named for file in found.values())


def test_a_name_with_brackets_is_no_pattern(find):
    assert find({"log [1].csv": TEXT}, "log [1].csv")["log [1].csv"].is_named


def test_a_missing_path_is_refused(find):
    with pytest.raises(InputError, match="does not exist"):
        find({"a.csv": TEXT}, "*.json")


def test_a_folder_that_links_to_itself_is_walked_once(find, tmp_path):
    (tmp_path / "in").mkdir()
    (tmp_path / "in" / "again").symlink_to(tmp_path / "in")
    assert list(find({"a.csv": TEXT})) == ["a.csv"]


@pytest.mark.parametrize("compress", [gzip.compress, bz2.compress, lzma.compress, zstd])
def test_a_compressed_file_is_told_by_content_and_keeps_its_name(find, compress):
    file = find({"log": compress(TEXT)}, "log")["log"]
    assert file.is_named
    assert file.path.read_bytes() == TEXT


def test_members_of_nested_archives_are_named_by_their_way_in(find):
    inner = zipped({"b.csv": b"b", "a.csv": b"a", "__MACOSX/._a.csv": b"", "song.mp3": b""})
    found = find({"all.tgz": gzip.compress(tarred({"./x/in.zip": inner}))}, "all.tgz")
    assert {name: file.path.read_bytes() for name, file in found.items()} == {
        "all.tgz/x/in.zip/a.csv": b"a",
        "all.tgz/x/in.zip/b.csv": b"b",
    }


@pytest.mark.parametrize("pack", [zipped, tarred])
def test_no_member_is_written_outside_the_scratch_folder(find, tmp_path, pack):
    found = find({"a": pack({"../out.csv": TEXT, str(tmp_path / "root.csv"): TEXT})}, "a")
    assert {file.path.parent for file in found.values()} == {tmp_path / "scratch"}
    assert sorted(path.name for path in tmp_path.iterdir()) == ["in", "scratch"]


@pytest.mark.parametrize(
    "content",
    [
        gzip.compress(TEXT)[:-20],
        bz2.compress(TEXT)[:-20],
        lzma.compress(TEXT)[:-20],
        zstd(TEXT)[:-20],
        zipped({"a": TEXT})[:-30],
        tarred({"a": TEXT})[:1000],
        tarred({"a": b"a", "b": b"b"})[:1024],
    ],
    ids=["gzip", "bzip2", "xz", "zstd", "zip", "tar in a member", "tar between members"],
)
def test_a_truncated_archive_is_refused(find, content):
    with pytest.raises(InputError, match="cut short"):
        find({"a": content}, "a")


def test_a_bad_archive_in_a_folder_is_refused_alone(find):
    found = find({"a.gz": gzip.compress(TEXT)[:-20], "b.csv": b"title,artist\nSnow,Ada\n"})
    assert read(found["b.csv"], Inputs()).kind == "tracks"
    with pytest.raises(InputError, match=r"a\.gz cannot be unpacked"):
        read(found["a.gz"], Inputs())


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (gzip.compress(bytes(1 << 21)), "times its size"),
        (zipped({"a": bytes(1 << 21)}), "times its size"),
        (zipped({str(number): b"" for number in range(11)}), "more than 10 files"),
        (zipped({"a": zipped({"b": zipped({"c": zipped({"d": zipped({})})})})}), "layers deep"),
    ],
    ids=["gzip", "zip", "members", "nesting"],
)
def test_an_archive_past_a_limit_is_refused(find, monkeypatch, content, message):
    monkeypatch.setattr(archives, "ALLOWANCE_BYTES", 1 << 20)
    monkeypatch.setattr(archives, "MAX_MEMBERS", 10)
    with pytest.raises(InputError, match=message):
        find({"a": content}, "a")


def test_a_folders_audio_is_one_file_that_changes_with_the_library(find):
    (before,) = find({"music/a.mp3": b"a", "music/b/c.FLAC": b"c"}, "music").values()
    (after,) = find({"music/a.mp3": b"longer"}, "music").values()
    assert [path.name for path in listed_audio(before)] == ["a.mp3", "c.FLAC"]
    assert before.path.read_bytes() != after.path.read_bytes()
