"""Training on two cores. JAX counts its devices once, so each case has a process of its own."""

import json
import os
import subprocess
import sys

import pytest

from iclbook.machine import cores

pytestmark = pytest.mark.skipif(cores() < 2, reason="needs two cores")

FITS = """
import json
from concurrent.futures import ThreadPoolExecutor
from iclbook.learners import train
import jax, numpy as np

def fit(divisible, rows=6):
    seen = set()

    def loss(line, batch):
        seen.add(len(batch[0]))
        return ((line["slope"] * batch[0] - batch[1]) ** 2).mean()

    def sample(generator):
        return generator.normal(1, size=rows), generator.normal(2, size=rows)

    run = train({"slope": 0.0}, loss, sample, steps=130, learning_rate=0.05, divisible=divisible)
    slope = run.model["slope"]
    return {"rows": list(seen), "path": [*run.losses, float(slope)], "devices": len(slope.devices())}

with ThreadPoolExecutor(4) as pool:
    print(json.dumps(list(pool.map(fit, [False, True, True, True], [6, 6, 6, 5]))))
"""


def printed(program, **settings):
    return json.loads(subprocess.check_output([sys.executable, "-c", program], env=os.environ | settings))


def test_two_halves_take_the_steps_that_the_whole_batch_takes():
    whole, halves, again, odd = fits = printed(FITS)
    assert [fit["rows"] for fit in (whole, halves, odd)] == [[6], [3], [5]]
    assert halves["path"] == pytest.approx(whole["path"], rel=1e-4)
    assert halves == again
    assert {fit["devices"] for fit in fits} == {1}, "the model must mix with the user's other arrays"


@pytest.mark.parametrize(
    ("before", "settings", "devices"),
    [
        ("jax.devices()", {}, 1),
        ("", {"JAX_NUM_CPU_DEVICES": "1"}, 1),
        ("", {"XLA_FLAGS": "--xla_force_host_platform_device_count=3"}, 3),
    ],
)
def test_the_users_own_number_of_devices_stands(before, settings, devices):
    program = f"import jax\n{before}\nfrom iclbook.learners import train\nprint(jax.device_count('cpu'))"
    assert printed(program, **settings) == devices
