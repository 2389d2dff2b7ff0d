import io
import json

import numpy as np
import polars as pl
import pytest

from tagtide.jobs.labelling import learn_from_labels
from tagtide.jobs.topics import add_topic, change_topic, load_topic
from tagtide.topics.audits import Stratum, audited_precision, audited_recall
from tagtide.topics.linear import Weights
from tagtide.topics.refining import most_useful, refine
from tests.topics.support import accepts, imported, refused, stream

POSTS = stream(400)


def labels(workspace):
    with workspace.store.read() as session:
        return session.frame("from labels order by answered_at")


def fill_in(sheet, posts):
    rows = pl.read_excel(sheet) if sheet.suffix == ".xlsx" else pl.read_csv(sheet)
    truth = posts.select("text", pl.col("on_topic").replace_strict({True: "Yes ", False: "n"}))
    rows = rows.drop("on_topic").join(truth.unique("text"), on="text").sort("text")
    rows.write_excel(sheet) if sheet.suffix == ".xlsx" else rows.write_csv(sheet, separator=";")


def test_yes_no_skip_and_undo(tagtide, workspace, tmp_path, monkeypatch):
    add_topic(workspace, "floods", words=["flood"])
    refused(tagtide("label"), "no posts to label")
    imported(tagtide, tmp_path, POSTS)
    monkeypatch.setattr("sys.stdin", io.StringIO("u\ny\nwhat\ns\ny\nundo\nn\n"))
    result = tagtide("label")
    assert "Saved 2 answers" in result.err
    assert labels(workspace)["on_topic"].to_list() == [True, None, False]
    assert result.err.count(f"[3/100] {labels(workspace)['text'][2]}") == 2
    assert load_topic(workspace, "floods").version == 2
    refused(tagtide("topic", "remove", "floods"), "2 labels")


@pytest.mark.parametrize("form", ["csv", "xlsx"])
def test_a_sheet_weeds_out_a_names_other_meanings(tagtide, workspace, tmp_path, form):
    named = POSTS.with_columns(text="delta " + pl.col("text"))
    imported(tagtide, tmp_path, pl.concat([named, stream(50, seed=1)]))
    add_topic(workspace, "delta", match=["delta"])
    sheet = tmp_path / f"sheet.{form}"
    assert tagtide("label", "--out", sheet, "--count", 60).code == 0
    refused(tagtide("label", "--out", sheet), "may hold answers")
    refused(tagtide("label", "--from", sheet), "has no answers")
    fill_in(sheet, named)
    for _ in range(2):
        assert "Saved 60 answers" in tagtide("label", "--from", sheet).err
    topic = load_topic(workspace, "delta")
    assert (topic.version, topic.keywords) == (2, ("delta",))
    texts = ("delta river levee rain", "delta soup bread oven", "river levee rain")
    assert accepts(topic, *texts) == [True, False, False]
    assert accepts(change_topic(workspace, "delta", exclude=["x"]), *texts) == [True, False, False]


def test_an_audit_measures_and_never_trains(tagtide, workspace, tmp_path):
    before = add_topic(workspace, "floods", words=["flood", "river"])
    imported(tagtide, tmp_path, POSTS)
    tagtide("label", "--audit", "--count", 200, "--out", sheet := tmp_path / "audit.csv")
    fill_in(sheet, POSTS)
    [audit] = json.loads(tagtide("label", "--from", sheet, "--format", "json").out)
    recall = np.mean(accepts(before, *POSTS.filter("on_topic")["text"]))
    assert audit["precision"] == 1
    assert 0.2 < audit["recall_low"] < recall < audit["recall_high"] < 0.9
    assert learn_from_labels(workspace, "floods").fingerprint == before.fingerprint
    tagtide("label", "--count", 400, "--out", rest := tmp_path / "rest.csv")
    assert not set(pl.read_csv(rest)["text"]) & set(pl.read_csv(sheet, separator=";")["text"])


def test_a_poor_audit_shows_wherever_the_topic_does(tagtide, workspace, tmp_path):
    add_topic(workspace, "floods", words=["soup"])
    imported(tagtide, tmp_path, POSTS)
    tagtide("label", "--audit", "--count", 60, "--out", sheet := tmp_path / "audit.csv")
    fill_in(sheet, POSTS)
    warning = "version 1 of the classifier accepts mostly off-topic posts"
    assert warning in tagtide("label", "--from", sheet).err
    assert "audit of version 1" in tagtide("topic", "list", "--format", "csv").out
    tagtide("topic", "rejudge", "floods")
    tagtide("report", "--out", report := tmp_path / "report.html")
    tagtide("export", tmp_path / "shared", "--share", "--topic", "floods")
    page, readme = (path.read_text("utf-8") for path in (report, tmp_path / "shared/README.md"))
    assert warning in page
    assert "It has learned nothing yet" in page
    assert all("version 1 on 60 random posts, precision 0." in text for text in (page, readme))
    assert "X's terms" not in readme


def test_audit_intervals_cover_the_truth():
    random, covered = np.random.default_rng(0), []
    for _ in range(200):
        precision, leak = random.uniform(0.5, 1), random.uniform(0, 0.1)
        accepted = Stratum(1000, 50, random.binomial(50, precision))
        rejected = Stratum(9000, 50, random.binomial(50, leak))
        sure, found = audited_precision(accepted), audited_recall(accepted, rejected)
        recall = precision / (precision + 9 * leak)
        covered.append([sure.low <= precision <= sure.high, found.low <= recall <= found.high])
    assert (np.mean(covered, axis=0) > 0.92).all()


def test_a_correction_replaces_the_last_one_and_doubtful_posts_come_first():
    start = Weights(0.0)
    once, twice = refine(start, POSTS[:50]), refine(refine(start, POSTS[50:]), POSTS[:50])
    assert np.allclose(once.log_odds(POSTS["text"]), twice.log_odds(POSTS["text"]))
    assert most_useful(once, pl.Series(["river levee", "river soup rain", "soup goal"]))[0] == 1
