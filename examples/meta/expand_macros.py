"""xevdriver dst -t macros.f90 --script expand_macros.py"""


def transform(file):
    rules = file.extract("macro.f90")
    if "tgen" in rules:
        file.apply_text(rules)
