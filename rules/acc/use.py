"""One use of memory, on the host or on the device."""

from collections.abc import Iterable
from dataclasses import dataclass, fields, replace
from functools import cached_property

from xevolver.api import Access

from .extents import Extent
from .memory import Datum


@dataclass(frozen=True)
class Use:
    access: Access
    datum: Datum | None
    on_host: bool = True
    on_device: bool = False
    is_value: bool = False
    """It is of a C pointer, and not of what that points to."""
    reshapes: bool = False
    """It may allocate, release or redirect the memory."""
    is_unseen: bool = False
    """It is a guess at what unknown code does."""
    may_fall_back: bool = False
    """It is by a kernel that may run on the host."""
    extent: Extent | None = None
    """What a kernel copies of a C pointer's target."""

    @property
    def writes(self) -> bool:
        return self.access.writes

    @cached_property
    def kind(self) -> tuple[object, ...]:
        return self.access.kind, *(getattr(self, field.name) for field in fields(self)[1:])

    @property
    def block(self) -> Datum | None:
        """The block of memory that it touches. A member that is a pointer lies in its holder's."""
        datum = self.datum
        if datum and self.is_value:
            return datum.prefix(-1).block if len(datum.steps) > 1 else None
        return datum and datum.block

    @property
    def gapped(self) -> list[Datum]:
        """The arrays that keep its kernel on the host if they have gaps."""
        blocks = self.datum.blocks if self.datum and self.on_device and not self.is_unseen else []
        return [block for block in blocks if block.may_have_gaps]


def distinct(uses: Iterable[Use]) -> list[Use]:
    """One of those that differ only in their place and subscripts."""
    return list({use.kind: use for use in uses}.values())


def on_either_side(uses: Iterable[Use]) -> list[Use]:
    return [replace(use, on_host=True, may_fall_back=True) if use.on_device else use for use in uses]
