"""The operator's execute, as a task calls it. It prints the CPU that Airflow spent before, which a task inherits."""

import json
import sys
import time

import airflow.sdk  # noqa: F401


def main(arguments):
    print(time.process_time(), flush=True)
    from airflow_provider_nextstream.operators import NextStreamRunOperator
    from tests.support.airflow_tasks import DirectRun

    run = DirectRun()
    run.execute(run.add(NextStreamRunOperator, aws_conn_id=None, **json.loads(arguments)))


if __name__ == "__main__":
    main(sys.argv[1])
