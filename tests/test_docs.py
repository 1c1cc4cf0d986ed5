"""The manual's commands run, its links lead somewhere, and its rule reference is the rules' own.

A page's `sh` blocks run in one shell, beside a copy of `examples/`. `cd examples/...` is from the top.
"""

import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

from xevolver.cli.xevolver import xevolver

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
SET_UP = re.compile(r"(?m)^(make (demo|test)|pip install)\b.*")
"""These made the environment that this test runs in."""


def blocks_of(page):
    return re.findall(r"(?ms)^```sh\n(.*?)^```", page.read_text())


@pytest.mark.parametrize("page", list(filter(blocks_of, PAGES)), ids=lambda page: page.stem)
def test_commands_run(page, tmp_path):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    script = re.sub(r"(?m)^cd examples", 'cd "$TOP"/examples', SET_UP.sub("", "".join(blocks_of(page))))
    # `set -e` does not see the first command of `a && b` fail.
    script = script.replace(" && ", "\n")
    environment = {
        **os.environ,
        "TOP": str(tmp_path),
        "OMPI_ALLOW_RUN_AS_ROOT": "1",
        "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
        "OMPI_MCA_rmaps_base_oversubscribe": "1",
        "OMPI_MCA_btl": "self,vader",
        "XEV_TIMING_LOCK": str(tmp_path / "lock"),
    }
    command = ["bash", "-euxo", "pipefail", "-c", script]
    done = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True, timeout=400)
    assert done.returncode == 0, done.stderr[-3000:]


def anchors_of(page):
    text = re.sub(r"(?ms)^```.*?^```", "", page.read_text())
    return {
        re.sub(r"[^\w -]", "", title).replace(" ", "-") for title in re.findall(r"(?m)^#+ (.*)", text.lower())
    }


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_links_lead_somewhere(page):
    prose = re.sub(r"(?ms)^```.*?^```|`[^`\n]*`", "code", page.read_text())
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#\s]*)#?([^)\s]*)\)", prose):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors_of(target), f"{path}#{anchor}"


def test_the_readme_lists_every_page():
    readme = (ROOT / "README.md").read_text()
    assert [page.name for page in PAGES[1:] if f"(docs/{page.name})" not in readme] == []


def test_the_rule_reference_is_current(workspace):
    made = workspace.invoke(xevolver, "rules", "--markdown").stdout
    assert made == (ROOT / "docs" / "rules.md").read_text(), "run: xevolver rules --markdown > docs/rules.md"
