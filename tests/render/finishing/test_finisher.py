import asyncio
import io
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pypdf
import pytest
from pyhanko.pdf_utils.reader import PdfFileReader

from airflow_provider_nextstream.model.manifest import Attachment, Signature
from airflow_provider_nextstream.model.rendering import RenderSettings, SigningKey
from airflow_provider_nextstream.render.renderer import Renderer, check_templates
from tests.support.programs import need_program
from tests.support.signing import signature_report, signing_key
from tests.support.templates import manifest, refusal

PASSWORD = "pässword 1"
ENGINES = pytest.mark.parametrize("renderer", [None, "tests.support.tiny_pdf:render"], ids=["template", "custom"])
NOTE = Attachment(name="note.txt", content="Grüße", mime_type="text/plain")


def render(key=None, renderer=None, **fields):
    settings = RenderSettings(signing_key=key, renderer=renderer)
    return Renderer(settings).render(manifest(html="<p>{{ data }}", data="Total due", **fields)).data


def saved(tmp_path, data, name="out.pdf"):
    (tmp_path / name).write_bytes(data)
    return tmp_path / name


def qpdf(*arguments):
    return subprocess.run([need_program("qpdf"), *arguments], capture_output=True, text=True, check=True).stdout


@ENGINES
@pytest.mark.parametrize(("kind", "password"), [("rsa", None), ("ec", None), ("rsa", PASSWORD)])
def test_a_signature_is_valid_pades_over_the_whole_file(tmp_path, renderer, kind, password):
    details = Signature(reason="Issued (€)", location="Köln")
    path = saved(
        tmp_path, render(signing_key(kind), renderer, signature=details, password=password, attachments=(NOTE,))
    )
    report = signature_report(path, password)
    for finding in ("Signature is Valid", "Total document signed", "ETSI.CAdES.detached", "Example Billing"):
        assert finding in report
    qpdf("--check", f"--password={password or ''}", path)
    reader = pypdf.PdfReader(path, password=password)
    assert "Total due" in reader.pages[0].extract_text()
    assert reader.attachments["note.txt"] == ["Grüße".encode()]
    assert [field["/V"]["/Reason"] for field in reader.get_fields().values()] == ["Issued (€)"]


def test_every_signature_of_a_worker_names_its_certificate():
    renderer = Renderer(RenderSettings(signing_key=signing_key()))
    for number in range(2):
        data = renderer.render(manifest(html=f"<p>{number}", signature=True)).data
        [signature] = PdfFileReader(io.BytesIO(data)).embedded_signatures
        attributes = {it["type"]: it["values"] for it in signature.signer_info["signed_attrs"].native}
        [reference] = attributes["signing_certificate_v2"][0]["certs"]
        assert reference["cert_hash"] == signature.signer_cert.sha256


def test_a_changed_file_fails_the_judge(tmp_path):
    changed = render(signing_key(), signature=True).replace(b"%PDF-1.", b"%PDF-2.", 1)
    assert "Digest Mismatch" in signature_report(saved(tmp_path, changed))


@ENGINES
@pytest.mark.parametrize("password", [None, PASSWORD])
def test_a_linearized_file_keeps_its_text_and_encryption(tmp_path, renderer, password):
    path = saved(tmp_path, render(renderer=renderer, linearize=True, password=password))
    report = qpdf("--check", f"--password={password or ''}", path)
    assert "File is linearized" in report
    assert ("AESv3" in report) == (password is not None)
    assert "Total due" in pypdf.PdfReader(path, password=password).pages[0].extract_text()
    if password:
        assert not pypdf.PdfReader(path).decrypt("")


def test_linearizing_gives_the_same_bytes_each_time():
    assert render(linearize=True) == render(linearize=True)


def test_signing_works_inside_an_event_loop():
    async def sign():
        return render(signing_key(), signature=True)

    with ThreadPoolExecutor(1) as thread:  # this one may have a loop of another test's
        assert b"/ByteRange" in thread.submit(asyncio.run, sign()).result()


@pytest.mark.slow
def test_pdfa_survives_signing_and_linearizing(tmp_path):
    paths = [
        saved(tmp_path, render(signing_key(), **level, **{step: True}), f"{step}{len(level)}.pdf")
        for step in ("signature", "linearize")
        for level in ({"conformance": "PDF/A-2b"}, {"conformance": "PDF/A-3b", "attachments": (NOTE,)})
    ]
    report = subprocess.run(
        [need_program("verapdf"), "--format", "text", *paths], capture_output=True, text=True
    ).stdout
    assert sorted(line.split()[::2] for line in report.splitlines()) == [["PASS", "2b"]] * 2 + [["PASS", "3b"]] * 2


def test_what_cannot_be_delivered_is_a_dead_letter():
    assert "no signing key" in refusal(render, signature=Signature())
    assert "both signed and linearized" in refusal(render, signing_key(), signature=True, linearize=True)
    assert "PDF/A forbids encryption" in refusal(render, conformance="PDF/A-2b", password="x")


def test_a_key_signs_only_what_asks_for_it():
    assert pypdf.PdfReader(io.BytesIO(render(signing_key()))).get_fields() is None


@pytest.mark.parametrize(
    ("make_key", "cause"),
    [
        (lambda: SigningKey(signing_key().pkcs12, "wrong-secret"), "cannot be opened"),
        (lambda: SigningKey(b"wrong-secret"), "cannot be opened"),
        (lambda: signing_key("ec", days_left=-1), "valid only from"),
    ],
)
def test_an_unusable_key_is_found_before_the_run(make_key, cause, caplog):
    [problem] = check_templates(RenderSettings(signing_key=make_key()))
    assert problem.refuses
    assert cause in problem.message
    assert cause in refusal(render, make_key(), signature=True)
    assert "wrong-secret" not in problem.message + caplog.text


def test_a_missing_extra_is_named(monkeypatch):
    key = signing_key()
    monkeypatch.setitem(sys.modules, "pikepdf", None)
    monkeypatch.setitem(sys.modules, "pyhanko", None)
    assert "[linearize]" in refusal(render, linearize=True)
    assert "[sign]" in refusal(render, key, signature=True)
