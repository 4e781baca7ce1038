"""Sources read directly, with no run around them."""

import io

from pypdf import PdfReader

from airflow_provider_nextstream.model.errors import DocumentError
from airflow_provider_nextstream.model.rows import rows_from
from airflow_provider_nextstream.model.settings import RunSettings
from airflow_provider_nextstream.model.source import SourcePlan, SourcePosition
from airflow_provider_nextstream.sources.files import FileSource
from airflow_provider_nextstream.sources.groups import GroupedSource
from airflow_provider_nextstream.stores.memory import MemoryStore


class Files:
    """Files in memory, pinned. Other keywords are row settings."""

    def __init__(self, files, shard=None, overwrite=False, **row_options):
        self.store = MemoryStore()
        for name, content in files.items():
            self.store.create(name, content.encode() if isinstance(content, str) else content)
        places = {f"{name}_uri": f"s3://bucket/{name}/" for name in ("source", "target", "state")}
        rows = rows_from(row_options)
        self.settings = RunSettings(**places, run_id="run", shard=shard, overwrite=overwrite, rows=rows)
        self.source = (GroupedSource if row_options.get("group_by") else FileSource)(self.store, self.settings)
        self.plan = self.source.pin(SourcePlan(), missing=frozenset(), reissue=False).plan

    def entries(self, after=None):
        return list(self.source.entries(self.plan, after or SourcePosition()))

    def outcomes(self):
        """For each entry, its manifest or its error."""
        return [entry.error or self._parsed(entry) for entry in self.entries()]

    def data(self):
        outcomes = self.outcomes()
        assert not [it for it in outcomes if isinstance(it, DocumentError)]
        return [manifest.data for manifest in outcomes]

    def assert_resumes_anywhere(self):
        whole = self.entries()
        fractions = [entry.position.fraction for entry in whole]
        assert fractions == sorted(fractions) and 0 < fractions[-1] <= 1
        for count, entry in enumerate(whole, 1):
            assert _essence(self.entries(entry.position)) == _essence(whole[count:])

    def _parsed(self, entry):
        try:
            return self.source.parse(entry.data)
        except DocumentError as error:
            return error


def text_of(site, key):
    return PdfReader(io.BytesIO(site.target.read(key).data)).pages[0].extract_text()


def _essence(entries):
    return [(it.data, it.file, it.line, it.position.part, it.position.record, str(it.error)) for it in entries]
