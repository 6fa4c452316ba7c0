# ctensor computes no gradients, so it takes in no value that needs one. Inline only: there is no module.


cdef inline bint is_tracked(object value) except -1:
    """Whether PyTorch records what is computed from the value."""
    if getattr(value, "requires_grad", False) is not True or not hasattr(value, "grad_fn"):
        return False
    import torch
    return torch.is_grad_enabled()


cdef inline int refuse_tracked(object value) except -1:
    if is_tracked(value):
        raise TypeError(
            "PyTorch tracks this tensor's gradient, which ctensor would lose; "
            "compute with to_torch(), or detach() the tensor"
        )
    return 0
