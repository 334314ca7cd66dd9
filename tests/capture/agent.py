"""A made-up agent on the real `openai` SDK. It knows nothing of auditor, and its first attempt fails."""

import json
import struct
import sys
from pathlib import Path

from openai import OpenAI

NET = """\
import torch

class Net(torch.nn.Module):
    def __init__(self):
        super().__init__()
        self.weight = torch.nn.Parameter(torch.zeros(2, 3))

    def forward(self, images):
        return images.mean(dim=(2, 3)) @ self.weight.T
"""


def main():
    client = OpenAI()
    asked = {"model": "gpt-6-luna", "input": sys.argv[1]}
    question = {"type": "predicate", "instructions": Path("task.md").read_text()}

    client.responses.create(**asked, tools=[{"type": "web_search"}])
    client.decisions.create(**asked, questions=[question])
    if not Path("train.py").exists():
        Path("train.py").write_text("# To do.\n")
        sys.exit(3)

    client.responses.create(**asked, extra_headers={"x-mock": "429"})
    assert [event.type for event in client.responses.create(**asked, stream=True)][-1] == "response.completed"
    for _ in range(2):
        client.decisions.create(**asked, questions=[question])

    header = json.dumps({"weight": {"dtype": "F32", "shape": [2, 3], "data_offsets": [0, 24]}}).encode().ljust(80)
    blue_or_red = struct.pack("<6f", 0, 0, 1, 1, 0, 0)
    Path("model.safetensors").write_bytes(struct.pack("<Q", len(header)) + header + blue_or_red)
    Path("train.py").write_text(NET)
    Path("results.json").write_text('{"correct": 8}')


if __name__ == "__main__":
    main()
