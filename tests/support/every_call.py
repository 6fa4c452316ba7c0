"""A sample call of each operation that the stubs describe."""

from generate import samples
from generate.description import operations, ragged_operations

OMITTED = {"out", "scale_factor", "recompute_scale_factor"}


def sample_calls():
    for operation in operations() + ragged_operations():
        for signature in operation.signatures:
            variant = next(iter(signature.variants()))
            yield operation, variant, samples.sample(operation, variant, OMITTED).arguments


def call_every_operation(calls):
    for operation, variant, plain in calls:
        samples.call(operation, variant, samples.live_arguments(variant, plain))
