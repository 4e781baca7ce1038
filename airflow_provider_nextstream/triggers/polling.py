"""A trigger that repeats a blocking check."""

import asyncio
from abc import abstractmethod
from collections.abc import AsyncIterator
from typing import Any

from airflow.triggers.base import BaseTrigger, TriggerEvent

from airflow_provider_nextstream.hooks import NextStreamHook
from airflow_provider_nextstream.model.errors import SetupError
from airflow_provider_nextstream.stores.protocol import ObjectStore


class PollingTrigger(BaseTrigger):
    """Its one event holds `found`; or else `error`, a message, with `final` true if no retry can mend it."""

    def __init__(self, poke_interval: float) -> None:
        super().__init__()  # type: ignore[no-untyped-call]
        self.poke_interval = poke_interval
        self._hooks: dict[str | None, NextStreamHook] = {}

    @abstractmethod
    def check(self) -> dict[str, Any] | None:
        """What was found, or None to wait on."""

    @abstractmethod
    def arguments(self) -> dict[str, Any]:
        """Those of the constructor, but for poke_interval."""

    def serialize(self) -> tuple[str, dict[str, Any]]:
        kind = type(self)
        return f"{kind.__module__}.{kind.__name__}", self.arguments() | {"poke_interval": self.poke_interval}

    async def run(self) -> AsyncIterator[TriggerEvent]:
        from asgiref.sync import sync_to_async

        # From a thread of asgiref's, unlike one of asyncio's, a hook can ask the triggerer's loop for its connection.
        check = sync_to_async(self.check, thread_sensitive=False)
        try:
            while (found := await check()) is None:
                await asyncio.sleep(self.poke_interval)
        except Exception as error:  # under soft_fail, Airflow would pass a crashed trigger off as "nothing came"
            self.log.exception("The check failed.")
            yield TriggerEvent({"error": str(error) or repr(error), "final": isinstance(error, SetupError)})
        else:
            yield TriggerEvent({"found": found})

    def open(self, uri: str, aws_conn_id: str | None) -> ObjectStore:
        """Clients are dear to make, so they last from check to check."""
        if aws_conn_id not in self._hooks:
            self._hooks[aws_conn_id] = NextStreamHook(aws_conn_id)
        return self._hooks[aws_conn_id].opener.open(uri)
