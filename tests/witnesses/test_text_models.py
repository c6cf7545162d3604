"""A text model must say the same however it is loaded and run."""

import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from transformers import AutoModelForCausalLM, LlamaConfig, LlamaForCausalLM

from arbiter.witnesses.multimodal.framing import Frame
from arbiter.witnesses.multimodal.shared_pass import TokenTree, encode_prefix, greedy_replies
from arbiter.witnesses.runtime import cpu_kernels, int8, running, text_models
from tests.witnesses.tiny_models import TEXT

TOKENS = torch.arange(3, 40)[None]
WORDS = st.lists(st.integers(0, 7), max_size=8)


@pytest.fixture(params=[torch.bfloat16, torch.float32], ids=str)
def checkpoint(request, tmp_path):
    """A folder, and the logits that its model gives in float32."""
    torch.manual_seed(0)
    sizes = {"hidden_size": 128, "intermediate_size": 256, "head_dim": 64}
    model = LlamaForCausalLM(LlamaConfig(**TEXT | sizes, tie_word_embeddings=True))
    model.to(request.param).save_pretrained(tmp_path)
    return str(tmp_path), logits(LlamaForCausalLM.from_pretrained(tmp_path, dtype=torch.float32))


def logits(model):
    with torch.inference_mode():
        return model(TOKENS.to(model.device)).logits.float().cpu()


@pytest.mark.skipif(not cpu_kernels.has_int8(), reason="int8 is for x86 with AVX2.")
@pytest.mark.parametrize("precision", [torch.bfloat16, torch.float32], ids=str)
def test_a_rounded_model_stays_close_on_either_kind_of_cpu(checkpoint, precision, monkeypatch):
    folder, exact = checkpoint
    monkeypatch.setattr(running, "precision", lambda: precision)
    model = text_models.load(AutoModelForCausalLM, folder)
    assert isinstance(model.model.layers[0].mlp.down_proj, int8.Int8Linear)
    assert (logits(model) - exact).norm() < 0.03 * exact.norm()


def test_examples_are_encoded_exactly_even_after_the_same_file_was_rounded(checkpoint, monkeypatch):
    folder, exact = checkpoint
    monkeypatch.setattr(running, "precision", lambda: torch.float32)
    text_models.load(AutoModelForCausalLM, folder)
    found = logits(text_models.load_unrounded(AutoModelForCausalLM, folder))
    torch.testing.assert_close(found, exact, atol=1e-4, rtol=0)


@settings(max_examples=25)
@given(data=st.data(), prompts=st.lists(WORDS.filter(len), min_size=1, max_size=3))
def test_neither_a_draft_nor_a_copy_changes_the_greedy_reply(data, prompts):
    torch.manual_seed(0)
    model = LlamaForCausalLM(LlamaConfig(**TEXT | {"vocab_size": 8, "initializer_range": 0.5}))
    drafts = data.draw(st.just(()) | st.tuples(*[WORDS] * len(prompts)))
    with torch.inference_mode():
        prefix = encode_prefix(model, Frame([[1, 2]], [], {"input_ids": torch.tensor([[1, 2]])}))
        found = greedy_replies(TokenTree(model, prefix), prompts, {0}, 6, drafts)
        for prompt, reply in zip(prompts, found, strict=True):
            picks = model(torch.tensor([[1, 2, *prompt, *reply]])).logits[0].argmax(-1).tolist()
            assert reply == picks[len(prompt) + 1 : -1]
            assert len(reply) == 6 or picks[-1] == 0
