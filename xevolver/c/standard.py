"""What the functions of C's standard library do."""

from xevolver.tree.regex import regex

_MATHEMATICS = """acos acosh asin asinh atan atan2 atanh cabs carg cbrt ccos ceil cexp cimag clog conj
    copysign cos cosh cpow creal csin csqrt erf erfc exp exp2 expm1 fabs fdim floor fma fmax fmin fmod hypot
    ilogb ldexp llrint llround log log10 log1p log2 logb lrint lround nearbyint nextafter pow remainder rint
    round scalbn sin sinh sqrt tan tanh tgamma trunc""".split()
PURE = frozenset(
    {
        *(name + suffix for name in _MATHEMATICS for suffix in ("", "f", "l")),
        *"abs labs llabs isfinite isinf isnan isnormal signbit".split(),
    }
)
"""They depend on their arguments' values alone. Some set `errno`, which `ThreadState` minds."""
_CONSTANTS = [name + suffix for name in ("inf", "nan", "huge_val") for suffix in ("", "f", "l")]
PURE_BUILTINS = frozenset(
    f"__builtin_{name}" for name in (*PURE, "expect", "popcount", "popcountl", "popcountll", *_CONSTANTS)
)
SPLITTING = frozenset(name + suffix for name in ("frexp", "modf") for suffix in ("", "f", "l"))
"""They store a number through their second argument, and do nothing else."""
_EXACT = "ceil cimag conj copysign creal fabs floor fmax fmin nearbyint rint round trunc".split()
SET_NO_ERRNO = frozenset(
    {
        *(name + suffix for name in _EXACT for suffix in ("", "f", "l")),
        *SPLITTING,
        *"abs labs llabs isfinite isinf isnan isnormal signbit __builtin_expect".split(),
    }
)
OUTPUT = frozenset("assert fflush fprintf fputc fputs printf putc putchar puts".split())
STORES_COUNT = regex(r"%[\d$]*[hljzt]*n")
"""The one format that makes output write through an argument."""
"""They change nothing of the program's, and read what their arguments point to."""
ALLOCATORS = frozenset({"malloc", "calloc", "aligned_alloc"})
KEEP_NO_POINTER = OUTPUT | frozenset(
    "atof atoi atol fopen free memcmp memset perror snprintf sprintf strcmp strlen strncmp".split()
)
"""They store no pointer, and remember none of their arguments."""
PREDEFINED = frozenset("__FILE__ __LINE__ __func__ __FUNCTION__ __PRETTY_FUNCTION__".split())
HEADERS = {
    **dict.fromkeys(PURE, ("math.h", "tgmath.h", "complex.h")),
    **dict.fromkeys(OUTPUT, ("stdio.h",)),
    **dict.fromkeys((*ALLOCATORS, "abs", "labs", "llabs"), ("stdlib.h",)),
    "assert": ("assert.h",),
}
"""Those that declare each function, and so reserve its name."""
