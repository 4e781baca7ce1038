"""How to reach S3: one botocore client's settings, carried over to the faster obstore client."""

import os
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit, urlunsplit

import botocore.session
import obstore.store
from botocore.config import Config
from botocore.exceptions import BotoCoreError, ClientError
from botocore.utils import check_dns_name, get_environ_proxies

from airflow_provider_nextstream.model.errors import SetupError, StoreError

# Merge this under a client's own configuration.
CLIENT_DEFAULTS = Config(max_pool_connections=32, retries={"mode": "standard"})

# botocore renews credentials at least ten minutes before they end. obstore asks again when under five minutes remain
# of what it was told, so this makes it ask every minute.
_CREDENTIAL_LIFE = timedelta(minutes=6)


@dataclass(frozen=True)
class S3Access:
    client: Any  # a botocore S3 client
    credentials: Any = field(repr=False)  # the botocore credentials behind it, which refresh themselves
    verify: bool | str | None = None  # as given to the client: False, or a CA bundle's path

    @classmethod
    def from_environment(cls) -> "S3Access":
        """The standard AWS_* variables and configuration files."""
        try:
            session = botocore.session.get_session()
            credentials = _required(session.get_credentials())
            client = session.create_client("s3", config=CLIENT_DEFAULTS)
            return cls(client, credentials, session.get_config_variable("ca_bundle"))
        except (BotoCoreError, ValueError) as error:
            raise SetupError(f"The AWS settings cannot be used: {error}") from error

    def fast_client(self, bucket: str, kms_key_id: str | None) -> obstore.store.S3Store:
        _required(self.credentials)
        endpoint, region = self._find(bucket)
        style = (self.client.meta.config.s3 or {}).get("addressing_style")
        virtual = style == "virtual" or (style != "path" and _is_amazon(endpoint) and check_dns_name(bucket))
        if virtual:
            parts = urlsplit(endpoint)
            endpoint = urlunsplit(parts._replace(netloc=f"{bucket}.{parts.netloc}"))
        config: Any = {"endpoint": endpoint.rstrip("/"), "region": region, "virtual_hosted_style_request": virtual}
        if kms_key_id:
            config |= {"server_side_encryption": "aws:kms", "sse_kms_key_id": kms_key_id}
        return obstore.store.S3Store(
            bucket,
            config=config,
            client_options=self._client_options(endpoint),
            retry_config={
                "max_retries": 5,
                "retry_timeout": timedelta(seconds=60),
                "backoff": {"init_backoff": timedelta(seconds=0.2), "max_backoff": timedelta(seconds=5), "base": 3},
            },
            credential_provider=self._current_credentials,
        )

    def _find(self, bucket: str) -> tuple[str, str]:
        """The bucket's endpoint and region. botocore follows Amazon's redirect to another region; obstore does not."""
        endpoint, region = self.client.meta.endpoint_url, self.client.meta.region_name
        if region in (None, "aws-global"):
            region = "us-east-1"
        if not _is_amazon(endpoint):
            return endpoint, region
        try:
            answer = self.client.head_bucket(Bucket=bucket)
        except ClientError as error:
            answer = error.response
        except BotoCoreError as error:
            raise StoreError(f"s3://{bucket} cannot be reached: {error}") from error
        home = answer["ResponseMetadata"]["HTTPHeaders"].get("x-amz-bucket-region", region)
        return endpoint.replace("//s3.amazonaws.", f"//s3.{region}.amazonaws.").replace(region, home), home

    def _client_options(self, endpoint: str) -> Any:
        config = self.client.meta.config
        options: dict[str, Any] = {
            "allow_http": endpoint.startswith("http://"),
            "connect_timeout": timedelta(seconds=config.connect_timeout or 60),
            "read_timeout": timedelta(seconds=config.read_timeout or 60),
            "timeout": timedelta(minutes=10),
        }
        bundle = os.environ.get("REQUESTS_CA_BUNDLE") if self.verify is None else self.verify
        if bundle is False:
            options["allow_invalid_certificates"] = True
        elif isinstance(bundle, str):
            try:
                options["root_certificate"] = Path(bundle).read_bytes()
            except OSError as error:
                raise SetupError(f"The CA bundle {bundle} cannot be read: {error.strerror}.") from error
        proxies = get_environ_proxies(endpoint) if config.proxies is None else config.proxies
        if proxy := proxies.get(urlsplit(endpoint).scheme):
            options["proxy_url"] = proxy if "://" in proxy else f"http://{proxy}"
        return options

    def _current_credentials(self) -> Any:
        frozen = self.credentials.get_frozen_credentials()
        return {
            "access_key_id": frozen.access_key,
            "secret_access_key": frozen.secret_key,
            "token": frozen.token,
            "expires_at": datetime.now(UTC) + _CREDENTIAL_LIFE,
        }


def _is_amazon(endpoint: str) -> bool:
    return (urlsplit(endpoint).hostname or "").endswith((".amazonaws.com", ".amazonaws.com.cn"))


def _required(credentials: Any) -> Any:
    if credentials is None:
        raise SetupError("No AWS credentials were found. Set them in the connection, or in the AWS_* variables.")
    return credentials
