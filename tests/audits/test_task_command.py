"""`iclbook audit --data`, as a reader uses it: resuming, servers and the report."""

import csv
import json
import os
import random
import shutil
import sys
from collections import Counter
from pathlib import Path
from xml.etree import ElementTree

import pytest
from bs4 import BeautifulSoup
from stand_in import StandIn, refusal

from iclbook import audit_task
from iclbook.audits.task.store import Replies, default_folder, question
from iclbook.cli import main
from iclbook.learners.labelling.labeller import Case
from iclbook.learners.labelling.word_counts import WordCounts

SMALL = ["--data", "task.csv", "--shots", "4", "--sets", "4", "--queries", "6"]

MINE = """
from pathlib import Path
from helper import LEAN

def predict(examples, query):
    with open("asked.log", "a") as log:
        if Path("stop").exists() and Path("asked.log").read_text().count("\\n") == 50:
            raise KeyboardInterrupt
        print(repr((examples, query)), file=log)
    return {"up": LEAN, "down": 1 - LEAN}
"""


@pytest.fixture(autouse=True)
def _in_a_readers_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.delenv("ICLBOOK_API_KEY", raising=False)
    monkeypatch.setattr(sys, "path", sys.path.copy())
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    write("mine.py", MINE)
    write("helper.py", "LEAN = 0.6")
    write("task.csv", "text,label\n" + "".join(f"text {n},{('up', 'down')[n % 2]}\n" for n in range(30)))


def write(name, text):
    Path(name).write_text(text, encoding="utf-8")


def forget_the_readers_modules():
    for module in ("mine", "helper"):
        sys.modules.pop(module, None)


def audit(*arguments):
    try:
        return main(["audit", *arguments])
    finally:
        forget_the_readers_modules()


def data(capsys, *arguments):
    capsys.readouterr()
    assert audit(*arguments, "--json") == 0
    return json.loads(capsys.readouterr().out)


def asked():
    """The questions since it was last called."""
    lines = Path("asked.log").read_text(encoding="utf-8").splitlines()
    Path("asked.log").unlink()
    return lines


def interrupt():
    write("stop", "")
    assert audit("mine:predict", *SMALL) == 130
    Path("stop").unlink()
    return asked()


def test_the_shipped_task_runs_and_its_json_has_the_documented_shape(capsys):
    found = data(capsys, "fading", "--data", "example", "--shots", "8", "2")
    assert [row["shots"] for row in found["by_shots"]] == [2, 8]
    for measure in ("accuracy", "log_loss", "auc", "order_effect"):
        assert list(found["by_shots"][0][measure]) == ["value", "low", "high"]
    assert found["data"]["labels"] == {"account": 30, "billing": 30, "delivery": 30}
    assert len(found["by_shots"][1]["order"]["worst"]["prompts"]) == 2


def test_an_interrupted_run_resumes_and_a_finished_one_leaves_nothing(capsys):
    whole, every = data(capsys, "mine:predict", *SMALL), asked()
    before = interrupt()
    assert "50 replies are kept" in capsys.readouterr().err
    assert data(capsys, "mine:predict", *SMALL) == whole
    assert before + asked() == every
    assert not list(Path("cache").rglob("*.jsonl"))


@pytest.mark.parametrize("change", ["helper", "data", "fresh", "age"])
def test_no_stale_reply_is_used(capsys, change):
    interrupt()
    if change == "helper":
        write("helper.py", "LEAN = 0.9")
    elif change == "data":
        write("task.csv", Path("task.csv").read_text(encoding="utf-8").replace("text 7", "other"))
    elif change == "age":
        os.utime(next(Path("cache").rglob("*.jsonl")), (0, 0))
    resumed, questions = data(capsys, "mine:predict", *SMALL, *["--fresh"] * (change == "fresh")), asked()
    assert (resumed, questions) == (data(capsys, "mine:predict", *SMALL), asked())


