"""Mail each published invoice once, however often its event is delivered."""

import sqlite3
from collections.abc import Callable
from email.message import EmailMessage

from airflow_provider_nextstream.model.records import JobTerminalEvent
from airflow_provider_nextstream.outbox.relay import Relay, RelayResult
from airflow_provider_nextstream.outbox.sinks.protocol import EventRefusedError
from airflow_provider_nextstream.outbox.sinks.python import CallableSink
from airflow_provider_nextstream.stores.opener import StoreOpener


def mail_invoices(state_uri: str, db: sqlite3.Connection, send: Callable[[EmailMessage], object]) -> RelayResult:
    db.execute("CREATE TABLE IF NOT EXISTS mailed (publication_id TEXT PRIMARY KEY)")

    def mail(event: JobTerminalEvent) -> None:
        address = event.metadata.get("email")
        if not isinstance(address, str) or "@" not in address or not (address + event.job_id).isprintable():
            raise EventRefusedError("It has no usable address or job id.")
        with db:  # rolled back if sending raises, so the event is mailed when it comes again
            if db.execute("INSERT OR IGNORE INTO mailed VALUES (?)", (event.publication_id,)).rowcount:
                message = EmailMessage()
                message["From"], message["To"] = "billing@example.com", address
                message["Subject"] = f"Your invoice {event.job_id}"
                message["Message-ID"] = f"<{event.publication_id}@example.com>"
                message.set_content("Your invoice is ready at https://example.com/account/invoices")
                send(message)

    state = StoreOpener().open(state_uri)
    return Relay(state, "mailer", CallableSink(mail), statuses=["committed"], park=True).deliver()
