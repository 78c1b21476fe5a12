"""The exporters that the tests use may load ONNX Runtime before reportgen does."""

import os

os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