def test_a_labeller_that_is_known_only_by_its_name_is_not_resumed():
    class Stopped(WordCounts):
        def ask(self, cases, labels):
            if any(len(examples) == 5 for examples, _ in cases):
                raise KeyboardInterrupt
            return super().ask(cases, labels)

    with pytest.raises(KeyboardInterrupt):
        audit_task(Stopped("mine", fade=0.5), "example", 4, store="replies")
    [row] = audit_task(WordCounts("mine"), "example", 4, store="replies").by_shots
    assert row.order.verdict == "passes"


@pytest.mark.parametrize("fresh", [False, True])
def test_python_resumes_or_starts_afresh_as_the_command_does(fresh):
    first, *_ = interrupt()
    try:
        audit_task("mine:predict", "task.csv", 4, sets=4, queries=6, store=default_folder(), fresh=fresh)
    finally:
        forget_the_readers_modules()
    assert (first in asked()) == fresh


def test_version_1_of_the_store_is_read_past_a_torn_line():
    path = Path(shutil.copy(Path(__file__).with_name("fixtures") / "replies-1.jsonl", "r.jsonl"))
    name = question(Case((("a", "up"),), "b"), ("down", "up"), 0)
    replies = Replies(path)
    assert [bound.tolist() for bound in replies.known[name]] == [[0.0, 0.75], [0.01, 0.75]]
    replies.add("next", replies.known[name])
    assert list(Replies(path).known) == [name, "next"]


def coin(lean):
    return {("up",): lean, ("down",): 1 - lean}


def test_a_failing_server_is_resumed_and_its_key_is_written_nowhere(capsys, monkeypatch):
    monkeypatch.setenv("ICLBOOK_API_KEY", key := "sk-very-secret-0123")
    with StandIn(coin(0.6)) as server:
        options = [f"api:{server.url}", "--model", "m", *SMALL, "--report", "r.html"]
        server.fault = lambda _: len(server.requests) > 40 and refusal(f"bad key {key}", 401)
        assert audit(*options, "--concurrency", "1") == 2
        stored, told = (
            b"".join(path.read_bytes() for path in Path("cache").rglob("*.jsonl")),
            capsys.readouterr(),
        )
        server.fault, before = lambda _: None, server.requests[:40]
        server.requests.clear()
        data(capsys, *options)
        after = server.requests.copy()
        server.requests.clear()
        data(capsys, *options)
        prompts = [
            Counter(sent.body["prompt"] for sent in part) for part in (before + after, server.requests)
        ]
    assert prompts[0] == prompts[1]
    assert b"iclbook-replies" in stored
    assert key not in str(
        [stored, told, *(path.read_bytes() for path in Path().rglob("*.*") if path.is_file())]
    )


def test_a_servers_noise_is_measured_and_its_order_effect_is_told_apart(capsys):
    jitter = random.Random(0).uniform

    def recent(messages):
        return coin((0.8 if messages[-2]["content"] == "up" else 0.2) + jitter(-0.1, 0.1))

    with StandIn(lambda _: coin(0.5 + jitter(-0.1, 0.1))) as steady, StandIn(recent) as moved:
        learners = f"api:{steady.url}", f"api:{moved.url}"
        found = data(capsys, *learners, "--chat", *SMALL, "--sets", "12", "--concurrency", "1")
    [first], [second] = (learner["by_shots"] for learner in found["learners"])
    assert first["noise"]["low"] < 0.2 / 3 < first["noise"]["high"]
    assert (first["order"]["verdict"] != "fails", second["order"]["verdict"]) == (True, "fails")
    assert found["differences"][0]["by_shots"][0]["order_effect"]["low"] > 0


def test_a_noisy_server_is_not_accused_on_short_prompts_either(capsys):
    jitter = random.Random(0).uniform
    with StandIn(lambda _: coin(0.5 + jitter(-0.1, 0.1))) as server:
        found = data(
            capsys, f"api:{server.url}", "--answers", "up", "down", "--depth", "2", "--concurrency", "1"
        )
    assert (found["order"]["verdict"], found["martingale"]["verdict"]) == ("inconclusive", "inconclusive")
    assert 0.03 < found["noise"]["mean"] < found["noise"]["largest"] < 0.2


