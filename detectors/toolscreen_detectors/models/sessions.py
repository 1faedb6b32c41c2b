"""Opens ONNX models the one way that this package runs them."""

import os

# ONNX Runtime reports usage to its maker unless this is set when it is first imported.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")

import onnxruntime


def open_session(model: bytes | str) -> onnxruntime.InferenceSession:
    """One thread: workers scale by processes, and idle threads of a pool spin."""
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    options.log_severity_level = 4  # Failures are raised. The log would go to standard error as well.
    # That fusion is several times slower than the two operators that it replaces.
    return onnxruntime.InferenceSession(
        model, options, providers=["CPUExecutionProvider"], disabled_optimizers=["SkipLayerNormFusion"]
    )
