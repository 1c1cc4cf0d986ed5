"""Speed-up of `loop auto` over GCC and Polly: tune each kernel, then time the three in turn on one thread.

A kernel is a whole program that prints its own time. Each gets a project under --work, where its
generated source and log stay. Rows that are already there are printed without a new run.
"""

import json
import os
import re
import shlex
import shutil
import subprocess
import sys
from argparse import ArgumentParser
from hashlib import sha256
from pathlib import Path
from statistics import geometric_mean, median

import tomlkit

from xevolver.project.harness import Harness
from xevolver.project.languages import is_source
from xevolver.project.verify.comparison import ROUNDING, first_difference
from xevolver.project.verify.workshop import Failure, Status, Workshop

FORMAT_VERSION = 2
OPTIMISED = ["-O3", "-march=native"]
EXACT = ["-O0", "-ffp-contract=off"]
POLLY = ["clang", "-mllvm", "-polly"]
DIRECTIVE = re.compile(r"^[ \t]*([!cC*]\$xev|#pragma xev) .*\n", re.MULTILINE)
MOST_RUNS = 15
NOT_IN_A_RESULT = ("kernels", "work", "only", "again", "prepare", "budget", "seconds")


def arguments():
    parser = ArgumentParser(description=__doc__, epilog="Write flags with =, as in --flags='-DN=9 -Iinc'.")
    add = parser.add_argument
    add("kernels", nargs="*", type=Path, default=[Path(__file__).parent / "kernels"], help="files or folders")
    add("--budget", type=float, default=120, help="seconds of tuning each; 0 takes the untuned choice")
    add("--tune-options", default="", help="more for `xevolver tune`, such as --shake or --report=r.html")
    add("--seconds", type=float, default=2, help="repeat a program until its runs have taken this long")
    add("--work", type=Path, default=Path("build/speedup"), help="the folder of projects and results")
    add("--only", metavar="NAME,...", type=lambda text: text.split(","), help="these kernels alone")
    add("--again", action="store_true", help="measure even what has a result")
    add("--prepare", action="store_true", help="only build the baselines, which needs no quiet machine")
    add("--flags", type=flags, default=[], help="for every build")
    add("--timed-flags", type=flags, default=[], help="for the optimised builds")
    add("--check-flags", type=flags, default=[], help="for the unoptimised build, which is compared exactly")
    add("--check-arguments", default="211 43 37", help="for its run: a smaller size")
    add("--extra", metavar="FILE", action="append", default=[], help="a source to link with each kernel")
    add("--time", metavar="REGEX", default=r"kernel seconds: *(\S+)", help="its group is the seconds")
    add("--region", nargs=2, metavar=("FIRST", "LAST"), help="these lines become `loop auto begin` and `end`")
    add("--replace", nargs=2, metavar=("REGEX", "TEXT"), action="append", default=[], help="edit the copies")
    return parser.parse_args()


def flags(text):
    return ["-I" + os.path.abspath(word[2:]) if word[:2] == "-I" else word for word in shlex.split(text)]


def is_c(path):
    return Path(path).suffix in (".c", ".h")


def gcc(path):
    return ["gcc" if is_c(path) else "gfortran"]


def prepared(path, options):
    """The text that all three compilers start from."""
    text = path.read_text("latin-1")
    for pattern, replacement in options.replace:
        text = re.sub(pattern, replacement, text)
    for line, clause in zip(options.region or (), ("begin", "end"), strict=False):
        directive = f"{'#pragma xev' if is_c(path) else '!$xev'} loop auto {clause}"
        text = re.sub(rf"(?m)^[ \t]*{re.escape(line)}[ \t]*$", directive, text)
    return text


def kernels(options):
    found = [
        path
        for place in options.kernels
        for path in (filter(is_source, sorted(place.rglob("*"))) if place.is_dir() else [place])
        if path.is_file() and DIRECTIVE.search(prepared(path, options))
    ]
    names = [path.stem for path in found]
    if not found or len(set(names)) < len(names):
        sys.exit("error: expected files with a directive or a --region, each with a name of its own")
    if unknown := set(options.only or ()) - set(names):
        sys.exit(f"error: no kernel is named {', '.join(sorted(unknown))}")
    return [path for path in found if path.stem in (options.only or names)]


