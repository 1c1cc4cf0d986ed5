"""Which rules a text's directives lead to, told without parsing the text."""

from collections.abc import Iterator

from xevolver.engine.rule import Rule
from xevolver.engine.steps import Planner
from xevolver.tree.regex import regex

_DIRECTIVE = regex(r"(?i)(?:\$|pragma\W+)xev(.*(?:\\\r?\n.*)*)")
_WORD = regex(r"(?i)\b(?!(?:begin|end)\b)\d?([a-z_]\w*)")


def rules_named_in(text: str, planner: Planner) -> Iterator[Rule]:
    """Judged from each directive's first two words, which may be on two lines."""
    lines = [_WORD.findall(line.lower()) for line in _DIRECTIVE.findall(text)]
    starts = [(*own, *following)[:2] for own, following in zip(lines, [*lines[1:], []], strict=False) if own]
    pending = list(dict.fromkeys(starts))
    for words in pending:
        if rule := planner.registry.find(" ".join(words)) or planner.registry.find(words[0]):
            yield rule
        steps = (tuple(_WORD.findall(step.lower())[:2]) for step in planner.tags.get(words[0], ()))
        pending += [step for step in steps if step and step not in pending]
