"""What Airflow learns of this package through its entry point. Every Airflow process imports this."""

from typing import Any

_PACKAGE = "airflow_provider_nextstream"


def get_provider_info() -> dict[str, Any]:
    modules = {
        kind: [{"integration-name": "NextStream", "python-modules": [f"{_PACKAGE}.{kind}"]}]
        for kind in ("operators", "sensors", "hooks", "triggers")
    }
    return {
        "package-name": "airflow-provider-nextstream",
        "name": "NextStream",
        "description": "Render PDFs from an S3 prefix of manifests and publish each exactly once.",
        **modules,
        "cli": [f"{_PACKAGE}.airflow_command.get_cli_commands"],
        "config": {
            "nextstream": {
                "description": "Defaults for NextStream's operators and sensors, and for `airflow nextstream`.",
                "options": {
                    "state_uri": _option(
                        "Where checkpoints, ledgers and marks are kept, unless a task gives its own state_uri.",
                        default=None,
                        example="s3://acme/nextstream/",
                    ),
                    "aws_conn_id": _option(
                        "The AWS connection, unless a task gives its own aws_conn_id.",
                        default="aws_default",
                        example="aws_billing",
                    ),
                },
            }
        },
    }


def _option(description: str, *, default: str | None, example: str) -> dict[str, str | None]:
    return {
        "description": description,
        "version_added": "0.1.0",
        "type": "string",
        "example": example,
        "default": default,
    }
