"""What the summary of a run is made of. It loads nothing, so that a cached run can print one."""

from typing import NamedTuple


class Finding(NamedTuple):
    """What became of one automatic step on one loop."""

    nest: int | None
    """The line of the loop that has the tag."""
    line: int | None
    rule: str
    obstacle: str = ""
    """Why the step was left out. Empty if it was applied."""
    needs_reassociation: bool = False
