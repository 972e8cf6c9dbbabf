"""The designs of the chatbot's and the heads' experiments, and the rivals that are fitted to replies."""

import json
import subprocess
import sys
from collections import Counter
from itertools import product

import numpy as np
import pytest

from iclbook.audits import auc, example_bound
from iclbook.audits.record import experiments
from iclbook.audits.studies import chat, circuit, game, rivals, sentiment
from iclbook.display.explorers.heads import heads_explorer
from iclbook.display.explorers.shuffle import shuffle_explorer, wording_explorer
from iclbook.display.palette import look
from iclbook.errors import InputError
from iclbook.learners import MovingAverage, Switching
from iclbook.learners.recorded import CHATBOT, CHATBOTS, HEADS, MODELS, RECORDINGS, Recorder, recorded
from iclbook.worlds.concepts import plip_plap

CODES = game.WORLD.vocabulary.encode_all(chat.DOCUMENTS)


@pytest.mark.parametrize("name", RECORDINGS)
def test_each_recording_holds_its_experiments_and_nothing_else(name, tmp_path):
    stored = recorded(name)
    assert (stored.about["model"], len(stored.about["revision"])) == (RECORDINGS[name], 40)
    recorder = Recorder(name, stored.about, None, tmp_path / "r.xz")
    recorder._saved = stored
    for experiment in experiments(recorder).values():
        experiment()
    assert recorder.replies == stored.replies


def test_recorded_prompts_do_not_follow_the_books_world():
    program = (
        "from iclbook.worlds import concepts; concepts.PLIP_PLAP = concepts.plip_plap(0.3, 0.25)\n"
        "from iclbook.audits.studies import chat, circuit, game\n"
        "print((game.documents(), chat.DOCUMENTS, circuit.STAND_INS))"
    )
    printed = subprocess.check_output([sys.executable, "-c", program], text=True)
    assert printed.strip() == repr((game.documents(), chat.DOCUMENTS, circuit.STAND_INS))


def test_both_chatbots_read_the_same_texts():
    first, second = (recorded(name).replies[json.dumps(["", "chat"])] for name in CHATBOTS)
    assert first == second


def test_a_knock_out_is_never_answered_by_the_whole_model_or_by_another_constant():
    model = recorded(HEADS)
    for off, stand_ins in [([(0, 0)], circuit.STAND_INS), ([(5, 5)], ()), ([(5, 5)], ["other text"])]:
        with pytest.raises(InputError, match="has no reply"):
            circuit.play(model, off, stand_ins)


def test_an_unknown_wording_is_named():
    with pytest.raises(InputError, match="unknown wording 'rhyme'"):
        chat.reply(game.OPENING, "rhyme")


def test_shuffles_keep_the_examples():
    assert len(chat.FIVE_ORDERS) == 5 * 4 * 3 * 2 // (2 * 2)
    for orders in (chat.FIVE_ORDERS, chat.EIGHT_ORDERS, *chat.reorderings()):
        assert len({tuple(sorted(order)) for order in orders}) == 1


def test_balanced_documents_alternate_concepts_and_slip_one_time_in_ten():
    agrees = np.array(
        [[e in game.OPENING for e in document] for document in game.balanced_documents(400, 25)]
    )
    assert [agrees[0::2].mean(), agrees[1::2].mean()] == pytest.approx([0.9, 0.1], abs=0.015)


def test_only_a_learner_that_minds_order_has_an_order_effect():
    assert game.order_effects(game.WORLD).max() < 1e-12
    assert game.order_effects(MovingAverage(game.WORLD)).mean(axis=1).min() > 0.03


def test_the_bounds_of_one_request_are_those_of_the_audit():
    model = recorded("distilgpt2")
    for shots, bounds in game.example_bounds(model).items():
        alone = example_bound(model, game.documents()[3][:shots])
        np.testing.assert_allclose(np.vstack(bounds[3]), np.vstack(alone))


