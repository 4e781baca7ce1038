"""An HTTP endpoint as a sink: one POST for each event, signed as Standard Webhooks lays down."""

import hmac
from base64 import b64decode, b64encode
from collections.abc import Sequence
from urllib.parse import urlsplit

import requests

from airflow_provider_nextstream.model.clock import SYSTEM_CLOCK, Clock
from airflow_provider_nextstream.model.errors import SetupError
from airflow_provider_nextstream.model.records import JobTerminalEvent
from airflow_provider_nextstream.outbox.layout import event_digest
from airflow_provider_nextstream.outbox.sinks.protocol import SINK_RETRIES, Refusals, SinkError

_MIN_SECRET_BYTES = 24
_TIMEOUT_SECONDS = 30
_ABOUT_THE_EVENT = (400, 409, 413, 422)
_PASSING = (408, 425, 429)


class WebhookSink:
    max_events = 1

    def __init__(self, session: requests.Session, url: str, secret: str, *, clock: Clock = SYSTEM_CLOCK) -> None:
        self._session, self._url, self._key, self._clock = session, url, _signing_key(secret), clock
        try:
            # The rest of a webhook's URL is often a secret.
            self._name = f"The webhook at {urlsplit(requests.Request('POST', url).prepare().url or '').hostname}"
        except ValueError:
            raise SetupError("The webhook's URL is not valid. Give https://host/path.") from None

    def send(self, events: Sequence[JobTerminalEvent]) -> Refusals:
        [event] = events
        asked_delay = 0
        for attempt in range(SINK_RETRIES.max_attempts):
            if attempt:
                delay_ms = max(SINK_RETRIES.delay_ms(attempt), 1000 * asked_delay)
                self._clock.sleep(min(delay_ms, SINK_RETRIES.max_delay_ms) / 1000)
            try:
                response = self._post(event)
            except requests.RequestException as error:
                fault = f"cannot be reached ({type(error).__name__})"
                continue
            status = response.status_code
            fault = f"answered {status}"
            if 200 <= status < 300:
                return {}
            if status in _ABOUT_THE_EVENT:
                return {0: f"{self._name} {fault}."}
            if status < 500 and status not in _PASSING:
                raise SetupError(f"{self._name} {fault}. Check its URL, the secret and the credentials.")
            retry_after = response.headers.get("Retry-After", "")
            asked_delay = int(retry_after[:9]) if retry_after.isdecimal() else 0
        raise SinkError(f"{self._name} {fault}. Relay again later.")

    def _post(self, event: JobTerminalEvent) -> requests.Response:
        message_id, body = f"msg_{event_digest(event.event_id)}", event.to_json()
        timestamp = int(self._clock.now().timestamp())
        signature = hmac.digest(self._key, f"{message_id}.{timestamp}.".encode() + body, "sha256")
        headers = {
            "Content-Type": "application/json",
            "webhook-id": message_id,
            "webhook-timestamp": str(timestamp),
            "webhook-signature": f"v1,{b64encode(signature).decode()}",
        }
        # A redirect would turn the POST into a GET, whose 200 would pass for acceptance.
        return self._session.post(self._url, body, headers=headers, timeout=_TIMEOUT_SECONDS, allow_redirects=False)


def _signing_key(secret: str) -> bytes:
    encoded = secret.strip().removeprefix("whsec_")
    try:
        key = b64decode(encoded + "=" * (-len(encoded) % 4), validate=True)
    except ValueError:
        key = b""
    if len(key) < _MIN_SECRET_BYTES:
        raise SetupError(
            f"A webhook's secret is 'whsec_' and the base64 of at least {_MIN_SECRET_BYTES} random bytes. "
            "Make one with: echo whsec_$(openssl rand -base64 32)"
        )
    return key
