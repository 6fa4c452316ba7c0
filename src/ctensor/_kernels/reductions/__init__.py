"""Work along an axis: reductions, running sums, sorting and products."""

from ctensor._kernels import prefer_this_cpu

prefer_this_cpu(__path__)
