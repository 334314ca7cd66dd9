"""Limits on input, well above real use. Past them a file is refused quickly."""

DOCUMENT_BYTES = 4 * 2**20
NESTING_DEPTH = 64
YAML_NODES = 200_000
DATA_FILE_BYTES = 512 * 2**20  # One CIFAR or MNIST file, unpacked.
BUNDLE_BYTES = 16 * 2**30  # What `verify` copies out of one bundle.
LINE_BYTES = 64 * 2**20
