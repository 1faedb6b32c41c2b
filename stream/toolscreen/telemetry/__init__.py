"""What a worker tells its operators: logs, metrics, spans and health. None of it holds content."""
