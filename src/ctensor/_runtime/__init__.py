"""Dtypes, views, storage, a tensor's fields, the allocator and the thread pool."""
