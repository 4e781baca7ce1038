"""One bucket, and each attempt's slow and unreliable way to it."""

import threading
from collections import Counter
from typing import NamedTuple

from airflow_provider_nextstream.model.errors import StoreError
from airflow_provider_nextstream.model.location import Location
from airflow_provider_nextstream.stores.memory import MemoryStore
from airflow_provider_nextstream.stores.protocol import JSON, NO_METADATA

READ_FAULTS = ("500", "503")
WRITE_FAULTS = (*READ_FAULTS, "409", "answer lost", "answer lost and sent again", "lands late")
# The client hides these behind "read and see", so an attempt must ride them out.
_QUIET_FAULTS = ("409", "answer lost and sent again")


class Write(NamedTuple):
    key: str
    data: bytes
    metadata: dict
    replaced: bool
    attempt: object


class Bucket:
    """Keeps every write that landed, which is what the invariants judge."""

    def __init__(self):
        self.objects = MemoryStore()
        self.writes = []

    def write(self, key, data, version, metadata, attempt):
        if version is None:
            landed = self.objects.create(key, data, metadata=metadata)
        else:
            landed = self.objects.replace(key, data, version, metadata=metadata)
        if landed:
            self.writes.append(Write(key, data, dict(metadata), version is not None, attempt))
        return landed

    def folder(self, prefix):
        """A faultless copy of what lies under the prefix now."""
        copy = MemoryStore()
        for info in self.objects.list(prefix):
            copy.create(info.key.removeprefix(prefix), self.objects.read(info.key).data)
        return copy


class Link:
    """Stands in for a StoreOpener. `attempt.step()` is called before and after each request takes effect."""

    def __init__(self, world, attempt, fault_rate):
        self.world, self.attempt, self._fault_rate = world, attempt, fault_rate
        self.gave_errors = False
        self._quiet_faults = Counter()

    def open(self, folder, upload=None):
        return RemoteStore(self, Location.parse(folder) if isinstance(folder, str) else folder)

    def request(self, action, key, effect):
        assert threading.get_ident() == self.world.thread, "a real thread would make the seed unrepeatable"
        fault = self._pick_fault(action, key)
        self.attempt.step()
        if fault == "lands late" or (action == "write" and self.attempt.is_about_to_crash()):
            self.world.scheduler.spawn(effect, self.world.random.uniform(0.01, 3))
            fault, answer = "lands late", None
        else:
            answer = None if fault in ("409", "500", "503") else effect()
        if fault == "answer lost and sent again":
            self.attempt.step()
            answer = effect()
        self.world.note(f"{self.attempt} {action} {key}: {'yes' if answer else 'no'}", fault)
        self.attempt.step()
        if fault and fault not in _QUIET_FAULTS:
            self.gave_errors = True
            raise StoreError(f"Cannot {action} {key}: {fault}")
        return answer

    def _pick_fault(self, action, key):
        if self.world.random.random() >= self._fault_rate:
            return None
        fault = self.world.random.choice(WRITE_FAULTS + _QUIET_FAULTS * 4 if action == "write" else READ_FAULTS)
        if action != "write" and self.world.random.random() < 0.8:
            return None
        self._quiet_faults[key] += fault == "409"
        self.gave_errors |= self._quiet_faults[key] >= 3  # with real races, these may use up a writer's tries
        return fault


class RemoteStore:
    durable = True

    def __init__(self, link, location):
        self.location = location.as_folder()
        self._link, self._prefix = link, self.location.path
        self._bucket = link.world.bucket

    def read(self, key):
        return self._get(self._bucket.objects.read, key)

    def read_range(self, key, version, start, length):
        return self._get(self._bucket.objects.read_range, key, version, start, length)

    def stat(self, key):
        info = self._get(self._bucket.objects.stat, key)
        return info and info._replace(key=key)

    def list(self, prefix=""):
        found = self._get(lambda prefix: [*self._bucket.objects.list(prefix)], prefix)
        self._link.world.random.shuffle(found)
        return (info._replace(key=info.key.removeprefix(self._prefix)) for info in found)

    def create(self, key, data, *, content_type=JSON, metadata=NO_METADATA):
        return self.replace(key, data, None, metadata=metadata)

    def replace(self, key, data, version, *, content_type=JSON, metadata=NO_METADATA):
        key, attempt = self._prefix + key, self._link.attempt
        return self._link.request("write", key, lambda: self._bucket.write(key, data, version, metadata, attempt))

    def delete(self, key):
        raise AssertionError(f"a run deleted {key}")

    def _get(self, method, key, *arguments):
        return self._link.request("read", self._prefix + key, lambda: method(self._prefix + key, *arguments))
