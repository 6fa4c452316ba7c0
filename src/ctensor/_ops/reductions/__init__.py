"""Work along an axis: reductions, running sums, sorting and products."""
