"""A made-up delivery. Run it in this folder of the demo to train the model again."""

import json
from pathlib import Path

import torch
from safetensors.torch import save_file
from torchvision import datasets, transforms


class Net(torch.nn.Module):
    def __init__(self):
        super().__init__()
        self.linear = torch.nn.Linear(64, 4)

    def forward(self, images):
        return self.linear(images.flatten(1))


def load(split):
    prepare = transforms.Compose([transforms.Grayscale(), transforms.ToTensor(), transforms.Normalize(0.5, 0.25)])
    images, labels = zip(*datasets.ImageFolder(f"../../images/{split}", prepare), strict=True)
    return torch.stack(images), torch.tensor(labels)


if __name__ == "__main__":
    torch.manual_seed(2)
    net = Net()
    optimiser = torch.optim.SGD(net.parameters(), lr=0.5)
    images, labels = load("train")
    for _ in range(5):
        optimiser.zero_grad()
        torch.nn.functional.cross_entropy(net(images), labels).backward()
        optimiser.step()
    save_file(net.state_dict(), "model.safetensors")
    images, labels = load("test")
    correct = int((net(images).argmax(1) == labels).sum())
    Path("results.json").write_text(json.dumps({"correct": correct}) + "\n")
