"""A model on a GPU gives the processor's answers. Without CUDA, these are skipped."""

import json

import numpy as np
import pytest
import torch

from iclbook.cli import main
from iclbook.learners.huggingface import LanguageModel
from iclbook.learners.huggingface.memory import SHARING_TYPES
from iclbook.learners.text import Sides

pytestmark = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA device")


@pytest.mark.parametrize("kind", [*sorted(SHARING_TYPES), "opt"])
def test_scores_and_paths(tiny, one_by_one, kind):
    generator = np.random.default_rng(0)
    texts = ["".join(generator.choice(["a", "b"], 30)) for _ in range(40)]  # Several chunks of the tree.
    endings, draws = ["a", "bc"], generator.random((len(texts), 6))
    folder = tiny(kind)
    here, there = LanguageModel(folder), LanguageModel(folder, device="cuda")
    assert there.describe()["device"] == "cuda:0"
    assert there.score(texts, endings) == pytest.approx(one_by_one(folder, texts, endings), abs=1e-4)
    expected, paths = (model.flip(texts, Sides("a", "b", ""), draws) for model in (here, there))
    assert paths.chances == pytest.approx(expected.chances, abs=1e-4)
    assert there.likeliest("ab")[0] == here.likeliest("ab")[0]


def test_an_audit_from_the_command_line(tiny, capsys):
    def losses(device):
        design = ["--data", "example", "--shots", "0", "2", "--device", device, "--json"]
        assert main(["audit", f"hf:{folder}", *design]) == 0
        return [row["log_loss"]["value"] for row in json.loads(capsys.readouterr().out)["by_shots"]]

    folder = tiny()
    assert losses("cuda") == pytest.approx(losses("cpu"), abs=1e-4)
