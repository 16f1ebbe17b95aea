from mgs.audit.models.local.model import LocalModel

__all__ = ["LocalModel"]
