"""`proc lift`."""

from xevolver.api import Refusal, Rewrite, Site, Statement, rule


@rule("proc lift", whole_program=True)
def lift(target: Statement, site: Site, *, opaque: str = "") -> Rewrite:
    """Turn the program's nested functions and closures into standard C, in every file.

    int sum(list *l) {                      struct sum_frame { int s; struct xev_closure add; };
      int s = 0;                            int sum(list *l) {
      void add closure (int x)                ...
        { s += x; }                 ->        own_env.s = s;
      each(l, add);                           each(l, &own_env.add);
      return s;                               s = own_env.s;
    }                                         ...

    `opaque('f, g')` names functions without source that do not read through a `void *`.
    """
    if not site.is_c:
        raise Refusal("only C has nested functions to lift", target)
    from ..closures.program import lifted

    return list(lifted(site, opaque.replace(",", " ").split()))
