"""A session's state that decodes each value when it is first read."""

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from pydantic_core import SchemaSerializer, core_schema

from filrouge.events.values import decode_value

_MISSING: Any = object()


class StoredKey(NamedTuple):
    """A key as the store has it. A deleted one has a version, and no JSON text."""

    version: int = 0
    text: str | None = None
    writer: str | None = None


ABSENT = StoredKey()


def _decoded(value: Any) -> Any:
    return decode_value(value.text) if type(value) is StoredKey else value


# pydantic reads a dict's entries directly, whatever its class, and so meets undecoded ones.
StoredKey.__pydantic_serializer__ = SchemaSerializer(  # type: ignore[attr-defined]
    core_schema.any_schema(serialization=core_schema.plain_serializer_function_ser_schema(_decoded))
)


class LazyState(dict[str, Any]):
    """A dict in which a `StoredKey` stands for its value until someone reads it.

    A turn so pays only for the keys that it uses.
    """

    def __init__(self, values: Mapping[str, Any] | None = None) -> None:
        super().__init__(values.undecoded() if isinstance(values, LazyState) else values or {})

    def undecoded(self) -> dict[str, Any]:
        """A plain copy, in which the values that nobody has read are still `StoredKey`s."""
        return dict(dict.items(self))

    def get(self, key: str, default: Any = None) -> Any:
        value = dict.get(self, key, default)
        if type(value) is StoredKey:
            value = _decoded(value)
            dict.__setitem__(self, key, value)
        return value

    def __getitem__(self, key: str) -> Any:
        if (value := self.get(key, _MISSING)) is _MISSING:
            raise KeyError(key)
        return value

    def setdefault(self, key: str, default: Any = None) -> Any:
        super().setdefault(key, default)
        return self[key]

    def pop(self, key: str, *default: Any) -> Any:
        return _decoded(super().pop(key, *default))

    def popitem(self) -> tuple[str, Any]:
        key, value = super().popitem()
        return key, _decoded(value)

    # Without its own __iter__, `dict(state)` would copy the entries as they are.
    def __iter__(self) -> Iterator[str]:
        return super().__iter__()

    def copy(self) -> dict[str, Any]:
        return {key: self[key] for key in list(self)}

    def items(self) -> Any:
        return self.copy().items()

    def values(self) -> Any:
        return self.copy().values()

    def __eq__(self, other: object) -> bool:
        return self.copy() == other

    def __ne__(self, other: object) -> bool:
        return self.copy() != other

    def __repr__(self) -> str:
        return repr(self.copy())

    def __reduce__(self) -> tuple[Any, ...]:
        return dict, (self.copy(),)
