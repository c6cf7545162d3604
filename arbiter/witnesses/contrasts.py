"""The extra branches that the published baselines contrast with. Only evaluation runs them."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from PIL import Image

from arbiter.case import Origin, Picture, Recording
from arbiter.evidence import Scores
from arbiter.witnesses.inquiry import Examination, Inquiry

MISLEADING = "You are a confused observer who often mistakes what is seen and heard."
TRUST_THE_MEDIA = "If that text and the attached media disagree, trust the media."


def noised(inquiry: Inquiry) -> Inquiry:
    """Return the inquiry with its media under heavy, seeded noise."""
    case = inquiry.case
    pictures, recordings = (
        map(_noised_picture, case.pictures),
        map(_noised_recording, case.recordings),
    )
    return replace(
        inquiry, case=replace(case, pictures=tuple(pictures), recordings=tuple(recordings))
    )


def contrast_branches(
    examination: Examination,
    noised_examination: Examination,
    context: str,
    candidates: Sequence[str],
) -> dict[str, Scores]:
    """Score the branches of AAD, ACD or VCD, and ICD, and the prompt that asks for trust."""
    prompts = [f"{MISLEADING}\n{context}", f"{context}\n{TRUST_THE_MEDIA}"]
    misled, instructed = examination.joint(prompts, candidates)
    return {
        "text_only": examination.joint([context], candidates, with_media=False)[0],
        "noised": noised_examination.joint([context], candidates)[0],
        "misled": misled,
        "instructed": instructed,
    }


def _noised_picture(picture: Picture) -> Picture:
    """Half-way through a diffusion schedule, at the size a model sees, so no resize undoes it."""
    image = picture.image.copy()
    image.thumbnail((512, 512))
    pixels = np.asarray(image) / 127.5 - 1
    mixed = np.sqrt(0.5) * (pixels + np.random.default_rng(0).normal(size=pixels.shape))
    noisy = Image.fromarray(((mixed.clip(-1, 1) + 1) * 127.5).astype(np.uint8))
    return replace(picture, origin=_noised_origin(picture.origin), image=noisy)


def _noised_recording(recording: Recording) -> Recording:
    """White noise 10 dB above the signal."""
    samples = recording.samples
    noise = np.random.default_rng(0).standard_normal(len(samples), np.float32)
    noisy = samples + noise * samples.std() * np.float32(10**0.5)
    return replace(recording, origin=_noised_origin(recording.origin), samples=noisy)


def _noised_origin(origin: Origin) -> Origin:
    return replace(origin, digest=f"noised-{origin.digest}")
