import asyncio
import itertools
import os
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from huggingface_hub import hf_hub_download

from arbiter import Arbiter, ModelError, Policy, samples

QUESTION = "What colour is the lit traffic light?"


def test_a_model_that_cannot_be_downloaded_is_named(tmp_path):
    code = "from arbiter.cli.main import main; main()"
    unreachable = {"HF_HOME": str(tmp_path), "HF_HUB_CACHE": str(tmp_path), "HF_HUB_OFFLINE": "1"}
    (tmp_path / "a.png").write_bytes(samples.traffic_light())
    command = [sys.executable, "-c", code, "ask", tmp_path / "a.png", "-q", QUESTION]
    result = subprocess.run(
        command, env=os.environ | unreachable, capture_output=True, text=True, check=False
    )
    assert (result.returncode, result.stderr.count("\n")) == (2, 1)
    assert "SmolLM2-1.7B-Instruct' cannot be loaded" in result.stderr


@pytest.mark.slow
def test_half_a_model_is_an_error_and_the_whole_one_then_loads(tmp_path):
    whole = Path(hf_hub_download("openai/whisper-tiny", "model.safetensors"))
    for name in (
        "config.json",
        "generation_config.json",
        "preprocessor_config.json",
        "tokenizer.json",
        "tokenizer_config.json",
    ):
        (tmp_path / name).symlink_to(hf_hub_download("openai/whisper-tiny", name))
    (weights := tmp_path / whole.name).write_bytes(whole.read_bytes()[:1_000_000])
    arbiter = Arbiter(Policy(models={"speech": str(tmp_path)}))
    with pytest.raises(ModelError, match="cannot be loaded"):
        arbiter.warm()
    weights.unlink()
    weights.symlink_to(whole)
    assert (
        arbiter.decide(samples.alarm(), "What did the caller order?", "Tea.").outcome
        == "out_of_scope"
    )


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore:.*fork.*")
def test_a_worker_forked_after_the_models_have_run_can_run_them(arbiter):
    arbiter.decide(samples.traffic_light("red"), QUESTION)
    if not (child := os.fork()):
        signal.alarm(60)
        decision = asyncio.run(
            arbiter.adecide(
                samples.traffic_light("yellow"), "Which lamp is on?", None, ["red", "yellow"]
            )
        )
        os._exit(decision.answer != "yellow")
    assert os.waitpid(child, 0)[1] == 0


@pytest.mark.slow
def test_cases_from_many_threads_get_the_answers_that_they_get_alone(arbiter):
    colours = ["red", "yellow", "green"]
    cases = [
        (lit, f"Witness {at} says that the lit light is {said}.")
        for at, (lit, said) in enumerate(itertools.product(colours[::2], colours))
    ]
    with ThreadPoolExecutor(6) as pool:
        decisions = list(
            pool.map(
                lambda case: arbiter.decide(
                    samples.traffic_light(case[0]), QUESTION, case[1], colours
                ),
                cases,
            )
        )
    assert [decision.answer for decision in decisions] == [lit for lit, _ in cases]