def test_the_mean_ranking_is_the_auc_even_with_ties():
    scores = np.random.default_rng(0).integers(5, size=(3, 24)) / 4
    ranking = sentiment.Verdicts(scores, scores[:, :1], scores).ranking
    np.testing.assert_allclose(ranking.mean(axis=(1, 2)), auc(scores, np.arange(24) < 12))


@pytest.mark.parametrize("count", [circuit.FEW, circuit.MANY])
def test_control_heads_match_the_layers_and_avoid_the_best(count):
    scores = circuit.induction_scores(recorded(HEADS))
    for heads in circuit.control_sets(scores, count, sets=20):
        assert Counter(h.layer for h in set(heads)) == Counter(h.layer for h in circuit.best(scores, count))
        assert not set(heads) & set(circuit.best(scores, circuit.MANY))


@pytest.mark.parametrize("rival", rivals.RIVALS.values(), ids=rivals.RIVALS)
def test_no_rival_sees_the_colour_that_it_forecasts_or_any_later_one(rival):
    knobs = dict.fromkeys(rival.knobs, 0.3)
    before, after = (rival.log_odds(codes, **knobs) for codes in (CODES, CODES ^ (np.arange(24) >= 10)))
    np.testing.assert_allclose(before[:, :11], after[:, :11])
    assert not np.allclose(before[:, 11], after[:, 11])


def test_a_fit_recovers_a_known_learner():
    said = rivals.replies(Switching(plip_plap(0.6, 0.15), 0.05), CODES)
    knobs = rivals.fit(rivals.RIVALS["switching Bayes"], chat.DOCUMENTS, said)
    assert knobs == pytest.approx({"prior": 0.6, "slip": 0.15, "switch": 0.05}, abs=1e-4)


def test_no_point_of_a_grid_fits_the_chatbot_better_than_the_fitted_bayesian():
    said = rivals.log_odds(chat.along_documents(recorded(CHATBOT)).forecasts)

    def error(prior, slip):
        return ((rivals.bayes(CODES, prior, slip) - said)[:, rivals.FIRST :] ** 2).mean()

    grid = product([1e-5, 0.01, 0.5, 0.99, 1 - 1e-5], np.geomspace(1e-5, 0.4, 15))
    assert error(**rivals.fit(rivals.RIVALS["Bayes"], chat.DOCUMENTS, said)) <= min(error(*at) for at in grid)


def test_a_held_out_guess_does_not_depend_on_its_own_documents_replies():
    said = np.random.default_rng(0).normal(size=CODES.shape)
    changed = said + 5 * (np.arange(len(said)) == 0)[:, None]
    first, second = (
        rivals.held_out(rivals.RIVALS["alternation"], chat.DOCUMENTS, s) for s in (said, changed)
    )
    np.testing.assert_array_equal(first[0], second[0])
    assert not np.allclose(first[-1], second[-1])


def reachable(start, buttons):
    seen = {start}
    while more := {button[place] for place in seen for button in buttons} - seen:
        seen |= more
    return seen


def test_cards_alone_reach_every_order_and_so_does_shuffling():
    cards = shuffle_explorer().controls["order"]
    assert len(reachable(cards.start, [cards.moves[name] for name in cards.faces])) == 30
    assert len(reachable(cards.start, [cards.moves["Shuffle"]])) == 30
    first, *rest = cards.values[cards.start]
    assert cards.values[cards.moves["move card 1 to the end"][cards.start]] == (*rest, first)
    eight = wording_explorer().controls["order"].moves
    assert [eight["Back"][place] for place in eight["Shuffle"]] == list(range(24))


def test_a_heads_card_switches_that_head():
    switches = heads_explorer().controls["off"]
    place = switches.moves["switch head 7.10"][switches.start]
    assert (switches.values[place], switches.faces["switch head 7.10"][place]) == ({(7, 10)}, "7.10\noff")


def test_any_two_models_differ_in_colour_marker_and_dashes():
    for trait in ("colour", "marker", "dashes"):
        assert len({getattr(look(name), trait) for name in MODELS}) == len(MODELS)
