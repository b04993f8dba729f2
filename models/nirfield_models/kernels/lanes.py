"""SIMD vectors as Numba numbers, so that a kernel written for one case runs one in each lane.

They are LLVM's generic vectors, which compile to the widest registers that the processor has. Operators
work lane by lane, a plain number counts in every lane, and a comparison gives a mask for `where`.
Numba's own vectoriser cannot keep running sums or selections in registers across a loop.
"""

# mypy: allow-untyped-defs, allow-untyped-calls, allow-untyped-decorators

import inspect
import operator
import re
from collections.abc import Callable
from contextlib import suppress
from functools import cache, partial
from hashlib import sha256
from importlib import import_module
from itertools import accumulate
from typing import Any, TypeVar, cast

from llvmlite import ir
from numba import njit, types
from numba.core import cgutils
from numba.extending import intrinsic, lower_builtin, models, register_jitable, register_model, type_callable
from numba.np.arrayobj import populate_array

#: One vector, or an array of them. They exist only inside kernels.
Lanes = Any

F = TypeVar("F", bound=Callable[..., Any])


def kernel(function: F) -> F:
    """Compiled on first use. Numba's cache watches only one file, so the name holds a digest of the rest."""
    function.__qualname__ += f"_{_digest(function.__module__)[:12]}"
    compiled = njit(nogil=True, error_model="numpy")(function)
    with suppress(RuntimeError):  # No folder is writable, so each process compiles for itself.
        compiled.enable_caching()
    return cast(F, compiled)


@cache
def _digest(module: str) -> str:
    """Of a module's source and, in turn, that of each of our modules that it imports."""
    source = inspect.getsource(import_module(module))
    imported = re.findall(r"^from (nirfield_models\S*) import", source, re.MULTILINE)
    return sha256("".join([source, *map(_digest, imported)]).encode()).hexdigest()


def subroutine(function: F) -> F:
    """A function that only kernels call."""
    return cast(F, register_jitable(error_model="numpy")(function))


def inner_loop(function: F) -> F:
    """A subroutine that makes and returns no array, and so is spared the counting of references."""
    return cast(F, register_jitable(error_model="numpy", _nrt=False, forceinline=True)(function))


class Vector(types.Type):
    """A kind of vector, such as `Vector(numba.float64, 8)`."""

    def __init__(self, element: Any, count: int) -> None:
        self.element, self.count = element, count
        super().__init__(f"{element}x{count}")


@register_model(Vector)
class _VectorModel(models.PrimitiveModel):
    def __init__(self, manager, kind):
        element = manager.lookup(kind.element).get_value_type()
        super().__init__(manager, kind, ir.VectorType(element, kind.count))


def _spread(context, builder, value, source, kind):
    if isinstance(source, Vector):
        return value
    number = context.cast(builder, value, source, kind.element)
    first = builder.insert_element(context.get_value_type(kind)(None), number, cgutils.int32_t(0))
    return builder.shuffle_vector(first, first, ir.VectorType(cgutils.int32_t, kind.count)(None))


def _common(*operands):
    kinds = {operand for operand in operands if not isinstance(operand, types.Number)}
    kind = kinds.pop() if len(kinds) == 1 else None
    return kind if isinstance(kind, Vector) else None


def _operands(context, builder, sources, values):
    kind = _common(*sources)
    return [_spread(context, builder, *operand, kind) for operand in zip(values, sources, strict=True)]


def _define(functions, on_floats, on_integers, *, gives_mask=False):
    def result(a, b):
        kind = _common(a, b)
        return Vector(types.boolean, kind.count) if kind and gives_mask else kind

    def generate(context, builder, signature, values):
        emit = on_floats if isinstance(_common(*signature.args).element, types.Float) else on_integers
        return emit(builder, *_operands(context, builder, signature.args, values))

    for function in functions:
        type_callable(function)(lambda _: result)
        for operands in ((Vector, Vector), (Vector, types.Number), (types.Number, Vector)):
            lower_builtin(function, *operands)(generate)


def _comparisons(symbol):
    return (
        lambda builder, a, b: builder.fcmp_ordered(symbol, a, b),
        lambda builder, a, b: builder.icmp_signed(symbol, a, b),
    )


_B = ir.IRBuilder
# A product of vectors may fuse with the sum that it feeds. A product of plain numbers never does.
_define((operator.add, operator.iadd), partial(_B.fadd, flags=["contract"]), _B.add)
_define((operator.sub, operator.isub), partial(_B.fsub, flags=["contract"]), _B.sub)
_define((operator.mul, operator.imul), partial(_B.fmul, flags=["contract"]), _B.mul)
_define((operator.truediv,), _B.fdiv, None)
_define((operator.and_, operator.iand), None, _B.and_)
_define((operator.or_, operator.ior), None, _B.or_)
for _name, _symbol in {"lt": "<", "le": "<=", "eq": "==", "ne": "!=", "gt": ">"}.items():
    _define([getattr(operator, _name)], *_comparisons(_symbol), gives_mask=True)


