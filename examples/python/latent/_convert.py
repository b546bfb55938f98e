"""Puts what users pass in the forms that the bindings read, copying only where it must, and wraps their results."""

import operator
import os
import sys
from collections.abc import Iterable, Mapping
from typing import Any, ClassVar, Protocol, TypeAlias

import numpy as np
from latent._core import Record, make_record
from numpy.typing import ArrayLike, NDArray


class SparseLike(Protocol):
    def tocsr(self) -> Any: ...


Array: TypeAlias = NDArray[Any]
# A `scipy.sparse.csr_array`. SciPy has no types of its own.
Sparse: TypeAlias = Any
MatrixLike: TypeAlias = ArrayLike | SparseLike
Symbols: TypeAlias = ArrayLike | Iterable[ArrayLike]
FilePath: TypeAlias = str | os.PathLike[str]

# DLPack's codes.
KINDS = {0: "i", 1: "u", 2: "f", 5: "c", 6: "b"}


class Result:
    """A struct of the library. Its arrays view the struct's own memory."""

    __slots__ = ("__weakref__", "_record")
    _record: Record
    _struct: ClassVar[str]
    _classes: ClassVar[dict[str, type["Result"]]] = {}
    __match_args__: ClassVar[tuple[str, ...]] = ()

    def __init_subclass__(cls) -> None:
        if cls.__module__ != "latent.results":
            return
        Result._classes[cls.__name__] = cls
        cls._struct = cls.__name__
        cls.__match_args__ = tuple(cls.__annotations__)  # type: ignore[misc]
        for name in cls.__match_args__:
            setattr(cls, name, field_property(name))

    def __init__(self, *ordered: Any, **named: Any) -> None:
        """Fields that are not given keep their defaults. The first one's precision is the whole's."""
        if len(ordered) > len(self.__match_args__):
            raise TypeError(f"{type(self).__name__} has only {len(self.__match_args__)} fields")
        fields = dict(**dict(zip(self.__match_args__, ordered, strict=False)), **named)
        is_float = getattr(fields.get(self.__match_args__[0]), "dtype", None) == np.float32
        self._record = make_record(self._struct, is_float, fields)

    def __getstate__(self) -> tuple[bool, dict[str, Any]]:
        return self._record.is_float, as_fields(self)

    def __setstate__(self, state: tuple[bool, dict[str, Any]]) -> None:
        self._record = make_record(self._struct, *state)

    def __repr__(self) -> str:
        return (
            f"{type(self).__name__}({', '.join(f'{name}={summary(value)}' for name, value in as_fields(self).items())})"
        )


def field_property(name: str) -> property:
    return property(lambda self: self._record.get(name), lambda self, value: self._record.set(name, value))


def summary(value: object) -> str:
    if hasattr(value, "shape") and hasattr(value, "dtype"):
        return f"<{' x '.join(map(str, value.shape))} {value.dtype}>"
    return (
        f"<list of {len(value)}>" if isinstance(value, list) else repr(str(value) if isinstance(value, str) else value)
    )


def as_result(record: Record) -> Result:
    result = object.__new__(Result._classes[record.name])
    result._record = record
    return result


def as_fields(value: object) -> dict[str, Any]:
    if isinstance(value, Result):
        return {name: getattr(value, name) for name in value.__match_args__}
    if not isinstance(value, Mapping):
        raise TypeError(f"it must be a dictionary of fields, not {type(value).__name__}")
    return dict(value)


def as_enum(name: str, value: str) -> object:
    return getattr(sys.modules["latent.results"], name)(value)


def enum_place(name: str, value: str) -> int:
    values: list[str] = getattr(sys.modules["latent.results"], name)._member_names_
    if value not in values:
        raise ValueError(f"it is {value!r}, but must be one of {', '.join(values)}")
    return values.index(value)


def as_bool(value: Any) -> bool:
    if not isinstance(value, bool | np.bool_) and operator.index(value) not in (0, 1):
        raise TypeError(f"it must be True or False, not {value!r}")
    return bool(value)


def as_text(value: FilePath | int) -> bytes:
    """A column may be named by its place."""
    return os.fsencode(str(value) if isinstance(value, int) else value)


def as_list(values: Iterable[object]) -> list[object]:
    return (
        [values]
        if isinstance(values, str | int)
        else list(np.asarray(values) if hasattr(values, "columns") else values)
    )


def is_sparse(x: object) -> bool:
    return hasattr(x, "tocsr")


def is_nested(symbols: Any) -> bool:
    """One column is one sequence."""
    if getattr(symbols, "ndim", 0) == 2:
        return bool(symbols.shape[1] != 1)
    return len(symbols) > 0 and np.ndim(next(iter(symbols))) > 0


