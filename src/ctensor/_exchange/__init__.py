"""Sharing memory with other libraries: the buffer protocol, NumPy, DLPack and Arrow."""