def call(words, folder, log):
    with log.open("a") as stream:
        print("$", shlex.join(map(str, words)), file=stream, flush=True)
        if subprocess.call(words, cwd=folder, stdout=stream, stderr=stream):
            raise Failure(Status.BUILD_FAILED, f"`{' '.join(words[:2])}` failed: see {log}")


def write_files(texts, folder):
    folder.mkdir(parents=True, exist_ok=True)
    for name, text in texts.items():
        (folder / name).write_text(text, "latin-1")


def require_polly():
    nest = "void f(int n, double a[n][n]) { for (int i=0; i<n; i++) for (int j=0; j<n; j++) a[j][i]++; }"
    words = [*POLLY, "-O3", "-mllvm", "-polly-process-unprofitable", "-Rpass-analysis=polly", "-S", "-o-"]
    if (
        "SCoP begins"
        not in subprocess.run([*words, "-xc", "-"], input=nest, text=True, capture_output=True).stderr
    ):
        sys.exit("error: this clang has no Polly")


def extra_objects(options):
    """Built once, since no compiler is judged by them."""
    for number, source in enumerate(options.extra):
        target = options.work.resolve() / f"extra{number}.o"
        words = [*gcc(source), *OPTIMISED, *options.flags, *options.timed_flags, "-c", source, "-o", target]
        subprocess.run(words, check=True)
        yield str(target)


class Project:
    def __init__(self, kernel, options, objects):
        self.kernel, self.options, self.objects = kernel, options, objects
        self.folder = options.work.resolve() / kernel.stem
        self.log = self.folder / "log"
        headers = sorted(path for path in kernel.parent.iterdir() if path.suffix in (".h", ".inc"))
        self.sources = {path.name: prepared(path, options) for path in [kernel, *headers]}

    def build_line(self, compiler, flags):
        return [*compiler, *flags, *self.options.flags, self.kernel.name, *self.objects, "-lm", "-o", "app"]

    def timed_build(self, compiler):
        return self.build_line(compiler, [*OPTIMISED, *self.options.timed_flags])

    def write(self):
        options, compiler = self.options, gcc(self.kernel)
        shutil.rmtree(self.folder, ignore_errors=True)
        write_files(self.sources, self.folder / "src")
        check_build = shlex.join(self.build_line(compiler, [*EXACT, *options.check_flags]))
        check_run = f"./app {options.check_arguments}"
        tuned = {"build": shlex.join(self.timed_build(compiler)), "run": "./app", "time": options.time}
        config = {
            "project": {
                "sources": ["src"],
                "flags": [word for word in options.flags + options.timed_flags if word[:2] in ("-I", "-D")],
            },
            "system": {
                "tuned": {**tuned, "check_build": check_build, "check_run": check_run},
                # The optimised build is compared when it is timed, which saves two long runs.
                "untuned": {"build": check_build, "run": check_run, "time": options.time},
            },
        }
        (self.folder / "xev.toml").write_text(tomlkit.dumps(config))

    def generate(self, budget):
        if budget:
            system = "--system=tuned"
            words = ["tune", system, f"--budget={budget}", *shlex.split(self.options.tune_options)]
        else:
            system = "--system=untuned"
            words = ["verify", system]
        call(["xevolver", *words], self.folder, self.log)
        call(["xevdriver", "xevolver", system], self.folder, self.log)

    def built(self, compiler, sources):
        """The program's folder. It is kept, since Polly can take longer to build a kernel than to run it."""
        line = self.timed_build(compiler)
        inputs = [sources, *(Path(name).read_bytes() for name in self.objects)]
        folder = self.folder.parent / ".built" / sha256(repr((line, inputs)).encode()).hexdigest()[:16]
        if not (folder / "done").exists():
            write_files(sources, folder)
            call(line, folder, folder / "log")
            (folder / "done").touch()
        return folder

    def baselines(self):
        compilers = {"gcc": gcc(self.kernel)} | ({"polly": POLLY} if is_c(self.kernel) else {})
        return {name: self.built(compiler, self.sources) for name, compiler in compilers.items()}

    def timed(self, folder):
        with Workshop(Harness(time=self.options.time), self.folder) as workshop:
            return workshop.run(folder, "./app", is_timed=True)

    def times(self, programs, first):
        """Each round runs the programs that have not had their share of time. `first` is GCC's."""
        runs = {name: [] for name in programs}
        if first.wall >= self.options.seconds:
            runs["gcc"].append(first)
        for turn in range(MOST_RUNS):
            for name in reversed(runs) if turn % 2 else runs:
                if not runs[name] or sum(run.wall for run in runs[name]) < self.options.seconds:
                    runs[name].append(self.timed(programs[name]))
        for run in runs.get("xevolver", []):
            if difference := first_difference(first.output, run.output, ROUNDING):
                raise Failure(Status.WRONG, str(difference))
        return {name: [run.seconds for run in runs[name]] for name in runs}

    def result(self):
        """The budget that it was tuned with, and the seconds of each program's runs, by its name."""
        options, stored = self.options, self.folder / "result.json"
        settings = {name: value for name, value in vars(options).items() if name not in NOT_IN_A_RESULT}
        key = {"format": FORMAT_VERSION, "sources": self.sources, **settings}
        if stored.exists() and not options.again:
            result = json.loads(stored.read_text())
            if result["key"] == key and usable_budget(options.budget, result["wall"]) <= result["budget"]:
                return result["budget"], result["times"]
        self.write()
        programs = self.baselines()
        first = self.timed(programs["gcc"])
        budget = usable_budget(options.budget, first.wall)
        self.generate(budget)
        name = self.kernel.name
        generated = (self.folder / "xevolver" / name).read_text("latin-1")
        if DIRECTIVE.sub("", generated) != DIRECTIVE.sub("", self.sources[name]):
            programs["xevolver"] = self.built(gcc(self.kernel), self.sources | {name: generated})
        times = self.times(programs, first)
        stored.write_text(json.dumps({"key": key, "budget": budget, "wall": first.wall, "times": times}))
        return budget, times


