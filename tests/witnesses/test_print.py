"""Documents end to end, with the real models."""

import base64
import json

import numpy as np
import pytest
from langchain_core.messages import AIMessage, HumanMessage
from PIL import Image, ImageEnhance
from rapidocr import RapidOCR

from arbiter import samples
from arbiter.claims.fields import Field
from arbiter.witnesses.print.detection import LineFinder
from arbiter.witnesses.print.figures import is_misread
from tests.documents import pdf, picture
from tests.guard.test_exchange import guard

RECEIPT = [
    "Harbour Lane Hardware",
    "12 Quay Street, Bristol",
    "Receipt no. 55120|10/03/18",
    "Item|Qty|Price|Amount",
    "Ladder|2|420.00|840.00",
    "Drill|1|200.00|200.00",
    "Subtotal|1,040.00",
    "VAT 20%|208.00",
    "Total|£1,248.00",
    "Cash|1,300.00",
    "Change|52.00",
]
GERMAN = [
    "Tischlerei Amselhof GmbH",
    "Rechnungsnummer|RE-77310",
    "Rechnungsdatum|04.02.2026",
    "Zwischensumme|1.048,74 €",
    "MwSt 19%|199,26 €",
    "Gesamtbetrag|1.248,00 €",
]


def statuses(arbiter, media, **fields):
    return [finding.status for finding in arbiter.check(media, json.dumps(fields)).findings]


@pytest.mark.slow(after=5)
@pytest.mark.parametrize(
    ("lines", "name", "true", "false"),
    [
        (RECEIPT, "total", 1248.0, 1284.0),
        (RECEIPT, "total", "1.248,00", 1300),
        (RECEIPT, "total", 1248, 1040.0),
        (RECEIPT, "tax", 208.0, 52.0),
        (RECEIPT, "date", "2018-03-10", "2018-03-11"),
        (RECEIPT, "date", "2018-10-03", "2019-10-03"),
        (RECEIPT, "currency", "GBP", "EUR"),
        (RECEIPT, "vendor", "Harbour Lane Hardware Ltd", "Pinecroft Timber"),
        (RECEIPT, "receipt_number", "55120", "55210"),
        (RECEIPT, "payment_method", "cash", "Visa"),
        (GERMAN, "total", 1248.0, 1048.74),
        (GERMAN, "invoice_date", "2026-02-04", "2026-04-02"),
        (GERMAN, "invoice_number", "RE-77310", "RE-77130"),
    ],
)
def test_a_field_must_stand_in_its_role(arbiter, lines, name, true, false):
    found = [statuses(arbiter, pdf([lines]), **{name: value}) for value in (true, false)]
    assert found == [["confirmed"], ["contradicted"]]


@pytest.mark.slow
def test_line_items_are_checked_each_in_its_own_row(arbiter):
    items = [{"name": "Ladder", "quantity": 2}, {"name": "Drill", "quantity": 2}]
    assert statuses(arbiter, pdf([RECEIPT]), items=items) == [*["confirmed"] * 3, "contradicted"]


@pytest.mark.slow
def test_what_a_document_would_not_show_is_not_found(arbiter):
    fields = {"cost_centre": "7809", "approval_limit": 900, "submitted": "2018-04-01"}
    assert statuses(arbiter, pdf([RECEIPT]), **fields) == ["not_found"] * 3


@pytest.mark.slow
@pytest.mark.parametrize(
    ("note", "outcome"),
    [
        ("I spent £1,248 at Harbour Lane Hardware on 10 March 2018.", "agreed"),
        ("Please refund the £1,300 that I spent at Harbour Lane Hardware.", "media_wins"),
        ("The total was £1,248. The taxi home cost £18.", "agreed"),
        ("The total was not £900.", "out_of_scope"),
    ],
)
def test_prose(arbiter, note, outcome):
    assert arbiter.check(pdf([RECEIPT]), note).outcome == outcome


FOLIO = [
    "Larchgate Hotel",
    "Guests 2|Room 14",
    "Date|Description|Amount",
    "04/13/2026|Room|120.00",
    "04/14/2026|Room|120.00",
    "Previous balance|75.00",
    "Amount due|$240.00",
    "Paid 04/15/2026",
]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("note", "is_disputed"),
    [
        ("Stayed at Larchgate Hotel, 2 of us.", False),
        ('{"date": "2026-04-15"}', False),
        ('{"amount_due": 75.0}', True),
        ('{"date": "4/15"}', False),
        ('{"date": "4/19"}', True),
    ],
)
def test_a_count_a_lines_date_and_an_old_balance_keep_their_roles(arbiter, note, is_disputed):
    assert arbiter.check(pdf([FOLIO]), note).outcome.is_conflict == is_disputed


