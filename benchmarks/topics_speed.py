"""How fast topics train and classify."""

import tempfile

import polars as pl
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline

from benchmarks.harness import DATA, Page, best_seconds
from tagtide.jobs.topics import add_topic
from tagtide.workspace import Workspace

BULK, FEW = 100_000, 40


def main() -> None:
    page = Page("topics_speed", "Classifier speed")
    examples = pl.read_parquet(DATA / "labelled_crisislex_t6.parquet").select(
        "text", on_topic=pl.col("label") == "on-topic"
    )
    texts = pl.read_parquet(DATA / "stream_ira_2016.parquet")["text"].head(BULK)
    usual = make_pipeline(TfidfVectorizer(min_df=2), LogisticRegression(solver="liblinear"))
    usual.fit(examples["text"].to_list(), examples["on_topic"].to_numpy())
    with tempfile.TemporaryDirectory() as folder:
        workspace = Workspace(folder)
        classifiers = {
            "tagtide, --examples": add_topic(workspace, "disaster", examples=examples).classify,
            "tagtide, --match": add_topic(workspace, "bbc", match=["bbc", "bbc.co.uk"]).classify,
            "scikit-learn's TfidfVectorizer": lambda batch: usual.predict_proba(batch.to_list()),
        }
    page.text(f"""
        Trained on CrisisLexT6, and run on {BULK:,} posts of the IRA stream. Live collection has to
        read, classify and store 20,000 posts a second, and a replay makes thousands of small calls.
        The last row is the usual pipeline, which has no rules for links or unspaced scripts.
    """)
    page.table([_speeds(name, classify, texts) for name, classify in classifiers.items()])
    page.save()


def _speeds(name, classify, texts):
    return {
        "classifier": name,
        "posts a second": len(texts) / best_seconds(lambda: classify(texts)),
        f"ms for {FEW} posts": 1000 * best_seconds(lambda: classify(texts.head(FEW)), 50),
    }


if __name__ == "__main__":
    main()
