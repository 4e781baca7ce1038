"""A month in the life of one billing run, as its operators might live it, through the public API.

The seed chooses what people do and which request fails. Threads are real, so their order differs between replays.
What should be published is worked out from the files alone.
"""

import json
import random
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from datetime import timedelta

from airflow_provider_nextstream import RowSettings, Run, SetupError, Shard, StateCorruptError, StreamError
from airflow_provider_nextstream.outbox.pruning import prune
from airflow_provider_nextstream.outbox.reconcile import reconcile
from airflow_provider_nextstream.outbox.relay import Relay
from airflow_provider_nextstream.outbox.sinks.python import CallableSink
from airflow_provider_nextstream.run.execution import stored_settings
from tests.simulation.bucket import Bucket
from tests.support.runs import Site
from tests.support.tiny_pdf import tiny_pdf

_template_is_broken = threading.Event()


def render(manifest):
    rows = manifest.data.get("rows", [manifest.data])
    if _template_is_broken.is_set() and rows[0]["no"] % 3 == 0:
        raise ValueError("The template is broken.")
    return invoice(rows)


def invoice(rows):
    return tiny_pdf(" ".join(sorted(f"{row['no']}:{row['item']}" for row in rows)))


class Month:
    def __init__(self, seed):
        self.random = random.Random(seed)
        self.kind = self.random.choice(["manifests", "rows", "groups"])
        self.overwrite, self.keyed = self.random.random() < 0.5, self.random.random() < 0.5
        self.count = self.random.choice([2, 3])
        self.bucket = Bucket()
        self.site = Site("s3://bucket", self.bucket)
        self.files = {}  # the rows of each, in the order of their last change
        self.drafts = {}  # every content that each invoice has had
        self.away = self.earlier = None
        self.events, self.restored, self.pruned = [], set(), False
        self.story = [f"{self.kind}, overwrite={self.overwrite}, keyed={self.keyed}, {self.count} shards"]

    def play(self):
        _template_is_broken.clear()
        self.add_invoices()
        steps = [self.run_one_shard, self.run_with_a_fault, self.run_with_a_fault, self.run_all_at_once]
        steps += [self.change_the_count, self.change_the_count, self.add_invoices, self.correct, self.undo_a_change]
        steps += [self.take_a_file_away, self.put_it_back, self.break_the_template, self.redrive]
        steps += [self.relay_with_a_fault, self.lose_and_repair, self.prune]
        for step in self.random.choices(steps, k=12):
            self.story.append(step.__name__)
            step()
        _template_is_broken.clear()
        if self.away and self.run_every_shard() and self.run_every_shard():
            self.check_documents()  # with a file gone, success may be claimed only if nothing is lacking
        self.add_invoices()
        self.finish()
        self.check_documents()
        self.check_events()
        report = reconcile(self.site.state, "run", self.bucket, deep=True, consumers=["mailer"])
        assert report.ok, report.faults

    # The source

    def add_invoices(self):
        numbers = range(len(self.drafts), len(self.drafts) + 4)
        items = ["goods", "delivery"] if self.kind == "groups" else ["goods"]
        self._change({self._new_name(): [{"no": it, "item": item} for it in numbers] for item in items})

    def correct(self):
        """In place or by a further file. Without overwrite, a file can only repeat what the source has."""
        name = self.random.choice([it for it in self.files if it != self.away])
        rows = self.files[name]
        if self.overwrite:
            rows = [row | {"item": f"corrected in step {len(self.story)}"} for row in rows]
        if self.kind != "groups" and self.random.random() < 0.5:
            self._change({self._new_name(): rows[1:] or rows})
        else:
            self.earlier = {name: self.files[name]}
            self._change({name: rows[::-1]})

    def undo_a_change(self):
        """The file has its old version again, since an ETag follows content alone."""
        earlier, self.earlier = self.earlier or {}, None
        numbers = {row["no"] for rows in earlier.values() for row in rows}
        # A shard that missed both changes cannot know that the file now follows others that share its invoices.
        shared = any(row["no"] in numbers for name, rows in self.files.items() if name not in earlier for row in rows)
        if earlier and (self.kind == "groups" or not shared):
            self._change(earlier)

    def take_a_file_away(self):
        if self.away or len(self.files) < 2:
            return
        self.run_one_shard()  # a file that no shard has seen cannot be missed
        self.away = self.random.choice(list(self.files))
        self.story.append(f"  {self.away}")
        if self.random.random() < 0.5:
            self.bucket.before("source/", self.random.randrange(1, 4), lambda: self.site.source.delete(self.away))
            self.run_one_shard()
        self.site.source.delete(self.away)

    def put_it_back(self):
        if self.away:
            self._write(self.away)
            self.away = None

    def _new_name(self):
        return f"{self.random.randrange(10**9):09}.jsonl"

    def _change(self, files):
        self.put_it_back()
        files = {name: rows for name, rows in files.items() if rows != self.files.get(name)}
        if self.overwrite and self.files:
            self.run_one_shard()  # files that arrive together would be read in key order
        for name, rows in files.items():
            self.files.pop(name, None)
            self.files[name] = rows
            self._write(name)
            self.story.append(f"  {name}: {json.dumps(rows)}")
        for key, content in self.expected().items():
            self.drafts.setdefault(key, []).append(content)

    def _write(self, name):
        self.site.write(name, map(self._manifest, self.files[name]) if self.kind == "manifests" else self.files[name])

    def _manifest(self, row):
        key = {"idempotency_key": f"key-{row['no']}"} if self.keyed else {}
        return {"job_id": str(row["no"]), "output": f"{row['no']}.pdf", "data": row} | key

    # Attempts

    def run_one_shard(self):
        self._attempt(self.random.randrange(self.count))

    def run_with_a_fault(self):
        prefix = self.random.choice(["", "target/", "state/marks/", "state/checkpoints/", "state/runs/"])
        after, lands = self.random.randrange(8 if prefix else 30), self.random.random() < 0.5
        self.story.append(f"  after {after} requests to {prefix!r}, lands={lands}")
        self.bucket.fail(prefix, after, lands=lands)
        self.run_one_shard()

    def run_all_at_once(self):
        with ThreadPoolExecutor(self.count) as pool:
            list(pool.map(self._attempt, range(self.count)))

    def run_every_shard(self):
        successes = [self._attempt(index) for index in self.random.sample(range(self.count), self.count)]
        return all(successes)

    def change_the_count(self):
        self.count = self.random.choice([it for it in (1, 2, 3) if it != self.count])

    def break_the_template(self):
        _template_is_broken.set()
        self.run_one_shard()

    def redrive(self):
        _template_is_broken.clear()
        with suppress(SetupError):  # nothing has run, or the source has changed
            for settings in stored_settings(self.site.state, "run"):
                Run(settings, self.bucket).redrive()

    def finish(self):
        """With every cause mended, one round must do, but for a shard that judged before the others had their turn."""
        self.put_it_back()
        _template_is_broken.clear()
        assert self.run_every_shard() or self.run_every_shard(), self.site.dead_letters()
        self._relay()

    def _attempt(self, index):
        """Whether it ended with nothing to report."""
        rows = RowSettings(
            output_key="{no}.pdf",
            idempotency_key="key-{no}" if self.keyed else None,
            group_by="no" if self.kind == "groups" else None,
        )
        settings = self.site.settings(
            shard=Shard(index, self.count) if self.count > 1 else None,
            rows=None if self.kind == "manifests" else rows,
            overwrite=self.overwrite,
            renderer="tests.simulation.month:render",
            window_size=2,
            checkpoint_interval_jobs=2,
        )
        try:
            outcome = Run(settings, self.bucket).execute().faults
        except StreamError as error:
            lacks_rows = self.kind == "groups" and self.away and "has vanished" in str(error)
            if isinstance(error, StateCorruptError) or not (self.bucket.is_down or lacks_rows):
                raise
            outcome = error
        finally:
            self.bucket.mend()
        self.story.append(f"  shard {index} of {self.count}: {outcome or 'done'}")
        return not outcome

    # After the run

    def relay_with_a_fault(self):
        self.bucket.fail("state/", self.random.randrange(20), lands=self.random.random() < 0.5)
        with suppress(StreamError):
            self._relay()
        self.bucket.mend()

    def lose_and_repair(self):
        if self.pruned:
            return
        self.finish()
        key = self.random.choice(sorted(self.drafts))
        self.site.target.delete(key)
        self.restored.add(key)
        report = reconcile(self.site.state, "run", self.bucket, repair=True, take_over=True)
        assert report.ok, (report.faults, report.findings)

    def prune(self):
        if self.random.random() < 0.5:
            self.finish()
        self._relay()  # prune waits only for a consumer that it knows
        self.pruned |= any(it.objects for it in prune(self.site.state, timedelta(), delete=True, opener=self.bucket))

    def _relay(self):
        Relay(self.site.state, "mailer", CallableSink(self.events.append), batch_size=2).deliver()

    # The oracle

    def expected(self):
        """A group has all its rows. Otherwise the latest line stands."""
        invoices = {}
        for row in (row for rows in self.files.values() for row in rows):
            earlier = invoices.get(row["no"], []) if self.kind == "groups" else []
            invoices[row["no"]] = [*earlier, row]
        return {f"{number}.pdf": invoice(rows) for number, rows in invoices.items()}

    def check_documents(self):
        found = {key: self.site.target.read(key).data for key in self.site.published() if key.endswith(".pdf")}
        expected = self.expected()
        wrong = [key for key in found | expected if found.get(key) != expected.get(key)]
        assert not wrong, f"Missing, stale or unasked for: {wrong}"

    def check_events(self):
        committed = {event.event_id: event for event in self.events if event.status == "committed"}
        for key, drafts in self.drafts.items():
            writes = self.bucket.publications[key]
            announced = [it.publication_id for it in committed.values() if it.target == f"s3://bucket/target/{key}"]
            assert all(content in drafts for _, content in writes), f"{key} held what no source asked for"
            # A version that was overwritten before its attempt was replayed may go without an event.
            assert writes[-1][0] in announced, f"{key} has no event"
            assert set(announced) <= {publication for publication, _ in writes}, f"{key} has an event with no write"
            if len(set(drafts)) == 1:
                assert len({publication for publication, _ in writes}) == 1, f"{key} was published twice"
                assert key in self.restored or len(writes) == len(announced) == 1, f"{key} was announced twice"
