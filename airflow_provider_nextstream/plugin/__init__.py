"""NextStream's pages in the Airflow UI. Every Airflow process imports `registration`; only the API server the rest."""
