"""Slow and plain answers about a grammar's language, to check the fast ones against."""

from grammarkit.grammar.ir import NonTerminal


def short_sentences(grammar, longest=5):
    """Each sentence of at most `longest` characters, with the fewest productions that derive it."""
    known = {rule.name: {} for rule in grammar.rules}
    changed = True
    while changed:
        changed = False
        for rule, production in grammar.choices():
            partial = {"": 1}
            for symbol in production.symbols:
                parts = known[symbol.name] if isinstance(symbol, NonTerminal) else {symbol.text: 0}
                longer = {}
                for text, cost in partial.items():
                    for part, more in parts.items():
                        if len(text + part) <= longest:
                            longer[text + part] = min(cost + more, longer.get(text + part, 10**9))
                partial = longer
            for text, cost in partial.items():
                if cost < known[rule].get(text, 10**9):
                    known[rule][text], changed = cost, True
    return known[grammar.start]


def alternatives(grammar, rule):
    return [str(production) for production in grammar[rule].productions]
