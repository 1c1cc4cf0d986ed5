"""What users install is whole, and works away from the checkout."""

import os
import shutil
import subprocess
import sys
import sysconfig
import zipfile
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
FOLDERS = {"xevolver": "xevolver", "rules": "xevolver/rules", "xslt_lib": "xevolver/xslt_lib"}


def run(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def test_a_wheel_made_from_the_sdist_has_every_file_and_does_the_main_job(tmp_path):
    source = tmp_path / "source"
    for folder in FOLDERS:
        shutil.copytree(ROOT / folder, source / folder, ignore=shutil.ignore_patterns("__pycache__"))
    wanted = {
        f"{shipped}/{path.relative_to(source / folder)}"
        for folder, shipped in FOLDERS.items()
        for path in (source / folder).rglob("*")
        if path.is_file()
    }
    for name in ("setup.cfg", "pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, source)
    run(sys.executable, "-m", "build", "--no-isolation", "--outdir", tmp_path, source)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        assert wanted - set(wheel.namelist()) == set()
        wheel.extractall(tmp_path / "site")
    assert "xevolver/py.typed" in wanted

    # Without `site`, the checkout's editable install is out of reach, and only its libraries are lent.
    libraries = [str(Path(folder)) for folder in sys.path if folder.endswith("-packages")]
    environment = {**os.environ, "PYTHONPATH": os.pathsep.join([str(tmp_path / "site"), *libraries])}
    driver = [sys.executable, "-S", "-c", "from xevolver.cli.xevdriver import xevdriver; xevdriver()"]
    shutil.copytree(ROOT / "examples" / "chill", tmp_path / "work")
    options = ["-t", "matmul.f90", "-r", "jam.xsl", "--diff"]
    assert "\n+" in run(*driver, "out", *options, cwd=tmp_path / "work", env=environment)


@pytest.mark.parametrize(
    ("line", "offered"),
    [("xevolver ex", "plain,explain"), ("xevdriver --sy", "plain,--system"), ("xevdriver out -t ", "file,")],
)
def test_the_shell_completes(line, offered):
    command = line.split()[0]
    environment = {
        **os.environ,
        f"_{command.upper()}_COMPLETE": "bash_complete",
        "COMP_WORDS": line,
        "COMP_CWORD": str(line.count(" ")),
    }
    assert offered in run(Path(sysconfig.get_path("scripts"), command), env=environment).split()
