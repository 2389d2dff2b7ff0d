import csv
import io
import random
from datetime import UTC, date, datetime

import polars as pl
import pytest
import xlsxwriter

from tagtide.errors import TagtideError
from tagtide.readers import ColumnNames, blocks, delimited, read_posts

TIMED = ("text", "created_at")
ROWS = [
    ("1380242611781386245", "2021-04-13 19:34:00", 'Köln, "hoch"; #Flut'),
    ("007", "2021-04-02 01:00:00", "two\nlines"),
]
HEADER = ("id", "created_at", "text")


def as_csv(rows, **dialect):
    text = io.StringIO()
    csv.writer(text, **{"lineterminator": "\n"} | dialect).writerows(rows)
    return text.getvalue()


PLAIN = as_csv([HEADER, *ROWS])


@pytest.fixture
def read(tmp_path):
    def run(content, name="posts.csv", need=("text",), keep=(), **columns):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_posts(path, columns=ColumnNames(**columns), need=need, keep=keep)

    return run


def rows_of(reading):
    time = pl.col("created_at").dt.strftime("%F %T")
    return reading.posts.select("id", time, "text").rows()


@pytest.mark.parametrize(
    "content",
    [
        PLAIN,
        "\ufeff" + PLAIN.replace("\n", "\r\n"),
        PLAIN.replace("\n", "\r"),
        PLAIN.rstrip(),
        "sep=;\n" + as_csv([HEADER, *ROWS], delimiter=";"),
        as_csv([HEADER, *ROWS], delimiter="\t", quoting=csv.QUOTE_ALL),
        as_csv([["Tweets"], [], ["Exported", "today"], HEADER, ROWS[0], ["", "", ""], [], ROWS[1]]),
        as_csv([(" Tweet ID", "Date (UTC)", "TWEET_TEXT"), *ROWS]),
        as_csv([HEADER, ROWS[0], HEADER, (*ROWS[1], "", "")]),
        as_csv([("ID", "Date", "Time", "Body"), *((i, *at.split(), t) for i, at, t in ROWS)]),
        pl.DataFrame(ROWS, HEADER, orient="row").write_ndjson(),
        pl.DataFrame(ROWS, HEADER, orient="row").write_json(),
        '{\n "results": ' + pl.DataFrame(ROWS, HEADER, orient="row").write_json() + "\n}",
    ],
)
def test_a_table_reads_the_same_however_it_was_saved(read, content):
    reading = read(content, need=TIMED)
    assert rows_of(reading) == ROWS
    assert reading.report.read == 2


def test_a_workbook_with_a_title_and_a_sheet_of_notes(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "book.xlsx") as book:
        book.add_worksheet("Notes").write_column(0, 0, ["Comment", "not a post"])
        sheet, dated = book.add_worksheet("Posts"), book.add_format({"num_format": "d/m/yy h:mm"})
        sheet.write(1, 1, "Posts")
        sheet.write_row(3, 1, HEADER)
        for row, (number, time, text) in enumerate([*ROWS, ("3", ROWS[0][1], "")], 4):
            sheet.write_row(row, 1, [number, datetime.fromisoformat(time), text], dated)
    reading = read_posts(tmp_path / "book.xlsx")
    assert rows_of(reading) == ROWS
    assert [line for _, line in reading.report.places["no text"]] == [7]


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
def test_another_encoding_is_named_and_then_read(read, encoding):
    with pytest.raises(TagtideError, match=r"line [12], is not UTF-8.*--encoding"):
        read(PLAIN.encode(encoding))
    assert rows_of(read(PLAIN.encode(encoding), encoding=encoding)) == ROWS


def test_a_missing_column_lists_the_columns_and_names_the_option(read):
    with pytest.raises(TagtideError, match=r"columns are: wann, was\. Name it with --text-column"):
        read("wann,was\n2021-01-01,a\n")
    with pytest.raises(TagtideError, match="--time-column"):
        read("wann,was\n2021-01-01,a\n", text="WAS", need=TIMED)
    with pytest.raises(TagtideError, match="no column 'label'"):
        read(PLAIN, keep=["label"])


