"""A bucket in memory that goes down at a chosen request, and notes every document that is written to it."""

import threading
from collections import defaultdict

from airflow_provider_nextstream import MemoryStore, StoreError
from airflow_provider_nextstream.model.location import Location


class Bucket:
    """It stands in for a StoreOpener."""

    def __init__(self):
        self.publications = defaultdict(list)  # for each key, the publication id and content of every write
        self._folders, self._lock = {}, threading.RLock()
        self.mend()

    def open(self, folder, upload=None):
        return self._folders.setdefault(str(folder), _Folder(self, Location.parse(str(folder))))

    def before(self, prefix, requests, action):
        """Act once, when that many requests under the prefix have passed."""
        self._prefix, self._countdown, self._action = prefix, requests, action

    def fail(self, prefix, requests, *, lands):
        """Every request fails from then on, as for a killed process. With `lands`, the first takes effect."""

        def go_down():
            self.is_down, self._lands = True, lands

        self.before(prefix, requests, go_down)

    def mend(self):
        self.is_down = self._lands = False
        self._action = None

    def request(self, path, call):
        with self._lock:
            if self._action and path.startswith(self._prefix):
                self._countdown -= 1
                if self._countdown < 0:
                    action, self._action = self._action, None
                    action()
            if not self.is_down:
                return call()
            if self._lands:
                self._lands = False
                call()
            raise StoreError("The store is down.")


class _Folder:
    durable = True

    def __init__(self, bucket, location):
        self._bucket, self.location, self._store = bucket, location, MemoryStore()

    def __getattr__(self, method):
        def call(key, *args, **options):
            result = getattr(self._store, method)(key, *args, **options)
            if method in ("create", "replace") and result and key.endswith(".pdf"):
                [stamp] = options["metadata"].values()
                self._bucket.publications[key].append((stamp.split(",")[2], args[0]))
            return result

        return lambda key="", *args, **options: self._bucket.request(
            self.location.path + key, lambda: call(key, *args, **options)
        )
