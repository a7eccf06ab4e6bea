"""Simulated search sessions: a person refines a query until the target is shown."""