def test_kept_columns_may_have_any_name(read):
    posts = read("Text,KIND,line\na,yes,4\n", keep=["kind", "line"]).posts
    assert posts.select("id", "kind", "line").row(0) == ("1", "yes", "4")


def test_a_single_column_or_a_plain_list_may_hold_commas(read):
    texts = ["one, two", "three; four", "five, six"]
    assert read("text\n" + "\n".join(texts)).posts["text"].to_list() == texts
    assert read("\n".join(texts), "list.txt").posts["text"].to_list() == texts


def test_a_stray_quote_swallows_no_rows(read):
    texts = ['"Run, he said', "plain", '5" of rain', '"Hi" there', "last"]
    content = "id\ttext\n" + "".join(f"{n}\t{text}\n" for n, text in enumerate(texts))
    assert read(content).posts["text"].to_list() == texts


def test_skipped_rows_have_reasons_and_the_lines_that_an_editor_shows(read):
    more = '3,soon,a\n4,2021-01-01,\n5,,a\n6,a\n\n7,2021-01-01,ok\n8,2021-01-01,"cut \xe9'
    report = read((PLAIN + more).encode()[:-1], need=TIMED).report
    lines = {line: reason for reason, [(_, line)] in report.places.items()}
    assert lines.pop(8).startswith("more or fewer cells")
    assert lines == {5: "unreadable time", 6: "no text", 7: "no time", 11: "cut off"}
    assert (report.read, report.kept, report.skipped) == (8, 3, 5)


def test_a_cut_inside_a_text_of_many_lines_keeps_no_part_of_it(read):
    reading = read(PLAIN + '3,2021-01-01,"one\n\ntwo\nthr')
    assert rows_of(reading) == ROWS
    assert [line for _, line in reading.report.places["cut off"]] == [5]
    assert reading.report.skipped == 1


@pytest.mark.parametrize("content", ["text,likes\n,1\na,2\n", '{"likes": 1}\n{"text": "a"}\n'])
def test_a_row_with_only_other_columns_is_counted(read, content):
    reading = read(content)
    assert (reading.posts["id"].to_list(), reading.report.skipped) == (["2"], 1)


@pytest.mark.parametrize("seed", range(4))
def test_any_csv_reads_as_the_csv_module_wrote_it_across_blocks(read, monkeypatch, seed):
    monkeypatch.setattr(blocks, "BLOCK_BYTES", 331)
    monkeypatch.setattr(delimited, "_LONGEST_ROW", 60)
    chance = random.Random(seed)
    texts = ["a" + "".join(chance.choices('a,"\n;é', k=9)) + "z" for _ in range(80)]
    records = [as_csv([row], lineterminator="\r\n") for row in [("id", "text"), *enumerate(texts)]]
    for _ in range(seed):
        records.insert(chance.randrange(2, 70), "a,bad,line\r\n")
    reading = read("".join(records))
    assert reading.posts["text"].to_list() == texts
    lines = "".join(records).replace("\r", "").split("\n")
    bad = [line for places in reading.report.places.values() for _, line in places]
    assert [lines[line - 1] for line in bad] == ["a,bad,line"] * seed


@pytest.mark.parametrize(
    "spelling",
    [
        "2021-04-13T19:34:00Z",
        "2021-04-13T21:34:00.000+02:00",
        "2021-04-13 14:34:00 -0500",
        "2021-04-13 19:34:00 UTC",
        "2021-04-13 15:34 EDT",
        "2021/4/13 19:34",
        "20210413T193400Z",
        "Tue Apr 13 19:34:00 +0000 2021",
        "Tue, 13 Apr 2021 19:34:00 GMT",
        "April 13th, 2021 at 7:34 p.m.",
        "7:34 PM · Apr 13, 2021",
        "13-Apr-21 19:34",
        "13.04.2021 19:34",
        "4/13/21 7:34 PM",
        "2021年4月13日 19:34",
        "1618342440",
        "1618342440000",
        "44299.8152777778",
    ],
)
def test_spellings_of_a_time(read, spelling):
    posts = read(as_csv([("date", "text"), (spelling, "a")]), need=TIMED).posts
    assert posts["created_at"].to_list() == [datetime(2021, 4, 13, 19, 34, tzinfo=UTC)]


