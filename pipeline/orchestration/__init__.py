"""What the DAGs, the plugins and the Airflow launcher share."""
