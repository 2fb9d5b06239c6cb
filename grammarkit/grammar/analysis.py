"""Facts about a grammar's rules, each found in linear time and without recursion."""

import heapq
from collections import defaultdict, deque
from collections.abc import Iterable, Mapping

lazy import networkx as nx

from grammarkit.grammar.ir import Grammar, NonTerminal, Production, Symbol, Terminal

type Graph = Mapping[str, Iterable[str]]

# Up to this many, a search from each rule is over long before networkx would be imported.
_FEW_RULES = 100


def uses(grammar: Grammar) -> Mapping[str, tuple[str, ...]]:
    """The defined rules that each rule uses, without repeats."""
    return grammar.graph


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
    return _levels((rule.name, p.uses) for rule in grammar.rules for p in rule.productions)


def nullable(grammar: Grammar) -> set[str]:
    """The rules that can derive the empty string."""
    silent = (
        (rule.name, p.uses)
        for rule in grammar.rules
        for p in rule.productions
        if len(p.uses) == len(p.symbols)
    )
    return set(_levels(silent))


def _levels(ways: Iterable[tuple[str, tuple[str, ...]]]) -> dict[str, int]:
    """The fewest levels in which each rule can finish, given the rules that each way needs."""
    needs = list(dict.fromkeys(ways))
    waiting = [len(used) for _, used in needs]
    users = defaultdict(list)
    for index, (_, used) in enumerate(needs):
        for name in used:
            users[name].append(index)
    depths = {name: 1 for name, used in needs if not used}
    order = list(depths)
    for name in order:
        for index in users[name]:
            waiting[index] -= 1
            if not waiting[index] and (owner := needs[index][0]) not in depths:
                depths[owner] = depths[name] + 1
                order.append(owner)
    return depths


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
    core = {
        name: [other for other in used if other not in acyclic]
        for name, used in graph.items()
        if name not in acyclic
    }
    if len(core) > _FEW_RULES:
        groups = nx.strongly_connected_components(nx.DiGraph(core))
        return [group for group in groups if len(group) > 1 or group <= set(core[min(group)])]
    ahead = {name: distances(core, used) for name, used in core.items()}
    mutual = (frozenset(other for other in ahead[name] if name in ahead[other]) for name in core)
    return [set(group) for group in dict.fromkeys(mutual) if group]


def recursive(grammar: Grammar) -> set[str]:
    """The rules that are on a cycle."""
    return {*group for group in cycles(uses(grammar))}


def is_finite(grammar: Grammar) -> bool:
    """Whether the language is finite: no cycle that the start rule reaches adds any text."""
    graph = uses(grammar)
    live = distances(graph, [grammar.start])
    for name in live:
        # The usual case needs no search for cycles.
        if name in graph[name] and any(
            name in p.uses and len(p.symbols) > len(p.uses) for p in grammar[name].productions
        ):
            return False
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
    """The length of each productive rule's shortest sentence, and the production that starts it.

    This is Knuth's generalisation of Dijkstra's algorithm; ties go to the earlier production.
    """
    choices = [(rule.name, p) for rule in grammar.rules for p in rule.productions]
    lengths = [own_length(production) for _, production in choices]
    waiting = [len(production.uses) for _, production in choices]
    users = defaultdict(list)
    for index, (_, production) in enumerate(choices):
        for name in production.uses:
            users[name].append(index)
    ready = [(lengths[index], index) for index, count in enumerate(waiting) if not count]
    heapq.heapify(ready)
    best: dict[str, tuple[int, Production]] = {}
    while ready and len(best) < len(grammar.rules):
        length, index = heapq.heappop(ready)
        name, production = choices[index]
        if name in best:
            continue
        best[name] = length, production
        for user in users[name]:
            waiting[user] -= 1
            lengths[user] += length
            if not waiting[user] and choices[user][0] not in best:
                heapq.heappush(ready, (lengths[user], user))
    return best


def own_length(production: Production) -> int:
    """The least number of characters that a production writes, apart from the rules it uses."""
    length = 0
    for symbol in production.symbols:
        if not isinstance(symbol, NonTerminal):
            length += len(least_text(symbol))
    return length


def least_text(symbol: Symbol) -> str:
    """The shortest text of anything but a rule: a range or a codon value gives its lowest value."""
    if isinstance(symbol, Terminal):
        return symbol.text
    bounds = getattr(symbol, "bounds", None)
    return str(bounds[0]) if bounds else "0"
