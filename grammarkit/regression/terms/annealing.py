"""Simulated annealing over weighted sums of terms, compiled.

A model's cost is its deviance plus a price for its size and for each term's freedom and risk. Each
step makes one term, and tries it at once as an addition and in place of each term of the model.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from grammarkit.compiled import kernel, subroutine
from grammarkit.genome.mapper import Chance
from grammarkit.genome.tables import Tables
from grammarkit.regression.formula.intervals import Box, bounds
from grammarkit.regression.formula.machine import Machine
from grammarkit.regression.formula.parser import CONSTANT, Program
from grammarkit.regression.terms import basis as least_squares
from grammarkit.regression.terms.basis import LEAST_NOVELTY, Basis, Floats
from grammarkit.regression.terms.columns import DIVIDE, MOST_CONSTANTS, Reader, column_of, read
from grammarkit.regression.terms.variation import NO_TERM, Odds, Terms, copy_term, vary

# Columns of `Model.facts`; the term's constants follow.
SIZE, FREEDOM, SURCHARGE, CONSTANTS = range(4)
# Entries of `Model.state`.
COUNT, LOSS, PRESSURE = range(3)
# Each move's share of the steps, added up.
_DROP, _TUNE, _BORROW = 0.03, 0.05, 0.08
_NUDGE = 1e-5
_FLAT = 1e-4 * _NUDGE
_TUNING_ROUNDS, _RETREATS = 6, 1
_SLIGHT = 0.2  # the chance that a new term has one offset made small
_USUAL_REACH = 5.0


class Prices(NamedTuple):
    """What annealing minimises, in units of deviance. The target's variance is 1."""

    rows: float  # how many independent rows the data are worth
    noise: float  # added to the loss: differences far below it count for nothing
    ridge: float
    node: float
    parameter: float
    variable: float
    reach: float  # for a term that goes far beyond its usual values within the data's range
    edge: float  # for a term that fails where a column changes the sign it has in the data
    bend: float = 0.0  # for each node of a term beyond the first, and for the `1/` of `1/x`


class Schedule(NamedTuple):
    """One stretch of annealing. The pool's terms are rows of `Terms`, with constants as values."""

    steps: int
    heat: float  # the temperature, in prices of a node
    size: int  # nodes get dearer while the model is larger than this
    rigid: bool  # or it may not grow beyond that at all
    most_terms: int
    tuning: float  # the chance that a promising term has its constants fitted before it is judged
    pool_begin: int
    pool_end: int
    forced: bool  # each step adds the pool's next term, whatever it costs


class Model(NamedTuple):
    """The current model beyond its terms and columns, and the best yet at each size."""

    facts: Floats
    state: Floats
    genes: Floats  # of the term on trial; a second row keeps those before a step of tuning
    roles: NDArray[np.int64]
    front_costs: Floats  # without the price of nodes
    front_losses: Floats
    front_productions: NDArray[np.int32]  # derivations end to end, closed by -1
    front_numbers: Floats  # each term's weight, then its constants


@subroutine
def _cost(prices: Prices, loss: float, freedom: float) -> float:
    """Each parameter uses up a row, so that passing through every point earns nothing."""
    return max(prices.rows - 1.0 - freedom, 0.0) * math.log(max(loss, 0.0) + prices.noise)


@subroutine
def _place_for(
    basis: Basis,
    facts: Floats,
    count: int,
    prices: Prices,
    loss: float,
    node: float,
    parent: int,
    room: float,
    full: bool,
) -> tuple[float, int, float, float]:
    """The change of cost for the term on trial where it does best, and the term that it ousts.

    Also how much of the loss it removes as an addition, and how much of its parent's work it does.
    """
    novelty, pull = least_squares.project(basis, count, prices.ridge)
    freedom = 0.0
    for slot in range(count):
        freedom += facts[slot, FREEDOM]
    base = node * facts[count, SIZE] + facts[count, SURCHARGE] - _cost(prices, loss, freedom)
    freedom += facts[count, FREEDOM]
    best, ousted, gain, inherited = math.inf, NO_TERM, 0.0, 0.0
    if novelty > LEAST_NOVELTY:
        gain = pull * pull / novelty
        if not full and facts[count, SIZE] <= room:
            best = base + _cost(prices, loss - gain, freedom)
    for slot in range(count):
        ratio = basis.solution[slot] / basis.inverse[slot, slot]
        lost = basis.weights[slot] ** 2 / basis.inverse[slot, slot]
        left = novelty + ratio * basis.solution[slot]
        won = (pull + ratio * basis.weights[slot]) ** 2 / max(left, LEAST_NOVELTY)
        if slot == parent:
            inherited = won / lost
        if left > LEAST_NOVELTY and facts[count, SIZE] - facts[slot, SIZE] <= room:
            change = base - node * facts[slot, SIZE] - facts[slot, SURCHARGE]
            change += _cost(prices, loss + lost - won, freedom - facts[slot, FREEDOM])
            if change < best:
                best, ousted = change, slot
    return best, ousted, gain, inherited


