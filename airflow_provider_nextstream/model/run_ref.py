"""Which run, or which shard of a run, some state belongs to."""

import re
from hashlib import blake2b, sha256

from airflow_provider_nextstream.model.codec import Record
from airflow_provider_nextstream.model.errors import SetupError

_NOT_PLAIN = re.compile(r"[^A-Za-z0-9_-]+")


def storage_name(text: str) -> str:
    """A key segment for any text: readable at its start, and unique by its digest."""
    digest = sha256(text.encode(errors="surrogatepass")).hexdigest()
    return f"{_NOT_PLAIN.sub('_', text)[:100]}-{digest[:32]}"


class Shard(Record, frozen=True):
    index: int
    count: int

    def __post_init__(self) -> None:
        if not 0 <= self.index < self.count:
            raise SetupError(f"There is no shard {self.index} of {self.count}. Shards count from 0.")

    def keeps(self, route: str | None) -> bool:
        """Whether a line with this key or target is this shard's. A line with neither is shard 0's."""
        if route is None:
            return self.index == 0
        return int.from_bytes(blake2b(route.encode(), digest_size=8).digest()) % self.count == self.index

    def __str__(self) -> str:
        return f"shard-{self.index}-of-{self.count}"


class RunRef(Record, frozen=True):
    run_id: str
    shard: Shard | None = None

    @property
    def label(self) -> str:
        """The run id in events. Each shard counts its own offsets, so each has its own."""
        return f"{self.run_id}#{self.shard}" if self.shard else self.run_id

    @property
    def name(self) -> str:
        """The run's name in keys. A shard's starts with its parent's."""
        return f"{storage_name(self.run_id)}.{self.shard}" if self.shard else storage_name(self.run_id)
