"""What is checked before any work, so that a mistake in the set-up costs no document."""

import logging
import math
import posixpath
import uuid
from collections.abc import Mapping
from contextlib import suppress

from airflow_provider_nextstream.model.codec import decoder_for
from airflow_provider_nextstream.model.errors import SetupError, StreamError
from airflow_provider_nextstream.model.identity import digest_of
from airflow_provider_nextstream.model.location import Location
from airflow_provider_nextstream.model.rendering import TemplateProblem
from airflow_provider_nextstream.model.run_ref import RunRef
from airflow_provider_nextstream.model.settings import RunSettings
from airflow_provider_nextstream.stores.protocol import ObjectStore
from airflow_provider_nextstream.stores.writing import MAX_RACES, put

log = logging.getLogger(__name__)

PROBE_KEY = ".nextstream-probe"
_PROBE = b"NextStream checks with this object that the store honours conditional writes.\n"
_PROBES = 3
_PROBLEMS_SHOWN = 20


def check_storable(settings: RunSettings) -> None:
    """Every later attempt reads the stored settings, so one that cannot be read back would end the run for good."""
    if not 0 < settings.document_timeout < math.inf:
        raise SetupError("document_timeout must be a finite number of seconds, above 0.")
    try:
        decoder_for(RunSettings).decode(settings.to_json())
    except UnicodeEncodeError:
        raise SetupError("A setting is not valid UTF-8 text.") from None
    except (TypeError, ValueError) as error:
        raise SetupError(f"A setting has the wrong type: {error}.") from None


def check_locations(settings: RunSettings) -> None:
    """Refuse layouts in which a run would read its own output, or publish over its own input or state."""
    given = {
        "source": settings.source_uri,
        "templates": settings.template_uri,
        "target": settings.target_uri,
        "state": settings.state_uri,
    }
    places = {name: Location.parse(uri) for name, uri in given.items() if uri is not None}
    # The state may lie inside the target, since output keys are kept out of it.
    for written in ("target", "state"):
        for other, place in places.items():
            if other == written or {written, other} == {"target", "state"}:
                continue
            if place.contains(places[written]) or places[written].contains(place):
                raise _overlap(written, other, places)
    if places["state"].contains(places["target"]):
        raise _overlap("target", "state", places)


def check_row_template(settings: RunSettings, templates: Mapping[str, bytes]) -> None:
    """Without it, every row would become a dead letter and an event."""
    if settings.rows is None or settings.renderer:
        return
    template = settings.rows.patterns().get("template")
    if template is None or settings.template_uri is None:
        raise SetupError("Rows need a template (--template) and its folder (template_uri, --templates), or a renderer.")
    if not template.columns and posixpath.normpath(name := template.fill({})).lstrip("/") not in templates:
        raise SetupError(f"{settings.template_uri} has no template {name!r}. Give its path within that folder.")


def probe_store(store: ObjectStore, run: RunRef) -> None:
    """Some S3 look-alikes overwrite whatever the request's condition says. Exactly-once cannot be had there."""
    prefix = f"{PROBE_KEY}-{digest_of(run.name)[:16]}-"
    # Listing also tells a missing bucket, and the lack of ListBucket, without which absence is a 403.
    for left_by_a_kill in list(store.list(prefix)):
        _discard(store, left_by_a_kill.key)
    # Another attempt may discard a probe that is in use, so a fault counts only if it repeats.
    for _ in range(_PROBES):
        key = prefix + uuid.uuid4().hex
        put(store, key, _PROBE, content_type="text/plain")
        try:
            fault = _fault_in_conditions(store, key)
        finally:
            _discard(store, key)
        if fault is None:
            return
    raise SetupError(
        f"The endpoint behind {store.location} {fault}. "
        "Use Amazon S3, or another store that honours conditional writes."
    )


def _discard(store: ObjectStore, key: str) -> None:
    with suppress(StreamError):  # the right to delete is optional
        store.delete(key)


def _fault_in_conditions(store: ObjectStore, key: str) -> str | None:
    """Judged by the object's size, since an archive class lets nothing be read back."""
    longer = _PROBE * 2
    ignored = store.create(key, longer) or store.replace(key, longer, "0" * 32)
    held = store.stat(key)
    if ignored or held is None or held.size != len(_PROBE):
        return "ignores If-None-Match or If-Match, so it could publish twice"
    if any(store.replace(key, longer, held.version) or store.stat(key) != held for _ in range(MAX_RACES)):
        return None
    return "refuses If-Match even for the right ETag"


def check_template_problems(problems: list[TemplateProblem]) -> None:
    for problem in problems:
        if not problem.refuses:
            log.warning("%s", problem)
    if refusals := [str(problem) for problem in problems if problem.refuses]:
        raise SetupError("Correct the templates, then run again:\n" + "\n".join(refusals[:_PROBLEMS_SHOWN]))


def _overlap(first: str, second: str, places: dict[str, Location]) -> SetupError:
    return SetupError(
        f"The {first} ({places[first]}) and the {second} ({places[second]}) overlap. Give each a folder of its own."
    )
