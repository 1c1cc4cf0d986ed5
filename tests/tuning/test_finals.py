"""`xevolver tune --shake` and `--report`."""

import re
from base64 import b64decode

import pytest
from lxml import etree, html
from projects import command, pretending, project  # noqa: F401

from xevolver.project.tune import layouts

pytestmark = pytest.mark.usefixtures("project")


@pytest.fixture(autouse=True)
def few_layouts(monkeypatch):
    monkeypatch.setattr(layouts, "LAYOUTS", layouts.ENOUGH_LAYOUTS)


def reported(workspace, *options):
    printed = command(workspace, "tune", "--report", "pages/out.html", *options)
    return printed, html.fromstring(workspace.read("pages/out.html"))


def test_shaking_can_prove_a_gain_smaller_than_placement(workspace):
    build = 'gcc main.c -o app && cksum app >> "$XEV_PROJECT/binaries"'
    pretending(workspace, "save(tune(2, -90))", build=build)
    assert "the original wins" in command(workspace, "tune")
    workspace.write("binaries", "")
    printed, page = reported(workspace, "--shake")
    assert "trial 1: quartiles of 98, 98, 98 s over 5 layouts" in printed
    assert "trial 1 wins: 1.02x" in printed
    assert len(set(workspace.read("binaries").splitlines())) > 5
    assert "median time of one layout" in page.text_content()


def test_too_few_layouts_are_not_taken_for_shaking(workspace, monkeypatch):
    monkeypatch.setattr(layouts, "LAYOUTS", 2)
    pretending(workspace, "save(tune(2, -90))")
    printed = command(workspace, "tune", "--shake")
    assert "there was time for 2 layouts" in printed
    assert "the original wins" in printed


def test_a_build_that_cannot_be_shaken_is_reported(workspace):
    pretending(workspace, "save(tune(20, -90))", build="env -u COMPILER_PATH gcc main.c -o app")
    assert "nothing was moved" in command(workspace, "tune", "--shake", status=1)


def test_the_report_stands_alone_and_shows_source_as_text(workspace):
    pretending(workspace, "save(tune(20, 50))", "fault(tune(fine, refuse))")
    markup = "/* </pre><script>if (a<b && c) f()</script> {{ 7*7 }} \xe9 */"
    source = workspace.read("src/main.c").replace("sum += 1;", f"sum += 1; {markup}")
    workspace.write("src/main.c", source.encode("latin-1"))
    _, page = reported(workspace)
    assert page.findtext(".//h1/span").startswith("1.54")
    assert [row[2].text[:4] for row in page.find(".//table").findall("tr")[1:]] == ["1.38", "1.15"]
    assert page.xpath("//*[@class='choice']/text()") == ["saving = 50", "kind = fine"]
    assert "+  cost -= 50;" in page.xpath("//pre/*[@class='new']/text()")
    assert markup[:-4] in page.find(".//pre").text_content()
    assert "not like that" in page.find(".//details").text_content()
    assert not page.xpath("//script | //link | //@href")
    search, spread = (b64decode(re.fullmatch("data:.*,(.*)", link)[1]) for link in page.xpath("//@src"))
    assert all(etree.fromstring(plot).tag.endswith("svg") for plot in (search, spread))
    assert b"best so far" in search


def test_the_report_says_when_the_original_stays(workspace):
    pretending(workspace, "fault(tune(junk, crash))")
    _, page = reported(workspace)
    assert page.findtext(".//h1") == "No variant is significantly faster on system s"
