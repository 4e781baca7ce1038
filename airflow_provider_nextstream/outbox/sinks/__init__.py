"""Where events go. A sink is handed its client, so it knows nothing of Airflow or of credentials."""
