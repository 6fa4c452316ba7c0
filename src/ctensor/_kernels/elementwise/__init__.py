"""Work on each element by itself."""

from ctensor._kernels import prefer_this_cpu

prefer_this_cpu(__path__)
