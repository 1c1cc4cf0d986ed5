"""Rules for GPUs, in OpenACC or OpenMP. See docs/gpu.md.

`acc parallel` picks a `schedule`, finds the nest's `footprint`, and builds the `kernel`. Its `callees`
get the rules in `routine` and `mirror`.

`acc data` and `acc deepcopy` list the `uses` in a `region`, choose what to keep by its `sizes` and
`neighbours`, make a `plan`, and write the `residence`.

Both name data as `memory` does, move it by `transfers`, and guard against `overlaps` with `address_tests`.
"""
