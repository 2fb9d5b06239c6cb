"""A run in words. The command line adds the colour."""

from collections.abc import Iterator

from grammarkit.evolution.result import Event, Result
from grammarkit.grammar.report import Line, clipped, counted

_MOST_SHOWN, _WIDTH = 8, 70
_STOPS = frozendict(
    generations="",
    max_time=" The time ran out.",
    target=" It reached the target.",
    patience=" It had stopped improving.",
    callback=" The callback stopped it.",
    interrupt=" It was interrupted.",
)


def outcome_line(result: Result) -> Line:
    generations = result.history[-1].generation if result.history else 0
    generations += sum(stage.generations for stage in result.stages)
    return [
        (f"Fitness {result.fitness:.6g}", "bold"),
        (
            f" with {counted(result.effective_length, 'codon')}, after "
            f"{counted(generations, 'generation')} and {counted(result.evaluations, 'evaluation')}."
            + _STOPS[result.stopped],
            None,
        ),
    ]


def pruning_lines(result: Result) -> Iterator[Line]:
    """Each stage of static pruning, or each event of dynamic pruning."""
    for number, stage in enumerate(result.stages, 1):
        facts = (
            f": {counted(stage.productions, 'production')}; mean best fitness {stage.best:.6g} "
            f"in {counted(stage.runs, 'run')} of {counted(stage.generations, 'generation')}"
        )
        yield [(f"Stage {number}", "bold"), (facts, None)]
        if stage.pruning:
            yield from _event_lines(stage.pruning, _next_stage(stage.pruning))
    if result.stages:
        kept = sum(len(event.productions) for event in result.events if event.kept)
        yield [(f"Pruned {counted(kept, 'production')}." if kept else "Nothing pruned.", "bold")]
        return
    for event in result.events:
        yield [(f"Generation {event.generation}", "bold")]
        hit = f"{counted(event.hit, 'individual')} hit, mean fitness {event.change:+.1%}"
        yield from _event_lines(event, f"{hit}; {event.reason}" if event.reason else hit)


def _next_stage(event: Event) -> str:
    if event.change is None:
        return event.reason or "no stage was left to check it"
    if not event.change:
        return "the next stage did as well"
    told = f"the next stage did {abs(event.change):.1%} {'better' if event.change > 0 else 'worse'}"
    return f"{told}, {event.reason}" if event.kept and event.reason else told


def _event_lines(event: Event, why: str) -> Iterator[Line]:
    for choice, worth in list(zip(event.productions, event.worth, strict=True))[:_MOST_SHOWN]:
        yield [
            (f"  pruned {clipped(str(choice), _WIDTH)}", None),
            (f"  (worth {worth:.3g})", "dim"),
        ]
    if len(event.productions) > _MOST_SHOWN:
        yield [(f"  and {len(event.productions) - _MOST_SHOWN:,} more", None)]
    yield [("  kept", "green") if event.kept else ("  reverted", "red"), (f": {why}", None)]