def as_numbers(x: Any) -> Array:
    """Float stays float, and all other real numbers become double. What is masked or missing becomes NaN."""
    if is_sparse(x):
        raise TypeError("it is sparse, but this call needs a dense array; use toarray()")
    array = np.asarray(x)
    if array.dtype.kind in "cSUMm":
        raise ValueError(f"it must hold real numbers, not {array.dtype}")
    if array.dtype == object and hasattr(x, "to_numpy"):
        array = x.to_numpy(float, na_value=np.nan)
    array = array.astype(np.float32 if array.dtype.char == "f" else np.float64, copy=False)
    if isinstance(x, np.ma.MaskedArray):
        array = np.where(np.ma.getmaskarray(x), np.nan, array)
    return array if array.flags.aligned else array.copy()


def as_dense(x: Any) -> Array:
    """A vector is one column. Any block of an array in either order is read in place."""
    array = as_numbers(x)
    if array.ndim == 1:
        array = array[:, None]
    if array.ndim != 2:
        raise ValueError(f"it has {array.ndim} dimensions, but must have 2")
    (rows, columns), (down, across), size = array.shape, array.strides, array.itemsize
    is_block = (across == size and down >= columns * size) or (down == size and across >= rows * size)
    return array if is_block else np.ascontiguousarray(array)


def as_tensor(x: Any) -> Array:
    array = as_numbers(x)
    return array if array.flags.forc else np.ascontiguousarray(array)


def check_compressed(x: Sparse, lines: int, length: int) -> None:
    """SciPy builds a matrix from any arrays, and neither it nor the library could then read it safely."""
    starts, entries = x.indptr, min(len(x.indices), len(x.data))
    if len(starts) != lines + 1 or starts[0] != 0 or starts[-1] > entries or (starts[1:] < starts[:-1]).any():
        raise ValueError("its indptr does not fit its shape and its entries")
    # As unsigned numbers, negative ones are too large.
    if x.indices[: starts[-1]].view(f"u{x.indices.itemsize}").max(initial=0) >= max(length, starts[-1] == 0):
        raise ValueError(f"its indices must be from 0 to {length - 1}")


def as_csr(x: Any) -> Sparse:
    """With ascending columns and no repeats. The user's own matrix is never changed."""
    if is_sparse(x) and x.ndim != 2:
        raise ValueError(f"it has {x.ndim} dimensions, but must have 2")
    if is_sparse(x) and x.format in ("csr", "csc"):
        check_compressed(x, *(x.shape if x.format == "csr" else x.shape[::-1]))
    csr = x.tocsr() if is_sparse(x) else sparse().csr_array(as_dense(x))
    data = np.ascontiguousarray(as_numbers(csr.data))
    if not csr.has_canonical_format:
        csr = sparse().csr_array((data, csr.indices, csr.indptr), csr.shape, copy=True)
        csr.sum_duplicates()
    elif data is not csr.data:
        csr = sparse().csr_array((data, csr.indices, csr.indptr), csr.shape)
    return csr


def as_entries(x: Any) -> tuple[tuple[int, ...], Array, Array]:
    """Of a SciPy COO array of any order, or all that are not NaN in a dense one."""
    if is_sparse(x):
        listed = x.tocoo()
        places = listed.coords if hasattr(listed, "coords") else (listed.row, listed.col)
        return listed.shape, np.column_stack(places), as_numbers(listed.data)
    array = as_numbers(x)
    return array.shape, np.argwhere(~np.isnan(array)), array[~np.isnan(array)]


def as_array(x: Any, code: int, bits: int, order: int) -> Array:
    """In C order and exactly this type. Nothing is rounded to a whole number."""
    dtype = np.dtype(f"{KINDS[code]}{bits // 8}")
    given = np.asarray(x) if dtype.kind != "f" else as_numbers(x)
    if dtype.kind != "f" and isinstance(x, np.ma.MaskedArray) and np.ma.is_masked(x):
        raise ValueError("it has masked entries, but must be whole")
    if given.dtype == bool and dtype == np.int64:
        raise TypeError("it must hold indices, not True and False; use np.flatnonzero")
    if order == 1 and given.ndim != 1 and given.size == max(given.shape, default=1):
        given = given.reshape(-1)
    if order == 2 and given.ndim < 2:
        given = given.reshape(1, -1)
    if order not in (-1, given.ndim):
        raise ValueError(f"it has {given.ndim} dimensions, but must have {order}")
    if given.dtype.kind not in "biufc":
        raise ValueError(f"it must hold numbers, not {given.dtype}")
    if given.dtype == dtype or dtype.kind in "fc":
        return np.require(given, dtype, ["C", "A"])
    with np.errstate(invalid="ignore"):
        array: Array = np.require(given, dtype, ["C", "A"])
    if not np.array_equal(array, given):
        raise ValueError(f"it must hold only whole numbers that fit in {dtype}")
    return array


def sparse() -> Any:
    import scipy.sparse  # only now, since it takes a tenth of a second

    return scipy.sparse


def as_sparse_result(data: Array, indices: Array, starts: Array, columns: int) -> Sparse:
    return sparse().csr_array((data, indices, starts), (len(starts) - 1, columns))
