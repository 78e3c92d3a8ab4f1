"""Benchmarks that give one backlog to Trailgate and to PostgreSQL's own subscriber."""