def test_day_and_month_are_never_guessed(read):
    def days(*spellings, **options):
        content = "date,text\n" + "".join(f"{spelling},a\n" for spelling in spellings)
        return read(content, need=TIMED, **options).posts["created_at"].dt.date().to_list()

    with pytest.raises(TagtideError, match=r"line 3 has '01/02/2024'.*--date-order"):
        days("03/03/2024", "01/02/2024")
    with pytest.raises(TagtideError, match="does not show the order"):
        days("24-02-13")
    with pytest.raises(TagtideError, match="mixes"):
        days("13/02/2024", "02/13/2024")
    assert days("01/02/2024", "13/02/2024")[0] == date(2024, 2, 1)
    assert days("01/02/2024", "02/13/2024")[0] == date(2024, 1, 2)
    assert days("01/02/2024", date_order="mdy") == [date(2024, 1, 2)]


def test_unclear_times_do_not_stop_a_job_that_needs_none(read):
    reading = read("date,text\n01/02/2024,a\n")
    assert reading.posts["created_at"].to_list() == [None]
    assert "--date-order" in str(reading.report)


@pytest.mark.parametrize("spelling", ["1.61834E+12", "2021-04-13 19:34 CST", "19:34"])
def test_times_that_cannot_be_known_are_refused(read, spelling):
    with pytest.raises(TagtideError, match="none of its times can be read"):
        read(f"date,text\n{spelling},a\n", need=TIMED)


def test_a_files_time_zone_applies_only_where_none_is_written(read):
    content = "date,text\n2021-07-01 12:00,a\n2021-07-01 12:00Z,b\n1 Jan 2021 12:00,c\n"
    posts = read(content, time_zone="Europe/Paris").posts
    assert posts["created_at"].dt.hour().to_list() == [10, 12, 11]


@pytest.mark.parametrize(
    "cell",
    [
        "#Öl #b",
        "öl b",
        "öl, B",
        "öl|b",
        "<öl><b>",
        "['öl', 'b']",
        '["#\\u00d6l", "#b"]',
        'c("öl", "b")',
        "[{'text': 'Öl', 'indices': [1, 2]}, {'text': 'b', 'indices': [3, 4]}]",
    ],
)
def test_spellings_of_a_list_of_tags(read, cell):
    posts = read(as_csv([("id", "Tags"), (1, cell)]), need=("text or tags",)).posts
    assert posts["tags"].to_list() == [["öl", "b"]]


def test_rounded_ids_do_not_merge_posts_but_true_repeats_do(read):
    reading = read("id,text\n1.38E+18,a\n1.38E+18,b\n1.38E+18,a\n1.38E+18,b\n,c\n")
    assert reading.posts["text"].to_list() == ["a", "b", "c"]
    assert reading.posts["id"].n_unique() == 3
    assert reading.report.repeated == 2


def test_typed_columns_of_parquet(tmp_path):
    tags = [[{"tag": "A"}], None]
    columns = {"id": [1.0, 2.0], "date": [date(2021, 1, 2), None], "text": ["a", "#b"]}
    pl.DataFrame(columns | {"hashtags": tags, "user": [{"a": 1}] * 2}).write_parquet(tmp_path / "f")
    assert read_posts(tmp_path / "f").posts.select("id", "created_at", "tags").rows() == [
        ("1", datetime(2021, 1, 2, tzinfo=UTC), ["a"]),
        ("2", None, ["b"]),
    ]
