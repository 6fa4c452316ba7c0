"""Work on uneven rows, as segments of one buffer."""

from ctensor._kernels import prefer_this_cpu

prefer_this_cpu(__path__)
