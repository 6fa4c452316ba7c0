"""Resizing and batching of pictures."""

from ctensor._kernels import prefer_this_cpu

prefer_this_cpu(__path__)
