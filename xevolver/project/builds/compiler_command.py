"""What a compiler's command line says about its sources. It loads little, so that links start at once."""

import os
import re
import shlex
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import takewhile
from pathlib import Path
from typing import NamedTuple

from xevolver.tree.regex import regex

_INCLUDES = ("-iquote", "-I", "-isystem", "-idirafter")
"""In the order that they are searched."""
_READ = (*_INCLUDES, "-D", "-U", "-J", "-MF", "-x", "-o")
_TAKE_A_WORD = frozenset(
    "-MT -MQ -L -l -T -u -z -B -include -imacros -isysroot -iprefix -imultilib -module -module-dir --param"
    " -Xlinker -Xassembler -Xclang -dumpbase -dumpbase-ext -dumpdir -aux-info -target -arch".split()
).union(_READ)
_SOURCE = regex(r"(?s).*\.(?:c|(?i:f|for|ftn|fpp|f77|f90|f95|f03|f08|f18|cuf))")
_PROGRAM = regex(r"(?!-)(.*/)?[\w+=-]+(\.\d+)*")
_LANGUAGES = regex(r"none|c|f77(-cpp-input)?|f95(-cpp-input)?")
_OTHER_LANGUAGES = regex(r"(c\+\+|c-header|cpp-output|objective-c|assembler|cu|hip).*")
"""Intel's -xHost and its like name no language."""
_FORMS = [
    (r"-f(fixed|free)-form|-f(fixed|free)-line-length[-=](\d+|none)", r"\g<0>"),
    (r"-free|-FR|-Mfree(form)?|-qfree(=f90)?|-ffree|-nofixed", "-ffree-form"),
    (r"-fixed|-FI|-Mfixed|-qfixed(=\d+)?|-ffixed|-nofree", "-ffixed-form"),
    (r"(?:-|-qfixed=|-N|-extend[-_]source=?)(72|80|132|255|1023)", r"-ffixed-line-length-\1"),
    (r"-Mextend|-f?extend[-_]source", "-ffixed-line-length-132"),
]
_TWO_WORD_FORM = regex(r"-f (free|fixed)|(-N|-extend[-_]source) \d+")
_PREPROCESS = dict.fromkeys(["-cpp", "-fpp", "-Mpreprocess", "-qpreprocess", "-eZ", "-eT"], True)
_PREPROCESS |= dict.fromkeys(["-nocpp", "-nofpp", "-fpreprocessed"], False)
_QUESTIONS = ("-M", "-MM", "-dD", "-dM", "--version", "-###", "-show", "--showme")
"""Our own analysis asks `$CC -dD`, which may be the wrapper."""
_MOST_NESTED_FILES = 20


class Input(NamedTuple):
    position: int
    name: str
    language: str
    """As -x spells it."""

    @property
    def path(self) -> Path:
        return Path(self.name)

    @property
    def is_c(self) -> bool:
        return self.language == "c" or (self.language == "none" and self.name.endswith(".c"))