def usable_budget(budget, wall):
    """Zero if it would not even cover the original, one variant and their checks."""
    return budget if budget >= 2.5 * wall + 5 else 0


def print_row(*cells):
    print("|", " | ".join(cells), "|", flush=True)


def print_table(projects):
    """Returns whether any failed."""
    ratios = {"gcc": [], "polly": [], "better": []}
    titles = ["Tuning, s", "GCC, s", "Polly, s", "Xevolver, s", "Over GCC", "Over Polly", "Over the better"]
    print_row("Kernel", *titles)
    print_row("---", *["--:"] * len(titles))
    for project in projects:
        try:
            budget, times = project.result()
        except Failure as failure:
            print_row(project.kernel.name, "", "", "", "failed", "", "", "")
            print(f"{project.kernel}: error: {failure.message}", file=sys.stderr)
            continue
        seconds = {name: median(runs) for name, runs in times.items()}
        cells = [f"{seconds[name]:#.3g}" if name in seconds else "" for name in ("gcc", "polly")]
        cells.append(f"{seconds['xevolver']:#.3g}" if "xevolver" in seconds else "unchanged")
        ours = seconds.pop("xevolver", seconds["gcc"])
        over = {name: time / ours for name, time in (seconds | {"better": min(seconds.values())}).items()}
        for name, ratio in over.items():
            ratios[name].append(ratio)
        cells += (f"{over[name]:.2f}" if name in over else "" for name in ratios)
        print_row(project.kernel.name, f"{budget:g}", *cells)
    measured = len(ratios["gcc"])
    for title, summarise in ((f"Geometric mean of {measured}", geometric_mean), ("Least", min)):
        cells = [f"**{summarise(own):.2f}**" if own else "" for own in ratios.values()]
        print_row(f"**{title}**", "", "", "", "", *cells)
    return measured < len(projects)


def main():
    options = arguments()
    os.environ["OMP_NUM_THREADS"] = "1"
    os.environ["PATH"] = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    chosen = kernels(options)
    if any(map(is_c, chosen)):
        require_polly()
    options.work.mkdir(parents=True, exist_ok=True)
    objects = list(extra_objects(options))
    if options.prepare:
        for kernel in chosen:
            try:
                Project(kernel, options, objects).baselines()
            except Failure as failure:
                sys.exit(f"{kernel}: error: {failure.message}")
        return
    sys.exit(print_table([Project(kernel, options, objects) for kernel in chosen]))


if __name__ == "__main__":
    main()
