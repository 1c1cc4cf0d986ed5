"""What has become of one file."""

from dataclasses import dataclass, field
from typing import Any

from xevolver.engine.finding import Finding
from xevolver.project.files import Job


@dataclass
class Outcome:
    job: Job
    messages: list[str] = field(default_factory=list)
    failed: bool = False
    data: bytes = b""
    output: bytes = b""
    findings: list[Finding] = field(default_factory=list)
    requests: list[tuple[str, str, str]] = field(default_factory=list)
    """The file, the procedure and the directive of each."""
    follows_pointers: bool = False
    """A rule has asked where its pointers may point, which any C file may decide."""

    @property
    def change(self) -> tuple[bytes, bytes] | None:
        """The source and the output, if they differ."""
        return None if self.failed or self.output == self.data else (self.data, self.output)

    def fail(self, message: str) -> None:
        self.messages.append(message)
        self.failed = True

    def stored(self) -> dict[str, Any]:
        """For the cache, whose key holds the job and the source."""
        own = {name: value for name, value in vars(self).items() if name not in ("job", "data")}
        return own | {"findings": [*map(tuple, self.findings)]}

    def restore(self, stored: dict[str, Any]) -> None:
        vars(self).update(stored, findings=[Finding(*finding) for finding in stored["findings"]])
