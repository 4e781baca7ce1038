"""A real Airflow and an embedded S3 on loopback: `python -m demo`. The tests start their Airflow from here too."""