@inner_loop
def ordered(a: Lanes, b: Lanes) -> tuple[Lanes, Lanes]:
    """The smaller and the larger, lane by lane."""
    return where(a < b, a, b), where(b < a, a, b)


@intrinsic
def fill(_, kind, number):
    """A vector with `number` in every lane."""

    def generate(context, builder, signature, values):
        return _spread(context, builder, values[1], number, kind.instance_type)

    return kind.instance_type(kind, number), generate


@intrinsic
def where(_, mask, a, b):
    def generate(context, builder, signature, values):
        return builder.select(values[0], *_operands(context, builder, (a, b), values[1:]))

    return _common(a, b)(mask, a, b), generate


@intrinsic
def lane_bits(_, mask):
    """A mask as a number, with the first lane in the lowest bit. It is 0 if no lane is set."""

    def generate(context, builder, signature, values):
        return builder.zext(builder.bitcast(values[0], ir.IntType(mask.count)), cgutils.intp_t)

    return types.intp(mask), generate


@intrinsic
def square(_, floats):
    """Unlike `floats * floats`, this is rounded before anything is added to it, as in NumPy."""

    def generate(context, builder, signature, values):
        return builder.fmul(values[0], values[0])

    return floats(floats), generate


@intrinsic
def singles(_, doubles):
    rounded = Vector(types.float32, doubles.count)

    def generate(context, builder, signature, values):
        return builder.fptrunc(values[0], context.get_value_type(rounded))

    return rounded(doubles), generate


@intrinsic
def bits(_, floats):
    """Floats as integers of the same bits. Those that are not negative keep their order."""
    integers = Vector(types.Integer.from_bitwidth(floats.element.bitwidth), floats.count)

    def generate(context, builder, signature, values):
        return builder.bitcast(values[0], context.get_value_type(integers))

    return integers(floats), generate


@intrinsic
def tail_sums(_, floats):
    """Each lane plus all those after it."""

    def generate(context, builder, signature, values):
        sums, lanes = values[0], ir.VectorType(cgutils.int32_t, floats.count)
        for shift in (2**step for step in range(floats.count.bit_length() - 1)):
            later = builder.shuffle_vector(
                sums, sums.type(None), lanes([*range(shift, shift + floats.count)])
            )
            sums = builder.fadd(sums, later)
        return sums

    return floats(floats), generate


def _address(context, builder, row_type, row, kind):
    data = context.make_array(row_type)(context, builder, row).data
    return builder.bitcast(data, context.get_value_type(kind).as_pointer())


@intrinsic
def load(_, kind, row):
    """The start of a contiguous array of plain numbers of the vector's own type."""

    def generate(context, builder, signature, values):
        return builder.load(_address(context, builder, row, values[1], kind.instance_type), align=1)

    return kind.instance_type(kind, types.Array(kind.instance_type.element, 1, "C")), generate


@intrinsic
def store(_, row, vector):
    """The reverse of `load`."""

    def generate(context, builder, signature, values):
        builder.store(values[1], _address(context, builder, row, values[0], vector), align=1)

    return types.void(types.Array(vector.element, 1, "C"), vector), generate


@intrinsic
def store_transposed(_, table, vectors):
    """Lane j of `vectors[i]` goes to `table[j, i]`. There are as many vectors as lanes, a power of two."""
    kind, half = vectors.dtype, vectors.dtype.count // 2
    zipped = [lane + side for lane in range(half) for side in (0, kind.count)]
    zips = [ir.VectorType(cgutils.int32_t, kind.count)([i + by for i in zipped]) for by in (0, half)]

    def generate(context, builder, signature, values):
        target, source = (
            _address(context, builder, *each, kind) for each in zip(signature.args, values, strict=True)
        )
        rows = [builder.load(cgutils.gep(builder, source, i)) for i in range(kind.count)]
        for _ in range(half.bit_length()):
            rows = [builder.shuffle_vector(rows[i], rows[i + half], z) for i in range(half) for z in zips]
        for i, row in enumerate(rows):
            builder.store(row, cgutils.gep(builder, target, i), align=1)

    return types.void(types.Array(kind.element, 2, "C"), vectors), generate


@intrinsic
def empty(_, kind, shape):
    """`np.empty` for vectors, aligned as they need. `shape` is a tuple."""
    result = types.Array(kind.instance_type, len(shape), "C")

    def generate(context, builder, signature, values):
        array = context.make_array(result)(context, builder)
        lengths = cgutils.unpack_tuple(builder, values[1])
        item_bytes = context.get_abi_sizeof(array.data.type.pointee)
        size, *strides = list(accumulate(lengths[::-1], builder.mul, initial=cgutils.intp_t(item_bytes)))[
            ::-1
        ]
        memory = context.nrt.meminfo_alloc_aligned(builder, size, item_bytes)
        data = builder.bitcast(context.nrt.meminfo_data(builder, memory), array.data.type)
        return populate_array(array, data, lengths, strides, item_bytes, memory)._getvalue()

    return result(kind, types.UniTuple(types.intp, len(shape))), generate
