.PHONY: examples-pipelines examples-models examples-training

examples: examples-pipelines examples-models examples-training

examples-pipelines: extensions
	$(USING) test spark onnx jdk-17 -- python -m pytest --quiet tests/pipelines/heavy_examples.py

examples-models: extensions
	$(USING) oracle models test -- python -m pytest --quiet tests/pipelines/heavy_language_model.py

examples-training: extensions
	$(USING) oracle models training test -- python -m pytest --quiet tests/pipelines/heavy_training.py
