"""The receipt says 14.65, and the extracted record says 17.65. Approving the record is refused."""

import json

from arbiter import Arbiter, Context, RefusedError, samples

arbiter = Arbiter("expenses")
receipt = samples.receipt([("Bread", 3.2), ("Cheese", 11.45)])
fields = {"vendor": "Corner Market", "total": 17.65, "cost_centre": "4410"}
record = Context(json.dumps(fields), source="tool:extract")

for finding in arbiter.check(receipt, record).findings:
    print(finding.status, finding.claim, "|", finding.evidence or "")


@arbiter.guarded(media="receipt", context="record")
def approve(receipt: bytes, record: Context, total: float) -> str:
    """Approve an expense."""
    return f"Approved {total}."


for total in (17.65, 14.65):
    try:
        print(approve(receipt, record, total))
    except RefusedError as refusal:
        print(refusal)
