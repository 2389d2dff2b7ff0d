"""The lattice paper's quality study (section 5.2.1): can a method find planted partitions?"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.optimize import linear_sum_assignment

from benchmarks import lattice_baselines as baselines
from benchmarks.harness import Page
from benchmarks.lattices import real_posts, tag_matrix
from tagtide.lattice import (
    MAX_TAGS,
    Lattice,
    amsp,
    build_lattice,
    count_tagsets,
    mmp,
    nodes_of_posts,
    tagsets_frame,
)

FILES = ("stream_ira_2016", "stream_congress_2021", "events_crisislex_t26", "tags_askubuntu")
SMALLEST_RANDOM = 10
DRAWS = 3
SHORT_POST = 4
MOST_EDGES_FOR_BETWEENNESS = 1_500


class Planted(NamedTuple):
    """Posts, their lattice, and `holds[post, i]`: whether a post contains planted tagset i."""

    lattice: Lattice
    node_of_post: np.ndarray
    post_by_tag: sparse.csr_array
    holds: np.ndarray


class Source:
    """A file's cleaned tagsets, to plant partitions from."""

    def __init__(self, name: str) -> None:
        self.tagsets = count_tagsets(real_posts(name))
        self.tags = tagsets_frame(build_lattice(self.tagsets))["tags"]
        self.of_post = self.tagsets.of_post[self.tagsets.of_post >= 0]

    def commonest(self, count: int) -> np.ndarray:
        return np.argsort(-self.tagsets.sizes, kind="stable")[:count]

    def random(self, count: int, draw: int) -> np.ndarray:
        pool = np.flatnonzero(self.tagsets.sizes >= SMALLEST_RANDOM)
        return np.random.default_rng(draw).choice(pool, count, replace=False)

    def plant(
        self, chosen: np.ndarray, first: int | None = None, longest: int = MAX_TAGS
    ) -> Planted:
        """The posts that contain a chosen tagset: all of them, or the `first` for each."""
        matrix = tag_matrix(self.tagsets)
        shared = (matrix @ matrix[chosen].T).toarray()
        is_short = np.diff(self.tagsets.bounds)[:, None] <= longest
        holds = ((shared == matrix[chosen].sum(axis=1)) & is_short)[self.of_post]
        taken = (holds if first is None else holds & (holds.cumsum(axis=0) <= first)).any(axis=1)
        tagsets = count_tagsets(self.tags.gather(self.of_post[taken]).to_frame(), stem=False)
        lattice = build_lattice(tagsets)
        nodes = nodes_of_posts(lattice, tagsets.of_post)
        return Planted(lattice, nodes, tag_matrix(tagsets)[tagsets.of_post], holds[taken])


def accuracy(planted: Planted, group_of_post: np.ndarray) -> float:
    """The share of posts whose group is matched, one to one, with a tagset that they contain."""
    posts, tagsets = np.nonzero(planted.holds & (group_of_post >= 0)[:, None])
    groups = np.unique(group_of_post[posts], return_inverse=True)[1]
    shape = (groups.max(initial=0) + 1, planted.holds.shape[1])
    right = sparse.coo_array((np.ones(len(posts)), (groups, tagsets)), shape=shape).toarray()
    return right[linear_sum_assignment(right, maximize=True)].sum() / len(group_of_post)


def _amsp(lattice: Lattice, count: int) -> np.ndarray:
    """AMSP takes no count, so bisect for the largest c that gives enough partitions."""
    low, high = 1, lattice.posts // count
    while low < high:
        middle = (low + high + 1) // 2
        enough = amsp(lattice, middle).partitions.height >= count
        low, high = (middle, high) if enough else (low, middle - 1)
    found = amsp(lattice, low)
    return np.where(found.part_of_node < found.partitions.height, found.part_of_node, -1)


ON_THE_LATTICE: dict[str, Callable[[Lattice, int], np.ndarray]] = {
    "AMSP": _amsp,
    "MMP": lambda lattice, count: mmp(lattice, count).part_of_node,
    "voltage": baselines.voltage,
    "edge betweenness": baselines.edge_betweenness,
}
CO_CLUSTERINGS = {"Euclidean": "euclidean", "IT": "information", "MSR": "residue"}


