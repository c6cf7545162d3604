"""Telling an address of each hold, in the form of Standard Webhooks. A message has no content."""

import atexit
import base64
import hmac
import json
import os
import threading
import time
from collections import deque
from collections.abc import Iterable

import httpx2

from arbiter.audit import events
from arbiter.decision import Decision
from arbiter.errors import PolicyError
from arbiter.policy.schema import WebhookSettings

_PAUSES = (1, 2, 5, 15, 60, 300, 900)  # Seconds before each further try.
_MOST_WAITING = 10_000
_LAST_SECONDS = 5


class Webhook:
    """Sends in the background, so that no call waits for it or fails with it."""

    def __init__(self, settings: WebhookSettings) -> None:
        secret = os.environ.get(settings.secret_env, "")
        try:
            is_encoded = secret.startswith("whsec_")
            self._secret = base64.b64decode(secret[6:] + "==") if is_encoded else secret.encode()
        except ValueError:
            self._secret = b""
        if not self._secret:
            raise PolicyError(
                f"The webhook's secret is missing or damaged: set {settings.secret_env}."
            )
        self._settings = settings
        self._waiting: deque[tuple[float, int, str, bytes]] = deque()
        self._changed = threading.Condition()
        self._sender: threading.Thread | None = None

    def tell(self, decisions: Iterable[Decision]) -> None:
        """Queue one message for each call or reply that the decisions hold."""
        held = {
            (d.call, d.tool_calls): d for d in reversed([*decisions]) if d.waits and not d.shadow
        }
        with self._changed:
            for decision in held.values():
                if len(self._waiting) < _MOST_WAITING:
                    self._waiting.append((0, 0, decision.id, self._body(decision)))
                else:
                    events.logger().error("arbiter.untold", decision_id=decision.id)
            if held and not (self._sender and self._sender.is_alive()):
                self._sender = threading.Thread(target=self._send_all, daemon=True)
                self._sender.start()
                atexit.register(self.drain)
            self._changed.notify_all()

    def drain(self) -> None:
        """Wait a little for the messages that have not arrived."""
        with self._changed:
            self._changed.wait_for(lambda: not self._waiting, _LAST_SECONDS)

    def _body(self, decision: Decision) -> bytes:
        home = self._settings.console.rstrip("/").removesuffix("/review")
        data = {"decision_id": decision.id, "link": f"{home}/review/decisions/{decision.id}"}
        message = {"type": "arbiter.hold", "timestamp": decision.time.isoformat()}
        return json.dumps(message | {"data": data | {"policy": decision.policy}}).encode()

    def _send_all(self) -> None:
        with httpx2.Client(timeout=10) as client:
            while message := self._next():
                _, tries, name, body = message
                has_arrived = self._send(client, name, body)
                with self._changed:
                    self._waiting.remove(message)
                    if not has_arrived and tries < len(_PAUSES):
                        self._waiting.append(
                            (time.monotonic() + _PAUSES[tries], tries + 1, name, body)
                        )
                    elif not has_arrived:
                        events.logger().error("arbiter.untold", decision_id=name)
                    self._changed.notify_all()

    def _next(self) -> tuple[float, int, str, bytes] | None:
        with self._changed:
            while self._waiting:
                message = min(self._waiting, key=lambda each: each[0])
                if message[0] <= time.monotonic():
                    return message
                self._changed.wait(message[0] - time.monotonic())
            self._sender = None
            atexit.unregister(self.drain)
            return None

    def _send(self, client: httpx2.Client, name: str, body: bytes) -> bool:
        now = str(int(time.time()))
        signature = hmac.digest(self._secret, f"{name}.{now}.".encode() + body, "sha256")
        headers = {
            "content-type": "application/json",
            "webhook-id": name,
            "webhook-timestamp": now,
            "webhook-signature": f"v1,{base64.b64encode(signature).decode()}",
        }
        try:
            return client.post(self._settings.url, content=body, headers=headers).is_success
        except httpx2.HTTPError, httpx2.InvalidURL:
            return False
