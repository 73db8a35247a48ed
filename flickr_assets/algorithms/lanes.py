"""Eight float32 lanes as a Numba value, for loops that the compiler will not vectorise by itself.

The operations are plain LLVM vector instructions, so they compile for any processor. They can be
called from compiled code only. Positions count from the start of a C-contiguous array, whatever
its shape, and are not checked.
"""

import math
import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import extending, types
from numba.core import cgutils
from numba.extending import lower_builtin, models, register_model, type_callable

# Untyped, since a caller does not pass the first parameter of an intrinsic.
intrinsic: Callable[[Any], Any] = extending.intrinsic

WIDTH = 8
_FLOATS = ir.VectorType(ir.FloatType(), WIDTH)
_INTEGERS = ir.VectorType(ir.IntType(32), WIDTH)
_BITS_OF_ONE = 0x3F800000
_BITS_OF_ROOT_HALF = 0x3F3504F3


class _LanesType(types.Type):
    pass


_LANES = _LanesType("Lanes")


@register_model(_LanesType)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, numba_type: Any) -> None:
        super().__init__(manager, numba_type, _FLOATS)


def padded(count: int) -> int:
    return -(-count // WIDTH) * WIDTH


def aligned_zeros(*shape: int) -> np.ndarray:
    """Float32 zeros that start on a cache line, so that no load straddles two."""
    size = math.prod(shape)
    buffer = np.zeros(size + 16, np.float32)
    offset = -buffer.ctypes.data % 64 // 4
    return buffer[offset : offset + size].reshape(shape)


def _all(value: float) -> ir.Constant:
    return ir.Constant(_INTEGERS if isinstance(value, int) else _FLOATS, [value] * WIDTH)


def _shuffle(builder: Any, first: Any, second: Any, order: list[int]) -> Any:
    return builder.shuffle_vector(first, second, ir.Constant(_INTEGERS, order))


def _multiply_add(builder: Any, *operands: Any) -> Any:
    signature = ir.FunctionType(_FLOATS, [_FLOATS] * 3)
    function = cgutils.get_or_insert_function(builder.module, signature, "llvm.fmuladd.v8f32")
    return builder.call(function, operands)


def _address(context: Any, builder: Any, array_type: Any, array: Any, position: Any) -> Any:
    return builder.gep(context.make_array(array_type)(context, builder, array).data, [position])


def _on_values(signature: Any, build: Callable[..., Any]) -> Any:
    return signature, lambda context, builder, signature, values: build(builder, *values)


def _loader(count: int) -> Any:
    """An intrinsic that reads `count` neighbouring values, and repeats them to fill the lanes."""

    @intrinsic
    def read(typing: Any, array: Any, position: Any) -> Any:
        def build(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            vector = ir.VectorType(ir.FloatType(), count)
            address = _address(context, builder, array, *values)
            found = builder.load(builder.bitcast(address, vector.as_pointer()), align=4)
            return _shuffle(builder, found, found, [lane % count for lane in range(WIDTH)])

        return _LANES(array, types.intp), build

    return read


load, load_four, load_one = _loader(WIDTH), _loader(4), _loader(1)


@intrinsic
def store(typing: Any, array: Any, position: Any, lanes: Any) -> Any:
    def build(context: Any, builder: Any, signature: Any, values: Any) -> None:
        address = _address(context, builder, array, *values[:2])
        builder.store(values[2], builder.bitcast(address, _FLOATS.as_pointer()), align=4)

    return types.void(array, types.intp, _LANES), build


@intrinsic
def prefetch(typing: Any, array: Any, position: Any) -> Any:
    """Ask for a position's cache line, without waiting for it."""

    def build(context: Any, builder: Any, signature: Any, values: Any) -> None:
        address = builder.bitcast(_address(context, builder, array, *values), cgutils.voidptr_t)
        form = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, *[cgutils.int32_t] * 3])
        function = cgutils.get_or_insert_function(builder.module, form, "llvm.prefetch.p0")
        # To be read, kept in every level of the cache, as data.
        builder.call(function, [address, *map(cgutils.int32_t, (0, 3, 1))])

    return types.void(array, types.intp), build


@intrinsic
def repeat(typing: Any, value: Any) -> Any:
    def build(builder: Any, value: Any) -> Any:
        first = builder.insert_element(_all(0.0), value, ir.IntType(32)(0))
        return _shuffle(builder, first, first, [0] * WIDTH)

    return _on_values(_LANES(types.float32), build)


