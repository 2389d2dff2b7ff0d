"""Each method beside METIS, Leiden and PLM on the same lattices."""

import multiprocessing
import tempfile
from collections.abc import Callable
from functools import partial
from multiprocessing.connection import Connection
from pathlib import Path

import numpy as np
from scipy import sparse

from benchmarks.firehose import counted_tagsets
from benchmarks.harness import Page, best_seconds
from benchmarks.lattices import PAPER_METHODS, REAL, adjacency, real_posts, run
from tagtide.lattice import Lattice, build_lattice, count_tagsets

LIMIT_SECONDS = 20
_REPEAT_UNDER_SECONDS = 1


def _metis(graph: sparse.csr_array, sizes: np.ndarray) -> Callable[[], object]:
    import pymetis

    lists = pymetis.CSRAdjacency(graph.indptr.astype(np.int64), graph.indices.astype(np.int64))
    return lambda: pymetis.part_graph(100, lists, vweights=sizes, recursive=False)


def _leiden(graph: sparse.csr_array, sizes: np.ndarray) -> Callable[[], object]:
    import igraph

    built = igraph.Graph(len(sizes), np.column_stack(sparse.tril(graph).coords))
    return lambda: built.community_leiden(objective_function="modularity")


def _plm(graph: sparse.csr_array, sizes: np.ndarray) -> Callable[[], object]:
    import networkit

    built = networkit.Graph(len(sizes))
    built.addEdges(tuple(ends.astype(np.uint64) for ends in sparse.tril(graph).coords))
    return lambda: networkit.community.PLM(built).run()


RIVALS = {"METIS": (_metis, 2), "Leiden": (_leiden, 5), "PLM": (_plm, 5)}


def _seconds(work: Callable[[], object]) -> float:
    """The best of as many runs as fit in a second, since short ones are easily disturbed."""
    times = [best_seconds(work, 1)]
    while sum(times) < _REPEAT_UNDER_SECONDS:
        times.append(best_seconds(work, 1))
    return min(times)


def _time_rival(name: str, folder: Path, pipe: Connection) -> None:
    work = RIVALS[name][0](sparse.load_npz(folder / "graph.npz"), np.load(folder / "sizes.npy"))
    pipe.send("loaded")
    pipe.send(_seconds(work))


def rival_seconds(lattice: Lattice) -> dict[str, float]:
    """Each rival's time in a process of its own, which is ended at the limit."""
    times, context = {}, multiprocessing.get_context("spawn")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        sparse.save_npz(folder / "graph.npz", adjacency(lattice), compressed=False)
        np.save(folder / "sizes.npy", lattice.sizes)
        for rival in RIVALS:
            ours, theirs = context.Pipe()
            process = context.Process(target=_time_rival, args=(rival, folder, theirs))
            process.start()
            theirs.close()
            ours.recv()
            times[rival] = ours.recv() if ours.poll(LIMIT_SECONDS) else LIMIT_SECONDS
            process.kill()
            process.join()
    return times


def _bound(value: float, seconds: float) -> str:
    shown = f"{value:,.0f}" if value >= 100 else f"{value:.3g}"
    return f"over {shown}" if seconds == LIMIT_SECONDS else shown


def main() -> None:
    page = Page("lattice_rivals_speed", "Lattice methods against graph libraries")
    page.text(f"""
        Every program gets the same lattice, already in its own form, so loading is not timed.
        tagtide runs on one thread with c = q = k = 100 and α = 0.25, and its time includes ranking
        and labelling the parts. METIS (pymetis, k-way) makes 100 parts balanced by posts. Leiden
        (igraph, two iterations) and PLM (NetworKit, on every core) maximise modularity. A rival is
        stopped after {LIMIT_SECONDS} s, and its figures are then lower bounds. Times under
        {_REPEAT_UNDER_SECONDS} s, and all of tagtide's, are the best of several runs.

        The target is for every method to be 2 times as fast as METIS, and 5 times as fast as
        Leiden and PLM. The rivals solve other problems; [the quality study](lattice_planted.md)
        compares results.
    """)
    for name in ("generated day", *REAL):
        tagsets = count_tagsets(real_posts(name)) if name in REAL else counted_tagsets()
        lattice = build_lattice(tagsets)
        work = {method: partial(run, lattice, method) for method in PAPER_METHODS}
        ours = {method: min(best_seconds(job, 1), _seconds(job)) for method, job in work.items()}
        theirs = rival_seconds(lattice)
        page.text(f"## {name}")
        page.text(
            f"{lattice.nodes:,} nodes and {lattice.edges:,} edges. "
            + ", ".join(f"{rival} took {_bound(s, s)} s" for rival, s in theirs.items())
            + "."
        )
        page.table(
            [
                {"method": method.upper(), "seconds": own}
                | {f"times as fast as {r}": _bound(s / own, s) for r, s in theirs.items()}
                | {
                    "target met": "yes"
                    if all(s >= RIVALS[r][1] * own for r, s in theirs.items())
                    else "no"
                }
                for method, own in ours.items()
            ]
        )
    page.save()


if __name__ == "__main__":
    main()
