"""The mapper as compiled code calls it. Derivations and genomes are int32, stacks are int64."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import lower_builtin, type_callable

from grammarkit.compiled import subroutine
from grammarkit.genome import mapper
from grammarkit.genome.tables import TEXT_STRIDE, Ints

derive = subroutine(mapper.derive)
render = subroutine(mapper.render)
subtree_end = subroutine(mapper.subtree_end)
pick = subroutine(mapper.pick)
grow = subroutine(mapper.grow)
write_codons = subroutine(mapper.write_codons)


def copy_span(source: Ints, begin: int, count: int, target: Ints, end: int) -> None:
    """Copy between contiguous arrays of one type. The caller sees to it that the span fits."""
    target[end : end + count] = source[begin : begin + count]


def _integers(context: Any, builder: Any, signature: Any, values: Any, *places: int) -> list[Any]:
    return [context.cast(builder, values[n], signature.args[n], types.int64) for n in places]


def _natural(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    (number,) = _integers(context, builder, signature, values, 0)
    return builder.and_(number, number.type(2**31 - 1))


def _either(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    choice = builder.select(values[0], *_integers(context, builder, signature, values, 1, 2))
    choice.set_metadata("unpredictable", builder.module.add_metadata([]))
    return choice


def _spans(context: Any, builder: Any, signature: Any, values: Any) -> tuple[Any, Any, Any, Any]:
    """The addresses to copy to and from, the count, and the room that both arrays have."""
    source, target = (
        context.make_array(signature.args[n])(context, builder, values[n]) for n in (0, 3)
    )
    begin, count, end = _integers(context, builder, signature, values, 1, 2, 4)
    rooms = builder.sub(source.nitems, begin), builder.sub(target.nitems, end)
    room = builder.select(builder.icmp_signed("<", *rooms), *rooms)
    return builder.gep(target.data, [end]), builder.gep(source.data, [begin]), count, room


def _copy_span(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    target, source, count, _ = _spans(context, builder, signature, values)
    cgutils.raw_memmove(builder, target, source, count, signature.args[0].dtype.bitwidth // 8)
    return context.get_dummy_value()


def _copy_text(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    target, source, count, room = _spans(context, builder, signature, values)
    stride = count.type(TEXT_STRIDE)
    fits = builder.icmp_signed("<=", count, stride), builder.icmp_signed("<=", stride, room)
    with builder.if_else(builder.and_(*fits), likely=True) as (short, long):
        with short:
            wide = ir.IntType(8 * TEXT_STRIDE).as_pointer()
            loaded = builder.load(builder.bitcast(source, wide), align=1)
            builder.store(loaded, builder.bitcast(target, wide), align=1)
        with long:
            cgutils.raw_memmove(builder, target, source, count, 1)
    return context.get_dummy_value()


_COPY = (types.Array, types.Integer, types.Integer, types.Array, types.Integer)
for _plain, _typer, _arguments, _instructions in (
    (mapper.natural, lambda _: types.int64, (types.Integer,), _natural),
    (
        mapper.either,
        lambda _, _yes, _no: types.int64,
        (types.Boolean, *[types.Integer] * 2),
        _either,
    ),
    (mapper.copy_text, lambda _, _begin, _count, _text, _end: types.none, _COPY, _copy_text),
    (copy_span, lambda _, _begin, _count, _target, _end: types.none, _COPY, _copy_span),
):
    type_callable(_plain)(lambda _, typer=_typer: typer)
    lower_builtin(_plain, *_arguments)(_instructions)