def test_one_key_is_not_sent_to_two_hosts(capsys, monkeypatch):
    monkeypatch.setenv("ICLBOOK_API_KEY", "secret")
    with StandIn(coin(0.5)) as server:
        assert audit(f"api:{server.url}", f"api:{server.url.replace('127.0.0.1', 'localhost')}", *SMALL) == 2
    assert "more than one host" in capsys.readouterr().err
    assert not server.requests


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("bayes --shots 4", "--shots needs --data"),
        ("bayes double", "compared on a table"),
        ("bayes --data task.csv", "with --data, expected naive-bayes"),
        ("fading --data task.csv --depth 2", "without --data"),
        ("fading --data absent.csv", "absent.csv: there is no such file"),
        ("fading --data task.csv --label kind", "no column 'kind': the columns are 'text', 'label'"),
        ("fading --data task.csv --threshold 2", "the threshold"),
        ("fading --data task.csv --chat", "--chat is for hf:MODEL and api:URL"),
        ("hf:./m --data task.csv --chat --separator ,", "--separator is not for --chat"),
        ("hf:./m --data task.csv --model x", "--model is for api:URL"),
        ("http://localhost/v1 --data task.csv", "api: before its address"),
    ],
)
def test_bad_input_gets_one_line(arguments, cause, capsys):
    assert audit(*arguments.split()) == 2
    out, error = capsys.readouterr()
    assert (out, error.count("\n")) == ("", 1)
    assert cause in error


@pytest.mark.parametrize("options", [SMALL, ["--answers", "up", "down"]], ids=["task", "short prompts"])
def test_the_report_asks_nothing_new(capsys, options):
    data(capsys, "mine:predict", *options)
    plain = asked()
    data(capsys, "mine:predict", *options, "--report", "r.html")
    assert asked() == plain


def test_the_report_opens_with_the_answer_and_exports_what_it_shows(capsys):
    nasty = "<script>x</script>{{7*7}}\x1b[2J"
    write("task.csv", "text,label\n" + "".join(f"{nasty} {n % 4} {n},=cmd{n % 2}<b>\n" for n in range(30)))
    write(
        "mine.py", "from iclbook.learners.labelling.word_counts import WordCounts\nf = WordCounts('f', 0.5)"
    )
    assert audit("mine:f", "naive-bayes", *SMALL, "--seed", "17", "--report", "r.html") == 0
    assert "\x1b" not in capsys.readouterr().out
    found = data(capsys, "mine:f", "naive-bayes", *SMALL, "--seed", "17")
    page = BeautifulSoup(Path("r.html").read_text(encoding="utf-8"), "html.parser")
    assert page.select_one("p").text == found["learners"][0]["answer"]
    assert not page.select("script, b, [src], [href]")
    [row] = found["learners"][0]["by_shots"]
    assert [pre.text for pre in page.select("pre")] == [
        one["prompt"] for one in row["order"]["worst"]["prompts"]
    ]
    facts = {term.text: term.find_next("dd").text for term in page.select("dt")}
    assert facts.items() >= (found["versions"] | {"seed": "17"}).items()
    drawings = [ElementTree.parse(path).getroot() for path in Path("r-files").glob("*.svg")]
    assert [root.tag for root in drawings] == ["{http://www.w3.org/2000/svg}svg"] * len(
        page.select("figure svg")
    )
    with Path("r-files/measures.csv").open(encoding="utf-8-sig", newline="") as file:
        exported = {line["measure"]: line for line in csv.DictReader(file) if line["learner"] == "mine:f"}
    assert len(exported) == 9
    assert all(float(line[end]) == row[name][end] for name, line in exported.items() for end in row[name])


def test_an_edited_export_stops_the_run_before_anything_is_asked(capsys):
    assert audit("fading", "naive-bayes", *SMALL, "--report", "r.html") == 0
    assert audit("fading", *SMALL, "--report", "r.html") == 0
    assert not Path("r-files/differences.csv").exists()
    write("r-files/auc.svg", "edited")
    assert audit("mine:predict", *SMALL, "--report", "r.html") == 2
    assert "auc.svg has changes" in capsys.readouterr().err
    assert not Path("asked.log").exists()
