"""Offloading to a device with memory of its own, in OpenACC or in OpenMP."""
