.PHONY: neighbours

neighbours: extensions
	$(USING) oracle models neighbours test -- python -m pytest --quiet tests/neighbours