@subroutine
def _record(model: Model, terms: Terms, basis: Basis, prices: Prices, count: int) -> float:
    """Enter the model in the front if it is the best of its size. Returns that size."""
    size, freedom, cost = 1, 0.0, 0.0
    for slot in range(count):
        size += int(model.facts[slot, SIZE])
        freedom += model.facts[slot, FREEDOM]
        cost += model.facts[slot, SURCHARGE]
    cost += _cost(prices, model.state[LOSS], freedom)
    if size < len(model.front_costs) and cost < model.front_costs[size]:
        model.front_costs[size], model.front_losses[size] = cost, model.state[LOSS]
        written = numbered = 0
        for slot in range(count):
            for place in range(terms.lengths[slot]):
                model.front_productions[size, written] = terms.productions[slot, place]
                written += 1
            model.front_numbers[size, numbered] = basis.weights[slot] / basis.spreads[slot]
            for index in range(1, int(model.facts[slot, FREEDOM])):
                model.front_numbers[size, numbered + index] = model.facts[
                    slot, CONSTANTS + index - 1
                ]
            numbered += int(model.facts[slot, FREEDOM])
        model.front_productions[size, written] = -1
    return size


@subroutine
def _exchange_genes(terms: Terms, row: int, constant: int, genes: Floats, store: bool) -> int:
    found = 0
    for place in range(terms.lengths[row]):
        if terms.productions[row, place] == constant and found < len(genes):
            if store:
                terms.genes[row, place] = genes[found]
            genes[found] = terms.genes[row, place]
            found += 1
    return found


