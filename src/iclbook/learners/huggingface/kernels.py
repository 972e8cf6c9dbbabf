"""Quicker ways to do a network's own arithmetic on the processor, with the same weights and in float32."""

from typing import Any

import torch
from transformers.pytorch_utils import Conv1D

from iclbook.learners.huggingface.memory import SHARING_TYPES


def fuse_activation(config: Any) -> None:
    """GPT-2 spells out its activation in eight operations. Torch has the same formula as one."""
    for setting in ("activation_function", "hidden_act"):
        if getattr(config, setting, None) == "gelu_new":
            setattr(config, setting, "gelu_pytorch_tanh")


def speed_up(network: Any) -> None:
    """Change a loaded network in place. It predicts as before, but can no longer be trained."""
    network.requires_grad_(False)
    head = network.get_output_embeddings()
    # Other architectures may read a layer's weights without calling it.
    onednn = has_onednn() and network.config.model_type in SHARING_TYPES
    for path in [path for path, _ in network.named_modules()]:
        module = network.get_submodule(path)
        if onednn and module is head:
            head.forward = Product(head).forward  # Sampling reads two rows of its weights, so they stay.
        elif onednn and type(module) in (torch.nn.Linear, Conv1D):
            network.set_submodule(path, Product(module))
        elif type(module) is torch.nn.Linear and module is not head:
            # Stored by column, the weights need no rearranging before a product with a few dozen rows.
            module.weight.data = module.weight.data.T.contiguous().T


def has_onednn() -> bool:
    """Whether this is an x86 processor, and torch was built with oneDNN."""
    return torch.backends.cpu.get_cpu_capability().startswith("AVX") and torch.backends.mkldnn.is_available()


class Product(torch.nn.Module):
    """A linear layer in oneDNN's layout. Torch's default, MKL, has half the speed on AMD's AVX-512."""

    def __init__(self, layer: Any) -> None:
        super().__init__()
        weight = layer.weight.T if isinstance(layer, Conv1D) else layer.weight
        self.weight = weight.to_mkldnn()
        self.bias = None if layer.bias is None else layer.bias.to_mkldnn()

    def forward(self, rows: torch.Tensor) -> torch.Tensor:
        shape = (*rows.shape[:-1], self.weight.shape[0])
        if not rows.numel():
            return rows.new_empty(shape)
        flat = rows.reshape(-1, rows.shape[-1]).to_mkldnn()
        return torch.nn.functional.linear(flat, self.weight, self.bias).to_dense().view(shape)
