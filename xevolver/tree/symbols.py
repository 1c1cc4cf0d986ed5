"""What is known about a named entity, in terms that serve every language."""

from dataclasses import dataclass, field

from xevolver.tree.vocabulary import Element


@dataclass(eq=False)
class Symbol:
    name: str
    flags: set[str] = field(default_factory=set)
    """Attributes by their keywords, and: `dummy`, `result`, `procedure`, `type`, `associate`,
    `equivalenced`, `cray`, `namelist` (a group), `implicit`, `unknown`, and `maybe` for a name that an
    unseen file might declare."""
    type: Element | None = None
    """The scalar type, if a declaration states it."""
    shape: Element | None = None
    """The list of an array's dimensions."""
    value: Element | None = None
    """A constant's value, or the selector of an associate name."""
    definition: Element | None = None
    """The statement that declares it."""
    specifics: list[Element] = field(default_factory=list)
    """The interface blocks of a generic name."""
    common: str | None = None
    owner: object = None
    """The scope that declares it."""
    holder: "Symbol | None" = None
    """For the memory that a C pointer points to, that pointer."""
    origin: str = ""
    """For an unknown name, the module or file that would say more."""
