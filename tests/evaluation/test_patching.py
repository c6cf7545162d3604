import pytest
import torch

from arbiter.witnesses.multimodal.model import MultimodalModel
from arbiter.witnesses.multimodal.patching import patch_view
from arbiter.witnesses.multimodal.prompts import Phrasing
from tests.witnesses import tiny_models
from tests.witnesses.test_shared_pass import picture_view, sound_view


@pytest.mark.parametrize(
    ("make", "show"), [(tiny_models.qwen3_vl, picture_view), (tiny_models.qwen2_audio, sound_view)]
)
@pytest.mark.parametrize("context_first", [False, True])
def test_patches_do_what_causality_demands(make, show, context_first, tmp_path):
    model = MultimodalModel(*tiny_models.build(make, tmp_path))
    pair = Phrasing("Is it on?", (("yes",), ("no",)))
    with torch.inference_mode():
        found = patch_view(model, show(model), "It is off.", pair, 2, context_first)
    assert found.joint != pytest.approx(found.reference, abs=1e-3)
    assert found.patched["answer position"][-1] == pytest.approx(found.reference, abs=1e-4)
    assert found.patched["instruction"][-1] == pytest.approx(found.joint, abs=1e-4)
    assert found.patched["instruction"][0] != pytest.approx(found.joint, abs=1e-4)
    # Media that comes before the note cannot have been influenced by it.
    assert (found.patched["media span"][0] == pytest.approx(found.joint, abs=1e-4)) != context_first
