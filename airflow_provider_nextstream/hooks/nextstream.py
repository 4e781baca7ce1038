"""Stores and AWS clients from an Airflow connection. The AWS libraries load on first use, never in DAG parsing."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from typing import TYPE_CHECKING, Any

from airflow.sdk import BaseHook

from airflow_provider_nextstream.hooks.defaults import AWS_DEFAULT, CONFIGURED, configured_conn_id
from airflow_provider_nextstream.model.errors import SetupError, StoreError

if TYPE_CHECKING:
    from airflow.providers.amazon.aws.hooks.base_aws import AwsBaseHook

    from airflow_provider_nextstream.stores.opener import StoreOpener
    from airflow_provider_nextstream.stores.s3_access import S3Access

_AWS_TYPES = ("aws", "s3", "generic")
_PASSING_STS_CODES = ("Throttling", "RequestLimitExceeded", "IDPCommunicationError")


class NextStreamHook(BaseHook):
    """Reaches AWS as an Amazon Web Services connection says: keys or role, endpoint, CA bundle, proxy and the rest.

    :param aws_conn_id: by default, the one in the `[nextstream]` section. None uses the worker's own credentials,
        as does an `aws_default` that is not defined. Any other id must exist.
    """

    def __init__(self, aws_conn_id: str | None = CONFIGURED) -> None:
        super().__init__()
        self.aws_conn_id = configured_conn_id() if aws_conn_id == CONFIGURED else aws_conn_id

    @cached_property
    def opener(self) -> "StoreOpener":
        """Opens S3 and local locations. The connection is read only for the former."""
        from airflow_provider_nextstream.stores.opener import StoreOpener

        return StoreOpener(connect=self._s3_access)

    def client(self, service: str, region: str | None = None) -> Any:
        """A boto3 client, whose credentials refresh themselves."""
        from airflow_provider_nextstream.stores.s3_access import CLIENT_DEFAULTS

        with self._explained():
            return self._session.client(
                service,
                region_name=region,
                endpoint_url=self._aws.conn_config.get_service_endpoint_url(service),
                config=CLIENT_DEFAULTS.merge(self._aws.config),
                verify=self._aws.verify,
            )

    def _s3_access(self) -> "S3Access":
        from airflow_provider_nextstream.stores.s3_access import S3Access

        client, verify = self.client("s3"), self._aws.verify
        if verify is None:
            verify = self._session._session.get_config_variable("ca_bundle")  # boto3 has no public way to it
        credentials = self._session.get_credentials()
        if credentials is None:
            raise SetupError(f"No AWS credentials were found, in the connection {self.aws_conn_id!r} or on the worker.")
        with self._explained():
            credentials.get_frozen_credentials()  # a role that is assumed lazily is refused here, not mid-request
        return S3Access(client, credentials, verify)

    @cached_property
    def _aws(self) -> "AwsBaseHook":
        from airflow.providers.amazon.aws.hooks.base_aws import AwsBaseHook

        hook = AwsBaseHook(self.aws_conn_id, client_type="s3")
        # Amazon's hook only warns of both, and goes on with credentials that may be another account's.
        if not hook.conn_config and self.aws_conn_id not in (None, AWS_DEFAULT):
            raise SetupError(
                f"There is no Airflow connection {self.aws_conn_id!r}. "
                "Correct its id or create it, or give aws_conn_id=None to use the worker's own credentials."
            )
        if hook.conn_config and hook.conn_config.conn_type not in _AWS_TYPES:
            raise SetupError(
                f"The connection {self.aws_conn_id!r} is of type {hook.conn_config.conn_type!r}. "
                "Name one of type 'aws' (Amazon Web Services)."
            )
        return hook

    @cached_property
    def _session(self) -> Any:
        return self._aws.get_session(region_name=self._aws.region_name)

    @contextmanager
    def _explained(self) -> Iterator[None]:
        """Tell a wrong connection, which no retry mends, from a passing fault in assuming its role."""
        from botocore import exceptions

        what = f"The connection {self.aws_conn_id!r} cannot be used"
        try:
            yield
        except exceptions.ClientError as error:
            status = error.response["ResponseMetadata"]["HTTPStatusCode"]
            if status >= 500 or error.response["Error"].get("Code") in _PASSING_STS_CODES:
                raise StoreError(f"{what} at present: {error}") from error
            raise SetupError(f"{what}: {error}. Check its keys, its role and the role's trust policy.") from error
        except (exceptions.ConnectionError, exceptions.HTTPClientError, exceptions.CredentialRetrievalError) as error:
            raise StoreError(f"{what} at present: {error}") from error
        except (exceptions.BotoCoreError, ValueError, TypeError) as error:
            raise SetupError(f"{what}: {error}. Correct its settings.") from error
