"""Slow, plain versions of the methods, on Python sets, and brute force to judge both by."""

from itertools import combinations


def amsp(graph, least, edges):
    """Algorithm 1 on the spanning forest that takes `edges` in order. Returns the partitions.

    An edge between two small trees is examined at its turn, and the others at the end.
    """
    tree = {node: frozenset([node]) for node in graph.nodes}
    light = {node for node in graph.nodes if graph.sizes[node] < least}
    inner = [edge for edge in edges if set(edge) <= light]

    def merge(edges, small_ends):
        for one, other in edges:
            if sum(graph.size(tree[end]) < least for end in (one, other)) >= small_ends:
                merged = tree[one] | tree[other]
                tree.update(dict.fromkeys(merged, merged))

    merge(inner, 2)
    merge(inner, 1)
    merge(edges, 1)
    return [set(nodes) for nodes in set(tree.values()) if graph.size(nodes) >= least]


def cuts(graph, parts):
    """Algorithm 2, counting every move afresh. Returns each cut's nodes, the top cut's first."""
    at, owned = [frozenset()], [set(graph.nodes)]
    best = [set(graph.nodes)]

    def lightest():
        return min(map(graph.size, owned)) if len(owned) == parts else 0

    while True:
        moves = []
        for cut, nodes in enumerate(owned):
            for child in nodes:
                kept = {node for node in nodes if graph.tags[child] <= graph.tags[node]}
                is_step = at[cut] < graph.tags[child] and len(graph.tags[child] - at[cut]) == 1
                if is_step and (cut or (len(owned) < parts and graph.size(nodes - kept))):
                    moves.append((graph.size(kept), -cut, child, kept))
        before = lightest()
        if not moves or max(moves)[0] < max(before, 1):
            return best
        _, cut, child, kept = max(moves)
        if cut := -cut:
            above = [other for other in range(len(at)) if at[other] < at[cut]]
            heir = min(above, key=lambda other: (-len(at[other]), graph.size(owned[other]), other))
            owned[heir] = owned[heir] | owned[cut] - kept
            at[cut], owned[cut] = graph.tags[child], kept
        else:
            owned[0] = owned[0] - kept
            at.append(graph.tags[child])
            owned.append(kept)
        if not before or lightest() > before:
            best = list(owned)


def mst(graph, gain, top):
    """The total weight of the best components, cut up or topped up to make `top` parts."""
    positive = {node for node in graph.nodes if gain[node] > 0}
    if len(positive) <= top:
        return sum(sorted(gain, reverse=True)[:top])
    weights = [sum(gain[node] for node in piece) for piece in graph.pieces(positive)]
    return sum(sorted(weights, reverse=True)[:top])


def strongest_forest(graph, gain):
    """The edges of the maximum spanning trees of the nodes that gain."""
    tree, kept = {node: {node} for node in graph.nodes}, []
    for edge in sorted(
        graph.edges, key=lambda edge: sorted(graph.sizes[n] for n in edge), reverse=True
    ):
        one, other = edge
        if min(gain[one], gain[other]) > 0 and tree[one] is not tree[other]:
            merged = tree[one] | tree[other]
            tree.update(dict.fromkeys(merged, merged))
            kept.append(edge)
    return kept


def _splits(nodes, forest, pieces):
    """Every way to cut the tree on these nodes into so many pieces."""
    edges = [edge for edge in forest if set(edge) <= nodes]
    for kept in combinations(edges, len(edges) - pieces + 1):
        tree = {node: frozenset([node]) for node in nodes}
        for one, other in kept:
            merged = tree[one] | tree[other]
            tree.update(dict.fromkeys(merged, merged))
        yield set(tree.values())


def _best_split(nodes, forest, pieces, gain):
    """The lightest piece's weight in the best split, and that split."""
    if pieces > len(nodes):
        return float("-inf"), set()
    scored = (
        (min(sum(gain[node] for node in piece) for piece in split), split)
        for split in _splits(nodes, forest, pieces)
    )
    return max(scored, key=lambda pair: pair[0])


def _top_components(graph, gain, top):
    pieces = graph.pieces(node for node in graph.nodes if gain[node] > 0)
    return sorted(pieces, key=lambda piece: -sum(gain[node] for node in piece))[:top]


def amwt(graph, gain, top):
    """Section 4.2.1's lightest weight: hand out the parts to the components one at a time."""
    forest, components = strongest_forest(graph, gain), _top_components(graph, gain, top)
    shares = [0] * len(components)
    for _ in range(top):
        offers = [
            _best_split(nodes, forest, share + 1, gain)[0]
            for nodes, share in zip(components, shares, strict=True)
        ]
        shares[offers.index(max(offers))] += 1
    return max(offers)


def hmwt(graph, gain, top):
    """Section 4.2.2's lightest weight, halving every part afresh in each round."""
    forest, parts = strongest_forest(graph, gain), _top_components(graph, gain, top)
    while True:
        parts.sort(key=lambda part: -sum(gain[node] for node in part))
        lightest = sum(gain[node] for node in parts[-1])
        halvings = [(*_best_split(part, forest, 2, gain), part) for part in parts]
        lighter, halves, whole = max(halvings, key=lambda halving: halving[0])
        if len(parts) == top:
            if lighter <= lightest:
                return lightest
            parts.pop()
        parts.remove(whole)
        parts.extend(halves)


def _subsets(nodes):
    return (set(c) for count in range(len(nodes) + 1) for c in combinations(nodes, count))


def packings(graph, nodes=None):
    """Every list of disjoint connected parts, whether or not it covers the nodes."""
    nodes = sorted(graph.nodes if nodes is None else nodes)
    if not nodes:
        yield []
        return
    yield from packings(graph, nodes[1:])
    for others in _subsets(nodes[1:]):
        part = {nodes[0], *others}
        if len(graph.pieces(part)) == 1:
            for later in packings(graph, set(nodes) - part):
                yield [part, *later]


def most_partitions(graph, every, least):
    """Problem 1's optimum. Nodes left over can always join a part or the rest."""
    return max(len(parts) for parts in every if all(graph.size(p) >= least for p in parts))


def heaviest_lightest(graph, every, count):
    """Problem 2's optimum, where the rest has at most one piece in each component."""
    components, best = graph.pieces(graph.nodes), 0
    for parts in every:
        rest = graph.nodes.difference(*parts)
        if len(parts) == count - 1 and all(len(graph.pieces(rest & c)) <= 1 for c in components):
            best = max(best, min(map(graph.size, [*parts, rest])))
    return best


def best_top(every, gain, top, combine):
    """The optimum of Problem 3 (`combine` is sum) or Problem 4 (min)."""
    return max(
        combine(sum(gain[node] for node in part) for part in parts)
        for parts in every
        if len(parts) == top and all(len(p) == 1 or min(gain[n] for n in p) > 0 for p in parts)
    )
