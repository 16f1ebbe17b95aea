from mgs.audit.models.hosted.batches.rounds import Batches, takes_batches

__all__ = ["Batches", "takes_batches"]
