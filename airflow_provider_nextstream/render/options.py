"""What a manifest asks of the PDF file itself, with its attachments read."""

from airflow_provider_nextstream.model.errors import DocumentError, ErrorCode
from airflow_provider_nextstream.model.manifest import Attachment, Manifest
from airflow_provider_nextstream.render.assets import Assets
from airflow_provider_nextstream.render.paint import EmbeddedFile, PdfOptions


def pdf_options(manifest: Manifest, assets: Assets, watermark: str | None) -> PdfOptions:
    return PdfOptions(
        conformance=manifest.conformance,
        attachments=tuple(_embedded(attachment, assets) for attachment in manifest.attachments),
        password=manifest.password,
        watermark=watermark,
        language=manifest.locale,
    )


def _embedded(attachment: Attachment, assets: Assets) -> EmbeddedFile:
    if attachment.content is not None:
        data = attachment.content.encode()
    elif attachment.content_base64 is not None:
        data = attachment.content_base64
    elif attachment.file is not None:
        data = assets.read(assets.locate(attachment.file))
    else:
        raise DocumentError(ErrorCode.DATA_UNAVAILABLE, "An attachment has no content. Give content or file.")
    return EmbeddedFile(
        name=attachment.name,
        data=data,
        mime_type=attachment.mime_type,
        description=attachment.description,
        relationship=attachment.relationship,
        factur_x=attachment.factur_x,
    )
