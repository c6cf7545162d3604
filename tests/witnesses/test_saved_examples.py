import pytest
import torch
from huggingface_hub import constants

from arbiter.witnesses.language.saved_examples import SavedExamples


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.setattr(constants, "HF_ASSETS_CACHE", str(tmp_path / "assets"))
    return tmp_path / "assets"


def layers(seed):
    both = torch.randn(12, 2, 1, 2, 3, 4, generator=torch.Generator().manual_seed(seed))
    return [(keys.half().mT, values.half()) for keys, values in both]


def got(seed, model="a", task="role", tokens=(1, 2, 3)):
    """As a new process would get them, if its own encoding were `layers(seed)`."""
    return SavedExamples(model, torch.device("cpu")).get(task, list(tokens), lambda: layers(seed))


def test_a_later_process_reads_what_an_earlier_one_encoded():
    torch.testing.assert_close([got(0), got(1)], [layers(0)] * 2, rtol=0, atol=0)


@pytest.mark.parametrize("change", [{"model": "b"}, {"task": "time"}, {"tokens": (1, 2, 4)}])
def test_other_weights_or_examples_are_encoded_anew(change):
    first = got(0)
    torch.testing.assert_close([got(1, **change), first], [layers(1), layers(0)])


@pytest.mark.parametrize("length", [0, 20, -1])
def test_a_file_that_was_cut_short_is_written_again(folder, length):
    got(0)
    (path,) = folder.glob("arbiter/*/*")
    path.write_bytes(path.read_bytes()[:length])
    torch.testing.assert_close([got(1), got(2)], [layers(1)] * 2)


def test_a_folder_that_cannot_be_written_costs_only_time(folder):
    folder.touch()
    torch.testing.assert_close([got(0), got(1)], [layers(0), layers(1)])
