import bz2
import gzip
import json
import lzma
import random
import shutil

import pytest
import zstandard

from tagtide.errors import TagtideError
from tagtide.jobs.importing import import_files
from tagtide.readers import ColumnNames, blocks, read_posts
from tests.files.samples import tweet, write_lines

LINES = "".join(json.dumps({"text": f"pöst {n}"}, ensure_ascii=False) + "\n" for n in range(3))


@pytest.mark.parametrize("library", [gzip, bz2, lzma, zstandard])
def test_compressed_files_and_several_joined(tmp_path, library):
    (tmp_path / "f").write_bytes(library.compress(LINES.encode()) * 2)
    assert read_posts(tmp_path / "f").report.kept == 6


@pytest.mark.parametrize("packing", [None, "zip", "gztar"])
def test_an_account_archive_gives_only_its_standing_posts(tmp_path, packing):
    (data := tmp_path / "archive" / "data").mkdir(parents=True)
    for number, name in enumerate(["tweets", "tweets-part1", "deleted-tweets"]):
        items = json.dumps([{"tweet": tweet(number)}], indent=2)
        (data / f"{name}.js").write_text(f"window.YTD.tweets.part0 = {items}")
    (data / "README.txt").write_text("About this archive\n")
    path = (
        shutil.make_archive(tmp_path / "packed", packing, data.parent) if packing else data.parent
    )
    reading = read_posts(path)
    assert sorted(reading.posts["id"]) == ["0", "1"]
    assert "README.txt" in str(reading.report)


OPENING = "“Mud & water, all the way.” " * 10


def write_long_posts(data):
    """Posts 1 and 2 open alike, 3 is a reply, 4 is whole, and 5 only repeats 1 a day later."""
    cut = OPENING.replace("&", "&amp;")
    posts = [
        tweet(1, f"{cut}one… https://t.co/a"),
        tweet(2, f"{cut}two…"),
        tweet(3, f"@bo @cy {cut}thr… https://t.co/b"),
        tweet(4, "Short. " * 20),
        tweet(5, f"{cut}one…", created_at="Fri Apr 09 12:00:00 +0000 2021"),
    ]
    texts = [f"{OPENING}two ends", f"{OPENING}one ends #Flood", f"{OPENING}three", "No post"]
    notes = [{"createdAt": "2021-04-08T11:59:59.000Z", "core": {"text": text}} for text in texts]
    data.mkdir(parents=True)
    for name, key, items in (
        ("community-tweet", "tweet", posts[:1]),
        ("note-tweet", "noteTweet", notes),
        ("deleted-note-tweet", "noteTweet", notes),
        ("tweets", "tweet", posts[1:]),
    ):
        script = json.dumps([{key: item} for item in items], indent=2)
        (data / f"{name}.js").write_text(f"window.YTD.{name.replace('-', '_')}.part0 = {script}")


@pytest.mark.parametrize("packing", [None, "zip", "gztar"])
def test_an_account_archive_gives_long_posts_whole(tmp_path, packing):
    write_long_posts(data := tmp_path / "archive" / "data")
    path = shutil.make_archive(tmp_path / "packed", packing, data.parent) if packing else data
    posts, report, _ = read_posts(path)
    assert posts.sort("id").select("text", "tags").rows() == [
        (f"{OPENING}one ends #Flood", ["flood"]),
        (f"{OPENING}two ends", []),
        (f"@bo @cy {OPENING}three", []),
        ("Short. " * 20, []),
        (f"{OPENING}one…", []),
    ]
    assert (report.read, report.kept, report.repeated, report.skipped) == (9, 5, 3, 1)


def test_importing_the_archive_completes_posts_that_were_stored_cut_short(tmp_path, workspace):
    write_long_posts(data := tmp_path / "data")
    for path in (data / "tweets.js", data, data):
        import_files(workspace, path)
    with workspace.store.read() as session:
        stored = session.frame("select id, text, tags from posts order by id")
    assert stored.equals(read_posts(data).posts.sort("id").select(stored.columns))
    with pytest.raises(TagtideError, match=r"not in tweets\.js"):
        read_posts(data / "note-tweet.js")


def test_globs_and_names_that_look_like_them(tmp_path):
    for number, name in enumerate(["a.jsonl", "b[1].jsonl"]):
        write_lines(tmp_path / name, [tweet(number)])
    assert read_posts([tmp_path / "*.jsonl", tmp_path / "a.jsonl"]).report.read == 2
    assert read_posts(tmp_path / "b[1].jsonl").report.read == 1
    with pytest.raises(TagtideError, match="no file or folder"):
        read_posts(tmp_path / "*.csv")


@pytest.mark.parametrize(
    "content",
    [
        LINES.encode() + b'{"text": "p',
        LINES.encode() + '{"text": "pö'.encode()[:-1],
        ("[" + LINES.replace("\n", ",\n") + '{"text": "p').encode(),
    ],
)
def test_a_cut_off_end_costs_only_its_record(tmp_path, content):
    (tmp_path / "f").write_bytes(content)
    report = read_posts(tmp_path / "f").report
    assert (report.kept, report.places) == (3, {"cut off": [(str(tmp_path / "f"), 4)]})


def test_a_cut_off_gzip_file_is_read_up_to_the_cut(tmp_path):
    chance = random.Random(0)
    lines = "".join(json.dumps({"text": str(chance.random())}) + "\n" for _ in range(1000))
    (tmp_path / "f.gz").write_bytes(gzip.compress(lines.encode())[:-100])
    report = read_posts(tmp_path / "f.gz").report
    assert 980 < report.kept < 1000
    assert "breaks off" in str(report)


@pytest.mark.parametrize("indent", [None, 1])
def test_an_array_is_read_across_blocks(tmp_path, monkeypatch, indent):
    monkeypatch.setattr(blocks, "BLOCK_BYTES", 97)
    texts = [f'é "{n}" }}],' for n in range(20)]
    items = [{"text": text, "seen": [True, None, -1.5e10]} for text in texts]
    (tmp_path / "f").write_text(json.dumps(items, indent=indent))
    assert read_posts(tmp_path / "f").posts["text"].to_list() == texts


def test_nested_fields_are_columns_with_dots(tmp_path):
    path = write_lines(tmp_path / "f", [{"inner": {"words": "a"}, "user": {"id": 7}}])
    posts = read_posts(path, columns=ColumnNames(text="inner.words")).posts
    assert posts.select("text", "author").row(0) == ("a", "7")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "is empty"),
        (b"PAR1 and no more", "damaged or unfinished Parquet"),
        (b"PK\x03\x04 and no more", "cannot be unpacked"),
        (b"\x1f\x8b and no more at all", "cannot be unpacked"),
        (b"\xd0\xcf\x11\xe0 and no more", "cannot be read as a workbook"),
        (b'[{"text": "a"},\n{text: "b"}, {"text": "c"}]', "line 2, is not valid JSON"),
        (b'[{"a":' + b"[" * 100_000, "nested too deeply"),
        ('{"text": "é"}\n'.encode("cp1252") * 3, "line 1, is not UTF-8"),
        (random.Random(0).randbytes(200_000), "not UTF-8|no text or tags column"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_damaged_file_gets_a_message(tmp_path, content, message):
    (tmp_path / "f").write_bytes(content)
    with pytest.raises(TagtideError, match=message):
        read_posts(tmp_path / "f")
