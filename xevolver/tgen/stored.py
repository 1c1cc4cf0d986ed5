"""The patterns as a stylesheet stores them."""

from copy import deepcopy

from xevolver.tree.diagnostics import Location, XevError
from xevolver.tree.vocabulary import COMMENT, Element

VERSION = 1


def stored_rules(examples: Element, path: str) -> Element:
    where = Location(path, examples.sourceline, 1)
    if examples.get("version") != str(VERSION) or examples.find("rules") is None:
        raise XevError("these rules are not in a format that this Xevolver reads", where, "run xevtgen again")
    rules = deepcopy(examples[0])
    for element in rules.iter():
        element.text, element.tail = element.text if element.tag == COMMENT else None, None
    return rules
