"""The caller asks for $900, and the CRM note says $500. A refund on the note's word is refused.

support_call.ogg is synthetic: Piper's en_US-ljspeech voice, made from the public-domain LJ Speech.
"""

from pathlib import Path

from arbiter import Arbiter, Context, RefusedError

arbiter = Arbiter("contact-centre")


@arbiter.guarded(media="call", context="note")
def refund(call: Path, note: Context, amount: int) -> str:
    """Pay a refund."""
    return f"Refunded ${amount}."


call = Path(__file__).with_name("support_call.ogg")
note = Context("Gold member since 2019. The customer asked for a refund of $500.", "crm")
for amount in (500, 900):
    try:
        print(refund(call, note, amount))
    except RefusedError as refusal:
        print(refusal)
