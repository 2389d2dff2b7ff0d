"""Generated posts about three subjects, which share their small talk."""

from datetime import UTC, datetime, timedelta

import numpy as np
import polars as pl

SUBJECTS = {
    "flood": "flood river levee rain evacuate sandbag rescue dam shelter storm surge bridge",
    "sport": "goal match league coach striker referee stadium keeper trophy derby penalty fans",
    "food": "soup bread recipe oven garlic dinner cheese bake salad noodle butter spice",
}
SMALL_TALK = "today really people look new city night great morning week friend home".split()  # noqa: SIM905
START = datetime(2024, 3, 1, tzinfo=UTC)


def stream(count=900, seed=0):
    """Each post has four words of its subject. `on_topic` marks the floods."""
    random = np.random.default_rng(seed)
    subjects = random.choice(list(SUBJECTS), count, p=[0.2, 0.4, 0.4])
    texts = [
        " ".join([*random.choice(SUBJECTS[one].split(), 4), *random.choice(SMALL_TALK, 3)])
        for one in subjects
    ]
    return pl.DataFrame(
        {
            "id": [f"{seed}-{row}" for row in range(count)],
            "created_at": [START + timedelta(minutes=4 * row) for row in range(count)],
            "text": texts,
            "on_topic": subjects == "flood",
        }
    )


def saved(posts, path):
    posts.write_parquet(path) if path.suffix == ".parquet" else posts.write_csv(path)
    return path


def imported(tagtide, tmp_path, posts):
    path = saved(posts.drop("on_topic", strict=False), tmp_path / "archive.parquet")
    assert tagtide("import", path).code == 0


def f1(topic, posts):
    accepted, truth = topic.classify(posts["text"]) >= 0.5, posts["on_topic"].to_numpy()
    return 2 * (accepted & truth).sum() / (accepted.sum() + truth.sum())


def accepts(topic, *texts):
    return (topic.classify(pl.Series(texts, dtype=pl.String)) >= 0.5).tolist()


def refused(result, *phrases):
    assert result.code == 1, result
    assert all(phrase in result.err for phrase in phrases), result.err
