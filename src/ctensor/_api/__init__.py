"""What users meet: the Tensor class, collate, files and printing."""
