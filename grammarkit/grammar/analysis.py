"""Facts about a grammar's rules, each found in linear time and without recursion."""

import heapq
from collections import defaultdict, deque
from collections.abc import Callable, Iterable, Mapping

lazy import networkx as nx

from grammarkit.grammar.ir import Grammar, NonTerminal, Production, Symbol, Terminal

type Graph = Mapping[str, Iterable[str]]


def uses(grammar: Grammar) -> dict[str, list[str]]:
    """The defined rules that each rule uses, without repeats."""
    return {
        rule.name: [
            name for name in dict.fromkeys([*p.uses for p in rule.productions]) if name in grammar
        ]
        for rule in grammar.rules
    }


def distances(graph: Graph, sources: Iterable[str]) -> dict[str, int]:
    """The fewest steps from the sources to each rule that they lead to, nearest first.

    Every command needs this, and importing networkx for it would double their start-up time.
    """
    found = dict.fromkeys(sources, 0)
    queue = deque(found)
    while queue:
        name = queue.popleft()
        for used in graph[name]:
            if used not in found:
                found[used] = found[name] + 1
                queue.append(used)
    return found


def reachable(grammar: Grammar, sources: Iterable[str] | None = None) -> set[str]:
    """The rules that the start rule, or the given ones, lead to, themselves included."""
    return set(distances(uses(grammar), [grammar.start] if sources is None else sources))


def minimum_depths(grammar: Grammar) -> dict[str, int]:
    """The depth of each rule's shallowest derivation. Rules that never end are left out."""
    best = cheapest(grammar, lambda _, depths: 1 + max(depths, default=0))
    return {name: depth for name, (depth, _) in best.items()}


def cheapest(
    grammar: Grammar, cost: Callable[[Production, list[int]], int]
) -> dict[str, tuple[int, Production]]:
    """Each productive rule's least cost and the production that has it, cheapest first.

    `cost` gets the costs of the rules that a production uses, and must be no less than any of them.
    This is Knuth's generalisation of Dijkstra's algorithm; ties go to the earlier production.
    """
    choices = [(rule.name, p, p.uses) for rule in grammar.rules for p in rule.productions]
    waiting = [len(used) for *_, used in choices]
    users = defaultdict(list)
    for index, (*_, used) in enumerate(choices):
        for name in used:
            users[name].append(index)
    ready = [(cost(p, []), index) for index, (_, p, used) in enumerate(choices) if not used]
    heapq.heapify(ready)
    best: dict[str, tuple[int, Production]] = {}
    while ready and len(best) < len(grammar.rules):
        value, index = heapq.heappop(ready)
        name, production, _ = choices[index]
        if name in best:
            continue
        best[name] = value, production
        for user in users[name]:
            waiting[user] -= 1
            owner, production, used = choices[user]
            if not waiting[user] and owner not in best:
                heapq.heappush(ready, (cost(production, [best[n][0] for n in used]), user))
    return best


def bottom_up(graph: Graph) -> list[str]:
    """The rules that cannot reach a cycle, each after those that it uses."""
    waiting = dict.fromkeys(graph, 0)
    users = defaultdict(list)
    for name, used in graph.items():
        for other in used:
            waiting[name] += 1
            users[other].append(name)
    order = [name for name, count in waiting.items() if not count]
    for name in order:
        for user in users[name]:
            waiting[user] -= 1
            if not waiting[user]:
                order.append(user)
    return order


def unbounded(grammar: Grammar) -> set[str]:
    """The rules that can reach a cycle, and so have derivations of any depth."""
    return set(grammar.by_name).difference(bottom_up(uses(grammar)))


def cycles(graph: Graph) -> list[set[str]]:
    """The groups of rules that lead back to themselves through one another."""
    acyclic = set(bottom_up(graph))
    edges = [(name, used) for name in graph if name not in acyclic for used in graph[name]]
    if not edges:
        return []
    network = nx.DiGraph(edges)
    return [
        group
        for group in nx.strongly_connected_components(network)
        if len(group) > 1 or any(network.has_edge(name, name) for name in group)
    ]


def recursive(grammar: Grammar) -> set[str]:
    """The rules that are on a cycle."""
    return {*group for group in cycles(uses(grammar))}


def is_finite(grammar: Grammar) -> bool:
    """Whether the language is finite: no cycle that the start rule reaches adds any text."""
    graph = uses(grammar)
    live = distances(graph, [grammar.start])
    users: dict[str, list[str]] = {name: [] for name in graph}
    for name, used in graph.items():
        for other in used:
            users[other].append(name)
    with_text = (
        rule.name
        for rule in grammar.rules
        if any(len(p.symbols) > len(p.uses) for p in rule.productions)
    )
    wordy = distances(users, with_text)
    for group in cycles({name: graph[name] for name in live}):
        for production in [*grammar[name].productions for name in group]:
            adding = [
                s for s in production.symbols if not isinstance(s, NonTerminal) or s.name in wordy
            ]
            if len(adding) > 1 and any(
                isinstance(s, NonTerminal) and s.name in group for s in adding
            ):
                return False
    return True


def shortest(grammar: Grammar) -> dict[str, tuple[int, Production]]:
    """The length of each productive rule's shortest sentence, and the production that starts it."""
    return cheapest(grammar, lambda production, lengths: own_length(production) + sum(lengths))


def own_length(production: Production) -> int:
    """The least number of characters that a production writes, apart from the rules it uses."""
    return sum(len(least_text(s)) for s in production.symbols if not isinstance(s, NonTerminal))


def least_text(symbol: Symbol) -> str:
    """The shortest text of anything but a rule: a range or a codon value gives its lowest value."""
    if isinstance(symbol, Terminal):
        return symbol.text
    bounds = getattr(symbol, "bounds", None)
    return str(bounds[0]) if bounds else "0"
