"""Fetching a network and its tokenizer, with safe settings and one-line errors."""

import hashlib
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import torch
from huggingface_hub import hf_hub_download
from huggingface_hub.errors import HfHubHTTPError, HFValidationError
from transformers import AutoConfig, AutoModelForCausalLM, AutoTokenizer
from transformers.utils import logging

from iclbook.errors import InputError
from iclbook.learners.huggingface.kernels import fuse_activation, speed_up

GGUF = "a GGUF file is for llama.cpp: run llama-server -m FILE.gguf, and audit api:http://localhost:8080"

MODEL_FILES = re.compile(
    r".*\.(safetensors|bin|model|jinja)|.*(config|token|vocab).*\.(json|txt)|merges\.txt"
)


def load(name: str, revision: str | None, device: str) -> tuple[Any, Any]:
    """The network, in float32 on the device, and its tokenizer. No code that a model names ever runs."""
    _require_model_there(name)
    _require_device(device)
    source = {"revision": revision, "trust_remote_code": False}
    # A config may name a kernel, such as flash_attention_2, that transformers would fetch from the Hub.
    built_in = {"attn_implementation": None, "experts_implementation": None, "use_kernels": False}
    try:
        with _quietly():
            config = AutoConfig.from_pretrained(name, **source)
            fuse_activation(config)
            tokenizer = AutoTokenizer.from_pretrained(name, **source)
            network, report = AutoModelForCausalLM.from_pretrained(
                name, config=config, dtype=torch.float32, output_loading_info=True, **source, **built_in
            )
            network.requires_grad_(False).to(device)
    except Exception as error:  # Each library and file format beneath transformers has its own errors.
        raise InputError(f"cannot load {name!r}: {_cause(error)}") from error
    if report["missing_keys"]:
        raise InputError(f"cannot load {name!r}: it has no weights for {min(report['missing_keys'])}")
    for part, weights in network.named_parameters():
        if not weights.sum().isfinite():
            raise InputError(f"cannot load {name!r}: its weights are damaged, with NaN or infinity in {part}")
    if network.device.type == "cpu":
        speed_up(network)
    return network.eval(), tokenizer


def _require_model_there(name: str) -> None:
    path = Path(name)
    if path.is_dir():
        if (path / "config.json").is_file():
            return
        cause = GGUF if any(path.glob("*.gguf")) else "the folder has no config.json"
    elif path.suffix.lower() == ".gguf":
        cause = GGUF
    elif path.is_file():
        cause = "it is a file, and a model is a folder that holds config.json"
    elif name.startswith((".", "/", "~")):
        cause = "no such folder"
    else:
        return
    raise InputError(f"cannot load {name!r}: {cause}")


def _require_device(device: str) -> None:
    try:
        torch.zeros(1, device=device).item()
    except Exception as error:  # Each backend that is absent says so in its own way.
        cause = _cause(error).partition(". ")[0]
        raise InputError(
            f"cannot use the device {device!r} (try cpu, cuda, cuda:1 or mps): {cause}"
        ) from error


def digest_of(folder: str) -> str:
    """What a folder has in place of a commit: a digest of its weights, settings and tokenizer."""
    digest = hashlib.sha256()
    for path in sorted(Path(folder).iterdir()):
        if path.is_file() and MODEL_FILES.fullmatch(path.name):
            with path.open("rb") as file:
                digest.update(hashlib.file_digest(file, "sha256").digest())
    return digest.hexdigest()[:16]


def commit_of(name: str, revision: str | None) -> str | None:
    """The commit that a model from Hugging Face was read at. A folder has none."""
    if Path(name).is_dir():
        return None
    return Path(hf_hub_download(name, "config.json", revision=revision, local_files_only=True)).parent.name


@contextmanager
def _quietly() -> Iterator[None]:
    level = logging.get_verbosity()
    logging.set_verbosity_error()
    hook = logging.set_tqdm_hook(lambda bar, args, kwargs: bar(*args, **kwargs | {"disable": True}))
    try:
        yield
    finally:
        logging.set_verbosity(level)
        logging.set_tqdm_hook(hook)


def _cause(error: BaseException) -> str:
    if "trust_remote_code" in str(error):
        return "it needs code from its own files, which iclbook never runs"
    if "Unrecognized configuration class" in str(error):
        return "it is not a causal language model"
    if isinstance(error.__cause__ or error, HfHubHTTPError | HFValidationError):
        return "it is not a folder, and Hugging Face offers no such model to this account"
    return str(error).strip().partition("\n")[0] or type(error).__name__
