"""How much of examples/turbine its one GPU rule changes."""

import difflib
import re
import subprocess
import tempfile
from pathlib import Path

EXAMPLE = Path(__file__).parents[1] / "examples" / "turbine"
NEST = re.compile(r"^C\$XEV KERNEL\n.*?CONTINUE\n", re.M | re.S)


def main() -> None:
    total = nests = in_nests = removed = added = 0
    with tempfile.TemporaryDirectory() as output:
        subprocess.run(["xevdriver", output, "--system", "gpu"], cwd=EXAMPLE, check=True)
        for source in sorted((EXAMPLE / "src").iterdir()):
            old, new = source.read_text(), Path(output, source.name).read_text()
            found = NEST.findall(old)
            assert new.count("I=1,INUM") - old.count("I=1,INUM") == len(found), "a nest was missed"
            total += old.count("\n")
            nests += len(found)
            in_nests += sum(nest.count("\n") for nest in found)
            matcher = difflib.SequenceMatcher(None, old.splitlines(), new.splitlines(), autojunk=False)
            kept = sum(block.size for block in matcher.get_matching_blocks())
            removed += old.count("\n") - kept
            added += new.count("\n") - kept
    rule = (EXAMPLE / "gpu_form.f").read_text().count("\n")
    print(f"{rule} rule lines rewrite {nests} nests: {in_nests} of {total} lines ({in_nests / total:.0%})")
    print(f"a diff removes {removed} lines ({removed / total:.0%}) and adds {added} ({added / total:.0%})")


if __name__ == "__main__":
    main()
