.PHONY: examples-pipelines examples-models

examples: examples-pipelines examples-models

examples-pipelines: extensions
	$(USING) test spark onnx jdk-17 -- python -m pytest --quiet tests/pipelines/heavy_examples.py

examples-models: extensions
	$(USING) oracle models test -- python -m pytest --quiet tests/pipelines/heavy_language_model.py
