"""How well `auto` finds known events, beside other methods, and among chatter and spam."""

from itertools import product

import polars as pl

from benchmarks.event_measures import b_cubed, kept_out, uneven_subset
from benchmarks.event_rivals import k_means, tag_leiden, tag_leiden_bayes
from benchmarks.harness import DATA, Page
from tagtide.jobs.events import find_events
from tagtide.text import hashtags

CHATTER = ("stream_twitter_sample_2011", "stream_ira_2016", "stream_congress_2021")
SPAM = "WIN a brand new iPhone today, click the link and claim your FREE prize #giveaway #win"


def parts(posts: pl.DataFrame, **options: object) -> pl.Series:
    return find_events(posts.select("text"), **options).assignments["part"]


def score(posts: pl.DataFrame, **options: object) -> float:
    return b_cubed(posts["event"], parts(posts, **options))


def methods(page: Page, crises: pl.DataFrame) -> None:
    page.text("""
        ## The 26 crises

        "Tagged posts" groups those posts alone. Each rival is shown at the best of its settings:
        26, 100 or 300 parts and least node sizes of 1, 2, 5 or 10 for MST, and resolutions of 0.5,
        1, 2 or 4 for Leiden. `auto` was developed on this file, so expect less on other data.
    """)
    resolutions = (0.5, 1, 2, 4)
    ways = {
        "MFT": lambda p: [parts(p, method="mft", top=len(p))],
        "MST": lambda p: [
            parts(p, method="mst", top=top, min_node_size=size)
            for top, size in product((26, 100, 300), (1, 2, 5, 10))
        ],
        "k-means on TF-IDF, given the true k": lambda p: [k_means(p, 26)],
        "Leiden on tags": lambda p: [tag_leiden(p, r) for r in resolutions],
        "Leiden on tags, then naive Bayes": lambda p: [tag_leiden_bayes(p, r) for r in resolutions],
        "**auto**": lambda p: [parts(p)],
    }
    sets = {
        "tagged posts": crises.filter(hashtags(pl.col("text")).list.len() > 0),
        "all posts": crises,
    }
    rows = [
        {"method": name}
        | {kind: max(b_cubed(p["event"], found) for found in way(p)) for kind, p in sets.items()}
        for name, way in ways.items()
    ]
    page.table([*rows, {"method": "target", "tagged posts": 0.86, "all posts": 0.80}])


def subsets(page: Page, crises: pl.DataFrame) -> None:
    page.text("""
        ## Fewer events, and small days

        Ten random draws each from the same file. Sizes fall evenly on a log scale
        from a whole event to a tenth of one. The last rows keep only some posts of each draw.
    """)
    rows = []
    for count, size in ((3, None), (6, None), (13, None), (10, 300), (4, 30)):
        draws = [uneven_subset(crises, count, seed) for seed in range(100, 110)]
        draws = [draw.sample(size, seed=0) if size else draw for draw in draws]
        scores = pl.Series([score(draw) for draw in draws])
        rival = pl.Series([b_cubed(d["event"], tag_leiden_bayes(d)) for d in draws]).mean()
        rows.append(
            {"events": count, "posts": size or "all", "auto, mean": scores.mean()}
            | {"auto, worst": scores.min(), "Leiden then naive Bayes, mean": rival}
        )
    page.table(rows)


def other_crises(page: Page) -> None:
    posts = pl.read_parquet(DATA / "labelled_crisislex_t6.parquet").filter(label="on-topic")
    page.text(f"""
        ## Another collection

        The {len(posts):,} on-topic posts of CrisisLexT6's six crises. Four are also among the 26.
    """)
    rival = b_cubed(posts["event"], tag_leiden_bayes(posts))
    page.table([{"auto": score(posts), "Leiden then naive Bayes": rival}])


def chatter(page: Page, crises: pl.DataFrame) -> None:
    page.text("""
        ## Chatter

        As many posts of another stream are mixed in. A part is a disaster's if most of its posts
        are, or if it has a tenth of one disaster's posts. F1 is over the crises' own posts.
    """)
    alone, rows = score(crises), []
    for name in CHATTER:
        others = pl.read_parquet(DATA / f"{name}.parquet", columns=["text"])
        posts = pl.concat([crises, others.sample(len(crises), seed=1)], how="diagonal")
        found = parts(posts)
        mixed = b_cubed(crises["event"], found.head(len(crises)))
        rows.append(
            {"chatter": name, "kept out": kept_out(posts["event"], found), "F1": mixed}
            | {"drop in F1": round(alone - mixed, 3)}
        )
    page.table(
        [*rows, {"chatter": "target", "kept out": "0.8 or more", "drop in F1": "0.05 or less"}]
    )


def spam(page: Page, crises: pl.DataFrame) -> None:
    page.text("## Spam\n\n5,000 copies of one advertisement are added, twice the largest event.")
    endings = {
        "exact": lambda n: "",
        "own link, mention and number": lambda n: f" @user{n} https://t.co/x{n} {n % 300}",
        "own made-up word": lambda n: f" zq{n}x",
        "one of 200 words": lambda n: f" zq{n % 200}x",
    }
    rows = []
    for name, ending in endings.items():
        copies = pl.DataFrame({"text": [SPAM + ending(n) for n in range(5_000)]})
        found = parts(pl.concat([crises, copies], how="diagonal"))
        rank = found.tail(len(copies)).min()
        rows.append({"copies": name, "their best rank": rank or "no event", "events": found.max()})
    page.table(rows)


def detail(page: Page, crises: pl.DataFrame) -> None:
    page.text("## `--detail`")
    found = {value: parts(crises, detail=value) for value in (0.5, 1, 2, 4)}
    page.table(
        [
            {"detail": value, "events": part.max(), "F1": b_cubed(crises["event"], part)}
            for value, part in found.items()
        ]
    )


def main() -> None:
    page = Page("event_quality", "Events: quality")
    page.text("""
        Figures are B-cubed F1 against the collection that each post came from, in CrisisLexT26
        (Olteanu, Vieweg and Castillo, CSCW 2015). Methods see only the text, with no times.
        A post in no event counts as a group of one.
    """)
    crises = pl.read_parquet(DATA / "events_crisislex_t26.parquet", columns=["text", "event"])
    methods(page, crises)
    subsets(page, crises)
    other_crises(page)
    chatter(page, crises)
    spam(page, crises)
    detail(page, crises)
    page.save()


if __name__ == "__main__":
    main()
