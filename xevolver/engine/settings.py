"""What a system tells every rule."""

from dataclasses import dataclass

OFFLOAD_MODELS = ("openacc", "openmp")


@dataclass(frozen=True)
class Settings:
    reassociate: bool = False
    """Real sums and products may change their order."""
    offload: str = OFFLOAD_MODELS[0]
    """The directives in which code for a device is written."""
