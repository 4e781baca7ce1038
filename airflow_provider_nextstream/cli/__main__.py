import sys

from airflow_provider_nextstream.cli import main

sys.exit(main())