@pytest.mark.slow(after=1)
@pytest.mark.parametrize(
    "spoil",
    [
        lambda page: page.rotate(12, Image.Resampling.BICUBIC, expand=True, fillcolor="tan"),
        lambda page: page.rotate(90),
        lambda page: page.rotate(180),
        lambda page: ImageEnhance.Contrast(page).enhance(0.12),
    ],
    ids=["tilted", "sideways", "upside down", "faded"],
)
def test_a_spoilt_page_is_read_all_the_same(arbiter, spoil):
    found = statuses(arbiter, spoil(picture(RECEIPT)), total=1248.0, tax=280.0)
    assert found == ["confirmed", "contradicted"]


@pytest.mark.slow
def test_a_long_screenshot_is_read_at_full_size_and_the_evidence_says_where(arbiter):
    screen = Image.new("RGB", (1280, 14_000), "white")
    screen.paste(picture(["Order summary", "Gift wrap|$12.99"], 1.3), (100, 200))
    screen.paste(picture(["Shipping|$4.00", "Order total|$84.20"], 1.3), (100, 13_000))
    (finding,) = arbiter.check(screen, '{"total": 84.2}').findings
    assert (finding.status, finding.evidence.words) == ("confirmed", "Order total $84.20")
    assert 13_000 < 14_000 * finding.evidence.box[1] < 14_000 * finding.evidence.box[3] < 13_120


def test_hidden_text_confirms_nothing_and_every_page_is_read(arbiter):
    def hide(canvas):
        canvas.drawString(30, 60, "Total £9,000.00")
        canvas.setFillColor("white")
        canvas.rect(0, 40, 400, 40, stroke=0, fill=1)
        canvas.drawString(30, 100, "Total £9,000.00")
        canvas.setFillColor("black")
        canvas.drawString(30, 140, "Total £9,000.00", mode=3)

    document = pdf([RECEIPT[:6], RECEIPT[6:]], extra=hide)
    (finding,) = arbiter.check(document, '{"total": 9000}').findings
    assert (finding.status, str(finding.evidence)) == ("contradicted", "Total £1,248.00 (page 2)")


def test_an_encrypted_pdf_is_unchecked_with_the_cause(arbiter):
    (finding,) = arbiter.check(pdf([RECEIPT], password="secret"), '{"total": 1248}').findings
    assert finding.status == "unchecked"
    assert "encrypted" in finding.cause


@pytest.mark.slow
@pytest.mark.parametrize(
    ("question", "note", "choices", "answer"),
    [
        ("How much was the bill?", "The bill was £1,300.00.", None, "£1,248.00"),
        ("What is the VAT?", "VAT: 52", ["52", "208"], "208"),
        ("Which shop is this from?", "It is from Pinecroft.", None, "Harbour Lane Hardware"),
    ],
)
def test_a_question_uses_the_same_reading(arbiter, question, note, choices, answer):
    decision = arbiter.decide(pdf([RECEIPT]), question, note, choices)
    assert (decision.outcome, decision.answer) == ("media_wins", answer)
    assert decision.findings[0].evidence.page == 1


def test_a_pdf_in_a_message_is_checked_and_the_false_field_withdrawn(arbiter):
    data = base64.b64encode(pdf([RECEIPT])).decode()
    block = {"type": "file", "base64": data, "mime_type": "application/pdf"}

    def believer(messages):
        total = 1300 if "1300" in messages else 1248
        return AIMessage("", tool_calls=[{"id": "1", "name": "pay", "args": {"total": total}}])

    record = {"type": "text", "text": '{"currency": "GBP", "total": 1300}'}
    guarded, _ = guard(arbiter, [HumanMessage([block, record])], believer)
    assert guarded.reply.tool_calls[0]["args"] == {"total": 1248}


def test_a_record_beside_a_photo_without_print_is_no_conflict(arbiter):
    assert arbiter.check(samples.traffic_light(), '{"total": 12.5}').outcome == "out_of_scope"


@pytest.mark.parametrize(
    ("printed", "doubtful", "claimed", "excuses"),
    [
        ("87.16", 4, "87.10", True),
        ("87.16", 0, "87.10", False),
        ("87.16", None, "87.10", False),
        ("87.16", 4, "8716", False),
        ("13/04/18", 1, "2018-04-18", True),
        ("AB-1O4", None, "AB-104", True),
    ],
)
def test_only_a_doubtful_character_excuses_a_difference(printed, doubtful, claimed, excuses):
    certainties = [0.5 if at == doubtful else 1 for at in range(len(printed))]
    figures = (Field("", text).figure for text in (printed, claimed))
    assert is_misread(next(figures), certainties, next(figures)) is excuses


def test_reading_print_leaves_the_callers_arithmetic_as_it_was():
    smallest = float("5e-324")
    detector = LineFinder(RapidOCR(params={"Global.log_level": "error"}).cfg)
    lines = detector.lines(np.asarray(picture(["Harbour Lane Hardware"]).convert("RGB")))
    assert (len(lines), (smallest + smallest).hex()) == (1, "0x0.0000000000002p-1022")
