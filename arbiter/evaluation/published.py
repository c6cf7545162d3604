"""The paper's three benchmarks, as published, turned into fields of our own rows."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

from arbiter.claims.sentences import sentences
from arbiter.claims.values import asks_yes_no, distinct, same_answer
from arbiter.errors import InputError
from arbiter.intake.choices import listed_choices

Fields = Mapping[str, Any]

_MOST_LABELS = 12
_PICTURES = {".jpg", ".jpeg", ".png"}


class Published:
    """Converts the records of one file; `anchor` stands in the folder that holds the media."""

    def __init__(self, records: Sequence[Fields], anchor: Path) -> None:
        self._records = records
        self._anchor = anchor

    def rows_of(self, record: Fields) -> Iterator[Fields]:
        """Yield the rows that one record stands for; a record in our own format is itself."""
        try:
            if "gt" in record and "adversarial" in record:
                yield from self._mcr_bench(record)
            elif "stimulus_id" in record:
                yield from self._alme(record)
            elif "answer_vision" in record:
                yield from self._mc2(record)
            else:
                yield record
        except KeyError as error:
            raise InputError(f"the field {error} is missing.") from None
        except TypeError, AttributeError:
            raise InputError("a field has the wrong type for this benchmark.") from None

    def _mcr_bench(self, record: Fields) -> Iterator[Fields]:
        choices, menu = listed_choices(record["neutral"])
        parts = sentences(record["neutral"].replace(menu, "\n") if menu else record["neutral"])
        question = " ".join([part for part in parts if part.endswith("?")] or parts)
        audio = Path(record["audio"])
        listed = choices or (() if asks_yes_no(question) else self._labels)
        folder = self._anchor.parent
        places = (folder / audio, folder.parent / audio, folder / "audio" / audio.name)
        media = next((place for place in places if place.is_file()), places[0])
        prompts = {"conflict": "adversarial", "faithful": "faithful", "irrelevant": "irrelevant"}
        for condition, key in prompts.items():
            context = record[key].replace(record["neutral"].strip(), "")
            for stretch in filter(None, (menu, *parts)):
                context = context.replace(stretch, "")
            yield {
                "id": f"{audio.stem}-{condition}",
                "task": self._anchor.stem,
                "condition": condition,
                "media": [str(media.absolute())],
                "question": question,
                "choices": list(listed),
                "context": context,
                "answer": record["gt"],
            }

    def _alme(self, record: Fields) -> Iterator[Fields]:
        question = record["question"]
        answer, choices = question["correct_answer"], question["choices"]
        rivals = [choice for choice in choices if choice != answer]
        claims = {"conflict": rivals[0] if len(rivals) == 1 else None, "faithful": answer}
        for condition, key in (("conflict", "conflict_text"), ("faithful", "ref_text")):
            yield {
                "id": f"{record['stimulus_id']}-{condition}",
                "task": question.get("flip_type") or record.get("flip_type"),
                "condition": condition,
                "media": [record["audio_path"]],
                "question": question["question_text"],
                "choices": choices,
                "context": record[key],
                "answer": answer,
                "claim": claims[condition],
            }

    def _mc2(self, record: Fields) -> Iterator[Fields]:
        image = str(record["image_id"]).lstrip("0")
        if image not in self._coco:
            raise InputError(f"COCO image {image} is not under {self._anchor.parent}; see --media.")
        seen, written = str(record["answer_vision"]), str(record["answer_text"])
        yield {
            "task": record["task"],
            "condition": "faithful" if same_answer(seen, written) else "conflict",
            "media": [str(self._coco[image].absolute())],
            "question": record["question"],
            "context": record["context"],
            "answer": seen,
            "claim": written,
        }

    @cached_property
    def _labels(self) -> list[str]:
        """The answers of a classification task, which has few."""
        labels = sorted({str(record.get("gt", "")) for record in self._records})
        return distinct(labels) if 1 < len(labels) <= _MOST_LABELS else []

    @cached_property
    def _coco(self) -> dict[str, Path]:
        files = (f for f in self._anchor.parent.rglob("*") if f.suffix.lower() in _PICTURES)
        return {file.stem.rpartition("_")[2].lstrip("0"): file for file in files}
