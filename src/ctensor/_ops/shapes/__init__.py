"""Views, and the copies that change a shape."""
