"""Work that follows a user's indices or masks."""

from ctensor._kernels import prefer_this_cpu

prefer_this_cpu(__path__)