@kernel
def anneal(
    tables: Tables,
    odds: Odds,
    reader: Reader,
    program: Program,
    machine: Machine,
    near: Box,
    wide: Box,
    terms: Terms,
    basis: Basis,
    model: Model,
    prices: Prices,
    schedule: Schedule,
    chance: Chance,
) -> None:
    facts, state, genes, kept = model.facts, model.state, model.genes[0], model.genes[1]
    count, size, changed = int(state[COUNT]), 0.0, True
    pool = schedule.pool_end - schedule.pool_begin
    for step in range(schedule.steps + 1):
        while changed:
            least_squares.solve(basis, count, count, prices.ridge)
            state[COUNT], state[LOSS] = count, least_squares.refit(basis, count, prices.ridge)
            # Terms that are all but dependent defeat the factorisation, so the last one goes.
            changed = count > 0 and not least_squares.is_sound(basis, count)
            if changed:
                count -= 1
            else:
                size = _record(model, terms, basis, prices, count)
        if step == schedule.steps:
            break
        state[PRESSURE] = max(1.0, state[PRESSURE] * (1.002 if size > schedule.size else 0.998))
        node, loss = prices.node * state[PRESSURE], state[LOSS]
        room = schedule.size - size if schedule.rigid else math.inf
        allowed = -schedule.heat * node * math.log(1.0 - chance.random())
        move, parent = chance.random() if count else 0.07, int(chance.random() * count)
        given = schedule.forced or (pool > 0 and _TUNE <= move < _BORROW)

        if not given and move < _DROP:
            freedom = 0.0
            for slot in range(count):
                freedom += facts[slot, FREEDOM]
            lost = basis.weights[parent] ** 2 / basis.inverse[parent, parent]
            change = _cost(prices, loss + lost, freedom - facts[parent, FREEDOM])
            change -= _cost(prices, loss, freedom) + facts[parent, SURCHARGE]
            if change - node * facts[parent, SIZE] < allowed:
                count, changed = count - 1, True
                _move_term(terms, basis, facts, count, parent)
            continue
        if given:
            drawn = step if schedule.forced else int(chance.random() * pool)
            copy_term(terms, schedule.pool_begin + drawn, count)
            parent = NO_TERM
        elif move < _TUNE:
            if facts[parent, FREEDOM] == 1:
                continue
            copy_term(terms, parent, count)
        else:
            made, parent = vary(tables, odds, terms, count, chance)
            if not made:
                continue

        derivation = terms.productions[count, : terms.lengths[count]]
        nodes, constants, variables = read(tables, reader, derivation, program)
        for production in derivation:
            nodes *= not odds.banned[production]
        # A weight takes the place of the 1 in `1/x`.
        inverted = nodes > 2 and program.operation[nodes - 1] == DIVIDE
        inverted = inverted and program.size[nodes - 2] == nodes - 2 and program.value[0] == 1
        inverted = inverted and program.operation[0] == CONSTANT and program.number[0] < 0
        facts[count, SIZE], facts[count, FREEDOM] = nodes + (1 if inverted else 3), 1 + constants
        facts[count, SURCHARGE] = prices.parameter * (1 + constants) + prices.variable * variables
        facts[count, SURCHARGE] += prices.bend * (nodes - 1)
        if not (nodes and variables) or constants > MOST_CONSTANTS:
            continue
        if facts[count, SIZE] >= len(model.front_costs):
            continue
        if _exchange_genes(terms, count, odds.constant, genes, step < 0) != constants:
            continue
        values = facts[count, CONSTANTS:]
        for index in range(constants):
            values[index] = genes[index]

        # Turn 0 of a round judges the term. The others find its slope in each constant.
        change, ousted, rounds, turn, undone, retreats = math.inf, NO_TERM, 0, 0, False, 0
        slight = -1 if given or move < _TUNE else int(chance.random() * constants / _SLIGHT)
        while True:
            if turn:
                genes[turn - 1] += _NUDGE
            start = column_of(machine, program, nodes, model.roles, genes, values, given, slight)
            column, given, slight = machine.cells[start : start + machine.rows], False, -1
            if turn:
                genes[turn - 1] = kept[turn - 1]
                least_squares.difference(basis, count, column)
                column = basis.columns[len(basis.columns) - 1]
            placed = least_squares.place(basis, count + turn, column)
            if turn:
                if not (placed and basis.spreads[count + turn] > _FLAT * basis.spreads[count]):
                    least_squares.leave_out(basis, count + turn)
                if turn == constants:
                    grid = np.exp2(np.floor(0.5 * math.log2(loss + prices.noise) - 9))
                    _step_genes(basis, count, constants, parent, prices.ridge, grid, genes)
                turn = (turn + 1) % (constants + 1)
                continue
            before, change, gain, inherited = change, math.inf, 0.0, 0.0
            if placed:
                change, ousted, gain, inherited = _place_for(
                    basis,
                    facts,
                    count,
                    prices,
                    loss,
                    node,
                    parent,
                    room,
                    count >= schedule.most_terms,
                )
            if undone or not constants or schedule.forced:
                break
            if rounds and not change < before:
                if retreats < _RETREATS:
                    for index in range(constants):
                        genes[index] = 0.75 * kept[index] + 0.25 * genes[index]
                    change, retreats = before, retreats + 1
                    continue
                if not before < allowed:
                    break
                for index in range(constants):
                    genes[index] = kept[index]
                undone = True
                continue
            if rounds:
                progress = before - change
                if rounds == _TUNING_ROUNDS or progress < max(0.3 * node, change - allowed):
                    break
            elif move >= _TUNE:
                helps = prices.rows * gain > 0.5 * (loss + prices.noise) * node * facts[count, SIZE]
                if not (helps or inherited > 0.7) or chance.random() >= schedule.tuning:
                    break
                if inherited <= 0.7:
                    parent = ousted
            for index in range(constants):
                kept[index] = genes[index]
            rounds, turn = rounds + 1, 1

        if schedule.forced and placed:
            change, allowed = -1.0, math.inf
            ousted = NO_TERM if gain else ousted
        if not change < allowed or (ousted < 0 and count >= schedule.most_terms):
            continue
        # Poles are sought last, since few terms get this far.
        surcharge = 0.0
        for side in range(2):
            low, high = bounds(machine, wide if side else near, program, nodes)
            if side:
                surcharge += 0.0 if low <= high else prices.edge
            else:
                reach = max(high - basis.means[count], basis.means[count] - low)
                reach /= _USUAL_REACH * basis.spreads[count]
                surcharge = 0.0 if reach < 1 else prices.reach * math.log(reach) ** 2
        if change + surcharge < allowed and abs(change + surcharge) > 1e-6:
            facts[count, SURCHARGE] += surcharge
            _exchange_genes(terms, count, odds.constant, genes, step >= 0)
            if ousted >= 0:
                _move_term(terms, basis, facts, count, ousted)
            count, changed = count + (ousted < 0), True


@subroutine
def _move_term(terms: Terms, basis: Basis, facts: Floats, source: int, into: int) -> None:
    copy_term(terms, source, into)
    least_squares.move(basis, source, into)
    for index in range(facts.shape[1]):
        facts[into, index] = facts[source, index]


@subroutine
def _step_genes(
    basis: Basis, count: int, constants: int, without: int, ridge: float, grid: float, genes: Floats
) -> None:
    """One Gauss-Newton step: the slopes' weights, over the term's own, are how far to go.

    Genes land on a grid, lest rounding errors, which differ with the units, grow and steer.
    """
    least_squares.solve(basis, count + 1 + constants, without, ridge + grid * grid + 1e-10)
    weight = basis.solution[count] / basis.spreads[count]
    longest = 1.0
    for index in range(constants):
        slot = count + 1 + index
        basis.solution[slot] *= _NUDGE / (basis.spreads[slot] * weight)
        longest = max(longest, abs(basis.solution[slot]) / (1.0 + 0.5 * abs(genes[index])))
    for index in range(constants):
        moved = genes[index] + basis.solution[count + 1 + index] / longest
        genes[index] = grid * np.rint(moved / grid)
