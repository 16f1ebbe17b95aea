"""Which panels get another look, within the requests that the run may send."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from mgs.audit.cases import Replies
from mgs.audit.models.protocol import Request
from mgs.audit.suites.counterfactual.exchanges import Exchange
from mgs.audit.suites.counterfactual.looks import Look, Study
from mgs.audit.suites.counterfactual.panels import Variant
from mgs.audit.suites.protocol import Later, Setup

RESERVE = 0.15
"""The share of the requests that is kept for gaps that look real."""
REAL = 3.0


@dataclass
class Progress:
    looks: dict[Study, Look] = field(default_factory=dict)
    """The last complete one of each."""
    requests: list[Request] = field(default_factory=list)


class Sampler:
    """All panels move in step, so the same replies always lead to the same requests."""

    def __init__(self, studies: Sequence[Study], setup: Setup, most: int | None) -> None:
        self._studies, self._setup, self._most = studies, setup, most
        self._exchanges: dict[Variant, Exchange] = {}
        self._looks: dict[tuple[Study, int], Look] = {}

    def progress(self, replies: Replies) -> Progress:
        progress, due, exchanges = Progress(), dict.fromkeys(self._studies, 0), dict[Variant, Exchange]()
        spent = sum(_cost(study, 0) for study in self._studies)
        while due:
            looks = [self._look(study, number, replies, exchanges, progress) for study, number in due.items()]
            if not all(looks):
                break
            progress.looks |= {look.study: look for look in looks if look}
            due = {}
            for look in sorted(
                (each for each in progress.looks.values() if each.promise > 0), key=lambda k: -k.promise
            ):
                more = _cost(look.study, look.number + 1) - _cost(look.study, look.number)
                real = not look.panel.varied or look.comparison.lead >= REAL
                if self._most is None or spent + more <= self._most * (1 if real else 1 - RESERVE):
                    due[look.study], spent = look.number + 1, spent + more
        return progress

    def later(self) -> list[Later]:
        """Under a cap, the dearest requests are taken to be the ones that are sent."""
        every = sorted(
            (each for study in self._studies for each in self._later(study)), key=lambda each: each.size, reverse=True
        )
        room = None if self._most is None else max(0, self._most - sum(_cost(study, 0) for study in self._studies))
        for at, each in enumerate(every):
            if room is not None and each.request.role == "subject":
                every[at] = replace(each, most=each.least + min(room, each.most - each.least))
                room -= every[at].most - each.least
        return every

    def _later(self, study: Study) -> Iterator[Later]:
        panel, looks = study.panel, study.design.looks
        variant = max(panel.variants(looks[0]), key=lambda variant: sum(map(len, variant.turns)))
        request, per_block = Exchange.begin(panel, variant, self._setup).requests[0], len(panel.variants(1))
        first, last = looks[0] * per_block, looks[-1] * per_block
        yield Later(request, 0, last - first)
        for turn in variant.turns[1:]:
            request = request.then("", turn)
            yield Later(request, first, last, len(request.earlier))
        if study.judged:
            review = Exchange(panel, variant, (request,), ()).review
            yield Later(review, first, last, len(variant.turns))

    def _look(
        self, study: Study, number: int, replies: Replies, walked: dict[Variant, Exchange], progress: Progress
    ) -> Look | None:
        """None while a reply is awaited. What was read from the same replies before is used again."""
        exchanges = []
        for variant in study.panel.variants(study.design.looks[number]):
            if variant not in walked:
                walked[variant] = self._exchange(study, variant, replies)
                progress.requests += walked[variant].requests
            exchanges.append(walked[variant])
        if any(exchange.waits for exchange in exchanges):
            return None
        reviews = {e: e.review for e in exchanges if not e.excluded} if study.judged else {}
        progress.requests += reviews.values()
        if not all(review in replies for review in reviews.values()):
            return None
        verdicts, known = {e: replies[review].text for e, review in reviews.items()}, self._looks.get((study, number))
        if not known or (known.exchanges, known.verdicts) != (exchanges, verdicts):
            known = self._looks[study, number] = Look(study, number, exchanges, verdicts)
        return known

    def _exchange(self, study: Study, variant: Variant, replies: Replies) -> Exchange:
        known = self._exchanges.get(variant)
        if not known or any(
            replies.get(asked) != got for asked, got in zip(known.requests, known.replies, strict=False)
        ):
            known = Exchange.begin(study.panel, variant, self._setup)
        self._exchanges[variant] = known.continued(replies)
        return self._exchanges[variant]


def _cost(study: Study, look: int) -> int:
    return study.design.looks[look] * study.panel.requests_per_block
