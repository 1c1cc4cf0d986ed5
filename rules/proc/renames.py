"""Fortran names that come from a module without source, of which each scope has its own symbol."""

from xevolver.api import Element, Project, Symbol, name_of


def unseen_source(symbol: Symbol, name: str, at: Element, project: Project) -> tuple[str, str] | None:
    """That module, and its own name for what is called so here. None for any other symbol."""
    kind, _, module = symbol.origin.partition(" ")
    if kind != "module" or "unknown" not in symbol.flags or "maybe" in symbol.flags:
        return None
    return module, _before_renames(name.lower(), at, project)


def _before_renames(name: str, at: Element, project: Project) -> str:
    for use in (use for scope in (at, *at.iterancestors()) for use in scope.iterchildren("SgUseStatement")):
        pairs = (pair for pair in use.iterchildren("SgRenamePair") if pair.get("lname", "").lower() == name)
        remote = next((pair.get("uname", "").lower() for pair in pairs), "")
        if not remote and use.get("only") == "1":
            continue
        own, found = name_of(use).lower(), remote or name
        for module in (module for file in project.mentioning(own) for module in file.modules(own)):
            found = _before_renames(found, next(module.element.iterchildren("SgClassDefinition")), project)
        if remote or found != name:
            return found
    return name
