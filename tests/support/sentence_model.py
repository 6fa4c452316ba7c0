"""The model of the semantic search examples, run with NumPy alone."""

import numpy as np
import onnxruntime
from huggingface_hub import hf_hub_download
from tokenizers import Tokenizer, Truncation


def model_file(name):
    return hf_hub_download("Xenova/all-MiniLM-L6-v2", name)


def token_ids(sentences):
    tokenizer = Tokenizer.from_file(model_file("tokenizer.json"))
    tokenizer.padding, tokenizer.truncation = None, Truncation(256)
    tokenizer = tokenizer.compile()
    return [list(tokenizer.encode(sentence).ids) for sentence in sentences]


def embeddings_by_numpy(sentences):
    """Each sentence alone, so that the reference involves no padding."""
    onnxruntime.disable_telemetry_events()
    model = onnxruntime.InferenceSession(model_file("onnx/model.onnx"))
    means = []
    for tokens in token_ids(sentences):
        ids = np.array([tokens])
        states = model.run(None, {"input_ids": ids, "attention_mask": ids * 0 + 1, "token_type_ids": ids * 0})
        means.append(states[0][0].mean(0))
    return means / np.linalg.norm(means, axis=1, keepdims=True)
