"""One guarded call: what to check, the repair, replies, holds and streams."""
