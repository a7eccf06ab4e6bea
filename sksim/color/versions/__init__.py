"""Beyond the paper: signatures of altered photos, such as crops."""

from .altered import crops, signatures_of_versions

__all__ = ["crops", "signatures_of_versions"]
