"""How accurate each sampler is for the posts that it fetches."""

from datetime import timedelta

import numpy as np
import polars as pl

from benchmarks.harness import DATA, Page
from tagtide.readers import read_posts
from tagtide.sampling import SAMPLERS, draw_sample
from tagtide.sampling.metered import Metered
from tagtide.sampling.samplers import STEPS
from tagtide.settings import Sampling
from tagtide.sources.recording import Recording
from tagtide.text import words
from tagtide.windows import format_duration

RATE = 0.1
# Each stream's window, and how many times it is sampled afresh.
STREAMS = {
    "ira_2016": (timedelta(days=7), 2),
    "congress_2021": (timedelta(days=14), 2),
    "twitter_sample_2011": (timedelta(minutes=10), 16),
}
_WORDS = words(pl.col("text"))
FIGURES = {
    "mean words": _WORDS.list.len(),
    "share with a tag": pl.col("tags").list.len() > 0,
    "share with a link": pl.col("text").str.contains("http", literal=True),
    "share with “new”": _WORDS.list.contains("new"),
}
SEEDS_ALONE = "the walk's seeds alone"
FORMS = {name: Sampling(rate=RATE, sampler=name) for name in SAMPLERS} | {
    SEEDS_ALONE: Sampling(rate=RATE / (1 + STEPS))
}


def errors(stream: str) -> pl.DataFrame:
    """One row for each sample and figure, with its error in standard deviations of one post."""
    length, repeats = STREAMS[stream]
    posts = read_posts(DATA / f"stream_{stream}.parquet").posts
    posts = posts.with_columns(**{name: value.cast(pl.Float64) for name, value in FIGURES.items()})
    rows = []
    for repeat in range(repeats):
        recording = Recording(posts.with_columns(id=f"{repeat}-" + pl.col("id")))
        for window in recording.windows(length):
            truth = recording.everything(window)
            if truth.height < 5_000:
                continue
            for form, sampling in FORMS.items():
                meter = Metered(recording)
                sample = draw_sample(meter, window, sampling)
                cost = (meter.fetched.height, sample.height, meter.requests)
                for name in FIGURES:
                    error = np.average(sample[name], weights=sample["weight"]) - truth[name].mean()
                    rows.append((form, name, *cost, error / truth[name].std()))
    return pl.DataFrame(
        rows, ["form", "figure", "fetched", "kept", "requests", "error"], orient="row"
    )


def summary(found: pl.DataFrame) -> pl.DataFrame:
    error = pl.col("error")
    bias = found.group_by("form", "figure").agg(t=error.mean() / error.std() * pl.len().sqrt())
    return (
        found.group_by("form", maintain_order=True)
        .agg(
            (pl.len() // len(FIGURES)).alias("samples"),
            pl.col("fetched", "kept", "requests").mean().round().cast(pl.Int64),
            (1 / (error**2 * pl.col("fetched")).mean()).alias("worth of a fetched post"),
            (1 / (error**2).mean()).round().cast(pl.Int64).alias("worth of the sample"),
        )
        .join(
            bias.group_by("form").agg(pl.col("t").abs().max().alias("largest bias, as t")),
            on="form",
            maintain_order="left",
        )
    )


def main() -> None:
    page = Page("samplers", "Samplers: accuracy for each post fetched")
    page.text(f"""
        Each sampler draws from every window of at least 5,000 posts, at a rate of {RATE:.0%}, and
        estimates four figures whose true values are known: {", ".join(FIGURES)}.

        A sample's **worth** is the number of independent uniform draws that would give the same
        mean squared error. For a fetched post it is 1 by definition in such draws, and a little
        more in a uniform sample, which never repeats a post. **Bias** is the t statistic of the
        mean error, for the worst of the four figures. Chance alone keeps it under about 3.
        The last row is the tenth of the posts that the walks take from the source's own sample: all
        that there would be, were that sample capped and the walk not used.
    """)
    for stream, (length, _) in STREAMS.items():
        page.text(f"## `stream_{stream}`, windows of {format_duration(length)}")
        page.table(summary(errors(stream)).to_dicts())
    page.save()


if __name__ == "__main__":
    main()
