"""Builds the bundled runtime, and the Maven repository and NuGet package that carry it."""
