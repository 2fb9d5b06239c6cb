"""The passes on other people's grammars."""

import re
from collections import Counter
from contextlib import suppress

import pytest

import grammarkit as gk
from grammarkit.grammar import analysis
from grammarkit.grammar.ir import Choice
from grammarkit.passes import DropUnreachable, Extend, Inline, Prune, Restructure, candidates
from support.corpus import readable_grammars

pytestmark = pytest.mark.filterwarnings("ignore::grammarkit.errors.Notice")
TRIED_PER_GRAMMAR = 12


@pytest.fixture(scope="module")
def corpus(reference):
    return readable_grammars(reference)


def read_back(grammar):
    reading = {"dialect": grammar.dialect, "blocks": grammar.blocks, "params": grammar.params}
    return gk.parse(str(grammar), **reading)


def is_part_of(part, whole):
    """Whether deleting characters from `whole` can give `part`."""
    rest = iter(whole)
    return all(character in rest for character in part)


def uncommented(text):
    """A comment stays, but may have to move above its rule."""
    return re.sub(r"#.*|\s", "", text)


def ink(text):
    return Counter(re.sub(r"[\s|]", "", text))


def test_pruning_one_production_changes_only_its_text_and_that_of_orphans(corpus):
    pruned_count = 0
    for name, grammar in corpus.items():
        text, offered = grammar.source.text, candidates(grammar, "all")
        for choice in offered[:: max(1, len(offered) // TRIED_PER_GRAMMAR)]:
            ranks = gk.Ranks({choice.rule: {str(choice.production): 0}})
            plan = Prune(ranks, 1, "all").plan(grammar)
            written, where = str(plan.grammar), f"{name}: {choice}"
            assert read_back(plan.grammar) == plan.grammar, where
            if not plan.removed:
                assert written == text, where
                continue
            pruned_count += 1
            may_go, is_range = "", False
            for clause in grammar.source.clauses:
                is_orphan = clause.name in plan.orphans
                may_go += text[slice(*clause.head)] * is_orphan
                for span, productions in clause.alternatives:
                    own = text[slice(*span)]
                    is_in_range = own.startswith("GE_RANGE") and clause.name == choice.rule
                    is_range |= is_in_range and str(choice.production).isdecimal()
                    if is_orphan or Choice(clause.name, productions[0]) == choice:
                        may_go += own
            # A range has to be spelt out, and a lone quote belongs to neither of its neighbours.
            if not (is_range or grammar.source.irregular):
                assert is_part_of(uncommented(written), uncommented(text)), where
                assert ink(text) - ink(written) == ink(may_go), where
    assert pruned_count > 1000


def test_every_pass_gives_a_grammar_that_reads_back_equal_or_refuses(corpus):
    results = 0
    for name, grammar in corpus.items():
        steps = [Extend(), Restructure("balanced"), DropUnreachable()]
        steps += [Restructure("arity", rule) for rule in sorted(analysis.recursive(grammar))[:2]]
        steps += [Inline(grammar.rules[len(grammar.rules) // 2].name)]
        for step in steps:
            changed = None
            with suppress(gk.GrammarError):
                changed = step(grammar)
            if changed:
                results += 1
                assert read_back(changed) == changed, f"{name}: {step}"
                assert isinstance(step, Inline) or step(changed) == changed, f"{name}: {step}"
    assert results > 400
