"""Plain transformers calls with Arbiter's models, precision and tiling, and a clock."""

import time
from collections.abc import Callable
from functools import cache
from typing import Any

import torch
import transformers
from PIL import Image

from arbiter import Policy, read_recording
from arbiter.witnesses.multimodal.prompts import phrasings
from arbiter.witnesses.runtime import memory, running

Row = dict[str, Any]
MODELS = Policy().models


def seconds(work: Callable[..., object], *arguments: object) -> float:
    """Time one call."""
    start = time.perf_counter()
    with torch.inference_mode():
        work(*arguments)
    taken = time.perf_counter() - start
    memory.dismiss_workers()  # A plain call's idle threads would slow whatever is timed next.
    return taken


@cache
def _loaded(processor: Any, model: Any, name: str) -> tuple[Any, Any]:
    return processor.from_pretrained(name), running.load_weights(model, name)


def plain_image_call(row: Row, context: str, new_tokens: int = 0) -> object:
    """One processor call, then one forward pass or, with `new_tokens`, `generate`."""
    processor, model = _loaded(
        transformers.AutoProcessor, transformers.AutoModelForImageTextToText, MODELS.image
    )
    prompt = row["question"]
    if row["choices"]:
        prompt = phrasings(prompt, row["choices"], listed=True)[0].text
        prompt += f"\nOptions: {', '.join(row['choices'])}" * (len(row["choices"]) > 26)
    content = [{"type": "image"}, {"type": "text", "text": f"{context}\n{prompt}".strip()}]
    text = processor.apply_chat_template(
        [{"role": "user", "content": content}], add_generation_prompt=True
    )
    inputs = processor(
        text=text,
        images=[Image.open(row["media"])],
        do_image_splitting=row.get("is_tiled", False),
        return_tensors="pt",
    ).to(model.device)
    if new_tokens:
        return model.generate(
            **inputs, min_new_tokens=new_tokens, max_new_tokens=new_tokens, do_sample=False
        )
    return int(model(**inputs, logits_to_keep=1).logits.argmax())


def plain_speech_call(row: Row, context: str) -> object:
    """Whisper's own `generate`, then the reader's scores for the choices on its first words."""
    processor, whisper = _loaded(
        transformers.WhisperProcessor, transformers.WhisperForConditionalGeneration, MODELS.speech
    )
    tokenizer, reader = _loaded(
        transformers.AutoTokenizer, transformers.AutoModelForSeq2SeqLM, MODELS.reader
    )
    samples, said = read_recording(row["media"]).samples, []
    for start in range(0, len(samples), 30 * 16000):
        features = processor(
            samples[start : start + 30 * 16000], sampling_rate=16000, return_tensors="pt"
        )
        tokens = whisper.generate(
            features.input_features.to(whisper.device, whisper.dtype), max_new_tokens=200
        )
        said += processor.batch_decode(tokens, skip_special_tokens=True)
    prompts = [f'The speaker says: "{said[0]}"\n{context}\n{row["question"]}'] * len(row["choices"])
    inputs = tokenizer(prompts, text_target=row["choices"], padding=True, return_tensors="pt")
    return int(reader(**inputs.to(reader.device)).logits.argmax())
