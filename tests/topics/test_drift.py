import polars as pl

from tagtide.jobs.topics import add_topic
from tests.data import real
from tests.topics.support import accepts


def test_a_rare_topic_does_not_grow_into_its_neighbours(workspace):
    posts = pl.read_parquet(real("stream_congress_2021.parquet"), columns=["text"])
    posts = posts[50_000:130_000:4]
    topic = add_topic(workspace, "climate", words=["climate", "emissions"], background=posts)
    named = posts["text"].str.contains("(?i)climate|emissions").sum()
    assert named < sum(accepts(topic, *posts["text"])) < 2.5 * named
    assert accepts(topic, "The #ChildTaxCredit is a tax cut for working families") == [False]