def score(planted: Planted, method: str) -> float:
    count = planted.holds.shape[1]
    if method == "Leiden":
        found = baselines.leiden(planted.lattice)
        return max(accuracy(planted, groups[planted.node_of_post]) for groups in found)
    if method in CO_CLUSTERINGS:
        groups = baselines.co_cluster(CO_CLUSTERINGS[method], planted.post_by_tag, count)
    else:
        groups = ON_THE_LATTICE[method](planted.lattice, count)[planted.node_of_post]
    return accuracy(planted, groups)


def _row(cases: list[Planted], methods: list[str]) -> dict[str, object]:
    scores = {method: np.mean([score(case, method) for case in cases]) for method in methods}
    best = f"{max(scores.values()):.1%}"
    return {"posts": round(np.mean([case.lattice.posts for case in cases]))} | {
        method: f"**{best}**" if f"{value:.1%}" == best else f"{value:.1%}"
        for method, value in scores.items()
    }


def _small_enough(source: Source) -> Planted:
    counts = (1000, 500, 200, 100, 50, 20, 10)
    cases = (source.plant(source.commonest(10), first, SHORT_POST) for first in counts)
    return next(case for case in cases if case.lattice.edges <= MOST_EDGES_FOR_BETWEENNESS)


def main() -> None:
    page = Page("lattice_planted", "Finding planted partitions")
    page.text(f"""
        The study in section 5.2.1 of Eftekhar and Koudas, *Partitioning and Ranking Tagged Data
        Sources*, on real posts. Some tagsets are chosen, the posts that contain one are kept, and
        each method is asked for as many groups as there are tagsets. Groups are matched one to
        one with the tagsets, in the best way. Accuracy is the share of posts that contain their
        group's tagset. The best figure in each row is bold.

        The design favours MMP: a planted partition is a node with everything below it, which is
        the shape of MMP's parts. It does not show that MMP finds real events best.

        AMSP gets the largest c that yields enough partitions, and its rest counts as wrong. MMP's
        rest is one of its groups. Leiden runs on the lattice, weighted by posts. It takes no count,
        so it is given its best accuracy over three resolutions. The co-clusterings run on the
        post-by-tag matrix and keep the best of six k-means++ starts. Edge betweenness and Leiden
        are igraph's; the rest are in `benchmarks/lattice_baselines.py`. Random tagsets are drawn
        from those with {SMALLEST_RANDOM} posts or more, and the figures are means of {DRAWS} draws.
    """)
    sources = {name: Source(name) for name in FILES}
    scalable, rows = ["AMSP", "MMP", "Leiden", *CO_CLUSTERINGS], []
    for name, source in sources.items():
        for count in (10, 50, 100):
            commonest = [source.plant(source.commonest(count))]
            drawn = [source.plant(source.random(count, draw)) for draw in range(DRAWS)]
            for kind, cases in (("commonest", commonest), ("random", drawn)):
                rows.append(
                    {"file": name, "tagsets": f"{count} {kind}"} | _row(cases, scalable[:3])
                )
    page.text("## Every post that contains a planted tagset")
    page.table(rows)

    page.text("## The first 1,000 posts for each of the 10 commonest tagsets")
    page.text("This is the paper's comparison. Edge betweenness, which is cubic, comes below.")
    page.table(
        [
            {"file": name}
            | _row([source.plant(source.commonest(10), 1000)], [*scalable, "voltage"])
            for name, source in sources.items()
        ]
    )
    page.text("## Few enough posts for edge betweenness")
    page.text(
        f"The same on posts of up to {SHORT_POST} tags, and few enough of them that the lattice "
        f"has at most {MOST_EDGES_FOR_BETWEENNESS:,} edges."
    )
    everything = [*scalable, "voltage", "edge betweenness"]
    page.table(
        [{"file": name} | _row([_small_enough(s)], everything) for name, s in sources.items()]
    )
    page.save()


if __name__ == "__main__":
    main()