@intrinsic
def multiply_add(typing: Any, factor: Any, other: Any, addend: Any) -> Any:
    return _on_values(_LANES(_LANES, _LANES, _LANES), _multiply_add)


@intrinsic
def at_least(typing: Any, lanes: Any, floor: Any) -> Any:
    def build(builder: Any, lanes: Any, floor: Any) -> Any:
        return builder.select(builder.fcmp_ordered(">", lanes, floor), lanes, floor)

    return _on_values(_LANES(_LANES, _LANES), build)


@intrinsic
def total(typing: Any, lanes: Any) -> Any:
    def build(builder: Any, lanes: Any) -> Any:
        for distance in (4, 2, 1):
            order = [lane ^ distance for lane in range(WIDTH)]
            lanes = builder.fadd(lanes, _shuffle(builder, lanes, lanes, order))
        return builder.extract_element(lanes, ir.IntType(32)(0))

    return _on_values(types.float32(_LANES), build)


@intrinsic
def four_totals(typing: Any, a: Any, b: Any, c: Any, d: Any) -> Any:
    """The total of each argument, twice over: the layout of `load_four`."""

    def build(builder: Any, a: Any, b: Any, c: Any, d: Any) -> Any:
        def add_pairs(left: Any, right: Any) -> Any:
            even = [0, 2, 8, 10, 4, 6, 12, 14]
            odd = [lane + 1 for lane in even]
            return builder.fadd(*(_shuffle(builder, left, right, order) for order in (even, odd)))

        halves = add_pairs(add_pairs(a, b), add_pairs(c, d))
        return builder.fadd(halves, _shuffle(builder, halves, halves, [4, 5, 6, 7, 0, 1, 2, 3]))

    return _on_values(_LANES(_LANES, _LANES, _LANES, _LANES), build)


@intrinsic
def spread_four(typing: Any, lanes: Any) -> Any:
    """The four values of a `load_four` layout, each repeated in lanes of its own."""

    def build(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        (lanes,) = values
        spread = [_shuffle(builder, lanes, lanes, [i] * 4 + [i + 4] * 4) for i in range(4)]
        return context.make_tuple(builder, signature.return_type, spread)

    return types.UniTuple(_LANES, 4)(_LANES), build


@intrinsic
def log(typing: Any, lanes: Any) -> Any:
    """The natural logarithm to float32 accuracy. Finite at 0, so that 0 log 0 is 0."""

    def build(builder: Any, lanes: Any) -> Any:
        # x = m 2^e with m near 1, and log m = 2 atanh((m - 1) / (m + 1)).
        bits = builder.sub(builder.bitcast(lanes, _INTEGERS), _all(_BITS_OF_ROOT_HALF))
        exponent = builder.sitofp(builder.ashr(bits, _all(23)), _FLOATS)
        fraction = builder.add(builder.and_(bits, _all(0x7FFFFF)), _all(_BITS_OF_ROOT_HALF))
        m = builder.bitcast(fraction, _FLOATS)
        s = builder.fdiv(builder.fsub(m, _all(1.0)), builder.fadd(m, _all(1.0)))
        square, series = builder.fmul(s, s), _all(2 / 7)
        for coefficient in (2 / 5, 2 / 3, 2.0):
            series = _multiply_add(builder, series, square, _all(coefficient))
        return _multiply_add(builder, exponent, _all(math.log(2)), builder.fmul(series, s))

    return _on_values(_LANES(_LANES), build)


@intrinsic
def rough_power(typing: Any, base: Any, exponent: Any) -> Any:
    """A power for exponents from 0 to 1: within 7%, and exact in value and slope at base 1."""

    def build(builder: Any, base: Any, exponent: Any) -> Any:
        # A float's bits, read as an integer, are a piecewise linear logarithm.
        bits = builder.sub(builder.bitcast(base, _INTEGERS), _all(_BITS_OF_ONE))
        scaled = builder.fptosi(builder.fmul(builder.sitofp(bits, _FLOATS), exponent), _INTEGERS)
        return builder.bitcast(builder.add(scaled, _all(_BITS_OF_ONE)), _FLOATS)

    return _on_values(_LANES(_LANES, _LANES), build)


def _define(symbol: Any, instruction: str) -> None:
    @type_callable(symbol)
    def result_type(context: Any) -> Any:
        return lambda left, right: _LANES if left == right == _LANES else None

    @lower_builtin(symbol, _LanesType, _LanesType)
    def build(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return getattr(builder, instruction)(*values)


_define(operator.add, "fadd")
_define(operator.mul, "fmul")
_define(operator.truediv, "fdiv")