class CompilerCommand:
    def __init__(self, words: Sequence[str]) -> None:
        self.words = list(with_argument_files(words))
        self.sources: list[Input] = []
        self._options: list[tuple[str, str]] = []
        self._switches: list[str] = []
        self._has_other_inputs = False
        language = "none"
        for position, option, value in _options(self.words):
            if option == "-x" and (_LANGUAGES.fullmatch(value) or _OTHER_LANGUAGES.fullmatch(value)):
                language = value
            elif option and value:
                self._options.append((option, value))
            elif option:
                self._switches.append(option)
            elif _is_source(value, language):
                self.sources.append(Input(position, value, language))
            elif position >= len(self.compiler):
                self._has_other_inputs = True

    @property
    def compiler(self) -> list[str]:
        """Its name, after any launcher such as ccache."""
        return [self.words[0], *takewhile(_PROGRAM.fullmatch, self.words[1:])]

    def values(self, *options: str) -> list[str]:
        return [value for wanted in options for option, value in self._options if option == wanted]

    def has(self, *switches: str) -> bool:
        return any(switch in self._switches for switch in switches)

    @property
    def compiles(self) -> bool:
        return bool(self.sources) and not self.has(*_QUESTIONS)

    @property
    def is_whole_program(self) -> bool:
        return not self._has_other_inputs and not self.has("-c", "-S", "-E", "-shared")

    def is_preprocessed(self, source: Input) -> bool:
        suffix = source.path.suffix
        by_name = suffix.isupper() or suffix == ".fpp"
        default = by_name if source.language == "none" else source.language.endswith("cpp-input")
        stated = [_PREPROCESS[switch] for switch in self._switches if switch in _PREPROCESS]
        return source.is_c or [default, *stated][-1]

    def reading_flags(self, source: Input) -> tuple[str, ...]:
        """Those that decide how this source is read, as `xevdriver` spells them."""
        defines: dict[str, str] = {}
        for option, value in self._options:
            if option in ("-D", "-U"):
                name = re.split(r"[=(]", value)[0]
                defines.pop(name, None)
                defines |= {name: value} if option == "-D" else {}
        flags = [f"-I{folder}" for folder in self.values(*_INCLUDES)] + [f"-D{d}" for d in defines.values()]
        if source.is_c:
            return (*flags, *["-fno-strict-aliasing"] * self.has("-fno-strict-aliasing"))
        if source.language.startswith("f77"):
            flags.append("-ffixed-form")
        elif source.language != "none" and not _SOURCE.fullmatch(source.name):
            flags.append("-ffree-form")
        flags += ["-fno-automatic"] * self.has("-fno-automatic", "-save", "-Msave")
        for switch in self._switches:
            flags += (
                found.expand(ours) for theirs, ours in _FORMS if (found := re.fullmatch(theirs, switch))
            )
        return tuple(flags)

    def depfiles(self, source: Input) -> list[Path]:
        """Where the compiler may write what this source depends on."""
        if named := self.values("-MF"):
            return [Path(named[-1])]
        if not self.has("-MD", "-MMD"):
            return []
        stem = source.path.stem
        outputs = [os.path.splitext(output)[0] for output in self.values("-o")[-1:]]
        names = [*outputs, *(f"{output}-{stem}" for output in outputs)] or [stem, f"a-{stem}"]
        return [Path(f"{name}.d") for name in names]

    def with_sources(self, names: Mapping[Input, Path]) -> list[str]:
        replaced = {source.position: str(name) for source, name in names.items()}
        return [replaced.get(position, word) for position, word in enumerate(self.words)]


def _is_source(name: str, language: str) -> bool:
    """The compiler reports one that is missing."""
    is_ours = _SOURCE.fullmatch(name) if language == "none" else _LANGUAGES.fullmatch(language)
    return bool(is_ours) and os.path.isfile(name)


def _options(words: Sequence[str]) -> Iterator[tuple[int, str, str]]:
    """Each option's position, name and value. An input has no name, and a switch no value."""
    pending = list(enumerate(words))[::-1]
    while pending:
        position, word = pending.pop()
        following = pending[-1][1] if pending else ""
        if word.startswith("-Wp,"):
            passed = re.sub(r",(-M?MD),", r",\1,-MF,", word).split(",")[1:]
            yield from (found for found in _options(passed) if found[1])
        elif _TWO_WORD_FORM.fullmatch(f"{word} {following}"):
            yield position, word + pending.pop()[1], ""
        elif word in _TAKE_A_WORD and pending:
            yield position, word, pending.pop()[1]
        elif option := next((option for option in _READ if word.startswith(option)), None):
            yield position, option, word.removeprefix(option)
        else:
            yield (position, word, "") if word.startswith("-") else (position, "", word)


def with_argument_files(words: Sequence[str], depth: int = 0) -> Iterator[str]:
    """With the words of each `@file`. One that cannot be read is left for the compiler.

    Each line of a `.lines` file is one word, without quotes.
    """
    for word in words:
        inner = None
        if word.startswith("@") and depth < _MOST_NESTED_FILES:
            with suppress(OSError, ValueError):
                text = os.fsdecode(Path(word[1:]).read_bytes())
                inner = [*filter(None, text.split("\n"))] if word.endswith(".lines") else shlex.split(text)
        yield from [word] if inner is None else with_argument_files(inner, depth + 1)
