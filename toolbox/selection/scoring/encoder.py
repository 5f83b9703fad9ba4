"""Texts as vectors, by a sentence model in ONNX form."""

import os
import threading
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer, Truncation

type Floats = NDArray[np.float32]

# What the default model was made for. The cost of a longer text grows with its square.
MAX_TOKENS = 256


class Encoder:
    def __init__(self, weights: Path, tokenizer: Path) -> None:
        # Its official builds report to their maker, unless this is set before they start.
        os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
        import onnxruntime

        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        self._session = onnxruntime.InferenceSession(weights, options, providers=["CPUExecutionProvider"])
        self._inputs = [each.name for each in self._session.get_inputs()]
        self._tokenizer = Tokenizer.from_file(tokenizer).compile()
        # However many calls arrive, selection takes one core and leaves the others to decisions.
        self._lock = threading.Lock()

    def __call__(self, text: str) -> Floats:
        """A vector of length 1. Texts go one at a time: in a quantized batch, each would shift the others."""
        tokens = self._tokenizer.encode(text, padding=None, truncation=Truncation(MAX_TOKENS))
        ids = np.array([tokens.ids], dtype=np.int64)
        feed = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        with self._lock:
            states = self._session.run(None, {name: feed[name] for name in self._inputs})[0]
        mean: Floats = states[0].mean(axis=0)
        return mean / np.linalg.norm(mean)
