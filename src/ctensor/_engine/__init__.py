"""Runs the kernels over any strides: iteration, tiling, copying, reduction and selection."""
