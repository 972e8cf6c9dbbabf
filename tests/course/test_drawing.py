"""Drawing a student's numbers."""

from dataclasses import replace
from random import Random

import pytest

from iclbook.course.catalogue import EXERCISES
from iclbook.course.exercise import Variants
from iclbook.errors import InputError


@pytest.mark.parametrize("slips", [[EXERCISES["B1"].parameters["slip"]], []])
def test_ranges_that_leave_no_room_are_refused(slips):
    with pytest.raises(InputError, match="ranges of B1 leave no room"):
        replace(EXERCISES["B1"], variants=Variants(str, {"slip": slips})).draw(Random(0))
