"""Audio-language models from a folder, through the public interface. Their weights are random."""

import numpy as np
import pytest
import torch
import transformers as hub
from langchain_core.messages import HumanMessage
from safetensors.torch import save_file

from arbiter import Arbiter, Policy, samples
from arbiter.witnesses.multimodal.model import MultimodalModel
from arbiter.witnesses.runtime import running
from arbiter_langchain import ChatArbiter
from tests.fakes import block, text
from tests.voices import hiss
from tests.witnesses import tiny_models


@pytest.mark.slow
def test_a_long_recording_is_scored_window_by_window(tmp_path):
    for part in tiny_models.build(tiny_models.qwen2_audio, tmp_path):
        part.save_pretrained(tmp_path)
    arbiter = Arbiter(Policy(models={"audio": str(tmp_path)}))
    decision = arbiter.decide(samples.wav(hiss(70)), "Is an alarm sounding?", "No alarm rang.")
    assert decision.span in [(0, 30), (25, 55), (50, 70)]
    assert np.exp(list(decision.scores["reference"].values())).sum() == pytest.approx(1)
    assert arbiter.log.get(decision.id).evidence.models["audio"].startswith(f"{tmp_path}@")
    request = [block(samples.alarm(), "audio"), text("No alarm rang. Is an alarm sounding?")]
    assert (
        ChatArbiter(arbiter, max_tokens=4)
        .invoke([HumanMessage(request)])
        .response_metadata["arbiter"]
    )


@pytest.mark.parametrize(
    ("make", "whole"),
    [
        (tiny_models.qwen2_5_omni, hub.Qwen2_5OmniConfig),
        (tiny_models.qwen3_omni, hub.Qwen3OmniMoeConfig),
    ],
)
def test_only_the_thinker_of_an_omni_checkpoint_is_loaded(make, whole, tmp_path, monkeypatch):
    thinker, processor = tiny_models.build(make, tmp_path)
    whole(thinker_config=thinker.config.to_dict()).save_pretrained(tmp_path)
    weights = {f"thinker.{name}": weight.clone() for name, weight in thinker.state_dict().items()}
    save_file(weights | {"talker.unused": torch.zeros(1)}, tmp_path / "model.safetensors")
    monkeypatch.setattr(hub.AutoProcessor, "from_pretrained", lambda _: processor)
    monkeypatch.setattr(running, "precision", lambda: torch.float32)
    loaded = MultimodalModel.load(str(tmp_path), tuned=False).network.state_dict()
    assert all(torch.equal(loaded[name], weight) for name, weight in thinker.state_dict().items())
